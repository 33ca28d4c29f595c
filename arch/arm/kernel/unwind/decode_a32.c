// SPDX-License-Identifier: GPL-2.0
/*
 * The A32 instruction set, to ARMv8.
 */
#include "decode.h"

enum { OP_SUB = 2, OP_ADD = 4, OP_MOV = 13 };

#define RN(code)	arm_bits(code, 19, 16)
#define RD(code)	arm_bits(code, 15, 12)
#define RM(code)	arm_bits(code, 3, 0)

static u32 branch_target(u32 pc, u32 code)
{
	return pc + 8 + sign_extend32(arm_bits(code, 23, 0), 23) * 4;
}

/* tst, teq, cmp and cmn. Without the S bit, they are other instructions. */
static bool is_comparison(u32 code)
{
	return arm_bits(code, 24, 23) == 2;
}

static void with_register(u32 code, struct unwind_insn *insn)
{
	unsigned int op = arm_bits(code, 24, 21);

	if (is_comparison(code))
		return;
	if (arm_bits(code, 11, 4))
		arm_write(insn, RD(code));
	else if (op == OP_MOV)
		arm_move(insn, RD(code), RM(code));
	else if (op == OP_ADD || op == OP_SUB)
		arm_op(insn, op == OP_ADD ? UNWIND_OP_ADD : UNWIND_OP_SUB, RD(code), RN(code),
		       RM(code));
	else
		arm_write(insn, RD(code));
}

static void with_immediate(u32 code, struct unwind_insn *insn)
{
	u32 imm = ror32(arm_bits(code, 7, 0), 2 * arm_bits(code, 11, 8));
	unsigned int op = arm_bits(code, 24, 21);

	if (arm_bits(code, 24, 20) == 0x10)		/* movw */
		arm_const(insn, RD(code), RN(code) << 12 | arm_bits(code, 11, 0));
	else if (op == OP_MOV)
		arm_const(insn, RD(code), imm);
	else if (op == OP_ADD && !imm)			/* Go returns in this way */
		arm_move(insn, RD(code), RN(code));
	else if (op == OP_ADD || op == OP_SUB)
		arm_add_imm(insn, RD(code), RN(code), op == OP_ADD ? imm : -imm);
	else if (!is_comparison(code) || arm_bits(code, 24, 20) == 0x14)	/* movt */
		arm_write(insn, RD(code));
}

static void miscellaneous(u32 code, struct unwind_insn *insn)
{
	unsigned int op = arm_bits(code, 7, 4);

	if (op >= 8)					/* halfword multiplies */
		insn->clobbers = BIT(RN(code)) | (arm_bits(code, 22, 21) == 2 ? BIT(RD(code)) : 0);
	else if (arm_bits(code, 27, 4) == 0x12fff1)	/* bx */
		arm_move(insn, ARM_REG_PC, RM(code));
	else if (arm_bits(code, 27, 4) == 0x12fff3)	/* blx */
		insn->flow = UNWIND_FLOW_CALL;
	else if (op == 2 || op == 3 || op >= 6)		/* bxj, eret, bkpt */
		insn->flow = UNWIND_FLOW_STOP;
	else						/* mrs, clz, qadd, crc32 */
		unwind_insn_clobber(insn, RD(code));
}

static void multiply_or_exclusive(u32 code, struct unwind_insn *insn)
{
	unsigned int op = arm_bits(code, 24, 20);

	if (op < 0x10)
		insn->clobbers = BIT(RN(code));
	if (op >= 8 || op == 4)
		insn->clobbers |= BIT(RD(code));
	if (op == 0x1b)					/* ldrexd */
		insn->clobbers |= BIT(RD(code) | 1);
}

static unsigned int index_mode(u32 code)
{
	if (!(code & BIT(24)))
		return ARM_WRITE_BACK;
	return code & BIT(21) ? ARM_INDEX_BEFORE | ARM_WRITE_BACK : ARM_INDEX_BEFORE;
}

