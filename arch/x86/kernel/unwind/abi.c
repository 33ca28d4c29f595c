// SPDX-License-Identifier: GPL-2.0
/*
 * The x86 instruction sets, for the code unwinder. Several idioms use a call, a return or
 * a jump for another purpose, and are known by the code around them.
 */
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>

#include <asm/insn.h>

#include "abi.h"

#define OPCODE_CMP		0x39
#define OPCODE_JNE		0x75
#define OPCODE_RET		0xc3
#define PLT_PUSH_SIZE		6
#define PROBE_LOOP_BYTES	24
#define SKIMS_PER_WORK		8

/*
 * -fstack-clash-protection grows a large frame a page at a time, in a loop that
 * ends with "cmp %reg, %sp; jne". Whatever the count, sp leaves it equal to reg.
 */
static void see_probe_loop(const struct unwind_isa *isa, struct unwind_text *text,
			   unsigned long pc, struct unwind_insn *insn)
{
	const u8 *cmp = x86_peek(text, pc - 3, 4);
	unsigned int reg;

	if (!cmp || cmp[1] != OPCODE_CMP || cmp[3] != OPCODE_JNE || (cmp[2] & 0xc7) != (0xc0 | SP))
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

/*
 * Position-independent i386 code makes calls just to learn its own address, and
 * the one of a uprobe leaves all as it was.
 */
static void see_false_call(const struct unwind_isa *isa, struct unwind_text *text,
			   unsigned long pc, struct unwind_insn *insn)
{
	const u8 *callee;

	if (insn->target == pc + insn->len) {
		insn->flow = UNWIND_FLOW_NEXT;
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, SP, -isa->word_size);
		return;
	}
	if (x86_is_64bit(isa)) {
		if (insn->target % SZ_4K == 0 && x86_is_uprobe_call(isa, text, pc + insn->len)) {
			insn->flow = UNWIND_FLOW_NEXT;
			unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, SP, UNWIND_X86_RED_ZONE);
		}
		return;
	}

	/* mov (%esp), %reg; ret */
	callee = x86_peek(text, insn->target, 4);
	if (callee && callee[0] == 0x8b && (callee[1] & 0xc7) == 0x04 &&
	    callee[2] == 0x24 && callee[3] == OPCODE_RET) {
		insn->flow = UNWIND_FLOW_NEXT;
		unwind_insn_clobber(insn, X86_MODRM_REG(callee[1]));
	}
}

/*
 * The i386 dynamic linker enters the function it has just bound with
 * "mov 4(%esp), %eax; ret $12".
 */
static void see_bound_call(struct unwind_text *text, unsigned long pc, struct unwind_insn *insn)
{
	if (X86_CODE_IS(text, pc - 4, "\x8b\x44\x24\x04\xc2\x0c\0")) {
		insn->flow = UNWIND_FLOW_TAIL_CALL;
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, SP, 16);
	}
}

/*
 * The first PLT entry pushes one word of the GOT and jumps through the next.
 * With what the entry for the function pushed, two words lie on the return
 * address, and the dynamic linker takes them off.
 */
static void see_lazy_binding(const struct unwind_isa *isa, struct unwind_text *text,
			     unsigned long pc, struct unwind_insn *insn)
{
	const u8 *push = x86_peek(text, pc - PLT_PUSH_SIZE, PLT_PUSH_SIZE + insn->len);
	u32 distance = x86_is_64bit(isa) ? 8 - insn->len : 4;

	if (push && push[0] == OPCODE_GROUP5 && X86_MODRM_REG(push[1]) == 6 &&
	    get_unaligned_le32(push + 2) + distance ==
	    get_unaligned_le32(push + PLT_PUSH_SIZE + insn->len - sizeof(u32)))
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, SP, 2 * isa->word_size);
}

