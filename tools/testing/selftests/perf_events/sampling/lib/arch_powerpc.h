/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SAMPLING_ARCH_POWERPC_H
#define SAMPLING_ARCH_POWERPC_H

#define START_HAS_FRAME		0

#if defined(__powerpc64__) && _CALL_ELF != 2
#define FUNCTION_DESCRIPTORS	1
#endif

static __always_inline void raw_syscall(long nr, long arg0, long arg1, long arg2)
{
	register long r0 asm("r0") = nr;
	register long r3 asm("r3") = arg0;
	register long r4 asm("r4") = arg1;
	register long r5 asm("r5") = arg2;

	asm volatile("sc" : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5) :
		     : "r6", "r7", "r8", "r9", "r10", "r11", "r12", "cr0",
		       "ctr", "xer", "memory");
}

typedef unsigned long reg_t;

#ifdef __powerpc64__
#define LOAD_INSN(reg, index)	"ld " reg ", 8 * " index "(29)\n"
#else
#define LOAD_INSN(reg, index)	"lwz " reg ", 4 * " index "(29)\n"
#endif

#define LOAD_REGISTERS								\
	LOAD_INSN("0", "35") "mtctr 0\n"					\
	LOAD_INSN("0", "36") "mtlr 0\n"						\
	".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,"	\
		"23,24,25,26,27,28,30,31,29\n"					\
	LOAD_INSN("\\n", "\\n")							\
	".endr\n"
#define TABLE_REGISTER		"r29"
#define SYSCALL_INSN		"sc\n"
#define STORE_INSN		"stb 0, 0(3)\n"
#define LOOP_INSN		"b 1b\n"

#define REG_PC			PERF_REG_POWERPC_NIP
#define REG_SP			PERF_REG_POWERPC_R1
#define REG_UNKNOWN		63
#define REG_NR			PERF_REG_POWERPC_R0
#define REG_ARG0		PERF_REG_POWERPC_R3
#define REG_ARG1		PERF_REG_POWERPC_R4
#define REG_TABLE		PERF_REG_POWERPC_R29
#define LOADED_REGISTERS	(REGS(0, 31) | REG(PERF_REG_POWERPC_CTR) |	\
				 REG(PERF_REG_POWERPC_LINK))
#define SYSCALL_CLOBBERS	(REG(0) | REGS(3, 12) | REG(PERF_REG_POWERPC_CTR))

typedef __u32 breakpoint_t;

#define BREAKPOINT		0x7d821008
#define CALL_SIZE		4

#define SYSCALL_ENTRY		"system_call*common*", "*_syscall"

#endif
