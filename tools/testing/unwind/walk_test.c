// SPDX-License-Identifier: GPL-2.0
/*
 * The walk and its tables, over MIPS code.
 */
#include <string.h>

#include "mips_asm.h"

#define STACK		0x7000000UL
#define FRAME_WORDS	8
#define MAX_DEPTH	5500

/* Indices in the code */
#define RETURN_SITE	6
#define LEAF		10
#define TRAMPOLINE	12
#define HOOK		13

static const u32 program[] = {
	BREAK, PROLOGUE(32), CALL, EPILOGUE(32), JR(RA), NOP, BREAK, BREAK,
};

static u32 code[ARRAY_SIZE(program)];
static u32 stack[(MAX_DEPTH + 1) * FRAME_WORDS];
static u64 ips[MAX_DEPTH + 2];
static struct unwind_region regions[2];
static struct mips_unwind_isa isa;
static struct unwind_walk walk;

static unsigned int classify(struct unwind_walk *walk, struct unwind_text *text,
			     unsigned long pc, bool interrupted)
{
	if (pc == ADDRESS(HOOK))
		return UNWIND_SITE_HIDDEN;
	return pc == ADDRESS(TRAMPOLINE) ? UNWIND_SITE_ARCH : UNWIND_SITE_CODE;
}

/* A signal frame that leads back to the bottom of the stack. */
static enum unwind_end cross(struct unwind_walk *walk, unsigned int site)
{
	walk->frame.pc = ADDRESS(RETURN_SITE);
	walk->frame.regs[SP] = STACK;
	return UNWIND_END_NONE;
}

static unsigned long reveal(struct unwind_walk *walk)
{
	return walk->frame.pc_slot == STACK + 28 ? ADDRESS(RETURN_SITE) : 0;
}

static const struct unwind_walk_ops ops = {
	.classify = classify,
	.cross = cross,
	.reveal = reveal,
};

static u32 *ra_slot(unsigned int frame)
{
	return &stack[frame * FRAME_WORDS + FRAME_WORDS - 1];
}

/* The leaf, under @depth frames of the function. */
static void set_up(unsigned int depth, enum unwind_text_kind kind)
{
	unsigned int i;

	memcpy(code, program, sizeof(code));
	memset(stack, 0, sizeof(stack));
	engine_reset();
	for (i = 0; i + 1 < depth; i++)
		*ra_slot(i) = ADDRESS(RETURN_SITE);

	regions[0] = (struct unwind_region) { HARNESS_TEXT, sizeof(code), code, kind };
	regions[1] = (struct unwind_region) { STACK, sizeof(stack), stack };
	mips_unwind_isa_init(&isa, MIPS_UNWIND_O32, 0);
	walk = (struct unwind_walk) {
		.isa = &isa.isa,
		.ops = &ops,
		.reader = { regions, ARRAY_SIZE(regions) },
	};
}

static void start_in_leaf(void)
{
	walk.frame = (struct unwind_frame) { ADDRESS(LEAF), .interrupted = true };
	unwind_frame_set(&walk.frame, SP, STACK);
	unwind_frame_set(&walk.frame, RA, ADDRESS(RETURN_SITE));
}

static unsigned int run(unsigned int max)
{
	start_in_leaf();
	return engine_walk(&walk, ips, max);
}

/* Now the return address is in the second word of the frame, which is zero. */
static void rewrite_code(void)
{
	code[RETURN_SITE] = LW(RA, 4, SP);
}

TEST(whole_chain_then_from_the_table)
{
	set_up(5, UNWIND_TEXT_FIXED);
	EXPECT_EQ(run(127), 6);
	EXPECT_EQ(walk.end, UNWIND_END_COMPLETE);
	EXPECT_EQ(walk.misses, 2);
	EXPECT_EQ(ips[0], ADDRESS(LEAF));
	EXPECT_EQ(ips[5], ADDRESS(RETURN_SITE));

	EXPECT_EQ(run(127), 6);
	EXPECT_EQ(walk.misses, 0);
}

TEST(rule_before_a_save_is_not_reused_after_it)
{
	static const u32 saves_fp[] = {
		BREAK, PROLOGUE(32), SW(30, 24, SP), MOVE(30, SP), CALL,
		LW(30, 24, SP), EPILOGUE(32),
	};
	static const unsigned int before_save = 4, after_call = 8;

	set_up(1, UNWIND_TEXT_FIXED);
	regions[0] = (struct unwind_region) {
		HARNESS_TEXT, sizeof(saves_fp), saves_fp, UNWIND_TEXT_FIXED
	};
	*ra_slot(0) = ADDRESS(after_call);
	walk.frame = (struct unwind_frame) { ADDRESS(before_save), .interrupted = true };
	unwind_frame_set(&walk.frame, SP, STACK);
	EXPECT_EQ(engine_walk(&walk, ips, 127), 2);
	EXPECT_EQ(unwind_known_rule(&engine_search, ADDRESS(after_call), false)->fp[0].from,
		  UNWIND_FROM_CFA_SLOT);
}

