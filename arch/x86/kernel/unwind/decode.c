// SPDX-License-Identifier: GPL-2.0
/*
 * What x86-64 and i386 instructions do to the registers and the stack, for the
 * code unwinder.
 */
#include <linux/bits.h>
#include <linux/types.h>
#include <linux/unwind_insn.h>

#include <asm/insn.h>
#include <asm/unwind_isa.h>

#include "decode.h"
#include "decode_effects.h"
#include "decode_fields.h"

#define SP		UNWIND_X86_SP
#define BP		UNWIND_X86_BP
#define REG(name)	BIT(UNWIND_X86_##name)

/* A walk's budget is in units of about 120 machine instructions. */
#define UNCOMMON_WORK	4
#define SKIMS_PER_WORK	3

#define PROBE_LOOP_BYTES 24

#define OPCODE_NOP	0x1f
#define OPCODE_CMP	0x39
#define OPCODE_JNE	0x75
#define OPCODE_LEA	0x8d
#define OPCODE_MOVD	0x7e

enum { ALU_ADD = 0, ALU_SUB = 5, ALU_CMP = 7 };

static __always_inline unsigned int opcode_reg(const struct x86_fields *f)
{
	return (f->opcode & 7) | (X86_REX_B(f->rex) ? 8 : 0);
}

/* The registers that an instruction names, and writes. */
static __always_inline u32 written(const struct x86_fields *f, u8 effect)
{
	u32 regs = 0;

	if (effect & TO_RM && !f->memory &&
	    (ACTION(effect) != ALU_IMM || f->ext != ALU_CMP))
		regs = BIT(f->rm);
	if (effect & TO_REG)
		regs |= BIT(f->reg);
	if (effect & TO_OPCODE)
		regs = BIT(opcode_reg(f));

	/* Without REX, byte registers 4 to 7 are the second bytes of 0 to 3. */
	if (effect & BYTE && !f->rex)
		regs = (regs | regs >> 4) & 0xf;
	return regs;
}

static u32 fixed_clobbers(const struct x86_fields *f)
{
	u8 op = f->opcode;

	if (f->map == X86_MAP_0F) {
		if (op == 0x05)					/* syscall */
			return REG(AX) | REG(CX) | REG(R11);
		if (op == 0xa2)					/* cpuid */
			return REG(AX) | REG(BX) | REG(CX) | REG(DX);
		return REG(AX) | REG(DX) | (op == 0x01 ? REG(CX) : 0);
	}

	if (op >= 0xa4 && op <= 0xaf)				/* strings */
		return REG(AX) | REG(CX) | REG(SI) | REG(DI);
	if (op >= 0x90 && op <= 0x97)				/* nop, xchg */
		return opcode_reg(f) ? REG(AX) | BIT(opcode_reg(f)) : 0;
	return REG(AX) | (op == 0x99 ? REG(DX) : 0);
}

/*
 * Few vector and three-byte instructions write a general register, and telling
 * which takes their prefixes. So allow for more than they do, except for sp,
 * which none of them is used on.
 */
static u32 vector_clobbers(const struct x86_fields *f)
{
	u32 clobbers = 0;

	switch (f->map) {
	case X86_MAP_0F:
		if (f->opcode == OPCODE_MOVD)
			clobbers = written(f, TO_RM);
		else if (f->opcode == 0x93 ||			/* kmov */
			 x86_effects[X86_MAP_0F][f->opcode] == TO_REG)
			clobbers = BIT(f->reg);
		break;
	case X86_MAP_0F38:
		if (f->opcode < 0xf0)
			break;
		clobbers = BIT(f->reg);				/* crc32, BMI */
		if (f->vvvv != UNWIND_REG_NONE &&
		    (f->opcode == 0xf3 || f->opcode == 0xf6))	/* blsr, mulx */
			clobbers |= BIT(f->vvvv);
		break;
	case X86_MAP_0F3A:
		if (f->opcode >= 0x14 && f->opcode <= 0x17)	/* pextr */
			clobbers = written(f, TO_RM);
		else if (f->opcode == 0x61 || f->opcode == 0x63) /* pcmpistri */
			clobbers = REG(CX);
		else if (f->opcode == 0xf0)			/* rorx */
			clobbers = BIT(f->reg);
		break;
	}
	return clobbers & ~REG(SP);
}

