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

#include "unwind_decode.h"

#define SP		UNWIND_X86_SP
#define BP		UNWIND_X86_BP
#define REG(name)	BIT(UNWIND_X86_##name)

/* What insn_decode() adds to the cost of an instruction, in a walk's budget. */
#define UNCOMMON_WORK	3

enum effect {
	NOTHING,
	/* The result, which is not followed, goes to: */
	TO_RM,		/* the r/m operand */
	TO_RM8,
	TO_REG,		/* the reg operand */
	TO_REG8,
	TO_BOTH,
	TO_BOTH8,
	TO_OPCODE_REG,	/* the register in the low bits of the opcode */
	TO_OPCODE_REG8,
	TO_AX,
	TO_FIXED,	/* some of fixed_clobbers() */
	/* Followed: */
	MOV_TO_RM,
	MOV_TO_REG,
	LEA,
	ALU_IMM,
	COMPARE,
	PUSH_REG,
	POP_REG,
	PUSH_OTHER,
	POP_OTHER,
	LEAVE,
	BRANCH,
	JUMP,
	CALL,
	RETURN,
	GROUP3,
	GROUP5,
	STOP,
};

#define ALU(op)								\
	[(op)] = TO_RM8, [(op) + 1] = TO_RM, [(op) + 2] = TO_REG8,	\
	[(op) + 3] = TO_REG, [(op) + 4] = TO_AX, [(op) + 5] = TO_AX

static const u8 effects[][256] = {
	[X86_MAP_PRIMARY] = {
		/* add, or, adc, sbb, and, sub, xor */
		ALU(0x00), ALU(0x08), ALU(0x10), ALU(0x18),
		ALU(0x20), ALU(0x28), ALU(0x30),
		/* push and pop of segment registers */
		[0x06] = PUSH_OTHER, [0x07] = POP_OTHER, [0x0e] = PUSH_OTHER,
		[0x16] = PUSH_OTHER, [0x17] = POP_OTHER,
		[0x1e] = PUSH_OTHER, [0x1f] = POP_OTHER,
		[0x39]		= COMPARE,
		[0x40 ... 0x4f]	= TO_OPCODE_REG,	/* inc, dec */
		[0x50 ... 0x57]	= PUSH_REG,
		[0x58 ... 0x5f]	= POP_REG,
		[0x60 ... 0x61]	= STOP,			/* pusha, popa */
		[0x63]		= TO_REG,		/* movsxd */
		[0x68]		= PUSH_OTHER,
		[0x69]		= TO_REG,		/* imul */
		[0x6a]		= PUSH_OTHER,
		[0x6b]		= TO_REG,		/* imul */
		[0x70 ... 0x7f]	= BRANCH,
		[0x80 ... 0x83]	= ALU_IMM,
		[0x86]		= TO_BOTH8,		/* xchg */
		[0x87]		= TO_BOTH,
		[0x88]		= TO_RM8,		/* mov */
		[0x89]		= MOV_TO_RM,
		[0x8a]		= TO_REG8,
		[0x8b]		= MOV_TO_REG,
		[0x8c]		= TO_RM,
		[0x8d]		= LEA,
		[0x8f]		= POP_OTHER,
		[0x90 ... 0x99]	= TO_FIXED,		/* xchg, cwde, cdq */
		[0x9a]		= STOP,			/* far call */
		[0x9c]		= PUSH_OTHER,		/* pushf */
		[0x9d]		= POP_OTHER,
		[0x9f ... 0xa1]	= TO_AX,		/* lahf, mov */
		[0xa4 ... 0xa7]	= TO_FIXED,		/* strings */
		[0xaa ... 0xaf]	= TO_FIXED,
		[0xb0 ... 0xb7]	= TO_OPCODE_REG8,	/* mov */
		[0xb8 ... 0xbf]	= TO_OPCODE_REG,
		[0xc0]		= TO_RM8,		/* shifts */
		[0xc1]		= TO_RM,
		[0xc2 ... 0xc3]	= RETURN,
		[0xc6]		= TO_RM8,		/* mov */
		[0xc7]		= TO_RM,
		[0xc8]		= STOP,			/* enter */
		[0xc9]		= LEAVE,
		[0xca ... 0xcc]	= STOP,			/* far return, int3 */
		[0xcd]		= TO_AX,		/* int */
		[0xcf]		= STOP,			/* iret */
		/* shifts */
		[0xd0] = TO_RM8, [0xd1] = TO_RM, [0xd2] = TO_RM8, [0xd3] = TO_RM,
		[0xe0 ... 0xe3]	= BRANCH,		/* loop, jcxz */
		[0xe8]		= CALL,
		[0xe9]		= JUMP,
		[0xea]		= STOP,			/* far jump */
		[0xeb]		= JUMP,
		[0xf1]		= STOP,			/* int1 */
		[0xf4]		= STOP,			/* hlt */
		[0xf6 ... 0xf7]	= GROUP3,
		[0xfe]		= TO_RM8,		/* inc, dec */
		[0xff]		= GROUP5,
	},
	[X86_MAP_0F] = {
		[0x01]		= TO_FIXED,		/* rdtscp, xgetbv */
		[0x02 ... 0x03]	= TO_REG,		/* lar, lsl */
		[0x05]		= TO_FIXED,		/* syscall */
		[0x0b]		= STOP,			/* ud2 */
		[0x2c ... 0x2d]	= TO_REG,		/* cvtsd2si */
		[0x31 ... 0x33]	= TO_FIXED,		/* rdtsc, rdpmc */
		[0x40 ... 0x4f]	= TO_REG,		/* cmov */
		[0x50]		= TO_REG,		/* movmskps */
		[0x7e]		= TO_RM,		/* movd */
		[0x80 ... 0x8f]	= BRANCH,
		[0x90 ... 0x9f]	= TO_RM8,		/* set */
		/* push and pop of fs and gs */
		[0xa0] = PUSH_OTHER, [0xa1] = POP_OTHER,
		[0xa8] = PUSH_OTHER, [0xa9] = POP_OTHER,
		[0xa2]		= TO_FIXED,		/* cpuid */
		[0xa4 ... 0xa5]	= TO_RM,		/* shld */
		[0xab ... 0xad]	= TO_RM,		/* bts, shrd */
		[0xaf]		= TO_REG,		/* imul */
		[0xb0 ... 0xb1]	= TO_FIXED,		/* cmpxchg */
		[0xb3]		= TO_RM,		/* btr */
		[0xb6 ... 0xb8]	= TO_REG,		/* movzx, popcnt */
		[0xb9]		= STOP,			/* ud1 */
		[0xba ... 0xbb]	= TO_RM,		/* bts, btr, btc */
		[0xbc ... 0xbf]	= TO_REG,		/* bsf, bsr, movsx */
		[0xc0]		= TO_BOTH8,		/* xadd */
		[0xc1]		= TO_BOTH,
		[0xc5]		= TO_REG,		/* pextrw */
		[0xc7]		= TO_FIXED,		/* cmpxchg8b, rdrand */
		[0xc8 ... 0xcf]	= TO_OPCODE_REG,	/* bswap */
		[0xd7]		= TO_REG,		/* pmovmskb */
		[0xff]		= STOP,			/* ud0 */
	},
};

