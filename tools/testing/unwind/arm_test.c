// SPDX-License-Identifier: GPL-2.0
/*
 * The Arm decoder, on the shapes of function that compilers make. Each row is an
 * instruction, with where the caller's sp and the return address are just before it runs.
 */
#include <arch/arm/kernel/unwind/isa.h>

#include "scene.h"

#define MAX_HALVES	64

struct row {
	u32 code;
	struct {
		struct unwind_loc base;
		s32 size;
	} cfa;
	struct unwind_loc ra;
	bool never_runs;
	bool by_flags;
};

#define SLOT(from, offset)	{ (from), (offset) / UNWIND_SLOT_UNIT }
#define SP(n)		{ { ARM_REG_SP }, (n) }
#define R4(n)		{ { ARM_REG_R4 }, (n) }
#define R7(n)		{ { ARM_REG_R7 }, (n) }
#define IP(n)		{ { ARM_REG_IP }, (n) }
#define FP_AT(offset)	SLOT(UNWIND_FROM_SLOT | ARM_REG_FP, offset)
#define FP_SLOT(offset)	{ FP_AT(offset) }
#define IN_LR		{ ARM_REG_LR }
#define AT(offset)	SLOT(UNWIND_FROM_CFA_SLOT, offset)
#define NOT_TRIED	{ { UNWIND_FROM_NOWHERE } }
#define BY_FLAGS	NOT_TRIED, .by_flags = true
/* It is only the return address of a call that does not return. */
#define NEVER_RUNS	true

#define A32		0
#define THUMB		ARM_THUMB_BIT
#define CHECK(mode)	expect_rules(rows, ARRAY_SIZE(rows), mode)

static const struct unwind_isa *const isa = &unwind_isa_arm;

/* Returns the size in bytes. */
static unsigned int assemble(const struct row *rows, unsigned int nr, bool thumb, u16 *text)
{
	unsigned int halves = 0;

	for (const struct row *row = rows; row < rows + nr; row++) {
		if (thumb && row->code >> 16)
			text[halves++] = row->code >> 16;
		text[halves++] = row->code;
		if (!thumb)
			text[halves++] = row->code >> 16;
	}
	return halves * 2;
}

static void expect_rule(const u16 *code, unsigned long pc, bool interrupted,
			const struct row *row)
{
	struct unwind_rule rule = {};

	EXPECT_EQ(harness_rule(isa, code, MAX_HALVES * 2, pc, interrupted, &rule),
		  UNWIND_END_NONE);
	EXPECT_EQ(rule.cfa.from, row->cfa.base.from);
	EXPECT_EQ(rule.cfa.slot, row->cfa.base.slot);
	EXPECT_EQ(rule.cfa_offset, row->cfa.size);
	EXPECT_EQ(rule.ra.from, row->ra.from);
	EXPECT_EQ(rule.ra.slot, row->ra.slot);
}

static void expect_rules(const struct row *rows, unsigned int nr, unsigned int mode)
{
	u16 code[MAX_HALVES] = {};
	struct unwind_region region = { HARNESS_TEXT, sizeof(code), code };
	struct unwind_reader reader = { .regions = &region, .nr_regions = 1, .user = true };
	struct unwind_text text;
	unsigned long pc, callee;

	assemble(rows, nr, mode, code);
	unwind_text_init(&text, &reader);
	for (unsigned int i = 0; i < nr; i++) {
		pc = HARNESS_TEXT + assemble(rows, i, mode, code) + mode;
		EXPECT_EQ(arm_frame_depends_on_flags(&text, pc), rows[i].by_flags);
		if (rows[i].cfa.base.from == UNWIND_FROM_NOWHERE)
			continue;
		if (!rows[i].never_runs)
			expect_rule(code, pc, true, &rows[i]);
		if (isa->follows_call(isa, &text, pc, &callee))
			expect_rule(code, pc, false, &rows[i]);
	}
}

