/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One sampling event and its ring buffer.
 */
#ifndef SAMPLING_SAMPLER_H
#define SAMPLING_SAMPLER_H

#include <sys/types.h>

#include "record.h"

#define SAMPLER_RING_SIZE	(256 * 1024)

struct sampler {
	struct perf_event_attr attr;
	int fd;
	struct perf_event_mmap_page *control;
	const char *ring;
	__u32 tail;
	__u64 *record;		/* the current one, unwrapped */
};

/* Nanoseconds between clock samples, and whether the PMU stands in for it. */
extern unsigned long sampler_period;
extern bool sampler_use_pmu;

/* These skip the test if the kernel lacks the event. */
struct perf_event_attr clock_event(void);
struct perf_event_attr software_event(__u64 config);
struct perf_event_attr kernel_access_event(const void *address);
struct perf_event_attr tracepoint_event(const char *name);
struct perf_event_attr probe_event(const char *pmu, bool on_return,
				   const char *target, __u64 offset);

void defer_callchains(struct perf_event_attr *attr);
void require_deferral(void);
const char *tracefs_path(const char *name);
int event_open_in_group(struct perf_event_attr *attr, pid_t pid, int cpu, int leader);
int event_open(struct perf_event_attr *attr, pid_t pid, int cpu);

/* Fails the test, unless the kernel lacks the PMU or the user lacks the right. */
int must_open_event(struct perf_event_attr *attr, pid_t pid, int cpu);

/* The event starts disabled. */
void sampler_open(struct sampler *s, const struct perf_event_attr *attr,
		  pid_t pid, int cpu);
void sampler_start(struct sampler *s);
void sampler_stop(struct sampler *s);
void sampler_close(struct sampler *s);

/* Returns false when the ring is empty. A malformed record fails the test. */
bool sampler_next(struct sampler *s, struct sample *sample);

/* The low half of data_head, which any CPU can read in one load. */
static inline const __u32 *sampler_head(const struct sampler *s)
{
	return (const __u32 *)&s->control->data_head +
	       (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

#endif
