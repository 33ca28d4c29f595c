/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the powerpc decoder share.
 */
#ifndef _POWERPC_KERNEL_UNWIND_DECODE_H
#define _POWERPC_KERNEL_UNWIND_DECODE_H

#include <linux/bits.h>
#include <asm/disassemble.h>
#include <asm/ppc-opcode.h>
#include <asm/unwind_isa.h>

#define INSN_SIZE	4

#define OP_ADDI		14
#define OP_ADDIS	15
#define OP_BC		16
#define OP_B		18

#define OP_19_XOP_BCLR	16
#define OP_19_XOP_BCCTR	528
#define OP_31_XOP_OR	444

#define SP		UNWIND_PPC_SP
#define SCRATCH		UNWIND_PPC_SCRATCH
#define FP		UNWIND_PPC_FP
#define LR		UNWIND_PPC_LR

#define GPRS		((u32)~(BIT(SCRATCH) | BIT(LR)))
#define VOLATILE_GPRS	((u32)(BIT(0) | GENMASK(12, 3)))

/* Bits of a branch. */
#define BRANCH_LINKS	0x1
#define BRANCH_IS_ABS	0x2
#define BO_ALWAYS	0x14

#define RT_MASK		___PPC_RT(31)
#define IMM_MASK	0xffff

/* A function saves LR this far into its caller's frame. */
#define LR_SAVE_32	4
#define LR_SAVE_64	16

static inline bool is_64(const struct unwind_isa *isa)
{
	return isa->word_size == 8;
}

static inline int lr_save_offset(const struct unwind_isa *isa)
{
	return is_64(isa) ? LR_SAVE_64 : LR_SAVE_32;
}

/* The word at @addr, or 0, which is no instruction, if it cannot be read. */
u32 unwind_ppc_peek(struct unwind_text *text, unsigned long addr);
#define peek unwind_ppc_peek

/* ld, std and stdu, or their 32-bit counterparts. */
static inline u32 raw_load(const struct unwind_isa *isa, int rt, int ra, int d)
{
	return is_64(isa) ? PPC_RAW_LD(rt, ra, d) : PPC_RAW_LWZ(rt, ra, d);
}

static inline u32 raw_store(const struct unwind_isa *isa, int rs, int ra, int d)
{
	return is_64(isa) ? PPC_RAW_STD(rs, ra, d) : PPC_RAW_STW(rs, ra, d);
}

static inline u32 raw_store_update(const struct unwind_isa *isa, int rs, int ra,
				   int d)
{
	return is_64(isa) ? PPC_RAW_STDU(rs, ra, d) : PPC_RAW_STWU(rs, ra, d);
}

/* Whether @inst is that kind of access, with any registers and offset. */
static inline bool is_word_access(u32 inst, u32 kind)
{
	return (inst & 0xfc000003) == kind;
}

static inline bool same_but_for_offset(u32 inst, u32 pattern)
{
	return (inst & ~0xfffc) == pattern;
}

static inline s32 word_offset(u32 inst)
{
	return (s16)(inst & 0xfffc);
}

static inline bool pushes_fixed_frame(const struct unwind_isa *isa, u32 inst)
{
	return same_but_for_offset(inst, raw_store_update(isa, 1, 1, 0));
}

static inline bool is_branch(u32 inst)
{
	if (get_op(inst) == OP_19)
		return get_xop(inst) == OP_19_XOP_BCLR ||
		       get_xop(inst) == OP_19_XOP_BCCTR;
	return get_op(inst) == OP_B || get_op(inst) == OP_BC;
}

static inline bool always_taken(u32 inst)
{
	return get_op(inst) == OP_B || (get_rt(inst) & BO_ALWAYS) == BO_ALWAYS;
}

/* Where the branch at @pc goes, or 0 if that is in a register. */
static inline unsigned long direct_target(const struct unwind_isa *isa,
					  unsigned long pc, u32 inst)
{
	s32 offset = word_offset(inst);

	if (get_op(inst) == OP_19)
		return 0;
	if (get_op(inst) == OP_B)
		offset = (s32)((inst & ~3) << 6) >> 6;
	return ((inst & BRANCH_IS_ABS ? 0 : pc) + offset) & isa->addr_mask;
}

/* "bcl 20,31" and "bl .+4" only read the pc. */
static inline bool is_call(u32 inst)
{
	return is_branch(inst) && inst & BRANCH_LINKS &&
	       inst != PPC_RAW_BL(INSN_SIZE) &&
	       !(get_op(inst) == OP_BC && always_taken(inst));
}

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

/* unwind_decode.c */
extern const struct unwind_rule unwind_ppc_back_chain_64;
bool unwind_ppc_follows_call(const struct unwind_isa *isa, struct unwind_text *text,
			     unsigned long ra, unsigned long *callee);

/* unwind_decode_writes.c */
u32 unwind_ppc_writes(u32 inst);
unsigned long unwind_ppc_skim(struct unwind_text *text, unsigned long pc,
			      unsigned long stop, u32 *clobbers);

/* unwind_decode_idioms.c */
bool unwind_ppc_saves_lr(const struct unwind_isa *isa, struct unwind_text *text,
			 unsigned long pc, s32 offset, bool *saves);
enum helper_kind unwind_ppc_helper_at(const struct unwind_isa *isa,
				      struct unwind_text *text,
				      unsigned long pc);
enum helper_kind unwind_ppc_helper_called(const struct unwind_isa *isa,
					  struct unwind_text *text,
					  unsigned long call);
enum mcount_kind unwind_ppc_mcount_call(const struct unwind_isa *isa,
					struct unwind_text *text,
					unsigned long call);
bool unwind_ppc_odd_call(const struct unwind_isa *isa,
			 struct unwind_text *text, unsigned long ra);
bool unwind_ppc_call_starts_thread(struct unwind_text *text,
				   unsigned long call);
void unwind_ppc_decode_table(struct unwind_text *text, unsigned long pc,
			     struct unwind_insn *insn);
void unwind_ppc_decode_bctr(const struct unwind_isa *isa,
			    struct unwind_text *text, unsigned long pc,
			    struct unwind_insn *insn);
unsigned long unwind_ppc_find_prologue(const struct unwind_isa *isa,
				       struct unwind_text *text,
				       unsigned long pc, unsigned long limit);

#endif /* _POWERPC_KERNEL_UNWIND_DECODE_H */
