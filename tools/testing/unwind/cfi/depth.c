// SPDX-License-Identifier: GPL-2.0
/*
 * Where the frame table goes by a frame register, it no longer tells where sp is.
 * This forward data-flow analysis does, or finds that sp has no one place: an
 * alloca() further on may lead back to code that the prologue falls into.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "depth.h"

static bool last_operand(const struct line *line, int32_t *value)
{
	const char *start = strrchr(line->text, ',') ?: strpbrk(line->text, " \t");
	char *end;

	if (!start)
		return false;
	start += 1 + strspn(start + 1, " #");
	*value = strtoull(start, &end, 0);
	return end != start && (!*end || *end == '\t');
}

/* Whether @line sets sp to register @base plus a constant @amount. */
static bool is_sum(const struct listing *listing, const struct line *line, int *base,
		   int32_t *amount)
{
	int word = listing->word_size;

	*base = listing->syntax->sp;
	if (listing->syntax->pops && line_is(line, "@(push|pop) *")) {
		*amount = line_is(line, "push*") ? -word : word;
		return true;
	}
	if (line_is(line, "lea *[[]???[+-]0x+([0-9a-f])]")) {
		const char *name = strchr(line->text, '[') + 1;

		*amount = strtoll(name + 3, NULL, 0);
		if (!strncmp(name + 1, "sp", 2))
			return true;
		*base = listing->syntax->sp + (word == 8 ? -1 : 1);
		return !strncmp(name + 1, "bp", 2);
	}

	if (line->second != NO_REG)
		*base = line->second;
	if (line->flags & LINE_COPY) {
		*amount = 0;
		return line->second != NO_REG;
	}
	if (!line_is(line, "@(@(add|sub)?([iw]|.w)|?(d)addiu|addiusp)[ \t]*") ||
	    !last_operand(line, amount))
		return false;
	if (line_is(line, "sub*"))
		*amount = -(int64_t)*amount;
	return true;
}

struct depth depth_after(const struct listing *listing, const struct line *line, struct depth now)
{
	const struct row *row = line->row;
	int sp = listing->syntax->sp, base;
	int32_t amount;

	if (!line_writes(listing, line, sp))
		return now;
	if (is_sum(listing, line, &base, &amount)) {
		if (base == sp) {
			now.bytes -= amount;
			return now;
		}
		if (row && row->cfa_known && !row->cfa_indirect && base == (int)row->cfa_reg)
			return (struct depth){ row->cfa_offset - amount, true, true };
	}
	now.moved = true;
	return now;
}

/* Add a path to @line. Returns whether that changed what is known there. */
static bool merge(const struct listing *listing, const struct line *line, struct depth *to,
		  struct depth from)
{
	const struct row *row = line->row;
	struct depth before = *to;

	/* The row at a delay slot may be that of either side of the branch. */
	if (row && row->cfa_known && !row->cfa_indirect && row->cfa_reg == listing->syntax->sp &&
	    !(line->flags & LINE_IN_SLOT))
		from = (struct depth){ row->cfa_offset, true, true };

	if (!to->reached) {
		*to = from;
		to->reached = true;
		to->is_target = before.is_target;
		return true;
	}
	if (from.anchored && !to->anchored) {
		to->moved |= !!to->bytes;
		to->bytes = from.bytes;
		to->anchored = true;
	} else if (!from.anchored) {
		to->moved |= from.bytes != (to->anchored ? 0 : to->bytes);
	} else if (from.bytes != to->bytes) {
		to->varies = true;
	}
	to->moved |= from.moved;
	to->varies |= from.varies;
	return to->anchored != before.anchored || to->moved != before.moved ||
	       to->varies != before.varies;
}

/* Nothing falls into it, and it has no frame yet. */
static bool starts_function(const struct listing *listing, const struct line *line)
{
	const struct row *row = line->row;

	return row && row->cfa_reg == listing->syntax->sp &&
	       row->cfa_offset <= listing->word_size && !line_falls_through(listing, line - 1);
}

/* A jump through a register, other than a return or MIPS's tail call through t9. */
static bool ends_switch(const struct listing *listing, const struct line *line)
{
	const struct line *jump = line_control(line);

	return line->row && line->row->cfa_reg != listing->syntax->sp && !jump->target &&
	       !(line->flags & LINE_DELAYED) &&
	       line_is(jump, "@(jr?(c)|*jmp|bctr|tb[bh])?([ \t]*)") &&
	       !line_is(jump, "*@($31|$25|lr)");
}

/* Add a path from @jump to each line of its function that may be a case. */
static bool merge_cases(const struct listing *listing, struct depth *all, const struct line *jump,
			struct depth from)
{
	const struct line *line = jump, *end = listing->lines + listing->nr;
	bool changed = false;

	while (line > listing->lines && !starts_function(listing, line))
		line--;
	while (++line < end && !starts_function(listing, line))
		if (line->row && line->row->cfa_reg == jump->row->cfa_reg && !line->is_padding &&
		    !line_falls_through(listing, line - 1) && !all[line - listing->lines].is_target)
			changed |= merge(listing, line, &all[line - listing->lines], from);
	return changed;
}

static bool sweep(const struct listing *listing, struct depth *all, bool seed)
{
	bool again = false;

	for (size_t i = 0; i < listing->nr; i++) {
		const struct line *line = &listing->lines[i], *target;
		struct depth after;

		/* A landing pad has no path to it, but may move sp all the same. */
		if (!all[i].reached) {
			if (!line->row || (!seed && line->row->cfa_reg != listing->syntax->sp))
				continue;
			merge(listing, line, &all[i], (struct depth){});
		}
		after = depth_after(listing, line, all[i]);
		if (line_falls_through(listing, line))
			merge(listing, line + 1, &all[i + 1], after);
		target = listing_branch_target(listing, line);
		if (target && merge(listing, target, &all[target - listing->lines], after))
			again |= target <= line;
		if (ends_switch(listing, line))
			again |= merge_cases(listing, all, line, after);
	}
	return again;
}

struct depth *find_depths(const struct listing *listing)
{
	struct depth *all = calloc(listing->nr, sizeof(*all));

	if (!all)
		err(2, "out of memory");
	for (size_t i = 0; i < listing->nr; i++) {
		const struct line *target = listing_branch_target(listing, &listing->lines[i]);

		if (target)
			all[target - listing->lines].is_target = true;
	}
	for (int seed = 0; seed < 2; seed++)
		while (sweep(listing, all, seed))
			;
	return all;
}
