// SPDX-License-Identifier: GPL-2.0
/*
 * C-SKY's part in unwinding user stacks by reading the code: signal frames.
 */
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <asm/unwind_code.h>
#include <asm/vdso.h>

#define SITE_SIGRETURN	UNWIND_SITE_ARCH
/* A movi and a trap; a task in the system call has its pc after both. */
#define SIGRETURN_SIZE	8

/* By address: the vDSO is often not resident until a handler returns. */
static unsigned int classify(struct unwind_walk *walk, struct unwind_text *text,
			     unsigned long pc, bool interrupted)
{
	void __user *sigreturn = VDSO_SYMBOL(current->mm->context.vdso,
					     rt_sigreturn);

	if (pc - (unsigned long)sigreturn <= (interrupted ? SIGRETURN_SIZE : 0))
		return SITE_SIGRETURN;
	if (unwind_code_is_uretprobe(pc))
		return UNWIND_SITE_HIDDEN;
	return UNWIND_SITE_CODE;
}

static enum unwind_end cross_signal(struct unwind_walk *walk, unsigned int site)
{
	unsigned long saved = csky_sigframe_regs(walk->frame.regs[CSKY_REG_SP]);
	struct pt_regs regs;

	if (!unwind_read_block(&walk->reader, saved, &regs,
			       CSKY_UNWIND_REGS_SIZE))
		return UNWIND_END_NO_STACK;
	csky_frame_from_regs(&walk->frame, &regs);
	return UNWIND_END_NONE;
}

static const struct unwind_walk_ops user_ops = {
	.classify	= classify,
	.cross		= cross_signal,
	.reveal		= unwind_code_reveal_uretprobe,
};

void csky_unwind_user(struct perf_callchain_entry_ctx *entry,
		      struct pt_regs *regs)
{
	struct unwind_walk walk __uninitialized;

	walk.isa = &unwind_isa_csky;
	walk.ops = &user_ops;
	csky_frame_from_regs(&walk.frame, regs);
	unwind_code_leave_xol(&walk.frame);
	unwind_code_perf_user(entry, &walk);
}
