// SPDX-License-Identifier: GPL-2.0
/*
 * Recognising the prologues of A32 and Thumb functions.
 */
#include "abi.h"

/* How far the scheduler may move the parts of a prologue apart. */
#define MAX_PROLOGUE_GAP	8

#define MOV_IP_SP		0xe1a0c00d

/* push {..., lr}; or str lr, [sp, #-n]!; or strd rt, lr, [sp, #-n]! */
static bool pushes_lr(const struct arm_code *code)
{
	u32 bits = code->bits;

	if ((bits & 0xffff4000) == 0xe92d4000)
		return true;
	if (!arm_is_thumb(code->pc))
		return bits >> 12 == 0xe52de;
	return bits >> 8 == 0xb5 || bits >> 8 == 0xf84ded || (bits & 0xffff0f00) == 0xe96d0e00;
}

/* It is followed by a call to the profiler, or by the pop that ftrace puts in its place. */
static bool is_profiler_push(const struct unwind_isa *isa, struct unwind_text *text,
			     const struct arm_code *push)
{
	struct unwind_insn next __uninitialized;

	return push->bits == (arm_is_thumb(push->pc) ? THUMB_PUSH_LR : A32_PUSH_LR) &&
	       unwind_decode(isa, text, push->pc + push->len, &next) && next.nr_ops &&
	       next.ops[next.nr_ops - 1].reg == ARM_REG_SP &&
	       next.ops[next.nr_ops - 1].imm == sizeof(u32);
}

/*
 * The first change to sp in the straight code that ends with the push at @pc. A function may
 * spill its arguments before that, or save its registers in two parts.
 */
static unsigned long start_of_saves(struct unwind_text *text, unsigned long pc)
{
	struct arm_code code = { .pc = pc };
	struct unwind_insn insn __uninitialized;
	unsigned int nr;

	for (nr = 0; nr < MAX_PROLOGUE_GAP && arm_fetch_before(text, code.pc, &code); nr++) {
		arm_decode_code(&code, &insn);
		if (insn.flow != UNWIND_FLOW_NEXT ||
		    (arm_is_thumb(pc) && thumb_is_in_pool(text, &code)))
			break;
		if (code.bits == MOV_IP_SP ||
		    (insn.nr_ops && insn.ops[0].kind == UNWIND_OP_ADD_IMM &&
		     insn.ops[0].reg == ARM_REG_SP && insn.ops[0].base == ARM_REG_SP &&
		     insn.ops[0].imm < 0))
			pc = code.pc;
	}
	return pc;
}

unsigned long arm_find_prologue(const struct unwind_isa *isa, struct unwind_text *text,
				unsigned long pc, unsigned long limit)
{
	unsigned int step = arm_is_thumb(pc) ? sizeof(u16) : sizeof(u32);
	struct arm_code code;

	while (pc >= limit + step) {
		pc -= step;
		if (!arm_fetch(text, pc, &code))
			break;
		if (pushes_lr(&code) && !is_profiler_push(isa, text, &code) &&
		    (!arm_is_thumb(pc) ||
		     (thumb_is_boundary(text, pc) && !thumb_is_loaded(text, pc))))
			return start_of_saves(text, pc);
	}
	return 0;
}
