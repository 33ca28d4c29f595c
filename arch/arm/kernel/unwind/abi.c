// SPDX-License-Identifier: GPL-2.0
/*
 * The Arm procedure call standard, for the code unwinder: fetch an instruction, decode it,
 * and refine the result where the code around it gives it another meaning.
 *
 * A frame at its fullest:
 *
 *	caller's sp ->	+--------------------+
 *			| variable arguments |	push {r0-r3}, or sub sp
 *			| lr                 |	push {..., lr}
 *			| other registers    |	... and vpush
 *			| locals, alloca     |	sub sp
 *	sp ->		+--------------------+
 *
 * r7 or r11 may point anywhere in it. Only an APCS frame has a record at a fixed place:
 *
 *			| r11 | sp | lr | pc |
 *			                ^ r11
 */
#include "abi.h"

#define CALL_CLOBBERS	(GENMASK(3, 0) | BIT(ARM_REG_IP) | BIT(ARM_REG_LR))
#define MAX_PREFIXES	32

#define MOV_LR_PC	0x01a0e00f

bool arm_fetch(struct unwind_text *text, unsigned long pc, struct arm_code *code)
{
	u16 first, second;

	code->pc = pc;
	code->len = sizeof(u32);
	if (!arm_is_thumb(pc))
		return unwind_text_u32(text, pc, &code->bits);
	if (!unwind_text_u16(text, pc - ARM_THUMB_BIT, &first))
		return false;
	if (!thumb_starts_long(first)) {
		code->bits = first;
		code->len = sizeof(u16);
		return true;
	}
	if (!unwind_text_u16(text, pc - ARM_THUMB_BIT + sizeof(u16), &second))
		return false;
	code->bits = (u32)first << 16 | second;
	return true;
}

/* A halfword that cannot start a long instruction ends one. From there, they go in pairs. */
bool thumb_is_boundary(struct unwind_text *text, unsigned long pc)
{
	unsigned int nr = 0;
	u16 half;

	while (nr < MAX_PREFIXES &&
	       unwind_text_u16(text, pc - ARM_THUMB_BIT - (nr + 1) * sizeof(u16), &half) &&
	       thumb_starts_long(half))
		nr++;
	return nr % 2 == 0;
}

/* Get the instruction that ends at @pc. */
bool arm_fetch_before(struct unwind_text *text, unsigned long pc, struct arm_code *code)
{
	unsigned int len = arm_is_thumb(pc) && thumb_is_boundary(text, pc - 2) ? 2 : 4;

	return arm_fetch(text, pc - len, code) && code->len == len;
}

/* With no regard to its condition, or to the code around it. */
void arm_decode_code(const struct arm_code *code, struct unwind_insn *insn)
{
	unwind_insn_clear(insn);
	insn->len = code->len;
	if (!arm_is_thumb(code->pc))
		arm_decode_a32(code->pc, code->bits, insn);
	else if (code->len == sizeof(u16))
		arm_decode_thumb(code->pc, code->bits, insn);
	else
		arm_decode_thumb2(code->pc, code->bits, insn);
}

/* Before blx, a call through a pointer was "mov lr, pc" and a jump. */
static bool is_old_call(struct unwind_text *text, unsigned long pc)
{
	struct unwind_insn jump __uninitialized;
	struct arm_code code;

	if (arm_is_thumb(pc) || !arm_fetch(text, pc, &code) ||
	    arm_bits(code.bits, 27, 0) != MOV_LR_PC || !arm_fetch(text, pc + code.len, &code))
		return false;
	arm_decode_code(&code, &jump);
	return jump.flow == UNWIND_FLOW_INDIRECT || jump.flow == UNWIND_FLOW_JUMP;
}

bool arm_follows_call(const struct unwind_isa *isa, struct unwind_text *text, unsigned long ra,
		      unsigned long *callee)
{
	struct unwind_insn insn __uninitialized;
	struct arm_code code;
	unsigned int len;

	*callee = 0;
	for (len = arm_is_thumb(ra) ? 2 : 4; len <= 4; len += 2) {
		if (!arm_fetch(text, ra - len, &code) || code.len != len)
			continue;
		arm_decode_code(&code, &insn);
		if (insn.flow == UNWIND_FLOW_CALL) {
			*callee = insn.target;
			return true;
		}
	}
	return is_old_call(text, ra - 8);
}

