// SPDX-License-Identifier: GPL-2.0
/*
 * Literal pools: the constants that lie among the code, and must not be decoded.
 *
 * A path runs into one after a call that does not return. In A32, most constants are harmless
 * or undefined. In Thumb, one in ten begins with what looks like a branch or a pop.
 */
#include "abi.h"

#define MAX_POOL_WORDS	32

/* Most are offsets, or addresses in a program that is not position-independent. */
static bool is_likely_literal(struct unwind_text *text, unsigned long addr)
{
	u32 word;

	return unwind_text_u32(text, addr, &word) && word + BIT(24) < BIT(25);
}

/* Whether the code may stop short of @pc. */
static bool follows_end(struct unwind_text *text, unsigned long pc)
{
	struct unwind_insn insn;
	struct arm_code code;

	if (!arm_fetch_before(text, pc, &code) ||
	    (code.bits == THUMB_NOP && !arm_fetch_before(text, code.pc, &code)))
		return false;
	arm_decode_code(&code, &insn);
	return insn.flow != UNWIND_FLOW_NEXT && insn.flow != UNWIND_FLOW_BRANCH;
}

/* Whether @pc is in a run of likely literals, which begins where the code may stop. */
bool thumb_is_literal(struct unwind_text *text, unsigned long pc)
{
	unsigned long addr = pc & ~3UL;
	unsigned int nr;

	for (nr = 0; nr < MAX_POOL_WORDS && is_likely_literal(text, addr); nr++, addr -= 4)
		if (follows_end(text, addr | ARM_THUMB_BIT))
			return true;
	return nr == MAX_POOL_WORDS;
}
