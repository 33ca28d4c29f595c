/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ARM_UNWIND_ABI_H
#define __ARM_UNWIND_ABI_H

#include "decode.h"

#define ARM_ALWAYS	0xe
#define THUMB_NOP	0xbf00
#define THUMB_PUSH_LR	0xb500
#define A32_PUSH_LR	0xe52de004

/**
 * struct arm_code - one instruction, not decoded
 * @pc: its address, with the Thumb bit
 * @bits: as the decoders take them
 * @len: its size
 */
struct arm_code {
	unsigned long pc;
	u32 bits;
	unsigned int len;
};

static inline bool arm_is_thumb(unsigned long pc)
{
	return pc & ARM_THUMB_BIT;
}

static inline bool thumb_starts_long(u16 half)
{
	return half >= 0xe800;
}

static inline bool thumb_is_it(u32 bits)
{
	return bits >> 8 == 0xbf && bits & 0xf;
}

/* Most literals are offsets, or addresses in a program that is not position-independent. */
static inline bool thumb_may_top_literal(u16 half)
{
	return (u16)(half + 0x100) < 0x200;
}

static inline bool arm_writes(const struct unwind_insn *insn, unsigned int reg)
{
	const struct unwind_op *op;

	for (op = insn->ops; op < insn->ops + insn->nr_ops; op++)
		if (op->reg == reg && op->kind != UNWIND_OP_STORE)
			return true;
	return insn->clobbers & BIT(reg);
}

static inline void arm_pop_lr(struct unwind_insn *insn)
{
	arm_access(insn, true, BIT(ARM_REG_LR), ARM_REG_SP, sizeof(u32), ARM_WRITE_BACK);
}

bool arm_fetch(struct unwind_text *text, unsigned long pc, struct arm_code *code);
bool arm_fetch_before(struct unwind_text *text, unsigned long pc, struct arm_code *code);
bool thumb_is_boundary(struct unwind_text *text, unsigned long pc);
void arm_decode_code(const struct arm_code *code, struct unwind_insn *insn);
bool arm_follows_call(const struct unwind_isa *isa, struct unwind_text *text, unsigned long ra,
		      unsigned long *callee);

bool arm_decode_conditional(struct unwind_text *text, const struct arm_code *first,
			    struct unwind_insn *insn);
bool a32_is_switch(const struct arm_code *code);
void arm_refine_jump(struct unwind_text *text, const struct arm_code *jump,
		     struct unwind_insn *insn);
bool thumb_is_loaded(struct unwind_text *text, unsigned long pc);
bool thumb_is_in_pool(struct unwind_text *text, const struct arm_code *code);
bool arm_switches_stack(const struct unwind_isa *isa, struct unwind_text *text, unsigned long pc);
bool arm_resumes(struct unwind_text *text, const struct arm_code *code);
unsigned long arm_skim(struct unwind_text *text, unsigned long pc, unsigned long stop,
		       u32 *clobbers);
void arm_refine_frame_setup(struct unwind_text *text, unsigned long pc, struct unwind_insn *insn);
unsigned long arm_find_prologue(const struct unwind_isa *isa, struct unwind_text *text,
				unsigned long pc, unsigned long limit);

#endif /* __ARM_UNWIND_ABI_H */
