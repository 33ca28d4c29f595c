/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a callchain case is made of.
 *
 * A case runs its path in a loop, WHILE_SAMPLING(). The loop notes where the
 * ring buffer stood when it began and ended, and the samples between, its
 * window, are the ones judged. It makes no call of its own to do so.
 */
#ifndef CALLCHAIN_WINDOW_H
#define CALLCHAIN_WINDOW_H

#include <signal.h>

#include "lib/maps.h"
#include "lib/runner.h"
#include "lib/sampler.h"
#include "truth.h"

/* Where the samples come from. A case runs once for each one that it names. */
enum source {
	IN_USER		= 1 << 0,	/* the clock, in user mode */
	IN_SYSCALL	= 1 << 1,	/* the clock, in the kernel */
	AT_TRACEPOINT	= 1 << 2,	/* a tracepoint inside kill() */
	AT_SYS_ENTER	= 1 << 3,	/* the start of each system call */
	AT_SWITCH	= 1 << 4,	/* sched_switch */
	AT_OWN_EVENT	= 1 << 5,	/* the case calls window_use() */
	WHEN_COLD	= 1 << 6,	/* with no rule known, and no code mapped */
	/* No source: without this, a case that has IN_USER leaves out its repeats. */
	EVERY_WAY	= 1 << 7,
};

/* How the kernel is entered does not depend on how the callers were compiled. */
#ifdef MAIN_VARIANT
#define VARIANT_SOURCES	EVERY_WAY
#else
#define VARIANT_SOURCES	0
#endif

#define WHILE_MAPPED	(IN_USER | IN_SYSCALL | AT_TRACEPOINT)
#define EVERYWHERE	(WHILE_MAPPED | WHEN_COLD)

struct window {
	const __u32 *head;
	__u32 seen, start, end;
	__u32 noise, spins;
	unsigned int samples_left;
	bool begun, open;
	struct path path;
	/* Tells whether a pc is what the case is about; some sample must be. */
	bool (*target)(__u64 pc);
	/* A chain from a copy of an instruction starts at the original. */
	bool runs_out_of_line;
	/* The kernel rewrites the user registers meanwhile, one at a time. */
	bool delivers_signals;
	enum source source;
	pid_t pid;
};

extern struct window window;

void window_use(struct perf_event_attr attr);

/* Sample the calling thread or process from now on. */
void window_follow_me(void);

/* Keep the event, and so the kernel's tables, alive across execve(). */
void window_keep_event(void);

/* Judge the window, and make ready for another. Done after each case. */
void window_check(void);

void add_case(const char *name, void (*run)(void), unsigned int sources,
	      const char *cpu_feature);

#define CASE(fn, sources)							\
	static void fn(void);							\
	static void __constructor fn##_add_case(void)				\
	{									\
		add_case(#fn, fn, (sources) | VARIANT_SOURCES, CPU_FEATURE);	\
	}									\
	SAMPLED(fn) static void fn(void)

/* These are macros because GCC does not inline across MIPS instruction sets. */
#define next_noise(noise)	((noise) * 1103515245 + 12345)

#define window_advance(position) do {						\
	window.seen = (position);						\
	if (!window.begun)							\
		window.start = window.seen;					\
	window.begun = true;							\
	/* Or an emulator's exact clock would hit the same few pcs. */		\
	window.noise = next_noise(window.noise);				\
	for (__u32 __i = window.noise >> 27; __i; __i--)			\
		if (READ_ONCE(window.noise) & __i)				\
			WRITE_ONCE(window.spins, __i);				\
	if (!window.samples_left-- ||						\
	    window.seen - window.start > SAMPLER_RING_SIZE / 4 * 3) {	\
		window.end = window.seen;					\
		WRITE_ONCE(window.open, false);					\
	}									\
} while (0)

#define window_is_open() ({							\
	__u32 __head = READ_ONCE(*window.head);					\
										\
	if (__builtin_expect(__head != window.seen, 0))				\
		window_advance(__head);						\
	barrier();								\
	READ_ONCE(window.open);							\
})

/* @fn is the function that holds the loop. */
#define WHILE_SAMPLING(fn)							\
	for (window.path.anchor = &fn##_info; window_is_open();)

/* The leaf at the end of most paths. It enters the kernel if the source asks. */
__makes_syscalls void work(void);
extern struct function work_info;

/* Says that @fn, which does not RECORD(), is called by @parent. */
#define CALLED_BY(fn, parent)	(fn##_info.caller = &parent##_info)

/* A call that is neither the tail of its caller, nor a jump. */
#define CALL(call) do { call; barrier(); } while (0)

static inline struct perf_event_attr uprobe_at(unsigned long address, bool on_return)
{
	const struct text_map *map;

	maps_read();
	map = maps_find(address);
	must(map);
	return probe_event("uprobe", on_return, "/proc/self/exe",
			   address - map->start + map->offset);
}

#endif
