// SPDX-License-Identifier: GPL-2.0
/*
 * Fast paths for MIPS32 and MIPS64: skip the instructions that cannot affect a
 * frame, and describe the commonest branches and calls. Anything else is left
 * to the decoder.
 */
#include <linux/align.h>

#include "abi_mips32.h"

#define INSN_JALR_T9	0x0320f809
#define INSN_BAL	0x04110000

/**
 * struct opcode - when an instruction can be skipped, as masks of registers
 * @sets: skip it if rt is in this mask; the instruction writes rt
 * @keeps: skip it if rt is in this mask; the instruction writes no general register
 * @by_base: skip it if rt is in this mask and rs is not in @bases; the instruction
 *	writes rt if @sets is not empty
 * @bases: base registers through which the instruction may reach the frame
 */
struct opcode {
	u32 sets;
	u32 keeps;
	u32 by_base;
	u32 bases;
};

#define ALL_BUT(regs)	(~(u32)(regs))

#define NO_REG		{ .keeps = ALL_BUT(0) }
#define SETS_RT		{ .sets = ALL_BUT(BIT(SP)) }
#define CONSTANT	{ .sets = ALL_BUT(BIT(SP) | SIZE_REGS) }
#define ADD_IMM		{ .sets = ALL_BUT(BIT(SP) | BIT(FP) | BIT(AT)), \
			  .by_base = BIT(FP), .bases = BIT(SP) }
#define LOAD		{ .sets = ALL_BUT(FRAME_REGS), \
			  .by_base = FRAME_REGS & ~BIT(SP), .bases = SLOT_BASES }
#define STORE		{ .keeps = ALL_BUT(SAVED_REGS), \
			  .by_base = SAVED_REGS, .bases = SLOT_BASES }

static const struct opcode opcodes[64] = {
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

enum { DECODE, SETS_RD, ADD };

/* Indexed by the function field of the SPECIAL opcode */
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

static __always_inline bool add_affects_frame(u32 word)
{
	u32 from = BIT(RS(word)) | BIT(RT(word));

	if (from & BIT(SP))
		return true;
	/* A move to or from ra */
	if (from & BIT(0))
		return (from | BIT(RD(word))) & BIT(RA);
	return from & BIT(FP) && BIT(RD(word)) & SIZE_REGS;
}

static __always_inline bool can_skip_special(u32 word, u32 *written)
{
	unsigned int kind = special_kinds[FUNC(word)];

	if (kind == DECODE)
		return false;
	/* sp, fp and ra have the highest numbers, so one test usually rules out all three. */
	if (unlikely((RS(word) | RT(word) | RD(word)) >= SP) &&
	    (RD(word) == SP || (kind == ADD && add_affects_frame(word))))
		return false;
	*written |= BIT(RD(word));
	return true;
}

/* Return: true if @word can be skipped. The register that it writes is added to @written. */
static __always_inline bool can_skip_insn(u32 word, u32 *written)
{
	const struct opcode *op = &opcodes[OPCODE(word)];
	u32 rt;

	if (OPCODE(word) == spec_op)
		return can_skip_special(word, written);

	rt = BIT(RT(word));
	if (likely(rt & op->sets)) {
		*written |= rt;
		return true;
	}
	if (rt & op->keeps)
		return true;
	if (!(rt & op->by_base) || BIT(RS(word)) & op->bases)
		return false;
	if (op->sets)
		*written |= rt;
	return true;
}

static __always_inline u32 word_at(const struct unwind_text *text, const u8 *at)
{
	return unwind_reader_u32(text->reader, *(const u32 *)at);
}

unsigned long unwind_mips32_skim(struct unwind_text *text, unsigned long pc,
				 unsigned long stop, u32 *clobbers)
{
	unsigned long offset = pc - text->start, len = text->len;
	const u8 *first, *at, *last;
	u32 written = 0;

	if (unlikely(stop - text->start < len) && stop >= pc)
		len = ALIGN(stop - text->start, 4);
	/* MIPS16 and microMIPS code has odd addresses, and is not skimmed. */
	if (unlikely(offset % 4 || offset >= len)) {
		*clobbers = 0;
		return pc;
	}

	first = text->window.bytes + offset;
	last = text->window.bytes + len - 4;
	for (at = first; can_skip_insn(word_at(text, at), &written); at += 4) {
		if (at == last) {
			pc += 4;
			break;
		}
	}

	*clobbers = written;
	return pc + (at - first);
}

/*
 * The same as unwind_mips32_decode_at(), with a fast path for common branches
 * and calls whose delay slot cannot affect the frame.
 */
bool unwind_mips32_decode_quickly(const struct unwind_isa *isa, struct unwind_text *text,
				  unsigned long pc, struct unwind_insn *insn)
{
	unsigned long offset = pc - text->start, target;
	enum unwind_flow flow = UNWIND_FLOW_BRANCH;
	u32 word, written = 0;
	const u8 *at;

	if (pc % 4 || offset / 4 + 1 >= text->len / 4)
		goto slowly;

	at = text->window.bytes + offset;
	word = word_at(text, at);
	if (OPCODE(word) == beq_op || OPCODE(word) == bne_op) {
		target = pc + 4 + SIMM(word) * 4L;
		if (OPCODE(word) == beq_op && RS(word) == RT(word))
			flow = UNWIND_FLOW_JUMP;
	} else {
		/* Reject loads and stores first, as they are the most frequent. */
		if (OPCODE(word) > jal_op)
			goto slowly;
		if (OPCODE(word) == jal_op)
			target = jump_target(pc, word);
		else if (word == INSN_JALR_T9)
			target = 0;
		else if (word >> 16 == INSN_BAL >> 16 && SIMM(word) != 1)
			target = pc + 4 + SIMM(word) * 4L;
		else
			goto slowly;
		/* After a copy of ra, this may call _mcount() or the lazy-binding resolver. */
		if (offset < 8 || RS(word_at(text, at - 4)) == RA ||
		    RS(word_at(text, at - 8)) == RA)
			goto slowly;
		flow = UNWIND_FLOW_CALL;
	}

	if (!isa->skim || !can_skip_insn(word_at(text, at + 4), &written))
		goto slowly;

	insn->target = target;
	insn->clobbers = written;
	insn->flow = flow;
	insn->len = 8;
	return true;
slowly:
	return unwind_mips32_decode_at(isa, text, pc, insn);
}
