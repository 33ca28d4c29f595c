// SPDX-License-Identifier: GPL-2.0
/*
 * Thumb's 16-bit instructions.
 */
#include "decode.h"

#define RD(code)	arm_bits(code, 2, 0)
#define RN(code)	arm_bits(code, 5, 3)
/* Where the low byte is an immediate or a list. */
#define RT(code)	arm_bits(code, 10, 8)

#define A32_PUSH	0xe92d0000
#define A32_POP		0xe8bd0000

static void add_or_subtract(u32 code, struct unwind_insn *insn)
{
	unsigned int operand = arm_bits(code, 8, 6);
	bool subtract = code & BIT(9);

	if (code & BIT(10))
		arm_add_imm(insn, RD(code), RN(code), subtract ? -operand : operand);
	else
		arm_op(insn, subtract ? UNWIND_OP_SUB : UNWIND_OP_ADD, RD(code), RN(code), operand);
}

static void with_high_registers(u32 pc, u32 code, struct unwind_insn *insn)
{
	unsigned int rd = arm_bits(code, 7, 7) << 3 | RD(code), rm = arm_bits(code, 6, 3);

	switch (arm_bits(code, 9, 8)) {
	case 0:
		arm_op(insn, UNWIND_OP_ADD, rd, rd, rm);
		break;
	case 2:
		arm_move(insn, rd, rm);
		break;
	case 3:
		if (code & BIT(7))			/* blx */
			insn->flow = UNWIND_FLOW_CALL;
		else if (rm == ARM_REG_PC)		/* "bx pc" goes on in A32 */
			arm_go_to(insn, UNWIND_FLOW_JUMP, (pc + 4) & ~3);
		else
			arm_move(insn, ARM_REG_PC, rm);
	}
}

static void miscellaneous(u32 pc, u32 code, struct unwind_insn *insn)
{
	u32 list = arm_bits(code, 7, 0), size = arm_bits(code, 6, 0) * 4;

	switch (arm_bits(code, 11, 8)) {
	case 0x0:
		arm_add_imm(insn, ARM_REG_SP, ARM_REG_SP, code & BIT(7) ? -size : size);
		break;
	case 0x1: case 0x3: case 0x9: case 0xb:		/* cbz, cbnz */
		arm_go_to(insn, UNWIND_FLOW_BRANCH,
			  pc + 4 + (arm_bits(code, 9, 9) << 6 | arm_bits(code, 7, 3) << 1));
		break;
	case 0x2: case 0xa:				/* extensions, reversals */
		unwind_insn_clobber(insn, RD(code));
		break;
	case 0x4: case 0x5:
		arm_multiple(insn, A32_PUSH | arm_bits(code, 8, 8) << ARM_REG_LR | list);
		break;
	case 0xc: case 0xd:
		arm_multiple(insn, A32_POP | arm_bits(code, 8, 8) << ARM_REG_PC | list);
		break;
	case 0x7: case 0x8: case 0xe:			/* undefined, bkpt */
		insn->flow = UNWIND_FLOW_STOP;
	}
}

void arm_decode_thumb(u32 pc, u32 code, struct unwind_insn *insn)
{
	unsigned int op = code >> 11, byte = arm_bits(code, 7, 0);
	bool load = op & 1;

	switch (op) {
	case 0x00 ... 0x02:				/* shifts */
	case 0x0b: case 0x0f: case 0x11:		/* loads that are not of a slot */
		unwind_insn_clobber(insn, RD(code));
		break;
	case 0x03:
		add_or_subtract(code, insn);
		break;
	case 0x04:
		arm_const(insn, RT(code), byte);
		break;
	case 0x06 ... 0x07:
		arm_add_imm(insn, RT(code), RT(code), op & 1 ? -byte : byte);
		break;
	case 0x08:
		if (code & BIT(10))
			with_high_registers(pc, code, insn);
		else if (!(BIT(arm_bits(code, 9, 6)) & THUMB_COMPARISONS))
			unwind_insn_clobber(insn, RD(code));
		break;
	case 0x09: case 0x14:				/* a literal, or its address */
		unwind_insn_clobber(insn, RT(code));
		break;
	case 0x0a:
		if (arm_bits(code, 10, 9) == 3)		/* ldrsb */
			unwind_insn_clobber(insn, RD(code));
		break;
	case 0x0c ... 0x0d:
		arm_access(insn, load, BIT(RD(code)), RN(code), arm_bits(code, 10, 6) * 4,
			   ARM_INDEX_BEFORE);
		break;
	case 0x12 ... 0x13:
		arm_access(insn, load, BIT(RT(code)), ARM_REG_SP, byte * 4, ARM_INDEX_BEFORE);
		break;
	case 0x15:
		arm_add_imm(insn, RT(code), ARM_REG_SP, byte * 4);
		break;
	case 0x16 ... 0x17:
		miscellaneous(pc, code, insn);
		break;
	case 0x18 ... 0x19:				/* stm, ldm */
		arm_access(insn, load, byte, RT(code), hweight8(byte) * 4,
			   load && byte & BIT(RT(code)) ? 0 : ARM_WRITE_BACK);
		break;
	case 0x1a ... 0x1b:
		if (code >> 8 == 0xde)			/* udf */
			insn->flow = UNWIND_FLOW_STOP;
		else if (code >> 8 != 0xdf)		/* svc changes only r0 */
			arm_go_to(insn, UNWIND_FLOW_BRANCH, pc + 4 + (s8)byte * 2);
		break;
	case 0x1c:
		arm_go_to(insn, UNWIND_FLOW_JUMP, pc + 4 + sign_extend32(code, 10) * 2);
	}
}