TEST(thumb_push_and_pop)
{
	static const struct row rows[] = {
		{ 0xb590, SP(0), IN_LR },			/* push {r4, r7, lr} */
		{ 0xb085, SP(12), AT(-4) },			/* sub sp, #20 */
		{ 0xed2d8b04, SP(32), AT(-4) },			/* vpush {d8-d9} */
		{ 0x4798, SP(48), AT(-4) },			/* blx r3 */
		{ 0xecbd8b04, SP(48), AT(-4) },			/* vpop {d8-d9} */
		{ 0xb005, SP(32), AT(-4) },			/* add sp, #20 */
		{ 0xbd90, SP(12), AT(-4) },			/* pop {r4, r7, pc} */
	};

	CHECK(THUMB);
}

TEST(thumb_variable_arguments_and_a_large_frame)
{
	static const struct row rows[] = {
		{ 0xb40e, SP(0), IN_LR },			/* push {r1, r2, r3} */
		{ 0xf84ded04, SP(12), IN_LR },			/* str lr, [sp, #-4]! */
		{ 0xf5ad5d00, SP(16), AT(-16) },		/* sub.w sp, sp, #8192 */
		{ 0xf2ad4d08, SP(8208), AT(-16) },		/* subw sp, sp, #1032 */
		{ 0x4798, SP(9240), AT(-16) },			/* blx r3 */
		{ 0xf20d4d08, SP(9240), AT(-16) },		/* addw sp, sp, #1032 */
		{ 0xf50d5d00, SP(8208), AT(-16) },		/* add.w sp, sp, #8192 */
		{ 0xf85deb04, SP(16), AT(-16) },		/* ldr lr, [sp], #4 */
		{ 0xb003, SP(12), IN_LR },			/* add sp, #12 */
		{ 0x4770, SP(0), IN_LR },			/* bx lr */
	};

	CHECK(THUMB);
}

TEST(thumb_alloca_by_gcc)
{
	static const struct row rows[] = {
		{ 0xb580, SP(0), IN_LR },			/* push {r7, lr} */
		{ 0xb082, SP(8), AT(-4) },			/* sub sp, #8 */
		{ 0xaf00, SP(16), AT(-4) },			/* add r7, sp, #0 */
		{ 0xebad0d00, R7(16), AT(-4) },			/* sub.w sp, sp, r0 */
		{ 0x4798, R7(16), AT(-4) },			/* blx r3 */
		{ 0x3708, R7(16), AT(-4) },			/* adds r7, #8 */
		{ 0x46bd, R7(8), AT(-4) },			/* mov sp, r7 */
		{ 0xbd80, SP(8), AT(-4) },			/* pop {r7, pc} */
	};

	CHECK(THUMB);
}

TEST(thumb_realigned_by_clang)
{
	static const struct row rows[] = {
		{ 0xb5d0, SP(0), IN_LR },			/* push {r4, r6, r7, lr} */
		{ 0xaf02, SP(16), AT(-4) },			/* add r7, sp, #8 */
		{ 0x466c, R7(8), AT(-4) },			/* mov r4, sp */
		{ 0xf36f0404, R7(8), AT(-4) },			/* bfc r4, #0, #5 */
		{ 0x46a5, R7(8), AT(-4) },			/* mov sp, r4 */
		{ 0x4798, R7(8), AT(-4) },			/* blx r3 */
		{ 0xf1a70408, R7(8), AT(-4) },			/* sub.w r4, r7, #8 */
		{ 0x46a5, R4(16), AT(-4) },			/* mov sp, r4 */
		{ 0xbdd0, SP(16), AT(-4) },			/* pop {r4, r6, r7, pc} */
	};

	CHECK(THUMB);
}

