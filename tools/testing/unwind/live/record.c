// SPDX-License-Identifier: GPL-2.0
/*
 * Sample a command on the target. Each sample has the kernel's call chain, as
 * "perf record -g" asks for it, and what it takes to work out the true one.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "user_regs.h"

#define RING_BYTES	(16 << 20)
#define MAX_RECORD	65536
/* Leaves room in a record for the longest chain and the registers. */
#define DUMP_BYTES	(MAX_RECORD - 2048)

static const char usage[] =
	"usage: record -o FILE [-n SAMPLES] [-p PERIOD] [-k TAP.ko [-t SYSTEM/EVENT]] COMMAND...\n"
	"  -k  record kernel chains rather than user chains, through this module\n"
	"  -t  sample this tracepoint rather than cpu-clock\n"
	"The command must run for long enough, and is then killed. Its output is dropped.\n";

static struct recording_header header = { .magic = RECORDING_MAGIC, .sp_index = DWARF_SP };
static unsigned long wanted = 3000, taken;
static FILE *out;

static void put(const void *data, size_t size)
{
	if (fwrite(data, 1, size, out) != size)
		err(1, "cannot write the recording");
}

static void put_dump(uint64_t addr, const uint8_t *data, uint64_t size)
{
	static uint8_t last[DELTA_WINDOW];
	uint64_t end = addr + size;

	put(&size, sizeof(size));
	while (addr < end) {
		unsigned int len = delta_block_size(addr, end);
		uint8_t *old = last + addr % DELTA_WINDOW;
		bool changed = memcmp(old, data, len);

		putc(changed, out);
		if (changed)
			put(memcpy(old, data, len), len);
		addr += len;
		data += len;
	}
}

static void put_user_sample(const uint64_t *record)
{
	uint64_t below_sp = header.regs_mask & ((1ULL << perf_reg_of(DWARF_SP)) - 1);
	/* After the header, the ip and the ids comes the chain, then the ABI. */
	const uint64_t *abi = record + 4 + record[3];
	const uint64_t *dump = abi + 1 + __builtin_popcountll(header.regs_mask);

	if (*abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	put(record, (dump - record) * sizeof(*record));
	put_dump(abi[1 + __builtin_popcountll(below_sp)], (const uint8_t *)(dump + 1),
		 *dump ? dump[1 + *dump / sizeof(*dump)] : 0);
	taken++;
}

static void drain(struct perf_event_mmap_page *page)
{
	static union {
		struct perf_event_header header;
		uint64_t words[MAX_RECORD / 8];
	} joined;
	const uint8_t *ring = (uint8_t *)page + page->data_offset;
	uint64_t tail = page->data_tail, head;

	/* The kernel moves the head only while the command runs, on this CPU. */
	__sync_synchronize();
	head = page->data_head;
	__sync_synchronize();
	while (tail < head && taken < wanted) {
		size_t at = tail % RING_BYTES, room = RING_BYTES - at;
		const struct perf_event_header *record = (const void *)(ring + at);

		if (record->size > room) {
			memcpy(&joined, record, room);
			memcpy((uint8_t *)&joined + room, ring, record->size - room);
			record = &joined.header;
		}
		if (record->type == PERF_RECORD_SAMPLE && header.regs_mask) {
			put_user_sample((const uint64_t *)record);
		} else {
			put(record, record->size);
			taken += record->type == PERF_RECORD_SAMPLE;
		}
		tail += record->size;
	}
	__sync_synchronize();
	page->data_tail = tail;
}

/* The judge needs its frame table, and it is in no file. */
static void save_vdso(const char *recording)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	unsigned long start, end;
	char line[512], *path;

	while (maps && fgets(line, sizeof(line), maps)) {
		if (!strstr(line, "[vdso]") || sscanf(line, "%lx-%lx", &start, &end) != 2)
			continue;
		if (asprintf(&path, "%s.vdso", recording) < 0)
			err(1, "out of memory");
		out = fopen(path, "we");
		if (!out)
			err(1, "%s", path);
		put((void *)start, end - start);
		fclose(out);
	}
}

static void ask_for_user_stacks(struct perf_event_attr *attr)
{
	for (unsigned int reg = 0; reg < LIVE_NR_REGS; reg++) {
		header.perf_reg[reg] = perf_reg_of(reg);
		if (header.perf_reg[reg] != LIVE_ABSENT)
			header.regs_mask |= 1ULL << header.perf_reg[reg];
	}
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = header.regs_mask;
	attr->sample_stack_user = DUMP_BYTES;
	attr->mmap = 1;
	attr->task = 1;
	attr->comm = 1;
}

