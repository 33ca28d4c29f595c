// SPDX-License-Identifier: GPL-2.0
/*
 * Handling a frame that has no rule in a table: how much of its code to read,
 * and whether its pc belongs in the chain.
 */
#include "policy.h"
#include "walk.h"

/*
 * Past DEEP_FRAMES, or out of budget, a walk that finds DEEP_RECORDS linked
 * records in a row follows them without reading code. It may then skip a
 * function that keeps no record.
 */
#define DEEP_FRAMES		64
#define DEEP_RECORDS		8

static bool is_in_deep_run(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;
	bool impatient = state->learnt >= UNWIND_RECORD_PATIENCE && walk->mode != UNWIND_LEARN;

	if ((walk->budget && (!impatient || state->nr < DEEP_FRAMES)) || walk->frame.interrupted ||
	    !find_record(state))
		return false;
	state->deep = state->deep || unwind_record_starts_run(walk, &state->record, DEEP_RECORDS);
	return state->deep;
}

/* Searches in files are cached for later samples, so do not count them against generated code. */
static unsigned int work_so_far(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;

	return unwind_is_generated(walk, walk->frame.pc) ?
	       state->learnt - state->learnt_in_files : state->learnt;
}

static enum unwind_effort choose_effort(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;
	const struct unwind_policy *policy = unwind_policy(walk->isa);
	enum unwind_effort effort = UNWIND_READ_ALL;

	if (!unwind_has_records(walk->isa))
		return UNWIND_READ_ALL;
	if (walk->frame.detached)
		return UNWIND_READ_NONE;

	if (is_in_deep_run(state))
		effort = UNWIND_READ_LATER;
	else if (!walk->budget)
		return UNWIND_READ_LATER;
	else if (policy->effort && find_record(state))
		effort = policy->effort(walk, &state->record, work_so_far(state));
	if (effort == UNWIND_READ_LATER)
		note_hurry(state);
	return effort;
}

/*
 * Classify a frame without reading its code. An ordinary frame gets
 * UNWIND_END_CHECK, since its pc has not been seen to follow a call.
 */
static noinline const struct unwind_entry *classify_unread(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;
	struct unwind_entry *entry = &state->unread;
	struct unwind_text text __uninitialized;

	entry->site = UNWIND_SITE_CODE;
	entry->end = UNWIND_END_NONE;
	if (walk->ops->classify && !walk->frame.detached) {
		unwind_text_init(&text, &walk->reader);
		text.max_work = 0;
		text.work = 1;
		entry->site = walk->ops->classify(walk, &text, walk->frame.pc,
						  walk->frame.interrupted);
	}
	if (!entry->site)
		entry->end = UNWIND_END_CHECK;
	return entry;
}

/* Get the best entry for the frame. @entry is what its table has, or NULL. */
static const struct unwind_entry *best_entry(struct walk_state *state,
					     const struct unwind_entry *entry)
{
	struct unwind_walk *walk = state->walk;
	unsigned int before = walk->budget;
	enum unwind_effort effort;

	if (entry && !unwind_entry_has_refused(entry))
		return entry;
	effort = choose_effort(state);
	/*
	 * Ask the learner for compiled code. For generated code, ask only if
	 * this walk has cached a rule, so that the next will have more budget
	 * left here.
	 */
	if (effort == UNWIND_READ_LATER)
		walk->unfinished |= walk->nr_kept ||
			unwind_is_compiled(unwind_text_kind(&walk->reader, walk->frame.pc));
	if (effort <= UNWIND_READ_LATER)
		return entry ?: classify_unread(state);

	/* The code may have changed since the last walk. */
	if (!state->learnt)
		walk->search->hashed_pc = 0;
	entry = unwind_learn(walk, entry, effort == UNWIND_READ_AHEAD);
	state->learnt += before - walk->budget;
	if (walk->search->mapping.kind == UNWIND_TEXT_FIXED)
		state->learnt_in_files += before - walk->budget;
	state->doubts_failure = entry->end &&
				(!walk->search->is_kept || unwind_entry_has_refused(entry));
	return entry;
}

/* The pc is not known to follow a call. Do frame records show that it is a return address? */
static bool records_confirm_pc(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;

	if (!unwind_has_records(walk->isa))
		return false;
	if (state->nr && state->record_nr == state->nr)
		return true;
	if (unwind_text_kind(&walk->reader, walk->frame.pc) == UNWIND_TEXT_NONE ||
	    !(unwind_record_holds(walk, walk->frame.pc_slot, state->nr) || find_record(state)))
		return false;
	if (!walk->budget)
		note_hurry(state);
	return true;
}

/**
 * unwind_examine - get the entry for a frame that has no usable rule in a table
 * @state: the walk, at that frame
 * @entry: what its table has for it, or NULL
 *
 * If a tracer has replaced the return address, the frame's pc is set to the
 * original.
 *
 * Return: the entry, or NULL with &unwind_walk.end set if the frame's pc must stay
 * out of the chain.
 */
const struct unwind_entry *unwind_examine(struct walk_state *state,
					  const struct unwind_entry *entry)
{
	struct unwind_walk *walk = state->walk;
	struct unwind_frame *frame = &walk->frame;
	const struct unwind_mapping *mapping;
	bool revealed = false;

	for (;;) {
		if (!frame->pc && !frame->interrupted) {
			walk->end = UNWIND_END_COMPLETE;
			return NULL;
		}

		entry = best_entry(state, entry);
		if (entry->site != UNWIND_SITE_HIDDEN)
			break;

		frame->pc = walk->ops->reveal(walk);
		frame->interrupted = false;
		if (!frame->pc || (revealed && !walk->budget)) {
			walk->end = frame->pc ? UNWIND_END_BUDGET :
						UNWIND_END_CHECK;
			return NULL;
		}
		revealed = true;
		unwind_spend(walk, 1);
		mapping = find_table(walk);
		entry = mapping ? unwind_find_entry(mapping, frame->pc, false) : NULL;
	}

	/* An interrupted pc is always reported, even if there is no code there. */
	if (entry->end == UNWIND_END_CHECK && !frame->interrupted && !records_confirm_pc(state)) {
		walk->end = walk->budget ? UNWIND_END_CHECK : UNWIND_END_BUDGET;
		return NULL;
	}
	return entry;
}