/* The loop has no other way out, and the branch has another frame than what follows it. */
TEST(it_block_that_leaves_by_a_tail_call)
{
	static const struct row rows[] = {
		{ 0xb510, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0x4798, SP(8), AT(-4) },			/* 1: blx r3 */
		{ 0xbf1c, SP(8), AT(-4) },			/* itt ne */
		{ 0xe8bd4010, SP(8), AT(-4) },			/* popne {r4, lr} */
		{ 0xe000, BY_FLAGS },				/* bne 2f */
		{ 0xe7f9, SP(8), AT(-4) },			/* b 1b */
		{ 0x4770, SP(0), IN_LR },			/* 2: bx lr */
	};

	CHECK(THUMB);
}

TEST(it_block_that_returns)
{
	static const struct row rows[] = {
		{ 0xb510, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0xb082, SP(8), AT(-4) },			/* sub sp, #8 */
		{ 0x4798, SP(16), AT(-4) },			/* 1: blx r3 */
		{ 0xbf09, SP(16), AT(-4) },			/* itett eq */
		{ 0x2000, SP(16), AT(-4) },			/* moveq r0, #0 */
		{ 0x2001, SP(16), AT(-4) },			/* movne r0, #1 */
		{ 0xb002, SP(16), AT(-4) },			/* addeq sp, #8 */
		{ 0xbd10, BY_FLAGS },				/* popeq {r4, pc} */
		{ 0xe7f8, SP(16), AT(-4) },			/* b 1b */
	};

	CHECK(THUMB);
}

TEST(a32_conditional_epilogues)
{
	static const struct row rows[] = {
		{ 0xe3500000, SP(0), IN_LR },			/* cmp r0, #0 */
		{ 0x012fff1e, SP(0), IN_LR },			/* bxeq lr */
		{ 0xe92d4010, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0xe24dd008, SP(8), AT(-4) },			/* sub sp, sp, #8 */
		{ 0xe12fff33, SP(16), AT(-4) },			/* 1: blx r3 */
		{ 0x128dd008, SP(16), AT(-4) },			/* addne sp, sp, #8 */
		{ 0x18bd4010, BY_FLAGS },			/* popne {r4, lr} */
		{ 0x1a000000, BY_FLAGS },			/* bne 2f */
		{ 0xeafffffa, SP(16), AT(-4) },			/* b 1b */
		{ 0xe12fff1e, SP(0), IN_LR },			/* 2: bx lr */
	};

	CHECK(A32);
}

/* lr is a scratch register here, and goes to the callee as an argument. */
TEST(apcs_frame_with_a_tail_call)
{
	static const struct row rows[] = {
		{ 0xe1a0c00d, SP(0), IN_LR },			/* mov ip, sp */
		{ 0xe92dd800, IP(0), IN_LR },			/* push {fp, ip, lr, pc} */
		{ 0xe24cb004, NOT_TRIED },			/* sub fp, ip, #4 */
		{ 0xe24dd008, FP_SLOT(-8), FP_AT(-4) },		/* sub sp, sp, #8 */
		{ 0xe58de000, FP_SLOT(-8), FP_AT(-4) },		/* str lr, [sp] */
		{ 0xe12fff33, FP_SLOT(-8), FP_AT(-4) },		/* blx r3 */
		{ 0xe24bd00c, FP_SLOT(-8), FP_AT(-4) },		/* sub sp, fp, #12 */
		{ 0xe89d6800, NOT_TRIED },			/* ldm sp, {fp, sp, lr} */
		{ 0xeaffffff, SP(0), IN_LR },			/* b 1f */
		{ 0xe12fff1e, SP(0), IN_LR },			/* 1: bx lr */
	};

	CHECK(A32);
}

TEST(apcs_frame_and_an_old_call)
{
	static const struct row rows[] = {
		{ 0xe1a0c00d, SP(0), IN_LR },			/* mov ip, sp */
		{ 0xe92dd800, IP(0), IN_LR },			/* push {fp, ip, lr, pc} */
		{ 0xe24cb004, NOT_TRIED },			/* sub fp, ip, #4 */
		{ 0xe1a0e00f, FP_SLOT(-8), FP_AT(-4) },		/* mov lr, pc */
		{ 0xe590f000, NOT_TRIED },			/* ldr pc, [r0] */
		{ 0xe91ba800, FP_SLOT(-8), FP_AT(-4) },		/* ldmdb fp, {fp, sp, pc} */
	};

	CHECK(A32);
}

