// SPDX-License-Identifier: GPL-2.0
/*
 * Walks on 64-bit powerpc through Go, which has no back chain, and through code
 * that cannot be read.
 */
#include <string.h>

#include <asm/ppc-opcode.h>
#include <arch/powerpc/kernel/unwind/isa.h>

#include "harness.h"

#define STACK		0x7000000UL
#define ADDRESS(index)	(HARNESS_TEXT + 4 * (index))
#define BL(insns)	PPC_RAW_BL((insns) * 4)

static u64 stack[512], ips[8];
static struct unwind_region regions[2];

static void set_up(const u32 *code, unsigned int size)
{
	engine_reset();
	memset(stack, 0, sizeof(stack));
	regions[0] = (struct unwind_region) { HARNESS_TEXT, size, code, UNWIND_TEXT_FIXED };
	regions[1] = (struct unwind_region) { STACK, sizeof(stack), stack };
}

static unsigned int run(unsigned long pc, unsigned long lr)
{
	static const struct unwind_walk_ops ops = {
		.classify = unwind_ppc_classify,
		.cross = unwind_ppc_cross,
	};
	struct unwind_walk walk = {
		.isa = &unwind_isa_ppc64,
		.ops = &ops,
		.reader = { regions, ARRAY_SIZE(regions), .user = true },
		.frame = { pc, .interrupted = true },
	};

	unwind_frame_set(&walk.frame, UNWIND_PPC_SP, STACK);
	unwind_frame_set(&walk.frame, UNWIND_PPC_LR, lr);
	unwind_ppc_adapt_to_runtime(&walk);
	return engine_walk(&walk, ips, ARRAY_SIZE(ips));
}

#define GO_PROLOGUE(size)	PPC_RAW_MFLR(31), PPC_RAW_STDU(31, 1, -(size))
#define GO_EPILOGUE(size) \
	PPC_RAW_LD(31, 1, 0), PPC_RAW_MTLR(31), PPC_RAW_ADDI(1, 1, size), PPC_RAW_BLR()

TEST(go_frames_are_found_by_their_code)
{
	static const u32 code[] = {
		/* 0: a leaf */
		PPC_RAW_NOP(), PPC_RAW_BLR(),
		/* 2: its caller, with a frame too large for a slot's offset */
		GO_PROLOGUE(1024), PPC_RAW_NOP(), BL(-5), GO_EPILOGUE(1024),
		/* 10: an endless loop */
		GO_PROLOGUE(1000), BL(-10), PPC_RAW_BRANCH(-4),
		/* 14: the root */
		GO_PROLOGUE(32), BL(-6), GO_EPILOGUE(32),
	};

	set_up(code, sizeof(code));
	stack[0] = ADDRESS(13);
	stack[1024 / 8] = ADDRESS(17);
	EXPECT_EQ(run(ADDRESS(0), ADDRESS(6)), 4);
	EXPECT(ips[1] == ADDRESS(6) && ips[2] == ADDRESS(13) && ips[3] == ADDRESS(17));
	/* Before its call, and after it. */
	EXPECT_EQ(run(ADDRESS(4), ADDRESS(13)), 3);
	EXPECT(ips[1] == ADDRESS(13) && ips[2] == ADDRESS(17));
	EXPECT_EQ(run(ADDRESS(6), ADDRESS(6)), 3);
	EXPECT(ips[1] == ADDRESS(13) && ips[2] == ADDRESS(17));
}

/* Three frames of 64 bytes, in a mapping of which no page is in memory. */
static void set_up_evicted(void)
{
	static const u32 first_page[1] = {};

	set_up(first_page, 0x1000000);
	regions[0].resident = sizeof(first_page);
	for (int i = 0; i < 3; i++) {
		stack[8 * i] = STACK + 64 * (i + 1);
		stack[8 * (i + 1) + 2] = ADDRESS(0x40000 * (i + 1));
	}
}

TEST(evicted_function_that_a_call_returns_to_has_a_stale_lr)
{
	set_up_evicted();
	EXPECT_EQ(run(ADDRESS(0x1000), ADDRESS(0x1000)), 4);
	EXPECT(ips[1] == stack[10] && ips[2] == stack[18] && ips[3] == stack[26]);
}

TEST(evicted_leaf_has_its_caller_in_lr)
{
	set_up_evicted();
	EXPECT_EQ(run(ADDRESS(0x1000), ADDRESS(0x20000)), 5);
	EXPECT(ips[1] == ADDRESS(0x20000) && ips[2] == stack[10] && ips[4] == stack[26]);
}

TEST(back_chain_does_not_vouch_for_data)
{
	set_up_evicted();
	stack[18] = STACK;
	EXPECT_EQ(run(ADDRESS(0x1000), ADDRESS(0x1000)), 2);
}
