// SPDX-License-Identifier: GPL-2.0
/*
 * User callchains on C-SKY, by the code unwinder.
 */
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <asm/unwind_code.h>
#include <asm/vdso.h>

#include "abi.h"
#include "regs.h"

#define SITE_SIGRETURN	UNWIND_SITE_ARCH
/* A movi and a trap; a task in the system call has its pc after both. */
#define SIGRETURN_SIZE	8

/* The offset of the return address in glibc's _start(), without and with PIC */
#define START_RETURN		0x18
#define START_RETURN_PIC	0x34

static bool is_program_start(struct unwind_text *text, unsigned long pc)
{
	/* subi sp, 8; movi lr, 0; ld.w a1, (sp, 8); addi a2, sp, 12 */
	static const u16 start[] = { 0x1422, 0xea0f, 0x0000, 0x9822, 0x1a03 };
	unsigned int i;
	u16 half;

	for (i = 0; i < ARRAY_SIZE(start); i++)
		if (!unwind_text_u16(text, pc + 2 * i, &half) || half != start[i])
			return false;
	return true;
}

/*
 * Recognise the signal trampoline by its address. Its code may be unreadable,
 * as the vDSO page is often not faulted in until a handler first returns.
 */
static unsigned int csky_user_classify(struct unwind_walk *walk, struct unwind_text *text,
				       unsigned long pc, bool interrupted)
{
	void __user *sigreturn = VDSO_SYMBOL(current->mm->context.vdso,
					     rt_sigreturn);

	if (pc - (unsigned long)sigreturn <= (interrupted ? SIGRETURN_SIZE : 0))
		return SITE_SIGRETURN;
	if (unwind_code_is_uretprobe(pc))
		return UNWIND_SITE_HIDDEN;
	if (!interrupted && (is_program_start(text, pc - START_RETURN) ||
			     is_program_start(text, pc - START_RETURN_PIC)))
		return UNWIND_SITE_OUTERMOST;
	return UNWIND_SITE_CODE;
}

static enum unwind_end csky_cross_signal(struct unwind_walk *walk, unsigned int site)
{
	unsigned long saved = csky_sigframe_regs(walk->frame.regs[CSKY_REG_SP]);
	struct pt_regs regs;

	if (!unwind_read_block(&walk->reader, saved, &regs,
			       CSKY_UNWIND_REGS_SIZE))
		return UNWIND_END_NO_STACK;
	csky_frame_from_regs(&walk->frame, &regs);
	return UNWIND_END_NONE;
}

/* Did the call that the link register follows go to the frame's pc? */
static bool csky_is_just_called(struct unwind_walk *walk)
{
	const struct unwind_frame *frame = &walk->frame;
	struct unwind_text text __uninitialized;
	unsigned long lr, callee;
	u32 code, literal;

	if (!frame->interrupted || !unwind_frame_get(frame, CSKY_REG_LR, &lr))
		return false;
	unwind_text_init(&text, &walk->reader);
	code = csky_previous(&text, lr);
	if (code >> 26 == CSKY_BSR)
		return csky_target(lr - 4, code, 26) == frame->pc;
	if (csky_is_imm16(code, CSKY_JSRI))
		return unwind_text_u32(&text, csky_literal_address(lr - 4, code), &literal) &&
		       literal == frame->pc;
	return csky_is_call(code) &&
	       unwind_frame_get(frame, csky_length(code) == 2 ? csky_bits(code, 5, 2) :
								csky_bits(code, 20, 16), &callee) &&
	       callee == frame->pc;
}

/*
 * A call to a null pointer, or to code that is not in memory, faults with no code
 * to read. The call itself shows that there is no frame yet.
 */
static bool csky_rule_at_entry(struct unwind_walk *walk, struct unwind_rule *rule)
{
	*rule = (struct unwind_rule) {
		.cfa.from = CSKY_REG_SP,
		.ra.from = CSKY_REG_LR,
		.fp = { { .from = CSKY_REG_FP }, { .from = UNWIND_FROM_NOWHERE } },
	};
	return csky_is_just_called(walk);
}

static bool csky_user_begin(struct unwind_walk *walk, struct pt_regs *regs)
{
	walk->isa = &unwind_isa_csky;
	csky_frame_from_regs(&walk->frame, regs);
	unwind_code_leave_xol(&walk->frame);
	return true;
}

static const struct unwind_walk_ops user_ops = {
	.begin		= csky_user_begin,
	.classify	= csky_user_classify,
	.cross		= csky_cross_signal,
	.reveal		= unwind_code_reveal_uretprobe,
	.fallback	= csky_rule_at_entry,
};

const struct unwind_walk_ops *arch_unwind_user_ops(struct pt_regs *regs)
{
	return &user_ops;
}

void csky_unwind_user(struct perf_callchain_entry_ctx *entry,
		      struct pt_regs *regs)
{
	unwind_code_perf_user(entry, regs, &user_ops);
}
