/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking an x86 instruction apart, for the code unwinder.
 *
 * insn_decode() knows every encoding, but a walk that has to search decodes
 * hundreds of instructions inside one interrupt. Nearly all of them are of a
 * few simple forms, which are split here straight from the same opcode tables.
 */
#ifndef _X86_KERNEL_UNWIND_DECODE_FIELDS_H
#define _X86_KERNEL_UNWIND_DECODE_FIELDS_H

#include <linux/kernel.h>
#include <linux/types.h>
#include <linux/unaligned.h>
#include <linux/unwind_rule.h>

#include <asm/inat.h>
#include <asm/insn.h>

extern const insn_attr_t inat_primary_table[INAT_OPCODE_TABLE_SIZE];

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
static __always_inline bool x86_split_common(const u8 *code, bool is_64bit,
					     struct x86_fields *f)
{
	const u8 *p = code;
	insn_attr_t attr;
	int prefix = 0;
	u8 rex = 0;

	attr = inat_primary_table[*p];
	if (unlikely(inat_last_prefix_id(attr))) {
		prefix = inat_last_prefix_id(attr);
		attr = inat_primary_table[*++p];
	}
	if (is_64bit && inat_is_rex_prefix(attr)) {
		rex = *p;
		attr = inat_primary_table[*++p];
	}

	f->map = X86_MAP_PRIMARY;
	if (inat_is_escape(attr)) {
		f->map = X86_MAP_0F;
		attr = inat_get_escape_attribute(*++p, prefix, attr);
	}
	/* On an instruction with no ModRM, or in this map, 0x66 shrinks operands. */
	if (prefix && (f->map == X86_MAP_PRIMARY || !inat_has_modrm(attr)))
		return false;
	if (attr & INAT_UNCOMMON)
		return false;

	f->opcode = *p++;
	f->rex = rex;
	f->opnd_bytes = X86_REX_W(rex) ? 8 : 4;
	f->vvvv = UNWIND_REG_NONE;
	if (inat_has_modrm(attr)) {
		/* In other groups, the opcode tells of the immediate. */
		if (inat_is_group(attr) && !inat_has_immediate(attr))
			attr = inat_get_group_attribute(*p, prefix, attr);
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

bool x86_split_any(const u8 *code, unsigned int size, bool is_64bit,
		   struct x86_fields *f);

#endif /* _X86_KERNEL_UNWIND_DECODE_FIELDS_H */
