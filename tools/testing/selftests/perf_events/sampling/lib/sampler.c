// SPDX-License-Identifier: GPL-2.0
/*
 * One sampling event and its ring buffer.
 */
#include <errno.h>
#include <limits.h>
#include <linux/hw_breakpoint.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "runner.h"
#include "sampler.h"

#define MAX_RECORD_SIZE	65536
#define PMU_DIRECTORY	"/sys/bus/event_source/devices/"

unsigned long sampler_period = 100003;
bool sampler_use_pmu;

static struct perf_event_attr new_event(__u32 type, __u64 config, __u64 period)
{
	return (struct perf_event_attr) {
		.size = sizeof(struct perf_event_attr),
		.type = type,
		.config = config,
		.sample_period = period,
	};
}

struct perf_event_attr clock_event(void)
{
	if (sampler_use_pmu)
		return new_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
				 sampler_period);
	return new_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK,
			 sampler_period);
}

struct perf_event_attr software_event(__u64 config)
{
	return new_event(PERF_TYPE_SOFTWARE, config, 1);
}

/* A breakpoint on the kernel's accesses to a byte of the task's. */
struct perf_event_attr kernel_access_event(const void *address)
{
	struct perf_event_attr attr = new_event(PERF_TYPE_BREAKPOINT, 0, 1);

	attr.bp_type = HW_BREAKPOINT_RW;
	attr.bp_addr = (unsigned long)address;
	attr.bp_len = HW_BREAKPOINT_LEN_1;
	attr.exclude_user = 1;
	return attr;
}

const char *tracefs_path(const char *name)
{
	static char path[PATH_MAX];
	const char *root = "/sys/kernel/tracing";

	if (access("/sys/kernel/tracing/events", F_OK))
		root = "/sys/kernel/debug/tracing";
	snprintf(path, sizeof(path), "%s/events", root);
	require_file(path, "tracefs is not mounted");
	snprintf(path, sizeof(path), "%s/%s", root, name);
	return path;
}

/* @name is "system/event". */
struct perf_event_attr tracepoint_event(const char *name)
{
	char file[128], reason[128];

	snprintf(file, sizeof(file), "events/%s/id", name);
	snprintf(reason, sizeof(reason), "the kernel has no tracepoint %s", name);
	require_file(tracefs_path(file), reason);
	return new_event(PERF_TYPE_TRACEPOINT, read_number(tracefs_path(file)), 1);
}

/* @pmu is "kprobe", with a symbol for @target, or "uprobe", with a path. */
struct perf_event_attr probe_event(const char *pmu, bool on_return,
				   const char *target, __u64 offset)
{
	struct perf_event_attr attr;
	char file[128], reason[128];

	snprintf(file, sizeof(file), PMU_DIRECTORY "%s/type", pmu);
	snprintf(reason, sizeof(reason), "the kernel has no %s events", pmu);
	require_file(file, reason);
	attr = new_event(read_number(file), on_return, 1);
	attr.config1 = (unsigned long)target;
	attr.config2 = offset;
#ifdef __powerpc__
	/* With function descriptors, code has a dot before its name. */
	if (!strcmp(pmu, "kprobe")) {
		int fd = event_open(&attr, 0, -1);
		char *dotted;

		if (fd >= 0)
			close(fd);
		else if (errno == ENOENT && asprintf(&dotted, ".%s", target) > 0)
			attr.config1 = (unsigned long)dotted;
	}
#endif
	return attr;
}

/* Sets defer_callchain and defer_output, which old headers lack. x86 only. */
void defer_callchains(struct perf_event_attr *attr)
{
	size_t flags = offsetof(struct perf_event_attr, read_format) + sizeof(__u64);

	((char *)attr)[flags + 38 / 8] |= 3 << 38 % 8;
}

void require_deferral(void)
{
	struct perf_event_attr attr = new_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0);
	struct utsname kernel;
	int fd;

	must(!uname(&kernel));
	if (strcmp(kernel.machine, "x86_64"))
		skip("only x86-64 kernels defer callchains");

	/* If an event that takes no samples opens, it is refused the flags only as unknown. */
	close(must_open_event(&attr, 0, -1));
	defer_callchains(&attr);
	fd = event_open(&attr, 0, -1);
	if (fd < 0 && errno == EINVAL)
		skip("the kernel is too old to defer callchains");
	must(fd >= 0);
	close(fd);
}

