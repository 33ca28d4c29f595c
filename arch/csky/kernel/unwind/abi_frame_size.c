// SPDX-License-Identifier: GPL-2.0
/*
 * The size of a large C-SKY frame. GCC builds it in r4 shortly before it changes
 * sp: one instruction loads r4, and up to two more work on it in place.
 */
#include "abi.h"

#define MAX_STEPS	2
/* The compiler may schedule other instructions in between. */
#define MAX_DISTANCE	32

static bool loads_r4(struct unwind_text *text, unsigned long pc, u32 code,
		     u32 *value)
{
	if ((code & ~0x131f) == 0x80 || code >> 16 == 0xea84)	/* lrw */
		return unwind_text_u32(text, csky_literal_address(pc, code),
				       value);

	if (code >> 8 == 0x34)					/* movi */
		*value = code & 0xff;
	else if (code >> 16 == 0xea04)				/* movi */
		*value = code & 0xffff;
	else if (code >> 16 == 0xea24)				/* movih */
		*value = code << 16;
	else if ((code & 0xfc1fffff) == 0xc4005024)		/* bmaski */
		*value = ~0U >> (31 - csky_bits(code, 25, 21));
	else
		return false;
	return true;
}

static bool changes_r4(u32 code, u32 *value)
{
	if (code >> 8 == 0x24)					/* addi */
		*value += (code & 0xff) + 1;
	else if (code >> 8 == 0x2c)				/* subi */
		*value -= (code & 0xff) + 1;
	else if (code >> 12 == 0xe4840)				/* addi */
		*value += (code & 0xfff) + 1;
	else if (code >> 12 == 0xe4841)				/* subi */
		*value -= (code & 0xfff) + 1;
	else if (code >> 16 == 0xec84)				/* ori */
		*value |= code & 0xffff;
	else if (code >> 5 == 0x3ca0 >> 5)			/* bseti */
		*value |= BIT(code & 31);
	else if (code >> 5 == 0x3c80 >> 5)			/* bclri */
		*value &= ~BIT(code & 31);
	else if (code >> 5 == 0x4480 >> 5)			/* lsli */
		*value <<= code & 31;
	else if ((code & 0xfc1fffff) == 0xc4044904)		/* rotli */
		*value = rol32(*value, csky_bits(code, 25, 21));
	else if (code == 0xc4840824)				/* ixh */
		*value *= 3;
	else if (code == 0xc4840844)				/* ixw */
		*value *= 5;
	else
		return false;
	return true;
}

/* Get the constant that the instructions before @pc leave in r4. */
bool csky_frame_size(struct unwind_text *text, unsigned long pc, u32 *size)
{
	u32 steps[MAX_STEPS], code, written;
	unsigned int i, nr = 0;

	for (i = 0; i < MAX_DISTANCE; i++) {
		code = csky_previous(text, pc);
		pc -= csky_length(code);
		if (!csky_falls_through(pc, code, &written))
			break;
		if (!(written & BIT(CSKY_REG_L0)))
			continue;

		if (loads_r4(text, pc, code, size)) {
			while (nr--)
				if (!changes_r4(steps[nr], size))
					return false;
			return true;
		}
		if (nr == MAX_STEPS)
			break;
		steps[nr++] = code;
	}
	return false;
}
