/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The powerpc ABIs, and the idioms of compilers and language runtimes.
 */
#ifndef _POWERPC_KERNEL_UNWIND_ABI_H
#define _POWERPC_KERNEL_UNWIND_ABI_H

#include "decode.h"

/* A function saves LR this far into its caller's frame. */
#define LR_SAVE_32	4
#define LR_SAVE_64	16

#define MFLR_R0		PPC_RAW_MFLR(0)

/* In Go, r30 points at the goroutine. A call may change every other register. */
#define GO_G		30
#define GO_MIN_FRAME	32

/* How many instructions of straight-line code to look back over. */
#define SCAN_BLOCK	32

#define for_each_insn_before(at, pc, count)				\
	for (unsigned long at = (pc) - INSN_SIZE;			\
	     (pc) - at <= (count) * INSN_SIZE; at -= INSN_SIZE)

enum helper_kind {
	HELPER_NONE,
	HELPER_PLAIN,
	HELPER_SAVES_LR,
	HELPER_UNREADABLE,
};

enum mcount_kind {
	MCOUNT_NONE,
	MCOUNT_LR_IN_R0,
	MCOUNT_LR_SAVED,
};

static inline int lr_save_offset(const struct unwind_isa *isa)
{
	return is_64(isa) ? LR_SAVE_64 : LR_SAVE_32;
}

static inline bool pushes_fixed_frame(const struct unwind_isa *isa, u32 inst)
{
	return same_but_for_offset(inst, raw_store_update(isa, 1, 1, 0));
}

/* The generic code looks for a store of LR, so describe a save through @reg as one. */
static inline void save_lr(struct unwind_insn *insn, unsigned int reg, unsigned int base,
			   s32 offset)
{
	copy_reg(insn, LR, reg);
	unwind_insn_add(insn, UNWIND_OP_STORE, LR, base, offset);
}

/* abi.c */
extern const struct unwind_rule unwind_ppc_back_chain_64;
u32 unwind_ppc_peek(struct unwind_text *text, unsigned long addr);
#define peek unwind_ppc_peek

/* abi_calls.c */
enum helper_kind unwind_ppc_helper_at(const struct unwind_isa *isa, struct unwind_text *text,
				      unsigned long pc);
enum helper_kind unwind_ppc_helper_called(const struct unwind_isa *isa, struct unwind_text *text,
					  unsigned long call);
enum mcount_kind unwind_ppc_mcount_call(const struct unwind_isa *isa, struct unwind_text *text,
					unsigned long call);
bool unwind_ppc_refine_call(const struct unwind_isa *isa, struct unwind_text *text,
			    unsigned long pc, struct unwind_insn *insn);
bool unwind_ppc_follows_call(const struct unwind_isa *isa, struct unwind_text *text,
			     unsigned long ra, unsigned long *callee);
bool unwind_ppc_breaks_call_rule(const struct unwind_isa *isa, struct unwind_text *text,
				 unsigned long ra);

/* abi_go.c */
unsigned int unwind_ppc_classify_go(struct unwind_text *text, u32 before, unsigned long ra);
enum unwind_end unwind_ppc_leave_go_vdso(struct unwind_walk *walk);

/* abi_prologue.c */
bool unwind_ppc_refine_store(const struct unwind_isa *isa, struct unwind_text *text,
			     unsigned long pc, u32 inst, struct unwind_insn *insn);
unsigned long unwind_ppc_find_prologue(const struct unwind_isa *isa, struct unwind_text *text,
				       unsigned long pc, unsigned long limit);

/* abi_skim.c */
unsigned long unwind_ppc_skim(struct unwind_text *text, unsigned long pc, unsigned long stop,
			      u32 *clobbers);
unsigned long unwind_ppc_skim_v8(struct unwind_text *text, unsigned long pc,
				 unsigned long stop, u32 *clobbers);

/* abi_switch.c */
void unwind_ppc_refine_table(struct unwind_text *text, unsigned long pc, struct unwind_insn *insn);
void unwind_ppc_refine_bctr(const struct unwind_isa *isa, struct unwind_text *text,
			    unsigned long pc, struct unwind_insn *insn);

#endif /* _POWERPC_KERNEL_UNWIND_ABI_H */
