// SPDX-License-Identifier: GPL-2.0
/*
 * Reading MIPS16e code backwards, for the code unwinder: for a call, a prologue,
 * or a load that shows what follows to be data.
 */
#include <linux/minmax.h>
#include <linux/sizes.h>

#include "decode_mips16.h"

/* In bytes: how far back to look for any load of a constant, and for a certain one. */
#define FIRST_LOAD_REACH	512
#define POOL_REACH		SZ_4K
#define MAX_POOL_BYTES		256

bool unwind_mips16_follows_call(const struct unwind_isa *isa, struct unwind_text *text,
				unsigned long ra, unsigned long *callee)
{
	unsigned long addr = ra & ~1UL;
	struct m16 in;
	u16 op;

	*callee = 0;
	if (!unwind_text_u16(text, addr - 2, &op) || is_long(op))
		return false;
	if (is_jalr(op))
		return op & JR_COMPACT;
	if (fetch(text, addr - 6, &in) && major(in.op) == MIPS16e_jal_op && in.len == 4) {
		/* Unless that is the tail of something else, before a jalr. */
		if (!is_jalr(in.extra))
			*callee = jal_target(&in);
		return true;
	}
	return unwind_text_u16(text, addr - 4, &op) && is_jalr(op) && !(op & JR_COMPACT);
}

/* Return: the address of the constant that an instruction ending in @addr uses, or 0. */
static unsigned long constant_used(struct unwind_text *text, unsigned long addr, u16 op)
{
	struct m16 in = { .addr = addr, .op = op };
	u16 before = 0;

	if (major(op) != MIPS16e_lwpc_op)
		return 0;
	unwind_text_u16(text, addr - 2, &before);
	if (major(before) == MIPS16e_jal_op)
		return 0;
	if (major(before) == MIPS16e_extend_op) {
		in.addr -= 2;
		in.extra = before;
	}
	return pc_relative(&in);
}

/* The follower goes on past calls and computed jumps, though the program may not. */
static bool follows_gap(const struct unwind_isa *isa, struct unwind_text *text,
			unsigned long addr)
{
	unsigned long callee;
	u16 op;

	if (unwind_text_u16(text, addr - 2, &op) && is_jr(op))
		return (op & (JR_COMPACT | JR_RA)) == JR_COMPACT;
	if (unwind_text_u16(text, addr - 4, &op) && is_jr(op))
		return !(op & (JR_COMPACT | JR_RA));
	return unwind_mips16_follows_call(isa, text, addr, &callee);
}

/*
 * Constants come where the compiler knows that no path leads, as after a call
 * that never returns. As code, they would soon branch into another function.
 * They can be told only by the load that refers to the first of them.
 */
bool unwind_mips16_starts_pool(const struct unwind_isa *isa, struct unwind_text *text,
			       unsigned long addr)
{
	unsigned long reach = FIRST_LOAD_REACH, back, constant;
	u16 op;

	if (!unwind_text_u16(text, addr - 2, &op) ||
	    !(follows_gap(isa, text, addr) || (op == M16_NOP && follows_gap(isa, text, addr - 2))))
		return false;

	for (back = 2; back <= reach && unwind_text_u16(text, addr - back, &op); back += 2) {
		/* A little of a function may come before its SAVE. */
		if (is_save(op) && op & SVRS_RA)
			reach = min(reach, back + 4 * IDIOM_REACH);

		constant = constant_used(text, addr - back, op);
		if (constant == addr)
			return true;
		if (!constant || reach != FIRST_LOAD_REACH)
			continue;
		/* The nearest load tells whether there is a pool hereabouts. */
		if (constant - addr > MAX_POOL_BYTES)
			return false;
		reach = POOL_REACH;
	}
	return false;
}

static bool is_near(unsigned long a, unsigned long b)
{
	return a - b + SZ_4M < 2 * SZ_4M;
}

/* Return: the start of an instruction that grows the stack and ends in @addr. */
static unsigned long grows_stack(struct unwind_text *text, unsigned long addr, u16 op)
{
	struct m16 before;

	if (!is_save(op) && !is_adjsp(op))
		return 0;
	if (fetch(text, addr - 2, &before) && before.len == 4) {
		if (before.op == op)
			return is_save(op) || before.extra & 0x10 ? addr - 2 : 0;
		if (is_near(jal_target(&before), addr))
			return 0;
	}
	return op & 0x80 ? addr : 0;
}

/* Whether @addr may be part of a constant, the address of something nearby. */
static bool may_be_pointer(struct unwind_text *text, unsigned long addr)
{
	u32 word;

	return unwind_text_u32(text, addr & ~3UL, &word) && word >= SZ_4M && is_near(word, addr);
}

unsigned long unwind_mips16_find_prologue(const struct unwind_isa *isa,
					  struct unwind_text *text,
					  unsigned long pc, unsigned long limit)
{
	unsigned long addr = pc & ~1UL, found = 0, start;
	u16 op;

	while (addr >= 2 && addr - 2 >= (limit & ~1UL)) {
		addr -= 2;
		if (!unwind_text_u16(text, addr, &op))
			break;
		/* A large frame is built in steps: find the first. */
		if (found && (is_jr(op) || found - addr > 2 * IDIOM_REACH))
			break;
		start = grows_stack(text, addr, op);
		if (start && may_be_pointer(text, addr))
			return 0;
		if (start && is_save(op))
			return start | 1;
		if (start)
			found = start;
	}
	return found ? found | 1 : 0;
}
