/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder of each MIPS encoding; see struct unwind_isa.
 */
#ifndef _MIPS_UNWIND_DECODE_H
#define _MIPS_UNWIND_DECODE_H

#include <linux/unwind_insn.h>

bool unwind_mips32_decode(const struct unwind_isa *isa,
			  struct unwind_text *text, unsigned long pc,
			  struct unwind_insn *insn);
bool unwind_mips32_follows_call(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long ra,
				unsigned long *callee);
unsigned long unwind_mips32_find_prologue(const struct unwind_isa *isa,
					  struct unwind_text *text,
					  unsigned long pc, unsigned long limit);

#endif /* _MIPS_UNWIND_DECODE_H */