/* As code, the table would branch away. */
TEST(table_branch_in_a_leaf)
{
	static const struct row rows[] = {
		{ 0xe8dff000, SP(0), IN_LR },			/* tbb [pc, r0] */
		{ 0xe002, NOT_TRIED },				/* data */
		{ 0x0203, NOT_TRIED },				/* data */
		{ 0x2001, SP(0), IN_LR },			/* movs r0, #1 */
		{ 0x4770, SP(0), IN_LR },			/* bx lr */
	};

	CHECK(THUMB);
}

/* The default loops, and the only return is a case. */
TEST(a32_table_of_addresses)
{
	static const struct row rows[] = {
		{ 0xe92d4010, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0x979ff100, SP(8), AT(-4) },			/* 1: ldrls pc, [pc, r0, lsl #2] */
		{ 0xeafffffd, SP(8), AT(-4) },			/* b 1b */
		{ HARNESS_TEXT + 20, NOT_TRIED },		/* data */
		{ HARNESS_TEXT + 28, NOT_TRIED },		/* data */
		{ 0xe12fff33, SP(8), AT(-4) },			/* blx r3 */
		{ 0xeafffff9, SP(8), AT(-4) },			/* b 1b */
		{ 0xe8bd8010, SP(8), AT(-4) },			/* pop {r4, pc} */
	};

	CHECK(A32);
}

TEST(table_of_offsets)
{
	static const struct row rows[] = {
		{ 0xb510, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0xa202, SP(8), AT(-4) },			/* adr r2, 1f */
		{ 0xf8523020, SP(8), AT(-4) },			/* ldr.w r3, [r2, r0, lsl #2] */
		{ 0x441a, SP(8), AT(-4) },			/* add r2, r3 */
		{ 0x4710, SP(8), AT(-4) },			/* bx r2 */
		{ 0x0005, NOT_TRIED },				/* 1: data */
		{ 0x0000, NOT_TRIED },				/* data */
		{ 0xbd10, SP(8), AT(-4) },			/* pop {r4, pc} */
	};

	CHECK(THUMB);
}

TEST(computed_goto_through_lr_is_no_return)
{
	static const struct row rows[] = {
		{ 0xb510, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0xf0400e01, SP(8), AT(-4) },			/* orr lr, r0, #1 */
		{ 0x4770, SP(8), AT(-4) },			/* bx lr */
		{ 0xbd10, SP(8), AT(-4) },			/* pop {r4, pc} */
	};

	CHECK(THUMB);
}

TEST(tail_call_through_a_pointer)
{
	static const struct row rows[] = {
		{ 0x6883, SP(0), IN_LR },			/* ldr r3, [r0, #8] */
		{ 0x2100, SP(0), IN_LR },			/* movs r1, #0 */
		{ 0x4718, SP(0), IN_LR },			/* bx r3 */
	};

	CHECK(THUMB);
}

TEST(plt_entries)
{
	static const struct row rows[] = {
		{ 0xe52de004, SP(0), IN_LR },			/* push {lr} */
		{ 0xe08fe00e, SP(4), AT(-4) },			/* add lr, pc, lr */
		{ 0xe5bef008, SP(4), AT(-4) },			/* ldr pc, [lr, #8]! */
		{ 0xe28fc000, SP(0), IN_LR },			/* add ip, pc, #0 */
		{ 0xe5bcf064, SP(0), IN_LR },			/* ldr pc, [ip, #100]! */
	};

	CHECK(A32);
}

