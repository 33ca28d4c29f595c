// SPDX-License-Identifier: GPL-2.0
/*
 * Moves, loads and stores, and the encodings that A32 and Thumb-2 share.
 */
#include "decode.h"

/* "mov", and "bx" as a move to the pc. */
void arm_move(struct unwind_insn *insn, unsigned int reg, unsigned int from)
{
	if (reg == ARM_REG_PC && from == ARM_REG_LR) {
		insn->flow = UNWIND_FLOW_RETURN;
		insn->reg = ARM_REG_LR;
	} else {
		arm_add_imm(insn, reg, from, 0);
	}
}

static void access_word(struct unwind_insn *insn, bool load, unsigned int reg, unsigned int base,
			s32 offset)
{
	if (ARM_SAVED & BIT(reg) && ARM_FRAME_BASES & BIT(base))
		unwind_insn_add(insn, load ? UNWIND_OP_LOAD : UNWIND_OP_STORE, reg, base, offset);
	else if (load)
		arm_write(insn, reg);
}

static s32 bytes_below(u32 words, unsigned int reg)
{
	return hweight16(words & (BIT(reg) - 1)) * sizeof(u32);
}

/* A load of the pc is a return if it takes the frame down too, and else a computed jump. */
static void access_words(struct unwind_insn *insn, bool load, u32 words, unsigned int base,
			 s32 offset, bool moves_base)
{
	bool returns = load && words & BIT(ARM_REG_PC) &&
		       (words & BIT(ARM_REG_SP) || (base == ARM_REG_SP && moves_base));
	u32 followed = words & (BIT(ARM_REG_PC) | (ARM_FRAME_BASES & BIT(base) ? ARM_SAVED : 0));
	u32 left;

	if (load)
		insn->clobbers |= words & ~followed;
	for (left = followed & ~BIT(base); left; left &= left - 1) {
		unsigned int reg = __ffs(left);

		access_word(insn, load, returns && reg == ARM_REG_PC ? ARM_REG_LR : reg, base,
			    offset + bytes_below(words, reg));
	}
	/* The others are found through its old value. */
	if (followed & BIT(base))
		access_word(insn, load, base, base, offset + bytes_below(words, base));

	if (returns) {
		insn->flow = UNWIND_FLOW_RETURN;
		insn->reg = ARM_REG_LR;
		insn->flags |= UNWIND_INSN_LOADS_RA;
	}
}

/* Load or store @words, a mask of registers that may be empty, from the lowest address up. */
void arm_access(struct unwind_insn *insn, bool load, u32 words, unsigned int base, s32 offset,
		unsigned int mode)
{
	if (mode == (ARM_INDEX_BEFORE | ARM_WRITE_BACK))
		arm_add_imm(insn, base, base, offset);
	access_words(insn, load, words, base, mode == ARM_INDEX_BEFORE ? offset : 0,
		     mode & ARM_WRITE_BACK);
	if (mode == ARM_WRITE_BACK)
		arm_add_imm(insn, base, base, offset);
}

/* ldrd and strd. In Thumb, the two may be in either order. */
void arm_access_pair(struct unwind_insn *insn, bool load, unsigned int first, unsigned int second,
		     unsigned int base, s32 offset, unsigned int mode)
{
	s32 at = mode == ARM_INDEX_BEFORE ? offset : 0;

	if (mode == (ARM_INDEX_BEFORE | ARM_WRITE_BACK))
		arm_add_imm(insn, base, base, offset);
	if (first != base)
		access_word(insn, load, first, base, at);
	access_word(insn, load, second, base, at + sizeof(u32));
	if (first == base)
		access_word(insn, load, first, base, at);
	if (mode == ARM_WRITE_BACK)
		arm_add_imm(insn, base, base, offset);
}

/* ldm and stm */
void arm_multiple(struct unwind_insn *insn, u32 code)
{
	unsigned int base = arm_bits(code, 19, 16);
	bool up = code & BIT(23), before = code & BIT(24), writes_back = code & BIT(21);
	u32 words = arm_bits(code, 15, 0);
	s32 size = hweight16(words) * sizeof(u32), lowest = up == before ? sizeof(u32) : 0;

	/* A push lowers sp first, so that its slots are in the frame. */
	if (!up && writes_back)
		arm_add_imm(insn, base, base, -size);
	else if (!up)
		lowest -= size;
	access_words(insn, code & ARM_LOAD_BIT, words, base, lowest, writes_back);
	if (up && writes_back)
		arm_add_imm(insn, base, base, size);
}

/* VFP is a coprocessor too: this has vpush, vpop and vmov. */
void arm_coprocessor(struct unwind_insn *insn, u32 code)
{
	unsigned int rn = arm_bits(code, 19, 16), rt = arm_bits(code, 15, 12);

	if (code & BIT(25)) {
		/* mrc */
		if (code & BIT(4) && code & ARM_LOAD_BIT)
			unwind_insn_clobber(insn, rt);
	} else if (arm_bits(code, 24, 21) == 2) {
		/* mrrc */
		if (code & ARM_LOAD_BIT)
			insn->clobbers |= BIT(rt) | BIT(rn);
	} else if (code & BIT(21)) {
		arm_add_imm(insn, rn, rn, arm_signed(code, arm_bits(code, 7, 0) * sizeof(u32)));
	}
}

/* vld1 to vst4 */
void arm_vector_access(struct unwind_insn *insn, u32 code)
{
	if (arm_bits(code, 3, 0) != ARM_REG_PC)
		unwind_insn_clobber(insn, arm_bits(code, 19, 16));
}
