// SPDX-License-Identifier: GPL-2.0
/*
 * A quick pass over the MIPS32 and MIPS64 instructions that have nothing to do
 * with a frame, which are most, and over the commonest branches and calls.
 * Anything in doubt is left to the decoder.
 */
#include "abi_mips32.h"

#define INSN_JALR_T9	0x0320f809
#define INSN_BAL	0x04110000

enum kind {
	DECODE,
	NO_REG,		/* writes no general register */
	SETS_RT,
	SETS_RD,
	CONSTANT,
	ADD_IMM,
	ADD,
	LOAD,
	STORE,
	SPECIAL,
};

static const u8 opcode_kinds[64] = {
	[spec_op]		= SPECIAL,
	[addiu_op]		= ADD_IMM,
	[slti_op ... andi_op]	= SETS_RT,
	[ori_op]		= CONSTANT,
	[xori_op]		= SETS_RT,
	[lui_op]		= CONSTANT,
	[daddiu_op]		= ADD_IMM,
	[lb_op ... lwl_op]	= SETS_RT,
	[lw_op]			= LOAD,
	[lbu_op ... lwu_op]	= SETS_RT,
	[sb_op ... swl_op]	= NO_REG,
	[sw_op]			= STORE,
	[swr_op]		= NO_REG,
	[lwc1_op]		= NO_REG,
	[ldc1_op]		= NO_REG,
	[ld_op]			= LOAD,
	[swc1_op]		= NO_REG,
	[sdc1_op]		= NO_REG,
	[sd_op]			= STORE,
};

static const u8 special_kinds[64] = {
	[sll_op ... srav_op]		= SETS_RD,
	[movz_op ... movn_op]		= SETS_RD,
	[mfhi_op ... ddivu_op]		= SETS_RD,
	[addu_op]			= ADD,
	[subu_op]			= ADD,
	[and_op]			= SETS_RD,
	[or_op]				= ADD,
	[xor_op ... nor_op]		= SETS_RD,
	[slt_op ... sltu_op]		= SETS_RD,
	[daddu_op]			= ADD,
	[dsubu_op]			= ADD,
	[dsll_op ... dsra32_op]		= SETS_RD,
};

static __always_inline bool add_matters(u32 word)
{
	u32 from = BIT(RS(word)) | BIT(RT(word));

	if (from & BIT(SP))
		return true;
	/* A move to or from ra */
	if (from & BIT(0))
		return (from | BIT(RD(word))) & BIT(RA);
	return from & BIT(FP) && BIT(RD(word)) & SIZE_REGS;
}

/* Return: the registers that @word writes, with sp if it must be decoded. */
static __always_inline u32 writes(u32 word)
{
	unsigned int kind = opcode_kinds[OPCODE(word)];
	u32 rt = BIT(RT(word));

	if (kind == SPECIAL)
		kind = special_kinds[FUNC(word)];

	switch (kind) {
	case NO_REG:
		return 0;
	case SETS_RT:
		return rt;
	case ADD:
		if (add_matters(word))
			break;
		fallthrough;
	case SETS_RD:
		return BIT(RD(word));
	case CONSTANT:
		if (rt & SIZE_REGS)
			break;
		return rt;
	case ADD_IMM:
		if (rt & BIT(AT) || (rt & BIT(FP) && RS(word) == SP))
			break;
		return rt;
	case LOAD:
		if (rt & FRAME_REGS && BIT(RS(word)) & SLOT_BASES)
			break;
		return rt;
	case STORE:
		if (rt & SAVED_REGS && BIT(RS(word)) & SLOT_BASES)
			break;
		return 0;
	}
	return BIT(SP);
}

unsigned long unwind_mips32_skim(struct unwind_text *text, unsigned long pc,
				 unsigned long stop, u32 *clobbers)
{
	unsigned long offset = pc - text->start;
	unsigned long end = text->len;
	u32 all = 0;

	/* MIPS16 and microMIPS code has odd addresses, and is not skimmed. */
	if (offset % 4)
		end = 0;
	if (stop - text->start < end && stop >= pc)
		end = stop - text->start;

	for (; offset < end; offset += 4) {
		u32 raw = text->window.words[offset / 4];
		u32 regs = writes(unwind_reader_u32(text->reader, raw));

		if (regs & BIT(SP))
			break;
		all |= regs;
	}

	*clobbers = all;
	return text->start + offset;
}

static __always_inline u32 word_at(const struct unwind_text *text, unsigned long index)
{
	return unwind_reader_u32(text->reader, text->window.words[index]);
}

/* unwind_mips32_decode_at(), with a short cut where the delay slot can be skimmed. */
bool unwind_mips32_decode_quickly(const struct unwind_isa *isa,
				  struct unwind_text *text, unsigned long pc,
				  struct unwind_insn *insn)
{
	unsigned long at = (pc - text->start) / 4, target;
	enum unwind_flow flow = UNWIND_FLOW_BRANCH;
	u32 word, regs;

	if (pc % 4 || at + 1 >= text->len / 4 || !isa->skim)
		goto slowly;

	word = word_at(text, at);
	target = pc + 4 + SIMM(word) * 4L;
	if (OPCODE(word) == beq_op || OPCODE(word) == bne_op) {
		if (OPCODE(word) == beq_op && RS(word) == RT(word))
			flow = UNWIND_FLOW_JUMP;
	} else {
		if (OPCODE(word) == jal_op)
			target = jump_target(pc, word);
		else if (word == INSN_JALR_T9)
			target = 0;
		else if (word >> 16 != INSN_BAL >> 16 || SIMM(word) == 1)
			goto slowly;
		/* After a copy of ra, this may call _mcount() or the lazy-binding resolver. */
		if (at < 2 || RS(word_at(text, at - 1)) == RA || RS(word_at(text, at - 2)) == RA)
			goto slowly;
		flow = UNWIND_FLOW_CALL;
	}

	regs = writes(word_at(text, at + 1));
	if (regs & BIT(SP))
		goto slowly;

	insn->target = target;
	insn->clobbers = regs;
	insn->flow = flow;
	insn->len = 8;
	return true;
slowly:
	return unwind_mips32_decode_at(isa, text, pc, insn);
}