/* Without REX, byte registers 4 to 7 are the second bytes of 0 to 3. */
static unsigned int byte_reg(const struct x86_fields *f, unsigned int reg)
{
	return f->rex ? reg : reg & 3;
}

static unsigned int opcode_reg(const struct x86_fields *f)
{
	return (f->opcode & 7) | (X86_REX_B(f->rex) ? 8 : 0);
}

static u32 rm_clobbers(const struct x86_fields *f)
{
	return f->memory ? 0 : BIT(f->rm);
}

static u32 rm8_clobbers(const struct x86_fields *f)
{
	return f->memory ? 0 : BIT(byte_reg(f, f->rm));
}

/* The registers that an instruction writes without naming them. */
static u32 fixed_clobbers(const struct x86_fields *f)
{
	if (f->map == X86_MAP_PRIMARY) {
		if (f->opcode >= 0xa4)
			return REG(AX) | REG(CX) | REG(SI) | REG(DI);
		if (f->opcode >= 0x98)
			return REG(AX) | REG(DX);
		/* Exchanging ax with itself is the nop. */
		return opcode_reg(f) ? REG(AX) | BIT(opcode_reg(f)) : 0;
	}

	switch (f->opcode) {
	case 0x05:
		return REG(AX) | REG(CX) | REG(R11);
	case 0xa2:
		return REG(AX) | REG(BX) | REG(CX) | REG(DX);
	case 0xb0:
		return REG(AX) | rm8_clobbers(f);
	case 0xb1:
	case 0xc7:
		return REG(AX) | REG(DX) | rm_clobbers(f);
	default:
		return REG(AX) | REG(CX) | REG(DX);
	}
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
		if (f->opcode == 0x7e)				/* vmovd */
			clobbers = rm_clobbers(f);
		else if (f->opcode == 0x93 ||			/* kmov */
			 effects[X86_MAP_0F][f->opcode] == TO_REG)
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
			clobbers = rm_clobbers(f);
		else if (f->opcode == 0x61 || f->opcode == 0x63) /* pcmpistri */
			clobbers = REG(CX);
		else if (f->opcode == 0xf0)			/* rorx */
			clobbers = BIT(f->reg);
		break;
	}
	return clobbers & ~REG(SP);
}

