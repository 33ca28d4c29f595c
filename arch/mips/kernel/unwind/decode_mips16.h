/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The format of MIPS16e instructions, for the code unwinder.
 */
#ifndef _MIPS_UNWIND_DECODE_MIPS16_H
#define _MIPS_UNWIND_DECODE_MIPS16_H

#include "decode_compressed.h"

/* The major opcodes that enum MIPS16e_ops lacks. */
enum {
	M16_ADDIUSP	= 000,
	M16_ADDIUPC	= 001,
	M16_B		= 002,
	M16_BEQZ	= 004,
	M16_BNEZ	= 005,
	M16_SHIFT	= 006,
	M16_RRI_A	= 010,
	M16_ADDIU8	= 011,
	M16_SLTI	= 012,
	M16_SLTIU	= 013,
	M16_LI		= 015,
	M16_CMPI	= 016,
	M16_RRR		= 034,
};

enum { I8_BTEQZ, I8_BTNEZ, I8_SWRASP, I8_ADJSP, I8_SVRS, I8_MOV32R, I8_MOVR32 = 7 };
enum { I64_DADDIU5 = 5, I64_DADDIUPC, I64_DADDIUSP };

#define JR_COMPACT	BIT(7)
#define JR_LINK		BIT(6)
#define JR_RA		BIT(5)
#define JAL_EXCHANGE	BIT(10)

#define SVRS_SAVE	BIT(7)
#define SVRS_RA		BIT(6)
#define SVRS_S0		BIT(5)
#define SVRS_S1		BIT(4)

/**
 * struct m16 - one instruction
 * @addr: where it is, without the mode bit
 * @op: its first halfword, after any EXTEND prefix
 * @extra: the EXTEND prefix, the second halfword of a jal, or 0
 * @len: its length in bytes
 */
struct m16 {
	unsigned long addr;
	u16 op;
	u16 extra;
	u8 len;
};

static inline unsigned int major(u16 op)
{
	return op >> 11;
}

static inline unsigned int rx(u16 op)
{
	return mips_short_reg(op >> 8);
}

static inline unsigned int ry(u16 op)
{
	return mips_short_reg(op >> 5);
}

static inline bool is_i8(u16 op, unsigned int func)
{
	return op >> 8 == (MIPS16e_i8_op << 3 | func);
}

static inline bool is_jr(u16 op)
{
	return major(op) == MIPS16e_rr_op && (op & 0x1f) == MIPS16e_jr_func;
}

static inline bool is_jalr(u16 op)
{
	return is_jr(op) && (op & (JR_LINK | JR_RA)) == JR_LINK;
}

static inline bool is_save(u16 op)
{
	return is_i8(op, I8_SVRS) && op & SVRS_SAVE;
}

/* addiu or daddiu of a constant to sp */
static inline bool is_adjsp(u16 op)
{
	return is_i8(op, I8_ADJSP) ||
	       op >> 8 == (MIPS16e_i64_op << 3 | MIPS16e_dadjsp_func);
}

static inline bool is_long(u16 first)
{
	return major(first) == MIPS16e_extend_op || major(first) == MIPS16e_jal_op;
}

static inline bool has_delay_slot(const struct m16 *in)
{
	return major(in->op) == MIPS16e_jal_op || (is_jr(in->op) && !(in->op & JR_COMPACT));
}

static inline s32 extended_imm(const struct m16 *in)
{
	return (s16)(in->extra << 11 | (in->extra & 0x7e0) | (in->op & 0x1f));
}

/* An EXTEND prefix makes any immediate signed, 16 bits wide and unscaled. */
static inline s32 uimm(const struct m16 *in, unsigned int bits, unsigned int scale)
{
	return in->extra ? extended_imm(in) : (in->op & ((1 << bits) - 1)) * scale;
}

static inline s32 simm(const struct m16 *in, unsigned int bits, unsigned int scale)
{
	return in->extra ? extended_imm(in) : sign_extend32(in->op, bits - 1) * (s32)scale;
}

/* MIPS16e2 encodes its instructions in bits that are otherwise 0 after EXTEND. */
static inline bool is_mips16e2(const struct m16 *in)
{
	return in->extra && in->op & 0xe0;
}

static inline unsigned long pc_relative(const struct m16 *in)
{
	return (in->addr & ~3UL) + uimm(in, 8, 4);
}

static inline unsigned long jal_target(const struct m16 *in)
{
	u32 index = (in->op & 0x1f) << 21 | (in->op & 0x3e0) << 11 | in->extra;

	return ((in->addr + 4) & ~0x0fffffffUL) | index << 2 | (in->op & JAL_EXCHANGE ? 0 : 1);
}

void unwind_mips16_decode(const struct unwind_isa *isa, const struct m16 *in,
			  const struct m16 *slot, struct unwind_insn *insn);

#endif /* _MIPS_UNWIND_DECODE_MIPS16_H */
