// SPDX-License-Identifier: GPL-2.0
/*
 * Literal pools: the constants that lie among C-SKY code, and must not be decoded.
 */
#include <linux/minmax.h>

#include "abi.h"

/* The assembler places a pool within the reach of a short lrw. */
#define LITERAL_REACH		1024

#define NOP16			0x6c03

static bool loads_literal(u32 code)
{
	return code >> 10 == 0x04 || csky_is_imm16(code, CSKY_LRW) ||
	       csky_is_imm16(code, CSKY_JSRI) || csky_is_imm16(code, CSKY_JMPI);
}

/*
 * Either half of a small literal may look like a far lrw, and would make a pool
 * of the code that it points at. Count only one that is unlikely to be such a half.
 */
static bool is_sure_far_lrw(unsigned long pc, u16 half, u16 next)
{
	return csky_is_far_lrw(half) && (pc % 4 ? half >= 0x100 : (u16)(next + 0x400) >= 0x800);
}

/*
 * If an earlier instruction loads the word at @literal, return the end of its
 * pool, as far as the loads in between show it. Otherwise return 0.
 */
static unsigned long pool_end(struct unwind_text *text, unsigned long literal)
{
	unsigned long pc = literal, end = 0, addr;
	u16 half, next = 0;
	bool loads;
	u32 code;

	while (literal - pc < LITERAL_REACH) {
		pc -= 2;
		if (!unwind_text_u16(text, pc, &half))
			break;
		code = csky_is_long(half) ? (u32)half << 16 | next : half;
		loads = loads_literal(code) || is_sure_far_lrw(pc, half, next);
		next = half;
		if (!loads || !csky_is_boundary(text, pc))
			continue;

		addr = csky_literal_address(pc, code);
		if (addr - literal >= LITERAL_REACH)
			continue;
		end = max(end, addr + 4);
		if (addr == literal)
			return end;
	}
	return 0;
}

/* Most literals are small offsets, or addresses in the same image. */
static bool is_likely_literal(u32 word, unsigned long pc)
{
	return (u32)(word + BIT(26)) < BIT(27) || (word ^ pc) >> 24 == 0;
}

/**
 * csky_is_literal - whether an apparent instruction is data in a literal pool
 * @text: the code
 * @pc: its address
 *
 * A path runs into a pool after a call that does not return. A word is data if an
 * earlier instruction loads it. That search is slow, so make it only for a word that
 * looks like a literal and follows a call or another such word.
 *
 * Return: true if it is data.
 */
bool csky_is_literal(struct unwind_text *text, unsigned long pc)
{
	u32 word, before;

	if (!unwind_text_u32(text, pc, &word) || !is_likely_literal(word, pc) ||
	    !unwind_text_u32(text, pc - 4, &word))
		return false;

	before = csky_previous(text, pc);
	if (before == NOP16)
		before = csky_previous(text, pc - 2);
	return (csky_is_call(before) || is_likely_literal(word, pc)) &&
	       pool_end(text, pc);
}

/* The end of the literal pool that starts at @pc, or @pc if none does. */
unsigned long csky_skip_pool(struct unwind_text *text, unsigned long pc)
{
	unsigned long start = pc + pc % 4;
	u16 padding;
	u32 word;

	if (start != pc && (!unwind_text_u16(text, pc, &padding) || padding))
		return pc;
	if (!unwind_text_u32(text, start, &word) || !is_likely_literal(word, pc))
		return pc;
	return pool_end(text, start) ?: pc;
}
