/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fields of a MIPS32 or MIPS64 instruction.
 */
#ifndef _MIPS_UNWIND_DECODE_WORD_H
#define _MIPS_UNWIND_DECODE_WORD_H

#include <linux/bits.h>

#include <asm/unwind_isa.h>
#include <uapi/asm/inst.h>

#define AT	MIPS_UNWIND_AT
#define T7	MIPS_UNWIND_T7
#define S2	MIPS_UNWIND_S2
#define T9	MIPS_UNWIND_T9
#define SP	MIPS_UNWIND_SP
#define FP	MIPS_UNWIND_FP
#define RA	MIPS_UNWIND_RA

#define FRAME_REGS	(BIT(MIPS_UNWIND_S1) | BIT(SP) | BIT(FP) | BIT(RA))
/* Where GCC and clang build the size of a large frame. */
#define SIZE_REGS	(BIT(AT) | BIT(3) | BIT(8) | BIT(12))
/* The lazy binding code saves the return address from t7, _mcount() from at. */
#define SAVED_REGS	(FRAME_REGS | BIT(T7) | BIT(AT))
/* Clang gets at the far end of a large frame through at. */
#define SLOT_BASES	(BIT(SP) | BIT(FP) | BIT(AT))

#define OPCODE(word)	((word) >> 26)
#define RS(word)	((word) >> 21 & 31)
#define RT(word)	((word) >> 16 & 31)
#define RD(word)	((word) >> 11 & 31)
#define FUNC(word)	((word) & 63)
#define SIMM(word)	((s16)(word))

static inline unsigned long jump_target(unsigned long pc, u32 word)
{
	return ((pc + 4) & ~0x0fffffffUL) | (word << 6) >> 4;
}

static inline bool is_move(u32 word, unsigned int to, unsigned int from)
{
	return (word & ~63) == (from << 21 | to << 11) &&
	       (FUNC(word) == or_op || FUNC(word) == addu_op ||
		FUNC(word) == daddu_op);
}

static inline bool comes_after_move(struct unwind_text *text, unsigned long pc,
				    unsigned int to, unsigned int from)
{
	u32 word;

	return unwind_text_u32(text, pc - 4, &word) && is_move(word, to, from);
}

#endif /* _MIPS_UNWIND_DECODE_WORD_H */
