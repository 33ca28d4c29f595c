// SPDX-License-Identifier: GPL-2.0
/*
 * Thumb's 32-bit instructions, to ARMv8-A.
 */
#include "decode.h"

enum { OP_ORR = 2, OP_ADD = 8, OP_SUB = 13 };

#define RN(code)	arm_bits(code, 19, 16)
#define RT(code)	arm_bits(code, 15, 12)
#define RD(code)	arm_bits(code, 11, 8)
#define RM(code)	arm_bits(code, 3, 0)

static void pair_or_exclusive(u32 code, struct unwind_insn *insn)
{
	unsigned int mode = (code & BIT(24) ? ARM_INDEX_BEFORE : 0) |
			    (code & BIT(21) ? ARM_WRITE_BACK : 0);
	bool load = code & ARM_LOAD_BIT;

	if (mode)
		arm_access_pair(insn, load, RT(code), RD(code), RN(code),
				arm_signed(code, arm_bits(code, 7, 0) * 4), mode);
	else if (!(code & BIT(23)))			/* ldrex, strex */
		unwind_insn_clobber(insn, load ? RT(code) : RD(code));
	else if (!load)
		unwind_insn_clobber(insn, RM(code));
	else if (arm_bits(code, 7, 5))
		insn->clobbers = BIT(RT(code)) | BIT(RD(code));
	else						/* tbb, tbh */
		insn->flow = UNWIND_FLOW_INDIRECT;
}

/* A comparison has the pc for its result, and a move has it for its first operand. */
static void with_register(u32 code, struct unwind_insn *insn)
{
	unsigned int op = arm_bits(code, 24, 21);

	if (RD(code) == ARM_REG_PC)
		return;
	if (code & 0x70f0)				/* a shift */
		unwind_insn_clobber(insn, RD(code));
	else if (op == OP_ORR && RN(code) == ARM_REG_PC)
		arm_move(insn, RD(code), RM(code));
	else if (op == OP_ADD || op == OP_SUB)
		arm_op(insn, op == OP_ADD ? UNWIND_OP_ADD : UNWIND_OP_SUB, RD(code), RN(code),
		       RM(code));
	else
		unwind_insn_clobber(insn, RD(code));
}

static u32 expand_immediate(u32 imm12)
{
	static const u32 repeats[] = { 1, 0x00010001, 0x01000100, 0x01010101 };

	if (imm12 < 0x400)
		return (imm12 & 0xff) * repeats[imm12 >> 8];
	return ror32(0x80 | (imm12 & 0x7f), imm12 >> 7);
}

static void with_immediate(u32 code, struct unwind_insn *insn)
{
	u32 imm = arm_bits(code, 26, 26) << 11 | arm_bits(code, 14, 12) << 8 | arm_bits(code, 7, 0);
	unsigned int op = arm_bits(code, 25, 21);

	if (RD(code) == ARM_REG_PC)
		return;
	if (op == OP_ADD || op == OP_SUB)
		arm_add_imm(insn, RD(code), RN(code),
			    op == OP_ADD ? expand_immediate(imm) : -expand_immediate(imm));
	else if (op == OP_ORR && RN(code) == ARM_REG_PC)
		arm_const(insn, RD(code), expand_immediate(imm));
	else if (op == 0x10 || op == 0x15)		/* addw, subw */
		arm_add_imm(insn, RD(code), RN(code), op == 0x10 ? imm : -imm);
	else if (op == 0x12)				/* movw */
		arm_const(insn, RD(code), RN(code) << 12 | imm);
	else
		unwind_insn_clobber(insn, RD(code));
}

static void control(u32 pc, u32 code, struct unwind_insn *insn)
{
	u32 sign = arm_bits(code, 26, 26), j1 = arm_bits(code, 13, 13), j2 = arm_bits(code, 11, 11);
	u32 low = arm_bits(code, 10, 0) << 1;
	s32 near = sign_extend32(sign << 20 | j2 << 19 | j1 << 18 |
				 arm_bits(code, 21, 16) << 12 | low, 20);
	s32 far = sign_extend32(sign << 24 | (j1 == sign) << 23 | (j2 == sign) << 22 |
				arm_bits(code, 25, 16) << 12 | low, 24);

	if (code & BIT(12))				/* bl, b.w */
		arm_go_to(insn, code & BIT(14) ? UNWIND_FLOW_CALL : UNWIND_FLOW_JUMP, pc + 4 + far);
	else if (code & BIT(14))			/* blx */
		arm_go_to(insn, UNWIND_FLOW_CALL, ((pc + 4) & ~3) + (far & ~3));
	else if (arm_bits(code, 25, 23) != 7)
		arm_go_to(insn, UNWIND_FLOW_BRANCH, pc + 4 + near);
	else if (sign || arm_bits(code, 22, 21) == 2)	/* udf.w, bxj, eret */
		insn->flow = UNWIND_FLOW_STOP;
	else if (arm_bits(code, 22, 21) == 3)		/* mrs */
		unwind_insn_clobber(insn, RD(code));
}

static void single_access(u32 code, struct unwind_insn *insn)
{
	bool load = code & ARM_LOAD_BIT, is_word = arm_bits(code, 22, 21) == 2;
	unsigned int mode = ARM_INDEX_BEFORE;
	u32 words = is_word ? BIT(RT(code)) : 0;
	s32 offset = arm_bits(code, 11, 0);

	if (code & BIT(23) || RN(code) == ARM_REG_PC) {
		/* The offset has twelve bits. */
	} else if (code & BIT(11)) {
		offset = code & BIT(9) ? arm_bits(code, 7, 0) : -arm_bits(code, 7, 0);
		mode = (code & BIT(10) ? ARM_INDEX_BEFORE : 0) |
		       (code & BIT(8) ? ARM_WRITE_BACK : 0);
	} else {
		words = 0;				/* it is in a register */
	}

	arm_access(insn, load, words, RN(code), offset, mode);
	/* A load of less than a word to the pc is a hint. */
	if (load && !words && (is_word || RT(code) != ARM_REG_PC))
		arm_write(insn, RT(code));
}

void arm_decode_thumb2(u32 pc, u32 code, struct unwind_insn *insn)
{
	switch (code >> 24) {
	case 0xe8 ... 0xe9:
		if (code & BIT(22))
			pair_or_exclusive(code, insn);
		else if (arm_bits(code, 24, 24) != arm_bits(code, 23, 23))
			arm_multiple(insn, code);
		else					/* srs, rfe */
			insn->flow = UNWIND_FLOW_STOP;
		break;
	case 0xea ... 0xeb:
		with_register(code, insn);
		break;
	case 0xec ... 0xee:
	case 0xfc ... 0xfe:
		arm_coprocessor(insn, code);
		break;
	case 0xf0 ... 0xf7:
		if (code & BIT(15))
			control(pc, code, insn);
		else
			with_immediate(code, insn);
		break;
	case 0xf8 ... 0xf9:
		if (code & BIT(24) && !(code & ARM_LOAD_BIT))
			arm_vector_access(insn, code);
		else
			single_access(code, insn);
		break;
	case 0xfa ... 0xfb:				/* long multiplies have two results */
		insn->clobbers = BIT(RD(code)) | (code >> 23 == 0xfb8 >> 3 ? BIT(RT(code)) : 0);
	}
}
