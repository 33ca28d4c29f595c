// SPDX-License-Identifier: GPL-2.0
/*
 * Exact user callchains, by the code unwinder.
 */
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/unwind_code.h>
#include <asm/interrupt.h>
#include <asm/ppc-opcode.h>
#include <asm/sigframe.h>
#include <asm/text-patching.h>
#include <asm/unistd.h>
#include <asm/vdso.h>

#include "../../perf/callchain.h"
#include "isa.h"

/* Places in the signal trampolines. */
enum {
	SITE_SIGRETURN_32 = UNWIND_PPC_NR_SITES,
	SITE_RT_SIGRETURN_32,
	SITE_RT_SIGRETURN_64,
	/* The handler's dummy frame is popped, so sp is the signal frame. */
	SITE_RT_SIGRETURN_64_POPPED,
};

#define POP_DUMMY_FRAME	PPC_RAW_ADDI(_R1, _R1, __SIGNAL_FRAMESIZE)

#define TRAP_SCV	0x3000

/* A system call does not save these, and scv overwrites LR as well. */
#define LOST_BY_SC	GENMASK(12, 9)
#define LOST_BY_SCV	(LOST_BY_SC | BIT(UNWIND_PPC_LR))

static bool is_64bit(const struct unwind_walk *walk)
{
	return IS_ENABLED(CONFIG_PPC64) && walk->isa->word_size == sizeof(u64);
}

static bool insn_is(struct unwind_text *text, unsigned long pc, u32 expected)
{
	u32 inst;

	return unwind_text_u32(text, pc, &inst) && inst == expected;
}

static bool syscall_at(struct unwind_text *text, unsigned long pc, int nr)
{
	return insn_is(text, pc, PPC_RAW_LI(_R0, nr)) &&
	       insn_is(text, pc + 4, PPC_RAW_SC());
}

/* Is @pc at "li r0,nr; sc"? An interrupted pc may also be at the sc, or just after. */
static bool in_syscall_stub(struct unwind_text *text, unsigned long pc,
			    bool interrupted, int nr)
{
	return syscall_at(text, pc, nr) ||
	       (interrupted && (syscall_at(text, pc - 4, nr) ||
				syscall_at(text, pc - 8, nr)));
}

/* The trampoline is: bctrl; addi r1,r1,__SIGNAL_FRAMESIZE; li r0,nr; sc */
static unsigned int classify_sigtramp_64(struct unwind_text *text, unsigned long pc,
					 bool interrupted)
{
#ifdef CONFIG_PPC64
	void __user *vdso = current->mm->context.vdso;

	/*
	 * Match the vDSO by address, since its page may not be mapped. If this
	 * were missed, the back chain would lead past the signal frame
	 * unnoticed.
	 */
	if (vdso && pc == VDSO64_SYMBOL(vdso, sigtramp_rt64) + 4)
		return SITE_RT_SIGRETURN_64;
	/* A process's first signal faults on the bctrl, which then cannot be read. */
	if (vdso && interrupted && pc == VDSO64_SYMBOL(vdso, sigtramp_rt64))
		return SITE_RT_SIGRETURN_64;
#endif
	if (interrupted) {
		if (in_syscall_stub(text, pc, true, __NR_rt_sigreturn))
			return SITE_RT_SIGRETURN_64_POPPED;
		if (insn_is(text, pc, PPC_RAW_BCTRL()))
			pc += 4;
	}
	if (insn_is(text, pc, POP_DUMMY_FRAME) &&
	    syscall_at(text, pc + 4, __NR_rt_sigreturn))
		return SITE_RT_SIGRETURN_64;
	return UNWIND_SITE_CODE;
}

static unsigned int classify_sigtramp_32(struct unwind_text *text, unsigned long pc,
					 bool interrupted)
{
#ifdef CONFIG_VDSO32
	void __user *vdso = current->mm->context.vdso;

	/* Match by address: the page may not be mapped until a handler first returns. */
	if (vdso && pc == VDSO32_SYMBOL(vdso, sigtramp_rt32))
		return SITE_RT_SIGRETURN_32;
	if (vdso && pc == VDSO32_SYMBOL(vdso, sigtramp32))
		return SITE_SIGRETURN_32;
#endif
	if (in_syscall_stub(text, pc, interrupted, __NR_rt_sigreturn))
		return SITE_RT_SIGRETURN_32;
	if (in_syscall_stub(text, pc, interrupted, __NR_sigreturn))
		return SITE_SIGRETURN_32;
	return UNWIND_SITE_CODE;
}

