// SPDX-License-Identifier: GPL-2.0
/*
 * When a walk believes frame records, and which failures it forgets, over x86-64 code.
 */
#include <string.h>

#include "x86_frames.h"

#define STACK		0x700000UL
#define FAR_TEXT	0x900000UL
#define MAX_DEPTH	400
#define FUNCTION_SIZE	128
/* The offset of the return address in each function. */
#define AFTER_CALL	9

static u8 text[(MAX_DEPTH + 1) * FUNCTION_SIZE], far_text[FUNCTION_SIZE];
static u64 stack[4 * MAX_DEPTH], ips[MAX_DEPTH + 8];
static struct unwind_region regions[3];
static struct unwind_walk walk;

static unsigned long function(unsigned int index)
{
	return HARNESS_TEXT + index * FUNCTION_SIZE;
}

static unsigned long slot(unsigned int index)
{
	return STACK + index * sizeof(u64);
}

static void write_code(unsigned long addr, const char *code, unsigned int size)
{
	memcpy(&text[addr - HARNESS_TEXT], code, size);
}

#define WRITE_CODE(addr, code)	write_code(addr, code, sizeof(code) - 1)

/* Function @index calls the one before it, and has 50 branches on the way to its return. */
static void write_function(unsigned int index, const char *prologue, const char *epilogue)
{
	const s32 distance = -FUNCTION_SIZE - AFTER_CALL;
	unsigned long at = function(index) + AFTER_CALL;

	write_code(function(index), prologue, 4);
	WRITE_CODE(at - 5, "\xe8");
	write_code(at - 4, (const char *)&distance, 4);
	for (int i = 0; i < 50; i++, at += 2)
		WRITE_CODE(at, "\x74\x00");
	write_code(at, epilogue, strlen(epilogue));
}

static void set_up(void)
{
	engine_reset();
	memset(text, 0xcc, sizeof(text));
	memset(stack, 0, sizeof(stack));
	regions[0] = (struct unwind_region) { HARNESS_TEXT, sizeof(text), text, UNWIND_TEXT_FIXED };
	regions[1] = (struct unwind_region) { STACK, sizeof(stack), stack };
	regions[2] = (struct unwind_region) {
		FAR_TEXT, sizeof(far_text), far_text, UNWIND_TEXT_FIXED,
	};
}

/* Functions 0 to @depth - 1 have records, each with the return address into the next. */
static void set_up_records(unsigned int depth)
{
	set_up();
	for (unsigned int i = 0; i <= depth; i++)
		write_function(i, "\x55\x48\x89\xe5", "\x5d\xc3");
	for (unsigned int i = 0; i < depth; i++) {
		stack[2 * i] = i + 1 < depth ? slot(2 * i + 2) : 0;
		stack[2 * i + 1] = function(i + 1) + AFTER_CALL;
	}
}

static unsigned int run_with(enum unwind_mode mode, unsigned long pc, unsigned long bp)
{
	static const struct unwind_walk_ops ops = { .fallback = unwind_x86_fallback };
	static u64 learnt[ARRAY_SIZE(ips)];
	struct unwind_walk start, learner;
	unsigned int nr;

	walk = (struct unwind_walk) {
		.isa = &unwind_isa_x86_64,
		.ops = &ops,
		.reader = { regions, ARRAY_SIZE(regions) },
		.frame = { pc, .interrupted = true },
	};
	unwind_frame_set(&walk.frame, UNWIND_X86_SP, STACK);
	unwind_frame_set(&walk.frame, UNWIND_X86_BP, bp);
	unwind_frame_set(&walk.frame, UNWIND_X86_BX, 0);
	start = walk;
	engine_prepare(&walk, mode);
	nr = unwind_walk_run(&walk, ips, ARRAY_SIZE(ips));
	for (bool again = walk.unfinished; again; again = learner.unfinished && learner.nr_kept) {
		learner = start;
		engine_learn(&learner, learnt, ARRAY_SIZE(learnt));
	}
	return nr;
}

#define run(pc, bp)	run_with(UNWIND_LOOK_AHEAD, pc, bp)

static void expect_all_records(enum unwind_mode mode, unsigned int depth)
{
	unsigned int wrong = 0;

	EXPECT_EQ(run_with(mode, function(0) + AFTER_CALL, STACK), depth + 1);
	for (unsigned int i = 0; i < depth; i++)
		wrong += ips[i + 1] != stack[2 * i + 1];
	EXPECT_EQ(wrong, 0);
}

TEST(depth_does_not_cut_a_chain_of_records_or_make_it_dear)
{
	set_up_records(MAX_DEPTH);
	/* The outermost function has no record, so the first walk reads it in full. */
	expect_all_records(UNWIND_LOOK_AHEAD, MAX_DEPTH);
	for (int i = 0; i < 3; i++) {
		expect_all_records(UNWIND_LOOK_AHEAD, MAX_DEPTH);
		EXPECT(UNWIND_TASK_BUDGET - walk.budget < 640);
	}
}

TEST(records_need_no_search)
{
	set_up_records(10);
	expect_all_records(UNWIND_LOOK_UP, 10);
}

