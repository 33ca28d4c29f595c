/* SPDX-License-Identifier: GPL-2.0 */
/*
 * C-SKY ABIv2 encodings, as far as the code unwinder needs them.
 *
 * An instruction is one halfword, or two if the top two bits of the first are
 * set. The first halfword of a pair is the upper half of the 32-bit value, so
 * a value above 0xffff is always a long instruction.
 */
#ifndef __CSKY_UNWIND_DECODE_H
#define __CSKY_UNWIND_DECODE_H

#include <linux/bitops.h>
#include <linux/bits.h>
#include <linux/unwind_insn.h>
#include <asm/unwind_isa.h>

/* Bits 31:26 of a long instruction. */
enum csky_major {
	CSKY_SYSTEM		= 0x30,
	CSKY_ALU		= 0x31,
	CSKY_GB_RELATIVE	= 0x33,
	CSKY_LOAD_INDEXED	= 0x34,
	CSKY_STORE_INDEXED	= 0x35,
	CSKY_LOAD		= 0x36,
	CSKY_STORE		= 0x37,
	CSKY_BSR		= 0x38,
	CSKY_ALU_IMM		= 0x39,
	CSKY_IMM16		= 0x3a,
	CSKY_ORI		= 0x3b,
	CSKY_FPU		= 0x3d,
	CSKY_DSP		= 0x3e,
	CSKY_COPROCESSOR	= 0x3f,
};

/* Bits 25:21 under CSKY_IMM16. */
enum csky_imm16 {
	CSKY_BR		= 0x00,
	CSKY_BNEZAD	= 0x01,
	CSKY_BF		= 0x02,
	CSKY_BT		= 0x03,
	CSKY_JMP	= 0x06,
	CSKY_JSR	= 0x07,
	CSKY_BEZ	= 0x08,
	CSKY_BHSZ	= 0x0d,
	CSKY_JMPIX	= 0x0f,
	CSKY_MOVI	= 0x10,
	CSKY_MOVIH	= 0x11,
	CSKY_LRW	= 0x14,
	CSKY_JMPI	= 0x16,
	CSKY_JSRI	= 0x17,
	CSKY_CMPHSI	= 0x18,
	CSKY_CMPNEI	= 0x1a,
	CSKY_POP	= 0x1e,
	CSKY_PUSH	= 0x1f,
};

#define CSKY_MOV_FP_SP	0x6e3b

/* In the register list of a push or a pop, short or long. */
#define CSKY_LIST_LR	BIT(4)

static inline u32 csky_bits(u32 code, unsigned int high, unsigned int low)
{
	return (code >> low) & ((2U << (high - low)) - 1);
}

static inline bool csky_is_long(u16 first)
{
	return first >= 0xc000;
}

static inline bool csky_is_imm16(u32 code, enum csky_imm16 op)
{
	return code >> 21 == (CSKY_IMM16 << 5 | op);
}

static inline bool csky_fetch(struct unwind_text *text, unsigned long pc,
			      u32 *code)
{
	u16 first, second;

	if (!unwind_text_u16(text, pc, &first))
		return false;
	*code = first;
	if (!csky_is_long(first))
		return true;
	if (!unwind_text_u16(text, pc + 2, &second))
		return false;
	*code = *code << 16 | second;
	return true;
}

static inline unsigned int csky_length(u32 code)
{
	return code >> 16 ? 4 : 2;
}

/* The target of a branch whose offset is in the low @width bits. */
static inline u32 csky_target(unsigned long pc, u32 code, unsigned int width)
{
	return pc + ((s32)(code << (32 - width)) >> (31 - width));
}

/* Where a short lrw, or a long lrw, jmpi or jsri, has its literal. */
static inline u32 csky_literal_address(unsigned long pc, u32 code)
{
	u32 words = code & 0xffff;

	if (csky_length(code) == 2)
		words = csky_bits(code, 9, 8) << 5 | csky_bits(code, 4, 0);
	return (pc + words * 4) & ~3U;
}

static inline void add_imm(struct unwind_insn *insn, unsigned int rz,
			   unsigned int rx, s32 imm)
{
	unwind_insn_add(insn, UNWIND_OP_ADD_IMM, rz, rx, imm);
}

static inline void transfer(struct unwind_insn *insn, enum unwind_flow flow,
			    u32 target)
{
	insn->flow = flow;
	insn->target = target;
}

void csky_move_multiple(struct unwind_insn *insn, enum unwind_op_kind kind,
			u32 regs, unsigned int base, s32 offset);
void csky_decode_push_pop(struct unwind_insn *insn, u32 list, bool push);
void csky_decode_jump(struct unwind_text *text, unsigned long pc,
		      unsigned int reg, struct unwind_insn *insn);
void csky_decode_short(struct unwind_text *text, unsigned long pc, u32 code,
		       struct unwind_insn *insn);
bool csky_decode_long(struct unwind_text *text, unsigned long pc, u32 code,
		      struct unwind_insn *insn);

u32 csky_previous(struct unwind_text *text, unsigned long pc);
bool csky_is_straight(struct unwind_text *text, unsigned long pc, u32 code,
		      u32 *written);
unsigned long csky_skip_pool(struct unwind_text *text, unsigned long pc);
bool csky_sp_is_at_saves(struct unwind_text *text, unsigned long pc);
bool csky_frame_size(struct unwind_text *text, unsigned long pc, u32 *size);
bool csky_is_literal(struct unwind_text *text, unsigned long pc);
bool csky_ends_profiler_push(struct unwind_text *text, unsigned long pc);
bool csky_follows_call(const struct unwind_isa *isa, struct unwind_text *text,
		       unsigned long ra, unsigned long *callee);
unsigned long csky_find_prologue(const struct unwind_isa *isa,
				 struct unwind_text *text, unsigned long pc,
				 unsigned long limit);

#endif /* __CSKY_UNWIND_DECODE_H */