static unsigned int ppc_user_classify(struct unwind_walk *walk, struct unwind_text *text,
				      unsigned long pc, bool interrupted)
{
	unsigned int site;

	if (unwind_code_is_uretprobe(pc))
		return UNWIND_SITE_HIDDEN;

	site = is_64bit(walk) ? classify_sigtramp_64(text, pc, interrupted) :
				classify_sigtramp_32(text, pc, interrupted);
	return site ?: unwind_ppc_classify(walk, text, pc, interrupted);
}

/*
 * @regs holds the registers from PT_R0 to PT_TRAP. If @lasting, it stays valid
 * for the whole walk, so the GPRs need not be copied.
 */
static __always_inline void frame_from_regs(struct unwind_walk *walk,
					    const unsigned long *regs, bool lasting)
{
	struct unwind_frame *frame = &walk->frame;
	unsigned long trap = regs[PT_TRAP] & ~TRAP_FLAGS_MASK;
	unsigned long mask = walk->isa->addr_mask;
	u32 lost = 0;
	int i;

	if (trap == INTERRUPT_SYSCALL)
		lost = LOST_BY_SC;
	else if (IS_ENABLED(CONFIG_PPC_BOOK3S_64) && trap == TRAP_SCV)
		lost = LOST_BY_SCV;

	unwind_ppc_interrupt(frame, regs, lost);
	/* A 32-bit task may have left anything in the upper halves. */
	if (!lasting || mask != ~0UL) {
		for (i = 0; i < UNWIND_NR_REGS; i++)
			frame->regs[i] = regs[i] & mask;
		frame->known = frame->in_saved;
	}
	if (!(lost & BIT(UNWIND_PPC_LR)))
		unwind_frame_set(frame, UNWIND_PPC_LR, regs[PT_LNK] & mask);
	frame->pc = regs[PT_NIP] & mask;
}

static enum unwind_end cross_signal(struct unwind_walk *walk,
				    const struct sigframe_layout *layout,
				    bool popped)
{
	unsigned int size = walk->isa->word_size;
	unsigned long frame = walk->frame.regs[UNWIND_PPC_SP];
	unsigned long pointer;
	union {
		unsigned long native[PT_TRAP + 1];
		u32 compat[PT_TRAP + 1];
	} regs;
	int i;

	if (!popped)
		frame += layout->gap;
	if (!unwind_read_word(&walk->reader, frame + layout->pointer, size,
			      &pointer) ||
	    !unwind_read_block(&walk->reader, frame + layout->regs, &regs,
			       ARRAY_SIZE(regs.native) * size) ||
	    pointer != frame + layout->pointee)
		return UNWIND_END_CHECK;

	for (i = PT_TRAP; size != sizeof(long) && i >= 0; i--)
		regs.native[i] = regs.compat[i];
	frame_from_regs(walk, regs.native, false);
	return UNWIND_END_NONE;
}

static enum unwind_end ppc_user_cross(struct unwind_walk *walk, unsigned int site)
{
	if (site < UNWIND_PPC_NR_SITES)
		return unwind_ppc_cross(walk, site);

	if (IS_ENABLED(CONFIG_PPC64) && site >= SITE_RT_SIGRETURN_64)
		return cross_signal(walk, &rt_sigframe_layout_64,
				    site == SITE_RT_SIGRETURN_64_POPPED);
	if (IS_ENABLED(CONFIG_PPC32) || IS_ENABLED(CONFIG_COMPAT))
		return cross_signal(walk, site == SITE_SIGRETURN_32 ?
				    &sigframe_layout_32 : &rt_sigframe_layout_32,
				    false);
	return UNWIND_END_CHECK;
}

/*
 * The first call into a page faults, and a sample in that fault cannot read the
 * code. The pc is a function's entry if the call before LR goes there, or, with
 * ELFv2, if r12 equals it. There is then no frame yet, and LR is the caller.
 */
