// SPDX-License-Identifier: GPL-2.0
/*
 * Looking backward for an x86 prologue, for the code unwinder.
 *
 * Instructions cannot be decoded backward. So find the bytes of one that builds
 * a frame, and then the earliest push from which decoding leads straight to it:
 *
 *	push %r12	<- the prologue
 *	mov  %rdi, %r12
 *	push %rbp
 *	push %rbx
 *	sub  $0x20, %rsp	<- found first
 */
#include <linux/bits.h>
#include <linux/minmax.h>
#include <linux/types.h>
#include <linux/unwind_insn.h>

#include <asm/unwind_isa.h>

#include "unwind_decode.h"

/* Functions that push but never subtract from sp are small. */
#define NEAR_BYTES	1024
/* From the first push of a prologue to its last instruction. */
#define PROLOGUE_BYTES	96
#define RUN_UP_BYTES	24
#define CHUNK		16

#define REX_B		0x41
#define REX_W		0x48
#define OPCODE_PUSH	0x50
#define MODRM_SUB_SP	0xec

/* Length of the push of a callee-saved register at @code, or 0. */
static unsigned int push_length(const struct unwind_isa *isa, const u8 *code)
{
	bool rex = x86_is_64bit(isa) && code[0] == REX_B;
	unsigned int reg = (code[rex] ^ OPCODE_PUSH) | rex << 3;

	if ((code[rex] & ~7) != OPCODE_PUSH || reg == UNWIND_X86_SP ||
	    isa->call_clobbers & BIT(reg))
		return 0;
	return 1 + rex;
}

static bool is_sub_from_sp(const struct unwind_isa *isa, const u8 *code)
{
	if (x86_is_64bit(isa) && *code++ != REX_W)
		return false;
	return (code[0] | 2) == 0x83 && code[1] == MODRM_SUB_SP;
}

/* Decoding that begins at any byte falls into step within a few instructions. */
static bool is_instruction(const struct unwind_isa *isa,
			   struct unwind_text *text, unsigned long addr)
{
	unsigned long pc = addr - RUN_UP_BYTES;
	struct unwind_insn insn;

	for (; pc < addr; pc += insn.len) {
		text->work++;
		if (!unwind_decode(isa, text, pc, &insn))
			return true;
	}
	return pc == addr;
}

/* The last address below @end, in its chunk, that has a push or a sub. */
static unsigned long scan_chunk(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long end,
				bool pushes)
{
	unsigned long start = (end - 1) & ~(CHUNK - 1UL);
	const u8 *code = x86_peek(text, start, CHUNK + 2);
	unsigned long addr;

	text->work++;
	for (addr = end; code && addr-- > start;) {
		const u8 *at = code + (addr - start);

		if (is_sub_from_sp(isa, at) || (pushes && push_length(isa, at)))
			return addr;
	}
	return 0;
}

static bool has_byte(unsigned long word, u8 byte)
{
	const unsigned long ones = ~0UL / 0xff;

	word ^= byte * ones;
	return (word - ones) & ~word & ones << 7;
}

/* Pass over code that cannot have a "sub $n, %sp", a window at a time. */
static unsigned long skip_plain_code(struct unwind_text *text, unsigned long end,
				     unsigned long limit)
{
	const unsigned long *words = &text->window.align;
	unsigned long start;
	int i;

	for (; end > limit; end = start) {
		start = (end - 1) & ~(UNWIND_TEXT_WINDOW - 1UL);
		if (!unwind_text_refill(text, start, 1) || text->start != start)
			continue;
		for (i = (end - 1 - start) / sizeof(long); i >= 0; i--)
			if (has_byte(words[i], MODRM_SUB_SP))
				return min(end, start + (i + 1) * sizeof(long));
	}
	return end;
}

/* By how much an instruction moves sp, or 1 if there is no telling. */
static s32 sp_change(const struct unwind_insn *insn)
{
	const struct unwind_op *op;

	if (insn->clobbers & BIT(UNWIND_X86_SP))
		return 1;
	if (!insn->nr_ops)
		return 0;

	op = &insn->ops[insn->nr_ops - 1];
	if (op->reg != UNWIND_X86_SP || op->kind == UNWIND_OP_STORE)
		return 0;
	return op->kind == UNWIND_OP_ADD_IMM && op->base == UNWIND_X86_SP ? op->imm : 1;
}

/*
 * Where sp begins to go down, in the code that runs straight to @last. If these
 * are arguments, taking all of them shows it: they leave sp aligned as it was.
 */
static unsigned long first_push(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long last)
{
	unsigned long pc = last - PROLOGUE_BYTES - RUN_UP_BYTES, first = last;
	struct unwind_insn insn;

	while (pc < last) {
		text->work++;
		if (!unwind_decode(isa, text, pc, &insn)) {
			pc = (pc | (CHUNK - 1)) + 1;
			continue;
		}
		if (insn.flow > UNWIND_FLOW_BRANCH || sp_change(&insn) > 0)
			first = last;
		else if (sp_change(&insn) && first == last && last - pc <= PROLOGUE_BYTES)
			first = pc;
		pc += insn.len;
	}
	return first;
}

unsigned long x86_find_prologue(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long pc,
				unsigned long limit)
{
	unsigned long end = pc, found;
	bool near;

	while (end > limit) {
		near = pc - end < NEAR_BYTES;
		if (!near)
			end = skip_plain_code(text, end, limit);

		found = scan_chunk(isa, text, end, near);
		if (!found)
			end = (end - 1) & ~(CHUNK - 1UL);
		else if (is_instruction(isa, text, found))
			return first_push(isa, text, found);
		else
			end = found;
	}
	return 0;
}
