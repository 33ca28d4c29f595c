/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the code unwinder's x86 decoder share.
 */
#ifndef _X86_KERNEL_UNWIND_DECODE_H
#define _X86_KERNEL_UNWIND_DECODE_H

#include <linux/types.h>
#include <linux/unwind_insn.h>

struct x86_fields;

static inline bool x86_is_64bit(const struct unwind_isa *isa)
{
	return isa->word_size == 8;
}

const u8 *x86_peek(struct unwind_text *text, unsigned long addr,
		   unsigned int size);
bool x86_code_is(struct unwind_text *text, unsigned long addr,
		 const char *code, unsigned int size);

#define X86_CODE_IS(text, addr, code) \
	x86_code_is(text, addr, code, sizeof(code) - 1)

bool x86_is_uprobe_call(const struct unwind_isa *isa, struct unwind_text *text,
			unsigned long ra);
void x86_decode_call(const struct unwind_isa *isa, struct unwind_text *text,
		     unsigned long pc, struct unwind_insn *insn);
void x86_decode_return(const struct unwind_isa *isa, struct unwind_text *text,
		       unsigned long pc, const struct x86_fields *f,
		       struct unwind_insn *insn);
void x86_decode_indirect_jump(const struct unwind_isa *isa,
			      struct unwind_text *text, unsigned long pc,
			      const struct x86_fields *f,
			      struct unwind_insn *insn);
bool x86_follows_call(const struct unwind_isa *isa, struct unwind_text *text,
		      unsigned long ra, unsigned long *callee);
bool x86_switches_stack(const struct unwind_isa *isa, struct unwind_text *text,
			unsigned long ra);
unsigned long x86_find_prologue(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long pc,
				unsigned long limit);

#endif /* _X86_KERNEL_UNWIND_DECODE_H */
