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
#include <unwind_insn.h>

#include "isa.h"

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

/* The registers whose place in a multiple load or store matters. */
#define CSKY_FRAME_REGS	(BIT(CSKY_REG_FP) | BIT(CSKY_REG_LR))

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

static inline unsigned int csky_length(u32 code)
{
	return code >> 16 ? 4 : 2;
}

/* The target of a branch whose offset is in the low @width bits. */
static inline u32 csky_target(unsigned long pc, u32 code, unsigned int width)
{
	return pc + ((s32)(code << (32 - width)) >> (31 - width));
}

/* The short lrw with a longer reach, which the assembler uses for the CK860. 0 is bkpt. */
static inline bool csky_is_far_lrw(u32 code)
{
	return code && code < 0x400;
}

/* Where a short lrw, or a long lrw, jmpi or jsri, has its literal. */
static inline u32 csky_literal_address(unsigned long pc, u32 code)
{
	u32 words = code & 0xffff;

	if (csky_length(code) == 2)
		words = csky_bits(code, 9, 8) << 5 | csky_bits(code, 4, 0);
	if (csky_is_far_lrw(code))
		words ^= 0xff;
	return (pc + words * 4) & ~3U;
}

static inline void add_imm(struct unwind_insn *insn, unsigned int rz,
			   unsigned int rx, s32 imm)
{
	unwind_insn_add(insn, UNWIND_OP_ADD_IMM, rz, rx, imm);
}

static inline void set_flow(struct unwind_insn *insn, enum unwind_flow flow,
			    u32 target)
{
	insn->flow = flow;
	insn->target = target;
}

/* Return, or make a tail call, with the return address in @reg. */
static inline void set_return(struct unwind_insn *insn, enum unwind_flow flow, unsigned int reg)
{
	insn->flow = flow;
	insn->reg = reg;
}

void csky_move_multiple(struct unwind_insn *insn, enum unwind_op_kind kind,
			u32 regs, unsigned int base, s32 offset);
void csky_decode_push_pop(struct unwind_insn *insn, u32 list, bool push);
void csky_decode_jump(struct unwind_insn *insn, unsigned int reg);
void csky_decode_short(unsigned long pc, u32 code, struct unwind_insn *insn);
void csky_decode_long(unsigned long pc, u32 code, struct unwind_insn *insn);

/* The effects of the instruction @code at @pc, from its own bits. */
static inline void csky_decode(unsigned long pc, u32 code, struct unwind_insn *insn)
{
	insn->len = csky_length(code);
	if (insn->len == 2)
		csky_decode_short(pc, code, insn);
	else
		csky_decode_long(pc, code, insn);
}

#endif /* __CSKY_UNWIND_DECODE_H */
