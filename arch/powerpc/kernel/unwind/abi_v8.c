// SPDX-License-Identifier: GPL-2.0
/*
 * The frames of V8 on 64-bit powerpc. They have no back chain, but a record at r31.
 * Where V8 calls C++, it makes an exit frame:
 *
 *			| return address |
 *	r31 ->		|    old r31     |
 *			|      ...       |
 *			|    sp + 104    |
 *			|      ...       |
 *	sp ->		|       0        |
 *
 * A step by the back chain does not restore r31. So such a stack is walked a second time,
 * with each frame's rule taken from its code.
 */
#include <linux/minmax.h>

#include "abi.h"

#define EXIT_ARGUMENTS		104
#define EXIT_RECORD_ABOVE	24
#define MAX_EXIT_WORDS		16
#define MAX_PUSHED		6
#define SCAN_FOR_PROLOGUE	4096UL
/* V8 enters a function, or the handler of a bytecode, with its address here. */
#define CODE_START		5

static bool is_push(u32 inst)
{
	return is_word_access(inst, PPC_RAW_STDU(0, 0, 0)) && get_ra(inst) == SP &&
	       get_rs(inst) != SP;
}

static bool is_store_at_sp(u32 inst)
{
	return is_word_access(inst, PPC_RAW_STD(0, 0, 0)) && get_ra(inst) == SP;
}

/* V8 pushes several registers by "stdu" for the first, and "std" for the others. */
static bool is_in_push(struct unwind_text *text, unsigned long pc)
{
	for_each_insn_before(at, pc + INSN_SIZE, MAX_PUSHED) {
		u32 inst = peek(text, at);

		if (!is_store_at_sp(inst))
			return is_push(inst);
	}
	return false;
}

/* Return: true, with @insn set, if V8 gives @inst another meaning than the ABI would. */
static bool decode_idiom(struct unwind_text *text, unsigned long pc, u32 inst,
			 struct unwind_insn *insn)
{
	u32 before = peek(text, pc - INSN_SIZE);

	if (inst == PPC_RAW_BCTR() && before == PPC_RAW_MTCTR(CODE_START)) {
		insn->flow = UNWIND_FLOW_TAIL_CALL;
		insn->reg = LR;
		return true;
	}
	/* It pops as many arguments as it was given. The caller has r31, and needs no sp. */
	if ((inst & ~___PPC_RB(31)) == PPC_RAW_ADD(SP, SP, 0))
		return peek(text, pc + INSN_SIZE) == PPC_RAW_BLR();
	/* Only a copy of sp would be taken for a frame pointer. */
	if (same_but_for_offset(inst, PPC_RAW_ADDI(FP, SP, 0)) &&
	    is_in_push(text, pc - INSN_SIZE)) {
		set_reg(insn, UNWIND_OP_ADD_IMM, SP, SP, (s16)inst);
		copy_reg(insn, FP, SP);
		set_reg(insn, UNWIND_OP_ADD_IMM, SP, SP, -(s16)inst);
		return true;
	}
	if (is_store_at_sp(inst) && !get_rs(inst) && get_rs(before) == FP && is_in_push(text, pc)) {
		save_lr(insn, 0, SP, word_offset(inst));
		return true;
	}
	return false;
}

static bool decode(const struct unwind_isa *isa, struct unwind_text *text, unsigned long pc,
		   struct unwind_insn *insn)
{
	u32 inst = peek(text, pc);

	insn->len = INSN_SIZE;
	if (decode_idiom(text, pc, inst, insn))
		return true;
	/* The ABI would take a push for alloca(), and a store to its third word for one of LR. */
	if (!is_in_push(text, pc))
		return unwind_isa_ppc64.decode(isa, text, pc, insn);
	unwind_ppc_decode(isa, pc, inst, insn);
	return true;
}

static unsigned long find_prologue(const struct unwind_isa *isa, struct unwind_text *text,
				   unsigned long pc, unsigned long limit)
{
	unsigned long count = min((pc - limit) / INSN_SIZE, SCAN_FOR_PROLOGUE);
	u32 inst, next = 0;

	for_each_insn_before(at, pc, count) {
		text->work += at % 64 == 0;
		inst = peek(text, at);
		if (!inst || pushes_fixed_frame(isa, inst))
			return unwind_ppc_find_prologue(isa, text, pc, limit);
		if (inst == MFLR_R0 && is_push(next))
			return at;
		next = inst;
	}
	return 0;
}

