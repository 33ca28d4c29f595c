// SPDX-License-Identifier: GPL-2.0
/*
 * The code unwinder's decoder for C-SKY ABIv2.
 *
 * A frame at its fullest:
 *
 *	caller's sp ->	+--------------------+
 *			| variable arguments |	subi sp; st.w
 *			| saved registers    |	push, or subi sp; st.w; stm
 *	r8, if used ->	+--------------------+
 *			| locals, alloca     |	subi sp, or subu sp, r4
 *	sp ->		+--------------------+
 *
 * Registers are saved in ascending order, so r8 and lr have no fixed place.
 */
#include "decode.h"

#define CALL_CLOBBERS	(GENMASK(3, 0) | GENMASK(13, 12) | BIT(CSKY_REG_LR) | \
			 GENMASK(25, 18))
/* The registers whose place in a multiple load or store matters. */
#define FRAME_REGS	(BIT(CSKY_REG_FP) | BIT(CSKY_REG_LR))

static void leave(struct unwind_insn *insn, enum unwind_flow flow,
		  unsigned int reg)
{
	insn->flow = flow;
	insn->reg = reg;
}

/* The bytes that @regs take on the stack. */
static s32 size_of(u32 regs)
{
	s32 size;

	for (size = 0; regs; regs &= regs - 1)
		size += 4;
	return size;
}

/* Load or store @regs, lowest first, from @base + @offset up. */
void csky_move_multiple(struct unwind_insn *insn, enum unwind_op_kind kind,
			u32 regs, unsigned int base, s32 offset)
{
	u32 wanted = regs & FRAME_REGS;

	if (kind == UNWIND_OP_LOAD) {
		/* One load must not change the base of the next. */
		if (regs & BIT(base))
			wanted = 0;
		insn->clobbers |= regs & ~wanted;
	}
	if (wanted & BIT(CSKY_REG_FP))
		unwind_insn_add(insn, kind, CSKY_REG_FP, base,
				offset + size_of(regs % BIT(CSKY_REG_FP)));
	if (wanted & BIT(CSKY_REG_LR))
		unwind_insn_add(insn, kind, CSKY_REG_LR, base,
				offset + size_of(regs % BIT(CSKY_REG_LR)));
}

/* The list is r4 to r11, lr, r16 to r17, and gb; a short one ends at lr. */
void csky_decode_push_pop(struct unwind_insn *insn, u32 list, bool push)
{
	u32 low = csky_bits(list, 3, 0), high = csky_bits(list, 7, 5);
	u32 regs = (BIT(low) - 1) << 4 | (BIT(high) - 1) << 16;
	s32 size;

	if (low > 8 || high > 2 || list >> 9) {
		insn->flow = UNWIND_FLOW_STOP;
		return;
	}
	if (list & CSKY_LIST_LR)
		regs |= BIT(CSKY_REG_LR);
	if (list & BIT(8))
		regs |= BIT(CSKY_REG_GB);
	size = size_of(regs);

	if (push) {
		add_imm(insn, CSKY_REG_SP, CSKY_REG_SP, -size);
		csky_move_multiple(insn, UNWIND_OP_STORE, regs, CSKY_REG_SP, 0);
		return;
	}
	csky_move_multiple(insn, UNWIND_OP_LOAD, regs, CSKY_REG_SP, 0);
	add_imm(insn, CSKY_REG_SP, CSKY_REG_SP, size);
	/* A pop returns, through the lr that it has just loaded. */
	leave(insn, UNWIND_FLOW_TAIL_CALL, CSKY_REG_LR);
}

/* addi sp, sp, n */
static bool raises_sp(u32 code)
{
	return (code & ~0x31f) == 0x1400 || code >> 12 == 0xe5ce0;
}

/* ldr.w lr, (rx, ry << 2), or addu lr, gb for a table of offsets */
static bool sets_lr_to_case(u32 code)
{
	return (code & 0xfc00ffff) == 0xd000088f ||
	       (code & 0xffe0ffff) == 0xc780002f;
}

