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

#endif
