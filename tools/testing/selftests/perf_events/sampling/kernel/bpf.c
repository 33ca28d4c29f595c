// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_get_stack() and bpf_get_stackid() must give the entries that the same
 * sample has, also across signal and exception frames. The only context marker
 * is the one that has always begun a perf_event program's copy of the chain.
 */
#include <linux/bpf.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ioctl.h>

#include "trace.h"

/* What the program leaves behind. */
struct result {
	__u64 stack[TRACE_DEPTH];
	__s64 size, id;
};

struct variant {
	const char *name;
	const char *tracepoint;		/* or else, page faults */
	int flags;
};

/* A perf_event program takes the sample's chain; a tracepoint's walks anew. */
static const struct variant variants[] = {
	{ "tracepoint.kernel", "kmem/mm_page_alloc", 0 },
	{ "tracepoint.user", "kmem/mm_page_alloc", BPF_F_USER_STACK },
	{ "perf_event.kernel", NULL, 0 },
	{ "perf_event.user", NULL, BPF_F_USER_STACK },
};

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

static int create_map(int type, size_t value_size, int entries)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = sizeof(__u32);
	attr.value_size = value_size;
	attr.max_entries = entries;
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

static int load_program(const struct variant *variant, int results, int stacks)
{
	struct bpf_insn program[] = {
		MOVE(6, 1),
		SET_MAP(7, BPF_PSEUDO_MAP_VALUE, results),
		MOVE(2, 7),
		SET(3, TRACE_DEPTH * sizeof(__u64)),
		SET(4, variant->flags),
		HELPER(get_stack),
		SAVE(7, size),
		MOVE(1, 6),
		SET_MAP(2, BPF_PSEUDO_MAP_FD, stacks),
		SET(3, variant->flags | BPF_F_REUSE_STACKID),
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

static __u64 marker_of(const struct variant *variant)
{
	if (variant->tracepoint)
		return 0;
	return variant->flags ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL;
}

static void expect_same(const char *helper, const __u64 *stack, __u64 marker,
			const struct chain *chain)
{
	if (marker && *stack++ != marker)
		fail("%s does not begin with the context marker", helper);
	for (unsigned int i = 0; i < TRACE_DEPTH - !!marker; i++) {
		__u64 expected = i < chain->nr ? chain->ip[i] : 0;

		if (stack[i] != expected)
			fail("entry %u from %s is %#llx; the sample has %#llx", i, helper,
			     (unsigned long long)stack[i], (unsigned long long)expected);
	}
}

static struct sampler sampler;

static void fault_in_handler(int signal)
{
	fault_in_kernel();
	sampler_start(&sampler);
	fault_in_kernel();
	fault_in_kernel();
	sampler_stop(&sampler);
}

static void stack_helpers(const void *arg)
{
	const struct variant *variant = arg;
	struct perf_event_attr attr = variant->tracepoint ?
		tracepoint_event(variant->tracepoint) :
		software_event(PERF_COUNT_SW_PAGE_FAULTS);
	int results = create_map(BPF_MAP_TYPE_ARRAY, sizeof(struct result), 1);
	int stacks = create_map(BPF_MAP_TYPE_STACK_TRACE, TRACE_DEPTH * sizeof(__u64), 64);
	__u64 marker = marker_of(variant);
	const struct chain *chain;
	struct sample sample = {};
	struct result result;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	sampler_open(&sampler, &attr, 0, -1);
	must(!ioctl(sampler.fd, PERF_EVENT_IOC_SET_BPF, load_program(variant, results, stacks)));
	signal(SIGUSR1, fault_in_handler);
	raise(SIGUSR1);

	while (sampler_next(&sampler, &sample))
		;
	chain = variant->flags ? &sample.user : &sample.kernel;
	look_up(results, 0, &result);
	if (chain->nr < 3 || result.size != (chain->nr + !!marker) * sizeof(__u64) ||
	    result.id < 0)
		fail("the sample has %u entries; the helpers returned %d and %d",
		     chain->nr, (int)result.size, (int)result.id);
	expect_same("bpf_get_stack()", result.stack, marker, chain);
	look_up(stacks, result.id, result.stack);
	expect_same("bpf_get_stackid()", result.stack, marker, chain);
}

void add_bpf_tests(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(variants); i++)
		add_test(stack_helpers, &variants[i], "bpf.%s", variants[i].name);
}
