// SPDX-License-Identifier: GPL-2.0
/*
 * The frames of Go on 64-bit powerpc, which has no back chain.
 *
 *	caller's sp ->	|      ...       |		mflr	r31
 *			|      ...       |		stdu	r31,-size(r1)
 *	sp ->		| return address |
 *
 * So every frame's rule comes from its code, and not only an interrupted one's.
 */
#include <linux/minmax.h>
#include <linux/sizes.h>

#include "abi.h"

#define GO_TEMP			31
#define GO_MORESTACK_LINK	5
#define SCAN_FOR_PROLOGUE	2048UL
/* The most instructions from Go's load of sp to the end of its call to C */
#define SCAN_FOR_SWITCH		20
/*
 * In the two runtime functions that get the time from the vDSO: the most
 * instructions from that call to the restore of r1, and the frame size.
 */
#define SCAN_FOR_OLD_SP		8
#define GO_VDSO_FRAME		(GO_MIN_FRAME + 16)

/*
 * Go preempts a goroutine by having a signal handler fake a call to
 * asyncPreempt(). That function restores every register, including LR, and
 * jumps back to the interrupted instruction. Describe the jump as a return:
 *
 *	ld	r31,0(r1)
 *	mtctr	r31
 *	ld	r31,32(r1)
 *	addi	r1,r1,size
 *	bctr
 */
static bool go_decode_resume(struct unwind_text *text, unsigned long pc, struct unwind_insn *insn)
{
	u32 pop = peek(text, pc - INSN_SIZE);

	if (!same_but_for_offset(pop, PPC_RAW_ADDI(1, 1, 0)) ||
	    peek(text, pc - 3 * INSN_SIZE) != PPC_RAW_MTCTR(GO_TEMP) ||
	    peek(text, pc - 4 * INSN_SIZE) != PPC_RAW_LD(GO_TEMP, 1, 0))
		return false;
	insn->len = INSN_SIZE;
	insn->flow = UNWIND_FLOW_TAIL_CALL;
	insn->reg = LR;
	insn->flags = UNWIND_INSN_RESUMES;
	unwind_insn_add(insn, UNWIND_OP_LOAD, LR, SP, -(s16)pop);
	return true;
}

static bool go_decode_at(const struct unwind_isa *isa, struct unwind_text *text,
			 unsigned long pc, struct unwind_insn *insn)
{
	u32 inst = peek(text, pc);
	bool pushes = same_but_for_offset(inst, PPC_RAW_STDU(GO_TEMP, 1, 0));

	if (inst == PPC_RAW_BCTR() && go_decode_resume(text, pc, insn))
		return true;
	/* A no-op, as r0 is zero. It marks morestack() as a function that changes sp. */
	if (inst == PPC_RAW_OR(1, 1, 0)) {
		insn->len = INSN_SIZE;
		return true;
	}
	if (!pushes && !(same_but_for_offset(inst, PPC_RAW_STD(GO_TEMP, 1, 0)) &&
			 word_offset(inst) < 0 &&
			 peek(text, pc + INSN_SIZE) != PPC_RAW_MFLR(GO_TEMP)))
		return unwind_isa_ppc64.decode(isa, text, pc, insn);

	insn->len = INSN_SIZE;
	unwind_insn_add(insn, UNWIND_OP_ADD_IMM, LR, GO_TEMP, 0);
	if (pushes)
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, SP, word_offset(inst));
	unwind_insn_add(insn, UNWIND_OP_STORE, LR, SP, pushes ? 0 : word_offset(inst));
	return true;
}

static unsigned long go_find_prologue(const struct unwind_isa *isa, struct unwind_text *text,
				      unsigned long pc, unsigned long limit)
{
	unsigned long left = min((pc - limit) / INSN_SIZE, SCAN_FOR_PROLOGUE);
	u32 inst;

	while (left-- && unwind_text_u32(text, pc -= INSN_SIZE, &inst)) {
		text->work += pc % 64 == 0;
		if (inst == PPC_RAW_MFLR(GO_TEMP))
			return pc;
		/* A call to morestack() comes before its function's prologue. */
		if (inst == PPC_RAW_MFLR(GO_MORESTACK_LINK))
			break;
	}
	return 0;
}

static bool go_switches_stack(const struct unwind_isa *isa, struct unwind_text *text,
			      unsigned long pc)
{
	for_each_insn_before(at, pc, SCAN_FOR_SWITCH) {
		u32 inst = peek(text, at);

		if (same_but_for_offset(inst, PPC_RAW_LD(1, GO_G, 0)))
			return true;
		if (is_branch(inst) && always_taken(inst) && !is_call(inst))
			break;
	}
	return false;
}

static bool go_breaks_call_rule(const struct unwind_isa *isa, struct unwind_text *text,
				unsigned long ra)
{
	return true;
}