TEST(stops_when_full)
{
	set_up(10, UNWIND_TEXT_FIXED);
	ips[4] = 1;
	EXPECT_EQ(run(4), 4);
	EXPECT_EQ(walk.end, UNWIND_END_FULL);
	EXPECT_EQ(ips[4], 1);
}

TEST(depth_is_bounded)
{
	set_up(MAX_DEPTH, UNWIND_TEXT_FIXED);
	EXPECT_EQ(run(ARRAY_SIZE(ips)), MAX_DEPTH + 1);

	/* Even when all is known, a sample with interrupts off has time for only so much. */
	start_in_leaf();
	engine_prepare(&walk, UNWIND_LOOK_AHEAD);
	walk.budget = UNWIND_IRQ_BUDGET;
	EXPECT(unwind_walk_run(&walk, ips, ARRAY_SIZE(ips)) > 700);
	EXPECT_EQ(walk.end, UNWIND_END_BUDGET);
}

TEST(address_that_follows_no_call_is_left_out)
{
	set_up(5, UNWIND_TEXT_FIXED);
	*ra_slot(1) = ADDRESS(RETURN_SITE + 1);
	EXPECT_EQ(run(127), 3);
	EXPECT_EQ(walk.end, UNWIND_END_CHECK);
	EXPECT_EQ(run(127), 3);
}

TEST(address_in_data_is_left_out)
{
	set_up(5, UNWIND_TEXT_FIXED);
	stack[0] = JALR(T9);
	*ra_slot(1) = STACK + 8;
	EXPECT_EQ(run(127), 3);
	EXPECT_EQ(walk.end, UNWIND_END_CHECK);
}

TEST(unreadable_stack_cuts_the_chain)
{
	set_up(5, UNWIND_TEXT_FIXED);
	regions[1].size = 2 * 4 * FRAME_WORDS;
	EXPECT_EQ(run(127), 4);
	EXPECT_EQ(walk.end, UNWIND_END_NO_STACK);
}

TEST(looping_signal_frames_run_out)
{
	set_up(2, UNWIND_TEXT_FIXED);
	*ra_slot(0) = ADDRESS(TRAMPOLINE);
	EXPECT(run(1000) < 100);
	EXPECT_EQ(walk.end, UNWIND_END_BUDGET);
	EXPECT_EQ(ips[2], ADDRESS(TRAMPOLINE));
	EXPECT_EQ(ips[3], ADDRESS(RETURN_SITE));
}

TEST(hooked_address_is_revealed_or_left_out)
{
	set_up(5, UNWIND_TEXT_FIXED);
	*ra_slot(0) = ADDRESS(HOOK);
	*ra_slot(2) = ADDRESS(HOOK);
	EXPECT_EQ(run(127), 4);
	EXPECT_EQ(ips[2], ADDRESS(RETURN_SITE));
}

TEST(each_part_of_an_identity_keeps_rules_apart)
{
	u32 *const parts[] = { &regions[0].object.version, &regions[0].object.stamp, &walk.user };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		set_up(5, UNWIND_TEXT_FIXED);
		EXPECT_EQ(run(127), 6);
		rewrite_code();
		++*parts[i];
		EXPECT_EQ(run(127), 2);

		/* The first one's rules are still there. */
		--*parts[i];
		EXPECT_EQ(run(127), 6);
	}
	regions[0].object.owner = stack;
	EXPECT_EQ(run(127), 2);
}

TEST(rules_follow_a_file_to_another_address)
{
	const unsigned long shift = 0x340000, skipped = 2 * sizeof(u32);
	static const struct unwind_walk_ops no_ops;

	set_up(2, UNWIND_TEXT_FIXED);
	walk.ops = &no_ops;
	EXPECT_EQ(run(127), 3);

	/* Another process maps less of it, elsewhere, and has none of it in memory. */
	regions[0] = (struct unwind_region) {
		HARNESS_TEXT + shift + skipped, sizeof(code) - skipped, NULL, UNWIND_TEXT_FIXED,
		.object.owner = code, .offset = skipped,
	};
	*ra_slot(0) += shift;
	walk.frame = (struct unwind_frame) { ADDRESS(LEAF) + shift, .interrupted = true };
	unwind_frame_set(&walk.frame, SP, STACK);
	unwind_frame_set(&walk.frame, RA, ADDRESS(RETURN_SITE) + shift);
	EXPECT_EQ(engine_walk(&walk, ips, 127), 3);
	EXPECT_EQ(walk.misses, 0);
	EXPECT_EQ(ips[2], ADDRESS(RETURN_SITE) + shift);
}