static bool is_whole_word(const struct unwind_isa *isa,
			  const struct x86_fields *f)
{
	return f->opnd_bytes == isa->word_size;
}

static bool is_base_plus_disp(const struct x86_fields *f)
{
	return f->rm != UNWIND_REG_NONE && !f->indexed;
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
			struct unwind_insn *insn)
{
	s32 size = push_size(isa, f);

	if (size == isa->word_size)
		unwind_insn_add(insn, UNWIND_OP_STORE, opcode_reg(f), SP, -size);
	move_sp(insn, -size);
}

static void decode_pop(const struct unwind_isa *isa, const struct x86_fields *f,
		       unsigned int reg, struct unwind_insn *insn)
{
	s32 size = push_size(isa, f);

	if (size == isa->word_size)
		unwind_insn_add(insn, UNWIND_OP_LOAD, reg, SP, 0);
	else
		unwind_insn_clobber(insn, reg);
	if (reg != SP)
		move_sp(insn, size);
}

/* mov and lea into the reg operand; @from_memory is what tells them apart. */
static void decode_to_reg(const struct unwind_isa *isa,
			  const struct x86_fields *f,
			  enum unwind_op_kind from_memory,
			  struct unwind_insn *insn)
{
	if (is_whole_word(isa, f) && is_base_plus_disp(f))
		unwind_insn_add(insn, f->memory ? from_memory : UNWIND_OP_ADD_IMM,
				f->reg, f->rm, f->disp);
	else
		unwind_insn_clobber(insn, f->reg);
}

static void decode_mov_to_rm(const struct unwind_isa *isa,
			     const struct x86_fields *f,
			     struct unwind_insn *insn)
{
	if (!is_whole_word(isa, f))
		insn->clobbers = rm_clobbers(f);
	else if (!f->memory)
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, f->rm, f->reg, 0);
	else if (is_base_plus_disp(f))
		unwind_insn_add(insn, UNWIND_OP_STORE, f->reg, f->rm, f->disp);
}

static void decode_alu_imm(const struct unwind_isa *isa,
			   const struct x86_fields *f, struct unwind_insn *insn)
{
	enum { ADD = 0, SUB = 5, CMP = 7 };

	if (f->memory || f->ext == CMP)
		return;
	if (!(f->opcode & 1))
		insn->clobbers = rm8_clobbers(f);
	else if (is_whole_word(isa, f) && (f->ext == ADD || f->ext == SUB))
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, f->rm, f->rm,
				f->ext == ADD ? f->imm : -(u32)f->imm);
	else
		insn->clobbers = rm_clobbers(f);
}

/*
 * -fstack-clash-protection grows a large frame a page at a time, in a loop that
 * ends with "cmp %reg, %sp; jne". Whatever the count, sp leaves it equal to reg.
 */
static void decode_compare(struct unwind_text *text, unsigned long pc,
			   const struct x86_fields *f, struct unwind_insn *insn)
{
	const u8 *next;

	if (f->memory || f->rm != SP)
		return;
	next = x86_peek(text, pc + f->len, 2);
	if (next && next[0] == 0x75 && (s8)next[1] < 0) {
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, f->reg, 0);
		insn->len += 2;
	}
}

static void decode_group3(const struct x86_fields *f, struct unwind_insn *insn)
{
	enum { NOT = 2, MUL = 4 };

	if (f->ext >= MUL)
		insn->clobbers = REG(AX) | REG(DX);
	else if (f->ext >= NOT)
		insn->clobbers = f->opcode & 1 ? rm_clobbers(f) : rm8_clobbers(f);
}

static void decode_group5(const struct unwind_isa *isa, struct unwind_text *text,
			  unsigned long pc, const struct x86_fields *f,
			  struct unwind_insn *insn)
{
	enum { DEC = 1, NEAR_CALL = 2, NEAR_JUMP = 4, PUSH = 6 };

	if (f->ext <= DEC)
		insn->clobbers = rm_clobbers(f);
	else if (f->ext == NEAR_CALL)
		insn->flow = UNWIND_FLOW_CALL;
	else if (f->ext == NEAR_JUMP)
		x86_decode_indirect_jump(isa, text, pc, f, insn);
	else if (f->ext == PUSH)
		move_sp(insn, -push_size(isa, f));
	else
		insn->flow = UNWIND_FLOW_STOP;
}

static void go_to(const struct unwind_isa *isa, unsigned long pc,
		  const struct x86_fields *f, enum unwind_flow flow,
		  struct unwind_insn *insn)
{
	insn->flow = flow;
	insn->target = (pc + f->len + f->imm) & isa->addr_mask;
}

