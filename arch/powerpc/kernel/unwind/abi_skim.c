// SPDX-License-Identifier: GPL-2.0
/*
 * A fast pass over instructions that compilers do not use to build a frame, save
 * the return address or branch. Only the registers that they write are noted.
 */
#include "abi.h"
#include "decode_writes.h"

#define FLOW_OPS	(BIT_ULL(0) | BIT_ULL(OP_PREFIX) | BIT_ULL(OP_TRAP_64) |	\
			 BIT_ULL(OP_TRAP) | BIT_ULL(OP_BC) | BIT_ULL(OP_SC) |	\
			 BIT_ULL(OP_B) | BIT_ULL(OP_19))
#define WORD_ACCESS_OPS	(BIT_ULL(OP_LWZ) | BIT_ULL(OP_STW) | BIT_ULL(OP_STWU) |	\
			 BIT_ULL(OP_LD) | BIT_ULL(OP_STD))
#define FRAME_BASES	(BIT(SP) | BIT(11) | BIT(12) | BIT(FP))

/* Could @inst change the flow, move a frame's base, or save or restore one of @saved? */
static __always_inline bool needs_decoding(u32 inst, u32 saved)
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
		return rt & saved || (ra & FRAME_BASES && rt & VOLATILE_GPRS);
	return BIT_ULL(op) & FLOW_OPS;
}

static __always_inline unsigned long skim(struct unwind_text *text, unsigned long pc,
					  unsigned long stop, u32 *clobbers, u32 saved)
{
	u32 all = 0;

	for (; pc - text->start < text->len && !(pc % INSN_SIZE) && pc != stop;
	     pc += INSN_SIZE) {
		u32 raw = text->window.words[(pc - text->start) / INSN_SIZE];
		u32 regs, inst = unwind_reader_u32(text->reader, raw);

		if (needs_decoding(inst, saved))
			break;
		regs = gprs_written(inst);
		if (regs & BIT(SP))
			break;
		all |= regs;
	}

	*clobbers = all & GPRS;
	return pc;
}

unsigned long unwind_ppc_skim(struct unwind_text *text, unsigned long pc,
			      unsigned long stop, u32 *clobbers)
{
	return skim(text, pc, stop, clobbers, BIT(0) | BIT(SP));
}

#if UNWIND_PPC_RUNTIMES
unsigned long unwind_ppc_skim_v8(struct unwind_text *text, unsigned long pc,
				 unsigned long stop, u32 *clobbers)
{
	return skim(text, pc, stop, clobbers, BIT(0) | BIT(SP) | BIT(FP));
}
#endif
