/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SAMPLING_COMPILER_H
#define SAMPLING_COMPILER_H

#include <linux/types.h>

#include "kselftest.h"

#undef __always_inline
#define __always_inline	inline __attribute__((__always_inline__))
#define __aligned(n)	__attribute__((__aligned__(n)))
#define __section(name)	__attribute__((__section__(name)))

#ifndef __maybe_unused
#define __maybe_unused	__attribute__((__unused__))
#endif

/* Keeps a function whole and apart from its callers. */
#if __has_attribute(__noipa__)
#define __opaque	__attribute__((__noipa__))
#else
#define __opaque	__attribute__((__noinline__))
#endif

#if defined(__GLIBC__) && (!defined(__UCLIBC__) || defined(__UCLIBC_HAS_CONTEXT_FUNCS__))
#define HAVE_MAKECONTEXT	1
#else
#define HAVE_MAKECONTEXT	0
#endif

#define barrier()		asm volatile("" : : : "memory")
#define READ_ONCE(x)		(*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value)	(*(volatile typeof(x) *)&(x) = (value))

/* Make the compiler believe that the memory at @pointer is used. */
#define escape(pointer)		asm volatile("" : : "r"(pointer) : "memory")

#endif
