// SPDX-License-Identifier: GPL-2.0
/*
 * Walks through the code that V8 and HotSpot generate on Arm.
 */
#include <arch/arm/kernel/unwind/isa.h>

#include "scene.h"

static const struct unwind_isa *const isa = &unwind_isa_arm;

static unsigned int classify_jit(struct unwind_walk *walk, struct unwind_text *text,
				 unsigned long pc, bool interrupted)
{
	return pc == walk->frame.pc && arm_jit_caller_sp(walk, text) ? UNWIND_SITE_ARCH :
								       UNWIND_SITE_CODE;
}

static enum unwind_end cross_jit(struct unwind_walk *walk, unsigned int site)
{
	return arm_leave_jit(walk);
}

static bool rule_below_hotspot(struct unwind_walk *walk, struct unwind_rule *rule)
{
	*rule = (struct unwind_rule) {
		.ra.from = isa->ra,
		.fp = { { .from = isa->fp[0] }, { .from = isa->fp[1] } },
	};
	return walk->frame.interrupted && arm_rule_below_hotspot(walk, rule);
}

static void start_jit(void)
{
	static const struct unwind_walk_ops ops = {
		.classify = classify_jit, .cross = cross_jit, .fallback = rule_below_hotspot,
	};
	/* bx lr; blx r3; udf */
	static const u32 code[] = { 0xe12fff1e, 0xe12fff33, 0xe7f000f0 };
	static const u32 generated[] = {
		0xe12fff33, 0xe7f000f0,		/* blx r3; udf */
		0xe51bd008, 0xe7f000f0,		/* ldr sp, [r11, #-8]; udf */
		0xe12fff33, 0xe28dd008,		/* blx r3; add sp, sp, #8 */
		0xe8bd8800,			/* pop {r11, pc} */
	};

	scene_start(isa, &ops, code, sizeof(code));
	scene_copy(GENERATED(0), generated, sizeof(generated));
}

static void put_record(unsigned long fp, unsigned long link, unsigned long ra)
{
	scene_put(fp, link);
	scene_put(fp + 4, ra);
}

TEST(v8_frames)
{
	start_jit();
	scene_set(ARM_REG_LR, GENERATED(4));
	scene_set(ARM_REG_FP, STACK(0x20));
	put_record(STACK(0x20), STACK(0x60), TEXT(8));
	scene_put(STACK(0x20 - 4), 6);
	scene_put(STACK(0x60 - 4), HEAP(1));
	scene_put(STACK(0x60 - 8), HEAP(9));
	EXPECT_CHAIN(TEXT(0), GENERATED(4), TEXT(8));

	/* This is a record of C's, which the generated code has inherited. */
	scene_put(STACK(0x20 - 4), HEAP(0));
	EXPECT_CHAIN(TEXT(0), GENERATED(4));
}

static void put_hotspot_frame(unsigned long fp, unsigned long caller_sp, unsigned long call_sp)
{
	scene_put(fp - 4, caller_sp);
	scene_put(fp - 8, call_sp);
	scene_put(fp - 12, HEAP(0));
	scene_put(fp - 28, fp + 8);
}

/* The interpreter calls compiled code, which leaves r11 alone and calls the interpreter. */
TEST(hotspot_frames)
{
	start_jit();
	scene_set(ARM_REG_FP, STACK(0x40));
	scene_set(8, STACK(0x48));
	scene_set(9, HEAP(0));
	put_hotspot_frame(STACK(0x40), STACK(0x60), 0);
	put_record(STACK(0x40), STACK(0xc0), GENERATED(20));
	put_record(STACK(0x68), STACK(0xc0), GENERATED(8));
	put_hotspot_frame(STACK(0xc0), STACK(0xe0), STACK(0x70));
	put_record(STACK(0xc0), 0, TEXT(8));
	EXPECT_CHAIN(GENERATED(12), GENERATED(20), GENERATED(8), TEXT(8));

	/* A stub that the runtime has called. */
	scene_set(9, 0);
	scene_set(ARM_REG_LR, TEXT(8));
	EXPECT_CHAIN(GENERATED(12));
}

static void start_interpreted_call(void)
{
	static const u32 generated[] = {
		0xe50b4008, 0xe599f030,		/* str r4, [r11, #-8]; ldr pc, [r9, #48] */
		0xe3cdd007, 0xe599f028,		/* bic sp, sp, #7; ldr pc, [r9, #40] */
	};

	start_jit();
	scene_copy(GENERATED(0x100), generated, sizeof(generated));
	scene_set(ARM_REG_LR, GENERATED(8));
	scene_set(ARM_REG_FP, STACK(0x40));
	put_hotspot_frame(STACK(0x40), STACK(0x60), STACK(0x10));
	put_record(STACK(0x40), 0, TEXT(8));
}

/* The link register is the same in all three, but only the adapter is a callee. */
TEST(hotspot_around_a_call)
{
	start_interpreted_call();
	EXPECT_CHAIN(GENERATED(0x104), TEXT(8));
	EXPECT_CHAIN(GENERATED(0x10c), GENERATED(8), TEXT(8));
	EXPECT_CHAIN(GENERATED(12), TEXT(8));
}

TEST(hotspot_adapter_that_other_code_has_called)
{
	start_interpreted_call();
	scene_set(ARM_REG_LR, GENERATED(20));
	EXPECT_CHAIN(GENERATED(0x10c));
}

/* The path to the return is in many places, and spans more than a page. */
TEST(large_compiled_method_is_searched_once)
{
	const unsigned int start = 0x100, hop = 0x200, nr_hops = 12;

	start_jit();
	for (unsigned int i = 0; i < nr_hops; i++)
		scene_put(GENERATED(start + i * hop), 0xea000000 | (hop - 8) / 4);	/* b */
	scene_put(GENERATED(start + nr_hops * hop), 0xe8bd8800);	/* pop {r11, pc} */
	put_record(STACK(0), 0, TEXT(8));
	EXPECT_CHAIN(GENERATED(start), TEXT(8));
	EXPECT_EQ(scene.walk.misses, 0);
}
