// SPDX-License-Identifier: GPL-2.0
/*
 * Walks through the runtimes of Go, LuaJIT and V8 on x86-64, and to a thread's start.
 */
#include "go_scene.h"
#include "x86_frames.h"

#define START(abi)	scene_start(&unwind_isa_##abi, &x86_ops, code, sizeof(code))
#define REG(name)	UNWIND_X86_##name

TEST(go_system_stack_leads_to_the_goroutine)
{
	static const char code[] =
		"\xcc"					/* int3 */
		"\x90"					/* nop */
		"\xe8\x02\x00\x00\x00"			/* goexit: call leaf */
		"\x90"					/* nop */
		"\xcc"					/* int3 */
		"\xc3"					/* leaf: ret */
		"\x0f\x1f\x84\x00\x00\x00\x00\x00"	/* .nops 8 */
		"\x0f\x1f\x84\x00\x00\x00\x00\x00"	/* .nops 8 */
		"\x0f\x1f\x84\x00\x00\x00\x00\x00"	/* .nops 8 */
		"\x48\x8b\x62\x38"			/* systemstack: mov 56(%rdx), %rsp */
		"\xff\xd7"				/* call *%rdi */
		"\x48\x8b\x60\x38"			/* switched: mov 56(%rax), %rsp */
		"\xc3"					/* ret */
		"\x48\x8b\x63\x38"			/* morestack: mov 56(%rbx), %rsp */
		"\xe8\xd3\xff\xff\xff"			/* call leaf */
		"\x0f\x0b"				/* growing: ud2 */
		"\x48\x83\xec\x18"			/* function: sub $24, %rsp */
		"\xe8\xe1\xff\xff\xff"			/* call systemstack */
		"\x48\x83\xc4\x18"			/* called: add $24, %rsp */
		"\xc3"					/* ret */
		"\xe8\xe2\xff\xff\xff"			/* call morestack */
		"\xeb\xeb";				/* checked: jmp function */
	enum {
		GOEXIT = 0x2, LEAF = 0x9, SWITCHED = 0x28, GROWING = 0x36, CALLED = 0x41,
		CHECKED = 0x4b,
	};

	START(x86_64);
	go_scene_start(REG(R14), 8);
	scene_put(STACK(0), TEXT(SWITCHED));
	go_scene_save(TEXT(LEAF), GO_STACK, 0);
	scene_put(GO_STACK, TEXT(CALLED));
	scene_put(GO_STACK + 32, TEXT(GOEXIT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(SWITCHED), TEXT(CALLED), TEXT(GOEXIT));
	EXPECT_EQ(scene.walk.end, UNWIND_END_COMPLETE);

	scene_put(STACK(0), TEXT(GROWING));
	go_scene_save(TEXT(CHECKED), GO_STACK + 32, 0);
	EXPECT_CHAIN(TEXT(LEAF), TEXT(GROWING), TEXT(CHECKED), TEXT(GOEXIT));

	/* It was preempted there, so the scheduler may only just have chosen it. */
	go_scene_put(GO_ROUTINE, 2, -1314);
	EXPECT_CHAIN(TEXT(LEAF), TEXT(GROWING));
	go_scene_put(GO_ROUTINE, 2, 0);

	go_scene_park();
	EXPECT_CHAIN(TEXT(LEAF), TEXT(GROWING));
	EXPECT_EQ(scene.walk.end, UNWIND_END_COMPLETE);
}

TEST(go_function_that_calls_morestack_has_no_frame_yet)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\xeb\xfe"				/* morestack: jmp morestack */
		"\x49\x3b\x66\x10"			/* function: cmp 16(%r14), %rsp */
		"\x76\x17"				/* jbe grow */
		"\x48\x83\xec\x18"			/* sub $24, %rsp */
		"\x48\x89\x6c\x24\x10"			/* mov %rbp, 16(%rsp) */
		"\x48\x8d\x6c\x24\x10"			/* lea 16(%rsp), %rbp */
		"\xe8\xe7\xff\xff\xff"			/* call function */
		"\x75\xfe"				/* recursed: jne recursed */
		"\x0f\x0b"				/* ud2 */
		"\xe8\xdc\xff\xff\xff"			/* grow: call morestack */
		"\xeb\xdc";				/* checked: jmp function */
	enum { ROOT = 0x2, MORESTACK = 0x3, RECURSED = 0x1e, CHECKED = 0x27 };

	START(x86_64);
	scene_put(STACK(0), TEXT(CHECKED));
	scene_put(STACK(8), TEXT(RECURSED));
	scene_set(REG(BP), STACK(32));
	scene_put(STACK(40), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(MORESTACK), TEXT(CHECKED), TEXT(RECURSED), TEXT(ROOT));
}

