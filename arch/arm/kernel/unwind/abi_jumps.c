// SPDX-License-Identifier: GPL-2.0
/*
 * What a jump to a computed address is: a return, a tail call, or a switch whose table
 * lies in the code after it.
 */
#include <linux/minmax.h>
#include <linux/sizes.h>

#include "abi.h"

#define MAX_CASES		512
#define MAX_CASE_DISTANCE	SZ_256K
#define MAX_LOOK_BACK		12

#define TBB_PC			0xe8dff000	/* with bit 4, tbh */
#define ADD_PC_PC		0xe08ff000	/* skips into an unrolled loop */
#define LDR_PC_IP		0xe5bcf000	/* ends a PLT entry */
#define LDR_PC_LR		0xe5bef008	/* ends the first one, which has pushed lr */
#define LDR_PC_NEXT_WORD	0xe51ff004	/* a veneer */
#define THUMB_LDR_PC_NEXT_WORD	0xf8dff000

static void tail_call(struct unwind_insn *insn)
{
	insn->flow = UNWIND_FLOW_TAIL_CALL;
	insn->reg = ARM_REG_LR;
}

/* The table of a tbb or tbh ends where its first case begins. */
static unsigned long first_case(struct unwind_text *text, unsigned long table, unsigned int size)
{
	unsigned int at, end = MAX_CASES * size, first = ~0U;
	u16 half;

	for (at = 0; at < min(end, first); at += size) {
		if (!unwind_text_u16(text, table - ARM_THUMB_BIT + (at & ~1), &half))
			return 0;
		if (size == 1)
			half = at & 1 ? half >> 8 : half & 0xff;
		/* A byte of padding is 0. */
		if (2 * half > at)
			first = min(first, 2U * half);
	}
	return first == ~0U ? 0 : table + first;
}

/* ldr rt, [rn, rm, lsl #2] */
static bool loads_from_table(const struct arm_code *code)
{
	if (arm_is_thumb(code->pc))
		return (code->bits & 0xfff00ff0) == 0xf8500020;
	return (code->bits & 0xfff00ff0) == 0xe7900100;
}

/* adr */
static bool points_after(const struct arm_code *code)
{
	if (arm_is_thumb(code->pc))
		return code->bits >> 11 == 0x14 || (code->bits & 0xfffff0f0) == 0xf20f0000;
	return (code->bits & 0xffff0ff0) == 0xe28f0000;
}

/* Return: a case, if the code just before @jump reads a table of words that follows it; or 0. */
static unsigned long case_in_words(struct unwind_text *text, const struct arm_code *jump)
{
	unsigned long table = (jump->pc + jump->len + 2) & ~3UL;
	struct arm_code code = *jump;
	unsigned int nr = 0;
	u32 word;

	while (!loads_from_table(&code))
		if (nr++ == 2 || !arm_fetch_before(text, code.pc, &code))
			return 0;
	if (!arm_fetch_before(text, code.pc, &code) || !points_after(&code) ||
	    !unwind_text_u32(text, table, &word))
		return 0;
	/* Unless the load is the jump, it is an offset. */
	if (nr)
		word += table;
	return word - table + MAX_CASE_DISTANCE < 2 * MAX_CASE_DISTANCE ? word : 0;
}

/* Return: the register that a bx jumps to, or %UNWIND_REG_NONE. */
static unsigned int bx_register(const struct arm_code *code)
{
	if (arm_is_thumb(code->pc))
		return code->bits >> 7 == 0x4700 >> 7 ? arm_bits(code->bits, 6, 3) :
							UNWIND_REG_NONE;
	return code->bits >> 4 == 0xe12fff1 ? arm_bits(code->bits, 3, 0) : UNWIND_REG_NONE;
}

/* orr rd, rn, #1 */
static bool sets_thumb_bit(const struct arm_code *code)
{
	return arm_is_thumb(code->pc) && (code->bits & 0xfff0f0ff) == 0xf0400001;
}

/* ldr rt, [rn, #imm] */
static bool loads_pointer(const struct arm_code *code)
{
	return arm_is_thumb(code->pc) &&
	       (code->bits >> 11 == 0x0d || (code->bits & 0xfff00000) == 0xf8d00000) &&
	       arm_bits(code->bits, 19, 16) != ARM_REG_SP;
}

/*
 * A function with no frame may end in a call through a pointer, which looks like a computed
 * goto. But the address of a label has no Thumb bit until the code sets it.
 */
static void refine_bx(struct unwind_text *text, const struct arm_code *jump, unsigned int reg,
		      struct unwind_insn *insn)
{
	struct arm_code code = *jump;
	struct unwind_insn before;
	bool is_set = false;
	unsigned int nr;

	for (nr = 0; nr < MAX_LOOK_BACK && arm_fetch_before(text, code.pc, &code); nr++) {
		arm_decode_code(&code, &before);
		if (before.flow != UNWIND_FLOW_NEXT && before.flow != UNWIND_FLOW_BRANCH)
			return;
		if (!is_set && arm_writes(&before, reg)) {
			if (reg == ARM_REG_LR) {
				if (sets_thumb_bit(&code))
					insn->flow = UNWIND_FLOW_INDIRECT;
				return;
			}
			if (loads_pointer(&code))
				break;
			is_set = true;
		}
		/* It has restored lr, as it would only on its way out. */
		if (reg != ARM_REG_LR && arm_writes(&before, ARM_REG_LR) &&
		    arm_writes(&before, ARM_REG_SP))
			break;
	}
	if (nr < MAX_LOOK_BACK && reg != ARM_REG_LR && !text->missed)
		tail_call(insn);
}

/* @insn is an indirect jump, or a return through lr. */
void arm_refine_jump(struct unwind_text *text, const struct arm_code *jump,
		     struct unwind_insn *insn)
{
	unsigned int reg = bx_register(jump);
	u32 bits = jump->bits;

	if (arm_is_thumb(jump->pc) && (bits & ~0x1f) == TBB_PC) {
		insn->target = first_case(text, jump->pc + jump->len, bits & BIT(4) ? 2 : 1);
	} else if (arm_is_thumb(jump->pc) ? bits == THUMB_LDR_PC_NEXT_WORD :
					    bits == LDR_PC_NEXT_WORD || (bits & ~0xfff) == LDR_PC_IP) {
		tail_call(insn);
	} else if (!arm_is_thumb(jump->pc) && (bits & ~0xfff) == ADD_PC_PC) {
		insn->target = jump->pc + 2 * jump->len;
	} else if (!arm_is_thumb(jump->pc) && bits == LDR_PC_LR) {
		unwind_insn_clear(insn);
		arm_pop_lr(insn);
		tail_call(insn);
	} else {
		insn->target = case_in_words(text, jump);
		if (insn->target)
			insn->flow = UNWIND_FLOW_INDIRECT;
		else if (reg != UNWIND_REG_NONE)
			refine_bx(text, jump, reg, insn);
	}
}