const struct unwind_isa unwind_isa_ppc64_go = {
	.decode		= go_decode_at,
	.follows_call	= unwind_ppc_follows_call,
	.find_prologue	= go_find_prologue,
	.switches_stack	= go_switches_stack,
	.call_rule	= &unwind_ppc_back_chain_64,
	.breaks_call_rule = go_breaks_call_rule,
	.addr_mask	= ~0UL,
	.tracked	= ~0U,
	.call_clobbers	= (u32)~(BIT(SP) | BIT(GO_G)),
	.word_size	= 8,
	.stack_align	= 8,
	.go_reg		= GO_G,
	.go_min_frame	= GO_MIN_FRAME,
	.grain_bits	= 2,
	.sp		= SP,
	.ra		= LR,
	.fp		= { GO_G, UNWIND_REG_NONE },
};

static bool insn_is_ahead(struct unwind_text *text, unsigned long pc, unsigned int count, u32 inst)
{
	for (; count; count--, pc += INSN_SIZE)
		if (peek(text, pc) == inst)
			return true;
	return false;
}

/* Recognise special return addresses in Go's runtime. @before is the word before @ra. */
unsigned int unwind_ppc_classify_go(struct unwind_text *text, u32 before, unsigned long ra)
{
	u32 next;

	/* A goroutine's first function returns to the call in "ld r2,24(r1); bl goexit1". */
	if (before == PPC_RAW_LD(2, 1, 24))
		return is_call(peek(text, ra)) && !is_call(peek(text, ra - 2 * INSN_SIZE)) ?
		       UNWIND_SITE_OUTERMOST : UNWIND_SITE_CODE;
	if (before != PPC_RAW_BCTRL())
		return UNWIND_SITE_CODE;

	/* After a call to C, Go sets r0 to zero again. */
	next = peek(text, ra);
	if (next == PPC_RAW_XOR(0, 0, 0))
		return UNWIND_SITE_NEW_STACK;
	if ((next == PPC_RAW_LI(0, 0) || next == PPC_RAW_STD(0, 22, 0)) &&
	    insn_is_ahead(text, ra, SCAN_FOR_OLD_SP, PPC_RAW_MR(1, UNWIND_PPC_GO_OLD_SP)))
		return UNWIND_PPC_GO_VDSO;
	return UNWIND_SITE_CODE;
}

/*
 * Go keeps the goroutine's sp in r15 during a vDSO call. r15 is not unwound, so
 * use its value at the sample. If the vDSO was using r15 then, the result is
 * not a return address, and the walk rejects it.
 */
enum unwind_end unwind_ppc_leave_go_vdso(struct unwind_walk *walk)
{
	unsigned long sp = walk->frame.regs[UNWIND_PPC_GO_OLD_SP], ra;

	if (!unwind_read_word(&walk->reader, sp, sizeof(u64), &ra))
		return UNWIND_END_NO_STACK;
	unwind_frame_return(walk, ra, sp, sp + GO_VDSO_FRAME);
	return UNWIND_END_NONE;
}

static void switch_to_go(struct unwind_walk *walk)
{
	unsigned long g;

	walk->isa = &unwind_isa_ppc64_go;
	if (unwind_frame_get(&walk->frame, GO_G, &g))
		unwind_frame_set(&walk->frame, GO_G, g);
}

/* A goroutine's structure starts with the bounds of its stack. */
static bool is_on_goroutine(struct unwind_walk *walk)
{
	unsigned long sp = walk->frame.regs[SP], g, low, high;

	return unwind_frame_get(&walk->frame, GO_G, &g) &&
	       unwind_read_word(&walk->reader, g, sizeof(u64), &low) && low <= sp &&
	       unwind_read_word(&walk->reader, g + sizeof(u64), sizeof(u64), &high) && sp <= high;
}

/* Where C has the back chain, Go has a return address, and V8 may have anything. */
void unwind_ppc_adapt_by_stack(struct unwind_walk *walk)
{
	unsigned long sp = walk->frame.regs[SP], word, fp;

	if (walk->isa != &unwind_isa_ppc64 ||
	    !unwind_read_word(&walk->reader, sp, sizeof(u64), &word) || word - sp < SZ_4K)
		return;
	if (word && unwind_frame_get(&walk->frame, FP, &fp) &&
	    unwind_is_runtime_record(walk, sp, fp) && !is_on_goroutine(walk)) {
		walk->isa = &unwind_isa_ppc64_v8;
		unwind_frame_set(&walk->frame, FP, fp);
	} else if (!unwind_share_mapping(&walk->reader, sp, word) &&
		   unwind_is_compiled(unwind_text_kind(&walk->reader, word))) {
		switch_to_go(walk);
	}
}
