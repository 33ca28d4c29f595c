/* SPDX-License-Identifier: GPL-2.0 */
/*
 * x86's part in the code unwinder, which it uses for user stacks only.
 */
#ifndef _ASM_X86_UNWIND_CODE_H
#define _ASM_X86_UNWIND_CODE_H

#include <linux/types.h>

struct perf_callchain_entry_ctx;
struct pt_regs;

#define ARCH_UNWIND_INSN_ALIGN	1

static inline unsigned int arch_unwind_breakpoint_size(const u8 *code, unsigned int room,
						       bool user)
{
	return *code == 0xcc;	/* int3 */
}

#ifdef CONFIG_UNWIND_CODE
bool unwind_x86_perf_user(struct perf_callchain_entry_ctx *entry,
			  struct pt_regs *regs);
#else
static inline bool unwind_x86_perf_user(struct perf_callchain_entry_ctx *entry,
					struct pt_regs *regs)
{
	return false;
}
#endif

#endif /* _ASM_X86_UNWIND_CODE_H */
