// SPDX-License-Identifier: GPL-2.0
/*
 * How far a sample's rule is cached, over x86-64 code.
 */
#include <arch/x86/kernel/unwind/isa.h>

#include "scene.h"

/* A tail call looks like a switch, and the blocks of the next function like its cases. */
TEST(leaf_does_not_give_its_rule_to_a_call_that_never_returns)
{
	static const struct unwind_walk_ops ops;
	static const char code[] =
		"\xff\xd0"		/*  0: the caller; call *%rax */
		"\xeb\xfc"		/*     jmp 0 */
		"\x74\x01"		/*  4: a leaf; je 7 */
		"\xc3"			/*     ret */
		"\xff\xe0"		/*  7: jmp *%rax */
		"\xff\xd3"		/*  9: the end of a function with a frame; call *%rbx */
		"\x31\xc0"		/* 11: another leaf; xor %eax, %eax */
		"\xc3";			/*     ret */

	scene_start(&unwind_isa_x86_64, &ops, code, sizeof(code));
	scene_set(UNWIND_X86_SP, STACK(8));
	scene_put(STACK(8), TEXT(2));
	scene_flood(TEXT(4));
	EXPECT(scene_covers(TEXT(7)) && !scene_covers(TEXT(9)));
}
