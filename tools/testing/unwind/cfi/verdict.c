// SPDX-License-Identifier: GPL-2.0
/* Whether a rule evaluates to what the frame table says, however it is spelt. */
#include <inttypes.h>
#include <stdio.h>

#include "verdict.h"

static int dwarf_reg(const struct judge *judge, unsigned int reg)
{
	const struct abi *abi = judge->abi;

	if (reg == abi->isa->ra)
		return CFI_RA;
	return abi->to_dwarf ? abi->to_dwarf[reg] : reg;
}

void judge_init(struct judge *judge)
{
	const u8 *fp = judge->abi->isa->fp;

	judge->depths = find_depths(&judge->listing);
	judge->ra = find_holders(&judge->listing, CFI_RA);
	for (int i = 0; i < UNWIND_NR_FP; i++)
		/* With a back chain, no caller's rule goes by a frame pointer. */
		judge->fp[i] = fp[i] == UNWIND_REG_NONE || judge->abi->isa->call_rule ? NULL :
			       find_holders(&judge->listing, dwarf_reg(judge, fp[i]));
}

static enum verdict right_if(bool condition)
{
	return condition ? VERDICT_RIGHT : VERDICT_WRONG;
}

/*
 * The rule goes by another register than the table does. Look along straight
 * code that leaves this register alone, for a row that does go by it.
 */
static enum verdict judge_by_later_row(const struct listing *listing, const struct line *line,
				       int reg, int64_t offset)
{
	for (; line_falls_through(listing, line) && !line_writes(listing, line, reg) &&
	     !(line->flags & LINE_CALL) && line[1].row; line++)
		if ((int)line[1].row->cfa_reg == reg && !(line[1].flags & LINE_IN_SLOT))
			return right_if(line[1].row->cfa_offset == offset);
	return VERDICT_UNDECIDED;
}

/* The same, looking back first. Where another path joins, the register may differ. */
static enum verdict judge_other_base(const struct judge *judge, const struct line *from,
				     int reg, int64_t offset)
{
	const struct listing *listing = &judge->listing;

	for (const struct line *line = from;
	     line > listing->lines && !judge->ra[line - listing->lines].is_target &&
	     line_falls_through(listing, line - 1) && !line_writes(listing, line - 1, reg) &&
	     line[-1].row; line--)
		if ((int)line[-1].row->cfa_reg == reg && !(line[-1].flags & LINE_IN_SLOT))
			return right_if(line[-1].row->cfa_offset == offset);
	return judge_by_later_row(listing, from, reg, offset);
}

/* The rule goes by sp, and the table by a frame register. It must hold on every path. */
static enum verdict judge_by_depth(const struct judge *judge, const struct line *line,
				   bool in_call, int64_t offset)
{
	const struct listing *listing = &judge->listing;
	struct depth depth = judge->depths[line - listing->lines];
	enum verdict later = VERDICT_UNDECIDED;

	if (in_call)
		depth = depth_after(listing, line, depth);
	else
		later = judge_by_later_row(listing, line, listing->syntax->sp, offset);

	if (later != VERDICT_UNDECIDED || !depth.anchored)
		return later;
	if (depth.varies)
		return VERDICT_WRONG;
	if (!depth.moved)
		return right_if(depth.bytes == offset);
	/* A rule that takes no account of the move is wrong; another may know its size. */
	return offset <= depth.bytes ? VERDICT_WRONG : VERDICT_UNDECIDED;
}

static enum verdict judge_cfa(const struct judge *judge, const struct line *line, bool in_call,
			      const struct unwind_rule *rule)
{
	int reg = dwarf_reg(judge, rule->cfa.from & ~UNWIND_FROM_SLOT);
	const struct syntax *syntax = judge->listing.syntax;
	const struct row *row = line->row;

	if (rule->cfa.from & UNWIND_FROM_SLOT) {
		if (row->cfa_indirect)
			return right_if(reg == (int)row->cfa_reg && !rule->cfa_offset &&
					rule->cfa.slot * UNWIND_SLOT_UNIT == row->cfa_offset);
		if (!syntax->back_chain || reg != (int)syntax->sp)
			return VERDICT_UNDECIDED;
		if (row->cfa_reg != syntax->sp && !row->cfa_offset)
			return VERDICT_UNDECIDED;
		return right_if(row->cfa_offset && !rule->cfa.slot && !rule->cfa_offset);
	}
	if (row->cfa_indirect)
		return VERDICT_UNDECIDED;
	if (reg == (int)row->cfa_reg)
		return right_if(rule->cfa_offset == row->cfa_offset);
	/* During a call, a frame pointer that the table does not use is not one. */
	if (in_call && row->cfa_reg == syntax->sp)
		return VERDICT_WRONG;
	if (reg == (int)syntax->sp)
		return judge_by_depth(judge, line, in_call, rule->cfa_offset);
	return judge_other_base(judge, line, reg, rule->cfa_offset);
}