static void move_sp(struct unwind_insn *insn, s32 bytes)
{
	unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, SP, bytes);
}

static s32 push_size(const struct unwind_isa *isa, const struct x86_fields *f)
{
	return f->opnd_bytes == 2 ? 2 : isa->word_size;
}

static void decode_push(const struct unwind_isa *isa, const struct x86_fields *f,
			bool of_register, struct unwind_insn *insn)
{
	s32 size = push_size(isa, f);

	insn->clobbers = 0;
	if (of_register && size == isa->word_size)
		unwind_insn_add(insn, UNWIND_OP_STORE, opcode_reg(f), SP, -size);
	move_sp(insn, -size);
}

/* @reg may be %UNWIND_REG_NONE. */
static void decode_pop(const struct unwind_isa *isa, const struct x86_fields *f,
		       unsigned int reg, struct unwind_insn *insn)
{
	s32 size = push_size(isa, f);

	if (reg != UNWIND_REG_NONE && size == isa->word_size) {
		insn->clobbers = 0;
		unwind_insn_add(insn, UNWIND_OP_LOAD, reg, SP, 0);
	}
	if (reg != SP)
		move_sp(insn, size);
}

static void decode_move(const struct unwind_isa *isa, const struct x86_fields *f,
			bool to_rm, struct unwind_insn *insn)
{
	if (f->opnd_bytes != isa->word_size || f->rm == UNWIND_REG_NONE || f->indexed)
		return;

	insn->clobbers = 0;
	if (to_rm && !f->memory)
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, f->rm, f->reg, 0);
	else if (!f->memory || f->opcode == OPCODE_LEA)
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, f->reg, f->rm, f->disp);
	else
		unwind_insn_add(insn, to_rm ? UNWIND_OP_STORE : UNWIND_OP_LOAD,
				f->reg, f->rm, f->disp);
}

static void decode_alu_imm(const struct unwind_isa *isa,
			   const struct x86_fields *f, struct unwind_insn *insn)
{
	if (f->memory || !(f->opcode & 1) || f->opnd_bytes != isa->word_size ||
	    (f->ext != ALU_ADD && f->ext != ALU_SUB))
		return;

	insn->clobbers = 0;
	unwind_insn_add(insn, UNWIND_OP_ADD_IMM, f->rm, f->rm,
			f->ext == ALU_ADD ? f->imm : -(u32)f->imm);
}

/*
 * -fstack-clash-protection grows a large frame a page at a time, in a loop that
 * ends with "cmp %reg, %sp; jne". Whatever the count, sp leaves it equal to reg.
 */
static void decode_short_loop(const struct unwind_isa *isa, struct unwind_text *text,
			      unsigned long pc, struct unwind_insn *insn)
{
	const u8 *cmp = x86_peek(text, pc - 3, 3);
	unsigned int reg;

	if (!cmp || cmp[1] != OPCODE_CMP || (cmp[2] & 0xc7) != (0xc0 | SP))
		return;

	reg = X86_MODRM_REG(cmp[2]);
	if (x86_is_64bit(isa)) {
		/* REX.W, and at most REX.R */
		if ((cmp[0] & ~4) != 0x48)
			return;
		reg |= X86_REX_R(cmp[0]) ? 8 : 0;
	}
	insn->flow = UNWIND_FLOW_NEXT;
	unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, reg, 0);
}

static void decode_group3(const struct x86_fields *f, struct unwind_insn *insn)
{
	enum { NOT = 2, MUL = 4 };

	if (f->ext >= MUL)
		insn->clobbers = REG(AX) | REG(DX);
	else if (f->ext < NOT)
		insn->clobbers = 0;
}