static void access_by_register(u32 code, bool load, struct unwind_insn *insn)
{
	if (load)
		arm_write(insn, RD(code));
	if (index_mode(code) & ARM_WRITE_BACK)
		unwind_insn_clobber(insn, RN(code));
}

/* Halfwords, signed bytes and pairs. */
static void other_access(u32 code, struct unwind_insn *insn)
{
	s32 offset = arm_signed(code, arm_bits(code, 11, 8) << 4 | RM(code));
	bool is_pair = !(code & ARM_LOAD_BIT) && code & BIT(6);
	bool load = is_pair ? !(code & BIT(5)) : code & ARM_LOAD_BIT;

	if (!(code & BIT(22))) {
		access_by_register(code, load, insn);
		if (is_pair && load)
			unwind_insn_clobber(insn, RD(code) | 1);
	} else if (is_pair) {
		arm_access_pair(insn, load, RD(code), RD(code) | 1, RN(code), offset,
				index_mode(code));
	} else {
		arm_access(insn, load, 0, RN(code), offset, index_mode(code));
		if (load)
			arm_write(insn, RD(code));
	}
}

static void word_or_byte_access(u32 code, struct unwind_insn *insn)
{
	bool load = code & ARM_LOAD_BIT, is_byte = code & BIT(22);

	arm_access(insn, load, is_byte ? 0 : BIT(RD(code)), RN(code),
		   arm_signed(code, arm_bits(code, 11, 0)), index_mode(code));
	if (load && is_byte)
		arm_write(insn, RD(code));
}

static void media(u32 code, struct unwind_insn *insn)
{
	unsigned int op = arm_bits(code, 24, 20);

	if (op == 0x1f && arm_bits(code, 7, 5) == 7)	/* udf */
		insn->flow = UNWIND_FLOW_STOP;
	else if (op == 0x14)				/* smlald, smlsld */
		insn->clobbers = BIT(RN(code)) | BIT(RD(code));
	else						/* multiplies and divisions use rn */
		insn->clobbers = BIT(op >= 0x10 && op <= 0x18 ? RN(code) : RD(code));
}

static void unconditional(u32 pc, u32 code, struct unwind_insn *insn)
{
	unsigned int op = arm_bits(code, 27, 24);

	if (op == 0xa || op == 0xb)			/* blx */
		arm_go_to(insn, UNWIND_FLOW_CALL,
			  branch_target(pc, code) + (op & 1) * 2 + ARM_THUMB_BIT);
	else if (op == 4 && !(code & ARM_LOAD_BIT))
		arm_vector_access(insn, code);
	else if (op >= 0xc && op <= 0xe)
		arm_coprocessor(insn, code);
	else if (!op || op >= 8)			/* srs, rfe */
		insn->flow = UNWIND_FLOW_STOP;
}

void arm_decode_a32(u32 pc, u32 code, struct unwind_insn *insn)
{
	if (arm_bits(code, 31, 28) == 0xf) {
		unconditional(pc, code, insn);
		return;
	}

	switch (arm_bits(code, 27, 25)) {
	case 0:
		if (arm_bits(code, 7, 4) == 9)
			multiply_or_exclusive(code, insn);
		else if (code & BIT(7) && code & BIT(4))
			other_access(code, insn);
		else if (is_comparison(code) && !(code & BIT(20)))
			miscellaneous(code, insn);
		else
			with_register(code, insn);
		break;
	case 1:
		with_immediate(code, insn);
		break;
	case 2:
		word_or_byte_access(code, insn);
		break;
	case 3:
		if (code & BIT(4))
			media(code, insn);
		else
			access_by_register(code, code & ARM_LOAD_BIT, insn);
		break;
	case 4:
		arm_multiple(insn, code);
		break;
	case 5:
		arm_go_to(insn, code & BIT(24) ? UNWIND_FLOW_CALL : UNWIND_FLOW_JUMP,
			  branch_target(pc, code));
		break;
	default:
		if (arm_bits(code, 27, 24) != 0xf)	/* svc changes only r0 */
			arm_coprocessor(insn, code);
	}
}
