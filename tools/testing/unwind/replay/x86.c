// SPDX-License-Identifier: GPL-2.0
#include "kernel.h"

#include <uapi/asm/perf_regs.h>
#include <uapi/asm/sigcontext.h>

#define CONFIG_X86_64		1
#define CONFIG_IA32_EMULATION	1
#define __USER32_CS		0x23
#define __USER_DS		0x2b
#define __USER_CS		0x33
#define PERF_EFLAGS_EXACT	BIT(3)
#ifndef U32_MAX
#define U32_MAX			UINT32_MAX
#endif

struct pt_regs {
	unsigned long ax, cx, dx, bx, sp, bp, si, di, r8, r9, r10, r11, r12, r13, r14, r15;
	unsigned long ip, flags, cs, ss;
};

struct rt_sigframe {
	u64 pretcode;
	struct {
		u64 flags, link, stack[3];
		struct sigcontext_64 uc_mcontext;
	} uc;
};

struct sigframe_ia32 {
	u32 pretcode, sig;
	struct sigcontext_32 sc;
};

struct rt_sigframe_ia32 {
	u32 pretcode, sig, pinfo, puc, info[32];
	struct {
		u32 flags, link, stack[3];
		struct sigcontext_32 uc_mcontext;
	} uc;
};

static bool user_64bit_mode(const struct pt_regs *regs)
{
	return regs->cs == __USER_CS;
}

/* A recording has no segments. */
#define unwind_x86_gs_base()	0UL

#include <arch/x86/kernel/unwind/user.c>

void replay_x86(struct perf_callchain_entry_ctx *ctx, const struct sample *sample,
		const struct space *space)
{
	const u64 *perf = sample->perf_regs;
	struct pt_regs regs = {
		.ax = perf[PERF_REG_X86_AX],
		.bx = perf[PERF_REG_X86_BX],
		.cx = perf[PERF_REG_X86_CX],
		.dx = perf[PERF_REG_X86_DX],
		.si = perf[PERF_REG_X86_SI],
		.di = perf[PERF_REG_X86_DI],
		.bp = perf[PERF_REG_X86_BP],
		.sp = perf[PERF_REG_X86_SP],
		.ip = perf[PERF_REG_X86_IP],
		.r8 = perf[PERF_REG_X86_R8],
		.r9 = perf[PERF_REG_X86_R9],
		.r10 = perf[PERF_REG_X86_R10],
		.r11 = perf[PERF_REG_X86_R11],
		.r12 = perf[PERF_REG_X86_R12],
		.r13 = perf[PERF_REG_X86_R13],
		.r14 = perf[PERF_REG_X86_R14],
		.r15 = perf[PERF_REG_X86_R15],
		.cs = space->program.machine == EM_X86_64 ? __USER_CS : __USER32_CS,
		.ss = __USER_DS,
	};

	unwind_x86_perf_user(ctx, &regs);
}
