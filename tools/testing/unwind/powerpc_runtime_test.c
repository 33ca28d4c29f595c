// SPDX-License-Identifier: GPL-2.0
/*
 * Walks on 64-bit powerpc through Go's runtime, and through prologues of an unusual kind.
 */
#include <arch/powerpc/kernel/unwind/isa.h>

#include "go_scene.h"

#define GO_G	30

static void start(const struct unwind_isa *isa, const void *code, unsigned int size)
{
	static const struct unwind_walk_ops ops = {
		.adapt = unwind_ppc_adapt_to_runtime,
		.classify = unwind_ppc_classify,
		.cross = unwind_ppc_cross,
	};

	scene_start(isa, &ops, code, size);
}

TEST(go_system_stack_leads_to_the_goroutine)
{
	static const u32 code[] = {
		0x60000000,	/* nop */
		0xe8410018,	/* ld r2, 24(r1) */
		0x48000009,	/* goexit: bl leaf */
		0x7c000378,	/* mr r0, r0 */
		0x4e800020,	/* leaf: blr */
		0xe83e0038,	/* cgocall: ld r1, 56(r30) */
		0x4e800421,	/* bctrl */
		0x7c000278,	/* from_c: xor r0, r0, r0 */
		0x7fe00008,	/* trap */
		0xe83e0038,	/* morestack: ld r1, 56(r30) */
		0x4bffffe9,	/* bl leaf */
		0x7fe00008,	/* growing: trap */
		0x41800010,	/* function: blt body */
		0x7ca802a6,	/* mflr r5 */
		0x4bffffed,	/* bl morestack */
		0x4bfffff4,	/* checked: b function */
		0x7fe802a6,	/* body: mflr r31 */
		0xfbe1ffd1,	/* stdu r31, -48(r1) */
		0x4bffffcd,	/* bl cgocall */
		0xebe10000,	/* called: ld r31, 0(r1) */
		0x7fe803a6,	/* mtlr r31 */
		0x38210030,	/* addi r1, r1, 48 */
		0x4e800020,	/* blr */
	};
	enum {
		GOEXIT = 0x8, LEAF = 0x10, FROM_C = 0x1c, GROWING = 0x2c, CHECKED = 0x3c,
		CALLED = 0x4c,
	};

	start(&unwind_isa_ppc64_go, code, sizeof(code));
	go_scene_start(GO_G, 8);
	scene_set(UNWIND_PPC_LR, TEXT(GROWING));
	go_scene_save(TEXT(CHECKED), GO_STACK, TEXT(GOEXIT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(GROWING), TEXT(CHECKED), TEXT(GOEXIT));
	EXPECT_EQ(scene.walk.end, UNWIND_END_COMPLETE);

	/* C has changed r30, and its back chain ends at Go's frame. */
	start(&unwind_isa_ppc64, code, sizeof(code));
	go_scene_start(GO_G, 8);
	scene_set(GO_G, 0);
	scene_put(STACK(40), GO_ROUTINE);
	scene_set(UNWIND_PPC_LR, TEXT(FROM_C));
	go_scene_save(TEXT(LEAF), GO_STACK, 0);
	scene_put(GO_STACK, TEXT(CALLED));
	scene_put(GO_STACK + 32, TEXT(GOEXIT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(FROM_C), TEXT(CALLED), TEXT(GOEXIT));
}

TEST(go_takes_no_frame_from_a_prologue_across_a_switch_of_stacks)
{
	static const u32 code[] = {
		0x60000000,	/* nop */
		0xe8410018,	/* ld r2, 24(r1) */
		0x48000009,	/* goexit: bl leaf */
		0x7c000378,	/* mr r0, r0 */
		0x4e800020,	/* leaf: blr */
		0x7fe802a6,	/* systemstack: mflr r31 */
		0xfbe1ffe1,	/* stdu r31, -32(r1) */
		0x4bfffff5,	/* bl leaf */
		0x7cbe2b78,	/* mr r30, r5 */
		0xe83e0038,	/* switching: ld r1, 56(r30) */
		0x4e800421,	/* bctrl */
		0xebc300c0,	/* switched: ld r30, 192(r3) */
		0xe83e0038,	/* ld r1, 56(r30) */
		0xebe10000,	/* ld r31, 0(r1) */
		0x7fe803a6,	/* mtlr r31 */
		0x38210020,	/* addi r1, r1, 32 */
		0x4e800020,	/* blr */
		0xe8fe0030,	/* morestack: ld r7, 48(r30) */
		0x40820008,	/* checking: bne growing */
		0x4bffffc5,	/* bl leaf */
		0x7fe00008,	/* growing: trap */
		0x7c210378,	/* no_context: or r1, r1, r0 */
		0x4bffffec,	/* b morestack */
		0x7ca802a6,	/* function: mflr r5 */
		0x4bfffff5,	/* bl no_context */
		0x7fe00008,	/* checked: trap */
	};
	enum { GOEXIT = 0x8, SWITCHING = 0x24, SWITCHED = 0x2c, CHECKING = 0x48, CHECKED = 0x64 };

	/* r30 is the system stack's already, but sp is not. */
	start(&unwind_isa_ppc64_go, code, sizeof(code));
	go_scene_start(GO_G, 8);
	go_scene_put(GO_G0, 7, STACK(64));
	scene_put(STACK(64), TEXT(SWITCHED));
	scene_put(STACK(0), TEXT(GOEXIT));
	scene_set(UNWIND_PPC_LR, TEXT(SWITCHING - 4));
	EXPECT_CHAIN(TEXT(SWITCHING), TEXT(GOEXIT));

	/* Neither morestack() nor its caller has a frame. The next caller is in r5, and lost. */
	scene_set(UNWIND_PPC_LR, TEXT(CHECKED));
	EXPECT_CHAIN(TEXT(CHECKING), TEXT(CHECKED));
}

TEST(go_preemption_keeps_the_interrupted_function)
{
	static const u32 code[] = {
		0x60000000,	/* nop */
		0xe8410018,	/* ld r2, 24(r1) */
		0x4800000d,	/* goexit: bl leaf */
		0x7c000378,	/* mr r0, r0 */
		0x60000000,	/* spin: nop */
		0x4e800020,	/* leaf: blr */
		0xfbe1fe18,	/* preempt: std r31, -488(r1) */
		0x7fe802a6,	/* mflr r31 */
		0xfbe1fdf9,	/* stdu r31, -520(r1) */
		0x4bfffff1,	/* bl leaf */
		0xebe10208,	/* preempted: ld r31, 520(r1) */
		0x7fe803a6,	/* mtlr r31 */
		0xebe10000,	/* ld r31, 0(r1) */
		0x7fe903a6,	/* mtctr r31 */
		0xebe10020,	/* ld r31, 32(r1) */
		0x38210228,	/* addi r1, r1, 552 */
		0x4e800420,	/* bctr */
	};
	enum { GOEXIT = 0x8, SPIN = 0x10, LEAF = 0x14, PREEMPT = 0x18, PREEMPTED = 0x28 };

	start(&unwind_isa_ppc64_go, code, sizeof(code));
	scene_set(UNWIND_PPC_LR, TEXT(PREEMPTED));
	scene_put(STACK(0), TEXT(SPIN));
	scene_put(STACK(520), TEXT(GOEXIT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(PREEMPTED), TEXT(SPIN), TEXT(GOEXIT));

	scene_set(UNWIND_PPC_LR, TEXT(SPIN));
	scene_set(UNWIND_PPC_SP, STACK(520));
	EXPECT_CHAIN(TEXT(PREEMPT), TEXT(SPIN), TEXT(GOEXIT));
}

TEST(go_calls_the_vdso_on_its_system_stack)
{
	static const u32 code[] = {
		0x60000000,	/* nop */
		0xe8410018,	/* ld r2, 24(r1) */
		0x48000009,	/* goexit: bl vdso */
		0x7c000378,	/* mr r0, r0 */
		0x4e800020,	/* vdso: blr */
		0x4e800421,	/* nanotime: bctrl */
		0x38000000,	/* timed: li r0, 0 */
		0x7de17b78,	/* mr r1, r15 */
		0x7fe00008,	/* trap */
		0x4bfffff1,	/* bl nanotime */
		0xebe10000,	/* called: ld r31, 0(r1) */
		0x7fe803a6,	/* mtlr r31 */
		0x38210030,	/* addi r1, r1, 48 */
		0x4e800020,	/* blr */
	};
	enum { GOEXIT = 0x8, VDSO = 0x10, TIMED = 0x18, CALLED = 0x28 };

	start(&unwind_isa_ppc64, code, sizeof(code));
	scene_set(UNWIND_PPC_LR, TEXT(TIMED));
	scene_set(UNWIND_PPC_GO_OLD_SP, GO_STACK);
	scene_put(GO_STACK, TEXT(CALLED));
	scene_put(GO_STACK + 48, TEXT(GOEXIT));
	EXPECT_CHAIN(TEXT(VDSO), TEXT(TIMED), TEXT(CALLED), TEXT(GOEXIT));
}

TEST(go_panic_does_not_take_the_next_function_s_frame)
{
	static const u32 code[] = {
		0x60000000,	/* nop */
		0xe8410018,	/* ld r2, 24(r1) */
		0x48000009,	/* goexit: bl leaf */
		0x7c000378,	/* mr r0, r0 */
		0x4e800020,	/* leaf: blr */
		0x41820024,	/* body: beq done */
		0x4bfffff9,	/* bl leaf */
		0x7fe802a6,	/* mflr r31 */
		0xfbe1ffc9,	/* stdu r31, -56(r1) */
		0x4bffffed,	/* bl leaf */
		0xebe10000,	/* next: ld r31, 0(r1) */
		0x7fe803a6,	/* mtlr r31 */
		0x38210038,	/* addi r1, r1, 56 */
		0x4e800020,	/* blr */
		0xebe10000,	/* done: ld r31, 0(r1) */
		0x7fe803a6,	/* mtlr r31 */
		0x38210070,	/* addi r1, r1, 112 */
		0x4e800020,	/* blr */
	};
	enum { GOEXIT = 0x8, BODY = 0x14, NEXT = 0x28 };

	start(&unwind_isa_ppc64_go, code, sizeof(code));
	scene_set(UNWIND_PPC_SP, STACK(64));
	scene_put(STACK(8), TEXT(NEXT));
	scene_put(STACK(64), TEXT(GOEXIT));
	EXPECT_CHAIN(TEXT(BODY), TEXT(GOEXIT));
}

TEST(save_helper_that_a_nop_follows)
{
	static const u32 code[] = {
		0x60000000,	/* nop */
		0x48000009,	/* bl function */
		0x7fe00008,	/* caller: trap */
		0x7c0802a6,	/* function: mflr r0 */
		0x48000019,	/* bl helper */
		0x60000000,	/* saved: nop */
		0xf821ffd1,	/* stdu r1, -48(r1) */
		0x4bfffff1,	/* bl function */
		0x60000000,	/* nop */
		0x7fe00008,	/* trap */
		0xfbe1fff8,	/* helper: std r31, -8(r1) */
		0xf8010010,	/* std r0, 16(r1) */
		0x4e800020,	/* blr */
	};
	enum { CALLER = 0x8, FUNCTION = 0xc, SAVED = 0x14, HELPER = 0x28 };

	start(&unwind_isa_ppc64, code, sizeof(code));
	scene_set(UNWIND_PPC_LR, TEXT(CALLER));
	EXPECT_CHAIN(TEXT(FUNCTION), TEXT(CALLER));
	scene_set(0, TEXT(CALLER));
	scene_set(UNWIND_PPC_LR, TEXT(SAVED));
	EXPECT_CHAIN(TEXT(HELPER), TEXT(SAVED), TEXT(CALLER));
}

TEST(system_call_that_loses_lr_in_a_function_with_no_frame)
{
	static const u32 code[] = {
		0x60000000,	/* nop */
		0x4800000d,	/* bl exit */
		0x7fe00008,	/* caller: trap */
		0x00000000,	/* .long 0 */
		0x7c0802a6,	/* exit: mflr r0 */
		0xf8010010,	/* std r0, 16(r1) */
		0x44000001,	/* again: scv 0 */
		0x4bfffffc,	/* exiting: b again */
	};
	enum { CALLER = 0x8, EXITING = 0x1c };

	start(&unwind_isa_ppc64, code, sizeof(code));
	scene.frame.known &= ~(1U << UNWIND_PPC_LR);
	scene_put(STACK(16), TEXT(CALLER));
	EXPECT_CHAIN(TEXT(EXITING), TEXT(CALLER));
}
