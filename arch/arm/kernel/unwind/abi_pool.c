// SPDX-License-Identifier: GPL-2.0
/*
 * Literal pools: the constants that lie among the code, and must not be decoded.
 *
 * A path runs into one after a call that does not return. In A32, most constants are harmless
 * or undefined. In Thumb, one in ten begins with what looks like a branch or a pop.
 */
#include "abi.h"

#define MAX_POOL_WORDS	32
#define LITERAL_REACH	4096

static bool is_likely_literal(struct unwind_text *text, unsigned long addr)
{
	u16 half;

	return unwind_text_u16(text, addr + sizeof(half), &half) && thumb_may_top_literal(half);
}

/* Whether the code may stop short of @pc. */
static bool follows_end(struct unwind_text *text, unsigned long pc)
{
	struct unwind_insn insn __uninitialized;
	struct arm_code code;

	if (!arm_fetch_before(text, pc, &code) ||
	    (code.bits == THUMB_NOP && !arm_fetch_before(text, code.pc, &code)))
		return false;
	arm_decode_code(&code, &insn);
	return insn.flow != UNWIND_FLOW_NEXT && insn.flow != UNWIND_FLOW_BRANCH;
}

/* Whether @pc is in a run of likely literals, which begins where the code may stop. */
static bool is_in_run(struct unwind_text *text, unsigned long pc)
{
	unsigned long addr = pc & ~3UL;
	unsigned int nr;

	for (nr = 0; nr < MAX_POOL_WORDS && is_likely_literal(text, addr); nr++, addr -= 4)
		if (follows_end(text, addr | ARM_THUMB_BIT))
			return true;
	return nr == MAX_POOL_WORDS;
}

/* Whether @pc is in a likely literal that an earlier instruction loads. This is slow. */
bool thumb_is_loaded(struct unwind_text *text, unsigned long pc)
{
	unsigned long literal = pc & ~3UL, at;
	u16 half, next = 0;

	if (!is_likely_literal(text, literal))
		return false;
	for (at = literal - 2; literal - at <= LITERAL_REACH && unwind_text_u16(text, at, &half);
	     at -= 2, next = half) {
		unsigned long offset = literal - ((at + 4) & ~3UL);

		if (half >> 11 == 0x09 ? (half & 0xff) * 4 == offset :
					 half == 0xf8df && (next & 0xfff) == offset)
			return true;
	}
	return false;
}

/*
 * Whether a path has run into a pool. A long instruction that fills a word often looks like
 * a literal, so that is let pass. The next word will tell.
 */
bool thumb_is_in_pool(struct unwind_text *text, const struct arm_code *code)
{
	u16 top;

	if (code->len != (code->pc & 2 ? sizeof(u32) : sizeof(u16)) || !is_in_run(text, code->pc))
		return false;
	/* A function begins where the code may stop too, and a linker pads code with zeros. */
	if (code->bits >> 9 == THUMB_PUSH_LR >> 9 ||
	    (unwind_text_u16(text, (code->pc & ~3UL) + sizeof(top), &top) && !top))
		return thumb_is_loaded(text, code->pc);
	return true;
}