static void describe(const struct unwind_isa *isa, struct unwind_text *text,
		     unsigned long pc, const struct x86_fields *f,
		     struct unwind_insn *insn)
{
	switch (effects[f->map][f->opcode]) {
	case NOTHING:
		break;
	case TO_RM:
		/* With one prefix, movd is a move between vector registers. */
		insn->clobbers = rm_clobbers(f) & (f->opcode == 0x7e ? ~REG(SP) : ~0U);
		break;
	case TO_RM8:
		insn->clobbers = rm8_clobbers(f);
		break;
	case TO_REG:
		insn->clobbers = BIT(f->reg);
		break;
	case TO_REG8:
		insn->clobbers = BIT(byte_reg(f, f->reg));
		break;
	case TO_BOTH:
		insn->clobbers = BIT(f->reg) | rm_clobbers(f);
		break;
	case TO_BOTH8:
		insn->clobbers = BIT(byte_reg(f, f->reg)) | rm8_clobbers(f);
		break;
	case TO_OPCODE_REG:
		insn->clobbers = BIT(opcode_reg(f));
		break;
	case TO_OPCODE_REG8:
		insn->clobbers = BIT(byte_reg(f, opcode_reg(f)));
		break;
	case TO_AX:
		insn->clobbers = REG(AX);
		break;
	case TO_FIXED:
		insn->clobbers = fixed_clobbers(f);
		break;
	case MOV_TO_RM:
		decode_mov_to_rm(isa, f, insn);
		break;
	case MOV_TO_REG:
		decode_to_reg(isa, f, UNWIND_OP_LOAD, insn);
		break;
	case LEA:
		decode_to_reg(isa, f, UNWIND_OP_ADD_IMM, insn);
		break;
	case ALU_IMM:
		decode_alu_imm(isa, f, insn);
		break;
	case COMPARE:
		decode_compare(text, pc, f, insn);
		break;
	case PUSH_REG:
		decode_push(isa, f, insn);
		break;
	case POP_REG:
		decode_pop(isa, f, opcode_reg(f), insn);
		break;
	case PUSH_OTHER:
		move_sp(insn, -push_size(isa, f));
		break;
	case POP_OTHER:
		move_sp(insn, push_size(isa, f));
		if (f->opcode == 0x8f)
			insn->clobbers = rm_clobbers(f);
		break;
	case LEAVE:
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, BP, 0);
		decode_pop(isa, f, BP, insn);
		break;
	case BRANCH:
		go_to(isa, pc, f, UNWIND_FLOW_BRANCH, insn);
		break;
	case JUMP:
		go_to(isa, pc, f, UNWIND_FLOW_JUMP, insn);
		break;
	case CALL:
		go_to(isa, pc, f, UNWIND_FLOW_CALL, insn);
		x86_decode_call(isa, text, pc, insn);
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

static bool x86_decode(const struct unwind_isa *isa, struct unwind_text *text,
		       unsigned long pc, struct unwind_insn *insn)
{
	struct x86_fields f;
	unsigned int size;
	const u8 *code;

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
	describe(isa, text, pc, &f, insn);
	return true;
}

/*
 * Apart from sp and bp, these are tracked: bx, which the dynamic linker keeps
 * its frame in; those that GCC keeps the incoming sp in while it realigns the
 * stack, or the end of a stack probe; and where vfork() has its return address.
 */
#ifndef CONFIG_X86_32
const struct unwind_isa unwind_isa_x86_64 = {
	.decode		= x86_decode,
	.follows_call	= x86_follows_call,
	.find_prologue	= x86_find_prologue,
	.addr_mask	= ~0UL,
	.tracked	= REG(SP) | REG(BP) | REG(BX) | REG(DI) | REG(R10) |
			  REG(R11) | REG(R13),
	.call_clobbers	= REG(AX) | REG(CX) | REG(DX) | REG(SI) | REG(DI) |
			  REG(R8) | REG(R9) | REG(R10) | REG(R11),
	.word_size	= 8,
	.stack_align	= 16,
	.sp		= SP,
	.ra		= UNWIND_REG_NONE,
	.fp		= { BP, UNWIND_X86_BX },
};
#endif

const struct unwind_isa unwind_isa_i386 = {
	.decode		= x86_decode,
	.follows_call	= x86_follows_call,
	.find_prologue	= x86_find_prologue,
	.addr_mask	= 0xffffffff,
	.tracked	= REG(SP) | REG(BP) | REG(BX) | REG(AX) | REG(CX) | REG(DI),
	.call_clobbers	= REG(AX) | REG(CX) | REG(DX),
	.word_size	= 4,
	.stack_align	= 16,
	.sp		= SP,
	.ra		= UNWIND_REG_NONE,
	.fp		= { BP, UNWIND_X86_BX },
};
