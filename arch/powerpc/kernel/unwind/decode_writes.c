// SPDX-License-Identifier: GPL-2.0
/*
 * Which registers an instruction writes. For most, that is all there is to know.
 */
#include "decode.h"

#define OP_VECTOR	4
#define OP_MULLI	7
#define OP_SUBFIC	8
#define OP_ADDIC	12
#define OP_ADDIC_DOT	13
#define OP_RLWIMI	20
#define OP_RLWINM	21
#define OP_RLWNM	23
#define OP_ORI		24
#define OP_ROTATE_64	30

#define OP_19_XOP_ADDPCIS	2
#define OP_31_XOP_MFVSRD	51
#define OP_31_XOP_MFVSRWZ	115
#define OP_31_XOP_MFVSRLD	307
#define OP_31_XOP_LSWX		533
#define OP_31_XOP_LSWI		597

#define SC_NOT_SCV	0x2
#define DS_UPDATE	1

/* The loads and stores from lwz to stfdu, of which the odd ones update RA. */
static u32 load_store_writes(unsigned int op, u32 inst)
{
	u32 regs = op & 1 ? BIT(get_ra(inst)) : 0;

	if (op < OP_STW || (op >= OP_LHZ && op < OP_STH))
		regs |= BIT(get_rt(inst));
	return regs;
}

/* The opcode map puts like instructions in one column: the low five bits. */
static u32 op31_writes(u32 inst)
{
	u32 rt = BIT(get_rt(inst)), ra = BIT(get_ra(inst));
	unsigned int xop = get_xop(inst), row = xop >> 5;

	switch (xop & 31) {
	case 0:		/* compares; setb, setbc */
		return row == 4 || (row >= 12 && row < 16) ? rt : 0;
	case 6:		/* permute controls; lwat, ldat */
		return row == 18 || row == 19 ? rt : 0;
	case 8 ... 11:	/* arithmetic */
	case 15:	/* isel */
	case 20:	/* load and reserve, ldbrx */
		return xop == OP_31_XOP_STDBRX ? 0 : rt;
	case 19:	/* moves from and to other registers */
		if (xop == OP_31_XOP_MFVSRD || xop == OP_31_XOP_MFVSRWZ ||
		    xop == OP_31_XOP_MFVSRLD)
			return ra;
		return (row >= 5 && row < 8) || (row >= 12 && row < 15) ? 0 : rt;
	case 21:	/* doubleword, algebraic and string loads and stores */
		if (xop == OP_31_XOP_LSWX || xop == OP_31_XOP_LSWI)
			return GPRS & ~BIT(SP);
		return (row & 4 ? 0 : rt) | (row < 16 && row & 1 ? ra : 0);
	case 22:	/* cache control, conditional and reversed accesses */
		return xop == OP_31_XOP_LWBRX || xop == OP_31_XOP_LHBRX ? rt : 0;
	case 23:	/* the indexed forms of lwz to stfdu, in the same order */
		return row < 24 ? load_store_writes(OP_LWZ + row, inst) : 0;
	case 24 ... 28:	/* shifts, counts, extensions and logic */
		return ra;
	default:
		return 0;
	}
}

/* The GPRs that @inst writes, if it is neither a branch nor prefixed. */
static __always_inline u32 writes(u32 inst)
{
	u32 rt = BIT(get_rt(inst)), ra = BIT(get_ra(inst));
	unsigned int op = get_op(inst);

	switch (op) {
	case OP_VECTOR:	/* maddhd, maddhdu, maddld */
		return (inst & 0x3c) == 0x30 ? rt : 0;
	case OP_MULLI:
	case OP_SUBFIC:
	case OP_ADDIC ... OP_ADDIS:
		return rt;
	case OP_SC:
		return VOLATILE_GPRS;
	case OP_19:
		return (get_xop(inst) & 31) == OP_19_XOP_ADDPCIS ? rt : 0;
	case OP_RLWIMI:
	case OP_RLWINM:
	case OP_RLWNM ... OP_ROTATE_64:
		return inst == PPC_RAW_NOP() ? 0 : ra;
	case OP_31:
		return op31_writes(inst);
	case OP_LWZ ... OP_STHU:
	case OP_LFS ... OP_STFDU:
		return load_store_writes(op, inst);
	case OP_LMW:
		return -rt;
	case OP_LQ:
		return rt | rt << 1;
	case OP_LD:
		return rt | ((inst & 3) == DS_UPDATE ? ra : 0);
	case OP_STD:
		return (inst & 3) == DS_UPDATE ? ra : 0;
	default:
		return 0;
	}
}

/* The registers that @inst writes, by the decoder's numbers. */
u32 unwind_ppc_writes(u32 inst)
{
	if ((inst & ~RT_MASK) == PPC_RAW_MTLR(0) ||
	    (get_op(inst) == OP_SC && !(inst & SC_NOT_SCV)))
		return (writes(inst) & GPRS) | BIT(LR);
	return writes(inst) & GPRS;
}

#define FLOW_OPS	(BIT_ULL(0) | BIT_ULL(OP_PREFIX) | BIT_ULL(OP_TRAP_64) |	\
			 BIT_ULL(OP_TRAP) | BIT_ULL(OP_BC) | BIT_ULL(OP_SC) |	\
			 BIT_ULL(OP_B) | BIT_ULL(OP_19))
#define WORD_ACCESS_OPS	(BIT_ULL(OP_LWZ) | BIT_ULL(OP_STW) | BIT_ULL(OP_STWU) |	\
			 BIT_ULL(OP_LD) | BIT_ULL(OP_STD))
#define FRAME_BASES	(BIT(SP) | BIT(11) | BIT(12) | BIT(FP))

/* Could @inst change the flow, or move the return address or a frame's base? */
static __always_inline bool matters(u32 inst)
{
	u32 rt = BIT(get_rt(inst)), ra = BIT(get_ra(inst));
	unsigned int op = get_op(inst);

	if (op == OP_31) {
		switch (get_xop(inst)) {
		case OP_31_XOP_OR:
			return (rt | ra) & (FRAME_BASES | BIT(0));
		case OP_31_XOP_MFSPR:
		case OP_31_XOP_MTSPR:
		case OP_31_XOP_TRAP:
		case OP_31_XOP_TRAP_64:
			return true;
		}
		return false;
	}
	if (op == OP_ADDI || op == OP_ADDIS)
		return rt & FRAME_BASES && ra & FRAME_BASES;
	if (BIT_ULL(op) & WORD_ACCESS_OPS)
		return rt & (BIT(0) | BIT(SP)) ||
		       (ra & FRAME_BASES && rt & VOLATILE_GPRS);
	return BIT_ULL(op) & FLOW_OPS;
}

unsigned long unwind_ppc_skim(struct unwind_text *text, unsigned long pc,
			      unsigned long stop, u32 *clobbers)
{
	u32 all = 0;

	for (; pc - text->start < text->len && !(pc % INSN_SIZE) && pc != stop;
	     pc += INSN_SIZE) {
		u32 raw = text->window.words[(pc - text->start) / INSN_SIZE];
		u32 regs, inst = unwind_reader_u32(text->reader, raw);

		if (matters(inst))
			break;
		regs = writes(inst);
		if (regs & BIT(SP))
			break;
		all |= regs;
	}

	*clobbers = all & GPRS;
	return pc;
}