/* As code, they would add to sp and return. */
TEST(literals_after_a_call_that_never_returns)
{
	static const struct row rows[] = {
		{ 0xb510, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0x4798, SP(8), AT(-4) },			/* blx r3 */
		{ 0xb004, SP(8), AT(-4), NEVER_RUNS },		/* data */
		{ 0x0001, NOT_TRIED },				/* data */
		{ 0xbd10, NOT_TRIED },				/* data */
		{ 0x0001, NOT_TRIED },				/* data */
	};

	CHECK(THUMB);
}

TEST(literal_that_reads_as_a_prologue)
{
	static const struct row rows[] = {
		{ 0xb510, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0x4801, SP(8), AT(-4) },			/* ldr r0, 1f */
		{ 0xbf00, SP(8), AT(-4) },			/* nop */
		{ 0xe001, SP(8), AT(-4) },			/* b 2f */
		{ 0xb5f0, NOT_TRIED },				/* 1: data */
		{ 0x0001, NOT_TRIED },				/* data */
		{ 0x4798, SP(8), AT(-4) },			/* 2: blx r3 */
		{ 0xe7fd, SP(8), AT(-4) },			/* b 2b */
	};

	CHECK(THUMB);
}

/* The last call is on a path that has another use for r7. */
TEST(r7_that_points_at_a_local_is_no_frame_pointer)
{
	static const struct row rows[] = {
		{ 0xb580, SP(0), IN_LR },			/* push {r7, lr} */
		{ 0xb082, SP(8), AT(-4) },			/* sub sp, #8 */
		{ 0xb118, SP(16), AT(-4) },			/* cbz r0, 1f */
		{ 0xaf01, SP(16), AT(-4) },			/* add r7, sp, #4 */
		{ 0x4798, SP(16), AT(-4) },			/* blx r3 */
		{ 0xb002, SP(16), AT(-4) },			/* add sp, #8 */
		{ 0xbd80, SP(8), AT(-4) },			/* pop {r7, pc} */
		{ 0x4790, SP(16), AT(-4) },			/* 1: blx r2 */
		{ 0xdeff, SP(16), AT(-4), NEVER_RUNS },		/* udf #255 */
	};

	CHECK(THUMB);
}

TEST(profiler_pops_what_is_pushed_for_it)
{
	static const struct row rows[] = {
		{ 0xe92d4010, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0xe52de004, SP(8), AT(-4) },			/* push {lr} */
		{ 0xeb0003fe, NOT_TRIED },			/* bl .+0x1000 */
		{ 0xe8bd8010, SP(8), AT(-4) },			/* pop {r4, pc} */
	};

	CHECK(A32);
}

TEST(system_call_pushes_lr_alone)
{
	static const struct row rows[] = {
		{ 0xb500, SP(0), IN_LR },			/* push {lr} */
		{ 0xf000fffe, SP(4), AT(-4) },			/* bl .+0x1000 */
		{ 0xf85dfb04, SP(4), AT(-4) },			/* ldr pc, [sp], #4 */
	};

	CHECK(THUMB);
}

TEST(loop_that_restores_sp_in_its_last_round)
{
	static const struct row rows[] = {
		{ 0xb510, SP(0), IN_LR },			/* push {r4, lr} */
		{ 0x46ec, SP(8), AT(-4) },			/* mov ip, sp */
		{ 0x4685, IP(8), AT(-4) },			/* mov sp, r0 */
		{ 0x3901, IP(8), AT(-4) },			/* 1: subs r1, #1 */
		{ 0xbf08, IP(8), AT(-4) },			/* it eq */
		{ 0x46e5, IP(8), AT(-4) },			/* moveq sp, ip */
		{ 0xd1fb, NOT_TRIED },				/* bne 1b */
		{ 0xbd10, SP(8), AT(-4) },			/* pop {r4, pc} */
	};

	CHECK(THUMB);
}

