/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_UNWIND_CODE_TYPES_H
#define _LINUX_UNWIND_CODE_TYPES_H

#include <linux/types.h>

/**
 * struct unwind_code_task - a task's request to the code unwinder's learner
 * @work: its function is set from the request until the learner is done
 * @hot_pc: if not 0, a frame whose whole function is worth learning
 * @wants_walk: the stack is to be walked; a sample could not finish it
 * @nr_skips: how many requests for a walk are still to be ignored
 * @backoff: how many that was, after the last walk that learnt nothing
 */
struct unwind_code_task {
	struct callback_head work;
	unsigned long hot_pc;
	bool wants_walk;
	u8 nr_skips;
	u8 backoff;
};

#endif /* _LINUX_UNWIND_CODE_TYPES_H */
