/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples that wait for the rest of their user callchain. See kernel/events/held.c.
 */
#ifndef _LINUX_PERF_HELD_H
#define _LINUX_PERF_HELD_H

#include <linux/sched.h>

struct perf_event;
struct perf_event_header;
struct perf_sample_data;

/* The longest chain that a held sample can be given. Its record must stay under 64 KiB. */
#define PERF_HELD_MAX_FRAMES	1024

#ifdef CONFIG_UNWIND_CODE

enum perf_held {
	PERF_HELD_NONE,
	/* All of them may stay while the task is away. */
	PERF_HELD_CAN_PARK,
	PERF_HELD_MUST_GO,
};

void perf_held_alloc(void);
void perf_held_free(void);
enum perf_held perf_held_samples(void);
bool perf_holds_many_samples(void);
void perf_held_ask_again(void);
unsigned int perf_held_futile_walks(unsigned int more);
bool __perf_hold_sample(struct perf_event_header *header, struct perf_sample_data *data,
			struct perf_event *event);
unsigned int perf_copy_held_chain(u64 *ips, unsigned int room, unsigned long pc);
unsigned int perf_finish_samples(const u64 *ips, unsigned int nr, bool is_final);

/* See kernel/events/parked.c. */
bool perf_can_park_samples(void);
void __perf_release_samples(void);
unsigned int perf_finish_parked_samples(const u64 *ips, unsigned int nr, bool is_final);
void perf_flush_parked_samples(const struct perf_event *event);

/* The unwinder's side. */
bool unwind_code_is_walking(void);
void unwind_code_before_switch(bool will_sample);
void unwind_code_finish_samples(void);

/* A task has held samples only while this is true. */
static inline bool perf_may_hold_samples(void)
{
	return unlikely(READ_ONCE(current->unwind_code.wants_walk));
}

static inline bool perf_hold_sample(struct perf_event_header *header,
				    struct perf_sample_data *data, struct perf_event *event)
{
	return perf_may_hold_samples() && __perf_hold_sample(header, data, event);
}

/* The task or an event leaves the CPU. Its samples are parked, or written as they are. */
static inline void perf_release_samples(void)
{
	if (perf_may_hold_samples())
		__perf_release_samples();
}

/* Another kind of record comes next. Walk the stack, and write the samples if that will do. */
static inline void perf_finish_held_samples(void)
{
	if (perf_may_hold_samples())
		unwind_code_finish_samples();
}

#else

static inline void perf_finish_held_samples(void) { }
static inline void perf_flush_parked_samples(const struct perf_event *event) { }
static inline void perf_release_samples(void) { }

static inline bool perf_hold_sample(struct perf_event_header *header,
				    struct perf_sample_data *data, struct perf_event *event)
{
	return false;
}

#endif /* CONFIG_UNWIND_CODE */

#endif /* _LINUX_PERF_HELD_H */
