/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_CSKY_UNWIND_CODE_H
#define __ASM_CSKY_UNWIND_CODE_H

#include <linux/linkage.h>
#include <linux/unwind_code.h>
#include <linux/unwind_walk.h>
#include <asm/ptrace.h>
#include <asm/unwind_isa.h>

struct perf_callchain_entry_ctx;

/* The registers up to this one are all that a walk needs of a pt_regs. */
#define CSKY_UNWIND_REGS_SIZE	offsetofend(struct pt_regs, regs[9])

static inline void csky_frame_from_regs(struct unwind_frame *frame,
					struct pt_regs *regs)
{
	frame->pc = regs->pc;
	frame->interrupted = true;
	frame->known = 0;
	unwind_frame_set(frame, CSKY_REG_SP, regs->usp);
	unwind_frame_set(frame, CSKY_REG_LR, regs->lr);
	unwind_frame_set(frame, CSKY_REG_FP, frame_pointer(regs));
	unwind_frame_set(frame, CSKY_REG_T1,
			 regs->regs[CSKY_REG_T1 - CSKY_REG_L0]);
}

#define ARCH_UNWIND_INSN_ALIGN	2

static inline unsigned int arch_unwind_breakpoint_size(const u8 *code, unsigned int room,
						       bool user)
{
	return *(const u16 *)code == USR_BKPT ? sizeof(u16) : 0;
}

/* The start of the entry code, which ends at __switch_to(). */
asmlinkage void csky_pagefault(void);

unsigned long csky_sigframe_regs(unsigned long sp);

void csky_unwind_kernel(struct perf_callchain_entry_ctx *entry,
			struct pt_regs *regs);
void csky_unwind_user(struct perf_callchain_entry_ctx *entry,
		      struct pt_regs *regs);

#define arch_unwind_kretprobe_key(sp)	((void)(sp), NULL)

#endif /* __ASM_CSKY_UNWIND_CODE_H */