TEST(go_preemption_keeps_the_interrupted_function)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\x90"					/* nop */
		"\xff\xc8"				/* spin: dec %eax */
		"\x75\xfc"				/* jne spin */
		"\xc3"					/* leaf: ret */
		"\x55"					/* push %rbp */
		"\x48\x89\xe5"				/* mov %rsp, %rbp */
		"\x9c"					/* pushf */
		"\x48\x81\xec\x70\x01\x00\x00"		/* sub $368, %rsp */
		"\xe8\xee\xff\xff\xff"			/* call leaf */
		"\x48\x8b\x04\x24"			/* preempted: mov (%rsp), %rax */
		"\x48\x81\xc4\x70\x01\x00\x00"		/* add $368, %rsp */
		"\x9d"					/* popf */
		"\x5d"					/* pop %rbp */
		"\xc3";					/* ret */
	enum { ROOT = 0x2, SPIN = 0x4, LEAF = 0x8, PREEMPTED = 0x1a };

	START(x86_64);
	scene_put(STACK(0), TEXT(PREEMPTED));
	scene_put(STACK(392), TEXT(SPIN));
	scene_put(STACK(400), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(PREEMPTED), TEXT(SPIN), TEXT(ROOT));
}

TEST(interpreter_and_its_compiled_loop)
{
	static const char code[] =
		"\xe8\x0c\x00\x00\x00"			/* call enter */
		"\xf4"					/* root: hlt */
		"\xe8\x01\x00\x00\x00"			/* call leaf */
		"\xf4"					/* stale: hlt */
		"\xc3"					/* leaf: ret */
		"\x41\xff\x24\xee"			/* handler: jmp *(%r14,%rbp,8) */
		"\x55"					/* enter: push %rbp */
		"\x48\x83\xec\x20"			/* sub $32, %rsp */
		"\x85\xc0"				/* test %eax, %eax */
		"\x74\x06"				/* jz one */
		"\x78\x08"				/* js two */
		"\x41\xff\x24\xee"			/* jmp *(%r14,%rbp,8) */
		"\x41\xff\x24\xee"			/* one: jmp *(%r14,%rbp,8) */
		"\x41\xff\x24\xee";			/* two: jmp *(%r14,%rbp,8) */
	enum { ROOT = 0x5, STALE = 0xb, HANDLER = 0xd };

	START(x86_64);
	scene_put(STACK(0x68), TEXT(ROOT));
	scene_set(REG(SP), STACK(0x40));
	EXPECT_CHAIN(TEXT(HANDLER), TEXT(ROOT));

	scene_copy(GENERATED(64), "\xff\xc0\xeb\xfc", 4);	/* 1: inc %eax; jmp 1b */
	scene_set(REG(SP), STACK(0x10));
	scene_put(STACK(0x38), TEXT(STALE));
	EXPECT_CHAIN(GENERATED(64), TEXT(ROOT));
}

TEST(built_in_function_with_no_frame_keeps_its_generated_caller)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\xff\xe1";				/* builtin: jmp *%rcx */
	enum { ROOT = 0x2, BUILTIN = 0x3 };

	START(x86_64);
	scene_copy(GENERATED(62), "\xff\xd1\xc9\xc3", 4);	/* call *%rcx; leave; ret */
	scene_put(STACK(0), GENERATED(64));
	scene_set(REG(BP), STACK(0x20));
	scene_put(STACK(0x28), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(BUILTIN), GENERATED(64), TEXT(ROOT));
}

TEST(built_in_function_that_was_jumped_to_keeps_its_caller)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\xe8\x04\x00\x00\x00"			/* call elsewhere */
		"\xc9"					/* caller: leave */
		"\xc3"					/* ret */
		"\xff\xe1"				/* builtin: jmp *%rcx */
		"\xff\xe2"				/* elsewhere: jmp *%rdx */
		"\xe8\xf7\xff\xff\xff"			/* call builtin */
		"\xf4";					/* direct: hlt */
	enum { ROOT = 0x2, CALLER = 0x8, BUILTIN = 0xa, DIRECT = 0x13 };

	START(x86_64);
	scene_put(STACK(0), TEXT(CALLER));
	scene_set(REG(BP), STACK(0x20));
	scene_put(STACK(0x28), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(BUILTIN), TEXT(CALLER), TEXT(ROOT));

	/* The record is its own, so the word at sp is stale. */
	scene_put(STACK(0x28), TEXT(DIRECT));
	EXPECT_CHAIN(TEXT(BUILTIN), TEXT(DIRECT));
}

