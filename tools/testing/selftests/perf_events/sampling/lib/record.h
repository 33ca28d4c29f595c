/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A strict parser for perf records: every byte must be accounted for.
 */
#ifndef SAMPLING_RECORD_H
#define SAMPLING_RECORD_H

#include <linux/perf_event.h>
#include <stdbool.h>

/* The kernel or the user part of a callchain, without its context marker. */
struct chain {
	const __u64 *ip;
	unsigned int nr;
};

/* PERF_SAMPLE_REGS_USER or PERF_SAMPLE_REGS_INTR. */
struct sample_regs {
	__u64 abi;
	__u64 value[64];	/* by register number */
};

/* A PERF_RECORD_SAMPLE. The pointers lead into the record. */
struct sample {
	unsigned int cpumode;
	unsigned int size;
	__u64 ip;
	__u32 pid, tid;
	__u64 time;
	struct chain kernel, user;
	__u64 cookie;		/* if @user is deferred */
	struct sample_regs regs_user, regs_intr;
	const void *stack;
	__u64 stack_size, stack_copied;
	__u64 data_src;
};

/* Not by their usual names, which the C library's headers may be too old for. */
#define RECORD_DEFERRED		22
#define CONTEXT_DEFERRED	((__u64)-640)

/*
 * A field that follows the stack dump. On Linux 6.12, POWER's PMU drops
 * the samples that have no data source.
 */
static inline __u64 field_after_stack(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE ? PERF_SAMPLE_TRANSACTION : PERF_SAMPLE_DATA_SRC;
}

/* Returns NULL, or what is wrong with the record. A deferred chain joins @sample. */
const char *record_parse(const struct perf_event_attr *attr,
			 const struct perf_event_header *record,
			 struct sample *sample);

#endif
