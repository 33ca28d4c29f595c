/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps of a depth-first pass over machine code.
 */
#ifndef _KERNEL_UNWIND_PATH_H
#define _KERNEL_UNWIND_PATH_H

#include <linux/hash.h>
#include <linux/string.h>

#include "follow.h"

#define SKIM_BYTES_PER_WORK	32

enum step {
	STEP_ON,
	STEP_DEAD,
	STEP_FOUND,
};

static inline u32 current_sp(const struct unwind_search *search)
{
	return track_get(&search->track, search->isa->sp);
}

static inline u32 current_ra(const struct unwind_search *search)
{
	unsigned int reg = search->isa->ra;

	return reg == UNWIND_REG_NONE ? VALUE_UNKNOWN :
					track_get(&search->track, reg);
}

/*
 * Has this pass been at this jump before? A path gone astray comes with another
 * sp or a lost return address, and must not bar the way for a true one.
 */
static inline bool revisited(struct unwind_search *search, unsigned long pc)
{
	u32 state = current_sp(search) << 1 |
		    (current_ra(search) == VALUE_UNKNOWN);
	u32 key = pc + state * 0x9e3779;
	u32 *seen = &search->visited[hash_32(key, FOLLOW_VISITED_BITS)];

	key = key << 8 | search->epoch;
	if (*seen == key)
		return true;
	*seen = key;
	return false;
}

static inline void fork_at(struct unwind_search *search, unsigned long pc)
{
	struct follow_fork *fork = &search->forks[search->nr_forks];

	if (search->nr_forks == FOLLOW_MAX_FORKS)
		return;
	search->nr_forks++;
	fork->pc = pc;
	fork->path = search->path;
	track_mark(&search->track, &fork->mark);
}

static inline unsigned long backtrack(struct unwind_search *search)
{
	struct follow_fork *fork = &search->forks[--search->nr_forks];

	search->path = fork->path;
	unwind_track_rewind(&search->track, &fork->mark);
	return fork->pc;
}

/* A new frame that saves a lost return address is the next function's. */
static inline bool note_ra_store(struct unwind_search *search)
{
	search->path.saved_ra = true;
	return current_ra(search) != VALUE_UNKNOWN ||
	       !value_below(current_sp(search), search->path.call_sp);
}

static __always_inline bool execute(struct unwind_search *search)
{
	const struct unwind_insn *insn = &search->insn;
	const struct unwind_isa *isa = search->isa;
	struct unwind_track *track = &search->track;
	const struct unwind_op *op = insn->ops;
	unsigned int n;

	for (n = insn->nr_ops; n; n--, op++) {
		if (op->reg == isa->ra && op->kind == UNWIND_OP_STORE &&
		    !note_ra_store(search))
			return false;
		if (!unwind_track_op(track, op))
			return false;
	}

	track->now.known &= ~insn->clobbers;
	return !(insn->clobbers & 1U << isa->sp) ||
	       unwind_track_set(track, isa->sp, VALUE_UNKNOWN);
}

/* A replay heads for its goal; otherwise the likelier way is straight on. */
static inline bool prefers_target(const struct follow_plan *plan,
				  unsigned long next, unsigned long target)
{
	if (!plan->goal)
		return plan->flags & FOLLOW_SKIP_AHEAD && target > next;
	if (next <= plan->goal)
		return target > next && target <= plan->goal;
	return target <= plan->goal;
}

static inline void begin(struct unwind_search *search, bool at_call)
{
	unwind_track_init(&search->track, search->isa, !at_call);
	search->path = (struct follow_path) {
		.call_sp = at_call ? search->isa->sp : VALUE_UNKNOWN,
	};
	search->nr_forks = 0;
	if (!++search->epoch) {
		memset(search->visited, 0, sizeof(search->visited));
		search->epoch = 1;
	}
}

static __always_inline bool decode(struct unwind_search *search,
				   unsigned long pc)
{
	return unwind_decode(search->isa, &search->text, pc, &search->insn);
}

static __always_inline unsigned long skim(struct unwind_search *search,
					  unsigned long pc, unsigned long goal)
{
	unsigned long end;
	u32 clobbers;

	if (!search->isa->skim)
		return pc;
	end = search->isa->skim(&search->text, pc, goal, &clobbers);
	search->track.now.known &= ~clobbers;
	search->text.work += (end - pc) / SKIM_BYTES_PER_WORK;
	return end;
}

/* Follow straight-line code; return the first instruction that is not. */
static __always_inline enum step run(struct unwind_search *search,
				     unsigned long *at, unsigned long goal,
				     unsigned int limit)
{
	struct unwind_insn *insn = &search->insn;
	unsigned long pc = *at;

	while (pc != goal) {
		if (search->text.work++ >= limit)
			return STEP_DEAD;

		pc = skim(search, pc, goal);
		if (pc == goal)
			break;
		if (!decode(search, pc))
			return STEP_DEAD;
		if (unlikely(insn->flow == UNWIND_FLOW_STOP) &&
		    unwind_text_unprobe(&search->text, pc) && !decode(search, pc))
			return STEP_DEAD;
		if (unlikely(search->trace))
			search->trace(search->context, pc, insn);

		pc += insn->len;
		if (insn->flow != UNWIND_FLOW_NEXT) {
			*at = pc;
			return STEP_ON;
		}
		if (!execute(search))
			return STEP_DEAD;
	}
	return goal ? STEP_FOUND : STEP_DEAD;
}

#endif /* _KERNEL_UNWIND_PATH_H */
