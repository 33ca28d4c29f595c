// SPDX-License-Identifier: GPL-2.0
/*
 * The C-SKY decoder, on the shapes of function that compilers make. Each row is
 * an instruction, with where the caller's sp and the return address are just
 * before it runs.
 */
#include <arch/csky/kernel/unwind/isa.h>

#include "harness.h"

#define MAX_HALVES	64

struct row {
	u32 code;
	struct {
		u8 base;
		s32 size;
	} cfa;
	struct unwind_loc ra;
	bool never_runs;
};

#define SP(n)		{ CSKY_REG_SP, (n) }
#define FP(n)		{ CSKY_REG_FP, (n) }
#define IN_LR		{ CSKY_REG_LR }
#define AT(offset)	{ UNWIND_FROM_CFA_SLOT, (offset) / UNWIND_SLOT_UNIT }
#define DATA		{ UNWIND_REG_NONE }
/* It is only the return address of a call that does not return. */
#define NEVER_RUNS	true

static const struct unwind_isa *const isa = &unwind_isa_csky;

/* Returns the size in bytes. */
static unsigned int assemble(const struct row *rows, unsigned int nr, u16 *text)
{
	unsigned int i, halves = 0;

	for (i = 0; i < nr; i++) {
		if (rows[i].code >> 16)
			text[halves++] = rows[i].code >> 16;
		text[halves++] = rows[i].code;
	}
	return halves * 2;
}

static bool follows_call(const u16 *code, unsigned long ra, unsigned long *callee)
{
	struct unwind_region region = { HARNESS_TEXT, MAX_HALVES * 2, code };
	struct unwind_reader reader = { .regions = &region, .nr_regions = 1 };
	struct unwind_text text;

	unwind_text_init(&text, &reader);
	return isa->follows_call(isa, &text, ra, callee);
}

static void expect_rule(const u16 *text, unsigned long pc, bool interrupted,
			const struct row *row)
{
	struct unwind_rule rule = {};

	EXPECT_EQ(harness_rule(isa, text, MAX_HALVES * 2, pc, interrupted, &rule),
		  UNWIND_END_NONE);
	EXPECT_EQ(rule.cfa.from, row->cfa.base);
	EXPECT_EQ(rule.cfa_offset, row->cfa.size);
	EXPECT_EQ(rule.ra.from, row->ra.from);
	EXPECT_EQ(rule.ra.slot, row->ra.slot);
}

static void expect_rules(const struct row *rows, unsigned int nr)
{
	u16 text[MAX_HALVES] = {};
	unsigned long pc, callee;
	unsigned int i;

	assemble(rows, nr, text);
	for (i = 0; i < nr; i++) {
		if (rows[i].cfa.base == UNWIND_REG_NONE)
			continue;
		pc = HARNESS_TEXT + assemble(rows, i, text);
		if (!rows[i].never_runs)
			expect_rule(text, pc, true, &rows[i]);
		if (follows_call(text, pc, &callee))
			expect_rule(text, pc, false, &rows[i]);
	}
}

