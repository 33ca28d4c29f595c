// SPDX-License-Identifier: GPL-2.0
/*
 * Some assembly has a frame table that describes nothing, and clang's for Arm leaves out the
 * epilogues. Where an instruction changes sp and a row that goes by sp stays the same, that
 * row is false from there on, and so can judge no rule.
 */
#include "listing.h"

static bool keeps_offset(const struct listing *listing, const struct line *from,
			 const struct line *to)
{
	const struct row *a = from->row, *b = to->row;

	return a && b && a->cfa_known && b->cfa_known && !a->cfa_indirect &&
	       a->cfa_reg == listing->syntax->sp && b->cfa_reg == a->cfa_reg &&
	       b->cfa_offset == a->cfa_offset;
}

/* Returns whether @to was not yet known to have a false row. */
static bool spread(struct listing *listing, const struct line *from, const struct line *to)
{
	if (!to || to->has_false_row || !keeps_offset(listing, from, to))
		return false;
	listing->lines[to - listing->lines].has_false_row = true;
	return true;
}

void find_false_rows(struct listing *listing)
{
	bool again = true;

	while (again) {
		again = false;
		for (const struct line *line = listing->lines; line < listing->lines + listing->nr;
		     line++) {
			bool moves_sp = !(line->flags & (LINE_IN_SLOT | LINE_IGNORED)) &&
					line_writes(listing, line, listing->syntax->sp);

			if ((moves_sp || line->has_false_row) && line_falls_through(listing, line))
				spread(listing, line, line + 1);
			/* A jump out of the row may be a tail call, once the frame is gone again. */
			if (line->has_false_row && line->target >= line->row->start &&
			    line->target < line->row->end && !(line->flags & LINE_END))
				again |= spread(listing, line, listing_branch_target(listing, line));
		}
	}
}
