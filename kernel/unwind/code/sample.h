/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a sample's registers to its chain. This is separate from sample.c so
 * that the host tests can replay recorded samples through the same code.
 */
#ifndef _KERNEL_UNWIND_SAMPLE_H
#define _KERNEL_UNWIND_SAMPLE_H

#include <linux/minmax.h>
#include <linux/unwind_code_types.h>
#include <unwind_walk.h>

#include "follow.h"

/* The work allowed for a sample with interrupts off: 50,000 to 70,000 instructions. */
#define UNWIND_IRQ_BUDGET	176
/* For a kernel chain without a back chain, which has no frame records to fall back on. */
#define UNWIND_IRQ_KERNEL_BUDGET 288
/*
 * For a kernel chain or a BPF stack, in task context with interrupts off. This
 * may be a tracepoint that fires only once, and such a chain cannot be finished
 * later.
 */
#define UNWIND_ONLY_TRY_BUDGET	1280
/* With interrupts on. A stack of 127 frames with no cached rule should fit. */
#define UNWIND_TASK_BUDGET	16384
/* For a walk at a context switch, which delays the next task. */
#define UNWIND_SWITCH_BUDGET	4096
/* For the learner. One search must fit, with all of its methods. */
#ifdef CONFIG_UNWIND_CODE_PUSHED
#define UNWIND_LEARN_BUDGET	49152
#else
#define UNWIND_LEARN_BUDGET	32768
#endif

/* A sample in start code may get a few false callers. Check chains up to this length for that. */
#define UNWIND_SHORT_CHAIN	4

/*
 * The origins of the program and of the thread, in that order. An sp of 0 means
 * none. Provided by the code that starts walks.
 */
#define UNWIND_NR_ORIGINS	2
void unwind_get_origins(struct unwind_origin *origins);

bool unwind_is_thread_start(struct unwind_walk *walk);
bool unwind_is_at_origin(struct unwind_walk *walk);
bool unwind_is_past_origin(struct unwind_walk *walk, unsigned long addr);
unsigned int unwind_settle_root(struct unwind_walk *walk, unsigned long pc, unsigned long sp,
				unsigned int nr);

/* The reader of @walk must be set up. Return: false if the chain ends at the pc. */
static __always_inline bool unwind_sample_begin(struct unwind_walk *walk, struct pt_regs *regs,
						const struct unwind_walk_ops *ops)
{
	walk->ops = ops;
	walk->frame.detached = false;
	return ops->begin(walk, regs);
}

/* A walk has been cut. If it met a stack page that it could not read, the learner may. */
static inline void unwind_note_absent_stack(struct unwind_walk *walk)
{
	if (!walk->reader.faulted)
		return;
	walk->absent = walk->absent ?: walk->reader.faulted;
	walk->unfinished = true;
	/* To spare each walk a store, it is cleared only here. A stale one wastes one request. */
	walk->reader.faulted = 0;
}

/* Return: the number of addresses that are now in @ips. There is at least the pc. */
static __always_inline unsigned int unwind_sample(struct unwind_walk *walk, u64 *ips,
						  unsigned int room, struct pt_regs *regs,
						  const struct unwind_walk_ops *ops, bool user)
{
	unsigned int nr;
	unsigned long sp;

	if (unlikely(!unwind_sample_begin(walk, regs, ops))) {
		walk->end = UNWIND_END_NO_RULE;
		ips[0] = walk->frame.pc;
		return 1;
	}
	sp = walk->frame.regs[walk->isa->sp];
	nr = unwind_walk_run(walk, ips, room);

	if (user && unlikely(walk->lost_register || walk->end == UNWIND_END_NO_RULE) &&
	    ops->retry && ops->retry(walk, regs)) {
		/* Tables are per isa, so those that the first walk found no longer apply. */
		unwind_mappings_forget(&walk->reader.mappings);
		/*
		 * One chain is a prefix of the other, so take the longer. But
		 * with a back chain the first may have followed data as a link,
		 * so take the second.
		 */
		nr = max(walk->isa->call_rule ? 0 : nr, unwind_walk_run(walk, ips, room));
	}
	if (user && unlikely(nr <= UNWIND_SHORT_CHAIN || walk->end > UNWIND_END_FULL) && nr)
		nr = unwind_settle_root(walk, ips[0], sp, nr);
	if (user && unlikely(walk->end > UNWIND_END_FULL))
		unwind_note_absent_stack(walk);
	return nr;
}

#endif /* _KERNEL_UNWIND_SAMPLE_H */
