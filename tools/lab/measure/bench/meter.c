// SPDX-License-Identifier: GPL-2.0
/*
 * Profile a command as "perf record" does, and print what each sample cost.
 *
 * The kernel is not instrumented. A cpu-clock sample is stamped with the time
 * before its stack is collected, and the tracepoint at the end of its timer's
 * callback with the time after. Under QEMU's -icount, time counts instructions.
 *
 * The output has a line for each sample after the first SKIPPED:
 * nanoseconds, chain entries, bytes.
 * Before and after those come the unwinder's counters, if the kernel has them.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define USAGE \
	"usage: meter OUTPUT none|user|kernel|dump PERIOD_US SKIPPED SAMPLES start|stop COMMAND..."
#define COUNTERS	"/sys/kernel/debug/unwind_code"
#define MARKER_ID	"/sys/kernel/tracing/events/timer/hrtimer_expire_exit/id"
#define RING_BYTES	(2 << 20)
#define DUMP_BYTES	8192
#define DRAIN_US	20000

/* What "perf record" asks for in any sample. */
#define BASE_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)

struct record {
	struct perf_event_header header;
	uint64_t ip, tid, time, period;
	uint64_t nr, ips[];
};

struct cost {
	uint64_t ns;
	unsigned int entries, bytes;
};

static struct cost *costs;
static size_t nr_costs, max_costs;

static int open_event(struct perf_event_attr *attr, pid_t pid)
{
	attr->size = sizeof(*attr);
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC_RAW;
	/* A wake-up would be charged to the sample that caused it. */
	attr->watermark = 1;
	attr->wakeup_watermark = RING_BYTES;
	return syscall(SYS_perf_event_open, attr, pid, 0, -1, PERF_FLAG_FD_CLOEXEC);
}

static unsigned long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	unsigned long value;

	if (!file || fscanf(file, "%lu", &value) != 1)
		err(1, "%s", path);
	fclose(file);
	return value;
}

static void copy_counters(FILE *output)
{
	FILE *counters = fopen(COUNTERS, "r");
	int c;

	if (!counters)
		return;
	while ((c = getc(counters)) != EOF)
		putc(c, output);
	fclose(counters);
}

/* Every register that the kernel offers, as for --call-graph dwarf. */
static uint64_t all_registers(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_REGS_USER,
	};
	uint64_t mask = 0;
	int bit, fd;

	for (bit = 0; bit < 64; bit++) {
		attr.sample_regs_user = 1ULL << bit;
		fd = open_event(&attr, 0);
		if (fd >= 0) {
			mask |= attr.sample_regs_user;
			close(fd);
		}
	}
	return mask;
}

static struct perf_event_attr sampler_attr(const char *mode, unsigned long period_us)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = period_us * 1000,
		.sample_type = BASE_FIELDS,
		.inherit = 1,
	};

	if (!strcmp(mode, "user")) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr.exclude_callchain_kernel = 1;
	} else if (!strcmp(mode, "kernel")) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr.exclude_callchain_user = 1;
		attr.exclude_user = 1;
	} else if (!strcmp(mode, "dump")) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = all_registers();
		attr.sample_stack_user = DUMP_BYTES;
	} else if (strcmp(mode, "none")) {
		errx(2, USAGE);
	}
	return attr;
}

static unsigned int count_entries(const struct record *record)
{
	unsigned int i, entries = 0;

	for (i = 0; i < record->nr; i++)
		entries += record->ips[i] < (uint64_t)PERF_CONTEXT_MAX;
	return entries;
}

/* A marker has a period of 1; the first one after a sample closes it. */
static void account(const struct record *record, bool has_chain)
{
	static struct cost open;

	if (record->header.type == PERF_RECORD_LOST || record->header.type == PERF_RECORD_THROTTLE)
		errx(1, "the kernel dropped samples (record type %u)", record->header.type);
	if (record->header.type != PERF_RECORD_SAMPLE)
		return;

	if (record->period != 1) {
		open.ns = record->time;
		open.entries = has_chain ? count_entries(record) : 0;
		open.bytes = record->header.size;
	} else if (open.bytes && nr_costs < max_costs) {
		open.ns = record->time - open.ns;
		costs[nr_costs++] = open;
		open.bytes = 0;
	}
}

