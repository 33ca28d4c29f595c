/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arm hooks of the code unwinder.
 */
#ifndef __ASM_ARM_UNWIND_CODE_H
#define __ASM_ARM_UNWIND_CODE_H

#include <linux/mm_types.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/unwind_code.h>

#include <asm/ptrace.h>

void arm_unwind_user(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs);
void arm_unwind_kernel(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs);

#ifdef CONFIG_IRQSTACKS
DECLARE_PER_CPU_READ_MOSTLY(u8 *, irq_stack_ptr);

static inline unsigned long arch_unwind_cpu_stack(unsigned long addr)
{
	unsigned long low = (unsigned long)__this_cpu_read(irq_stack_ptr) - THREAD_SIZE;

	return addr - low < THREAD_SIZE ? low : 0;
}

#define arch_unwind_cpu_stack		arch_unwind_cpu_stack
#endif

/* A chain begins with the sample's ip, which has a Thumb bit only at a signal handler's entry. */
#define arch_unwind_sampled_pc(pc, regs)	((unsigned long)(pc) & ((regs)->ARM_pc | ~1UL))

#ifdef CONFIG_CPU_HAS_ASID
#define arch_unwind_user_readable()	true
#else
/* Such a CPU goes on with the last task's page tables until interrupts are back on. */
#define arch_unwind_user_readable()	(!current->mm->context.switch_pending)
#endif

#define ARCH_UNWIND_INSN_ALIGN	2

/*
 * The undefined instructions of ptrace and probes. Taking part of some other instruction
 * for one does no harm, as that is replaced with itself.
 */
static inline unsigned int arch_unwind_breakpoint_size(const u8 *code, unsigned int room,
						       bool user)
{
	const u16 *half = (const u16 *)code;

	/* A kprobe has the condition of what it replaced. One in Thumb code ends a path. */
	if (!user)
		return half[0] == 0x01f8 && room >= sizeof(u32) && (half[1] & 0x0fff) == 0x07f0 ?
		       sizeof(u32) : 0;
	/* A32: udf #16 or #25, and a probe has the condition of what it replaced. */
	if ((half[0] == 0x01f0 || half[0] == 0x01f9) && room >= sizeof(u32) &&
	    (half[1] & 0x0fff) == 0x07f0)
		return sizeof(u32);
	/* Thumb: udf #1, or either half of udf.w #0, which may straddle two reads. */
	return half[0] == 0xde01 || half[0] == 0xf7f0 || half[0] == 0xa000 ? sizeof(u16) : 0;
}

#endif /* __ASM_ARM_UNWIND_CODE_H */