static void decode_group5(const struct unwind_isa *isa, struct unwind_text *text,
			  unsigned long pc, const struct x86_fields *f,
			  struct unwind_insn *insn)
{
	enum { DEC = 1, NEAR_CALL = 2, NEAR_JUMP = 4, PUSH_RM = 6 };

	if (f->ext <= DEC)
		return;

	insn->clobbers = 0;
	if (f->ext == NEAR_CALL)
		insn->flow = UNWIND_FLOW_CALL;
	else if (f->ext == NEAR_JUMP)
		x86_decode_indirect_jump(isa, text, pc, f, insn);
	else if (f->ext == PUSH_RM)
		decode_push(isa, f, false, insn);
	else
		insn->flow = UNWIND_FLOW_STOP;
}

static __always_inline void describe(const struct unwind_isa *isa,
				     struct unwind_text *text, unsigned long pc,
				     const struct x86_fields *f,
				     struct unwind_insn *insn)
{
	u8 effect = x86_effects[f->map][f->opcode];
	enum x86_action action = ACTION(effect);

	if (action == BRANCH || action == JUMP || action == CALL) {
		insn->target = (pc + f->len + f->imm) & isa->addr_mask;
		insn->flow = action == BRANCH ? UNWIND_FLOW_BRANCH : UNWIND_FLOW_JUMP;
		if (action == CALL)
			x86_decode_call(isa, text, pc, insn);
		else if (f->opcode == OPCODE_JNE && pc - insn->target < PROBE_LOOP_BYTES)
			decode_short_loop(isa, text, pc, insn);
		return;
	}

	insn->clobbers = written(f, effect);
	switch (action) {
	case PLAIN:
		/* With one prefix, this moves between vector registers. */
		if (f->opcode == OPCODE_MOVD)
			insn->clobbers &= ~REG(SP);
		break;
	case MOVE:
		decode_move(isa, f, effect & TO_RM, insn);
		break;
	case ALU_IMM:
		decode_alu_imm(isa, f, insn);
		break;
	case FIXED:
		insn->clobbers |= fixed_clobbers(f);
		break;
	case PUSH:
		decode_push(isa, f, effect & TO_OPCODE, insn);
		break;
	case POP:
		decode_pop(isa, f, effect & TO_OPCODE ? opcode_reg(f) : UNWIND_REG_NONE,
			   insn);
		break;
	case LEAVE:
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, BP, 0);
		decode_pop(isa, f, BP, insn);
		break;
	case RETURN:
		x86_decode_return(isa, text, pc, f, insn);
		break;
	case GROUP3:
		decode_group3(f, insn);
		break;
	case GROUP5:
		decode_group5(isa, text, pc, f, insn);
		break;
	default:
		insn->flow = UNWIND_FLOW_STOP;
	}
}

/* An optimized uprobe turns a long nop into an instruction that moves sp, and a call. */
static __always_inline bool may_become_probe(const struct x86_fields *f)
{
	return f->len == UNWIND_X86_UPROBE_SIZE && f->map == X86_MAP_0F && f->opcode == OPCODE_NOP;
}

static bool x86_decode(const struct unwind_isa *isa, struct unwind_text *text,
		       unsigned long pc, struct unwind_insn *insn)
{
	struct x86_fields f = {};
	unsigned int size;
	const u8 *code;

	text->work++;
	size = unwind_text_bytes(text, pc, MAX_INSN_SIZE, &code);
	if (size < MAX_INSN_SIZE || !x86_split_common(code, x86_is_64bit(isa), &f)) {
		text->work += UNCOMMON_WORK;
		if (!size || !x86_split_any(code, size, x86_is_64bit(isa), &f)) {
			insn->flow = UNWIND_FLOW_STOP;
			insn->len = 1;
			return size == MAX_INSN_SIZE;
		}
		if (f.map > X86_MAP_0F || f.vvvv != UNWIND_REG_NONE) {
			insn->len = f.len;
			insn->clobbers = vector_clobbers(&f);
			return true;
		}
	}
	insn->len = f.len;
	if (may_become_probe(&f))
		insn->flags = UNWIND_INSN_MAY_SPLIT;
	describe(isa, text, pc, &f, insn);
	return true;
}

