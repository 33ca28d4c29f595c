/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SAMPLING_ARCH_X86_H
#define SAMPLING_ARCH_X86_H

static __always_inline void raw_syscall(long nr, long arg0, long arg1, long arg2)
{
#ifdef __x86_64__
	asm volatile("syscall" : "+a"(nr) : "D"(arg0), "S"(arg1), "d"(arg2)
		     : "rcx", "r11", "memory");
#else
	asm volatile("int $0x80" : "+a"(nr) : "b"(arg0), "c"(arg1), "d"(arg2)
		     : "memory");
#endif
}

#endif
