// SPDX-License-Identifier: GPL-2.0
/*
 * Arm's part in unwinding user stacks by reading the code: signal frames, the start of a
 * program, the helpers in the vector page, and uprobes.
 */
#include <linux/stacktrace.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include <asm/unistd.h>
#include <asm/unwind_code.h>

#include "../signal.h"
#include "regs.h"

#define SITE_SIGRETURN		UNWIND_SITE_ARCH
#define SITE_THROW		(ARM_SITE_BY_FLAGS + 1)
#define SITE_JIT		(ARM_SITE_BY_FLAGS + 2)
/* What setup_frame() puts first, where a frame with siginfo has the signal's number. */
#define PLAIN_FRAME_MARK	0x5ac3c35a

#define MAX_ASSEMBLY_FRAME	4096
#define MAX_START_FRAME		32
#define MAX_START_BYTES		80

#define KUSER_CMPXCHG64		0xffff0f60
#define KUSER_MEMORY_BARRIER	0xffff0fa0
#define KUSER_END		0xffff1000

#define A32_MOV_R7		0xe3a07000
#define A32_SVC			0xef000000
#define A32_NOP			0xe320f000
#define A32_MOVS_R0_R4		0xe1b00004
#define A32_BNE			0x1a000000
#define A32_B			0xea000000
#define A32_BX_LR		0xe12fff1e
#define A32_MOV_PC_LR		0xe1a0f00e
#define A32_BLX_REG		0x012fff30
#define THUMB_MOVS_R7		0x2700
#define THUMB_MOV_W		0xf04f
#define THUMB_MOV_W_R7		0x0700
#define THUMB_SVC		0xdf00
#define THUMB_BLX_REG		0x4780

static bool is_sigreturn(unsigned long nr)
{
	return nr == __NR_sigreturn || nr == __NR_rt_sigreturn;
}

static bool is_a32_restorer(struct unwind_text *text, unsigned long at, bool interrupted)
{
	u32 insn;

	if (interrupted && unwind_text_u32(text, at, &insn) && insn == A32_SVC)
		at -= sizeof(insn);
	return unwind_text_u32(text, at, &insn) && is_sigreturn(insn ^ A32_MOV_R7) &&
	       unwind_text_u32(text, at + sizeof(insn), &insn) && insn == A32_SVC;
}

static bool is_thumb_restorer(struct unwind_text *text, unsigned long at, bool interrupted)
{
	u16 half;

	if (!unwind_text_u16(text, at, &half))
		return false;
	/* Go to the halfword that has the system call's number. */
	if (half == THUMB_MOV_W)
		at += sizeof(half);
	else if (interrupted && half == THUMB_SVC)
		at -= sizeof(half);
	return unwind_text_u16(text, at, &half) &&
	       (is_sigreturn(half ^ THUMB_MOVS_R7) || is_sigreturn(half ^ THUMB_MOV_W_R7)) &&
	       unwind_text_u16(text, at + sizeof(half), &half) && half == THUMB_SVC;
}

static bool clears_fp_and_lr(struct unwind_text *text, unsigned long pc)
{
	static const u16 a32[] = { 0xb000, 0xe3a0, 0xe000, 0xe3a0 };
	static const u16 thumb[] = { 0xf04f, 0x0b00, 0xf04f, 0x0e00 };
	const u16 *code = pc & 1 ? thumb : a32;
	unsigned int i;
	u16 half;

	for (i = 0; i < ARRAY_SIZE(a32); i++)
		if (!unwind_text_u16(text, (pc & ~1UL) + 2 * i, &half) || half != code[i])
			return false;
	return true;
}

/* Whether @ra follows the first call of glibc's, musl's or uClibc's _start(). */
static bool is_program_start(struct unwind_walk *walk, struct unwind_text *text, unsigned long ra)
{
	unsigned long at, sp, callee;

	/* The scan would cost too much at every return address. */
	if (!unwind_frame_get(&walk->frame, ARM_REG_SP, &sp) ||
	    current->mm->start_stack - sp > MAX_START_FRAME)
		return false;
	for (at = ra - sizeof(u32); ra - at < MAX_START_BYTES; at -= sizeof(u16)) {
		if (clears_fp_and_lr(text, at))
			return true;
		if (walk->isa->follows_call(walk->isa, text, at, &callee))
			break;
	}
	return false;
}

