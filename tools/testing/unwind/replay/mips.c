// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "kernel.h"

#define ARCH_32R6	0x90000000
#define ARCH_64R6	0xa0000000
#define ASE_MICROMIPS	0x02000000

#define NR_O32_SIGRETURN	4119
#define NR_O32_RT_SIGRETURN	4193
#define NR_N64_RT_SIGRETURN	5211
#define NR_N32_RT_SIGRETURN	6211

struct pt_regs {
	unsigned long regs[32];
	unsigned long cp0_epc;
};

struct mips_vdso_image {
	unsigned long off_sigreturn, off_rt_sigreturn;
};

struct mips_abi {
	unsigned int off_sc_pc, off_sc_regs, off_frame_sc, off_rt_frame_sc;
	struct mips_vdso_image *vdso;
};

static struct mm_struct {
	struct {
		unsigned long vdso;
	} context;
} mm;

static struct task_struct {
	struct mm_struct *mm;
	struct {
		const struct mips_abi *abi;
		unsigned long cp0_baduaddr;
	} thread;
} task = { &mm };

static bool cpu_has_mips_r6, cpu_has_mips16, cpu_has_mmips;
static bool TIF_32BIT_REGS, TIF_32BIT_ADDR;
static void *irq_stack[1];

#define current				(&task)
#define test_thread_flag(flag)		(flag)
#define msk_isa16_mode(pc)		((pc) & ~1UL)
#define smp_processor_id()		0
#define IRQ_STACK_SIZE			0
#define __init
#define __ro_after_init
#define early_initcall(function)
#define __PROBES_COMMON_H
#define __insn_has_delay_slot(insn)	false

#include <arch/mips/kernel/unwind/user.c>

static struct mips_vdso_image vdso;

static const struct mips_abi abis[MIPS_UNWIND_NR_ABIS] = {
	[MIPS_UNWIND_O32] = { 8, 16, 24, 176, &vdso },
	[MIPS_UNWIND_N32] = { 576, 0, 0, 176, &vdso },
	[MIPS_UNWIND_N64] = { 576, 0, 0, 192, &vdso },
};

/* The vDSO has no symbols for its trampolines, which begin with "li v0, nr". */
static unsigned long find_trampoline(const struct space *space, unsigned int nr)
{
	bool big_endian = replay_memory.big_endian;
	u32 word = big_endian ? htobe32(0x24020000 | nr) : htole32(0x24020000 | nr);
	u16 halves[] = {
		big_endian ? htobe16(0x3040) : htole16(0x3040),
		big_endian ? htobe16(nr) : htole16(nr),
	};

	return replay_find_in_vdso(space, &word, sizeof(word)) ?:
	       replay_find_in_vdso(space, halves, sizeof(halves));
}

/* The CPU is taken to be one that the program was built for. */
static void enter(const struct space *space)
{
	static const unsigned int rt_sigreturn[MIPS_UNWIND_NR_ABIS] = {
		NR_O32_RT_SIGRETURN, NR_N32_RT_SIGRETURN, NR_N64_RT_SIGRETURN
	};
	const struct program *program = &space->program;
	unsigned int arch = program->flags & EF_MIPS_ARCH;

	cpu_has_mips_r6 = arch == ARCH_32R6 || arch == ARCH_64R6;
	cpu_has_mmips = program->flags & ASE_MICROMIPS;
	cpu_has_mips16 = !cpu_has_mips_r6 && !cpu_has_mmips;
	TIF_32BIT_ADDR = !program->is_64bit;
	TIF_32BIT_REGS = !program->is_64bit && !(program->flags & EF_MIPS_ABI2);
	mips_unwind_init();

	task.thread.abi = &abis[current_abi()];
	mm.context.vdso = space->vdso.start;
	vdso.off_sigreturn = TIF_32BIT_REGS ? find_trampoline(space, NR_O32_SIGRETURN) : 0;
	vdso.off_rt_sigreturn = find_trampoline(space, rt_sigreturn[current_abi()]);
}

void replay_mips(struct perf_callchain_entry_ctx *ctx, const struct sample *sample,
		 const struct space *space)
{
	struct pt_regs regs = { .cp0_epc = sample->regs[LIVE_PC] };

	for (unsigned int reg = 0; reg < ARRAY_SIZE(regs.regs); reg++)
		regs.regs[reg] = sample->regs[reg];
	enter(space);
	perf_callchain_user(ctx, &regs);
}
