// SPDX-License-Identifier: GPL-2.0
/*
 * C-SKY ABIv2, for the code unwinder: fetch an instruction, decode it, and refine
 * the result where the code around it gives it another meaning.
 *
 * A frame with all its optional parts:
 *
 *	caller's sp ->	+--------------------+
 *			| variable arguments |	subi sp; st.w
 *			| saved registers    |	push, or subi sp; st.w; stm
 *	r8, if used ->	+--------------------+
 *			| locals, alloca     |	subi sp, or subu sp, r4
 *	sp ->		+--------------------+
 *
 * Registers are saved in ascending order, so r8 and lr have no fixed place.
 */
#include "abi.h"

#define CALL_CLOBBERS	(GENMASK(3, 0) | GENMASK(13, 12) | BIT(CSKY_REG_LR) | \
			 GENMASK(25, 18))

#define ADDU_SP_R4	0x6390
#define SUBU_SP_R4	0x6392

/* addi sp, sp, n */
static bool raises_sp(u32 code)
{
	return (code & ~0x31f) == 0x1400 || code >> 12 == 0xe5ce0;
}

/* ldr.w lr, (rx, ry << 2), or addu lr, gb for a table of offsets */
static bool sets_lr_to_case(u32 code)
{
	return (code & 0xfc00ffff) == 0xd000088f ||
	       (code & 0xffe0ffff) == 0xc780002f;
}

/* The register that @code jumps through, or UNWIND_REG_NONE if it is not a jmp. */
static unsigned int jump_register(u32 code)
{
	if ((code & ~0x3c) == 0x7800)
		return csky_bits(code, 5, 2);
	if (csky_is_imm16(code, CSKY_JMP))
		return csky_bits(code, 20, 16);
	return UNWIND_REG_NONE;
}

/* The instruction before a jmp tells a return, a tail call and a switch apart. */
static void refine_jmp(struct unwind_text *text, unsigned long pc, unsigned int reg,
		       struct unwind_insn *insn)
{
	u32 before = csky_previous(text, pc);

	if (reg == CSKY_REG_LR) {
		/* Once lr is saved, a switch may use it as a temporary. */
		if (sets_lr_to_case(before))
			set_return(insn, UNWIND_FLOW_INDIRECT, 0);
	} else if (reg == CSKY_REG_T1 && raises_sp(before)) {
		/* _mcount restores its caller's lr, and so returns through t1. */
		set_return(insn, UNWIND_FLOW_RETURN, reg);
	} else if (reg == CSKY_REG_T0 && (raises_sp(before) || before >> 16 == 0xea0d)) {
		/* The dynamic linker's resolver, or the "movi t1, n" of a PLT entry. */
		set_return(insn, UNWIND_FLOW_TAIL_CALL, CSKY_REG_LR);
	}
}

/* Return: false if the target is a literal that cannot be read. */
static bool refine_indirect(struct unwind_text *text, unsigned long pc, u32 code,
			    struct unwind_insn *insn)
{
	unsigned int reg = jump_register(code);
	u32 target;

	if (csky_is_imm16(code, CSKY_JMPI)) {
		if (!unwind_text_u32(text, csky_literal_address(pc, code), &target))
			return false;
		set_flow(insn, UNWIND_FLOW_JUMP, target);
	} else if (reg != UNWIND_REG_NONE) {
		refine_jmp(text, pc, reg, insn);
	}

	/* The cases of a switch come after the pool that follows its jump. */
	if (insn->flow == UNWIND_FLOW_INDIRECT) {
		unsigned long len = csky_skip_pool(text, pc + insn->len) - pc;

		if (len == (u8)len)
			insn->len = len;
	}
	return true;
}

/*
 * Only "mov r8, sp" in a prologue sets up a frame pointer. Any other address that
 * r8 gets from sp is a local's, and may change later, so base no rule on it.
 */
static bool puts_local_in_fp(struct unwind_text *text, unsigned long pc, u32 code)
{
	if (code == CSKY_MOV_FP_SP)
		return !csky_sp_is_at_saves(text, pc);
	return code >> 12 == 0xe50e0;	/* addi r8, sp, n */
}

static void refine_frame_setup(struct unwind_text *text, unsigned long pc, u32 code,
			       struct unwind_insn *insn)
{
	u32 size;

	if (puts_local_in_fp(text, pc, code)) {
		insn->nr_ops = 0;
		unwind_insn_clobber(insn, CSKY_REG_FP);
	} else if ((code == ADDU_SP_R4 || code == SUBU_SP_R4) && csky_frame_size(text, pc, &size)) {
		insn->clobbers = 0;
		add_imm(insn, CSKY_REG_SP, CSKY_REG_SP, code == SUBU_SP_R4 ? -size : size);
	}
}

/*
 * csky_is_literal() is slow, so it is called only where decoding a literal
 * would mislead. That is so if @code looks like a short branch or a pop. It is
 * also so for a high address, whose upper half may look like the start of a
 * long instruction and hide the push that begins the next function.
 */
static bool is_risky_if_literal(struct unwind_text *text, unsigned long pc, u32 code)
{
	u32 word;

	if (code - 0x0400 < 0x0c00 || code >> 5 == 0x1480 >> 5)
		return true;
	return pc >= BIT(31) && unwind_text_u32(text, pc, &word) &&
	       (word ^ pc) >> 24 == 0;
}

static bool csky_decode_at(const struct unwind_isa *isa, struct unwind_text *text, unsigned long pc,
			   struct unwind_insn *insn)
{
	u32 code;

	if (!csky_fetch(text, pc, &code))
		return false;

	/* The upper half of most literals looks like a far lrw. */
	if ((csky_is_far_lrw(code) || (pc % 4 == 0 && is_risky_if_literal(text, pc, code))) &&
	    csky_is_literal(text, pc & ~3UL)) {
		insn->len = csky_length(code);
		insn->flow = UNWIND_FLOW_STOP;
		return true;
	}

	csky_decode(pc, code, insn);

	switch (insn->flow) {
	case UNWIND_FLOW_NEXT:
		refine_frame_setup(text, pc, code, insn);
		break;
	case UNWIND_FLOW_RETURN:
	case UNWIND_FLOW_INDIRECT:
		return refine_indirect(text, pc, code, insn);
	case UNWIND_FLOW_CALL:
		/* The only effect of _mcount is to pop the lr that was pushed for it. */
		if (csky_ends_profiler_push(text, pc)) {
			csky_decode_push_pop(insn, CSKY_LIST_LR, false);
			insn->flow = UNWIND_FLOW_NEXT;
		}
		break;
	}
	return true;
}

static bool csky_follows_call(const struct unwind_isa *isa, struct unwind_text *text,
			      unsigned long ra, unsigned long *callee)
{
	u32 code = csky_previous(text, ra);

	*callee = code >> 26 == CSKY_BSR ? csky_target(ra - 4, code, 26) : 0;
	return csky_is_call(code);
}

const struct unwind_isa unwind_isa_csky = {
	.decode		= csky_decode_at,
	.follows_call	= csky_follows_call,
	.find_prologue	= csky_find_prologue,
	.addr_mask	= 0xffffffff,
	.tracked	= CSKY_FRAME_REGS | BIT(CSKY_REG_SP) | BIT(CSKY_REG_T1),
	.call_clobbers	= CALL_CLOBBERS,
	.word_size	= 4,
	.record_ra	= 4,	/* with -mbacktrace */
	.stack_align	= 4,
	.grain_bits	= 1,
	.sp		= CSKY_REG_SP,
	.ra		= CSKY_REG_LR,
	.fp		= { CSKY_REG_FP, UNWIND_REG_NONE },
};