int event_open_in_group(struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
	return syscall(__NR_perf_event_open, attr, pid, cpu, leader,
		       PERF_FLAG_FD_CLOEXEC);
}

int event_open(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	return event_open_in_group(attr, pid, cpu, -1);
}

/* An error proves nothing by itself: a broken kernel can give any of them. */
int must_open_event(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd = event_open(attr, pid, cpu), error = errno;

	if (fd >= 0)
		return fd;
	if (error == EACCES || error == EPERM)
		require_root();
	if (attr->type == PERF_TYPE_HARDWARE && access(PMU_DIRECTORY "cpu_core", F_OK))
		require_file(PMU_DIRECTORY "cpu", "the CPU has no PMU");
	if (attr->type == PERF_TYPE_BREAKPOINT)
		require_file(PMU_DIRECTORY "breakpoint", "the kernel has no hardware breakpoints");
	fail("perf_event_open: %s", strerror(error));
}

void sampler_open(struct sampler *s, const struct perf_event_attr *attr,
		  pid_t pid, int cpu)
{
	s->attr = *attr;
	s->attr.disabled = 1;
	s->fd = must_open_event(&s->attr, pid, cpu);
	s->control = mmap(NULL, getpagesize() + SAMPLER_RING_SIZE,
			  PROT_READ | PROT_WRITE, MAP_SHARED, s->fd, 0);
	must(s->control != MAP_FAILED);
	s->ring = (const char *)s->control + getpagesize();
	s->tail = 0;
	s->record = malloc(MAX_RECORD_SIZE);
	must(s->record);
}

void sampler_start(struct sampler *s)
{
	must(!ioctl(s->fd, PERF_EVENT_IOC_ENABLE, 0));
}

void sampler_stop(struct sampler *s)
{
	must(!ioctl(s->fd, PERF_EVENT_IOC_DISABLE, 0));
}

void sampler_close(struct sampler *s)
{
	munmap(s->control, getpagesize() + SAMPLER_RING_SIZE);
	close(s->fd);
	free(s->record);
}

static void copy_from_ring(struct sampler *s, size_t size)
{
	size_t offset = s->tail % SAMPLER_RING_SIZE;
	size_t first = SAMPLER_RING_SIZE - offset;

	if (first > size)
		first = size;
	memcpy(s->record, s->ring + offset, first);
	memcpy((char *)s->record + first, s->ring, size - first);
}

/* Of the samples that share a deferred chain, only the last is returned. */
static bool is_complete(const struct perf_event_header *header,
			const struct sample *sample)
{
	if (header->type == RECORD_DEFERRED)
		return sample->cookie && sample->user.nr;
	return header->type == PERF_RECORD_SAMPLE && !sample->cookie;
}

/* A PMU's interrupt may come only after the kernel has returned. */
static bool skidded_to_user(const struct sampler *s, const struct sample *sample)
{
	return s->attr.type == PERF_TYPE_HARDWARE && s->attr.exclude_user &&
	       sample->cpumode == PERF_RECORD_MISC_USER;
}

bool sampler_next(struct sampler *s, struct sample *sample)
{
	const struct perf_event_header *header = (const void *)s->record;
	const char *error;
	__u32 pending;

	sample->cookie = 0;
	do {
		pending = __atomic_load_n(sampler_head(s), __ATOMIC_ACQUIRE) - s->tail;
		if (!pending)
			return false;
		copy_from_ring(s, sizeof(*header));
		copy_from_ring(s, header->size);
		error = header->size > pending ? "it runs past data_head" :
			record_parse(&s->attr, header, sample);
		if (error)
			fail("malformed record of type %u and %u bytes: %s",
			     header->type, header->size, error);
		s->tail += header->size;
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
		s->control->data_tail += header->size;
	} while (!is_complete(header, sample) || skidded_to_user(s, sample));
	return true;
}
