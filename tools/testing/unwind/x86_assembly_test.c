// SPDX-License-Identifier: GPL-2.0
/*
 * Walks through x86 code that keeps to no convention: realigned stacks, probes and thunks.
 */
#include "scene.h"
#include "x86_frames.h"

#define START(abi)	scene_start(&unwind_isa_##abi, &x86_ops, code, sizeof(code))
#define REG(name)	UNWIND_X86_##name

TEST(old_sp_in_a_scratch_register_that_a_callee_leaves_alone)
{
	static const char code[] =
		"\xe8\x01\x00\x00\x00"			/* call cipher */
		"\xf4"					/* root: hlt */
		"\x48\x89\xe0"				/* cipher: mov %rsp, %rax */
		"\x53"					/* push %rbx */
		"\x48\x83\xe4\x80"			/* and $-128, %rsp */
		"\xe8\x08\x00\x00\x00"			/* body: call rounds */
		"\x48\x8b\x58\xf8"			/* back: mov -8(%rax), %rbx */
		"\x48\x8d\x20"				/* lea (%rax), %rsp */
		"\xc3"					/* ret */
		"\xff\xc9"				/* rounds: dec %ecx */
		"\x75\xfc"				/* jne rounds */
		"\xc3";					/* ret */
	enum { ROOT = 0x5, BODY = 0xe, BACK = 0x13, ROUNDS = 0x1b };

	START(x86_64);
	scene_put(STACK(0xf8), TEXT(ROOT));
	scene_set(REG(AX), STACK(0xf8));
	EXPECT_CHAIN(TEXT(BODY), TEXT(ROOT));
	scene_put(STACK(0), TEXT(BACK));
	EXPECT_CHAIN(TEXT(ROUNDS), TEXT(BACK), TEXT(ROOT));

	/* A callee that has borrowed the register cuts the chain. */
	scene_set(REG(AX), STACK(0x80));
	EXPECT_CHAIN(TEXT(ROUNDS), TEXT(BACK));
}

TEST(old_sp_in_a_slot)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xff\xd0"				/* stale: call *%rax */
		"\xf4"					/* root: hlt */
		"\x48\x8b\x74\x24\x28"			/* fixed: mov 40(%rsp), %rsi */
		"\x48\x8b\x5e\xf8"			/* mov -8(%rsi), %rbx */
		"\x48\x8d\x26"				/* lea (%rsi), %rsp */
		"\xc3"					/* ret */
		"\x4a\x8b\x74\xcc\x08"			/* indexed: mov 8(%rsp,%r9,8), %rsi */
		"\x48\x8d\x26"				/* lea (%rsi), %rsp */
		"\xc3"					/* ret */
		"\x48\x8d\x64\x24\x80"			/* rounds: lea -128(%rsp), %rsp */
		"\xff\xc9"				/* dec %ecx */
		"\x75\xf7"				/* jne rounds */
		"\x48\x8b\xa4\x24\x18\x05\x00\x00"	/* mov 1304(%rsp), %rsp */
		"\xc3";					/* ret */
	enum { STALE = 0x2, ROOT = 0x4, FIXED = 0x5, INDEXED = 0x12, ROUNDS = 0x1b };
	const unsigned long starts[] = { TEXT(FIXED), TEXT(INDEXED), TEXT(ROUNDS) };

	for (unsigned int i = 0; i < ARRAY_SIZE(starts); i++) {
		START(x86_64);
		for (unsigned int at = 0; at < 0x800; at += 8)
			scene_put(STACK(at), TEXT(STALE));
		scene_put(STACK(0x808), TEXT(ROOT));
		scene_put(STACK(i ? 0x200 : 40), STACK(0x808));
		scene_set(REG(R9), 63);
		EXPECT_CHAIN(starts[i], TEXT(ROOT));
	}
}

