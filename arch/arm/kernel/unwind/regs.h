/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starting a frame from saved registers, for user and kernel stacks alike.
 */
#ifndef _ARM_UNWIND_REGS_H
#define _ARM_UNWIND_REGS_H

#include <asm/ptrace.h>
#include <unwind_walk.h>

#include "isa.h"

/* Its place in a pt_regs, after the others. */
#define ARM_REG_CPSR	16

/* Part of a conditional epilogue, which no rule describes. */
#define ARM_SITE_BY_FLAGS	(UNWIND_SITE_ARCH + 1)

/* @saved has the registers from r0 to the cpsr, and must last as long as @frame. */
static inline void arm_unwind_from_regs(struct unwind_frame *frame, const unsigned long *saved)
{
	frame->pc = saved[ARM_REG_PC] | (saved[ARM_REG_CPSR] & PSR_T_BIT) / PSR_T_BIT;
	frame->interrupted = true;
	frame->saved = saved;
	frame->in_saved = BIT(ARM_REG_PC) - 1;
	frame->known = 0;
	unwind_frame_set(frame, ARM_REG_R7, saved[ARM_REG_R7]);
	unwind_frame_set(frame, ARM_REG_GO_G, saved[ARM_REG_GO_G]);
	unwind_frame_set(frame, ARM_REG_FP, saved[ARM_REG_FP]);
	unwind_frame_set(frame, ARM_REG_SP, saved[ARM_REG_SP]);
	unwind_frame_set(frame, ARM_REG_LR, saved[ARM_REG_LR]);
}

#endif /* _ARM_UNWIND_REGS_H */
