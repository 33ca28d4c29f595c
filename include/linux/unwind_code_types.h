/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_UNWIND_CODE_TYPES_H
#define _LINUX_UNWIND_CODE_TYPES_H

#include <linux/types.h>

/* The registers that a thread started with. For a program only sp is known, and pc is 0. */
struct unwind_origin {
	unsigned long pc;
	unsigned long sp;
};

#ifdef __KERNEL__
/**
 * struct unwind_code_task - the code unwinder's state in a task
 * @origin: where clone() started the task on a new stack; otherwise inherited
 * @work: task work that runs the learner. Its ->func is set from the request until the
 *	learner has finished.
 * @hot_pc: if not 0, an address in a function that the learner should flood
 * @wants_walk: a sample could not finish the stack, so the learner should walk it
 * @is_walk_slow: a walk in the scheduler was itself sampled, and learnt nothing
 * @nr_reruns: how many times in a row the learner was asked for just as it ended
 * @nr_skips: how many more requests for a walk are to be ignored or cut short
 * @backoff: the last value of @nr_skips; it doubles after each fruitless walk
 */
struct unwind_code_task {
	struct unwind_origin origin;
	struct callback_head work;
	unsigned long hot_pc;
	bool wants_walk;
	bool is_walk_slow;
	u8 nr_reruns;
	u8 nr_skips;
	u8 backoff;
};
#endif

#endif /* _LINUX_UNWIND_CODE_TYPES_H */
