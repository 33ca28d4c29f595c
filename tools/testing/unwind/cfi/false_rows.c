// SPDX-License-Identifier: GPL-2.0
/*
 * Rows that the code itself refutes, and that so can judge no rule.
 *
 * Some assembly has a frame table that describes nothing, and clang's for Arm leaves out the
 * epilogues. Where an instruction changes sp and a row that goes by sp stays the same, that
 * row is false from there on.
 *
 * In other assembly, the directives have got out of step with the code. Then the two ends of
 * a branch have different frames, and nothing tells which rows of that entry are the true ones.
 */
#include "listing.h"

static bool goes_by_sp(const struct listing *listing, const struct line *line)
{
	const struct row *row = line->row;

	return row && row->cfa_known && !row->cfa_indirect && row->cfa_reg == listing->syntax->sp;
}

static bool keeps_offset(const struct listing *listing, const struct line *from,
			 const struct line *to)
{
	return goes_by_sp(listing, from) && goes_by_sp(listing, to) &&
	       from->row->cfa_offset == to->row->cfa_offset;
}

/* Returns whether @to was not yet known to have a false row. */
static bool spread(struct listing *listing, const struct line *from, const struct line *to)
{
	if (!to || to->has_false_row || !keeps_offset(listing, from, to))
		return false;
	listing->lines[to - listing->lines].has_false_row = true;
	return true;
}

static bool is_out_of_step(const struct listing *listing, const struct line *line)
{
	const struct line *target = listing_branch_target(listing, line);

	if (!goes_by_sp(listing, line) || line->flags & LINE_IN_SLOT)
		return false;
	/* Where a call pushes, the frame holds at least the return address. */
	if (listing->syntax->pops && line->row->cfa_offset < listing->word_size)
		return true;
	if (!target || target->first_of_entry != line->first_of_entry ||
	    !goes_by_sp(listing, target))
		return false;
	for (int reg = 0; reg < CFI_NR_REGS; reg++) {
		const struct place *a = &line->row->regs[reg], *b = &target->row->regs[reg];

		if (a->kind == PLACE_SLOT && b->kind == PLACE_SLOT && a->at != b->at)
			return true;
	}
	return !keeps_offset(listing, line, target);
}

static void find_false_entries(struct listing *listing)
{
	struct line *lines = listing->lines, *end = lines + listing->nr;

	for (const struct line *line = lines; line < end; line++) {
		const struct line *first = line->first_of_entry;

		if (!first || line->has_false_row || !is_out_of_step(listing, line))
			continue;
		for (struct line *at = &lines[first - lines];
		     at < end && at->first_of_entry == first; at++)
			at->has_false_row = true;
	}
}

/* Returns whether a branch has led to a new line. */
static bool sweep(struct listing *listing)
{
	const struct line *end = listing->lines + listing->nr;
	bool again = false;

	for (const struct line *line = listing->lines; line < end; line++) {
		bool moves_sp = !(line->flags & (LINE_IN_SLOT | LINE_IGNORED)) &&
				line_writes(listing, line, listing->syntax->sp);

		if ((moves_sp || line->has_false_row) && line_falls_through(listing, line))
			spread(listing, line, line + 1);
		/* A jump may be a tail call, once the frame is gone again. */
		if (line->has_false_row && line->target >= line->row->start &&
		    line->target < line->row->end && !(line->flags & LINE_END))
			again |= spread(listing, line, listing_branch_target(listing, line));
	}
	return again;
}

void find_false_rows(struct listing *listing)
{
	while (sweep(listing))
		;
	find_false_entries(listing);
}
