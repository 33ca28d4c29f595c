// SPDX-License-Identifier: GPL-2.0
/*
 * How far a sample's rule is cached, over powerpc code.
 */
#include <asm/ppc-opcode.h>
#include <arch/powerpc/kernel/unwind/isa.h>

#include "scene.h"

#define AT(index)	TEXT(4 * (index))
#define WORK		PPC_RAW_ADDI(3, 3, 1)
#define JUMP(insns)	PPC_RAW_BRANCH((insns) * 4)
#define BEQ(insns)	(0x41820000 | (u16)((insns) * 4))

static void start(const struct unwind_isa *isa, const void *code, unsigned int size)
{
	static const struct unwind_walk_ops ops = {
		.classify = unwind_ppc_classify,
		.cross = unwind_ppc_cross,
	};

	scene_start(isa, &ops, code, size);
}

#define RESTGPR_30_X								\
	PPC_RAW_LWZ(30, 11, -8), PPC_RAW_LWZ(0, 11, 4), PPC_RAW_LWZ(31, 11, -4),	\
	PPC_RAW_MTLR(0), PPC_RAW_MR(1, 11), PPC_RAW_BLR()

TEST(shared_epilogue_does_not_get_the_rule_of_one_function)
{
	static const u32 code[] = {
		/* 0: a function with alloca() */
		PPC_RAW_ADDI(11, 31, 160), JUMP(4),
		/* 2: one without */
		WORK, PPC_RAW_ADDI(11, 1, 16), JUMP(1),
		/* 5 */ RESTGPR_30_X,
		/* 11: their caller */
		PPC_RAW_BCTRL(), JUMP(-1),
	};

	start(&unwind_isa_ppc32, code, sizeof(code));
	scene_set(UNWIND_PPC_FP, STACK(0));
	scene_flood(AT(0));
	EXPECT(!scene_covers(AT(5)));

	scene_set(UNWIND_PPC_FP, HEAP(0));
	scene_put(STACK(16 + 4), AT(12));
	EXPECT_CHAIN(AT(2), AT(12));
}

TEST(shared_epilogue_that_cannot_be_read_to_its_end_gets_no_rule)
{
	static const u32 code[] = {
		WORK, BEQ(6),
		PPC_RAW_LWZ(0, 1, 20), PPC_RAW_MTLR(0), PPC_RAW_ADDI(1, 1, 16), PPC_RAW_BLR(), 0,
		/* 7 */ PPC_RAW_ADDI(11, 1, 16), JUMP(1022 - 8),
	};
	static const u32 shared[] = { RESTGPR_30_X };

	start(&unwind_isa_ppc32, code, sizeof(code));
	scene_copy(AT(1022), shared, sizeof(shared));
	scene.regions[0].resident = SZ_4K;
	scene_flood(AT(0));
	EXPECT(scene_covers(AT(7)) && !scene_covers(AT(1022)));
}

TEST(rule_by_sp_is_not_cached_past_the_setup_of_a_frame_pointer)
{
	static const u32 code[] = {
		WORK, PPC_RAW_MR(31, 1),
		/* 2: alloca() may lead back here */
		WORK, BEQ(5),
		PPC_RAW_ADDI(1, 31, 64), PPC_RAW_LD(0, 1, 16), PPC_RAW_MTLR(0), PPC_RAW_BLR(),
		/* 8 */ PPC_RAW_LD(9, 1, 0), PPC_RAW_STDU(9, 1, -32), JUMP(-8),
	};

	start(&unwind_isa_ppc64, code, sizeof(code));
	scene_flood(AT(0));
	EXPECT(scene_covers(AT(0)) && !scene_covers(AT(2)));
}

/* A path that has never saved LR may come to the code at 3. */
TEST(rule_by_the_lr_slot_is_not_cached_past_a_restore)
{
	static const u32 code[] = {
		PPC_RAW_LD(0, 1, 80), WORK, PPC_RAW_MTLR(0),
		/* 3 */ WORK, PPC_RAW_ADDI(1, 1, 64), PPC_RAW_BLR(),
		/* 6 */ PPC_RAW_LD(0, 1, 80), JUMP(-5),
	};

	start(&unwind_isa_ppc64, code, sizeof(code));
	scene_flood(AT(6));
	scene_flood(AT(1));
	EXPECT(scene_covers(AT(1)) && !scene_covers(AT(3)));
}
