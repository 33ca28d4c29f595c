/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starting a frame from saved registers, for user and kernel stacks alike.
 */
#ifndef _CSKY_UNWIND_REGS_H
#define _CSKY_UNWIND_REGS_H

#include <asm/ptrace.h>
#include <unwind_walk.h>

#include "isa.h"

/* The unwinder reads only this much of a struct pt_regs. */
#define CSKY_UNWIND_REGS_SIZE	offsetofend(struct pt_regs, exregs)

#define CSKY_FIRST_EXREG	16

static inline void csky_frame_from_regs(struct unwind_frame *frame,
					struct pt_regs *regs)
{
	unsigned int i;

	frame->pc = regs->pc;
	frame->interrupted = true;
	frame->known = 0;
	unwind_frame_set(frame, CSKY_REG_SP, regs->usp);
	unwind_frame_set(frame, CSKY_REG_LR, regs->lr);
	unwind_frame_set(frame, 0, regs->a0);
	unwind_frame_set(frame, 1, regs->a1);
	unwind_frame_set(frame, 2, regs->a2);
	unwind_frame_set(frame, 3, regs->a3);
	for (i = 0; i < ARRAY_SIZE(regs->regs); i++)
		unwind_frame_set(frame, CSKY_REG_L0 + i, regs->regs[i]);
	for (i = 0; i < ARRAY_SIZE(regs->exregs); i++)
		unwind_frame_set(frame, CSKY_FIRST_EXREG + i, regs->exregs[i]);
}

#endif /* _CSKY_UNWIND_REGS_H */
