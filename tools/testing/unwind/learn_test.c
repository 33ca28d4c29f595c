// SPDX-License-Identifier: GPL-2.0
/*
 * What one search leaves in the cache for other addresses, and what it may cost.
 */
#include <string.h>

#include "mips_asm.h"

#define STACK		0x7000000UL
#define WORK		ADDIU(A0, A0, 1), ADDIU(A0, A0, 2)
#define LONG_WORDS	8192

static u32 stack[64], long_code[LONG_WORDS];
static struct unwind_region regions[2];
static struct unwind_rule_cache cache;
static struct mips_unwind_isa isa;
static struct unwind_walk walk;
static u64 ips[8];

static void set_up(const u32 *code, unsigned int size)
{
	static const struct unwind_walk_ops no_ops;

	memset(&cache, 0, sizeof(cache));
	regions[0] = (struct unwind_region) { HARNESS_TEXT, size, code, UNWIND_TEXT_FIXED };
	regions[1] = (struct unwind_region) { STACK, sizeof(stack), stack };
	mips_unwind_isa_init(&isa, MIPS_UNWIND_O32, 0);
	walk = (struct unwind_walk) {
		.isa = &isa.isa,
		.ops = &no_ops,
		.reader = { regions, ARRAY_SIZE(regions), .space.owner = code },
	};
}

/* Every return address is zero, so a walk with a rule is complete at once. */
static unsigned long frame_size(unsigned int index, bool interrupted, unsigned int work)
{
	walk.frame = (struct unwind_frame) { ADDRESS(index), ~0U, interrupted };
	walk.frame.regs[SP] = STACK;
	walk.work = work;
	unwind_walk_run(&walk, &cache, ips, ARRAY_SIZE(ips));
	return walk.frame.regs[SP] - STACK;
}

TEST(later_instructions_on_the_path_need_no_search)
{
	static const u32 code[] = { BREAK, PROLOGUE(32), WORK, CALL, WORK, EPILOGUE(32) };

	set_up(code, sizeof(code));
	EXPECT_EQ(frame_size(4, true, 0), 32);
	EXPECT_EQ(walk.misses, 1);
	EXPECT_EQ(frame_size(9, true, 0), 32);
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

TEST(no_search_leaves_a_rule_that_is_wrong_elsewhere)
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
		frame_size(from, true, 0);

		for (at = 1; at < ARRAY_SIZE(code); at++) {
			const struct unwind_rule *kept;
			struct unwind_rule own;

			kept = unwind_cache_find_line(&cache, ADDRESS(at));
			if (!kept || is_delay_slot(at) ||
			    harness_rule(&isa.isa, code, sizeof(code), ADDRESS(at), true, &own))
				continue;
			shared += at != from;
			EXPECT(!memcmp(kept, &own, sizeof(own)));
		}
	}
	EXPECT(shared > ARRAY_SIZE(code) / 2);
}

TEST(epilogue_that_functions_share_gets_no_rule_of_theirs)
{
	static const u32 code[] = {
		BREAK, CALL, WORK, LW(RA, 28, SP), MOVE(T0, SP), B(1), NOP,
		WORK, JR(RA), ADDIU(SP, T0, 32),
	};

	set_up(code, sizeof(code));
	EXPECT_EQ(frame_size(3, true, 0), 32);
	EXPECT(!unwind_cache_find_line(&cache, ADDRESS(4)));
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
	EXPECT_EQ(frame_size(102, false, 0), 32);
	first = walk.work;
	EXPECT(first < 200);

	/* The calls that it did pass are known now. */
	EXPECT_EQ(frame_size(202, false, 0), 32);
	EXPECT(walk.work < first / 4);
}

TEST(walks_of_one_sample_share_its_budget)
{
	unsigned int budget = unwind_budget(&isa.isa);

	make_long_function();
	EXPECT_EQ(frame_size(102, false, budget - 50), 0);
	EXPECT_EQ(walk.end, UNWIND_END_BUDGET);
	EXPECT(walk.work < budget);
	EXPECT_EQ(frame_size(102, false, 0), 32);
}

TEST(search_that_never_fits_the_budget_is_given_up)
{
	unsigned int i, spent = unwind_budget(&isa.isa) / 2 - 8;

	/* Branches to the next instruction, and no way out. */
	for (i = 0; i < LONG_WORDS; i++)
		long_code[i] = i % 2 ? NOP : BEQZ(A0, 1);
	long_code[0] = ADDIU(SP, SP, -32);
	long_code[1] = SW(RA, 28, SP);
	long_code[LONG_WORDS - 1024] = JALR(T9);
	set_up(long_code, sizeof(long_code));

	for (i = 0; i < 16; i++)
		frame_size(LONG_WORDS - 1022, false, spent);
	EXPECT_EQ(walk.misses, 0);
	EXPECT(walk.end != UNWIND_END_BUDGET);
}

static void wait_for_page(enum unwind_text_kind kind)
{
	static const u32 start[] = { WORK }, rest[] = { EPILOGUE(32) };
	const unsigned long page = HARNESS_TEXT + 0x10000;
	struct unwind_region split[] = {
		{ page - sizeof(start), sizeof(start), start, kind },
		{ STACK, sizeof(stack), stack },
		{ page, sizeof(rest), rest, kind },
	};
	unsigned int index = (split[0].start - HARNESS_TEXT) / sizeof(u32);

	set_up(start, sizeof(start));
	walk.reader.regions = split;
	EXPECT_EQ(frame_size(index, true, 0), 0);
	EXPECT_EQ(walk.end, UNWIND_END_NO_TEXT);
	EXPECT_EQ(frame_size(index, true, 0), 0);
	EXPECT_EQ(walk.end, UNWIND_END_NO_TEXT);
	EXPECT_EQ(walk.misses, 0);

	walk.reader.nr_regions++;
	EXPECT_EQ(frame_size(index, true, 0), 32);
	EXPECT_EQ(walk.end, UNWIND_END_COMPLETE);
}

TEST(a_search_that_lacked_a_page_waits_for_that_page)
{
	wait_for_page(UNWIND_TEXT_FIXED);
	wait_for_page(UNWIND_TEXT_MUTABLE);
}
