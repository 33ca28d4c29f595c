/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests need to know about an architecture. Each one's header has
 * raw_syscall(), which is inline so that a leaf that uses it stays a leaf, and
 * overrides the defaults below.
 */
#ifndef SAMPLING_ARCH_H
#define SAMPLING_ARCH_H

#include <sys/syscall.h>

#include "compiler.h"

#if defined(__mips__)
#include "arch_mips.h"
#elif defined(__powerpc__)
#include "arch_powerpc.h"
#elif defined(__i386__) || defined(__x86_64__)
#include "arch_x86.h"
#elif defined(__csky__)
#include "arch_csky.h"
#else
#error "These tests do not know this architecture"
#endif

/* The bits of a code address that select the instruction set. */
#ifndef ISA_MODE_BITS
#define ISA_MODE_BITS		0UL
#endif

/* An attribute for the functions that use raw_syscall(). */
#ifndef __makes_syscalls
#define __makes_syscalls
#endif

/* Whether _start leaves a return address, rather than jumping into libc. */
#ifndef START_HAS_FRAME
#define START_HAS_FRAME		1
#endif

#ifndef VDSO_HAS_CLOCK
#define VDSO_HAS_CLOCK		1
#endif

#ifndef FUNCTION_DESCRIPTORS
#define FUNCTION_DESCRIPTORS	0
#endif

/* What the CPU needs to run this file's code, as /proc/cpuinfo calls it. */
#ifndef CPU_FEATURE
#define CPU_FEATURE		NULL
#endif

#endif