static bool at_function_entry(struct unwind_walk *walk, struct unwind_rule *rule)
{
	const struct unwind_frame *frame = &walk->frame;
	unsigned long call = frame->regs[UNWIND_PPC_LR] - 4, r12;
	long distance = frame->pc - call;
	u32 inst;

	if (!frame->interrupted || !(frame->known & BIT(UNWIND_PPC_LR)))
		return false;

	if (!(is_64bit(walk) && is_elf2_task() && unwind_frame_get(frame, 12, &r12) &&
	      r12 == frame->pc) &&
	    !(is_offset_in_branch_range(distance) &&
	      unwind_read_block(&walk->reader, call, &inst, sizeof(inst)) &&
	      inst == PPC_RAW_BL(distance)))
		return false;

	*rule = *walk->isa->call_rule;
	rule->cfa.from = UNWIND_PPC_SP;
	rule->ra.from = UNWIND_PPC_LR;
	return true;
}

static bool ppc_user_begin(struct unwind_walk *walk, struct pt_regs *regs)
{
	walk->isa = is_32bit_task() ? &unwind_isa_ppc32 : &unwind_isa_ppc64;
	frame_from_regs(walk, (unsigned long *)&regs->user_regs, true);
	unwind_code_leave_xol(&walk->frame);
	if (unwind_ppc_may_be_in_runtime(&walk->frame) && walk->store)
		unwind_ppc_adapt_by_stack(walk);
	return true;
}

static bool ppc_user_fallback(struct unwind_walk *walk, struct unwind_rule *rule)
{
	return at_function_entry(walk, rule) ||
	       (UNWIND_PPC_RUNTIMES && walk->isa == &unwind_isa_ppc64_v8 &&
		unwind_ppc_rule_in_v8(walk, rule));
}

static bool __maybe_unused retry_in_v8(struct unwind_walk *walk, struct pt_regs *regs)
{
	if (!walk->lost_register || !unwind_ppc_has_met_v8(walk, regs->gpr))
		return false;
	ppc_user_begin(walk, regs);
	walk->isa = &unwind_isa_ppc64_v8;
	return true;
}

static const struct unwind_walk_ops user_ops = {
	.begin		= ppc_user_begin,
#ifdef CONFIG_PPC64
	.retry		= retry_in_v8,
	.enter_runtime	= unwind_ppc_enter_v8,
	.adapt		= unwind_ppc_adapt_to_runtime,
#endif
	.classify	= ppc_user_classify,
	.cross		= ppc_user_cross,
	.reveal		= unwind_code_reveal_uretprobe,
	.fallback	= ppc_user_fallback,
};

/*
 * A thread that is still returning from clone() has its parent's nip and LR,
 * but a stack with no frames. Unwinding would give it its parent's caller.
 */
static noinline bool is_new_thread(struct pt_regs *regs)
{
	unsigned long chain = 0;

	return (regs->gpr[0] == __NR_clone || regs->gpr[0] == __NR_clone3) &&
	       !__read_user_stack((void __user *)regs->gpr[1], &chain,
				  is_32bit_task() ? 4 : 8) && !chain;
}

static bool has_foreign_byte_order(struct pt_regs *regs)
{
	return IS_ENABLED(CONFIG_PPC64) && (regs->msr ^ MSR_KERNEL) & MSR_LE;
}

static __always_inline bool can_walk(struct pt_regs *regs)
{
	return !has_foreign_byte_order(regs) && !(trap_is_syscall(regs) && is_new_thread(regs));
}

const struct unwind_walk_ops *arch_unwind_user_ops(struct pt_regs *regs)
{
	return can_walk(regs) ? &user_ops : NULL;
}

/*
 * perf on powerpc assumes that a chain of only user addresses has both LR and
 * the first saved one, and deletes the second or third entry by position. It
 * leaves a chain alone if the word after the first marker is not an address.
 */
static void stop_perf_from_deleting_entries(struct perf_callchain_entry_ctx *entry)
{
	if (entry->entry->nr == 1 && entry->contexts == 1 &&
	    sysctl_perf_event_max_contexts_per_stack > 1)
		perf_callchain_store_context(entry, PERF_CONTEXT_USER);
}

void perf_callchain_user_exact(struct perf_callchain_entry_ctx *entry,
			       struct pt_regs *regs, unsigned long ip)
{
	unsigned int first;

	stop_perf_from_deleting_entries(entry);
	first = entry->entry->nr;
	if (unlikely(!can_walk(regs)))
		perf_callchain_store(entry, regs->nip);
	else
		unwind_code_perf_user(entry, regs, &user_ops);
	if (ip != regs->nip)
		start_chain_at_siar(entry, first, ip, regs->link);
}
