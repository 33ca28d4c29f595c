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
#define ADD_PC_PC		0x008ff000	/* skips to a branch, or into an unrolled loop */
#define LDR_PC_PC		0x079ff100
#define LDR_PC_IP		0xe5bcf000	/* ends a PLT entry */
#define LDR_PC_LR		0xe5bef008	/* ends the first one, which has pushed lr */
#define LDR_PC_NEXT_WORD	0xe51ff004	/* a veneer */
#define THUMB_LDR_PC_NEXT_WORD	0xf8dff000
#define ADD_PC_IP_PC		0xe08cf00f
#define ADD_PC_PC_IP		0xe08ff00c
#define ADD_IP_IP_PC		0xe08cc00f
#define ADD_IP_PC_IP		0xe08fc00c
#define THUMB_ADD_IP_PC		0x44fc
#define LDR_IP_NEAR		0xe59fc000	/* with bit 2, one word further */
#define MOVT_IP			0xe340c000
#define THUMB_MOVT_IP		0xf2c00c00
#define THUMB_ORR_LR_1		0xf0400e01

static void tail_call(struct unwind_insn *insn)
{
	insn->flow = UNWIND_FLOW_TAIL_CALL;
	insn->reg = ARM_REG_LR;
}

static bool ends_stub(const struct arm_code *jump)
{
	if (arm_is_thumb(jump->pc))
		return jump->bits == THUMB_LDR_PC_NEXT_WORD;
	return jump->bits == LDR_PC_NEXT_WORD || (jump->bits & ~0xfff) == LDR_PC_IP;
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

static bool is_near(u32 addr, u32 table)
{
	return addr - table + MAX_CASE_DISTANCE < 2 * MAX_CASE_DISTANCE;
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
	return is_near(word, table) ? word : 0;
}

/* With a condition, the next instruction leads to the default. That is one case among others. */
bool a32_is_switch(const struct arm_code *code)
{
	return !arm_is_thumb(code->pc) && code->bits >> 28 <= ARM_ALWAYS &&
	       ((code->bits & 0x0ffff010) == ADD_PC_PC || (code->bits & 0x0ffffff0) == LDR_PC_PC);
}

static unsigned long case_by_pc(struct unwind_text *text, const struct arm_code *jump)
{
	unsigned long table = jump->pc + 2 * jump->len;
	u32 word;

	if ((jump->bits & 0x0ffff010) == ADD_PC_PC)
		return table;
	return unwind_text_u32(text, table, &word) && is_near(word, table) ? word : 0;
}

/* Return: the register that a bx jumps to, or %UNWIND_REG_NONE. */
static unsigned int bx_register(const struct arm_code *code)
{
	if (arm_is_thumb(code->pc))
		return code->bits >> 7 == 0x4700 >> 7 ? arm_bits(code->bits, 6, 3) :
							UNWIND_REG_NONE;
	return code->bits >> 4 == 0xe12fff1 ? arm_bits(code->bits, 3, 0) : UNWIND_REG_NONE;
}

/* ldr rt, [rn, #imm], but not of a slot */
static bool loads_pointer(const struct arm_code *code)
{
	return arm_is_thumb(code->pc) && code->bits >> 16 != 0xf8dd &&
	       (code->bits >> 11 == 0x0d || code->bits >> 20 == 0xf8d);
}

/* Step @code back, for as long as each instruction runs on into the next. */
static bool step_back(struct unwind_text *text, struct arm_code *code, struct unwind_insn *insn)
{
	if (!arm_fetch_before(text, code->pc, code))
		return false;
	arm_decode_code(code, insn);
	return insn->flow == UNWIND_FLOW_NEXT || insn->flow == UNWIND_FLOW_BRANCH;
}

/* Once lr is saved, a computed goto may use it. A label has no Thumb bit until that is set. */
static bool has_label_in_lr(struct unwind_text *text, struct arm_code code)
{
	struct unwind_insn insn __uninitialized;
	unsigned int nr;

	for (nr = 0; nr < MAX_LOOK_BACK && arm_is_thumb(code.pc); nr++)
		if (!step_back(text, &code, &insn) || arm_writes(&insn, ARM_REG_LR))
			break;
	return arm_is_thumb(code.pc) && (code.bits & 0xfff0ffff) == THUMB_ORR_LR_1;
}

/* It is one if the code has popped lr, or if it has loaded @reg and set no Thumb bit in that. */
static bool is_tail_call(struct unwind_text *text, struct arm_code code, unsigned int reg)
{
	struct unwind_insn insn __uninitialized;
	bool is_computed = false;
	unsigned int nr;

	for (nr = 0; nr < MAX_LOOK_BACK && step_back(text, &code, &insn); nr++) {
		if (arm_writes(&insn, ARM_REG_LR) && arm_writes(&insn, ARM_REG_SP))
			return true;
		if (!is_computed && arm_writes(&insn, reg) && loads_pointer(&code))
			return true;
		is_computed |= arm_writes(&insn, reg);
	}
	return false;
}

static bool puts_constant_in_ip(const struct arm_code *code)
{
	if (arm_is_thumb(code->pc))
		return (code->bits & 0xfbf08f00) == THUMB_MOVT_IP;
	return (code->bits & ~4) == LDR_IP_NEAR || (code->bits & 0xfff0f000) == MOVT_IP;
}

static bool adds_pc_to_ip(const struct arm_code *code)
{
	if (arm_is_thumb(code->pc))
		return code->bits == THUMB_ADD_IP_PC;
	return code->bits == ADD_IP_IP_PC || code->bits == ADD_IP_PC_IP;
}

/* A linker's veneer puts an address or an offset in ip, may add the pc, and jumps. */
static bool ends_veneer(struct unwind_text *text, struct arm_code code)
{
	struct unwind_insn insn __uninitialized;

	if (bx_register(&code) != ARM_REG_IP &&
	    (arm_is_thumb(code.pc) || (code.bits != ADD_PC_IP_PC && code.bits != ADD_PC_PC_IP)))
		return false;
	if (!step_back(text, &code, &insn) ||
	    (adds_pc_to_ip(&code) && !step_back(text, &code, &insn)))
		return false;
	return puts_constant_in_ip(&code);
}

/* @insn is an indirect jump, or a return through lr. */
void arm_refine_jump(struct unwind_text *text, const struct arm_code *jump,
		     struct unwind_insn *insn)
{
	unsigned int reg = bx_register(jump);
	u32 bits = jump->bits;

	if (arm_is_thumb(jump->pc) && (bits & ~0x1f) == TBB_PC) {
		insn->target = first_case(text, jump->pc + jump->len, bits & BIT(4) ? 2 : 1);
	} else if (ends_stub(jump) || ends_veneer(text, *jump)) {
		tail_call(insn);
	} else if (a32_is_switch(jump)) {
		insn->target = case_by_pc(text, jump);
	} else if (!arm_is_thumb(jump->pc) && bits == LDR_PC_LR) {
		unwind_insn_clear(insn);
		arm_pop_lr(insn);
		tail_call(insn);
	} else {
		insn->target = case_in_words(text, jump);
		if (insn->target || (reg == ARM_REG_LR && has_label_in_lr(text, *jump)))
			insn->flow = UNWIND_FLOW_INDIRECT;
		else if (reg < ARM_REG_LR && is_tail_call(text, *jump, reg))
			tail_call(insn);
	}
}
