// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_get_stack() and bpf_get_stackid() must give the entries that the same
 * sample has, also across signal and exception frames. The only context marker
 * is the one that has always begun a perf_event program's copy of the chain.
 * A skip count takes entries off the front, and with build ids each entry names
 * the same place by its file and offset.
 */
#include <link.h>
#include <linux/bpf.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ioctl.h>

#include "lib/maps.h"
#include "trace.h"

/* What the program leaves behind. */
struct result {
	union {
		__u64 stack[TRACE_DEPTH];
		struct bpf_stack_build_id places[TRACE_DEPTH];
	};
	__s64 size, id;
};

struct variant {
	const char *name;
	const char *tracepoint;		/* or else, page faults */
	int flags;			/* the low byte is the skip count */
};

/* A perf_event program takes the sample's chain; a tracepoint's walks anew. */
static const struct variant variants[] = {
	{ "tracepoint.kernel", "kmem/mm_page_alloc", 0 },
	{ "tracepoint.user", "kmem/mm_page_alloc", BPF_F_USER_STACK },
	{ "perf_event.kernel", NULL, 0 },
	{ "perf_event.user", NULL, BPF_F_USER_STACK },
	{ "skip.tracepoint.kernel", "kmem/mm_page_alloc", 2 },
	{ "skip.tracepoint.user", "kmem/mm_page_alloc", BPF_F_USER_STACK | 2 },
	{ "skip.perf_event.kernel", NULL, 2 },
	{ "skip.perf_event.user", NULL, BPF_F_USER_STACK | 2 },
	{ "build_id", "kmem/mm_page_alloc", BPF_F_USER_STACK | BPF_F_USER_BUILD_ID },
	{ "build_id.skip", "kmem/mm_page_alloc", BPF_F_USER_STACK | BPF_F_USER_BUILD_ID | 2 },
};

static size_t entry_size(const struct variant *variant)
{
	return variant->flags & BPF_F_USER_BUILD_ID ? sizeof(struct bpf_stack_build_id) :
						      sizeof(__u64);
}

#define INSN(op, dst, src, offset, value) \
	{ .code = op, .dst_reg = dst, .src_reg = src, .off = offset, .imm = value }
#define MOVE(dst, src)		INSN(BPF_ALU64 | BPF_MOV | BPF_X, dst, src, 0, 0)
#define SET(dst, value)		INSN(BPF_ALU64 | BPF_MOV | BPF_K, dst, 0, 0, value)
#define SET_MAP(dst, how, fd)	INSN(BPF_LD | BPF_DW | BPF_IMM, dst, how, 0, fd), {}
#define HELPER(name)		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##name)
#define SAVE(base, member) \
	INSN(BPF_STX | BPF_MEM | BPF_DW, base, 0, offsetof(struct result, member), 0)

static int call_bpf(int command, union bpf_attr *attr)
{
	int fd = syscall(__NR_bpf, command, attr, sizeof(*attr));

	if (fd < 0 && errno == EPERM)
		require_root();
	if (fd < 0 && errno == ENOSYS && access("/proc/sys/kernel/unprivileged_bpf_disabled", F_OK))
		skip("the kernel has no bpf()");
	must(fd >= 0);
	return fd;
}

static int create_map(int type, size_t value_size, int entries, int flags)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = sizeof(__u32);
	attr.value_size = value_size;
	attr.max_entries = entries;
	attr.map_flags = flags;
	return call_bpf(BPF_MAP_CREATE, &attr);
}

static void look_up(int map, __u32 key, void *value)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)value;
	call_bpf(BPF_MAP_LOOKUP_ELEM, &attr);
}

/*
 * A tracepoint's program runs for every task, and even while the event is stopped. So it
 * acts, and lets a sample through, only for the task in this map.
 */
static int watched;

static void watch(__u32 pid)
{
	union bpf_attr attr;
	__u32 key = 0;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = watched;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)&pid;
	call_bpf(BPF_MAP_UPDATE_ELEM, &attr);
}

