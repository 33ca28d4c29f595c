// SPDX-License-Identifier: GPL-2.0
/*
 * Walks from every instruction of the shapes of function that i386 compilers make.
 */
#include "x86_frames.h"

TEST(pc_thunk_and_pushed_arguments)
{
	static const struct row rows[] = {
		{ CODE("\x53"), SP(4) },			/* push ebx */
		{ CODE("\xe8\x0b\x00\x00\x00"), SP(8) },	/* call 1f */
		{ CODE("\x83\xec\x14"), SP(8) },		/* sub $20, esp */
		{ CODE("\x50"), SP(28) },			/* push eax */
		{ CODE("\xff\xd3"), SP(32) },			/* call *ebx */
		{ CODE("\x83\xc4\x18"), SP(32) },		/* add $24, esp */
		{ CODE("\x5b"), SP(8) },			/* pop ebx */
		{ CODE("\xc3"), SP(4) },			/* ret */
		{ CODE("\x8b\x1c\x24") },			/* 1: mov (esp), ebx */
		{ CODE("\xc3") },				/* ret */
	};

	CHECK(i386, DECOYS);
}

TEST(call_to_the_next_instruction)
{
	static const struct row rows[] = {
		{ CODE("\xe8\x00\x00\x00\x00"), SP(4) },	/* call 1f */
		{ CODE("\x58"), SP(8) },			/* 1: pop eax */
		{ CODE("\xc3"), SP(4) },			/* ret */
	};

	CHECK(i386, DECOYS);
}

TEST(callee_pops_its_hidden_argument)
{
	static const struct row rows[] = {
		{ CODE("\x83\xec\x18"), SP(4) },		/* sub $24, esp */
		{ CODE("\x50"), SP(28) },			/* push eax */
		{ CODE("\xe8\x04\x00\x00\x00"), SP(32) },	/* call 1f */
		{ CODE("\x83\xc4\x18"), SP(28) },		/* add $24, esp */
		{ CODE("\xc3"), SP(4) },			/* ret */
		{ CODE("\xc2\x04\x00") },			/* 1: ret $4 */
	};

	CHECK(i386, 0);
}

/* Go does not align sp, so the call looks as if its callee pops a word. */
TEST(callee_that_never_returns_pops_nothing)
{
	static const struct row rows[] = {
		{ CODE("\x50"), SP(4) },			/* push eax */
		{ CODE("\x53"), SP(8) },			/* push ebx */
		{ CODE("\x85\xc0"), SP(12) },			/* test eax, eax */
		{ CODE("\x74\x05"), SP(12) },			/* je 1f */
		{ CODE("\xe8\x03\x00\x00\x00") },		/* call 2f */
		{ CODE("\x5b"), SP(12) },			/* 1: pop ebx */
		{ CODE("\x58"), SP(8) },			/* pop eax */
		{ CODE("\xc3"), SP(4) },			/* ret */
		{ CODE("\xcd\x03") },				/* 2: int $3 */
		{ CODE("\xeb\xfe") },				/* jmp . */
	};

	CHECK(i386, DECOYS);
}

TEST(vsyscall)
{
	static const struct row rows[] = {
		{ CODE("\x51"), SP(4) },			/* push ecx */
		{ CODE("\x52"), SP(8) },			/* push edx */
		{ CODE("\x55"), SP(12) },			/* push ebp */
		{ CODE("\x89\xe5"), SP(16), 16 },		/* mov esp, ebp */
		{ CODE("\x0f\x34"), SP(16), 16 },		/* sysenter */
		{ CODE("\xcd\x80"), SP(16), 16 },		/* int $0x80 */
		{ CODE("\x5d"), SP(16), 16 },			/* pop ebp */
		{ CODE("\x5a"), SP(12) },			/* pop edx */
		{ CODE("\x59"), SP(8) },			/* pop ecx */
		{ CODE("\xc3"), SP(4) },			/* ret */
	};

	CHECK(i386, DECOYS);
}

TEST(dynamic_linker_enters_by_a_return)
{
	static const struct row rows[] = {
		{ CODE("\x89\x04\x24"), SP(20) },		/* mov eax, (esp) */
		{ CODE("\x8b\x44\x24\x04"), SP(20) },		/* mov 4(esp), eax */
		{ CODE("\xc2\x0c\x00"), SP(20) },		/* ret $12 */
	};

	CHECK(i386, DECOYS);
}

TEST(realigned_frame)
{
	static const struct row rows[] = {
		{ CODE("\x8d\x4c\x24\x04"), SP(4) },		/* lea 4(esp), ecx */
		{ CODE("\x83\xe4\xf0") },			/* and $-16, esp */
		{ CODE("\xff\x71\xfc") },			/* push -4(ecx) */
		{ CODE("\x55") },				/* push ebp */
		{ CODE("\x89\xe5") },				/* mov esp, ebp */
		{ CODE("\x51") },				/* push ecx */
		{ CODE("\x83\xec\x04"), REALIGNED(4) },		/* sub $4, esp */
		{ CODE("\xff\xd0"), REALIGNED(8) },		/* call *eax */
		{ CODE("\x8b\x4d\xfc"), REALIGNED(8) },		/* mov -4(ebp), ecx */
		{ CODE("\xc9") },				/* leave */
		{ CODE("\x8d\x61\xfc") },			/* lea -4(ecx), esp */
		{ CODE("\xc3"), SP(4) },			/* ret */
	};

	CHECK(i386, DECOYS);
}

