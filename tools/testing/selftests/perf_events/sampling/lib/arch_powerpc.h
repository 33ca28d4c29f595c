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

#endif
