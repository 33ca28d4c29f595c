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
#define CHUNK		32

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

/* Whether @byte can be the last of a return, a jump, a call or padding. */
static bool ends_function(u8 byte)
{
	return byte == 0xc3 || byte == 0x90 || byte == 0x00 || byte == 0xff ||
	       byte == 0xcc || byte == 0x0b || byte == 0xfa;
}

/* Whether a lone byte that reads as a push is likely to be a function's first. */
static bool starts_function(const struct unwind_isa *isa, unsigned long addr,
			    const u8 *code)
{
	/* A push of ax or cx just aligns the stack. */
	if (!push_length(isa, code) &&
	    !(x86_is_64bit(isa) && (code[0] & ~1) == OPCODE_PUSH))
		return false;
	return addr % 16 == 0 || ends_function(code[-1]);
}

/* @code has two bytes before it and four after. */
static bool builds_frame(const struct unwind_isa *isa, unsigned long addr,
			 const u8 *code)
{
	unsigned int rex = x86_is_64bit(isa);

	if ((!rex || code[0] == REX_W) && (code[rex] | 2) == 0x83 &&
	    code[rex + 1] == MODRM_SUB_SP)
		return true;
	if ((code[0] & ~7) != OPCODE_PUSH && code[0] != REX_B)
		return false;
	return push_length(isa, code) == 2 || starts_function(isa, addr, code) ||
	       (rex && push_length(isa, code) && push_length(isa, code + 1));
}

/* The last address below @end, in its chunk, that looks to build a frame. */
static unsigned long scan_chunk(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long end)
{
	unsigned long start = (end - 1) & ~(CHUNK / 2 - 1UL);
	const u8 *code = x86_peek(text, start - 2, CHUNK / 2 + 6);
	unsigned long addr;

	text->work++;
	for (addr = end; code && addr-- > start;)
		if (builds_frame(isa, addr, code + 2 + (addr - start)))
			return addr;
	return 0;
}

static bool has_byte(u32 word, u8 byte)
{
	word ^= byte * 0x01010101U;
	return (word - 0x01010101U) & ~word & 0x80808080U;
}

/* Pass over code that has no "sub $n, %sp" in it, a window at a time. */
static unsigned long skip_plain_code(struct unwind_text *text, unsigned long end,
				     unsigned long limit)
{
	u32 *words = text->window.words;
	unsigned long start;
	int i;

	for (; end > limit; end = start) {
		start = (end - 1) & ~(UNWIND_TEXT_WINDOW - 1UL);
		text->work++;
		if (unwind_text_refill(text, start, 1) != 1 || text->start != start)
			continue;
		for (i = (end - 1 - start) / sizeof(u32); i >= 0; i--)
			if (has_byte(words[i], MODRM_SUB_SP))
				return min(end, start + (i + 1) * sizeof(u32));
	}
	return end;
}

/* Whether the code from @pc runs to @last, saving each register at most once. */
static bool leads_to(const struct unwind_isa *isa, struct unwind_text *text,
		     unsigned long pc, unsigned long last)
{
	u32 saved = isa->call_clobbers;
	struct unwind_insn insn;

	for (; pc < last; pc += insn.len) {
		text->work++;
		if (!unwind_decode(isa, text, pc, &insn) ||
		    insn.flow > UNWIND_FLOW_BRANCH)
			return false;
		if (insn.nr_ops < 2)
			continue;
		if (insn.ops[0].kind != UNWIND_OP_STORE || saved & BIT(insn.ops[0].reg))
			return false;
		saved |= BIT(insn.ops[0].reg);
	}
	return pc == last;
}

static unsigned long first_push(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long last)
{
	unsigned long addr;
	const u8 *code;

	text->work += PROLOGUE_BYTES / 8;
	for (addr = last - min_t(unsigned long, last, PROLOGUE_BYTES); addr < last; addr++) {
		code = x86_peek(text, addr, 2);
		if (!code) {
			addr |= CHUNK - 1;
			continue;
		}
		/* What was found may be the second byte of a push. */
		if (push_length(isa, code) &&
		    (addr + push_length(isa, code) > last ||
		     leads_to(isa, text, addr, last)))
			break;
	}
	return min(addr, last);
}

unsigned long x86_find_prologue(const struct unwind_isa *isa,
				struct unwind_text *text, unsigned long pc,
				unsigned long limit)
{
	unsigned long end = pc, found;

	while (end > limit) {
		if (pc - end > NEAR_BYTES)
			end = skip_plain_code(text, end, limit);
		found = scan_chunk(isa, text, end);
		if (found)
			return first_push(isa, text, found);
		end = (end - 1) & ~(CHUNK / 2 - 1UL);
	}
	return 0;
}
