// SPDX-License-Identifier: GPL-2.0
/*
 * Which registers an instruction writes. For most, the unwinder needs no more.
 */
#include "decode_writes.h"

#define OP_31_XOP_MFVSRD	51
#define OP_31_XOP_MFVSRWZ	115
#define OP_31_XOP_MFVSRLD	307
#define OP_31_XOP_LSWX		533
#define OP_31_XOP_LSWI		597

/* Similar instructions share the low five bits of their extended opcode. */
u32 unwind_ppc_op31_writes(u32 inst)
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

/* clobbers_of(), out of line. */
u32 unwind_ppc_writes(u32 inst)
{
	return clobbers_of(inst);
}
