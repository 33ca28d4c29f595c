// SPDX-License-Identifier: GPL-2.0
/*
 * The frame table names one place for each saved value, but between a save and
 * the next change of the register, or a restore and the return, there are two,
 * and either makes a right rule. This forward data-flow analysis starts from the
 * table's place and finds the others that hold the value on every path.
 */
#include <err.h>
#include <stdlib.h>

#include "listing.h"

static uint64_t reg_bit(int reg)
{
	return reg == NO_REG ? 0 : 1ULL << reg;
}

static void add_place(struct holders *holders, const struct place *place)
{
	if (place->kind == PLACE_REG) {
		holders->regs |= reg_bit(place->at);
	} else if (place->kind == PLACE_SLOT) {
		holders->in_slot = true;
		holders->slot = place->at;
	}
}

/* An epilogue may restore through a copy of the CFA that the table turns to only later. */
static const struct row *later_row_by(const struct listing *listing, const struct line *line,
				      int reg)
{
	for (; line_falls_through(listing, line) && !line_writes(listing, line, reg) &&
	     !line->target && line[1].row; line++)
		if ((int)line[1].row->cfa_reg == reg)
			return line[1].row;
	return NULL;
}

/* Where a load or store goes, relative to the CFA. */
static bool slot_of(const struct listing *listing, const struct line *line, int32_t *slot)
{
	const struct row *row = line->row;

	/* Where the table goes by a frame pointer, sp is taken to be equal to it. */
	if (row && line->second != (int)row->cfa_reg &&
	    line->second != (int)listing->syntax->sp)
		row = listing->syntax->back_chain ?
		      later_row_by(listing, line, line->second) : NULL;
	if (!row)
		return false;
	*slot = line->offset - row->cfa_offset;
	return true;
}

/* A table may note a push only after the rest of the prologue. */
static bool pushed_slot(const struct listing *listing, const struct line *line, int reg,
			int32_t *slot)
{
	for (; line_falls_through(listing, line) && !line->target && line[1].row; line++) {
		*slot = line[1].row->regs[reg].at;
		if (line[1].row->regs[reg].kind == PLACE_SLOT)
			return true;
	}
	return false;
}

static struct holders step(const struct listing *listing, const struct line *line,
			   struct holders now, int reg)
{
	bool gains = false;
	int32_t slot;

	if (line->list) {
		struct line part = *line;

		part.list = 0;
		for (uint32_t left = line->list; left; left &= left - 1, part.offset += 4) {
			part.first = __builtin_ctz(left);
			if (part.first == listing->syntax->link)
				part.first = CFI_RA;
			now = step(listing, &part, now, reg);
		}
		return now;
	}

	if (line->flags & LINE_STORE) {
		if ((now.regs & reg_bit(line->first)) && slot_of(listing, line, &slot) &&
		    line->row->regs[reg].kind != PLACE_SLOT) {
			now.in_slot = true;
			now.slot = slot;
		}
	} else if (line->flags & LINE_LOAD) {
		gains = now.in_slot && slot_of(listing, line, &slot) && slot == now.slot;
	} else if (line->flags & LINE_COPY) {
		gains = now.regs & reg_bit(line->second);
	} else if (line->first == reg && !now.in_slot && line_is(line, "push *")) {
		now.in_slot = pushed_slot(listing, line, reg, &now.slot);
	} else if (line->flags & LINE_POP) {
		/* "leave" names no register: it pops the one that the CFA goes by. */
		if (line->first == NO_REG && line->row && (int)line->row->cfa_reg == reg)
			now.regs |= reg_bit(reg);
		gains = now.in_slot && line->first == reg;
	}
	if (gains)
		now.regs |= reg_bit(line->first);
	else if (line_writes(listing, line, line->first))
		now.regs &= ~reg_bit(line->first);

	if ((line_control(line)->flags & LINE_CALL) && !(line->flags & LINE_DELAYED))
		now.regs &= listing->syntax->preserved;
	return now;
}

/* Keep in @to only what @from has too. Returns whether that changed it. */
static bool merge(struct holders *to, struct holders from, const struct line *line, int reg)
{
	struct holders before = *to;

	/* The row at a delay slot may be that of either side of the branch. */
	if (line->row && !(line->flags & LINE_IN_SLOT))
		add_place(&from, &line->row->regs[reg]);
	if (to->reached) {
		to->regs &= from.regs;
		to->in_slot &= from.in_slot && from.slot == to->slot;
	} else {
		*to = from;
		to->reached = true;
	}
	return !before.reached || before.regs != to->regs || before.in_slot != to->in_slot;
}

static bool sweep(const struct listing *listing, struct holders *all, int reg, bool seed_targets)
{
	bool again = false;

	for (size_t i = 0; i < listing->nr; i++) {
		const struct line *line = &listing->lines[i], *target;
		struct holders after;

		if (!all[i].reached) {
			if (!seed_targets && (all[i].is_target ||
					      (i && line_falls_through(listing, line - 1))))
				continue;
			/* Of an entry point or a case of a switch, only the table knows. */
			merge(&all[i], (struct holders){}, line, reg);
		}
		after = step(listing, line, all[i], reg);
		if (line_falls_through(listing, line))
			merge(&all[i + 1], after, line + 1, reg);
		target = listing_branch_target(listing, line);
		if (target && merge(&all[target - listing->lines], after, target, reg))
			again |= target <= line;
	}
	return again;
}

struct holders *find_holders(const struct listing *listing, int reg)
{
	struct holders *all = calloc(listing->nr, sizeof(*all));

	if (!all)
		err(2, "out of memory");
	for (size_t i = 0; i < listing->nr; i++) {
		const struct line *target = listing_branch_target(listing, &listing->lines[i]);

		if (target)
			all[target - listing->lines].is_target = true;
	}
	/* A loop may be entered at its end: wait for the branch back to its start. */
	for (int seed_targets = 0; seed_targets < 2; seed_targets++)
		while (sweep(listing, all, reg, seed_targets))
			;
	return all;
}

struct holders holders_in_call(const struct listing *listing, const struct holders *all,
			       const struct line *last, int reg)
{
	struct holders holders = step(listing, last, all[last - listing->lines], reg);

	add_place(&holders, &last->row->regs[reg]);
	return holders;
}