/* Whether an instruction with operands may do more than clobber one of them. */
static __always_inline bool touches_frame(const struct unwind_isa *isa,
					  const struct x86_fields *f, u8 effect)
{
	if (ACTION(effect) != MOVE)
		return !f->memory && (f->rm == SP || f->rm == UNWIND_X86_R11);
	return f->reg == SP ||
	       ((f->rm == SP || f->rm == BP) && isa->tracked & BIT(f->reg));
}

static unsigned long skim(const struct unwind_isa *isa, struct unwind_text *text,
			  unsigned long pc, unsigned long stop, u32 *clobbers)
{
	unsigned long offset = pc - text->start, end = text->len;
	unsigned int skimmed = 0;
	u32 all = 0, regs;

	*clobbers = 0;
	if (end < MAX_INSN_SIZE)
		return pc;
	end -= MAX_INSN_SIZE - 1;
	if (stop >= pc)
		end = min(end, stop - text->start);

	while (offset < end) {
		const u8 *code = &text->window.bytes[offset];
		struct x86_fields f = {};
		u8 effect;

		if (x86_effects[X86_MAP_PRIMARY][*code] >= FIXED ||
		    !x86_split_common(code, x86_is_64bit(isa), &f))
			break;
		effect = x86_effects[f.map][f.opcode];
		if (effect >= FIXED || (effect >= MOVE && touches_frame(isa, &f, effect)))
			break;
		regs = written(&f, effect);
		if (regs & REG(SP))
			break;
		all |= regs;
		offset += f.len;
		skimmed++;
	}

	*clobbers = all;
	text->work += skimmed / SKIMS_PER_WORK;
	return text->start + offset;
}

#ifndef CONFIG_X86_32
static unsigned long skim_64(struct unwind_text *text, unsigned long pc,
			     unsigned long stop, u32 *clobbers)
{
	return skim(&unwind_isa_x86_64, text, pc, stop, clobbers);
}

/*
 * Apart from sp and bp, these are tracked: bx, which the dynamic linker keeps
 * its frame in; those that GCC keeps the incoming sp in while it realigns the
 * stack, or the end of a stack probe; and where vfork() has its return address.
 */
const struct unwind_isa unwind_isa_x86_64 = {
	.decode		= x86_decode,
	.skim		= skim_64,
	.follows_call	= x86_follows_call,
	.find_prologue	= x86_find_prologue,
	.switches_stack	= x86_switches_stack,
	.addr_mask	= ~0UL,
	.tracked	= REG(SP) | REG(BP) | REG(BX) | REG(DI) | REG(R10) |
			  REG(R11) | REG(R13),
	.call_clobbers	= REG(AX) | REG(CX) | REG(DX) | REG(SI) | REG(DI) |
			  REG(R8) | REG(R9) | REG(R10) | REG(R11),
	.word_size	= 8,
	.record_ra	= 8,
	.stack_align	= 16,
	.sp		= SP,
	.ra		= UNWIND_REG_NONE,
	.fp		= { BP, UNWIND_X86_BX },
};
#endif

static unsigned long skim_32(struct unwind_text *text, unsigned long pc,
			     unsigned long stop, u32 *clobbers)
{
	return skim(&unwind_isa_i386, text, pc, stop, clobbers);
}

const struct unwind_isa unwind_isa_i386 = {
	.decode		= x86_decode,
	.skim		= skim_32,
	.follows_call	= x86_follows_call,
	.find_prologue	= x86_find_prologue,
	.switches_stack	= x86_switches_stack,
	.addr_mask	= 0xffffffff,
	.tracked	= REG(SP) | REG(BP) | REG(BX) | REG(AX) | REG(CX) | REG(DI),
	.call_clobbers	= REG(AX) | REG(CX) | REG(DX),
	.word_size	= 4,
	.record_ra	= 4,
	.stack_align	= 16,
	.sp		= SP,
	.ra		= UNWIND_REG_NONE,
	.fp		= { BP, UNWIND_X86_BX },
};