TEST(stack_probe_in_a_function_that_never_returns)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\x55"					/* probe: push %rbp */
		"\x48\x89\xe5"				/* mov %rsp, %rbp */
		"\x49\x89\xc3"				/* mov %rax, %r11 */
		"\x48\x81\xec\x00\x10\x00\x00"		/* again: sub $4096, %rsp */
		"\x49\x81\xeb\x00\x10\x00\x00"		/* sub $4096, %r11 */
		"\x77\xf0"				/* ja again */
		"\xc9"					/* leave */
		"\xc3"					/* ret */
		"\x53"					/* push %rbx */
		"\xb8\x00\x30\x00\x00"			/* mov $0x3000, %eax */
		"\xe8\xdc\xff\xff\xff"			/* call probe */
		"\x48\x29\xc4"				/* sub %rax, %rsp */
		"\xe8\x02\x00\x00\x00"			/* loop: call leaf */
		"\xeb\xf9"				/* back: jmp loop */
		"\xc3";					/* leaf: ret */
	enum { ROOT = 0x2, BACK = 0x2f, LEAF = 0x31 };

	START(x86_64);
	scene_put(STACK(0), TEXT(BACK));
	scene_put(STACK(0x3010), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(BACK), TEXT(ROOT));
}

TEST(stack_probe_after_pushes_that_keep_the_alignment)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\xc3"					/* probe: ret */
		"\x55"					/* push %rbp */
		"\x53"					/* push %rbx */
		"\xb8\x08\x30\x00\x00"			/* mov $0x3008, %eax */
		"\xe8\xf3\xff\xff\xff"			/* call probe */
		"\x48\x29\xc4"				/* sub %rax, %rsp */
		"\xe8\x02\x00\x00\x00"			/* loop: call leaf */
		"\xeb\xf9"				/* back: jmp loop */
		"\xc3";					/* leaf: ret */
	enum { ROOT = 0x2, BACK = 0x18, LEAF = 0x1a };

	START(x86_64);
	scene_put(STACK(0), TEXT(BACK));
	scene_put(STACK(0x3020), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(BACK), TEXT(ROOT));
}

TEST(callee_that_pops_two_arguments)
{
	static const char code[] =
		"\xff\xd0"				/* call *%eax */
		"\xf4"					/* root: hlt */
		"\xff\xd0"				/* call *%eax */
		"\xf4"					/* stale: hlt */
		"\x83\xec\x1c"				/* sub $28, %esp */
		"\x50"					/* here: push %eax */
		"\x50"					/* push %eax */
		"\x50"					/* push %eax */
		"\x50"					/* push %eax */
		"\xe8\x0c\x00\x00\x00"			/* call callee */
		"\x83\xc4\x08"				/* add $8, %esp */
		"\x85\xc0"				/* test %eax, %eax */
		"\x74\x01"				/* jz done */
		"\x90"					/* nop */
		"\x83\xc4\x1c"				/* done: add $28, %esp */
		"\xc3"					/* ret */
		"\xc2\x08\x00";				/* callee: ret $8 */
	enum { ROOT = 0x2, STALE = 0x5, HERE = 0x9 };

	START(i386);
	scene_put(STACK(20), TEXT(STALE));
	scene_put(STACK(28), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(HERE), TEXT(ROOT));
}

TEST(endless_loop_that_is_entered_at_a_return_address)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\x53"					/* push %rbx */
		"\xeb\x05"				/* jmp back */
		"\xe8\x06\x00\x00\x00"			/* again: call leaf */
		"\x85\xc0"				/* back: test %eax, %eax */
		"\x74\xf7"				/* jz again */
		"\xeb\xf5"				/* jmp again */
		"\xc3";					/* leaf: ret */
	enum { ROOT = 0x2, BACK = 0xb, LEAF = 0x11 };

	START(x86_64);
	scene_put(STACK(0), TEXT(BACK));
	scene_put(STACK(16), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(BACK), TEXT(ROOT));
}

TEST(branch_to_a_cold_part_before_any_call)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\xff\xd0"				/* cold: call *%rax */
		"\xff\xd0"				/* another's: call *%rax */
		"\x48\x83\xc4\x28"			/* stale: add $40, %rsp */
		"\xc3";					/* ret */
	static const char hot[] =
		"\x53"					/* push %rbx */
		"\x0f\x87\xfc\xef\xfe\xff"		/* here: ja cold */
		"\xff\xe0"				/* jmp *%rax */
		"\x5b"					/* pop %rbx */
		"\xc3";					/* ret */
	enum { ROOT = 0x2, STALE = 0x7, HOT = 0x11000, HERE = HOT + 1 };

	START(x86_64);
	scene_copy(TEXT(HOT), hot, sizeof(hot));
	scene_put(STACK(8), TEXT(ROOT));
	scene_put(STACK(40), TEXT(STALE));
	EXPECT_CHAIN(TEXT(HERE), TEXT(ROOT));
}

