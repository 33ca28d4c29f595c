// SPDX-License-Identifier: GPL-2.0
/*
 * Cases for powerpc: each place that the return address can be in, held still
 * for long enough to be sampled.
 */
#include <sys/auxv.h>

#include "window.h"

#ifdef __powerpc64__
#define LOAD		"ld "
#define STORE		"std "
#define PUSH		"stdu 1, -112(1)\n"
#define LR_SLOT		"16"
#else
#define LOAD		"lwz "
#define STORE		"stw "
#define PUSH		"stwu 1, -112(1)\n"
#define LR_SLOT		"4"
#endif

#define POP		"addi 1, 1, 112\n"
#define SAVE_LR		"mflr 0\n" STORE "0, " LR_SLOT "(1)\n"
#define LOAD_LR		LOAD "0, " LR_SLOT "(1)\n"
#define SPIN		"li 9, 40; mtctr 9; 1: bdnz 1b\n"
/* Leaves in LR an address that follows a true call. */
#define STALE_LR	"bl .Lreturn_at_once\n"

asm(".pushsection .text; .Lreturn_at_once: blr; .popsection");

/* The compiler sees a leaf, and adds only the blr. */
#define ASM_CASE(name, sources, prepare, code)					\
	SAMPLED(name##_code) static void name##_code(void)			\
	{									\
		asm volatile(code : : : "r0", "r3", "r4", "r5", "r6", "r7",	\
			     "r8", "r9", "r10", "r11", "r12", "ctr", "xer",	\
			     "cr0", "cr1", "cr5", "cr6", "cr7", "memory");	\
	}									\
										\
	CASE(name, sources)							\
	{									\
		RECORD(name);							\
		CALLED_BY(name##_code, name);					\
		prepare;							\
		WHILE_SAMPLING(name)						\
			name##_code();						\
	}

#ifdef __OPTIMIZE__
ASM_CASE(saved_before_push, IN_USER, (void)0,
	 SAVE_LR SPIN PUSH STALE_LR POP LOAD_LR "mtlr 0")
ASM_CASE(pushed_before_save, IN_USER, (void)0,
	 PUSH "mflr 0\n" SPIN STORE "0, 112 + " LR_SLOT "(1)\n"
	 STALE_LR POP LOAD_LR "mtlr 0")
ASM_CASE(popped_before_mtlr, IN_USER, (void)0,
	 SAVE_LR PUSH STALE_LR POP SPIN LOAD_LR SPIN "mtlr 0")

#ifdef __powerpc64__
#define HWCAP2_SCV	0x00100000
#define SCV_GETPPID	"li 0, 64; .long 0x44000001\n"

static void require_scv(void)
{
	if (!(getauxval(AT_HWCAP2) & HWCAP2_SCV))
		skip("the CPU lacks scv");
}

ASM_CASE(scv_without_frame, IN_SYSCALL | AT_SYS_ENTER, require_scv(),
	 SAVE_LR SCV_GETPPID LOAD_LR "mtlr 0")
#endif
#endif