static void drain(struct perf_event_mmap_page *ring, bool has_chain)
{
	static uint64_t copy[(UINT16_MAX + 1) / sizeof(uint64_t)];
	const char *data = (char *)ring + ring->data_offset;
	/* The low half is enough, and a 32-bit machine reads it at once. */
	size_t head = *(volatile __u64 *)&ring->data_head;

	__sync_synchronize();
	while ((size_t)ring->data_tail != head) {
		size_t at = ring->data_tail % RING_BYTES;
		size_t size = ((struct perf_event_header *)(data + at))->size;
		size_t first = size < RING_BYTES - at ? size : RING_BYTES - at;

		memcpy(copy, data + at, first);
		memcpy((char *)copy + first, data, size - first);
		account((struct record *)copy, has_chain);
		ring->data_tail += size;
	}
}

/* Returns once the command has stopped: at its start, or where it chooses. */
static pid_t launch(char **command, bool stops_itself)
{
	pid_t pid = fork();
	int status;

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		setpgid(0, 0);
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		if (!stops_itself)
			raise(SIGSTOP);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	if (waitpid(pid, &status, WUNTRACED) < 0 || !WIFSTOPPED(status))
		errx(1, "%s ended before it was profiled", command[0]);
	return pid;
}

int main(int argc, char **argv)
{
	struct perf_event_attr sampler, marker = {
		.type = PERF_TYPE_TRACEPOINT,
		.sample_period = 1,
		.sample_type = BASE_FIELDS,
	};
	int sampler_fd, marker_fd, status = 0;
	struct perf_event_mmap_page *ring;
	bool ended = false;
	cpu_set_t cpus;
	FILE *output;
	pid_t pid;
	size_t i, skipped, first = 0;

	if (argc < 8 || atol(argv[3]) <= 0 || atol(argv[4]) < 0 || atol(argv[5]) <= 0)
		errx(2, USAGE);
	sampler = sampler_attr(argv[2], atol(argv[3]));
	marker.config = read_number(MARKER_ID);
	skipped = atol(argv[4]);
	max_costs = skipped + atol(argv[5]);
	costs = calloc(max_costs, sizeof(*costs));
	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	if (!costs || sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "setting up");

	output = fopen(argv[1], "w");
	if (!output)
		err(1, "%s", argv[1]);
	if (!skipped)
		copy_counters(output);

	pid = launch(argv + 7, !strcmp(argv[6], "stop"));
	sampler_fd = open_event(&sampler, pid);
	marker_fd = sampler_fd < 0 ? -1 : open_event(&marker, -1);
	ring = marker_fd < 0 ? MAP_FAILED : mmap(NULL, getpagesize() + RING_BYTES,
						 PROT_READ | PROT_WRITE, MAP_SHARED, sampler_fd, 0);
	if (ring == MAP_FAILED || ioctl(marker_fd, PERF_EVENT_IOC_SET_OUTPUT, sampler_fd)) {
		kill(-pid, SIGKILL);
		err(1, "opening the events");
	}

	kill(pid, SIGCONT);
	while (!ended && nr_costs < max_costs) {
		usleep(DRAIN_US);
		ended = waitpid(pid, &status, WNOHANG);
		drain(ring, sampler.sample_type & PERF_SAMPLE_CALLCHAIN);
		if (skipped && !first && nr_costs >= skipped) {
			first = nr_costs;
			copy_counters(output);
		}
	}
	kill(-pid, SIGKILL);
	waitpid(pid, NULL, 0);
	if (status)
		errx(1, "%s failed with status %#x", argv[7], status);

	if (skipped && !first)
		errx(1, "%s ended within the samples to skip", argv[7]);
	for (i = first; i < nr_costs; i++)
		fprintf(output, "%llu %u %u\n", (unsigned long long)costs[i].ns, costs[i].entries,
			costs[i].bytes);
	copy_counters(output);
	return !!fclose(output);
}
