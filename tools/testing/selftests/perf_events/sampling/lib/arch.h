/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests need to know about an architecture. Each one's header has
 * raw_syscall(), which is inline so that a leaf that uses it stays a leaf, and
 * overrides the defaults below.
 */
#ifndef SAMPLING_ARCH_H
#define SAMPLING_ARCH_H

#include <asm/perf_regs.h>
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
#elif defined(__arm__)
#include "arch_arm.h"
#else
#error "These tests do not know this architecture"
#endif

/*
 * For hold_registers(), each also has, by perf's register numbers:
 *
 * LOAD_REGISTERS	code that loads LOADED_REGISTERS from an array of reg_t
 * TABLE_REGISTER	the name of the register that points to it, number REG_TABLE
 * SYSCALL_INSN		a system call, REG_NR, with arguments REG_ARG0 and REG_ARG1
 * STORE_INSN		a store through REG_ARG0
 * LOOP_INSN		a jump back to label 1
 * SYSCALL_CLOBBERS	the registers that a system call need not keep
 *
 * BREAKPOINT is a debugger's, of type breakpoint_t. A direct call takes CALL_SIZE bytes.
 *
 * reg_t is signed if a sample has the registers sign-extended. SYSCALL_ENTRY
 * lists patterns for the kernel's outermost function in a system call.
 */
#define REG(number)		(1ULL << (number))
#define REGS(first, last)	(REG((last) + 1) - REG(first))

/* Registers that must read as 0. */
#ifndef ZERO_REGISTERS
#define ZERO_REGISTERS		0
#endif

/* A kernel symbol without which top frames are not promised to be exact. */
#ifndef EXACT_KERNEL_SYMBOL
#define EXACT_KERNEL_SYMBOL	"*"
#endif

/* The bits of a code address that select the instruction set. */
#ifndef ISA_MODE_BITS
#define ISA_MODE_BITS		0UL
#endif

/* An attribute for the functions that use raw_syscall(). */
#ifndef __makes_syscalls
#define __makes_syscalls
#endif

/* An attribute for the functions that get a uprobe, or that a uretprobe returns to. */
#ifndef __probed
#define __probed
#endif

/* These run even if the CPU lacks CPU_FEATURE, and every test is skipped. */
#define __constructor		__makes_syscalls __attribute__((__constructor__))
#define __destructor		__makes_syscalls __attribute__((__destructor__))

/* Whether _start leaves a return address, rather than jumping into libc. */
#ifndef START_HAS_FRAME
#define START_HAS_FRAME		1
#endif

#ifndef KERNEL_READS_CAN_BE_WATCHED
#define KERNEL_READS_CAN_BE_WATCHED	0
#endif

#ifndef VDSO_HAS_CLOCK
#define VDSO_HAS_CLOCK		1
#endif

/* Whether the stock user walker follows a frame record to a lower address. */
#ifndef STOCK_WALK_MOVES_DOWN
#define STOCK_WALK_MOVES_DOWN	1
#endif

/* A copy from user space that faults has copied a multiple of this. */
#ifndef USER_COPY_GRAIN
#define USER_COPY_GRAIN		1
#endif

/* Linux allows no uprobe on such a call. */
#ifndef IS_COMPACT_CALL
#define IS_COMPACT_CALL(addr)	0
#endif

#ifndef FUNCTION_DESCRIPTORS
#define FUNCTION_DESCRIPTORS	0
#endif

/* What the CPU needs to run this file's code, as /proc/cpuinfo calls it. */
#ifndef CPU_FEATURE
#define CPU_FEATURE		NULL
#endif

#endif
