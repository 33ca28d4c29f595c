/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SAMPLING_ARCH_CSKY_H
#define SAMPLING_ARCH_CSKY_H

#define VDSO_HAS_CLOCK		0

static __always_inline void raw_syscall(long nr, long arg0, long arg1, long arg2)
{
	register long r7 asm("r7") = nr;
	register long a0 asm("a0") = arg0;
	register long a1 asm("a1") = arg1;
	register long a2 asm("a2") = arg2;

	asm volatile("trap 0" : "+r"(a0) : "r"(r7), "r"(a1), "r"(a2) : "memory");
}

typedef unsigned long reg_t;

#define LOAD_REGISTERS								\
	".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"		\
	"ld.w r\\n, (r3, 4 * (4 + \\n))\n"					\
	".endr\n"								\
	"ld.w r31, (r3, 0); ld.w r15, (r3, 4); ld.w r14, (r3, 16)\n"		\
	".irp n, 0,1,2,4,5,6,7,8,9,10,11,12,13,3\n"				\
	"ld.w r\\n, (r3, 4 * (6 + \\n))\n"					\
	".endr\n"
#define TABLE_REGISTER		"r3"
#define SYSCALL_INSN		"trap 0\n"
#define STORE_INSN		"st.b r1, (r0, 0)\n"
#define LOOP_INSN		"br 1b\n"

#define REG_PC			PERF_REG_CSKY_PC
#define REG_SP			PERF_REG_CSKY_SP
#define REG_UNKNOWN		PERF_REG_CSKY_MAX
#define REG_NR			PERF_REG_CSKY_REGS3
#define REG_ARG0		PERF_REG_CSKY_A0
#define REG_ARG1		PERF_REG_CSKY_A1
#define REG_TABLE		PERF_REG_CSKY_A3
#define LOADED_REGISTERS	(REG(PERF_REG_CSKY_TLS) | REG(PERF_REG_CSKY_LR) |	\
				 REG(PERF_REG_CSKY_SP) |			\
				 REGS(PERF_REG_CSKY_A0, PERF_REG_CSKY_EXREGS14))
#define SYSCALL_CLOBBERS	REG(PERF_REG_CSKY_A0)

typedef __u16 breakpoint_t;

#define BREAKPOINT		0x1464
#define CALL_SIZE		4

#define SYSCALL_ENTRY		"csky_systemcall", "csky_syscall_trace"

#endif