TEST(generated_code_with_records_is_not_read)
{
	set_up_records(10);
	regions[0].kind = UNWIND_TEXT_MUTABLE;
	expect_all_records(UNWIND_LOOK_AHEAD, 10);
	EXPECT(walk.misses <= 1);
}

TEST(record_vouches_for_an_address_that_follows_no_call)
{
	for (unsigned int victim = 0; victim < 4; victim++) {
		set_up_records(4);
		stack[2 * victim + 1] += 20;
		expect_all_records(UNWIND_LOOK_AHEAD, 4);
		expect_all_records(UNWIND_LOOK_AHEAD, 4);
	}
}

TEST(record_vouches_for_an_address_whose_page_is_out)
{
	set_up_records(4);
	regions[2].resident = 1;
	regions[2].start -= 1;
	stack[3] = FAR_TEXT + 64;
	expect_all_records(UNWIND_LOOK_AHEAD, 4);
}

/* What bp points at looks like a record, but nothing links to it or from it. */
TEST(lone_record_is_not_believed)
{
	set_up();
	WRITE_CODE(function(1), "\x0f\x0b");
	stack[8] = 1;
	stack[9] = function(2);
	EXPECT_EQ(run(function(1), slot(8)), 1);
}

TEST(list_on_an_executable_stack_is_not_believed)
{
	set_up();
	WRITE_CODE(function(1), "\x0f\x0b");
	regions[1].kind = UNWIND_TEXT_MUTABLE;
	for (unsigned int i = 8; i < 16; i++)
		stack[i] = slot(i + 2);
	EXPECT_EQ(run(function(1), slot(8)), 1);
}

TEST(looped_records_end)
{
	set_up_records(2);
	stack[2] = STACK;
	EXPECT(run(function(0) + AFTER_CALL, STACK) < 100);
}

/* Function 20 keeps no record, and comes after the work that is spent on those that do. */
TEST(frame_without_a_record_is_not_skipped_to_save_work)
{
	set_up_records(30);
	write_function(20, "\x50\x90\x90\x90", "\x58\xc3");
	stack[2 * 19] = slot(2 * 21);
	stack[2 * 20] = 0;
	expect_all_records(UNWIND_LOOK_AHEAD, 30);
}

/* As Go's systemstack() does. What lies above the new sp is not its caller. */
TEST(call_on_another_stack_is_left_by_record)
{
	set_up_records(6);
	WRITE_CODE(function(1), "\x48\x89\xdc\x90");	/* mov rbx, rsp */
	WRITE_CODE(function(1) + AFTER_CALL, "\x58\xc3");
	stack[0] = slot(100);
	stack[3] = function(2) + AFTER_CALL;
	stack[101] = function(5) + AFTER_CALL;
	EXPECT_EQ(run(function(0) + AFTER_CALL, STACK), 3);
	EXPECT_EQ(ips[2], stack[101]);
}

/* Function 1 has a frame of one word and no record, and is called by function 2. */
static void set_up_plain(void)
{
	set_up();
	write_function(1, "\x50\x90\x90\x90", "\x58\xc3");
	write_function(2, "\x50\x90\x90\x90", "\x0f\x0b");
	stack[1] = function(2) + AFTER_CALL;
}

TEST(failure_for_a_stack_slot_that_was_out_is_forgotten)
{
	set_up_plain();
	regions[1].resident = sizeof(u64);
	EXPECT_EQ(run(function(1) + 4, 0), 1);
	regions[1].resident = 0;
	EXPECT_EQ(run(function(1) + 4, 0), 2);
}

TEST(failure_for_a_stack_slot_that_was_unmapped_is_forgotten)
{
	set_up_plain();
	regions[1].size = sizeof(u64);
	EXPECT_EQ(run(function(1) + 4, 0), 1);
	regions[1].size = sizeof(stack);
	EXPECT_EQ(run(function(1) + 4, 0), 2);
}

TEST(failure_on_a_corrupt_stack_is_forgotten_on_a_sound_one)
{
	set_up_plain();
	stack[1] = 1;
	EXPECT_EQ(run(function(1) + 4, 0), 1);
	EXPECT_EQ(run(function(1) + 4, 0), 1);
	EXPECT_EQ(walk.misses, 0);
	stack[1] = function(2) + AFTER_CALL;
	EXPECT_EQ(run(function(1) + 4, 0), 2);
}

TEST(long_failure_is_not_repeated_from_each_pc_nearby)
{
	const unsigned long start = function(0);

	set_up();
	for (unsigned int i = 0; i < 16 * FUNCTION_SIZE; i += 2)
		WRITE_CODE(start + i, "\x74\x00");
	WRITE_CODE(start + 16 * FUNCTION_SIZE, "\x48\x89\xc4\xc3");	/* mov %rax,%rsp; ret */
	EXPECT_EQ(run(start + 512, 0), 1);
	EXPECT(UNWIND_TASK_BUDGET - walk.budget > 640);
	for (unsigned int i = 2; i < 20; i += 2) {
		EXPECT_EQ(run(start + 512 + i, 0), 1);
		EXPECT(UNWIND_TASK_BUDGET - walk.budget < 160);
	}
}
