/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_ARM_UNWIND_ISA_H
#define __ASM_ARM_UNWIND_ISA_H

#include <unwind_walk.h>

enum arm_unwind_reg {
	ARM_REG_R4	= 4,	/* clang realigns and restores sp through it */
	ARM_REG_R7	= 7,	/* Thumb's frame pointer */
	ARM_REG_R9	= 9,	/* some assembly's frame pointer */
	ARM_REG_GO_G	= 10,
	ARM_REG_FP	= 11,
	ARM_REG_IP	= 12,
	ARM_REG_SP	= 13,
	ARM_REG_LR	= 14,
	ARM_REG_PC	= 15,
};

/* Set in the address of Thumb code. */
#define ARM_THUMB_BIT	1

extern const struct unwind_isa unwind_isa_arm, unwind_isa_arm_r9;

bool arm_ends_goroutine(struct unwind_text *text, unsigned long ra);
bool arm_is_in_throw(struct unwind_text *text, unsigned long ra);
enum unwind_end arm_leave_throw(struct unwind_walk *walk);
unsigned long arm_jit_caller_sp(struct unwind_walk *walk, struct unwind_text *text);
bool arm_rule_below_hotspot(struct unwind_walk *walk, struct unwind_rule *rule);
enum unwind_end arm_leave_jit(struct unwind_walk *walk);
bool arm_frame_depends_on_flags(struct unwind_text *text, unsigned long pc);

#endif /* __ASM_ARM_UNWIND_ISA_H */
