// SPDX-License-Identifier: GPL-2.0
/*
 * Walks from every instruction of the shapes of function that x86-64 compilers make.
 */
#include "x86_frames.h"

TEST(frameless_leaf)
{
	static const struct row rows[] = {
		{ CODE("\x8d\x47\x01"), SP(8) },		/* lea 1(rdi), eax */
		{ CODE("\xc3"), SP(8) },			/* ret */
	};

	CHECK(x86_64, DECOYS);
}

TEST(pushes_and_a_fixed_frame)
{
	static const struct row rows[] = {
		{ CODE("\xf3\x0f\x1e\xfa"), SP(8) },		/* endbr64 */
		{ CODE("\x55"), SP(8) },			/* push rbp */
		{ CODE("\x53"), SP(16), 16 },			/* push rbx */
		{ CODE("\x48\x83\xec\x18"), SP(24), 16 },	/* sub $24, rsp */
		{ CODE("\x48\x89\xfd"), SP(48), 16 },		/* mov rdi, rbp */
		{ CODE("\xff\xd5"), SP(48), 16 },		/* call *rbp */
		{ CODE("\x48\x83\xc4\x18"), SP(48), 16 },	/* add $24, rsp */
		{ CODE("\x5b"), SP(24), 16 },			/* pop rbx */
		{ CODE("\x5d"), SP(16), 16 },			/* pop rbp */
		{ CODE("\xc3"), SP(8) },			/* ret */
	};

	CHECK(x86_64, DECOYS);
}

TEST(frame_pointer_and_alloca)
{
	static const struct row rows[] = {
		{ CODE("\x55"), SP(8) },			/* push rbp */
		{ CODE("\x48\x89\xe5"), SP(16), 16 },		/* mov rsp, rbp */
		{ CODE("\x53"), BP(0), 16 },			/* push rbx */
		{ CODE("\x50"), BP(8), 16 },			/* push rax */
		{ CODE("\x48\x29\xfc"), BP(16), 16 },		/* sub rdi, rsp */
		{ CODE("\xff\xd6"), BP(80), 16 },		/* call *rsi */
		{ CODE("\x48\x8d\x65\xf8"), BP(80), 16 },	/* lea -8(rbp), rsp */
		{ CODE("\x5b"), SP(24), 16 },			/* pop rbx */
		{ CODE("\x5d"), SP(16), 16 },			/* pop rbp */
		{ CODE("\xc3"), SP(8) },			/* ret */
	};

	CHECK(x86_64, DECOYS);
}

TEST(stack_probe_loop)
{
	static const struct row rows[] = {
		{ CODE("\x4c\x8d\x9c\x24\x00\xe0\xff\xff"), SP(8) },	/* lea -8192(rsp), r11 */
		{ CODE("\x48\x81\xec\x00\x10\x00\x00") },	/* 1: sub $4096, rsp */
		{ CODE("\x48\x83\x0c\x24\x00") },		/* orq $0, (rsp) */
		{ CODE("\x4c\x39\xdc") },			/* cmp r11, rsp */
		{ CODE("\x75\xef") },				/* jne 1b */
		{ CODE("\x48\x81\xc4\x00\x20\x00\x00"), SP(8200) },	/* add $8192, rsp */
		{ CODE("\xc3"), SP(8) },			/* ret */
	};

	CHECK(x86_64, DECOYS);
}

TEST(call_that_falls_into_the_next_function)
{
	static const struct row rows[] = {
		{ CODE("\x48\x83\xec\x18"), SP(8) },		/* sub $24, rsp */
		{ CODE("\x85\xff"), SP(32) },			/* test edi, edi */
		{ CODE("\x75\x05"), SP(32) },			/* jne 1f */
		{ CODE("\xff\xd0"), SP(32) },			/* call *rax */
		{ CODE("\x53") },				/* push rbx */
		{ CODE("\x5b") },				/* pop rbx */
		{ CODE("\xc3") },				/* ret */
		{ CODE("\x48\x83\xc4\x18"), SP(32) },		/* 1: add $24, rsp */
		{ CODE("\xc3"), SP(8) },			/* ret */
	};

	CHECK(x86_64, DECOYS);
}

TEST(arguments_that_are_never_popped)
{
	static const struct row rows[] = {
		{ CODE("\x53"), SP(8) },			/* push rbx */
		{ CODE("\x85\xff"), SP(16) },			/* test edi, edi */
		{ CODE("\x75\x05"), SP(16) },			/* jne 1f */
		{ CODE("\x50") },				/* push rax */
		{ CODE("\x6a\x01") },				/* push $1 */
		{ CODE("\xff\xd6") },				/* call *rsi */
		{ CODE("\x85\xd2"), SP(16) },			/* 1: test edx, edx */
		{ CODE("\x74\xfc"), SP(16) },			/* je 1b */
		{ CODE("\x5b"), SP(16) },			/* pop rbx */
		{ CODE("\xc3"), SP(8) },			/* ret */
	};

	CHECK(x86_64, DECOYS);
}

TEST(misaligned_call_to_a_local_leaf)
{
	static const struct row rows[] = {
		{ CODE("\xe8\x03\x00\x00\x00"), SP(8) },	/* call 1f */
		{ CODE("\xff\xc0"), SP(8) },			/* inc eax */
		{ CODE("\xc3"), SP(8) },			/* ret */
		{ CODE("\xc3") },				/* 1: ret */
	};

	CHECK(x86_64, DECOYS);
}

