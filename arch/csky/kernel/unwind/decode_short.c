// SPDX-License-Identifier: GPL-2.0
/*
 * The effects of the 16-bit instructions of C-SKY ABIv2.
 */
#include "decode.h"

/* 0x1400 to 0x17ff */
static void decode_short_stack(u32 code, struct unwind_insn *insn)
{
	s32 size = (csky_bits(code, 9, 8) << 5 | csky_bits(code, 4, 0)) * 4;
	u32 op = csky_bits(code, 7, 5);

	if (op <= 1)
		add_imm(insn, CSKY_REG_SP, CSKY_REG_SP, op ? -size : size);
	else if ((code & 0x3a0) == 0x080)
		csky_decode_push_pop(insn, csky_bits(code, 4, 0), code & 0x40);
	else
		insn->flow = UNWIND_FLOW_STOP;
}

/* 0x3800 to 0x3fff: comparisons, and single bits of r0 to r7 */
static void decode_short_bit(u32 code, struct unwind_insn *insn)
{
	switch (csky_bits(code, 7, 5)) {
	case 3:
		insn->flow = UNWIND_FLOW_STOP;
		break;
	case 4 ... 5:	/* bclri, bseti */
		unwind_insn_clobber(insn, csky_bits(code, 10, 8));
		break;
	case 7:		/* jmpix */
		insn->flow = UNWIND_FLOW_INDIRECT;
		break;
	}
}

/* 0x6000 to 0x7fff: operations on two of r0 to r15 */
static void decode_short_pair(u32 code, struct unwind_insn *insn)
{
	unsigned int rz = csky_bits(code, 9, 6), rx = csky_bits(code, 5, 2);

	switch (code & 0xfc03) {
	case 0x6400 ... 0x6402:	/* cmphs, cmplt, cmpne */
	case 0x6802 ... 0x6803:	/* tst, tstnbz */
		break;
	case 0x6c03:	/* mov */
		add_imm(insn, rz, rx, 0);
		break;
	case 0x7800:	/* jmp */
		if (rz)
			insn->flow = UNWIND_FLOW_STOP;
		else
			csky_decode_jump(insn, rx);
		break;
	case 0x7801:	/* jsr */
		insn->flow = rz == CSKY_REG_LR ? UNWIND_FLOW_CALL :
						 UNWIND_FLOW_STOP;
		break;
	default:
		unwind_insn_clobber(insn, rz);
	}
}

/* r0 to r7 never point at a frame, so any write to them is just a clobber. */
void csky_decode_short(unsigned long pc, u32 code, struct unwind_insn *insn)
{
	switch (code >> 10) {
	case 0x00:
		if (csky_is_far_lrw(code))
			unwind_insn_clobber(insn, csky_bits(code, 7, 5));
		else
			insn->flow = UNWIND_FLOW_STOP;
		break;
	case 0x01:		/* br */
		set_flow(insn, UNWIND_FLOW_JUMP, csky_target(pc, code, 10));
		break;
	case 0x02 ... 0x03:	/* bt, bf */
		set_flow(insn, UNWIND_FLOW_BRANCH, csky_target(pc, code, 10));
		break;
	case 0x04:		/* lrw */
	case 0x10 ... 0x17:	/* shifts, and sums with three operands */
	case 0x20 ... 0x27:	/* loads */
		unwind_insn_clobber(insn, csky_bits(code, 7, 5));
		break;
	case 0x06 ... 0x0d:	/* addi, subi, movi */
		unwind_insn_clobber(insn, csky_bits(code, 10, 8));
		break;
	case 0x05:
		decode_short_stack(code, insn);
		break;
	case 0x0e ... 0x0f:
		decode_short_bit(code, insn);
		break;
	case 0x18 ... 0x1f:
		decode_short_pair(code, insn);
		break;
	}
}
