/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_UNWIND_CODE_TYPES_H
#define _LINUX_UNWIND_CODE_TYPES_H

#include <linux/types.h>

/* Where a thread began; or a program, whose start code is at no one pc. */
struct unwind_origin {
	unsigned long pc;
	unsigned long sp;
};

#ifdef __KERNEL__
/**
 * struct unwind_code_task - a task's part of the code unwinder
 * @origin: where clone() started it on a stack of its own, or its parent's if it did not
 * @work: its function is set from a request to the learner until the learner is done
 * @hot_pc: if not 0, a frame whose whole function is worth learning
 * @wants_walk: the stack is to be walked; a sample could not finish it
 * @nr_skips: how many requests for a walk are still to be ignored
 * @backoff: how many that was, after the last walk that learnt nothing
 */
struct unwind_code_task {
	struct unwind_origin origin;
	struct callback_head work;
	unsigned long hot_pc;
	bool wants_walk;
	u8 nr_skips;
	u8 backoff;
};
#endif

#endif /* _LINUX_UNWIND_CODE_TYPES_H */
