// SPDX-License-Identifier: GPL-2.0
/*
 * The places where Go's runtime departs from its own calling convention. It is all A32.
 */
#include "abi.h"

#define GO_NOP			0xe1a00000	/* mov r0, r0 */
#define LDR_LR_SLOT		0xe59de000
#define LDR_PC_AND_POP		0xe49df000
/* From the load of sp to the end of a call to C. */
#define MAX_SWITCH_INSNS	16

/* A goroutine's first function returns to a call that has a no-op on each side. */
bool arm_ends_goroutine(struct unwind_text *text, unsigned long ra)
{
	u32 word;

	return unwind_text_u32(text, ra - 4, &word) && word == GO_NOP &&
	       unwind_text_u32(text, ra, &word) && word >> 24 == 0xeb &&
	       unwind_text_u32(text, ra + 4, &word) && word == GO_NOP;
}

bool arm_switches_stack(const struct unwind_isa *isa, struct unwind_text *text, unsigned long pc)
{
	struct unwind_insn insn __uninitialized;
	struct arm_code code = { .pc = pc };
	unsigned int nr;

	for (nr = 0; nr < MAX_SWITCH_INSNS && !arm_is_thumb(pc); nr++) {
		if (!arm_fetch_before(text, code.pc, &code))
			break;
		/* ldr sp, [rn, #imm], where rn is no frame register */
		if ((code.bits & 0xfff0f000) == 0xe590d000)
			return !(BIT(arm_bits(code.bits, 19, 16)) & ARM_FRAME_BASES);
		arm_decode_code(&code, &insn);
		if (code.bits >> 28 == ARM_ALWAYS && insn.flow != UNWIND_FLOW_NEXT &&
		    insn.flow != UNWIND_FLOW_CALL)
			break;
	}
	return false;
}

/*
 * asyncPreempt() puts back every register, the link register too, and then goes on at the
 * interrupted instruction:
 *
 *	ldr	lr, [sp, #size - 4]
 *	ldr	pc, [sp], #size
 */
bool arm_resumes(struct unwind_text *text, const struct arm_code *code)
{
	struct arm_code before;

	return (code->bits & ~0xfff) == LDR_PC_AND_POP && !arm_is_thumb(code->pc) &&
	       arm_fetch_before(text, code->pc, &before) &&
	       before.bits == LDR_LR_SLOT + (code->bits & 0xfff) - sizeof(u32);
}