static enum verdict judge_value(const struct judge *judge, const struct line *line, bool in_call,
				const struct unwind_rule *rule, struct unwind_loc loc,
				const struct holders *all, int reg)
{
	const struct listing *listing = &judge->listing;
	int64_t slot = loc.slot * UNWIND_SLOT_UNIT;
	const struct row *row = line->row;
	struct holders holders;

	if (row->regs[reg].kind == PLACE_UNKNOWN)
		return VERDICT_UNDECIDED;
	holders = in_call ? holders_in_call(listing, all, line, reg) : all[line - listing->lines];
	if (loc.from < UNWIND_NR_REGS)
		return right_if(holders.regs >> dwarf_reg(judge, loc.from) & 1);

	if (loc.from != UNWIND_FROM_CFA_SLOT) {
		unsigned int base = loc.from & ~UNWIND_FROM_SLOT;

		if (base == rule->cfa.from)
			slot -= rule->cfa_offset;
		else if (dwarf_reg(judge, base) == (int)row->cfa_reg && !row->cfa_indirect)
			slot -= row->cfa_offset;
		else
			return VERDICT_UNDECIDED;
	}
	return right_if(holders.in_slot && holders.slot == slot);
}

static enum verdict worse(enum verdict a, enum verdict b)
{
	return a > b ? a : b;
}

enum verdict judge_rule(const struct judge *judge, const struct line *line, bool in_call,
			const struct unwind_rule *rule)
{
	enum verdict verdict = judge_cfa(judge, line, in_call, rule);

	verdict = worse(verdict, judge_value(judge, line, in_call, rule, rule->ra,
					     judge->ra, CFI_RA));
	/* To lose a frame pointer can cut a chain short, but not falsify it. */
	for (int i = 0; i < UNWIND_NR_FP; i++)
		if (judge->fp[i] && rule->fp[i].from != UNWIND_FROM_NOWHERE)
			verdict = worse(verdict,
					judge_value(judge, line, in_call, rule, rule->fp[i],
						    judge->fp[i],
						    dwarf_reg(judge, judge->abi->isa->fp[i])));
	return verdict;
}

static void print_reg(int reg)
{
	if (reg == CFI_RA)
		printf("ra");
	else
		printf("r%d", reg);
}

static void print_loc(const struct judge *judge, struct unwind_loc loc)
{
	int slot = loc.slot * UNWIND_SLOT_UNIT;

	if (loc.from == UNWIND_FROM_NOWHERE)
		printf("lost");
	else if (loc.from == UNWIND_FROM_CFA_SLOT)
		printf("[cfa%+d]", slot);
	else if (loc.from & UNWIND_FROM_SLOT)
		printf("[r%d%+d]", dwarf_reg(judge, loc.from & ~UNWIND_FROM_SLOT), slot);
	else
		print_reg(dwarf_reg(judge, loc.from));
}

void print_rule(const struct judge *judge, const struct unwind_rule *rule)
{
	printf("cfa=");
	print_loc(judge, rule->cfa);
	printf("%+d ra=", rule->cfa_offset);
	print_loc(judge, rule->ra);
	for (int i = 0; i < UNWIND_NR_FP; i++) {
		if (!judge->fp[i])
			continue;
		printf(" r%d=", dwarf_reg(judge, judge->abi->isa->fp[i]));
		print_loc(judge, rule->fp[i]);
	}
}

static void print_place(const struct row *row, int reg)
{
	const struct place *place = &row->regs[reg];

	printf(" ");
	print_reg(reg);
	printf("=");
	if (place->kind == PLACE_SLOT)
		printf("[cfa%+" PRId64 "]", place->at);
	else if (place->kind == PLACE_REG)
		print_reg(place->at);
	else
		printf("expression");
}

void print_row(const struct judge *judge, const struct row *row)
{
	if (!row || !row->cfa_known) {
		printf(row ? "cfa=expression" : "none");
		return;
	}
	printf(row->cfa_indirect ? "cfa=[r%u%+" PRId64 "]" : "cfa=r%u%+" PRId64,
	       row->cfa_reg, row->cfa_offset);
	print_place(row, CFI_RA);
	for (int i = 0; i < UNWIND_NR_FP; i++)
		if (judge->fp[i])
			print_place(row, dwarf_reg(judge, judge->abi->isa->fp[i]));
}
