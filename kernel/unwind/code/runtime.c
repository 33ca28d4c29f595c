// SPDX-License-Identifier: GPL-2.0
/*
 * Passing the frames of a language runtime that keeps frame records in place of
 * a back chain.
 *
 * Its frames need an isa of their own, whose rules restore the frame pointer.
 * With that isa every C function would have to be searched, so a walk changes
 * to it where the back chain ends, and back where the chain goes on.
 */
#include <linux/minmax.h>

#include "walk.h"

/* The records that are read for each opening of user access. */
#define BATCH			12
#define RECORDS_PER_WORK	2

struct runtime_record {
	unsigned long link;
	unsigned long ra;
};

static __always_inline unsigned int read_records(struct unwind_walk *walk, unsigned long addr,
						 struct runtime_record *records, bool user,
						 unsigned int size)
{
	struct unwind_stack stack = walk->reader.stack;
	unsigned int nr = 0;

	if (!unwind_run_open(&walk->reader, &stack, user, addr))
		return 0;
	while (nr < BATCH && !(addr % size) &&
	       unwind_read_opened_pair(&stack, user, addr, size, size, &records[nr].link,
				       &records[nr].ra) &&
	       unwind_runtime_link_is_near(addr, records[nr].link))
		addr = records[nr++].link;
	return unwind_run_close(&walk->reader, user) ? nr : 0;
}

/* Return: how far above fp the caller's sp is, if the frame has a record there; or else 0. */
static unsigned int record_frame_size(struct unwind_walk *walk)
{
	const struct unwind_mapping *mapping = find_table(walk);
	unsigned int word = walk->isa->word_size;
	const struct unwind_entry *entry;
	const struct unwind_rule *rule;

	if (!mapping)
		return unwind_is_generated(walk, walk->frame.pc) ? 2 * word : 0;
	entry = unwind_find_entry(mapping, walk->frame.pc, false);
	if (!entry || entry->site || entry->end == UNWIND_END_CHECK)
		return 0;
	/* As for unwind_rule_by_runtime_record(). */
	if (entry->end)
		return 2 * word;
	rule = &entry->rule;
	if (rule->cfa.from != walk->isa->fp[0] || rule->ra.from != UNWIND_FROM_CFA_SLOT ||
	    rule->fp[0].from != UNWIND_FROM_CFA_SLOT ||
	    rule->cfa_offset + rule->ra.slot * UNWIND_SLOT_UNIT != word ||
	    rule->cfa_offset + rule->fp[0].slot * UNWIND_SLOT_UNIT)
		return 0;
	return rule->cfa_offset;
}

/* Pass frames by their records, if the last step was by one. Return: their number. */
static unsigned int pass_runtime_records(struct unwind_walk *walk, u64 *ips, unsigned int max)
{
	const struct unwind_isa *isa = walk->isa;
	struct unwind_frame *frame = &walk->frame;
	unsigned long fp, last = frame->pc_slot - isa->word_size;
	struct runtime_record records[BATCH];
	unsigned int nr, nr_read, size;

	if (!frame->pc_slot || !unwind_frame_get(frame, isa->fp[0], &fp) ||
	    !unwind_use_stack(&walk->reader, last))
		return 0;
	size = record_frame_size(walk);
	if (!size)
		return 0;
	nr_read = UNWIND_SPECIALISE(read_records, walk, last, records);
	if (!nr_read || records[0].link != fp)
		return 0;

	for (nr = 0; size && nr + 1 < nr_read && nr < max; nr++) {
		const struct runtime_record *record = &records[nr + 1];

		if (unwind_text_kind(&walk->reader, record->ra) == UNWIND_TEXT_NONE)
			break;
		ips[nr] = frame->pc;
		unwind_frame_return(walk, record->ra, fp + isa->word_size, fp + size);
		fp = record->link;
		unwind_frame_set(frame, isa->fp[0], fp);
		size = record_frame_size(walk);
	}
	unwind_spend(walk, 1 + nr / RECORDS_PER_WORK);
	return nr;
}

/* The runtime's entry code has returned to C, if it kept its return address as C does. */
static bool is_back_in_c(struct unwind_walk *walk)
{
	const struct unwind_isa *isa = walk->isa;
	unsigned long sp = walk->frame.regs[isa->sp], link;

	return walk->frame.pc_slot == sp + isa->call_rule->ra.slot * UNWIND_SLOT_UNIT &&
	       unwind_record_word(walk, sp, &link) && link > sp;
}

/**
 * unwind_follow_runtime - enter, pass or leave a runtime's frames
 * @state: the walk, after a step off the fast path
 * @end: the result of that step
 * @ips: the chain
 * @max: room in @ips
 *
 * Return: %UNWIND_END_NONE if the walk goes on, or else @end.
 */
enum unwind_end unwind_follow_runtime(struct walk_state *state, enum unwind_end end, u64 *ips,
				      unsigned int max)
{
	struct unwind_walk *walk = state->walk;
	unsigned int nr;

	if (end == UNWIND_END_COMPLETE && walk->lost_register && walk->ops->enter_runtime &&
	    walk->ops->enter_runtime(walk)) {
		/* Take the last frame again, by its rule for the new isa. */
		state->nr--;
		walk->lost_register = false;
	} else if (end || !walk->isa->c_isa || walk->frame.interrupted) {
		return end;
	} else if (state->has_met_runtime && is_back_in_c(walk)) {
		walk->isa = walk->isa->c_isa;
	} else {
		/* Lookups are charged only at the next step, so limit them here. */
		do {
			nr = pass_runtime_records(walk, ips + state->nr, max - state->nr);
			state->nr += nr;
			state->has_met_runtime |= nr;
		} while (nr == BATCH - 1 && walk->budget && walk->reader.mappings.lookups < BATCH);
		return UNWIND_END_NONE;
	}
	unwind_mappings_forget_tables(&walk->reader.mappings);
	return UNWIND_END_NONE;
}