/* Where makecontext() has a function return to. The frame pointer there is its maker's. */
static bool ends_context(struct unwind_text *text, unsigned long ra)
{
	u32 insn;

	return unwind_text_u32(text, ra, &insn) && insn == A32_MOVS_R0_R4 &&
	       unwind_text_u32(text, ra + 4, &insn) && insn >> 24 == A32_BNE >> 24 &&
	       unwind_text_u32(text, ra + 8, &insn) && insn >> 24 == A32_B >> 24 &&
	       unwind_text_u32(text, ra - 4, &insn) && insn == A32_NOP;
}

static unsigned int classify(struct unwind_walk *walk, struct unwind_text *text,
			     unsigned long pc, bool interrupted)
{
	/* By address: that page is not mapped until a handler first returns. */
	if (pc - current->mm->context.sigpage < PAGE_SIZE)
		return SITE_SIGRETURN;
	if (unwind_code_is_uretprobe(pc))
		return UNWIND_SITE_HIDDEN;
	/* This depends on the frame, which does no harm: no site in generated code is kept. */
	if (pc == walk->frame.pc && arm_jit_caller_sp(walk, text))
		return SITE_JIT;
	if (pc & 1 ? is_thumb_restorer(text, pc - 1, interrupted) :
		     is_a32_restorer(text, pc, interrupted))
		return SITE_SIGRETURN;
	if (interrupted)
		return arm_frame_depends_on_flags(text, pc) ? ARM_SITE_BY_FLAGS : UNWIND_SITE_CODE;
	if (arm_is_in_throw(text, pc))
		return SITE_THROW;
	if (is_program_start(walk, text, pc) || ends_context(text, pc) ||
	    arm_ends_goroutine(text, pc))
		return UNWIND_SITE_OUTERMOST;
	return UNWIND_SITE_CODE;
}

static enum unwind_end cross_signal(struct unwind_walk *walk)
{
	struct unwind_frame *frame = &walk->frame;
	unsigned long at = frame->regs[ARM_REG_SP], mark;
	unsigned long saved[ARM_REG_CPSR + 1];

	if (!unwind_read_word(&walk->reader, at, sizeof(mark), &mark))
		return UNWIND_END_NO_STACK;
	if (mark != PLAIN_FRAME_MARK)
		at += offsetof(struct rt_sigframe, sig);
	at += offsetof(struct sigframe, uc.uc_mcontext.arm_r0);

	if (!unwind_read_block(&walk->reader, at, saved, sizeof(saved)))
		return UNWIND_END_NO_STACK;
	if ((saved[ARM_REG_CPSR] & MODE_MASK) != USR_MODE)
		return UNWIND_END_CHECK;
	memcpy(frame->regs, saved, sizeof(saved));
	arm_unwind_from_regs(frame, frame->regs);
	frame->known = frame->in_saved;
	return UNWIND_END_NONE;
}

static enum unwind_end cross(struct unwind_walk *walk, unsigned int site)
{
	if (site == ARM_SITE_BY_FLAGS)
		return UNWIND_END_NO_RULE;
	if (site == SITE_JIT)
		return arm_leave_jit(walk);
	return site == SITE_THROW ? arm_leave_throw(walk) : cross_signal(walk);
}

/* Only __kuser_cmpxchg64() has a frame: four registers, from its first instruction on. */
static void add_kuser_frame(unsigned long pc, struct unwind_rule *rule)
{
	struct unwind_loc top = { .from = UNWIND_FROM_CFA_SLOT, .slot = -1 };
	u32 insn = *(u32 *)pc;

	if (pc == KUSER_CMPXCHG64 || pc >= KUSER_MEMORY_BARRIER ||
	    insn == A32_BX_LR || insn == A32_MOV_PC_LR)
		return;
	rule->cfa_offset = 4 * sizeof(long);
	if (IS_ENABLED(CONFIG_CPU_32v6K))
		rule->fp[1] = top;
	else
		rule->ra = top;
}