TEST(retpoline_and_return_thunk)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\x90"					/* nop */
		"\x5b"					/* function: pop %rbx */
		"\xeb\x00"				/* jmp thunk */
		"\xe8\x07\x00\x00\x00"			/* thunk: call skip */
		"\xf3\x90"				/* trap: pause */
		"\x0f\xae\xe8"				/* lfence */
		"\xeb\xf9"				/* jmp trap */
		"\x48\x8d\x64\x24\x08"			/* skip: lea 8(%rsp), %rsp */
		"\xc3"					/* ret */
		"\xe8\x07\x00\x00\x00"			/* retpoline: call swap */
		"\xf3\x90"				/* spin: pause */
		"\x0f\xae\xe8"				/* lfence */
		"\xeb\xf9"				/* jmp spin */
		"\x48\x89\x04\x24"			/* swap: mov %rax, (%rsp) */
		"\xc3";					/* leave_it: ret */
	enum {
		ROOT = 0x2, FUNCTION = 0x4, THUNK = 0x7, TRAP = 0xc, SKIP = 0x13,
		RETPOLINE = 0x19, SPIN = 0x1e, SWAP = 0x25, LEAVE_IT = 0x29,
	};

	START(x86_64);
	scene_put(STACK(8), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(FUNCTION), TEXT(ROOT));
	scene_put(STACK(0), TEXT(TRAP));
	EXPECT_CHAIN(TEXT(SKIP), TEXT(ROOT));
	scene_put(STACK(0), TEXT(SPIN));
	EXPECT_CHAIN(TEXT(SWAP), TEXT(ROOT));
	scene_put(STACK(0), TEXT(FUNCTION));
	EXPECT_CHAIN(TEXT(LEAVE_IT), TEXT(ROOT));
	scene_set(REG(SP), STACK(8));
	EXPECT_CHAIN(TEXT(THUNK), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(RETPOLINE), TEXT(ROOT));
}

TEST(call_with_arguments_that_falls_into_the_epilogue)
{
	static const char code[] =
		"\xff\xd0"				/* call *%eax */
		"\xff\xd0"				/* stale: call *%eax */
		"\xf4"					/* root: hlt */
		"\x85\xdb"				/* start: test %ebx, %ebx */
		"\x74\x07"				/* je done */
		"\x83\xec\x08"				/* sub $8, %esp */
		"\x53"					/* push %ebx */
		"\x50"					/* push %eax */
		"\xff\xd2"				/* call *%edx */
		"\x83\xc4\x2c"				/* done: add $44, %esp */
		"\xc3";					/* ret */
	enum { STALE = 0x2, ROOT = 0x4, START = 0x5 };

	START(i386);
	scene_put(STACK(28), TEXT(STALE));
	scene_put(STACK(44), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(START), TEXT(ROOT));
}

TEST(call_with_arguments_that_falls_into_another_block)
{
	static const char code[] =
		"\xff\xd0"				/* call *%eax */
		"\xff\xd0"				/* stale: call *%eax */
		"\xf4"					/* root: hlt */
		"\xeb\xfe"				/* die: jmp die */
		"\x83\xec\x2c"				/* function: sub $44, %esp */
		"\x85\xc0"				/* test %eax, %eax */
		"\x74\x09"				/* je other */
		"\x83\xec\x0c"				/* sub $12, %esp */
		"\x50"					/* push %eax */
		"\xe8\xee\xff\xff\xff"			/* call die */
		"\x85\xdb"				/* other: test %ebx, %ebx */
		"\x75\xfc"				/* jne other */
		"\x83\xc4\x2c"				/* add $44, %esp */
		"\xc3";					/* ret */
	enum { STALE = 0x2, ROOT = 0x4, DIE = 0x5, OTHER = 0x17 };

	START(i386);
	scene_put(STACK(0xc), TEXT(OTHER));
	scene_set(REG(SP), STACK(0xc));
	scene_put(STACK(0x10 + 44), TEXT(STALE));
	scene_put(STACK(0x10 + 60), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(DIE), TEXT(OTHER), TEXT(ROOT));
}