static noinline void see_idioms(const struct unwind_isa *isa, struct unwind_text *text,
				unsigned long pc, struct unwind_insn *insn)
{
	if (insn->flow == UNWIND_FLOW_BRANCH)
		see_probe_loop(isa, text, pc, insn);
	else if (insn->flow == UNWIND_FLOW_CALL)
		see_false_call(isa, text, pc, insn);
	else if (insn->flow == UNWIND_FLOW_RETURN)
		see_bound_call(text, pc, insn);
	else
		see_lazy_binding(isa, text, pc, insn);
}

static __always_inline bool may_be_idiom(const struct unwind_isa *isa, unsigned long pc,
					 const struct unwind_insn *insn)
{
	if (insn->flow == UNWIND_FLOW_NEXT)
		return false;
	if (insn->flow == UNWIND_FLOW_BRANCH)
		return pc - insn->target < PROBE_LOOP_BYTES;
	if (insn->flow == UNWIND_FLOW_CALL)
		return insn->target && (!x86_is_64bit(isa) || insn->target == pc + insn->len ||
					insn->target % SZ_4K == 0);
	return insn->flow == UNWIND_FLOW_TAIL_CALL ||
	       (insn->flow == UNWIND_FLOW_RETURN && insn->len > 1);
}

static bool decode(const struct unwind_isa *isa, struct unwind_text *text, unsigned long pc,
		   struct unwind_insn *insn)
{
	static const u8 work[] = {
		[X86_BY_FIELDS] = 1, [X86_BY_INSN_DECODE] = 6, [X86_INVALID] = 6,
	};
	enum x86_decoded decoded;
	unsigned int size;
	const u8 *code;

	size = unwind_text_bytes(text, pc, MAX_INSN_SIZE, &code);
	decoded = x86_decode(isa, code, size, pc, insn);
	text->work += work[decoded];
	if (unlikely(may_be_idiom(isa, pc, insn)))
		see_idioms(isa, text, pc, insn);
	return decoded != X86_INVALID || size == MAX_INSN_SIZE;
}

static __always_inline unsigned long skim(bool is_64bit, struct unwind_text *text,
					  unsigned long pc, unsigned long stop, u32 *clobbers)
{
	unsigned long offset = pc - text->start, end = text->len;
	const u8 *window = text->window.bytes;
	struct x86_skimmed skimmed;

	*clobbers = 0;
	if (end < MAX_INSN_SIZE)
		return pc;
	end -= MAX_INSN_SIZE - 1;
	if (stop >= pc)
		end = min(end, stop - text->start);
	if (offset >= end)
		return pc;

	skimmed = (is_64bit ? x86_skim_64 : x86_skim_32)(window + offset, window + end);
	*clobbers = skimmed.clobbers;
	/* The caller pays by the byte, which is too little for short instructions. */
	text->work += skimmed.count / SKIMS_PER_WORK;
	return text->start + (skimmed.end - window);
}

static unsigned long skim_32(struct unwind_text *text, unsigned long pc, unsigned long stop,
			     u32 *clobbers)
{
	return skim(false, text, pc, stop, clobbers);
}

#ifndef CONFIG_X86_32
static unsigned long skim_64(struct unwind_text *text, unsigned long pc, unsigned long stop,
			     u32 *clobbers)
{
	return skim(true, text, pc, stop, clobbers);
}

const struct unwind_isa unwind_isa_x86_64 = {
	.decode		= decode,
	.skim		= skim_64,
	.follows_call	= x86_follows_call,
	.find_prologue	= x86_find_prologue,
	.switches_stack	= x86_switches_stack,
	.addr_mask	= ~0UL,
	.tracked	= X86_64_TRACKED,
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

const struct unwind_isa unwind_isa_i386 = {
	.decode		= decode,
	.skim		= skim_32,
	.follows_call	= x86_follows_call,
	.find_prologue	= x86_find_prologue,
	.switches_stack	= x86_switches_stack,
	.addr_mask	= 0xffffffff,
	.tracked	= I386_TRACKED,
	.call_clobbers	= REG(AX) | REG(CX) | REG(DX),
	.word_size	= 4,
	.record_ra	= 4,
	.stack_align	= 16,
	.sp		= SP,
	.ra		= UNWIND_REG_NONE,
	.fp		= { BP, UNWIND_X86_BX },
};