TEST(block_that_builds_and_drops_its_own_frame)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* root: hlt */
		"\xff\xd0"				/* call *%rax */
		"\xc9"					/* caller: leave */
		"\xc3"					/* ret */
		"\xff\xe1"				/* dispatch: jmp *%rcx */
		"\x55"					/* push %rbp */
		"\x48\x89\xe5"				/* mov %rsp, %rbp */
		"\x85\xc0"				/* test %eax, %eax */
		"\x74\xf6"				/* jz dispatch */
		"\xff\xe2"				/* jmp *%rdx */
		"\xe8\x06\x00\x00\x00"			/* call leaf */
		"\x48\x89\xec"				/* slow: mov %rbp, %rsp */
		"\x5d"					/* pop %rbp */
		"\xeb\xe9"				/* jmp dispatch */
		"\xc3";					/* leaf: ret */
	enum { ROOT = 0x2, CALLER = 0x5, SLOW = 0x18, LEAF = 0x1e };

	START(x86_64);
	scene_put(STACK(0), TEXT(SLOW));
	/* With this stale address in the frame, its record is in doubt. */
	scene_put(STACK(0x10), TEXT(ROOT));
	scene_set(REG(BP), STACK(0x18));
	scene_put(STACK(0x18), STACK(0x40));
	scene_put(STACK(0x20), TEXT(CALLER));
	scene_put(STACK(0x48), TEXT(ROOT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(SLOW), TEXT(CALLER), TEXT(ROOT));
}

TEST(start_code_of_any_kind_is_a_root)
{
	static const char code[] =
		"\x41\xff\xd1"				/* call *%r9 */
		"\xeb\xfe"				/* start: jmp start */
		"\xc3";					/* leaf: ret */
	enum { START = 0x3, LEAF = 0x5 };

	START(x86_64);
	scene_put(STACK(0), TEXT(START));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(START));
	EXPECT(scene.walk.end != UNWIND_END_COMPLETE);

	engine_origin = (struct unwind_origin) { TEXT(0x1000), STACK(16) };
	EXPECT_CHAIN(TEXT(LEAF), TEXT(START));
	EXPECT_EQ(scene.walk.end, UNWIND_END_COMPLETE);

	/* The frame pointer still leads up the parent's stack. */
	engine_origin.sp = STACK(8);
	scene_set(REG(BP), STACK(0x1000));
	scene_put(STACK(0x1008), TEXT(START));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(START));
}

TEST(data_above_a_new_stack_is_no_caller)
{
	static const char code[] =
		"\xff\xd0"				/* call *%rax */
		"\xf4"					/* stale: hlt */
		"\x0f\x05"				/* syscall */
		"\x41\xff\xd4"				/* child: call *%r12 */
		"\x5b"					/* started: pop %rbx */
		"\xc3"					/* ret */
		"\xc3";					/* leaf: ret */
	enum { STALE = 0x2, CHILD = 0x5, STARTED = 0x8, LEAF = 0xa };

	START(x86_64);
	engine_origin = (struct unwind_origin) { TEXT(CHILD), STACK(8) };
	scene_put(STACK(0), TEXT(STARTED));
	scene_put(STACK(0x10), TEXT(STALE));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(STARTED));
	EXPECT_EQ(scene.walk.end, UNWIND_END_COMPLETE);
}

TEST(start_code_is_searched_once_though_a_page_above_it_is_absent)
{
	static const char code[] =
		"\x41\xff\xd1"				/* call *%r9 */
		"\xeb\xfe"				/* start: jmp start */
		"\xc3";					/* leaf: ret */
	enum { START = 0x3, LEAF = 0x5 };

	START(x86_64);
	scene.regions[3].resident = SZ_4K;
	scene_put(STACK(0), TEXT(START));
	/* A caller may be in that page. */
	EXPECT_CHAIN(TEXT(LEAF), TEXT(START));
	EXPECT_EQ(scene.walk.misses, 1);

	engine_origin = (struct unwind_origin) { TEXT(0x1000), STACK(0x30) };
	EXPECT_CHAIN(TEXT(LEAF), TEXT(START));
	EXPECT_EQ(scene.walk.misses, 0);
	EXPECT_EQ(scene.walk.end, UNWIND_END_COMPLETE);
}

static unsigned long goroutine_in_tls(struct unwind_walk *walk)
{
	return GO_G0;
}