static bool breaks_call_rule(const struct unwind_isa *isa, struct unwind_text *text,
			     unsigned long ra)
{
	return true;
}

const struct unwind_isa unwind_isa_ppc64_v8 = {
	.decode		= decode,
	.follows_call	= unwind_ppc_follows_call,
	.find_prologue	= find_prologue,
	.call_rule	= &unwind_ppc_back_chain_64,
	.breaks_call_rule = breaks_call_rule,
	.addr_mask	= ~0UL,
	.tracked	= ~0U,
	.call_clobbers	= VOLATILE_GPRS | BIT(LR),
	.word_size	= 8,
	.stack_align	= 8,
	.grain_bits	= 2,
	.sp		= SP,
	.ra		= LR,
	.fp		= { FP, UNWIND_REG_NONE },
};

static bool has_word(struct unwind_walk *walk, unsigned long addr, unsigned long expected)
{
	unsigned long word;

	return unwind_read_word(&walk->reader, addr, sizeof(u64), &word) && word == expected;
}

/* Return: the record of the walk's frame, if that is an exit frame; else 0. */
static unsigned long exit_record(struct unwind_walk *walk)
{
	unsigned long sp = walk->frame.regs[SP], start = sp + EXIT_ARGUMENTS, slot;

	if (!has_word(walk, sp, 0))
		return 0;
	for (slot = start; slot < start + MAX_EXIT_WORDS * sizeof(u64); slot += sizeof(u64))
		if (has_word(walk, slot, start) &&
		    unwind_is_runtime_record(walk, sp, slot + EXIT_RECORD_ABOVE))
			return slot + EXIT_RECORD_ABOVE;
	return 0;
}

/* V8 ends the back chain where it calls C. Unlike a thread's start, it then restores no r2. */
static bool is_call_to_c(struct unwind_walk *walk)
{
	struct unwind_text text __uninitialized;
	unsigned long ra = walk->frame.pc;

	unwind_text_init(&text, &walk->reader);
	return !walk->frame.interrupted && has_word(walk, walk->frame.regs[SP], 0) &&
	       peek(&text, ra - INSN_SIZE) == PPC_RAW_BCTRL() &&
	       !same_but_for_offset(peek(&text, ra), PPC_RAW_LD(2, SP, 0));
}

/* Whether a walk from @gprs has ended in V8's code, or began near it. */
bool unwind_ppc_has_met_v8(struct unwind_walk *walk, const unsigned long *gprs)
{
	return walk->isa == &unwind_isa_ppc64 &&
	       (is_call_to_c(walk) || unwind_is_runtime_record(walk, gprs[SP], gprs[FP]));
}

/* Once V8 has made a record, it reads the pc into LR. A return would have changed that. */
static bool has_made_record(struct unwind_walk *walk)
{
	const struct unwind_frame *frame = &walk->frame;
	struct unwind_text text __uninitialized;
	unsigned long lr;

	unwind_text_init(&text, &walk->reader);
	return unwind_frame_get(frame, LR, &lr) && frame->pc - lr < SCAN_FOR_PROLOGUE * INSN_SIZE &&
	       peek(&text, lr - INSN_SIZE) == PPC_RAW_BL(INSN_SIZE) &&
	       unwind_is_runtime_record(walk, frame->regs[SP], frame->regs[FP]);
}

static bool has_back_chain(struct unwind_walk *walk)
{
	unsigned long sp = walk->frame.regs[SP], link, ra;

	return unwind_read_word(&walk->reader, sp, sizeof(u64), &link) && link > sp &&
	       unwind_read_word(&walk->reader, link + LR_SAVE_64, sizeof(u64), &ra) &&
	       unwind_text_kind(&walk->reader, ra) != UNWIND_TEXT_NONE;
}

/* For a frame of the second walk whose code gives no rule that can be used. */
bool unwind_ppc_rule_in_v8(struct unwind_walk *walk, struct unwind_rule *rule)
{
	struct unwind_frame *frame = &walk->frame;
	unsigned long record;

	unwind_runtime_record_rule(walk->isa, rule);
	if (frame->interrupted)
		return has_made_record(walk);
	if (unwind_rule_by_runtime_record(walk, rule))
		return true;
	if (has_back_chain(walk)) {
		*rule = unwind_ppc_back_chain_64;
		return true;
	}
	record = exit_record(walk);
	if (record)
		unwind_frame_set(frame, FP, record);
	return unwind_frame_get(frame, FP, &record) &&
	       unwind_is_runtime_record(walk, frame->regs[SP], record);
}