TEST(realigned_frame_with_no_return)
{
	static const struct row rows[] = {
		{ CODE("\x8d\x4c\x24\x04"), SP(4) },		/* lea 4(esp), ecx */
		{ CODE("\x83\xe4\xf0") },			/* and $-16, esp */
		{ CODE("\xff\x71\xfc") },			/* push -4(ecx) */
		{ CODE("\x55") },				/* push ebp */
		{ CODE("\x89\xe5") },				/* mov esp, ebp */
		{ CODE("\x51") },				/* push ecx */
		{ CODE("\x83\xec\x04"), REALIGNED(4) },		/* sub $4, esp */
		{ CODE("\xff\xd0"), REALIGNED(8) },		/* 1: call *eax */
		{ CODE("\xeb\xfc"), REALIGNED(8) },		/* jmp 1b */
	};

	CHECK(i386, DECOYS);
}

TEST(go_function_that_never_returns)
{
	static const struct row rows[] = {
		{ CODE("\x65\x8b\x0d\0\0\0\0"), SP(4) },	/* mov %gs:0, ecx */
		{ CODE("\x8b\x89\xfc\xff\xff\xff"), SP(4) },	/* mov -4(ecx), ecx */
		{ CODE("\x3b\x61\x08"), SP(4) },		/* cmp 8(ecx), esp */
		{ CODE("\x76\x0d"), SP(4) },			/* jbe 2f */
		{ CODE("\x83\xec\x14"), SP(4) },		/* sub $20, esp */
		{ CODE("\xff\xd3"), SP(24) },			/* 1: call *ebx */
		{ CODE("\x85\xc0"), SP(24) },			/* test eax, eax */
		{ CODE("\x74\xfa"), SP(24) },			/* je 1b */
		{ CODE("\xff\xd6"), SP(24) },			/* call *esi */
		{ CODE("\xeb\xf6"), SP(24) },			/* jmp 1b */
		{ CODE("\xe8\x02\0\0\0"), SP(4) },		/* 2: call morestack */
		{ CODE("\xeb\xda"), SP(4) },			/* jmp to the entry */
		{ CODE("\xc3") },				/* morestack: ret */
	};

	CHECK(i386, DECOYS | INDIRECT);
}

/* More calls than there is room for forks come before one that takes a word off. */
TEST(callee_pops_late_in_straight_code)
{
#define EIGHT_CALLS	"\xff\xd3\xff\xd3\xff\xd3\xff\xd3\xff\xd3\xff\xd3\xff\xd3\xff\xd3"
	static const struct row rows[] = {
		{ CODE("\x8d\x64\x24\xf4") },			/* lea -12(esp), esp */
		{ CODE("\xff\xd3"), SP(16) },			/* call *ebx */
		{ CODE(EIGHT_CALLS EIGHT_CALLS EIGHT_CALLS EIGHT_CALLS) },
		{ CODE(EIGHT_CALLS EIGHT_CALLS EIGHT_CALLS EIGHT_CALLS) },
		{ CODE(EIGHT_CALLS EIGHT_CALLS EIGHT_CALLS EIGHT_CALLS) },
		{ CODE(EIGHT_CALLS EIGHT_CALLS EIGHT_CALLS EIGHT_CALLS) },
		{ CODE("\xff\xd6") },				/* call *esi, which pops */
		{ CODE("\x83\xec\x04") },			/* sub $4, esp */
		{ CODE("\xff\xd3"), SP(16) },			/* call *ebx */
		{ CODE("\x83\xc4\x0c"), SP(16) },		/* add $12, esp */
		{ CODE("\xc3"), SP(4) },			/* ret */
	};

	CHECK(i386, INDIRECT);
}

/* No path leads to them, nothing pops their arguments, and the last runs off the end. */
TEST(row_of_failed_assertions)
{
#define FOUR_PUSHES	"\x50\x50\x50\x50"
	static const struct row rows[] = {
		{ CODE("\x83\xec\x1c"), SP(4) },		/* sub $28, esp */
		{ CODE("\x85\xc0\x74\x02"), SP(32) },		/* test eax, eax; je 1f */
		{ CODE("\xff\xe0") },				/* jmp *eax */
		{ CODE("\x83\xc4\x1c\xc3"), SP(32) },		/* 1: add $28, esp; ret */
		{ CODE(FOUR_PUSHES "\xff\xd3") },		/* call *ebx */
		{ CODE(FOUR_PUSHES "\xff\xd3") },
		{ CODE("\x50"), SP(32) },			/* push eax */
		{ CODE("\x50\x50\x50"), SP(36) },
		{ CODE("\xff\xd3"), SP(48) },			/* call *ebx */
		{ CODE(FOUR_PUSHES "\xff\xd3") },
		{ CODE("\xcc") },				/* int3 */
	};

	CHECK(i386, 0);
}
