// SPDX-License-Identifier: GPL-2.0
/*
 * Take an x86 instruction apart, for the code unwinder.
 *
 * insn_decode() knows every encoding, but a walk that misses the cache decodes
 * hundreds of instructions inside one interrupt. Nearly all of them have no
 * prefix but REX, and are split here straight from the same opcode tables.
 */
#include <linux/kernel.h>
#include <linux/types.h>
#include <linux/unaligned.h>

#include <asm/inat.h>
#include <asm/insn.h>

#include "unwind_decode.h"

#define MOD_NO_DISP	0
#define MOD_DISP8	1
#define MOD_DISP32	2
#define MOD_REGISTER	3
#define RM_SIB		4
#define RM_NO_BASE	5
#define SIB_NO_INDEX	4

#define INAT_UNCOMMON	(INAT_PFX_MASK | INAT_ESC_MASK | INAT_SCNDIMM | \
			 INAT_MOFFSET | INAT_VEXONLY | INAT_EVEXONLY | INAT_INV64)

/* Split the ModRM byte at @p and what belongs to it. Returns the end of that. */
static __always_inline const u8 *split_modrm(const u8 *p, u8 rex,
					     struct x86_fields *f)
{
	u8 modrm = *p++, mod = X86_MODRM_MOD(modrm), rm = X86_MODRM_RM(modrm);

	f->ext = X86_MODRM_REG(modrm);
	f->reg = f->ext | (X86_REX_R(rex) ? 8 : 0);
	f->memory = mod != MOD_REGISTER;
	f->indexed = false;
	f->disp = 0;

	if (f->memory && rm == RM_SIB) {
		f->indexed = X86_SIB_INDEX(*p) != SIB_NO_INDEX || X86_REX_X(rex);
		rm = X86_SIB_BASE(*p++);
	}
	f->rm = rm | (X86_REX_B(rex) ? 8 : 0);

	if (mod == MOD_NO_DISP && rm == RM_NO_BASE) {
		f->rm = UNWIND_REG_NONE;
		mod = MOD_DISP32;
	}
	if (mod == MOD_DISP8) {
		f->disp = (s8)*p++;
	} else if (mod == MOD_DISP32) {
		f->disp = get_unaligned_le32(p);
		p += 4;
	}
	return p;
}

/**
 * x86_split_common - split an instruction of the most common form
 * @code: MAX_INSN_SIZE bytes
 * @is_64bit: the processor's mode
 * @f: the result
 *
 * Return: false if it takes x86_split_any().
 */
bool x86_split_common(const u8 *code, bool is_64bit, struct x86_fields *f)
{
	const u8 *p = code;
	insn_attr_t attr;
	u8 rex = 0;

	if (is_64bit && (*p & 0xf0) == 0x40)
		rex = *p++;
	f->map = X86_MAP_PRIMARY;
	attr = inat_get_opcode_attribute(*p);
	if (inat_is_escape(attr)) {
		f->map = X86_MAP_0F;
		attr = inat_get_escape_attribute(*++p, 0, attr);
	}
	if (attr & INAT_UNCOMMON)
		return false;

	f->opcode = *p++;
	f->rex = rex;
	f->opnd_bytes = X86_REX_W(rex) ? 8 : 4;
	f->vvvv = UNWIND_REG_NONE;
	if (inat_has_modrm(attr)) {
		if (inat_is_group(attr))
			attr = inat_get_group_attribute(*p, 0, attr);
		p = split_modrm(p, rex, f);
	}

	if (inat_has_immediate(attr)) {
		if (inat_immediate_size(attr) == INAT_IMM_BYTE) {
			f->imm = (s8)*p++;
		} else if (inat_immediate_size(attr) == INAT_IMM_VWORD32 ||
			   (inat_immediate_size(attr) == INAT_IMM_VWORD &&
			    !X86_REX_W(rex))) {
			f->imm = get_unaligned_le32(p);
			p += 4;
		} else {
			return false;
		}
	}
	f->len = p - code;
	return true;
}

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
 * Return: false if it is invalid or cut short, or has the extended registers of
 * APX, which the decoder does not follow.
 */
bool x86_split_any(const u8 *code, unsigned int size, bool is_64bit,
		   struct x86_fields *f)
{
	u8 operand[6] = {};
	struct insn insn;

	if (insn_decode(&insn, code, size, is_64bit ? INSN_MODE_64 : INSN_MODE_32) ||
	    insn_is_rex2(&insn))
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
