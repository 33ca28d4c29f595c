// SPDX-License-Identifier: GPL-2.0
#include "kernel.h"

/* Three words, the siginfo, and the flags, link and stack of the ucontext. */
#define SIGFRAME_REGS	(12 + 128 + 20)

struct pt_regs {
	u32 tls, lr, pc, sr, usp, orig_a0, a0, a1, a2, a3;
	u32 regs[10];	/* r4 to r13 */
	u32 exregs[15];	/* r16 to r30 */
};

static struct mm_struct {
	struct {
		void *vdso;
	} context;
} mm;

static struct task_struct {
	struct mm_struct *mm;
} task = { &mm };

static unsigned long vdso_rt_sigreturn;

#define current			(&task)
#define asmlinkage
#define USR_BKPT		0x1464
#define VDSO_SYMBOL(base, name)	((base) + vdso_##name)

#include <arch/csky/kernel/unwind/user.c>

unsigned long csky_sigframe_regs(unsigned long sp)
{
	return sp + SIGFRAME_REGS;
}

void replay_csky(struct perf_callchain_entry_ctx *ctx, const struct sample *sample,
		 const struct space *space)
{
	static const u8 trampoline[] = { 0x07, 0xea, 0x8b, 0x00 };	/* movi r7, 139 */
	struct pt_regs regs = {
		.pc = sample->regs[LIVE_PC],
		.lr = sample->regs[LIVE_LINK],
		.usp = sample->regs[CSKY_REG_SP],
		.a0 = sample->regs[0],
		.a1 = sample->regs[1],
		.a2 = sample->regs[2],
		.a3 = sample->regs[3],
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(regs.regs); i++)
		regs.regs[i] = sample->regs[CSKY_REG_L0 + i];
	for (unsigned int i = 0; i < ARRAY_SIZE(regs.exregs); i++)
		regs.exregs[i] = sample->regs[CSKY_FIRST_EXREG + i];
	mm.context.vdso = (void *)space->vdso.start;
	vdso_rt_sigreturn = replay_find_in_vdso(space, trampoline, sizeof(trampoline));
	csky_unwind_user(ctx, &regs);
}
