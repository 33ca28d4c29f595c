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

#endif
