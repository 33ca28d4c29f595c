// SPDX-License-Identifier: GPL-2.0
/*
 * libgcc's _Unwind_RaiseException() and _Unwind_Resume() save all registers, and the second
 * phase of a throw then unwinds that copy in place. From there on, the slot of the return
 * address names a frame further up, which is not their caller.
 *
 *	bl	__gnu_Unwind_RaiseException
 *	ldr	lr, [sp, #64]
 *	add	sp, sp, #72
 */
#include "abi.h"

#define SAVED_SP	60
#define SAVED_LR	64
#define FRAME_SIZE	72

bool arm_is_in_throw(struct unwind_text *text, unsigned long ra)
{
	bool thumb = arm_is_thumb(ra);
	struct arm_code code;

	return arm_fetch(text, ra, &code) && code.bits == (thumb ? 0xf8dde040 : 0xe59de040) &&
	       arm_fetch(text, ra + code.len, &code) && code.bits == (thumb ? 0xb012 : 0xe28dd048);
}

/* The copy is untouched for as long as it has the caller's sp. After that the chain is cut. */
enum unwind_end arm_leave_throw(struct unwind_walk *walk)
{
	struct unwind_frame *frame = &walk->frame;
	unsigned long sp = frame->regs[ARM_REG_SP], old_sp, ra;

	if (!unwind_read_word(&walk->reader, sp + SAVED_SP, sizeof(u32), &old_sp) ||
	    !unwind_read_word(&walk->reader, sp + SAVED_LR, sizeof(u32), &ra) ||
	    old_sp != sp + FRAME_SIZE)
		return UNWIND_END_NO_STACK;
	frame->pc = ra;
	frame->regs[ARM_REG_SP] = old_sp;
	return UNWIND_END_NONE;
}