TEST(system_call_through_the_vdso_needs_no_frame)
{
	static const char code[] =
		"\xff\xd0"				/* call *%eax */
		"\xf4"					/* root: hlt */
		"\x65\xff\x15\x10\x00\x00\x00"		/* call *%gs:0x10 */
		"\xc3"					/* back: ret */
		"\xc3";					/* vdso: ret */
	enum { ROOT = 0x2, BACK = 0xa, VDSO = 0xb };

	START(i386);
	scene_put(STACK(0), TEXT(BACK));
	scene_put(STACK(4), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(VDSO), TEXT(BACK), TEXT(ROOT));
}

TEST(lazy_binder_whose_page_is_being_read)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4";					/* root: hlt */
	enum { ROOT = 0x2 };

	START(x86_64);
	scene.regions[0].resident = SZ_4K;
	scene_set(REG(SP), STACK(8));
	scene_put(STACK(8), HEAP(0));
	scene_put(STACK(16), 3);
	scene_put(STACK(24), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(SZ_8K), TEXT(ROOT));
}

TEST(apx_frames)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\x62\xf4\x84\x18\xff\xf5"		/* entry: push2p %rbp, %r15 */
		"\xd5\x18\x54"				/* pushed: pushp %r20 */
		"\x62\xf4\xfc\x0c\x83\xec\x10"		/* {nf} sub $16, %rsp */
		"\x62\xfc\xd4\x18\x83\xc1\x08"		/* body: add $8, %r17, %rbp */
		"\xd5\x59\x89\x2c\x24"			/* mov %r21, (%r28) */
		"\xd5\x10\xff\xd5"			/* call *%r21 */
		"\x48\x83\xc4\x10"			/* add $16, %rsp */
		"\xd5\x18\x5c"				/* popp %r20 */
		"\x62\xd4\xd4\x18\x8f\xc7"		/* popping: pop2p %r15, %rbp */
		"\xc3";					/* ret */
	enum { ROOT = 0x2, ENTRY = 0x3, PUSHED = 0x9, BODY = 0x13, POPPING = 0x2a };
	const struct {
		unsigned int pc, depth;
	} places[] = { { ENTRY, 0 }, { PUSHED, 16 }, { BODY, 40 }, { POPPING, 16 } };

	for (unsigned int i = 0; i < ARRAY_SIZE(places); i++) {
		START(x86_64);
		scene_set(REG(SP), STACK(0x108 - places[i].depth));
		scene_put(STACK(0x108), TEXT(ROOT));
		scene_put(STACK(0xf8), i ? 0x1234 : 0);
		scene_set(REG(BP), i ? 0 : 0x1234);
		EXPECT_CHAIN(TEXT(places[i].pc), TEXT(ROOT));
		EXPECT_EQ(scene.walk.frame.regs[REG(BP)], 0x1234);
	}
}

TEST(undefined_instructions_end_a_path)
{
	static const char *const undefined[] = {
		"\x06\xc3", "\x27\xc3", "\xd6\xc3", "\x0f\x04\xc3", "\x0f\x0c\xc3", "\x0f\x36\xc3",
	};
	struct unwind_rule rule;

	for (unsigned int i = 0; i < ARRAY_SIZE(undefined); i++)
		EXPECT(x86_entry_rule(undefined[i], __builtin_strlen(undefined[i]), &rule));
}

/* 140 KB of short blocks lie on each side of the call. */
TEST(call_in_the_middle_of_a_huge_function)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\xc3"					/* leaf: ret */
		"\x53"					/* push %rbx */
		"\x90";					/* blocks: nop */
	enum { ROOT = 0x2, LEAF = 0x3, BLOCKS = 0x5 };
	static const char block[] = "\x85\xc0\x74\x03\x83\xc0\x01";
	unsigned long at = TEXT(BLOCKS), back = 0;

	START(x86_64);
	for (unsigned int i = 0; i < 40000; i++, at += sizeof(block) - 1) {
		if (i == 20000) {
			scene_copy(at, "\xff\xd2", 2);
			at += 2;
			back = at;
		}
		scene_copy(at, block, sizeof(block) - 1);
	}
	scene_copy(at, "\x5b\xc3", 2);
	scene_put(STACK(0), back);
	scene_put(STACK(16), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(LEAF), back, TEXT(ROOT));
}
