/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SAMPLING_ARCH_MIPS_H
#define SAMPLING_ARCH_MIPS_H

#define ISA_MODE_BITS		1UL

#if defined(__mips16)
#define CPU_FEATURE		"mips16"
/* MIPS16 has no syscall instruction. */
#define __makes_syscalls	__attribute__((__nomips16__))
#elif defined(__mips_micromips)
#define CPU_FEATURE		"micromips"
#endif

#if __mips_isa_rev >= 6
#define SYSCALL_HI_LO
#else
#define SYSCALL_HI_LO		"hi", "lo",
#endif

/* A macro, as GCC does not inline across instruction sets. */
#define raw_syscall(nr, arg0, arg1, arg2) ({					\
	long __nr = (nr), __a0 = (arg0), __a1 = (arg1), __a2 = (arg2);		\
	register long v0 asm("$2") = __nr;					\
	register long a0 asm("$4") = __a0;					\
	register long a1 asm("$5") = __a1;					\
	register long a2 asm("$6") = __a2;					\
										\
	asm volatile("syscall" : "+r"(v0) : "r"(a0), "r"(a1), "r"(a2)		\
		     : "$1", "$3", "$7", "$8", "$9", "$10", "$11", "$12",	\
		       "$13", "$14", "$15", "$24", "$25", SYSCALL_HI_LO		\
		       "memory");						\
})

#if _MIPS_SIM == _ABIO32
typedef __s32 reg_t;
#define LOAD_INSN		"lw $\\n, 4 * \\n($6)\n"
#else
typedef __s64 reg_t;
#define LOAD_INSN		"ld $\\n, 8 * \\n($6)\n"
#endif

#define LOAD_REGISTERS								\
	".set push; .set noat\n"						\
	".irp n, 1,2,3,4,5,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,"	\
		"24,25,28,29,30,31,6\n"						\
	LOAD_INSN								\
	".endr; .set pop\n"
#define TABLE_REGISTER		"$6"
#define SYSCALL_INSN		"syscall\n"
#define STORE_INSN		"sb $0, 0($4)\n"
#define LOOP_INSN		".set push; .set noreorder; b 1b; nop; .set pop\n"

#define REG_PC			PERF_REG_MIPS_PC
#define REG_SP			PERF_REG_MIPS_R29
#define REG_UNKNOWN		PERF_REG_MIPS_MAX
#define REG_NR			PERF_REG_MIPS_R2
#define REG_ARG0		PERF_REG_MIPS_R4
#define REG_ARG1		PERF_REG_MIPS_R5
#define REG_TABLE		PERF_REG_MIPS_R6
#define LOADED_REGISTERS	(REGS(1, 25) | REGS(28, 31))
#define ZERO_REGISTERS		REGS(26, 27)
#define SYSCALL_CLOBBERS	(REGS(1, 3) | REGS(7, 15) | REGS(24, 25))

typedef __u32 breakpoint_t;

#define BREAKPOINT		0x0005000d
#define CALL_SIZE		(__mips_isa_rev >= 6 ? 4 : 8)
/* Release 6's balc and jialc. */
#define IS_COMPACT_CALL(addr)	(__mips_isa_rev >= 6 && (*(__u32 *)(addr) >> 26 | 4) == 0x3e)

#define SYSCALL_ENTRY		"handle_sys*", "syscall_common"

#endif