TEST(go_on_i386_finds_its_goroutine_without_a_register)
{
	static const char code[] =
		"\xcc\x90"				/* int3; nop */
		"\xe8\x02\x00\x00\x00"			/* goexit: call leaf */
		"\x90\xcc"				/* nop; int3 */
		"\xc3"					/* leaf: ret */
		"\x90\x90\x90\x90\x90\x90\x90\x90"	/* .nops 8 */
		"\x90\x90\x90\x90\x90\x90\x90\x90"	/* .nops 8 */
		"\x90\x90\x90\x90\x90\x90\x90\x90"	/* .nops 8 */
		"\x8b\x5a\x1c\x89\xdc"			/* systemstack: mov 28(%edx), %esp */
		"\xff\xd7"				/* call *%edi */
		"\x8b\x60\x1c"				/* switched: mov 28(%eax), %esp */
		"\xc3"					/* ret */
		"\x83\xec\x0c"				/* function: sub $12, %esp */
		"\xe8\xed\xff\xff\xff"			/* call systemstack */
		"\x83\xc4\x0c"				/* called: add $12, %esp */
		"\xc3";					/* ret */
	enum { GOEXIT = 0x2, LEAF = 0x9, SWITCHED = 0x29, CALLED = 0x35 };
	struct unwind_walk_ops ops = x86_ops;

	ops.goroutine = goroutine_in_tls;
	scene_start(&unwind_isa_i386, &ops, code, sizeof(code));
	go_scene_start(REG(AX), 4);
	scene_set(REG(AX), 0);
	scene_put(STACK(0), TEXT(SWITCHED));
	go_scene_save(TEXT(LEAF), GO_STACK, 0);
	scene_put(GO_STACK, TEXT(CALLED));
	scene_put(GO_STACK + 16, TEXT(GOEXIT));
	EXPECT_CHAIN(TEXT(LEAF), TEXT(SWITCHED), TEXT(CALLED), TEXT(GOEXIT));
}

TEST(a_pc_that_i386_code_has_read_is_no_return_address)
{
	static const char code[] =
		"\xc3\xcc\xcc\xcc"			/* ret */
		"\xe8\x00\x00\x00\x00"			/* call 1f */
		"\x5b"					/* 1: pop %ebx */
		"\xc3";					/* ret */

	START(i386);
	scene_put(STACK(0), TEXT(9));
	EXPECT_CHAIN(TEXT(0));
}

TEST(v8_tail_call_that_moves_its_return_address)
{
	static const char code[] =
		"\xff\xd0\xcc"				/* call *%rax; int3 */
		"\xff\xd0\xcc"				/* call *%rax; int3 */
		"\x75\x0e"				/* sampled: jne 1f */
		"\x48\x8b\x6d\x00"			/* mov (%rbp), %rbp */
		"\x48\x83\xc4\x20"			/* add $32, %rsp */
		"\xff\x74\x24\x10"			/* push 16(%rsp) */
		"\xeb\x05"				/* jmp 2f */
		"\x48\x89\xec\x5d\xc3"			/* 1: mov %rbp, %rsp; pop %rbp; ret */
		"\xc3";					/* 2: ret */
	enum { STALE = 2, CALLER = 5, SAMPLED = 6 };

	START(x86_64);
	scene_set(REG(BP), STACK(40));
	scene_put(STACK(24), TEXT(STALE));
	scene_put(STACK(48), TEXT(CALLER));
	EXPECT_CHAIN(TEXT(SAMPLED), TEXT(CALLER));
}

TEST(v8_handler_with_no_frame_after_one_that_has_a_frame)
{
	static const char code[] =
		"\xff\xd0\xcc"				/* call *%rax; int3 */
		"\xff\xd0\xcc"				/* call *%rax; int3 */
		"\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc"	/* .balign 16, 0xcc */
		"\x55\x48\x89\xe5"			/* push %rbp; mov %rsp, %rbp */
		"\x6a\x22\x48\x83\xec\x18"		/* push $34; sub $24, %rsp */
		"\x74\x02\xff\xd2"			/* je 1f; call *%rdx */
		"\x48\x89\xec\x5d"			/* 1: mov %rbp, %rsp; pop %rbp */
		"\x49\x8b\x0c\xdf\xff\xe1"		/* mov (%r15,%rbx,8), %rcx; jmp *%rcx */
		"\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc"	/* .balign 16, 0xcc */
		"\x49\x8b\x0c\xdf"			/* handler: mov (%r15,%rbx,8), %rcx */
		"\xff\xe1\xcc";				/* jmp *%rcx; int3 */
	enum { INTERPRETER = 2, CALLER = 5, HANDLER = 48 };

	START(x86_64);
	scene_set(REG(BP), STACK(48));
	scene_put(STACK(0), TEXT(INTERPRETER));
	scene_put(STACK(56), TEXT(CALLER));
	EXPECT_CHAIN(TEXT(HANDLER), TEXT(INTERPRETER), TEXT(CALLER));
}
