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
/* An operation may go through the whole log of stores. */
#define STORES_PER_WORK		16

enum step {
	STEP_ON,
	STEP_DEAD,
	STEP_FOUND,
	/* The path has come to code whose rule is unwind_search.known. */
	STEP_KNOWN,
};

static inline u32 current_sp(const struct unwind_search *search)
{
	return search->track.regs[search->isa->sp];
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
		search->text.work += (n > 1) + track->now.nr_stores / STORES_PER_WORK;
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

/* With @use_lines, the pass ends at code that the table knows, and notes its own. */
static inline void begin(struct unwind_search *search, bool at_call, bool use_lines)
{
	unwind_track_init(&search->track, search->isa, !at_call);
	search->path = (struct follow_path) {
		.call_sp = at_call ? search->isa->sp : VALUE_UNKNOWN,
		.span_changed = ~0U,
	};
	search->nr_forks = 0;
	search->use_lines = use_lines && search->mapping.table;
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

/* Those of the frame's registers that are not as they were at the start. */
static inline u32 frame_changes(const struct unwind_search *search)
{
	const struct unwind_track *track = &search->track;

	return (track->now.changed | ~track->now.known) & track->frame_regs;
}

/* Note that the path has passed this code, with the registers as they are now. */
static __always_inline void note_span(struct unwind_search *search,
				      unsigned long start, unsigned long end)
{
	struct follow_path *path = &search->path;
	u32 changed = frame_changes(search);

	if ((u32)start != path->span_end || changed != path->span_changed) {
		struct follow_span *span = &search->spans[path->nr_spans];

		if (path->nr_spans == FOLLOW_MAX_SPANS)
			return;
		if (path->nr_spans++)
			span[-1].end = path->span_end;
		span->start = start;
		span->changed = changed;
		path->span_changed = changed;
	}
	path->span_end = end;
}

static inline bool moves_sp(const struct unwind_search *search)
{
	const struct unwind_insn *insn = &search->insn;
	unsigned int i;

	for (i = 0; i < insn->nr_ops && insn->flow == UNWIND_FLOW_NEXT; i++)
		if (insn->ops[i].reg == search->isa->sp)
			return true;
	return false;
}

/* The path has led to a rule. Return: its number of spans. */
static inline unsigned int close_spans(struct unwind_search *search)
{
	unsigned int nr = search->path.nr_spans;

	if (nr)
		search->spans[nr - 1].end = search->path.span_end;
	return nr;
}

/* Follow straight-line code; return the first instruction that is not. */
static __always_inline enum step run(struct unwind_search *search,
				     unsigned long *at, unsigned long goal,
				     unsigned int limit)
{
	struct unwind_insn *insn = &search->insn;
	unsigned long pc = *at, start;

	while (pc != goal) {
		if (search->text.work++ >= limit)
			return STEP_DEAD;

		start = pc;
		pc = skim(search, pc, goal);
		if (pc == goal)
			break;
		if (unlikely(!unwind_mapping_has(&search->mapping, pc))) {
			search->left_object |= unwind_text_kind(search->text.reader, pc) >
					       UNWIND_TEXT_FIXED;
		} else if (search->use_lines) {
			const struct unwind_rule *known = unwind_find_line(&search->mapping, pc);

			if (known) {
				search->known = known;
				note_span(search, start, pc);
				return STEP_KNOWN;
			}
		}
		if (!decode(search, pc))
			return STEP_DEAD;
		if (unlikely(search->trace))
			search->trace(search->context, pc, insn);

		/* A loop that probes the stack comes back to its first push. */
		if (search->use_lines)
			note_span(search, start,
				  moves_sp(search) || insn->flags & UNWIND_INSN_MAY_SPLIT ?
				  pc : pc + insn->len);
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
