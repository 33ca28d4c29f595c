// SPDX-License-Identifier: GPL-2.0
/*
 * What one search leaves in the table for other addresses, and what it may cost.
 */
#include <string.h>

#include "mips_asm.h"

#define STACK		0x7000000UL
#define WORK		ADDIU(A0, A0, 1), ADDIU(A0, A0, 2)
#define LONG_WORDS	8192

static u32 stack[64], long_code[LONG_WORDS];
static struct unwind_region regions[2];
static struct mips_unwind_isa isa;
static struct unwind_walk walk;
static u64 ips[8];

static void set_up(const u32 *code, unsigned int size)
{
	static const struct unwind_walk_ops no_ops;

	engine_reset();
	regions[0] = (struct unwind_region) { HARNESS_TEXT, size, code, UNWIND_TEXT_FIXED };
	regions[1] = (struct unwind_region) { STACK, sizeof(stack), stack };
	mips_unwind_isa_init(&isa, MIPS_UNWIND_O32, 0);
	walk = (struct unwind_walk) {
		.isa = &isa.isa,
		.ops = &no_ops,
		.reader = { regions, ARRAY_SIZE(regions) },
	};
}

/* Every return address is zero, so a walk with a rule is complete at once. */
static unsigned long frame_size_in(enum unwind_mode mode, unsigned int budget, unsigned int index,
				   bool interrupted)
{
	walk.frame = (struct unwind_frame) { ADDRESS(index), ~0U, interrupted };
	walk.frame.regs[SP] = STACK;
	engine_prepare(&walk, mode);
	walk.budget = budget;
	unwind_walk_run(&walk, ips, ARRAY_SIZE(ips));
	return walk.frame.regs[SP] - STACK;
}

static unsigned long frame_size(unsigned int index, bool interrupted)
{
	return frame_size_in(UNWIND_LOOK_AHEAD, UNWIND_TASK_BUDGET, index, interrupted);
}

static const struct unwind_rule *line_rule(unsigned int index)
{
	return unwind_find_line(&engine_search.mapping, ADDRESS(index));
}

TEST(later_instructions_on_the_path_need_no_search)
{
	static const u32 code[] = { BREAK, PROLOGUE(32), WORK, CALL, WORK, EPILOGUE(32) };

	set_up(code, sizeof(code));
	EXPECT_EQ(frame_size(4, true), 32);
	EXPECT_EQ(walk.misses, 1);
	EXPECT_EQ(frame_size(9, true), 32);
	EXPECT_EQ(walk.misses, 0);
	EXPECT_EQ(walk.frame.pc_slot, STACK + 28);
}

static bool is_delay_slot(unsigned int index)
{
	struct unwind_insn insn;
	struct unwind_text text;

	unwind_text_init(&text, &walk.reader);
	return unwind_decode(&isa.isa, &text, ADDRESS(index - 1), &insn) && insn.len == 8;
}

/* Return: how many addresses got a rule from a search that began elsewhere. */
static unsigned int check_rules_left_elsewhere(bool floods)
{
	static const u32 code[] = {
		BREAK,
		/* An early exit, a call that never returns, and a tail call. */
		WORK, BEQZ(A0, 3), NOP, JR(RA), NOP,
		PROLOGUE(32), SW(S1, 24, SP), ADDIU(S1, 0, 1), CALL, BEQZ(A0, 7), NOP,
		LW(S1, 24, SP), LW(RA, 28, SP), ADDIU(SP, SP, 32), WORK, B(3), NOP,
		CALL,
		/* The same size of frame, with ra in another slot. */
		WORK, ADDIU(SP, SP, -32), SW(RA, 20, SP), CALL, WORK,
		LW(RA, 20, SP), JR(RA), ADDIU(SP, SP, 32),
		WORK, JR(RA), NOP,
	};
	unsigned int from, at, shared = 0;

	for (from = 1; from < ARRAY_SIZE(code); from++) {
		set_up(code, sizeof(code));
		if (is_delay_slot(from))
			continue;
		frame_size(from, true);
		if (floods)
			unwind_flood(&walk, &engine_flood, ADDRESS(from));

		for (at = 1; at < ARRAY_SIZE(code); at++) {
			const struct unwind_rule *kept;
			struct unwind_rule own;

			kept = line_rule(at);
			if (!kept || is_delay_slot(at) ||
			    harness_rule(&isa.isa, code, sizeof(code), ADDRESS(at), true, &own))
				continue;
			shared += at != from;
			EXPECT(!memcmp(kept, &own, sizeof(own)));
		}
	}
	return shared;
}

TEST(no_search_or_flood_leaves_a_rule_that_is_wrong_elsewhere)
{
	unsigned int by_search = check_rules_left_elsewhere(false);

	EXPECT(by_search > 20);
	EXPECT(check_rules_left_elsewhere(true) >= by_search);
}