/* Whether the call that the link register follows went to the frame's pc. */
static bool is_just_called(struct unwind_walk *walk)
{
	const struct unwind_frame *frame = &walk->frame;
	unsigned long lr = frame->regs[ARM_REG_LR], callee;
	struct unwind_text text __uninitialized;
	unsigned int reg;
	u32 insn;
	u16 half;

	unwind_text_init(&text, &walk->reader);
	if (!walk->isa->follows_call(walk->isa, &text, lr, &callee))
		return false;
	if (callee)
		return callee == frame->pc;

	if (lr & 1 && unwind_text_u16(&text, lr - 3, &half) && (half & ~0x78) == THUMB_BLX_REG)
		reg = half >> 3 & 0xf;
	else if (unwind_text_u32(&text, lr - 4, &insn) && (insn & 0x0ffffff0) == A32_BLX_REG)
		reg = insn & 0xf;
	else
		return false;
	return unwind_frame_get(frame, reg, &callee) && callee == frame->pc;
}

/*
 * The vector page is in no mapping, so its code cannot be read. Nor can that of a function
 * whose first call faults, or of a null pointer; but the call shows that there is no frame yet.
 */
static bool rule_without_code(struct unwind_walk *walk, struct unwind_rule *rule)
{
	const struct unwind_isa *isa = walk->isa;
	unsigned long pc = walk->frame.pc;

	if (!walk->frame.interrupted || !(walk->frame.known & BIT(ARM_REG_LR)))
		return false;
	*rule = (struct unwind_rule) {
		.cfa.from = isa->sp,
		.ra.from = isa->ra,
		.fp = { { .from = isa->fp[0] }, { .from = isa->fp[1] } },
	};
	if (IS_ENABLED(CONFIG_KUSER_HELPERS) && pc >= KUSER_CMPXCHG64 && pc < KUSER_END &&
	    IS_ALIGNED(pc, sizeof(u32))) {
		add_kuser_frame(pc, rule);
		return true;
	}
	return is_just_called(walk) || arm_rule_below_hotspot(walk, rule);
}

/*
 * In sigreturn(), the pc is past the restorer. musl has another function there, whose rule
 * would lead astray, so go back to the svc.
 */
static noinline void stay_in_restorer(struct unwind_frame *frame)
{
	unsigned int size = frame->pc & 1 ? sizeof(u16) : sizeof(u32);
	u32 insn = 0;

	if (!copy_from_user_nofault(&insn, (void __user *)(frame->pc & ~1UL) - size, size) &&
	    insn == (frame->pc & 1 ? THUMB_SVC : A32_SVC))
		frame->pc -= size;
}

/* In its slot, an instruction that writes the pc writes another register instead. */
static bool leave_probe_slot(struct unwind_frame *frame)
{
	u32 probed;

	return !unwind_code_leave_xol(frame) ||
	       (uprobe_read_original(frame->pc - sizeof(probed), &probed, sizeof(probed)) &&
		(probed & 0x0000f000) != 0x0000f000 && (probed & 0x0e108000) != 0x08108000);
}

static bool begin(struct unwind_walk *walk, struct pt_regs *regs)
{
	walk->isa = &unwind_isa_arm;
	arm_unwind_from_regs(&walk->frame, regs->uregs);
	if (unlikely(is_sigreturn(regs->ARM_r7)) && arch_unwind_user_readable())
		stay_in_restorer(&walk->frame);
	return leave_probe_slot(&walk->frame);
}

static bool retry_by_r9(struct unwind_walk *walk, struct pt_regs *regs)
{
	if (regs->ARM_r9 - walk->frame.regs[ARM_REG_SP] > MAX_ASSEMBLY_FRAME)
		return false;
	begin(walk, regs);
	walk->isa = &unwind_isa_arm_r9;
	unwind_frame_set(&walk->frame, ARM_REG_R9, regs->ARM_r9);
	return true;
}

static const struct unwind_walk_ops user_ops = {
	.begin		= begin,
	.retry		= retry_by_r9,
	.classify	= classify,
	.cross		= cross,
	.reveal		= unwind_code_reveal_uretprobe,
	.fallback	= rule_without_code,
};

const struct unwind_walk_ops *arch_unwind_user_ops(struct pt_regs *regs)
{
	return &user_ops;
}

void arm_unwind_user(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs)
{
	unwind_code_perf_user(ctx, regs, &user_ops);
}

#ifdef CONFIG_USER_STACKTRACE_SUPPORT
void arch_stack_walk_user(stack_trace_consume_fn consume_entry, void *cookie,
			  const struct pt_regs *regs)
{
	if (!unwind_code_trace_user(consume_entry, cookie) && regs)
		consume_entry(cookie, regs->ARM_pc);
}
#endif
