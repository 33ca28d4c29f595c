/* SPDX-License-Identifier: GPL-2.0 */
/*
 * State and helpers that walk.c and examine.c share.
 */
#ifndef _KERNEL_UNWIND_WALK_H
#define _KERNEL_UNWIND_WALK_H

#include "fast.h"
#include "learn.h"
#include "record.h"

/**
 * struct walk_state - the private state of one unwind_walk_run()
 * @walk: the walk
 * @nr: entries in the chain
 * @learnt: the work spent on frames that the tables did not have
 * @learnt_in_files: the part of @learnt that was in %UNWIND_TEXT_FIXED code
 * @switches: the number of stack switches
 * @overrun: steps since the budget ran out
 * @record_nr: the value of @nr after the last step that a sound record backed, or 0
 * @deep: the walk has found a long run of records, and follows them to save work
 * @has_tried_go: may_leave_go() has returned true once
 * @has_met_runtime: the walk has passed records of a runtime that has no back chain
 * @has_record: @record is the sound record of the current frame
 * @doubts_failure: the search for this frame failed, but may succeed in another walk
 * @record: the record last read
 * @unread: the entry for a frame whose code is not read
 */
struct walk_state {
	struct unwind_walk *walk;
	unsigned int nr;
	unsigned int learnt;
	unsigned int learnt_in_files;
	unsigned int switches;
	unsigned int overrun;
	unsigned int record_nr;
	bool deep;
	bool has_tried_go;
	bool has_met_runtime;
	bool has_record;
	bool doubts_failure;
	struct unwind_record record;
	struct unwind_entry unread;
};

/* Return: the mapping of the walk's frame, if that has a table. */
static __always_inline const struct unwind_mapping *find_table(struct unwind_walk *walk)
{
	struct unwind_mapping *mapping;

	if (unlikely(walk->frame.detached))
		return NULL;
	mapping = unwind_mapping_at(&walk->reader, walk->frame.pc);
	if (!mapping->table && mapping->kind == UNWIND_TEXT_FIXED)
		mapping->table = unwind_store_find(walk->store, &mapping->object, walk->isa,
						   walk->user);
	return likely(mapping->table) ? mapping : NULL;
}

/* Return: true, with state->record set, if the frame has a sound record. */
static inline bool find_record(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;

	if (!state->has_record)
		state->has_record = unwind_has_records(walk->isa) &&
				    unwind_record_of_frame(walk, &state->record) &&
				    unwind_record_is_sound(walk, &state->record, state->nr);
	return state->has_record;
}

static inline void note_hurry(struct walk_state *state)
{
	if (!state->walk->hurried_from)
		state->walk->hurried_from = state->nr;
}

const struct unwind_entry *unwind_examine(struct walk_state *state,
					  const struct unwind_entry *entry);
enum unwind_end unwind_follow_runtime(struct walk_state *state, enum unwind_end end, u64 *ips,
				      unsigned int max);

#endif /* _KERNEL_UNWIND_WALK_H */
