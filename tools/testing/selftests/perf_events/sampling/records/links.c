// SPDX-License-Identifier: GPL-2.0
/*
 * The links, for each architecture whose stock walker follows frame records.
 */
#include <sys/syscall.h>

#include "links.h"

#define TEXT(x)		#x
#define NUMBER(x)	TEXT(x)
#define GETPPID		NUMBER(__NR_getppid)
#define W		NUMBER(__SIZEOF_POINTER__)

#if defined(__x86_64__) || defined(__i386__)

#ifdef __x86_64__
#define R(name)		"%r" #name
#define STEP		"%rdi"
#define SYSCALL		"syscall"
#else
#define R(name)		"%e" #name
#define STEP		"%eax"
#define SYSCALL		"int $0x80"
#endif

#define ENTER		"push " R(bp) "; mov " R(sp) ", " R(bp) "\n"			\
			"sub $32 - 2 * " W ", " R(sp) "\n"				\
			"mov " W "(" R(bp) "), " R(cx) "; mov " R(cx) ", " W "(" STEP ")\n"
#define ENTER_SWITCHED	ENTER "mov 2 * " W "(" STEP "), " R(sp) "\n"
#define NEXT_STEP	"mov (" STEP "), " R(cx) "; add $3 * " W ", " STEP "\n"
#define CALL		"call *" R(cx) "\n"
#define JUMP		"call 0f; 0: pop " R(dx) "; add $1f - 0b, " R(dx) "\n"		\
			"push " R(dx) "; jmp *" R(cx) "; .skip 8, 0x90; 1:\n"
#define BRANCH		"jz 2f; 2:\n"
#define LEAVE		"leave; ret\n"
#define LOOP		"mov (" STEP "), " R(cx) "; mov " R(cx) ", (" R(sp) ")\n"	\
			"1: call *(" R(sp) "); test %al, %al; jz 2f\n"			\
			"mov $" GETPPID ", %eax; " SYSCALL "; jmp 1b; 2:\n"

#elif defined(__powerpc__)

#ifdef __powerpc64__
#define LOAD		"ld "
#define STORE		"std "
#define PUSH		"stdu "
#define LR_SLOT		"16"
#else
#define LOAD		"lwz "
#define STORE		"stw "
#define PUSH		"stwu "
#define LR_SLOT		"4"
#endif

#define SAVE_LR		"mflr 0; " STORE "0, " LR_SLOT "(1); " STORE "0, " W "(3)\n"
#define ENTER		SAVE_LR PUSH "1, -128(1)\n"
#define ENTER_SWITCHED	SAVE_LR LOAD "11, 2 * " W "(3); " PUSH "1, -128(11); mr 1, 11\n"
#define NEXT_STEP	LOAD "12, 0(3); addi 3, 3, 3 * " W "; mtctr 12\n"
#define CALL		"bctrl\n"
#define JUMP		"bcl 20, 31, 0f; 0: mflr 11; addi 11, 11, 1f - 0b; mtlr 11\n"	\
			"bctr; nop; 1:\n"
#define BRANCH		"beq 2f; 2:\n"
#define LEAVE		LOAD "1, 0(1); " LOAD "0, " LR_SLOT "(1); mtlr 0; blr\n"
#define LOOP		LOAD "12, 0(3); " STORE "12, 120(1)\n"				\
			"1: " LOAD "12, 120(1); mtctr 12; bctrl; cmpwi 3, 0; beq 2f\n"	\
			"li 0, " GETPPID "; sc; b 1b; 2:\n"

#elif defined(__csky__)

/* As the vendor's compiler has it with -mbacktrace. */
#define ENTER		"subi sp, 8; st.w lr, (sp, 4); st.w r8, (sp, 0); mov r8, sp\n"	\
			"st.w lr, (a0, 4)\n"
#define ENTER_SWITCHED	ENTER "ld.w a1, (a0, 8); mov sp, a1\n"
#define NEXT_STEP	"ld.w a1, (a0, 0); addi a0, 12\n"
#define CALL		"jsr a1\n"
#define JUMP		"grs lr, 1f; jmp a1; mov a1, a1; mov a1, a1; 1:\n"
#define BRANCH		"bt 2f; 2:\n"
#define LEAVE		"mov sp, r8; ld.w lr, (sp, 4); ld.w r8, (sp, 0); addi sp, 8; rts\n"
#define LOOP		"subi sp, 8; st.w r7, (sp, 4); ld.w a0, (a0, 0); st.w a0, (sp, 0)\n" \
			"1: ld.w a0, (sp, 0); jsr a0; bez a0, 2f\n"			\
			"movi r7, " GETPPID "; trap 0; br 1b; 2: ld.w r7, (sp, 4)\n"

#elif defined(__arm__)

/* As GCC has it with -mapcs-frame, which Thumb does not have. */
#define ISA		".arm\n"
#define ENTER		"mov ip, sp; push {r4, r7, fp, ip, lr, pc}; sub fp, ip, #4\n"	\
			"str lr, [r0, #4]\n"
#define ENTER_SWITCHED	ENTER "ldr sp, [r0, #8]\n"
#define NEXT_STEP	"ldr r1, [r0], #12\n"
#define CALL		"blx r1\n"
#define JUMP		"adr lr, 1f; bx r1; nop; nop; 1:\n"
#define BRANCH		"beq 2f; 2:\n"
#define LEAVE		"sub sp, fp, #20; ldm sp, {r4, r7, fp, sp, pc}\n"
#define LOOP		"ldr r4, [r0]; 1: blx r4; cmp r0, #0; beq 2f\n"			\
			"mov r7, #" GETPPID "; svc 0; b 1b; 2:\n"

#endif

#ifndef ISA
#define ISA
#endif

#define LINK(name, before, call, after)							\
	asm(".pushsection .text; .balign 16\n" ISA					\
	    #name "_start:\n" before #name "_call:\n" call after #name "_end:\n"	\
	    ".popsection");								\
	extern const char name##_start[], name##_call[], name##_end[];			\
	const struct link name = { name##_start, name##_call, name##_end }

#define BRANCHES	".rept 40\n" BRANCH ".endr\n"

LINK(calling_link, ENTER NEXT_STEP, CALL, BRANCHES LEAVE);
LINK(jumping_link, ENTER NEXT_STEP, JUMP, BRANCHES LEAVE);
LINK(switching_link, ENTER_SWITCHED NEXT_STEP, CALL, BRANCHES LEAVE);
LINK(last_link, ENTER, LOOP, LEAVE);