TEST(frame_by_r9)
{
	static const u16 code[] = {
		0xf000, 0xf802, 0x46cd, 0xbd10,		/* bl 1f; mov sp, r9; pop {r4, pc} */
		0x4770,					/* 1: bx lr */
		0x4798, 0xdeff,				/* blx r3; udf */
	};

	scene_start(&unwind_isa_arm_r9, &(struct unwind_walk_ops){}, code, sizeof(code));
	scene_set(ARM_REG_LR, TEXT(4) + THUMB);
	scene_set(ARM_REG_R9, STACK(0x200));
	scene_put(STACK(0x204), TEXT(12) + THUMB);
	EXPECT_CHAIN(TEXT(8) + THUMB, TEXT(4) + THUMB, TEXT(12) + THUMB);
}

TEST(go_function_with_the_smallest_frame)
{
	static const struct row rows[] = {
		{ 0xe52de004, SP(0), IN_LR },			/* str lr, [sp, #-4]! */
		{ 0xeb0003fe, SP(4), AT(-4) },			/* bl .+0x1000 */
		{ 0xe49df004, SP(4), AT(-4) },			/* ldr pc, [sp], #4 */
		{ 0xe28ef000, SP(0), IN_LR },			/* add pc, lr, #0 */
	};

	CHECK(A32);
}

/* The frame above is a leaf's, whose link register the signal handler has put away. */
TEST(go_preemption)
{
	static const u32 code[] = {
		0xe59de008, 0xe49df00c,		/* ldr lr, [sp, #8]; ldr pc, [sp], #12 */
		0xe28ef000,			/* add pc, lr, #0 */
		0xe12fff33, 0xe7f000f0,		/* blx r3; udf */
	};

	scene_start(isa, &(struct unwind_walk_ops){}, code, sizeof(code));
	scene_put(STACK(0), TEXT(8));
	scene_put(STACK(8), TEXT(16));
	EXPECT_CHAIN(TEXT(0), TEXT(8), TEXT(16));
}

static unsigned int classify_throw(struct unwind_walk *walk, struct unwind_text *text,
				   unsigned long pc, bool interrupted)
{
	return !interrupted && arm_is_in_throw(text, pc) ? UNWIND_SITE_ARCH : UNWIND_SITE_CODE;
}

static enum unwind_end cross_throw(struct unwind_walk *walk, unsigned int site)
{
	return arm_leave_throw(walk);
}

TEST(throw_that_has_overwritten_its_return_address)
{
	static const struct unwind_walk_ops ops = {
		.classify = classify_throw,
		.cross = cross_throw,
	};
	static const u16 code[] = {
		0x4798, 0xf8dd, 0xe040, 0xb012,		/* blx r3; ldr lr, [sp, #64]; add sp, #72 */
		0x4770,					/* bx lr */
		0x4798, 0xdeff,				/* blx r3; udf */
	};

	scene_start(isa, &ops, code, sizeof(code));
	scene_set(ARM_REG_LR, TEXT(2) + THUMB);
	scene_put(STACK(60), STACK(72));
	scene_put(STACK(64), TEXT(12) + THUMB);
	EXPECT_CHAIN(TEXT(8) + THUMB, TEXT(2) + THUMB, TEXT(12) + THUMB);
	scene_put(STACK(60), STACK(200));
	EXPECT_CHAIN(TEXT(8) + THUMB, TEXT(2) + THUMB);
}

/* Thumb calls A32, which calls Thumb. */
TEST(interworking)
{
	static const u16 code[] = {
		0xb510, 0xf000, 0xe802, 0xbd10,		/* push {r4, lr}; blx 1f; pop {r4, pc} */
		0x4010, 0xe92d, 0x0000, 0xfa00,		/* 1: push {r4, lr}; blx 2f */
		0x8010, 0xe8bd,				/* pop {r4, pc} */
		0x4770,					/* 2: bx lr */
	};

	scene_start(isa, &(struct unwind_walk_ops){}, code, sizeof(code));
	scene_set(ARM_REG_LR, TEXT(0x10));
	scene_put(STACK(4), TEXT(0x6) + THUMB);
	EXPECT_CHAIN(TEXT(0x14) + THUMB, TEXT(0x10), TEXT(0x6) + THUMB);
}

