/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a sample's registers to its chain. This is apart from sample.c so that
 * recorded samples can take the same way on the host.
 */
#ifndef _KERNEL_UNWIND_SAMPLE_H
#define _KERNEL_UNWIND_SAMPLE_H

#include <linux/minmax.h>
#include <linux/unwind_walk.h>

#include "flood.h"
#include "follow.h"

/*
 * The work allowed for a sample that is taken with interrupts off. It takes more to be sure
 * of a pushed return address.
 */
#define UNWIND_LINKED_BUDGET	1280
#define UNWIND_PUSHED_BUDGET	2560
/* With them on, as for BPF or a deferred chain, a cold stack of 127 frames should fit. */
#define UNWIND_TASK_BUDGET	16384

/* @walk has its reader set up. Return: false if the chain ends at the pc. */
static __always_inline bool unwind_sample_begin(struct unwind_walk *walk, struct pt_regs *regs,
						const struct unwind_walk_ops *ops)
{
	walk->ops = ops;
	walk->frame.detached = false;
	if (unlikely(!ops->begin(walk, regs)))
		return false;
	if (ops->adapt)
		ops->adapt(walk);
	return true;
}

/* Return: the number of addresses that are now in @ips. There is at least the pc. */
static __always_inline unsigned int unwind_sample(struct unwind_walk *walk, u64 *ips,
						  unsigned int room, struct pt_regs *regs,
						  const struct unwind_walk_ops *ops, bool user)
{
	unsigned int nr;

	if (unlikely(!unwind_sample_begin(walk, regs, ops))) {
		walk->end = UNWIND_END_NO_RULE;
		ips[0] = walk->frame.pc;
		return 1;
	}
	nr = unwind_walk_run(walk, ips, room);

	/* Both walks give the same chain as far as they go. */
	if (user && unlikely(walk->lost_ra) && ops->retry && ops->retry(walk, regs)) {
		/* The tables that it has found are for the first isa. */
		unwind_mappings_forget(&walk->reader.mappings);
		nr = max(nr, unwind_walk_run(walk, ips, room));
	}
	return nr;
}

/**
 * unwind_sample_learn - do for a task what its sample has left to the learner
 * @walk: prepared for %UNWIND_LEARN
 * @flood: working memory
 * @hot_pc: the first of the sample's &unwind_walk.hot_pcs, or 0
 * @ips: scratch space
 * @room: how many frames to walk; 0 if the sample's walk was not unfinished
 * @regs: the task's user registers
 * @ops: the architecture's part
 */
static inline void unwind_sample_learn(struct unwind_walk *walk, struct unwind_flood *flood,
				       unsigned long hot_pc, u64 *ips, unsigned int room,
				       struct pt_regs *regs, const struct unwind_walk_ops *ops)
{
	if (hot_pc)
		walk->hot_pcs[walk->nr_hot++] = hot_pc;
	/* The stack comes first: until it is learnt, samples of the learner itself are cut. */
	if (room)
		unwind_sample(walk, ips, room, regs, ops, true);
	else
		unwind_sample_begin(walk, regs, ops);
	unwind_flood_hot(walk, flood);
}

#endif /* _KERNEL_UNWIND_SAMPLE_H */
