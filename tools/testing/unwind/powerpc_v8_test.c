// SPDX-License-Identifier: GPL-2.0
/*
 * Walks on 64-bit powerpc through V8's frames, which have records in place of a back chain.
 */
#include <arch/powerpc/kernel/unwind/isa.h>

#include "scene.h"

static const u32 code[] = {
	0x60000000,	/* nop */
	0x4800000d,	/* bl entry */
	0x7fe00008,	/* start: trap */
	0x00000000,	/* .long 0x0 */
	0x7c0802a6,	/* entry: mflr r0 */
	0xf8010010,	/* std r0, 16(r1) */
	0xf821ffe1,	/* stdu r1, -32(r1) */
	0x48000015,	/* bl function */
	0x38210020,	/* entered: addi r1, r1, 32 */
	0xe8010010,	/* ld r0, 16(r1) */
	0x7c0803a6,	/* mtlr r0 */
	0x4e800020,	/* blr */
	0x7c0802a6,	/* function: mflr r0 */
	0xfb81ffe9,	/* stdu r28, -24(r1) */
	0xfbe10008,	/* std r31, 8(r1) */
	0xf8010010,	/* std r0, 16(r1) */
	0x3be10008,	/* addi r31, r1, 8 */
	0x4e800421,	/* bctrl */
	0xe81f0008,	/* called: ld r0, 8(r31) */
	0xe99f0000,	/* ld r12, 0(r31) */
	0x7c0803a6,	/* mtlr r0 */
	0x383f0010,	/* addi r1, r31, 16 */
	0x7d9f6378,	/* mr r31, r12 */
	0x7c217214,	/* popping: add r1, r1, r14 */
	0x4e800020,	/* blr */
	0x7cb1202a,	/* handler: ldx r5, r17, r4 */
	0x7ca903a6,	/* mtctr r5 */
	0x4e800420,	/* bctr */
	0x7c0802a6,	/* exit: mflr r0 */
	0xfb81ffe9,	/* stdu r28, -24(r1) */
	0xfbe10008,	/* std r31, 8(r1) */
	0xf8010010,	/* std r0, 16(r1) */
	0x3be10008,	/* addi r31, r1, 8 */
	0x782106e4,	/* clrrdi r1, r1, 4 */
	0xf801ffa1,	/* stdu r0, -96(r1) */
	0x4e800421,	/* bctrl */
	0xe81f0008,	/* exited: ld r0, 8(r31) */
	0xe99f0000,	/* ld r12, 0(r31) */
	0x7c0803a6,	/* mtlr r0 */
	0x383f0010,	/* addi r1, r31, 16 */
	0x7d9f6378,	/* mr r31, r12 */
	0x4e800020,	/* blr */
	0x00000000,	/* .long 0x0 */
	0xfbe1fff8,	/* cxx: std r31, -8(r1) */
	0x3be00000,	/* li r31, 0 */
	0xebe1fff8,	/* in_cxx: ld r31, -8(r1) */
	0x4e800020,	/* blr */
	0x3be00000,	/* lossy: li r31, 0 */
	0x4e800020,	/* in_lossy: blr */
	0x3821fff0,	/* forwarder: addi r1, r1, -16 */
	0xf8a10008,	/* std r5, 8(r1) */
	0xe99d4590,	/* ld r12, 17808(r29) */
	0x7d8903a6,	/* mtctr r12 */
	0x4e800420,	/* bctr */
};

enum {
	START = 0x8, ENTERED = 0x20, CALLED = 0x48, POPPING = 0x5c, HANDLER = 0x64,
	EXITED = 0x90, IN_CXX = 0xb4, IN_LOSSY = 0xc0, FORWARDER = 0xc4,
};

/* From the top of the stack. */
enum { EXIT_SP = 64, EXIT_RECORD = 192, FUNCTION_RECORD = 224, ENTRY_SP = 240 };

static unsigned int nr_retries;

static bool retry(struct unwind_walk *walk, struct pt_regs *regs)
{
	if (!unwind_ppc_has_met_v8(walk, scene.frame.regs))
		return false;
	nr_retries++;
	walk->frame = scene.frame;
	walk->isa = &unwind_isa_ppc64_v8;
	return true;
}

static bool fallback(struct unwind_walk *walk, struct unwind_rule *rule)
{
	return walk->isa == &unwind_isa_ppc64_v8 && unwind_ppc_rule_in_v8(walk, rule);
}

