// SPDX-License-Identifier: GPL-2.0
/*
 * Reading C-SKY ABIv2 code backwards: for the call before a return address,
 * for a prologue, and for the load that shows a word to be a literal.
 */
#include <linux/minmax.h>

#include "decode.h"

/* The assembler places a pool before a short lrw would lose sight of it. */
#define LITERAL_REACH		1024
/* Longer runs of halfwords that could each start an instruction are data. */
#define MAX_AMBIGUOUS_HALVES	32
/* How far the scheduler may move the parts of a prologue apart. */
#define MAX_PROLOGUE_GAP	32
#define MAX_PROLOGUE_INSNS	96

#define NOP16			0x6c03
#define PUSH_LR			0x14d0
#define ADDU_GB_T1		0xc5bc003c

/*
 * No Linux CPU has a coprocessor, so what looks like the start of one of its
 * instructions is the end of a negative offset or literal.
 */
static bool may_start_long(u16 half)
{
	return csky_is_long(half) && half >> 10 != CSKY_COPROCESSOR;
}

/*
 * A halfword that cannot start a long instruction ends an instruction. From
 * the nearest one, the halfwords up to @pc must pair up.
 */
static bool is_boundary(struct unwind_text *text, unsigned long pc)
{
	unsigned int run;
	u16 half;

	for (run = 0; run < MAX_AMBIGUOUS_HALVES; run++) {
		pc -= 2;
		if (!unwind_text_u16(text, pc, &half) || !may_start_long(half))
			return run % 2 == 0;
	}
	return false;
}

/* The instruction that ends at @pc, or 0, which is bkpt, if there is none. */
u32 csky_previous(struct unwind_text *text, unsigned long pc)
{
	unsigned int len = is_boundary(text, pc - 2) ? 2 : 4;
	u32 code;

	if (!csky_fetch(text, pc - len, &code) || csky_length(code) != len)
		return 0;
	return code;
}

static bool is_call(u32 code)
{
	return code >> 26 == CSKY_BSR || (code & ~0x3c) == 0x7bc1 ||
	       csky_is_imm16(code, CSKY_JSR) || csky_is_imm16(code, CSKY_JSRI);
}

bool csky_follows_call(const struct unwind_isa *isa, struct unwind_text *text,
		       unsigned long ra, unsigned long *callee)
{
	u32 code = csky_previous(text, ra);

	*callee = code >> 26 == CSKY_BSR ? csky_target(ra - 4, code, 26) : 0;
	return is_call(code);
}

static bool loads_literal(u32 code)
{
	return code >> 10 == 0x04 || csky_is_imm16(code, CSKY_LRW) ||
	       csky_is_imm16(code, CSKY_JSRI) || csky_is_imm16(code, CSKY_JMPI);
}

/* If an earlier instruction loads the word at @literal, where its pool ends. */
static unsigned long pool_end(struct unwind_text *text, unsigned long literal)
{
	unsigned long pc = literal, end = 0, addr;
	u16 half, next = 0;
	u32 code;

	while (literal - pc < LITERAL_REACH) {
		pc -= 2;
		if (!unwind_text_u16(text, pc, &half))
			break;
		code = csky_is_long(half) ? (u32)half << 16 | next : half;
		next = half;
		if (!loads_literal(code) || !is_boundary(text, pc))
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
	return word + BIT(26) < BIT(27) || (word ^ pc) >> 24 == 0;
}

/**
 * csky_is_literal - whether an apparent instruction is data in a literal pool
 * @text: the code
 * @pc: its address
 *
 * A path runs into a pool after a call that does not return. The proof is an
 * instruction that loads the word, but the search for it is long, and so is
 * made only for a likely word that comes after a call or another such word.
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
	return (is_call(before) || is_likely_literal(word, pc)) &&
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

static bool is_push(u32 code)
{
	return code >> 5 == 0x14c0 >> 5 || csky_is_imm16(code, CSKY_PUSH);
}

/* subi sp, sp, n */
static bool lowers_sp(u32 code)
{
	return (code & ~0x31f) == 0x1420 || code >> 12 == 0xe5ce1;
}

static bool saves_lr(u32 code)
{
	return is_push(code) ? code & CSKY_LIST_LR : code >> 12 == 0xddee2;
}

/* st.w r8, (sp, n) or stm ry-rz, (sp) */
static bool may_save_fp(u32 code)
{
	return code >> 12 == 0xdd0e2 || (code & 0xfc1fffe0) == 0xd40e1c20;
}

/*
 * r8 becomes a frame pointer between its save and the allocation of the locals.
 * A later copy of sp is only the address of a local.
 */
bool csky_sp_is_at_saves(struct unwind_text *text, unsigned long pc)
{
	unsigned int i;
	u32 code;

	for (i = 0; i < MAX_PROLOGUE_GAP; i++) {
		code = csky_previous(text, pc);
		if (is_push(code) || may_save_fp(code))
			return true;
		if (!code || lowers_sp(code) || is_call(code))
			break;
		pc -= csky_length(code);
	}
	return false;
}

/**
 * csky_ends_profiler_push - recognise the push before a call to _mcount
 * @text: the code
 * @pc: an address
 *
 * The callee pops what this pushes. Unlike a function's own push, it comes
 * straight after a prologue.
 *
 * Return: true if such a push ends at @pc.
 */
bool csky_ends_profiler_push(struct unwind_text *text, unsigned long pc)
{
	u32 code;

	if (csky_previous(text, pc) != PUSH_LR)
		return false;
	code = csky_previous(text, pc - 2);
	return is_push(code) || saves_lr(code) || lowers_sp(code) ||
	       code == CSKY_MOV_FP_SP || code == ADDU_GB_T1;
}

/*
 * The first change to sp in the straight code that ends with the save at @pc.
 * A function with variable arguments spills them before it saves registers.
 */
static unsigned long start_of_saves(struct unwind_text *text, unsigned long pc,
				    u32 code)
{
	unsigned int i, last = 0;
	unsigned long start = 0;
	u32 written;

	for (i = 0; i < MAX_PROLOGUE_INSNS && i - last < MAX_PROLOGUE_GAP; i++) {
		if (!csky_is_straight(text, pc, code, &written))
			break;
		if (is_push(code) || lowers_sp(code)) {
			if (csky_is_literal(text, pc))
				break;
			start = pc;
			last = i;
		}
		code = csky_previous(text, pc);
		pc -= csky_length(code);
	}
	return start;
}

unsigned long csky_find_prologue(const struct unwind_isa *isa,
				 struct unwind_text *text, unsigned long pc,
				 unsigned long limit)
{
	unsigned long start;
	u32 code;

	while (pc >= limit + 2) {
		pc -= 2;
		if (!csky_fetch(text, pc, &code))
			break;
		if (!(is_push(code) || saves_lr(code)) || !is_boundary(text, pc) ||
		    csky_ends_profiler_push(text, pc + 2))
			continue;
		/* With no change to sp, it is a spill of lr as a temporary. */
		start = start_of_saves(text, pc, code);
		if (start)
			return start;
	}
	return 0;
}