static int load_program(const struct variant *variant, int results, int stacks)
{
	struct bpf_insn program[] = {
		MOVE(6, 1),
		HELPER(get_current_pid_tgid),
		SET_MAP(1, BPF_PSEUDO_MAP_VALUE, watched),
		INSN(BPF_LDX | BPF_MEM | BPF_W, 1, 1, 0, 0),
		INSN(BPF_JMP32 | BPF_JEQ | BPF_X, 0, 1, 2, 0),
		SET(0, 0),
		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
		MOVE(1, 6),
		SET_MAP(7, BPF_PSEUDO_MAP_VALUE, results),
		MOVE(2, 7),
		SET(3, TRACE_DEPTH * entry_size(variant)),
		SET(4, variant->flags),
		HELPER(get_stack),
		SAVE(7, size),
		MOVE(1, 6),
		SET_MAP(2, BPF_PSEUDO_MAP_FD, stacks),
		SET(3, (variant->flags & ~BPF_F_USER_BUILD_ID) | BPF_F_REUSE_STACKID),
		HELPER(get_stackid),
		SAVE(7, id),
		SET(0, 1),
		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = variant->tracepoint ? BPF_PROG_TYPE_TRACEPOINT :
					       BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (unsigned long)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (unsigned long)"GPL";
	return call_bpf(BPF_PROG_LOAD, &attr);
}

/* What the helpers must make of the sample's chain. Zeros follow it. */
static struct trace expected_of(const struct variant *variant, const struct sample *sample)
{
	bool user = variant->flags & BPF_F_USER_STACK;
	const struct chain *chain = user ? &sample->user : &sample->kernel;
	__u64 marker = user ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL;
	int at = (variant->flags & BPF_F_SKIP_FIELD_MASK) - !variant->tracepoint;
	struct trace trace = {};

	if (chain->nr < 3)
		fail("the sample has only %u entries", chain->nr);
	for (; at < (int)chain->nr && trace.nr < TRACE_DEPTH; at++)
		trace.ip[trace.nr++] = at < 0 ? marker : chain->ip[at];
	return trace;
}

/* The first object is the program itself. */
static int copy_build_id(struct dl_phdr_info *info, size_t size, void *id)
{
	for (int i = 0; i < info->dlpi_phnum; i++) {
		const char *at = (void *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
		const char *end = at + info->dlpi_phdr[i].p_filesz;

		while (info->dlpi_phdr[i].p_type == PT_NOTE && at < end) {
			const struct { __u32 name_size, size, type; } *note = (void *)at;

			at += sizeof(*note) + (note->name_size + 3) / 4 * 4;
			if (note->type == NT_GNU_BUILD_ID && note->size <= BPF_BUILD_ID_SIZE) {
				memcpy(id, at, note->size);
				return 1;
			}
			at += (note->size + 3) / 4 * 4;
		}
	}
	skip("the program was linked without a build id");
}

/* The program is static, so any other address is that of a signal's trampoline. */
static struct bpf_stack_build_id place_of(__u64 ip)
{
	struct bpf_stack_build_id place = { .status = BPF_STACK_BUILD_ID_IP, .ip = ip };
	const struct text_map *map = maps_find(ip);

	if (map && map == maps_find((unsigned long)place_of)) {
		place.status = BPF_STACK_BUILD_ID_VALID;
		place.offset = ip - map->start + map->offset;
		dl_iterate_phdr(copy_build_id, place.build_id);
	}
	return ip ? place : (struct bpf_stack_build_id){};
}

static void expect_same(const char *helper, const struct variant *variant,
			const struct result *result, const struct trace *expected)
{
	for (int i = 0; i < TRACE_DEPTH; i++) {
		const struct bpf_stack_build_id *got = &result->places[i];
		struct bpf_stack_build_id place;

		if (!(variant->flags & BPF_F_USER_BUILD_ID)) {
			if (result->stack[i] != expected->ip[i])
				fail("entry %d from %s is %#llx; the sample has %#llx", i, helper,
				     (unsigned long long)result->stack[i],
				     (unsigned long long)expected->ip[i]);
			continue;
		}
		place = place_of(expected->ip[i]);
		if (memcmp(got, &place, sizeof(place)))
			fail("entry %d from %s is %#llx/%d; not %#llx/%d, or not our build id",
			     i, helper, (unsigned long long)got->offset, got->status,
			     (unsigned long long)place.offset, place.status);
	}
}

static struct sampler sampler;

static void fault_in_handler(int signal)
{
	fault_in_kernel();
	sampler_start(&sampler);
	watch(getpid());
	fault_in_kernel();
	fault_in_kernel();
	watch(-1);
	sampler_stop(&sampler);
}

static void stack_helpers(const void *arg)
{
	const struct variant *variant = arg;
	struct perf_event_attr attr = variant->tracepoint ?
		tracepoint_event(variant->tracepoint) :
		software_event(PERF_COUNT_SW_PAGE_FAULTS);
	int results = create_map(BPF_MAP_TYPE_ARRAY, sizeof(struct result), 1, 0);
	int stacks = create_map(BPF_MAP_TYPE_STACK_TRACE, TRACE_DEPTH * entry_size(variant), 64,
				variant->flags & BPF_F_USER_BUILD_ID ? BPF_F_STACK_BUILD_ID : 0);
	struct sample sample = {};
	struct trace expected;
	struct result result;

	watched = create_map(BPF_MAP_TYPE_ARRAY, sizeof(__u32), 1, 0);
	watch(-1);
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	sampler_open(&sampler, &attr, 0, -1);
	must(!ioctl(sampler.fd, PERF_EVENT_IOC_SET_BPF, load_program(variant, results, stacks)));
	signal(SIGUSR1, fault_in_handler);
	raise(SIGUSR1);

	while (sampler_next(&sampler, &sample))
		;
	expected = expected_of(variant, &sample);
	maps_read();
	look_up(results, 0, &result);
	if (result.size != expected.nr * entry_size(variant) || result.id < 0)
		fail("%d entries are due; the helpers returned %d and %d",
		     expected.nr, (int)result.size, (int)result.id);
	expect_same("bpf_get_stack()", variant, &result, &expected);
	look_up(stacks, result.id, result.stack);
	expect_same("bpf_get_stackid()", variant, &result, &expected);
}

void add_bpf_tests(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(variants); i++)
		add_test(stack_helpers, &variants[i], "bpf.%s", variants[i].name);
}