/*
 * With -pg, a function pushes lr by itself and calls __gnu_mcount_nc(), which pops it.
 * Go's functions and glibc's system calls begin in the same way, but have no prologue before that.
 */
static bool ends_profiler_push(struct unwind_text *text, unsigned long pc)
{
	struct unwind_insn prologue __uninitialized;
	struct arm_code code;

	if (!arm_fetch_before(text, pc, &code) ||
	    code.bits != (arm_is_thumb(pc) ? THUMB_PUSH_LR : A32_PUSH_LR))
		return false;
	if (!text->reader->user)
		return true;
	if (!arm_fetch_before(text, code.pc, &code))
		return false;
	arm_decode_code(&code, &prologue);
	return prologue.flow == UNWIND_FLOW_NEXT && arm_writes(&prologue, ARM_REG_SP);
}

static bool decode(const struct unwind_isa *isa, struct unwind_text *text, unsigned long pc,
		   struct unwind_insn *insn)
{
	struct arm_code code;

	if (!arm_fetch(text, pc, &code))
		return false;
	arm_decode_code(&code, insn);

	if (arm_is_thumb(pc) && thumb_is_in_pool(text, &code)) {
		arm_go_to(insn, UNWIND_FLOW_STOP, 0);
	} else if (insn->clobbers == BIT(ARM_REG_LR) && is_old_call(text, pc)) {
		insn->flow = UNWIND_FLOW_CALL;
		insn->flags = UNWIND_INSN_MAY_SPLIT;
		insn->len += sizeof(u32);
	} else if (arm_is_thumb(pc) ? thumb_is_it(code.bits) :
				      code.bits >> 28 < ARM_ALWAYS && !a32_is_switch(&code)) {
		return arm_decode_conditional(text, &code, insn);
	} else if (insn->flow == UNWIND_FLOW_NEXT) {
		arm_refine_frame_setup(text, pc, insn);
	} else if (insn->flow == UNWIND_FLOW_CALL && insn->target && ends_profiler_push(text, pc)) {
		unwind_insn_clear(insn);
		arm_pop_lr(insn);
	} else if (insn->flow == UNWIND_FLOW_INDIRECT ||
		   (insn->flow == UNWIND_FLOW_RETURN && !insn->nr_ops)) {
		arm_refine_jump(text, &code, insn);
	} else if (insn->flow == UNWIND_FLOW_RETURN && arm_resumes(text, &code)) {
		insn->flags |= UNWIND_INSN_RESUMES;
	}
	return true;
}

#define ARM_ISA					\
	.decode		= decode,		\
	.skim		= arm_skim,		\
	.follows_call	= arm_follows_call,	\
	.find_prologue	= arm_find_prologue,	\
	.addr_mask	= 0xffffffff,		\
	.tracked	= ARM_TRACKED,		\
	.call_clobbers	= CALL_CLOBBERS,	\
	.saves_ra_first	= true,			\
	.word_size	= 4,			\
	.stack_align	= 4,			\
	.grain_bits	= 1,			\
	.sp		= ARM_REG_SP,		\
	.ra		= ARM_REG_LR

const struct unwind_isa unwind_isa_arm = {
	ARM_ISA,
	.switches_stack	= arm_switches_stack,
	.fp		= { ARM_REG_FP, ARM_REG_R7 },
	.record_ra	= 8,
	.record_bias	= 12,
	.go_reg		= ARM_REG_GO_G,
	.go_min_frame	= 4,
};

/* For a second walk. OpenSSL's AES finds its frame through r9, which its callees leave alone. */
const struct unwind_isa unwind_isa_arm_r9 = {
	ARM_ISA,
	.fp		= { ARM_REG_R9, ARM_REG_R7 },
};