/* What the stock walker follows, in code that gives no rule and shows no call. */
TEST(apcs_records)
{
	static const u32 code[] = { 0xe7f000f0, 0xe7f000f0, 0xe7f000f0, 0xe7f000f0 };	/* udf */

	scene_start(isa, &(struct unwind_walk_ops){}, code, sizeof(code));
	scene_set(ARM_REG_FP, STACK(0x10c));
	for (unsigned int i = 1; i <= 3; i++) {
		scene_put(STACK(0x100 * i), i < 3 ? STACK(0x100 * i + 0x10c) : 0);
		scene_put(STACK(0x100 * i + 8), TEXT(4 * i));
	}
	EXPECT_CHAIN(TEXT(0), TEXT(4), TEXT(8), TEXT(12));
}

TEST(leaf_with_a_frame_pointer_whose_prologue_is_spread_out)
{
	static const u32 code[] = {
		0xeb000000, 0xe7f000f0,		/* bl 1f; udf */
		0xe52db004, 0xe353005b,		/* 1: push {r11}; cmp r3, #91 */
		0xe28db000, 0x03a00000,		/* add r11, sp, #0; moveq r0, #0 */
		0xe28bd000, 0xe49db004,		/* add sp, r11, #0; pop {r11} */
		0xe12fff1e,			/* bx lr */
	};

	scene_start(isa, &(struct unwind_walk_ops){}, code, sizeof(code));
	scene_set(ARM_REG_LR, TEXT(4));
	EXPECT_CHAIN(TEXT(8), TEXT(4));
	EXPECT_CHAIN(TEXT(12), TEXT(4));
}

/* A tail call may reach these, so the link register need not show where they begin. */
TEST(a32_veneers_that_jump_by_ip)
{
	static const struct row rows[] = {
		{ 0xe59fc000, SP(0), IN_LR },			/* ldr ip, [pc] */
		{ 0xe08cf00f, SP(0), IN_LR },			/* add pc, ip, pc */
		{ 0xfff827d8, NOT_TRIED },
		{ 0xe59fc004, SP(0), IN_LR },			/* ldr ip, [pc, #4] */
		{ 0xe08fc00c, SP(0), IN_LR },			/* add ip, pc, ip */
		{ 0xe12fff1c, SP(0), IN_LR },			/* bx ip */
		{ 0xfff827d9, NOT_TRIED },
		{ 0xe301c234, SP(0), IN_LR },			/* movw ip, #0x1234 */
		{ 0xe345c678, SP(0), IN_LR },			/* movt ip, #0x5678 */
		{ 0xe12fff1c, SP(0), IN_LR },			/* bx ip */
		{ 0xe59fc000, SP(0), IN_LR },			/* ldr ip, [pc] */
		{ 0xe08ff00c, SP(0), IN_LR },			/* add pc, pc, ip */
		{ 0xfff827d8, NOT_TRIED },
		{ 0xe8bd8010, NOT_TRIED },			/* pop {r4, pc} */
	};

	CHECK(A32);
}

TEST(thumb_veneers_that_jump_by_ip)
{
	static const struct row rows[] = {
		{ 0x4778, SP(0), IN_LR },			/* bx pc */
		{ 0xe7fd, NOT_TRIED },
		{ 0xc000e59f, NOT_TRIED },			/* A32: ldr ip, [pc] */
		{ 0xf00fe08c, NOT_TRIED },			/* A32: add pc, ip, pc */
		{ 0x27d8fff8, NOT_TRIED },
		{ 0xf2412c34, SP(0), IN_LR },			/* movw ip, #0x1234 */
		{ 0xf2c56c78, SP(0), IN_LR },			/* movt ip, #0x5678 */
		{ 0x44fc, SP(0), IN_LR },			/* add ip, pc */
		{ 0x4760, SP(0), IN_LR },			/* bx ip */
	};

	CHECK(THUMB);
}