TEST(epilogue_that_functions_share_gets_no_rule_of_theirs)
{
	static const u32 code[] = {
		BREAK, CALL, WORK, LW(RA, 28, SP), MOVE(T0, SP), B(1), NOP,
		WORK, JR(RA), ADDIU(SP, T0, 32),
	};

	set_up(code, sizeof(code));
	EXPECT_EQ(frame_size(3, true), 32);
	EXPECT(!line_rule(4));
	unwind_flood(&walk, &engine_flood, ADDRESS(3));
	EXPECT(!line_rule(10));
}

static void make_long_function(void)
{
	static const u32 start[] = { BREAK, PROLOGUE(32) }, body[] = { CALL, WORK };
	static const u32 end[] = { EPILOGUE(32) };
	unsigned int i;

	for (i = 0; i < LONG_WORDS; i += ARRAY_SIZE(body))
		memcpy(&long_code[i], body, sizeof(body));
	memcpy(long_code, start, sizeof(start));
	memcpy(&long_code[LONG_WORDS - ARRAY_SIZE(end)], end, sizeof(end));
	set_up(long_code, sizeof(long_code));
}

TEST(long_run_of_calls_is_not_followed_to_its_end)
{
	unsigned int first;

	make_long_function();
	/* The prologue's frame counts only if it has a return address. This one recurses once. */
	stack[7] = ADDRESS(102);
	EXPECT_EQ(frame_size(102, false), 64);
	stack[7] = 0;
	first = UNWIND_TASK_BUDGET - walk.budget;
	EXPECT(first < 200);

	/* The calls that it did pass are known now. */
	EXPECT_EQ(frame_size(202, false), 32);
	EXPECT(UNWIND_TASK_BUDGET - walk.budget < first / 4);
}

TEST(learner_finishes_what_a_sample_has_no_budget_for)
{
	const unsigned int budget = 48;

	make_long_function();
	EXPECT_EQ(frame_size_in(UNWIND_LOOK_AHEAD, budget, 102, false), 0);
	EXPECT_EQ(walk.end, UNWIND_END_BUDGET);
	EXPECT(walk.unfinished);

	EXPECT_EQ(frame_size_in(UNWIND_LEARN, UNWIND_TASK_BUDGET, 102, false), 32);
	EXPECT_EQ(frame_size_in(UNWIND_LOOK_AHEAD, budget, 102, false), 32);
	EXPECT(!walk.unfinished);
}

TEST(search_that_was_cut_short_can_be_made_without_its_stack)
{
	struct unwind_wanted wanted;

	make_long_function();
	EXPECT_EQ(frame_size_in(UNWIND_LOOK_UP, UNWIND_TASK_BUDGET, 102, false), 0);
	wanted = walk.wanted;

	engine_prepare(&walk, UNWIND_LEARN);
	unwind_learn_wanted(&walk, &wanted);
	EXPECT_EQ(frame_size_in(UNWIND_LOOK_UP, UNWIND_TASK_BUDGET, 102, false), 32);
}

TEST(search_that_finds_nothing_is_not_repeated)
{
	unsigned int i;

	/* Branches to the next instruction, and no way out. */
	for (i = 0; i < LONG_WORDS; i++)
		long_code[i] = i % 2 ? NOP : BEQZ(A0, 1);
	long_code[0] = ADDIU(SP, SP, -32);
	long_code[1] = SW(RA, 28, SP);
	long_code[LONG_WORDS - 1024] = JALR(T9);
	set_up(long_code, sizeof(long_code));

	frame_size_in(UNWIND_LEARN, UNWIND_TASK_BUDGET, LONG_WORDS - 1022, false);
	frame_size(LONG_WORDS - 1022, false);
	EXPECT_EQ(walk.misses, 0);
	EXPECT(walk.end != UNWIND_END_BUDGET && !walk.unfinished);
}

static unsigned int put(unsigned int at, const u32 *code, size_t size)
{
	memcpy(long_code + at, code, size);
	return at + size / sizeof(u32);
}

#define PUT(at, ...) \
	put(at, (const u32[]) { __VA_ARGS__ }, sizeof((const u32[]) { __VA_ARGS__ }))

/* With no prologue, the return is the only way to a rule. */
TEST(one_search_serves_all_of_a_very_long_function)
{
	unsigned int at = 0;

	memset(long_code, 0, sizeof(long_code));
	while (at < LONG_WORDS - 16)
		at = PUT(at, CALL, BEQZ(A0, 1), NOP);
	PUT(at, EPILOGUE(32));
	set_up(long_code, sizeof(long_code));

	EXPECT_EQ(frame_size(2, false), 32);
	for (at = 2002; at < LONG_WORDS - 16; at += 1000)
		EXPECT_EQ(frame_size_in(UNWIND_LOOK_AHEAD, UNWIND_IRQ_BUDGET, at, false), 32);
}

