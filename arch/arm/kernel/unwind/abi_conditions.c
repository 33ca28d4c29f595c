// SPDX-License-Identifier: GPL-2.0
/*
 * Conditional execution. The follower knows no flags, so it must take instructions that
 * stand or fall together as one:
 *
 *	itt	ne			addeq	sp, sp, #8
 *	popne	{r4, lr}		popeq	{r4, pc}
 *	bne	other_function
 *
 * Such a group is an IT block, or in A32 a run with one condition that begins by changing sp.
 */
#include "abi.h"

#define MAX_GROUP	4

/* The instructions that are left. Each has a bit: whether its condition is that of the last. */
struct group {
	unsigned long pc;
	unsigned int nr;
	u32 like_last;
};

static struct group it_block(const struct arm_code *it)
{
	struct group group = { it->pc + it->len, MAX_GROUP - __ffs(it->bits) };
	u32 senses = 0;
	unsigned int i;

	for (i = 0; i < group.nr; i++)
		senses |= arm_bits(it->bits, 4 - i, 4 - i) << i;
	group.like_last = senses & BIT(group.nr - 1) ? senses : ~senses;
	return group;
}

static struct group a32_run(struct unwind_text *text, const struct arm_code *first,
			    const struct unwind_insn *insn)
{
	struct group group = { first->pc, 1, ~0U };
	struct arm_code code;

	if (!arm_writes(insn, ARM_REG_SP))
		return group;
	while (group.nr < MAX_GROUP && arm_fetch(text, first->pc + group.nr * first->len, &code) &&
	       code.bits >> 28 == first->bits >> 28)
		group.nr++;
	return group;
}

/* The ops may or may not take place, so what they write is unknown. */
static void forget_ops(struct unwind_insn *insn)
{
	while (insn->nr_ops--)
		if (insn->ops[insn->nr_ops].kind != UNWIND_OP_STORE)
			unwind_insn_clobber(insn, insn->ops[insn->nr_ops].reg);
	insn->nr_ops = 0;
}

static void append(struct unwind_insn *insn, struct unwind_insn *member, bool goes_with_last)
{
	unsigned int i;

	if (!goes_with_last || insn->nr_ops + member->nr_ops > UNWIND_MAX_OPS)
		forget_ops(member);
	for (i = 0; i < member->nr_ops; i++) {
		/* Clobbers count after all the ops, but this one may come before a restore. */
		if (member->ops[i].kind == UNWIND_OP_LOAD && member->ops[i].reg != ARM_REG_SP)
			insn->clobbers &= ~BIT(member->ops[i].reg);
		insn->ops[insn->nr_ops++] = member->ops[i];
	}
	insn->clobbers |= member->clobbers;
	insn->flags |= member->flags;
	insn->reg = member->reg;
	arm_go_to(insn, member->flow, member->target);
}

static bool restores_sp(const struct unwind_insn *insn)
{
	const struct unwind_op *op = insn->ops;

	return insn->nr_ops == 1 && op->reg == ARM_REG_SP &&
	       (op->kind == UNWIND_OP_LOAD ||
		(op->kind == UNWIND_OP_ADD_IMM && op->base != ARM_REG_SP));
}

/* @insn has what the group does if its last condition holds. */
static void make_conditional(struct unwind_insn *insn)
{
	bool moves_sp = arm_writes(insn, ARM_REG_SP);

	if (insn->flow == UNWIND_FLOW_RETURN) {
		insn->flow = UNWIND_FLOW_COND_RETURN;
	} else if (insn->flow == UNWIND_FLOW_JUMP && moves_sp) {
		insn->flow = UNWIND_FLOW_BRANCH;
		insn->flags |= UNWIND_INSN_OPS_IF_TAKEN;
	} else if (insn->flow == UNWIND_FLOW_INDIRECT || insn->flow == UNWIND_FLOW_STOP) {
		/* It leads nowhere that is known, so only the other way is of use. */
		unwind_insn_clear(insn);
		insn->flags = UNWIND_INSN_MAY_SPLIT;
	} else if (insn->flow == UNWIND_FLOW_NEXT && restores_sp(insn)) {
		/* A loop does so in its last round, which is the one that leads out. */
	} else if (moves_sp) {
		arm_go_to(insn, UNWIND_FLOW_STOP, 0);
	} else {
		forget_ops(insn);
		if (insn->flow == UNWIND_FLOW_JUMP)
			insn->flow = UNWIND_FLOW_BRANCH;
	}
	if (moves_sp || insn->nr_ops)
		insn->flags |= UNWIND_INSN_MAY_SPLIT;
}

/**
 * arm_decode_conditional - describe a group as one instruction
 * @text: the code
 * @first: an IT, or an A32 instruction with a condition
 * @insn: what @first does by itself; replaced by the result
 *
 * Return: false if the text cannot be read.
 */
bool arm_decode_conditional(struct unwind_text *text, const struct arm_code *first,
			    struct unwind_insn *insn)
{
	struct group group = arm_is_thumb(first->pc) ? it_block(first) : a32_run(text, first, insn);
	struct unwind_insn member __uninitialized;
	struct arm_code code;

	unwind_insn_clear(insn);
	for (; group.nr-- && insn->flow == UNWIND_FLOW_NEXT; group.like_last >>= 1) {
		if (!arm_fetch(text, group.pc, &code))
			return false;
		arm_decode_code(&code, &member);
		append(insn, &member, group.like_last & 1);
		group.pc += code.len;
	}
	insn->len = group.pc - first->pc;
	make_conditional(insn);
	return true;
}

/**
 * arm_frame_depends_on_flags - whether an interrupted instruction can have no rule
 * @text: the code
 * @pc: its address
 *
 * Return: true if an earlier one in its group changes sp, and may or may not have run.
 */
bool arm_frame_depends_on_flags(struct unwind_text *text, unsigned long pc)
{
	struct arm_code code = { .pc = pc }, last;
	struct unwind_insn insn __uninitialized;
	bool moves_sp = false;
	unsigned int nr;

	if (!arm_fetch(text, pc, &last))
		return false;
	for (nr = 1; nr <= MAX_GROUP && arm_fetch_before(text, code.pc, &code); nr++) {
		if (arm_is_thumb(pc) && thumb_is_it(code.bits))
			return moves_sp && nr <= it_block(&code).nr;
		if (!arm_is_thumb(pc) &&
		    (code.bits >> 28 >= ARM_ALWAYS || code.bits >> 28 != last.bits >> 28))
			break;
		arm_decode_code(&code, &insn);
		if (insn.flow != UNWIND_FLOW_NEXT)
			break;
		moves_sp |= arm_writes(&insn, ARM_REG_SP);
	}
	return moves_sp && !arm_is_thumb(pc);
}