static unsigned int tracepoint_id(const char *name)
{
	char path[PATH_MAX];
	unsigned int id;
	FILE *file;

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	file = fopen(path, "re");
	if (!file || fscanf(file, "%u", &id) != 1)
		err(1, "%s", path);
	fclose(file);
	return id;
}

static void load_tap(const char *path, int event)
{
	int module = open(path, O_RDONLY | O_CLOEXEC);
	char parameter[32];

	snprintf(parameter, sizeof(parameter), "fd=%d", event);
	if (module < 0 || syscall(SYS_finit_module, module, parameter, 0))
		err(1, "cannot load %s", path);
}

/* It stops itself before the exec, and leads a process group. */
static pid_t start_stopped(char **command)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (!child) {
		setpgid(0, 0);
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
		raise(SIGSTOP);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	waitpid(child, NULL, WUNTRACED);
	return child;
}

/* A dump would stop at a page that a large frame has left untouched. */
static void populate_stack(pid_t pid)
{
	unsigned long at, end;
	char text[256];
	FILE *maps;
	int memory;

	snprintf(text, sizeof(text), "/proc/%d/mem", pid);
	memory = open(text, O_RDONLY);
	snprintf(text, sizeof(text), "/proc/%d/maps", pid);
	maps = fopen(text, "re");
	if (memory < 0 || !maps)
		err(1, "%s", text);

	while (fgets(text, sizeof(text), maps))
		if (strstr(text, "[stack]") && sscanf(text, "%lx-%lx", &at, &end) == 2)
			while (at < end && pread64(memory, text, 1, at) == 1)
				at += getpagesize();
	fclose(maps);
	close(memory);
}

static void sample(struct perf_event_attr *attr, const char *tap, char **command)
{
	size_t mapped = getpagesize() + RING_BYTES;
	pid_t child = start_stopped(command);
	struct pollfd event = { .events = POLLIN };
	bool ended = false;
	int status = 0;
	void *page;

	event.fd = syscall(SYS_perf_event_open, attr, child, 0, -1, PERF_FLAG_FD_CLOEXEC);
	page = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_SHARED, event.fd, 0);
	if (page == MAP_FAILED) {
		kill(child, SIGKILL);
		errx(1, "cannot %s the event", event.fd < 0 ? "open" : "map");
	}
	if (tap)
		load_tap(tap, event.fd);

	kill(child, SIGCONT);
	while (taken < wanted && !ended) {
		poll(&event, 1, 500);
		if (!tap && taken < wanted / 10)
			populate_stack(child);
		ended = waitpid(child, &status, WNOHANG);
		drain(page);
	}
	kill(-child, SIGKILL);
	waitpid(child, NULL, 0);

	munmap(page, mapped);
	close(event.fd);
	if (tap && syscall(SYS_delete_module, "stack_tap", 0))
		err(1, "cannot unload %s", tap);
	if (taken < wanted)
		errx(1, "%s ended with %s %d after %lu of %lu samples", command[0],
		     WIFSIGNALED(status) ? "signal" : "status",
		     WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status), taken, wanted);
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 1000003,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
		.disabled = 1,
		.enable_on_exec = 1,
		.inherit = 1,
		.watermark = 1,
		.wakeup_watermark = RING_BYTES / 16,
	};
	const char *path = NULL, *tap = NULL;
	cpu_set_t first_cpu;
	int option;

	while ((option = getopt(argc, argv, "+o:n:p:k:t:")) != -1) {
		if (option == 'o') {
			path = optarg;
		} else if (option == 'n') {
			wanted = strtoul(optarg, NULL, 10);
		} else if (option == 'p') {
			attr.sample_period = strtoul(optarg, NULL, 10);
		} else if (option == 'k') {
			tap = optarg;
		} else if (option == 't') {
			attr.type = PERF_TYPE_TRACEPOINT;
			attr.config = tracepoint_id(optarg);
		} else {
			errx(2, "%s", usage);
		}
	}
	if (!path || optind == argc || !wanted || !attr.sample_period)
		errx(2, "%s", usage);

	if (tap) {
		attr.sample_type |= PERF_SAMPLE_RAW;
		attr.exclude_user = 1;
		attr.exclude_callchain_user = 1;
	} else {
		ask_for_user_stacks(&attr);
		save_vdso(path);
	}

	/* An inherited event can be mapped only if it is bound to a CPU. */
	CPU_ZERO(&first_cpu);
	CPU_SET(0, &first_cpu);
	sched_setaffinity(0, sizeof(first_cpu), &first_cpu);

	out = fopen(path, "we");
	if (!out)
		err(1, "%s", path);
	header.sample_type = attr.sample_type;
	put(&header, sizeof(header));
	sample(&attr, tap, argv + optind);
	if (fclose(out))
		err(1, "%s", path);
	return 0;
}
