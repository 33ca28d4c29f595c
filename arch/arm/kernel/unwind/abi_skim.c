// SPDX-License-Identifier: GPL-2.0
/*
 * A fast path for Thumb: skip the commonest instructions that cannot affect a frame.
 * Anything else is left to the decoder.
 */
#include "abi.h"

/* As a mask of the registers that an instruction writes. */
#define MUST_DECODE	BIT(ARM_REG_PC)
#define MOVW		0xf24
#define MAX_LOOK_AHEAD	(2 * sizeof(u16))

/* @reg is written, or saved if not @load; the decoder has to follow it if it is in @followed. */
static u32 result(unsigned int reg, u32 followed, bool load)
{
	return followed & BIT(reg) ? MUST_DECODE : load << reg;
}

/* add, cmp, mov and bx */
static u32 high_writes(u32 code)
{
	unsigned int rd = arm_bits(code, 7, 7) << 3 | arm_bits(code, 2, 0);
	bool from_tracked = BIT(arm_bits(code, 6, 3)) & ARM_TRACKED;

	if (code & BIT(8))
		return code & BIT(9) ? MUST_DECODE : 0;
	return result(rd, from_tracked ? ARM_TRACKED : BIT(ARM_REG_SP), true);
}

static u32 short_writes(u32 code)
{
	unsigned int rd = arm_bits(code, 2, 0), rt = arm_bits(code, 10, 8);
	unsigned int rn = arm_bits(code, 5, 3);
	bool load = code & BIT(11);

	switch (code >> 11) {
	case 0x00 ... 0x02: case 0x0b: case 0x0f: case 0x11:
		return BIT(rd);
	case 0x03:					/* add, sub */
		return result(rd, BIT(rn) & ARM_TRACKED ? ARM_TRACKED : 0, true);
	case 0x04: case 0x09:				/* constants */
		return BIT(rt);
	case 0x05: case 0x0e: case 0x10:		/* cmp, strb, strh */
		return 0;
	case 0x06 ... 0x07: case 0x15:			/* add, sub */
		return result(rt, ARM_TRACKED, true);
	case 0x08:
		if (!(code & BIT(10)))
			return BIT(arm_bits(code, 9, 6)) & THUMB_COMPARISONS ? 0 : BIT(rd);
		return high_writes(code);
	case 0x0c ... 0x0d:
		return result(rd, rn == ARM_REG_R7 ? ARM_SAVED : 0, load);
	case 0x12 ... 0x13:
		return result(rt, ARM_SAVED, load);
	}
	return MUST_DECODE;
}

static u32 long_writes(u32 code)
{
	unsigned int rn = arm_bits(code, 19, 16), rd = arm_bits(code, 11, 8);
	u32 followed = BIT(ARM_REG_SP) | BIT(ARM_REG_PC);

	/* Loads and stores with a twelve-bit offset */
	if ((code & 0xff800000) == 0xf8800000) {
		if (BIT(rn) & ARM_FRAME_BASES)
			followed |= ARM_SAVED;
		return result(arm_bits(code, 15, 12), followed, code & ARM_LOAD_BIT);
	}
	/* Data processing, with a register or an immediate. mov has the pc for its operand. */
	if (code >> 25 != 0xea >> 1 && (code & 0xf8008000) != 0xf0000000)
		return MUST_DECODE;
	if (BIT(rn) & (ARM_TRACKED | BIT(ARM_REG_PC)) || (code >> 20 & ~0x40) == MOVW)
		followed |= ARM_TRACKED;
	return rd == ARM_REG_PC ? 0 : result(rd, followed, true);
}

unsigned long arm_skim(struct unwind_text *text, unsigned long pc, unsigned long stop,
		       u32 *clobbers)
{
	unsigned long at = pc - ARM_THUMB_BIT - text->start;

	*clobbers = 0;
	if (!arm_is_thumb(pc))
		return pc;
	while (pc != stop && at < text->len && at + MAX_LOOK_AHEAD <= text->len) {
		u32 first = text->window.halves[at / 2], second = text->window.halves[at / 2 + 1];
		unsigned int len = thumb_starts_long(first) ? 4 : 2;
		u32 writes = len == 2 ? short_writes(first) : long_writes(first << 16 | second);

		/* It may be a literal, or a long instruction may hide where the pass stops. */
		if (writes & MUST_DECODE || stop - pc < len ||
		    (len == 2 && !(pc & 2) && thumb_may_top_literal(second)))
			break;
		*clobbers |= writes;
		pc += len;
		at += len;
	}
	return pc;
}
