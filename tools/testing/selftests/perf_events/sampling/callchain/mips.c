// SPDX-License-Identifier: GPL-2.0
/*
 * Cases for MIPS: delay slots, and calls between its instruction sets.
 */
#include <sys/mman.h>

#include "window.h"

#define __uncompressed	__attribute__((__nocompression__))

#if defined(__mips16) || defined(__mips_micromips)
SAMPLED(narrow_inner) static void narrow_inner(void)
{
	RECORD(narrow_inner);
	CALL(work());
}

SAMPLED(wide_inner) __uncompressed static void wide_inner(void (*next)(void))
{
	RECORD(wide_inner);
	CALL(next());
}

SAMPLED(narrow_outer) static void narrow_outer(void)
{
	RECORD(narrow_outer);
	CALL(wide_inner(narrow_inner));
}

SAMPLED(wide_outer) __uncompressed static void wide_outer(void)
{
	RECORD(wide_outer);
	CALL(narrow_outer());
}

CASE(mixed_modes, EVERYWHERE)
{
	RECORD(mixed_modes);
	CALLED_BY(work, narrow_inner);
	WHILE_SAMPLING(mixed_modes)
		wide_outer();
}

SAMPLED(wide_float) __uncompressed static float wide_float(float value)
{
	RECORD(wide_float);
	CALL(work());
	return value;
}

/* MIPS16 has no floating-point registers, so this call goes through a stub. */
CASE(float_stub, EVERYWHERE)
{
	RECORD(float_stub);
	CALLED_BY(work, wide_float);
	WHILE_SAMPLING(float_stub)
		wide_float(1);
}

static __opaque __aligned(4) int narrow_probed(int value)
{
	return value + 1;
}

/* The kernel has no breakpoint for this code, and must not plant another. */
CASE(uprobe_refused, IN_USER)
{
	struct perf_event_attr attr = uprobe_at((unsigned long)narrow_probed & ~1UL, false);

	RECORD(uprobe_refused);
	CALLED_BY(work, narrow_inner);
	if (event_open(&attr, 0, -1) >= 0)
		fail("the probe was accepted");
	must(errno == EINVAL && narrow_probed(1) == 2);
	WHILE_SAMPLING(uprobe_refused)
		narrow_inner();
}

#else /* The cases below do not depend on the instruction set around them. */

#if __mips_isa_rev >= 6
#define FPU_BRANCH	"mtc1 $0, $f0; bc1eqz $f0, 1f"
#else
#define FPU_BRANCH	"mtc1 $0, $f0; c.eq.s $f0, $f0; nop; bc1t 1f"
#endif

/* @fn takes a page fault in the delay slot of @branch. */
#define DELAY_SLOT_CASE(name, fn, branch, prepare)				\
	SAMPLED(fn) static void fn(char *page)					\
	{									\
		char locals[40];						\
										\
		escape(locals);							\
		raw_syscall(__NR_madvise, (long)page, 1, MADV_DONTNEED);	\
		asm volatile(".set push; .set noreorder; .set hardfloat\n"	\
			     branch "; sb $0, 0(%0); nop\n"			\
			     "1: .set pop" : : "r"(page) : "memory");		\
	}									\
										\
	CASE(name, AT_OWN_EVENT)						\
	{									\
		char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,		\
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);		\
		struct perf_event_attr attr =					\
			software_event(PERF_COUNT_SW_PAGE_FAULTS);		\
										\
		RECORD(name);							\
		CALLED_BY(fn, name);						\
		must(page != MAP_FAILED);					\
		prepare;							\
		attr.exclude_kernel = 1;					\
		window_use(attr);						\
		WHILE_SAMPLING(name)						\
			fn(page);						\
	}

static bool in_emulator_page(__u64 pc)
{
	return !function_at(pc);
}

static void require_fpu_emulator(void)
{
	if (cpu_has(" fpu "))
		skip("the FPU is not emulated; boot with nofpu");
	window.runs_out_of_line = true;
	window.target = in_emulator_page;
}

DELAY_SLOT_CASE(delay_slot, faults_in_slot, "b 1f", (void)0)
DELAY_SLOT_CASE(fpu_emulator_slot, faults_in_emulator, FPU_BRANCH,
		require_fpu_emulator())
#endif
