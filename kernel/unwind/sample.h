/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a sample's registers to its chain. This is apart from code.c so that
 * recorded samples can take the same way on the host.
 */
#ifndef _KERNEL_UNWIND_SAMPLE_H
#define _KERNEL_UNWIND_SAMPLE_H

#include <linux/minmax.h>
#include <linux/unwind_walk.h>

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

/* Return: the number of addresses that are now in @ips. */
static __always_inline unsigned int
unwind_sample_run(struct unwind_walk *walk, struct unwind_rule_cache *cache, u64 *ips,
		  unsigned int room, struct pt_regs *regs, const struct unwind_walk_ops *ops,
		  bool user)
{
	unsigned int nr = unwind_walk_run(walk, cache, ips, room);

	/* Both walks give the same chain as far as they go. */
	if (user && unlikely(walk->spare_budget) && ops->retry && ops->retry(walk, regs))
		nr = max(nr, unwind_walk_run(walk, cache, ips, room));
	return nr;
}

#endif /* _KERNEL_UNWIND_SAMPLE_H */