TEST(tail_calls)
{
	static const struct row rows[] = {
		{ CODE("\x53"), SP(8) },			/* push rbx */
		{ CODE("\xff\xd6"), SP(16) },			/* call *rsi */
		{ CODE("\x5b"), SP(16) },			/* pop rbx */
		{ CODE("\xff\xe0"), SP(8) },			/* jmp *rax */
	};

	CHECK(x86_64, DECOYS);
}

TEST(switch_with_no_other_way_out)
{
	static const struct row rows[] = {
		{ CODE("\x48\x83\xec\x28"), SP(8) },		/* sub $40, rsp */
		{ CODE("\xff\xd6"), SP(48) },			/* 1: call *rsi */
		{ CODE("\xff\xe0"), SP(48) },			/* jmp *rax */
		{ CODE("\xff\xc7"), SP(48) },			/* inc edi */
		{ CODE("\x74\xf8"), SP(48) },			/* je 1b */
		{ CODE("\x48\x83\xc4\x28"), SP(48) },		/* add $40, rsp */
		{ CODE("\xc3"), SP(8) },			/* ret */
	};

	CHECK(x86_64, DECOYS);
}

TEST(lazy_binding)
{
	static const struct row rows[] = {
		{ CODE("\xff\x25\x00\x01\x00\x00"), SP(8) },	/* jmp *0x100(rip) */
		{ CODE("\x6a\x03"), SP(8) },			/* push $3 */
		{ CODE("\xeb\x00"), SP(16) },			/* jmp 1f */
		{ CODE("\xff\x35\x00\x02\x00\x00"), SP(16) },	/* 1: push 0x200(rip) */
		{ CODE("\xff\x25\x02\x02\x00\x00"), SP(24) },	/* jmp *0x202(rip) */
	};

	CHECK(x86_64, DECOYS);
}

/* The last push before a call looks like a prologue too. */
TEST(no_return_by_its_prologue)
{
	static const struct row rows[] = {
		{ CODE("\x55"), SP(8) },			/* push rbp */
		{ CODE("\x53") },				/* push rbx */
		{ CODE("\x48\x83\xec\x08") },			/* sub $8, rsp */
		{ CODE("\xff\xd3"), SP(32), 16 },		/* 1: call *rbx */
		{ CODE("\x50"), SP(32), 16 },			/* push rax */
		{ CODE("\x53"), SP(40), 16 },			/* push rbx */
		{ CODE("\xff\xd3"), SP(48), 16 },		/* call *rbx */
		{ CODE("\x48\x83\xc4\x10"), SP(48), 16 },	/* add $16, rsp */
		{ CODE("\xeb\xf4"), SP(32), 16 },		/* jmp 1b */
	};

	CHECK(x86_64, INDIRECT);
}

TEST(endless_leaf_by_its_caller)
{
	static const struct row rows[] = {
		{ CODE("\x53"), SP(8) },			/* push rbx */
		{ CODE("\xff\xc3"), SP(16) },			/* 1: inc ebx */
		{ CODE("\xeb\xfc"), SP(16) },			/* jmp 1b */
	};

	CHECK(x86_64, DECOYS);
}

TEST(landing_pad_at_the_end)
{
	static const struct row rows[] = {
		{ CODE("\x48\x83\xec\x18"), SP(8) },		/* sub $24, rsp */
		{ CODE("\xff\xd6"), SP(32) },			/* call *rsi */
		{ CODE("\xff\xd2"), SP(32) },			/* call *rdx */
		{ CODE("\x48\x83\xc4\x18"), SP(32) },		/* add $24, rsp */
		{ CODE("\xc3"), SP(8) },			/* ret */
		{ CODE("\x48\x89\xc7"), SP(32) },		/* mov rax, rdi */
		{ CODE("\xff\xd1"), SP(32) },			/* call *rcx */
		{ CODE("\x0f\x0b"), SP(32) },			/* ud2 */
	};

	CHECK(x86_64, INDIRECT);
}

/* The first cold part throws; the second belongs to a larger frame. */
TEST(cold_part_that_falls_into_another)
{
	static const struct row rows[] = {
		{ CODE("\xe8\x05\x00\x00\x00"), SP(16) },	/* 1: call 3f */
		{ CODE("\xe9\x39\x01\x00\x00") },		/* jmp 4f */
		{ CODE("\xeb\xfe") },				/* 3: jmp 3b */
		{ PADDING(300) },
		{ CODE("\x53"), SP(8), .entry = true },		/* push rbx */
		{ CODE("\x85\xff"), SP(16) },			/* test edi, edi */
		{ CODE("\x0f\x84\xbf\xfe\xff\xff"), SP(16) },	/* je 1b */
		{ CODE("\x5b"), SP(16) },			/* pop rbx */
		{ CODE("\xc3"), SP(8) },			/* ret */
		{ CODE("\x48\x83\xc4\x28") },			/* 4: add $40, rsp */
		{ CODE("\xc3") },				/* ret */
	};

	CHECK(x86_64, DECOYS);
}

TEST(frame_pointer_where_nothing_can_be_followed)
{
	static const struct row rows[] = {
		{ CODE("\xc8\x00\x00\x00") },			/* enter $0, $0 */
		{ CODE("\xff\xd0"), BP(32), 16 },		/* call *rax */
		{ CODE("\x0f\x0b"), BP(32), 16 },		/* ud2 */
	};

	CHECK(x86_64, 0);
}