void csky_decode_jump(struct unwind_text *text, unsigned long pc,
		      unsigned int reg, struct unwind_insn *insn)
{
	u32 before = csky_previous(text, pc);

	insn->flow = UNWIND_FLOW_INDIRECT;
	if (reg == CSKY_REG_LR) {
		/* Once saved, lr is a temporary like any other. */
		if (!sets_lr_to_case(before))
			leave(insn, UNWIND_FLOW_RETURN, reg);
	} else if (reg == CSKY_REG_T1 && raises_sp(before)) {
		/* _mcount returns so, with lr put back as its caller had it. */
		leave(insn, UNWIND_FLOW_RETURN, reg);
	} else if (reg == CSKY_REG_T0 &&
		   (raises_sp(before) || before >> 16 == 0xea0d)) {
		/* The lazy binder, or the "movi t1, n" of a PLT entry. */
		leave(insn, UNWIND_FLOW_TAIL_CALL, CSKY_REG_LR);
	}
}

/* For a scan: whether @code goes on to the next instruction, and what it sets. */
bool csky_is_straight(struct unwind_text *text, unsigned long pc, u32 code,
		      u32 *written)
{
	struct unwind_insn insn = {};
	unsigned int i;

	/* addu and subu of sp and r4, whose decoding is such a scan itself */
	*written = BIT(CSKY_REG_SP);
	if ((code & ~2) == 0x6390)
		return true;

	if (csky_length(code) == 2)
		csky_decode_short(text, pc, code, &insn);
	else if (!csky_decode_long(text, pc, code, &insn))
		return false;

	*written = insn.clobbers;
	for (i = 0; i < insn.nr_ops; i++)
		if (insn.ops[i].kind != UNWIND_OP_STORE)
			*written |= BIT(insn.ops[i].reg);
	return insn.flow == UNWIND_FLOW_NEXT;
}

/*
 * Data does harm where it passes for a short branch or a pop. The upper half
 * of a high address does harm too: it may start a long instruction that
 * swallows the push of the next function.
 */
static bool may_mislead(struct unwind_text *text, unsigned long pc, u32 code)
{
	u32 word;

	if (code - 0x0400 < 0x0c00 || code >> 5 == 0x1480 >> 5)
		return true;
	return pc >= BIT(31) && unwind_text_u32(text, pc, &word) &&
	       (word ^ pc) >> 24 == 0;
}

static bool csky_decode(const struct unwind_isa *isa, struct unwind_text *text,
			unsigned long pc, struct unwind_insn *insn)
{
	u32 code;

	if (!csky_fetch(text, pc, &code))
		return false;
	insn->len = csky_length(code);

	if (pc % 4 == 0 && may_mislead(text, pc, code) &&
	    csky_is_literal(text, pc)) {
		insn->flow = UNWIND_FLOW_STOP;
		return true;
	}
	if (insn->len == 2)
		csky_decode_short(text, pc, code, insn);
	else if (!csky_decode_long(text, pc, code, insn))
		return false;

	/* The cases of a switch come after the pool that follows its jump. */
	if (insn->flow == UNWIND_FLOW_INDIRECT) {
		unsigned long len = csky_skip_pool(text, pc + insn->len) - pc;

		if (len == (u8)len)
			insn->len = len;
	}

	/* _mcount changes nothing, but for popping the lr pushed for it. */
	if (insn->flow == UNWIND_FLOW_CALL &&
	    csky_ends_profiler_push(text, pc)) {
		csky_decode_push_pop(insn, CSKY_LIST_LR, false);
		insn->flow = UNWIND_FLOW_NEXT;
	}
	return true;
}

const struct unwind_isa unwind_isa_csky = {
	.decode		= csky_decode,
	.follows_call	= csky_follows_call,
	.find_prologue	= csky_find_prologue,
	.addr_mask	= 0xffffffff,
	.tracked	= FRAME_REGS | BIT(CSKY_REG_SP) | BIT(CSKY_REG_T1),
	.call_clobbers	= CALL_CLOBBERS,
	.word_size	= 4,
	.record_ra	= 4,	/* with -mbacktrace */
	.stack_align	= 4,
	.grain_bits	= 1,
	.sp		= CSKY_REG_SP,
	.ra		= CSKY_REG_LR,
	.fp		= { CSKY_REG_FP, UNWIND_REG_NONE },
};