static void start(unsigned long lr, unsigned long r31)
{
	static const struct unwind_walk_ops ops = {
		.retry = retry, .enter_runtime = unwind_ppc_enter_v8, .fallback = fallback,
	};

	scene_start(&unwind_isa_ppc64, &ops, code, sizeof(code));
	scene_set(UNWIND_PPC_SP, STACK(EXIT_SP));
	scene_set(UNWIND_PPC_LR, lr);
	scene_set(UNWIND_PPC_FP, r31);
	scene_put(STACK(EXIT_RECORD), STACK(FUNCTION_RECORD));
	scene_put(STACK(EXIT_RECORD + 8), TEXT(CALLED));
	scene_put(STACK(FUNCTION_RECORD + 8), TEXT(ENTERED));
	scene_put(STACK(ENTRY_SP + 32 + 16), TEXT(START));
}

TEST(v8_is_found_by_the_r31_that_cxx_has_saved)
{
	start(TEXT(EXITED), 0);
	scene_put(STACK(EXIT_SP - 8), STACK(EXIT_RECORD));
	EXPECT_CHAIN(TEXT(IN_CXX), TEXT(EXITED), TEXT(CALLED), TEXT(ENTERED), TEXT(START));
}

TEST(v8_is_found_by_its_exit_frame_when_r31_is_lost)
{
	start(TEXT(EXITED), 0);
	EXPECT_CHAIN(TEXT(IN_LOSSY), TEXT(EXITED));

	scene_put(STACK(EXIT_RECORD - 24), STACK(EXIT_SP + 104));
	EXPECT_CHAIN(TEXT(IN_LOSSY), TEXT(EXITED), TEXT(CALLED), TEXT(ENTERED), TEXT(START));
}

TEST(v8_code_with_no_record_keeps_its_caller)
{
	/* The function has called itself, and its inner frame is where the exit frame was. */
	start(TEXT(CALLED), STACK(EXIT_RECORD));
	EXPECT_CHAIN(TEXT(HANDLER), TEXT(CALLED), TEXT(CALLED), TEXT(ENTERED), TEXT(START));
	EXPECT_CHAIN(TEXT(POPPING), TEXT(CALLED), TEXT(CALLED), TEXT(ENTERED), TEXT(START));
}

TEST(v8_pushes_arguments_for_a_tail_call)
{
	start(TEXT(CALLED), STACK(EXIT_RECORD));
	EXPECT_CHAIN(TEXT(FORWARDER), TEXT(CALLED), TEXT(CALLED), TEXT(ENTERED), TEXT(START));
}

TEST(v8_below_an_exit_frame_takes_one_walk)
{
	enum { RECORD = EXIT_RECORD + 16, NR_GENERATED = 2 };
	int i;

	start(TEXT(EXITED), 0);
	scene_put(STACK(EXIT_RECORD - 24), STACK(EXIT_SP + 104));
	/* Generated code is passed unread, so its pages may hold anything. */
	for (i = 0; i < NR_GENERATED; i++) {
		scene_put(STACK(EXIT_RECORD + 16 * i), STACK(RECORD + 16 * i));
		scene_put(STACK(EXIT_RECORD + 16 * i + 8), GENERATED(0x100 * (i + 1)));
	}
	scene_put(STACK(FUNCTION_RECORD), STACK(FUNCTION_RECORD + 16));
	scene_put(STACK(FUNCTION_RECORD + 8), TEXT(CALLED));
	scene_put(STACK(FUNCTION_RECORD + 24), TEXT(ENTERED));
	scene_put(STACK(ENTRY_SP + 16 + 32), STACK(0x1000));
	scene_put(STACK(ENTRY_SP + 16 + 32 + 16), TEXT(START));

	nr_retries = 0;
	EXPECT_CHAIN(TEXT(IN_LOSSY), TEXT(EXITED), GENERATED(0x100), GENERATED(0x200), TEXT(CALLED),
		     TEXT(ENTERED), TEXT(START));
	EXPECT_EQ(nr_retries, 0);
	EXPECT(scene.walk.isa == &unwind_isa_ppc64);
}

TEST(v8_is_told_from_go_by_the_goroutine)
{
	start(0, STACK(EXIT_RECORD));
	scene_put(STACK(EXIT_SP), TEXT(CALLED));
	for (int is_go = 0; is_go <= 1; is_go++) {
		struct unwind_walk walk = {
			.isa = &unwind_isa_ppc64,
			.reader = { scene.regions, ARRAY_SIZE(scene.regions), .user = true },
			.frame = scene.frame,
		};

		unwind_frame_set(&walk.frame, 30, HEAP(0));
		scene_put(HEAP(8), is_go ? STACK(0x1000) : 0);
		unwind_ppc_adapt_by_stack(&walk);
		EXPECT(walk.isa == (is_go ? &unwind_isa_ppc64_go : &unwind_isa_ppc64_v8));
	}
}
