// SPDX-License-Identifier: GPL-2.0
/*
 * Taking any x86 instruction apart, for the code unwinder.
 */
#include <linux/types.h>

#include <asm/insn.h>

#include "decode_fields.h"

/* It has push2 and pop2, and new forms of add and sub. */
#define EVEX_MAP_APX	4

static u8 opcode_map(struct insn *insn)
{
	if (insn_is_avx_or_xop(insn))
		return avx_insn_is_xop(insn) || insn_vex_m_bits(insn) > X86_MAP_0F3A ?
		       X86_MAP_OTHER : insn_vex_m_bits(insn);
	if (insn->opcode.nbytes < 3)
		return insn->opcode.nbytes == 1 ? X86_MAP_PRIMARY : X86_MAP_0F;
	return insn->opcode.bytes[1] == 0x38 ? X86_MAP_0F38 : X86_MAP_0F3A;
}

/* A VEX prefix holds the R, X and B of REX, inverted. */
static u8 vex_to_rex(struct insn *insn)
{
	u8 rxb = (u8)~insn->vex_prefix.bytes[1] >> 5;

	return insn->vex_prefix.nbytes == 2 ? rxb & 4 : rxb;
}

/* Whether a memory operand is somewhere else than its registers say. */
static bool address_is_modified(struct insn *insn)
{
	unsigned int i;

	for (i = 0; i < sizeof(insn->prefixes.bytes); i++) {
		u8 prefix = insn->prefixes.bytes[i];

		/* fs, gs, address size */
		if (prefix == 0x64 || prefix == 0x65 || prefix == 0x67)
			return true;
	}
	return false;
}

/**
 * x86_split_any - split any instruction
 * @code: the instruction
 * @size: bytes that may be read at @code
 * @is_64bit: the processor's mode
 * @f: the result
 *
 * Return: false if it is invalid or cut short, or is one of APX,
 * which the decoder does not follow.
 */
bool x86_split_any(const u8 *code, unsigned int size, bool is_64bit,
		   struct x86_fields *f)
{
	u8 operand[6] = {};
	struct insn insn;

	if (insn_decode(&insn, code, size, is_64bit ? INSN_MODE_64 : INSN_MODE_32) ||
	    insn_is_rex2(&insn) || (insn_is_evex(&insn) && insn_vex_m_bits(&insn) == EVEX_MAP_APX))
		return false;

	f->len = insn.length;
	f->map = opcode_map(&insn);
	f->opcode = insn.opcode.bytes[insn.opcode.nbytes - 1];
	f->rex = insn.rex_prefix.bytes[0];
	f->opnd_bytes = insn.opnd_bytes;
	f->imm = insn.immediate.value;
	f->vvvv = UNWIND_REG_NONE;
	if (insn_is_avx_or_xop(&insn)) {
		f->vvvv = X86_VEX_V(~insn.vex_prefix.bytes[2]) & (is_64bit ? 15 : 7);
		f->rex = is_64bit ? vex_to_rex(&insn) : 0;
	}

	operand[0] = insn.modrm.bytes[0];
	operand[1] = insn.sib.bytes[0];
	split_modrm(operand, f->rex, f);
	f->disp = insn.displacement.value;
	if (f->memory && address_is_modified(&insn))
		f->rm = UNWIND_REG_NONE;
	return true;
}