TEST(calls_after_a_tail_call_do_not_get_the_first_frame)
{
	unsigned int at = 0, other;

	memset(long_code, 0, sizeof(long_code));
	while (at < 400)
		at = PUT(at, CALL);
	other = PUT(at, LW(RA, 28, SP), LW(FP, 24, SP), B(1), ADDIU(SP, SP, 32));
	for (at = PUT(other, PROLOGUE(32)); at < 1600;)
		at = PUT(at, CALL);
	PUT(at, EPILOGUE(32));
	set_up(long_code, sizeof(long_code));

	EXPECT_EQ(frame_size(2, false), 32);
	EXPECT(engine_search.nr_waypoints);
	while (at-- > other)
		EXPECT(!unwind_known_rule(&engine_search, ADDRESS(at), false));
}

TEST(a_long_loop_is_left_by_its_first_branch)
{
	unsigned int at;

	memset(long_code, 0, sizeof(long_code));
	for (at = PUT(0, CALL, BEQZ(A0, 1000), NOP); at < 900;)
		at = PUT(at, CALL, BEQZ(A0, 1), NOP);
	PUT(at, B(3 - at), NOP);
	PUT(1003, EPILOGUE(32));
	set_up(long_code, sizeof(long_code));
	EXPECT_EQ(frame_size(2, false), 32);
}

static bool read_page_cache(const struct unwind_reader *reader, unsigned long addr, void *buf,
			    unsigned int len)
{
	memcpy(buf, (u8 *)long_code + (addr - HARNESS_TEXT), len);
	return true;
}

/* The path takes most of a method's limit, and reads a new block at each step. */
TEST(unmapped_text_costs_budget_but_gives_the_same_rule)
{
	unsigned int at, mapped_work;

	memset(long_code, 0, sizeof(long_code));
	for (at = 0; at < 150 * 32; at += 32)
		PUT(at, B(31), NOP);
	PUT(at, EPILOGUE(32));
	set_up(long_code, sizeof(long_code));
	EXPECT_EQ(frame_size(0, true), 32);
	mapped_work = UNWIND_TASK_BUDGET - walk.budget;

	set_up(long_code, sizeof(long_code));
	regions[0].unmapped = 0xff;
	walk.reader.read_unmapped = read_page_cache;
	EXPECT_EQ(frame_size(0, true), 32);
	EXPECT(UNWIND_TASK_BUDGET - walk.budget > mapped_work + 400);
}

TEST(dear_searches_make_a_function_hot)
{
	static const u32 small[] = { BREAK, PROLOGUE(32), WORK, CALL, WORK, EPILOGUE(32) };
	unsigned int i;

	set_up(small, sizeof(small));
	EXPECT_EQ(frame_size(4, true), 32);
	EXPECT_EQ(walk.nr_hot, 0);

	for (i = 0; i < 800; i++)
		long_code[i] = i % 2 ? NOP : BEQZ(A0, 1);
	memcpy(long_code + i, small + 3, sizeof(small) - 3 * sizeof(u32));
	set_up(long_code, sizeof(long_code));
	EXPECT_EQ(frame_size_in(UNWIND_LEARN, UNWIND_TASK_BUDGET, 0, true), 32);
	EXPECT_EQ(walk.nr_hot, 1);
}

static void wait_for_page(enum unwind_text_kind kind)
{
	static const u32 rest[] = { EPILOGUE(32) };
	const unsigned int page = SZ_4K / sizeof(u32);

	memset(long_code, 0, sizeof(long_code));
	memcpy(long_code + page, rest, sizeof(rest));
	set_up(long_code, sizeof(long_code));
	regions[0].kind = kind;
	regions[0].resident = SZ_4K;
	for (int pass = 0; pass < 2; pass++) {
		EXPECT_EQ(frame_size(page - 2, true), 0);
		EXPECT_EQ(walk.end, UNWIND_END_NO_TEXT);
		/* This is what the learner reads in. */
		EXPECT(walk.unfinished && walk.absent - ADDRESS(page) < SZ_4K);
	}

	regions[0].resident = 0;
	EXPECT_EQ(frame_size(page - 2, true), 32);
	EXPECT_EQ(walk.end, UNWIND_END_COMPLETE);
}

TEST(a_search_that_lacked_a_page_waits_for_that_page)
{
	wait_for_page(UNWIND_TEXT_FIXED);
	wait_for_page(UNWIND_TEXT_MUTABLE);
}
