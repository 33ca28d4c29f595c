/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the code unwinder's x86 decoder share.
 */
#ifndef _X86_KERNEL_UNWIND_DECODE_H
#define _X86_KERNEL_UNWIND_DECODE_H

#include <linux/types.h>
#include <linux/unwind_insn.h>

enum x86_opcode_map {
	X86_MAP_PRIMARY,
	X86_MAP_0F,
	X86_MAP_0F38,
	X86_MAP_0F3A,
	X86_MAP_OTHER,
};

/**
 * struct x86_fields - an instruction, taken apart
 * @disp: displacement of the memory operand
 * @imm: the first immediate, if it has up to 32 bits
 * @len: length in bytes
 * @map: an enum x86_opcode_map
 * @opcode: the last opcode byte
 * @rex: the REX prefix, or 0
 * @opnd_bytes: operand size, as the prefixes have it
 * @ext: the reg field of ModRM, as an extension of the opcode
 * @reg: the same field, as a register
 * @rm: the register operand, or the base of a memory operand; %UNWIND_REG_NONE
 *	if it has none, or is not a plain address
 * @vvvv: the register in a VEX prefix, or %UNWIND_REG_NONE without one
 * @memory: @rm is a memory operand
 * @indexed: which has an index register
 *
 * The ModRM fields are only set if the opcode has that byte.
 */
struct x86_fields {
	s32 disp;
	s32 imm;
	u8 len;
	u8 map;
	u8 opcode;
	u8 rex;
	u8 opnd_bytes;
	u8 ext;
	u8 reg;
	u8 rm;
	u8 vvvv;
	bool memory;
	bool indexed;
};

static inline bool x86_is_64bit(const struct unwind_isa *isa)
{
	return isa->word_size == 8;
}

bool x86_split_common(const u8 *code, bool is_64bit, struct x86_fields *f);
bool x86_split_any(const u8 *code, unsigned int size, bool is_64bit,
		   struct x86_fields *f);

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
unsigned long x86_find_prologue(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long pc,
				unsigned long limit);

#endif /* _X86_KERNEL_UNWIND_DECODE_H */