TEST(leaf)
{
	static const struct row rows[] = {
		{ 0x6004, SP(0), IN_LR },			/* addu r0, r1 */
		{ 0xe920ffff, SP(0), IN_LR },			/* bnez r0, .-2 */
		{ 0x783c, SP(0), IN_LR },			/* rts */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(short_push_and_pop)
{
	static const struct row rows[] = {
		{ 0x14d2, SP(0), IN_LR },			/* push r4-r5, lr */
		{ 0x1532, SP(12), AT(-4) },			/* subi sp, 200 */
		{ 0xe0000800, SP(212), AT(-4) },		/* bsr .+0x1000 */
		{ 0x7bcd, SP(212), AT(-4) },			/* jsr r3 */
		{ 0x1512, SP(212), AT(-4) },			/* addi sp, 200 */
		{ 0x1492, SP(12), AT(-4) },			/* pop r4-r5, lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(long_push_and_pop)
{
	static const struct row rows[] = {
		{ 0xebe00158, SP(0), IN_LR },			/* push r4-r11, lr, r16-r17, r28 */
		{ 0xe8f40000, SP(48), AT(-16) },		/* jsr r20 */
		{ 0xebc00158, SP(48), AT(-16) },		/* pop r4-r11, lr, r16-r17, r28 */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(pop_without_lr)
{
	static const struct row rows[] = {
		{ 0x14c3, SP(0), IN_LR },			/* push r4-r6 */
		{ 0x7d14, SP(12), IN_LR },			/* mult r4, r5 */
		{ 0x1483, SP(12), IN_LR },			/* pop r4-r6 */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(store_and_load_multiple)
{
	static const struct row rows[] = {
		{ 0x142c, SP(0), IN_LR },			/* subi sp, 48 */
		{ 0xd48e1c2b, SP(48), IN_LR },			/* stm r4-lr, (sp) */
		{ 0xe0000800, SP(48), AT(-4) },			/* bsr .+0x1000 */
		{ 0xd9ee200b, SP(48), AT(-4) },			/* ld.w lr, (sp, 44) */
		{ 0xd08e1c27, SP(48), IN_LR },			/* ldm r4-r11, (sp) */
		{ 0x140c, SP(48), IN_LR },			/* addi sp, 48 */
		{ 0x783c, SP(0), IN_LR },			/* rts */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(frame_size_in_a_register)
{
	static const struct row rows[] = {
		{ 0x14d1, SP(0), IN_LR },			/* push r4, lr */
		{ 0xea240001, SP(8), AT(-4) },			/* movih r4, 1 */
		{ 0xec842344, SP(8), AT(-4) },			/* ori r4, r4, 0x2344 */
		{ 0x6392, SP(8), AT(-4) },			/* subu sp, r4 */
		{ 0xe0000800, SP(0x1234c), AT(-4) },		/* bsr .+0x1000 */
		{ 0xea240001, SP(0x1234c), AT(-4) },		/* movih r4, 1 */
		{ 0xec842344, SP(0x1234c), AT(-4) },		/* ori r4, r4, 0x2344 */
		{ 0x6390, SP(0x1234c), AT(-4) },		/* addu sp, r4 */
		{ 0x1491, SP(8), AT(-4) },			/* pop r4, lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(frame_size_by_a_shift)
{
	static const struct row rows[] = {
		{ 0x14d1, SP(0), IN_LR },			/* push r4, lr */
		{ 0x349d, SP(8), AT(-4) },			/* movi r4, 157 */
		{ 0x4489, SP(8), AT(-4) },			/* lsli r4, r4, 9 */
		{ 0x6392, SP(8), AT(-4) },			/* subu sp, r4 */
		{ 0x7bcd, SP(0x13a08), AT(-4) },		/* jsr r3 */
		{ 0xea043a00, SP(0x13a08), AT(-4) },		/* movi r4, 0x3a00 */
		{ 0x3cb0, SP(0x13a08), AT(-4) },		/* bseti r4, r4, 16 */
		{ 0x6390, SP(0x13a08), AT(-4) },		/* addu sp, r4 */
		{ 0x1491, SP(8), AT(-4) },			/* pop r4, lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(frame_size_in_a_literal)
{
	static const struct row rows[] = {
		{ 0x14d1, SP(0), IN_LR },			/* push r4, lr */
		{ 0x1084, SP(8), AT(-4) },			/* lrw r4, [1f] */
		{ 0x6392, SP(8), AT(-4) },			/* subu sp, r4 */
		{ 0x7bcd, SP(0x20008), AT(-4) },		/* jsr r3 */
		{ 0x1082, SP(0x20008), AT(-4) },		/* lrw r4, [1f] */
		{ 0x6390, SP(0x20008), AT(-4) },		/* addu sp, r4 */
		{ 0x1491, SP(8), AT(-4) },			/* pop r4, lr */
		{ 0x0000, DATA },				/* .short 0 */
		{ 0x0000, DATA },				/* 1: .short 0 */
		{ 0x0002, DATA },				/* .short 2 */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(variable_arguments_and_no_return)
{
	static const struct row rows[] = {
		{ 0x1423, SP(0), IN_LR },			/* subi sp, 12 */
		{ 0xb862, SP(12), IN_LR },			/* st.w r3, (sp, 8) */
		{ 0xb841, SP(12), IN_LR },			/* st.w r2, (sp, 4) */
		{ 0xb820, SP(12), IN_LR },			/* st.w r1, (sp, 0) */
		{ 0x14d1, SP(12), IN_LR },			/* push r4, lr */
		{ 0x1421, SP(20), AT(-16) },			/* subi sp, 4 */
		{ 0xe0000800, SP(24), AT(-16) },		/* bsr .+0x1000 */
		{ 0x0000, SP(24), AT(-16), NEVER_RUNS },	/* bkpt */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(scheduled_prologue_and_no_return)
{
	static const struct row rows[] = {
		{ 0x1422, SP(0), IN_LR },			/* subi sp, 8 */
		{ 0xb861, SP(8), IN_LR },			/* st.w r3, (sp, 4) */
		{ 0xea0d0001, SP(8), IN_LR },			/* movi r13, 1 */
		{ 0x14d1, SP(8), IN_LR },			/* push r4, lr */
		{ 0xea040fa0, SP(16), AT(-12) },		/* movi r4, 4000 */
		{ 0x6c43, SP(16), AT(-12) },			/* mov r1, r0 */
		{ 0x6392, SP(16), AT(-12) },			/* subu sp, r4 */
		{ 0x7bcd, SP(4016), AT(-12) },			/* jsr r3 */
		{ 0x0000, SP(4016), AT(-12), NEVER_RUNS },	/* bkpt */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(pool_after_a_switch)
{
	static const struct row rows[] = {
		{ 0x14d1, SP(0), IN_LR },			/* push r4, lr */
		{ 0x1062, SP(8), AT(-4) },			/* lrw r3, [1f] */
		{ 0x780c, SP(8), AT(-4) },			/* jmp r3 */
		{ 0x0000, DATA },				/* .short 0 */
		{ 0x2000, DATA },				/* 1: .short 0x2000 */
		{ 0x0001, DATA },				/* .short 1 */
		{ 0x1491, SP(8), AT(-4) },			/* pop r4, lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(atomic_trap)
{
	static const struct row rows[] = {
		{ 0xc0002820, SP(0), IN_LR },			/* trap 2 */
		{ 0x783c, SP(0), IN_LR },			/* rts */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(alloca)
{
	static const struct row rows[] = {
		{ 0x14d5, SP(0), IN_LR },			/* push r4-r8, lr */
		{ 0x6e3b, SP(24), AT(-4) },			/* mov r8, sp */
		{ 0x6382, FP(24), AT(-4) },			/* subu sp, r0 */
		{ 0xe0000800, FP(24), AT(-4) },			/* bsr .+0x1000 */
		{ 0x6fa3, FP(24), AT(-4) },			/* mov sp, r8 */
		{ 0x1495, SP(24), AT(-4) },			/* pop r4-r8, lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(vendor_frame_record)
{
	static const struct row rows[] = {
		{ 0x1422, SP(0), IN_LR },			/* subi sp, 8 */
		{ 0xdd0e2000, SP(8), IN_LR },			/* st.w r8, (sp, 0) */
		{ 0x6e3b, SP(8), IN_LR },			/* mov r8, sp */
		{ 0xddee2001, FP(8), IN_LR },			/* st.w lr, (sp, 4) */
		{ 0x1424, FP(8), AT(-4) },			/* subi sp, 16 */
		{ 0xe0000800, FP(8), AT(-4) },			/* bsr .+0x1000 */
		{ 0x6fa3, FP(8), AT(-4) },			/* mov sp, r8 */
		{ 0xd9ee2001, SP(8), AT(-4) },			/* ld.w lr, (sp, 4) */
		{ 0xd90e2000, SP(8), IN_LR },			/* ld.w r8, (sp, 0) */
		{ 0x1402, SP(8), IN_LR },			/* addi sp, 8 */
		{ 0x783c, SP(0), IN_LR },			/* rts */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(vendor_frame_record_and_no_return)
{
	static const struct row rows[] = {
		{ 0x1422, SP(0), IN_LR },			/* subi sp, 8 */
		{ 0xdd0e2000, SP(8), IN_LR },			/* st.w r8, (sp, 0) */
		{ 0x6e3b, SP(8), IN_LR },			/* mov r8, sp */
		{ 0xddee2001, FP(8), IN_LR },			/* st.w lr, (sp, 4) */
		{ 0xe0000800, FP(8), AT(-4) },			/* bsr .+0x1000 */
		{ 0x0000, FP(8), AT(-4), NEVER_RUNS },		/* bkpt */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(call_to_mcount)
{
	static const struct row rows[] = {
		{ 0x14d1, SP(0), IN_LR },			/* push r4, lr */
		{ 0x14d0, SP(8), AT(-4) },			/* push lr */
		{ 0xe0000800, SP(12), AT(-4) },			/* bsr .+0x1000 */
		{ 0xe0001000, SP(8), AT(-4) },			/* bsr .+0x2000 */
		{ 0x1491, SP(8), AT(-4) },			/* pop r4, lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(jump_table_through_lr)
{
	static const struct row rows[] = {
		{ 0x14d1, SP(0), IN_LR },			/* push r4, lr */
		{ 0xd003088f, SP(8), AT(-4) },			/* ldr.w lr, (r3, r0 << 2) */
		{ 0x783c, SP(8), AT(-4) },			/* jmp lr */
		{ 0x3001, SP(8), AT(-4) },			/* movi r0, 1 */
		{ 0x1491, SP(8), AT(-4) },			/* pop r4, lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(plt_entry)
{
	static const struct row rows[] = {
		{ 0xd99c2002, SP(0), IN_LR },			/* ld.w r12, (r28, 8) */
		{ 0xea0d0005, SP(0), IN_LR },			/* movi r13, 5 */
		{ 0xe8cc0000, SP(0), IN_LR },			/* jmp r12 */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(literal_that_looks_like_a_pop)
{
	static const struct row rows[] = {
		{ 0x14d0, SP(0), IN_LR },			/* push lr */
		{ 0x1002, SP(4), AT(-4) },			/* lrw r0, [1f] */
		{ 0xe0000800, SP(4), AT(-4) },			/* bsr .+0x1000 */
		{ 0x1494, SP(4), AT(-4), NEVER_RUNS },		/* 1: .short 0x1494 */
		{ 0x0001, DATA },				/* .short 1 */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(literal_that_looks_like_a_branch)
{
	static const struct row rows[] = {
		{ 0x14d0, SP(0), IN_LR },			/* push lr */
		{ 0x1002, SP(4), AT(-4) },			/* lrw r0, [1f] */
		{ 0xe0000800, SP(4), AT(-4) },			/* bsr .+0x1000 */
		{ 0x0404, SP(4), AT(-4), NEVER_RUNS },		/* 1: .short 0x0404 */
		{ 0x0001, DATA },				/* .short 1 */
		{ 0x14d4, SP(0), IN_LR },			/* push r4-r7, lr */
		{ 0x7bc1, SP(20), AT(-4) },			/* jsr r0 */
		{ 0x1494, SP(20), AT(-4) },			/* pop r4-r7, lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(negative_literal_that_looks_like_a_branch)
{
	static const struct row rows[] = {
		{ 0x14d0, SP(0), IN_LR },			/* push lr */
		{ 0x1002, SP(4), AT(-4) },			/* lrw r0, [1f] */
		{ 0xe0000800, SP(4), AT(-4) },			/* bsr .+0x1000 */
		{ 0x0404, SP(4), AT(-4), NEVER_RUNS },		/* 1: .short 0x0404 */
		{ 0xfff1, DATA },				/* .short -15 */
		{ 0x14d4, SP(0), IN_LR },			/* push r4-r7, lr */
		{ 0x7bc1, SP(20), AT(-4) },			/* jsr r0 */
		{ 0x1494, SP(20), AT(-4) },			/* pop r4-r7, lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(far_lrw)
{
	static const struct row rows[] = {
		{ 0x14d0, SP(0), IN_LR },			/* push lr */
		{ 0x0213, SP(4), AT(-4) },			/* lrw r0, [.+688] */
		{ 0x7bc1, SP(4), AT(-4) },			/* jsr r0 */
		{ 0x0273, SP(4), AT(-4) },			/* lrw r3, [.+688] */
		{ 0x1490, SP(4), AT(-4) },			/* pop lr */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(operand_that_looks_like_a_push)
{
	static const struct row rows[] = {
		{ 0x14d0, SP(0), IN_LR },			/* push lr */
		{ 0xea1414d4, SP(4), AT(-4) },			/* movi r20, 0x14d4 */
		{ 0xe0000800, SP(4), AT(-4) },			/* bsr .+0x1000 */
		{ 0x0000, SP(4), AT(-4), NEVER_RUNS },		/* bkpt */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(spill_of_lr_is_no_prologue)
{
	static const struct row rows[] = {
		{ 0x14d0, SP(0), IN_LR },			/* push lr */
		{ 0x1422, SP(4), AT(-4) },			/* subi sp, 8 */
		{ 0xea0f0003, SP(12), AT(-4) },			/* movi lr, 3 */
		{ 0xddee2000, SP(12), AT(-4) },			/* st.w lr, (sp, 0) */
		{ 0xe0000800, SP(12), AT(-4) },			/* bsr .+0x1000 */
		{ 0x0000, SP(12), AT(-4), NEVER_RUNS },		/* bkpt */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(address_of_a_local_in_r8)
{
	static const struct row rows[] = {
		{ 0x14d5, SP(0), IN_LR },			/* push r4-r8, lr */
		{ 0x1422, SP(24), AT(-4) },			/* subi sp, 8 */
		{ 0x6e3b, SP(32), AT(-4) },			/* mov r8, sp */
		{ 0x7bcd, SP(32), AT(-4) },			/* jsr r3 */
		{ 0x0000, SP(32), AT(-4), NEVER_RUNS },		/* bkpt */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(end_of_a_local_array_in_r8)
{
	static const struct row rows[] = {
		{ 0x14d5, SP(0), IN_LR },			/* push r4-r8, lr */
		{ 0x1424, SP(24), AT(-4) },			/* subi sp, 16 */
		{ 0xe50e000b, SP(40), AT(-4) },			/* addi r8, sp, 12 */
		{ 0x7bcd, SP(40), AT(-4) },			/* jsr r3 */
		{ 0x0000, SP(40), AT(-4), NEVER_RUNS },		/* bkpt */
	};

	expect_rules(rows, ARRAY_SIZE(rows));
}

TEST(return_address_follows_a_whole_call)
{
	static const struct row rows[] = {
		{ 0xe3fffffc },		/* bsr .-8 */
		{ 0x7bcd },		/* jsr r3 */
		{ 0xeae00010 },		/* jsri */
		{ 0xea147bcd },		/* movi r20, 0x7bcd */
		{ 0xea14e000 },		/* movi r20, 0xe000 */
		{ 0x6c03 },		/* nop */
	};
	u16 text[MAX_HALVES] = {};
	unsigned long callee;

	assemble(rows, ARRAY_SIZE(rows), text);
	EXPECT(follows_call(text, HARNESS_TEXT + 4, &callee));
	EXPECT_EQ(callee, HARNESS_TEXT - 8);
	EXPECT(follows_call(text, HARNESS_TEXT + 6, &callee));
	EXPECT_EQ(callee, 0);
	EXPECT(follows_call(text, HARNESS_TEXT + 10, &callee));
	EXPECT(!follows_call(text, HARNESS_TEXT + 5, &callee));
	EXPECT(!follows_call(text, HARNESS_TEXT + 14, &callee));
	EXPECT(!follows_call(text, HARNESS_TEXT + 20, &callee));
}

TEST(long_code_is_left_by_a_side_exit)
{
	/* push lr; jsr r3; bt .+4; br .+4; pop lr; and far too many nops. */
	u16 text[4096] = { 0x14d0, 0x7bcd, 0x0802, 0x0402, 0x1490 };
	struct unwind_rule rule = {};
	unsigned int i;

	for (i = 5; i < ARRAY_SIZE(text); i++)
		text[i] = 0x6c03;
	EXPECT_EQ(harness_rule(isa, text, sizeof(text), HARNESS_TEXT + 4, true, &rule),
		  UNWIND_END_NONE);
	EXPECT_EQ(rule.cfa_offset, 4);
}

TEST(saved_frame_pointer_is_found)
{
	/* jsr r3; pop r4-r11, lr */
	static const u16 text[] = { 0x7bcd, 0x1498 };
	struct unwind_rule rule = {};

	EXPECT_EQ(harness_rule(isa, text, sizeof(text), HARNESS_TEXT + 2, false, &rule),
		  UNWIND_END_NONE);
	EXPECT_EQ(rule.fp[0].from, UNWIND_FROM_CFA_SLOT);
	EXPECT_EQ(rule.fp[0].slot, -5);
}

TEST(no_rule_past_what_is_not_understood)
{
	/* Each before an rts: rte, a coprocessor's, pop of r4-r18, ld.b sp. */
	static const u32 codes[] = { 0xc0004020, 0xfc008000, 0x149f, 0xd9c00000 };
	struct unwind_rule rule;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(codes); i++) {
		const struct row rows[] = { { codes[i] }, { 0x783c } };
		u16 text[MAX_HALVES] = {};

		assemble(rows, ARRAY_SIZE(rows), text);
		EXPECT(harness_rule(isa, text, sizeof(text), HARNESS_TEXT, true, &rule));
	}
}
