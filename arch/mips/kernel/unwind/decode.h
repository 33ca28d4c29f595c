/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder of each MIPS encoding; see struct unwind_isa.
 */
#ifndef _MIPS_UNWIND_DECODE_H
#define _MIPS_UNWIND_DECODE_H

#include <linux/unwind_insn.h>

/* What a system call may change: at, v0, v1, the arguments, the temporaries, k0 and k1 */
#define MIPS_SCRATCH_REGS	0x0f00fffeU

bool unwind_mips32_decode(const struct unwind_isa *isa,
			  struct unwind_text *text, unsigned long pc,
			  struct unwind_insn *insn);
bool unwind_mips32_decode_quickly(const struct unwind_isa *isa,
				  struct unwind_text *text, unsigned long pc,
				  struct unwind_insn *insn);
unsigned long unwind_mips32_skim(struct unwind_text *text, unsigned long pc,
				 unsigned long stop, u32 *clobbers);
bool unwind_mips32_follows_call(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long ra,
				unsigned long *callee);
unsigned long unwind_mips32_find_prologue(const struct unwind_isa *isa,
					  struct unwind_text *text,
					  unsigned long pc, unsigned long limit);

/* For these two, addresses have bit 0 set. */
bool unwind_mips16_decode(const struct unwind_isa *isa,
			  struct unwind_text *text, unsigned long pc,
			  struct unwind_insn *insn);
bool unwind_mips16_follows_call(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long ra,
				unsigned long *callee);
unsigned long unwind_mips16_find_prologue(const struct unwind_isa *isa,
					  struct unwind_text *text,
					  unsigned long pc, unsigned long limit);

bool unwind_micromips_decode(const struct unwind_isa *isa,
			     struct unwind_text *text, unsigned long pc,
			     struct unwind_insn *insn);
bool unwind_micromips_follows_call(const struct unwind_isa *isa,
				   struct unwind_text *text, unsigned long ra,
				   unsigned long *callee);
unsigned long unwind_micromips_find_prologue(const struct unwind_isa *isa,
					     struct unwind_text *text,
					     unsigned long pc, unsigned long limit);

#endif /* _MIPS_UNWIND_DECODE_H */
