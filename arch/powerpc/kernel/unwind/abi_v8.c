// SPDX-License-Identifier: GPL-2.0
/*
 * The frames of V8 on 64-bit powerpc. They have no back chain, but r31 is a frame pointer.
 * Where V8 calls C++, it makes an exit frame:
 *
 *			| return address |
 *	r31 ->		|    old r31     |
 *			|      ...       |
 *			|    sp + 104    |
 *			|      ...       |
 *	sp ->		|       0        |
 *
 * A step by the back chain does not restore r31, but an exit frame shows where it pointed.
 * Where V8 calls C without one, the stack is walked a second time, with each frame's rule
 * taken from its code.
 */
#include <linux/minmax.h>

#include "abi.h"

#define EXIT_ARGUMENTS		104
#define EXIT_RECORD_ABOVE	24
#define MAX_EXIT_WORDS		16
#define MAX_PUSHED		6
#define SCAN_FOR_PROLOGUE	4096UL
/* V8 enters a function or a bytecode handler with its address in this register. */
#define CODE_START		5
/* This register points at a table that has the address of each built-in function. */
#define ROOT			29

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

/* Does the bctr at @pc go to another function, rather than to a case of a switch? */
static bool is_tail_call(struct unwind_text *text, unsigned long pc)
{
	u32 before = peek(text, pc - INSN_SIZE);

	return before == PPC_RAW_MTCTR(CODE_START) ||
	       (before == PPC_RAW_MTCTR(12) &&
		same_but_for_offset(peek(text, pc - 2 * INSN_SIZE), PPC_RAW_LD(12, ROOT, 0)));
}

/* Return: true, with @insn set, if @inst is part of one of V8's idioms. */
static bool v8_decode_idiom(struct unwind_text *text, unsigned long pc, u32 inst,
			    struct unwind_insn *insn)
{
	if (inst == PPC_RAW_BCTR() && is_tail_call(text, pc)) {
		insn->flow = UNWIND_FLOW_TAIL_CALL;
		insn->reg = LR;
		return true;
	}
	/*
	 * "add r1,r1,rN; blr" pops a variable number of arguments. Ignore the
	 * add: the caller's frame is found through r31, so its exact sp is not
	 * needed.
	 */
	if ((inst & ~___PPC_RB(31)) == PPC_RAW_ADD(SP, SP, 0))
		return peek(text, pc + INSN_SIZE) == PPC_RAW_BLR();
	/*
	 * The generic code takes only an exact copy of sp for a frame pointer.
	 * So describe "addi r31,r1,n" as moving sp, copying it, and moving it
	 * back.
	 */
	if (same_but_for_offset(inst, PPC_RAW_ADDI(FP, SP, 0)) &&
	    is_in_push(text, pc - INSN_SIZE)) {
		set_reg(insn, UNWIND_OP_ADD_IMM, SP, SP, (s16)inst);
		copy_reg(insn, FP, SP);
		set_reg(insn, UNWIND_OP_ADD_IMM, SP, SP, -(s16)inst);
		return true;
	}
	if (is_store_at_sp(inst) && !get_rs(inst) && get_rs(peek(text, pc - INSN_SIZE)) == FP &&
	    is_in_push(text, pc)) {
		save_lr(insn, 0, SP, word_offset(inst));
		return true;
	}
	return false;
}

static bool v8_decode_at(const struct unwind_isa *isa, struct unwind_text *text, unsigned long pc,
			 struct unwind_insn *insn)
{
	u32 inst = peek(text, pc);

	insn->len = INSN_SIZE;
	if (v8_decode_idiom(text, pc, inst, insn))
		return true;
	/*
	 * Bypass the C ABI's idioms within a push. They would take the stdu for
	 * alloca(), and a store to 16(r1) for a save of LR.
	 */
	if (!(is_push(inst) || is_store_at_sp(inst)) || !is_in_push(text, pc))
		return unwind_isa_ppc64.decode(isa, text, pc, insn);
	unwind_ppc_decode(isa, pc, inst, insn);
	return true;
}

static unsigned long v8_find_prologue(const struct unwind_isa *isa, struct unwind_text *text,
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

static bool v8_breaks_call_rule(const struct unwind_isa *isa, struct unwind_text *text,
				unsigned long ra)
{
	return true;
}

const struct unwind_isa unwind_isa_ppc64_v8 = {
	.decode		= v8_decode_at,
	.skim		= unwind_ppc_skim_v8,
	.follows_call	= unwind_ppc_follows_call,
	.find_prologue	= v8_find_prologue,
	.call_rule	= &unwind_ppc_back_chain_64,
	.breaks_call_rule = v8_breaks_call_rule,
	.c_isa		= &unwind_isa_ppc64,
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

/* Return: the address of the frame record if this is an exit frame, or else 0. */
static unsigned long find_exit_record(struct unwind_walk *walk)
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

/*
 * Is the walk at a call from V8 to C? The back chain is null there. It is also
 * null at the start of a thread, but that code restores r2 after its call.
 */
static bool is_call_to_c(struct unwind_walk *walk)
{
	struct unwind_text text __uninitialized;
	unsigned long ra = walk->frame.pc;

	unwind_text_init(&text, &walk->reader);
	return !walk->frame.interrupted && has_word(walk, walk->frame.regs[SP], 0) &&
	       peek(&text, ra - INSN_SIZE) == PPC_RAW_BCTRL() &&
	       !same_but_for_offset(peek(&text, ra), PPC_RAW_LD(2, SP, 0));
}

/* The back chain has ended. Go on with V8's isa if this is an exit frame. */
bool unwind_ppc_enter_v8(struct unwind_walk *walk)
{
	unsigned long record;

	if (walk->isa != &unwind_isa_ppc64 || !is_call_to_c(walk))
		return false;
	record = find_exit_record(walk);
	if (!record)
		return false;
	walk->isa = &unwind_isa_ppc64_v8;
	unwind_frame_set(&walk->frame, FP, record);
	return true;
}

/* Did the walk end at a call from V8, or did r31 in @gprs point at a V8 frame? */
bool unwind_ppc_has_met_v8(struct unwind_walk *walk, const unsigned long *gprs)
{
	return walk->isa == &unwind_isa_ppc64 &&
	       (is_call_to_c(walk) || unwind_is_runtime_record(walk, gprs[SP], gprs[FP]));
}

/*
 * Has the interrupted V8 function set up r31? Just after doing so, it reads the
 * pc with "bl .+4". So it has if LR still points after such a bl, shortly
 * before the pc.
 */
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

/*
 * The fallback for V8's isa, where a frame's code gives no usable rule.
 * Use V8's frame pointer or the back chain. If r31 was lost in C code, recover
 * it from the exit frame.
 */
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
	record = find_exit_record(walk);
	if (record)
		unwind_frame_set(frame, FP, record);
	return unwind_frame_get(frame, FP, &record) &&
	       unwind_is_runtime_record(walk, frame->regs[SP], record);
}