TEST(look_up_mode_leaves_searches_to_the_learner)
{
	const unsigned int modes[] = { UNWIND_LOOK_UP, UNWIND_LEARN, UNWIND_LOOK_UP };

	set_up(5, UNWIND_TEXT_FIXED);
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		start_in_leaf();
		engine_prepare(&walk, modes[i]);
		EXPECT_EQ(unwind_walk_run(&walk, ips, 127) == 6, i > 0);
		EXPECT_EQ(walk.unfinished, !i);
	}
}

TEST(private_copy_is_checked_on_each_use)
{
	set_up(5, UNWIND_TEXT_FIXED);
	EXPECT_EQ(run(127), 6);
	regions[0].kind = UNWIND_TEXT_PRIVATE;
	EXPECT_EQ(run(127), 6);
	rewrite_code();
	EXPECT_EQ(run(127), 2);
}

TEST(mutable_code_is_checked_on_each_use)
{
	set_up(5, UNWIND_TEXT_MUTABLE);
	EXPECT_EQ(run(127), 6);
	EXPECT_EQ(run(127), 6);
	EXPECT_EQ(walk.misses, 0);
	rewrite_code();
	EXPECT_EQ(run(127), 2);
}

static unsigned int run_from_return_site(unsigned int max)
{
	walk.frame = (struct unwind_frame) { ADDRESS(RETURN_SITE) };
	unwind_frame_set(&walk.frame, SP, STACK);
	return engine_walk(&walk, ips, max);
}

TEST(recursion_in_mutable_code_is_checked_once_in_each_walk)
{
	set_up(5, UNWIND_TEXT_MUTABLE);
	EXPECT_EQ(run_from_return_site(3), 3);
	EXPECT_EQ(run_from_return_site(3), 3);
	EXPECT_EQ(walk.search->text.work, 0);
	rewrite_code();
	EXPECT_EQ(run_from_return_site(3), 1);
}

TEST(second_try_finds_a_return_address_that_a_stub_keeps_in_s2)
{
	static const u32 with_stub[] = {
		BREAK, PROLOGUE(32), CALL, EPILOGUE(32),
		MOVE(18, RA), CALL, JR(18), NOP,
		ADDIU(SP, SP, -32), SW(18, 28, SP), ADDIU(18, 0, 1), LW(18, 28, SP), JR(RA),
		ADDIU(SP, SP, 32),
	};
	static const struct unwind_walk_ops no_ops;
	struct mips_unwind_isa stub_isa;
	struct unwind_frame start;

	set_up(2, UNWIND_TEXT_FIXED);
	regions[0].data = with_stub;
	regions[0].size = sizeof(with_stub);
	walk.ops = &no_ops;
	walk.frame = (struct unwind_frame) { .pc = ADDRESS(18), .known = ~0U, .interrupted = true };
	walk.frame.regs[SP] = STACK;
	walk.frame.regs[RA] = ADDRESS(13);
	start = walk.frame;

	EXPECT_EQ(engine_walk(&walk, ips, 8), 2);
	EXPECT(walk.lost_register);

	mips_unwind_isa_init_for_stubs(&stub_isa);
	walk.isa = &stub_isa.isa;
	walk.frame = start;
	EXPECT_EQ(engine_walk(&walk, ips, 8), 3);
	EXPECT_EQ(ips[2], ADDRESS(RETURN_SITE));
	EXPECT_EQ(walk.end, UNWIND_END_COMPLETE);
}

/* The function before has a frame pointer, so a scan back cannot tell them apart. */
TEST(t9_leads_to_the_entry_of_a_leaf_with_a_switch)
{
	static const u32 pic[] = {
		BREAK, PROLOGUE(32), CALL, EPILOGUE(32),
		PROLOGUE(16), MOVE(FP, SP), BREAK,
		LUI(T0, 1), ADDU(T0, T0, T9), ADDIU(SP, SP, -8), LW(V1, 0, T0), JR(V1), NOP, BREAK,
	};
	static const struct unwind_walk_ops pic_ops = { .callee = mips_unwind_callee };
	const unsigned int entry = 15;
	unsigned int t9;

	/* Only at the entry does it prove anything. */
	for (t9 = entry; t9 <= entry + 3; t9 += 3) {
		set_up(1, UNWIND_TEXT_FIXED);
		regions[0] = (struct unwind_region) {
			HARNESS_TEXT, sizeof(pic), pic, UNWIND_TEXT_FIXED,
		};
		walk.ops = &pic_ops;
		walk.frame = (struct unwind_frame) { ADDRESS(entry + 3), .interrupted = true };
		unwind_frame_set(&walk.frame, SP, STACK);
		unwind_frame_set(&walk.frame, RA, ADDRESS(RETURN_SITE));
		unwind_frame_set(&walk.frame, T9, ADDRESS(t9));

		EXPECT_EQ(engine_walk(&walk, ips, 2), t9 == entry ? 2 : 1);
		if (t9 == entry)
			EXPECT_EQ(walk.frame.regs[SP], STACK + 8 + 32);
	}
}
