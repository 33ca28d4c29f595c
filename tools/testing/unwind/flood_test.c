// SPDX-License-Identifier: GPL-2.0
/*
 * How far a flood spreads a rule, over MIPS code.
 */
#include "mips_asm.h"

#define WORK	ADDIU(A0, A0, 1), ADDIU(A0, A0, 2)

static struct unwind_region region;
static struct mips_unwind_isa isa;
static struct unwind_walk walk;

static struct unwind_rule frame_of(int size)
{
	return (struct unwind_rule) {
		.cfa_offset = size,
		.cfa = { SP },
		.ra = { UNWIND_FROM_CFA_SLOT, -1 },
		.fp = { { FP }, { S1 } },
	};
}

static void flood_from(const u32 *code, size_t bytes, unsigned int index, bool interrupted,
		       struct unwind_rule rule)
{
	const struct unwind_entry seed = { rule };

	engine_reset();
	region = (struct unwind_region) { HARNESS_TEXT, bytes, code, UNWIND_TEXT_FIXED };
	mips_unwind_isa_init(&isa, MIPS_UNWIND_O32, 0);
	walk = (struct unwind_walk) { .isa = &isa.isa, .reader = { &region, 1 } };
	engine_prepare(&walk, UNWIND_LEARN);
	EXPECT(unwind_open_table(&walk, ADDRESS(index)));
	unwind_table_set(&engine_store, &engine_search.mapping, ADDRESS(index), interrupted, &seed);
	unwind_flood(&walk, &engine_flood, ADDRESS(index));
}

/* Give the instruction at @index the rule for a frame of @size bytes, and flood from it. */
static void flood(const u32 *code, size_t bytes, unsigned int index, int size)
{
	flood_from(code, bytes, index, true, frame_of(size));
}

/* Return: a bit for each instruction that now has a rule. */
static u64 covered(void)
{
	u64 bits = 0;

	for (unsigned int i = 0; i < region.size / sizeof(u32); i++)
		bits |= (u64)!!unwind_find_line(&engine_search.mapping, ADDRESS(i)) << i;
	return bits;
}

#define SPAN(first, last)	((2ULL << (last)) - (1ULL << (first)))

TEST(flood_takes_both_ways_of_a_branch_and_goes_past_calls)
{
	static const u32 code[] = {
		PROLOGUE(32),
		/*  3 */ WORK, BEQZ(A0, 9), NOP, CALL, WORK,
		/* 11 */ EPILOGUE(32),
		/* 15 */ CALL, WORK, B(-17), NOP,
	};

	flood(code, sizeof(code), 3, 32);
	EXPECT_EQ(covered(), SPAN(3, 10) | SPAN(15, 20));
}

TEST(flood_does_not_go_past_a_call_that_never_returns)
{
	static const u32 into_leaf[] = {
		PROLOGUE(32), /* 3 */ WORK, CALL, /* 7 */ WORK, JR(RA), NOP,
	};
	static const u32 into_function[] = {
		PROLOGUE(32), /* 3 */ WORK, CALL, /* 7 */ WORK, PROLOGUE(32), CALL,
		EPILOGUE(32),
	};

	flood(into_leaf, sizeof(into_leaf), 3, 32);
	EXPECT_EQ(covered(), SPAN(3, 6));
	flood(into_function, sizeof(into_function), 3, 32);
	EXPECT_EQ(covered(), SPAN(3, 6));
}

TEST(flood_finds_the_cases_of_a_switch_but_not_the_next_function)
{
	static const u32 code[] = {
		PROLOGUE(32),
		/*  3 */ WORK, JR(V1), NOP,
		/*  7 */ CALL, B(-7), NOP,
		/* 11 */ WORK, BEQZ(A0, -11), NOP, JR(V1), NOP,
		/* 17 */ WORK, JR(RA), NOP,
	};

	flood(code, sizeof(code), 3, 32);
	EXPECT_EQ(covered(), SPAN(3, 16));
}

TEST(flood_stops_at_a_save)
{
	static const u32 code[] = {
		PROLOGUE(32), /* 3 */ WORK, SW(S1, 24, SP), WORK, LW(S1, 24, SP),
		EPILOGUE(32),
	};

	flood(code, sizeof(code), 3, 32);
	EXPECT_EQ(covered(), SPAN(3, 4));
}

TEST(flood_keeps_nothing_of_a_rule_that_a_return_contradicts)
{
	static const u32 code[] = { PROLOGUE(32), WORK, BEQZ(A0, -3), NOP, EPILOGUE(32) };

	flood(code, sizeof(code), 3, 32);
	EXPECT_EQ(covered(), SPAN(3, 6));
	flood(code, sizeof(code), 3, 48);
	EXPECT_EQ(covered(), 0);
}

TEST(flood_from_a_return_address_needs_the_call_to_return)
{
	static const u32 returns[] = { PROLOGUE(32), CALL, /* 5 */ WORK, EPILOGUE(32) };
	static const u32 never_returns[] = {
		PROLOGUE(32), CALL, /* 5 */ WORK, PROLOGUE(48), CALL, EPILOGUE(48),
	};

	flood_from(returns, sizeof(returns), 5, false, frame_of(32));
	EXPECT_EQ(covered(), SPAN(5, 6));
	flood_from(never_returns, sizeof(never_returns), 5, false, frame_of(32));
	EXPECT_EQ(covered(), 0);
}

/* Other paths come to the code at 5 with something else in the register. */
TEST(flood_does_not_spread_a_register_that_was_restored_early)
{
	static const u32 calls[] = {
		LW(RA, 28, SP), /* 1 */ BEQZ(A0, 3), NOP, JR(RA), ADDIU(SP, SP, 32),
		/* 5 */ WORK, CALL, EPILOGUE(32),
	};
	static const u32 restores_ra[] = {
		LW(RA, 28, SP), /* 1 */ BEQZ(A0, 3), NOP, JR(RA), ADDIU(SP, SP, 32),
		/* 5 */ WORK, B(-5), LW(RA, 28, SP),
	};
	static const u32 restores_s1[] = {
		LW(S1, 24, SP), /* 1 */ BEQZ(A0, 3), NOP, B(4), NOP,
		/* 5 */ WORK, LW(S1, 24, SP), EPILOGUE(32),
	};
	struct unwind_rule in_register = frame_of(32);

	in_register.ra = (struct unwind_loc) { RA };
	flood_from(calls, sizeof(calls), 1, true, in_register);
	EXPECT_EQ(covered() & SPAN(5, 6), 0);
	flood_from(restores_ra, sizeof(restores_ra), 1, true, in_register);
	EXPECT_EQ(covered() & SPAN(5, 6), 0);
	flood(restores_s1, sizeof(restores_s1), 1, 32);
	EXPECT_EQ(covered() & SPAN(5, 6), 0);
}

/* The code at 6 follows a call that never returns, and has yet to save ra. */
TEST(flood_does_not_go_back_past_a_save)
{
	static const u32 code[] = {
		/* 0 */ WORK, BEQZ(A0, 8), NOP, CALL,
		/* 6 */ WORK, SW(RA, 28, SP), WORK,
		/* 11 */ WORK, EPILOGUE(32),
	};

	flood(code, sizeof(code), 0, 32);
	EXPECT_EQ(covered(), SPAN(0, 5) | SPAN(11, 12));
}

TEST(flood_does_not_take_a_saved_return_address_into_a_tail_call)
{
	static const u32 code[] = { B(1), NOP, /* 2 */ WORK, JR(T9), NOP };

	flood(code, sizeof(code), 0, 0);
	EXPECT_EQ(covered(), 0);
}
