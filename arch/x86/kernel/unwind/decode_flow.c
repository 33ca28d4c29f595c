// SPDX-License-Identifier: GPL-2.0
/*
 * x86 calls, returns and indirect jumps, for the code unwinder. Several idioms
 * use one of these for another, and are known by the bytes around them.
 */
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/unaligned.h>
#include <linux/unwind_insn.h>

#include <asm/insn.h>
#include <asm/unwind_isa.h>

#include "decode.h"
#include "decode_fields.h"

#define SP			UNWIND_X86_SP

#define OPCODE_CALL		0xe8
#define OPCODE_GROUP5		0xff
#define OPCODE_RET		0xc3
#define DIRECT_CALL_SIZE	5
#define PLT_PUSH_SIZE		6
#define OPCODE_MOV_TO_RM	0x89
#define OPCODE_MOV_FROM_RM	0x8b
#define REX_W			0x48
#define MAX_SWITCH_BYTES	48

/* Return: @size bytes of code, valid until the next read, or NULL. */
const u8 *x86_peek(struct unwind_text *text, unsigned long addr,
		   unsigned int size)
{
	const u8 *code;

	return unwind_text_bytes(text, addr, size, &code) == size ? code : NULL;
}

bool x86_code_is(struct unwind_text *text, unsigned long addr,
		 const char *code, unsigned int size)
{
	const u8 *found = x86_peek(text, addr, size);

	return found && *found == (u8)*code && !memcmp(found, code, size);
}

/* Whether @ra follows the call that an optimized uprobe has made of a nop. */
bool x86_is_uprobe_call(const struct unwind_isa *isa, struct unwind_text *text,
			unsigned long ra)
{
	unsigned long callee;

	/* lea -128(%rsp), %rsp; call, to the start of the trampoline's page */
	return x86_is_64bit(isa) &&
	       X86_CODE_IS(text, ra - UNWIND_X86_UPROBE_SIZE, "\x48\x8d\x64\x24\x80\xe8") &&
	       x86_follows_call(isa, text, ra, &callee) && callee % SZ_4K == 0;
}

/*
 * Position-independent i386 code makes calls just to learn its own address, and
 * the one of a uprobe leaves all as it was.
 */
void x86_decode_call(const struct unwind_isa *isa, struct unwind_text *text,
		     unsigned long pc, struct unwind_insn *insn)
{
	const u8 *callee;

	insn->flow = UNWIND_FLOW_CALL;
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

void x86_decode_return(const struct unwind_isa *isa, struct unwind_text *text,
		       unsigned long pc, const struct x86_fields *f,
		       struct unwind_insn *insn)
{
	insn->flow = UNWIND_FLOW_RETURN;
	insn->reg = UNWIND_REG_NONE;
	if (f->opcode == OPCODE_RET)
		return;

	/*
	 * The i386 dynamic linker enters the function it has just bound with
	 * "mov 4(%esp), %eax; ret $12".
	 */
	if (f->imm == 12 && X86_CODE_IS(text, pc - 4, "\x8b\x44\x24\x04")) {
		insn->flow = UNWIND_FLOW_TAIL_CALL;
		unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, SP, 16);
	}
}

/*
 * The first PLT entry pushes one word of the GOT and jumps through the next.
 * With what the entry for the function pushed, two words lie on the return
 * address, and the dynamic linker takes them off.
 */
static bool is_lazy_binding(const struct unwind_isa *isa,
			    struct unwind_text *text, unsigned long pc,
			    const struct x86_fields *f)
{
	const u8 *push = x86_peek(text, pc - PLT_PUSH_SIZE, PLT_PUSH_SIZE);
	u32 distance = x86_is_64bit(isa) ? 8 - f->len : 4;

	return push && push[0] == OPCODE_GROUP5 && X86_MODRM_REG(push[1]) == 6 &&
	       get_unaligned_le32(push + 2) + distance == (u32)f->disp;
}

void x86_decode_indirect_jump(const struct unwind_isa *isa,
			      struct unwind_text *text, unsigned long pc,
			      const struct x86_fields *f,
			      struct unwind_insn *insn)
{
	insn->reg = UNWIND_REG_NONE;
	if (f->memory && !f->indexed &&
	    (f->rm == UNWIND_REG_NONE ||
	     (!x86_is_64bit(isa) && f->rm == UNWIND_X86_BX && f->len == 6))) {
		/* Through the GOT, or a global function pointer. */
		insn->flow = UNWIND_FLOW_TAIL_CALL;
		if (f->rm == UNWIND_REG_NONE)
			insn->target = x86_is_64bit(isa) ? pc + f->len + f->disp :
							   (u32)f->disp;
		if (is_lazy_binding(isa, text, pc, f))
			unwind_insn_add(insn, UNWIND_OP_ADD_IMM, SP, SP,
					2 * isa->word_size);
		return;
	}

	insn->flow = UNWIND_FLOW_INDIRECT;
}

/* Whether @size bytes at @code are exactly "call *r/m". */
static bool is_indirect_call(const u8 *code, unsigned int size)
{
	static const u8 disp_size[] = { 0, 1, 4, 0 };
	u8 mod = X86_MODRM_MOD(code[1]), base = X86_MODRM_RM(code[1]);
	unsigned int len = 2 + disp_size[mod];

	if (code[0] != OPCODE_GROUP5 || X86_MODRM_REG(code[1]) != 2)
		return false;
	if (mod != 3 && base == 4) {
		if (size < ++len)
			return false;
		base = X86_SIB_BASE(code[2]);
	}
	return size == (!mod && base == 5 ? len + 4 : len);
}

bool x86_follows_call(const struct unwind_isa *isa, struct unwind_text *text,
		      unsigned long ra, unsigned long *callee)
{
	unsigned int size = 7;
	const u8 *code;

	/* The call may be the first thing in its mapping. */
	while (!(code = x86_peek(text, ra - size, size)))
		if (--size < 2)
			return false;

	*callee = 0;
	if (size >= DIRECT_CALL_SIZE && code[size - DIRECT_CALL_SIZE] == OPCODE_CALL) {
		*callee = (ra + (s32)get_unaligned_le32(code + size - 4)) & isa->addr_mask;
		return true;
	}
	for (; size >= 2; size--, code++)
		if (is_indirect_call(code, size))
			return true;
	return false;
}

/* Whether the three bytes at @code begin a mov to sp. On i386, the first is not part of it. */
static bool loads_sp(const struct unwind_isa *isa, const u8 *code)
{
	u8 rex = x86_is_64bit(isa) ? code[0] : REX_W;

	if ((rex & 0xf8) != REX_W)
		return false;
	if (code[1] == OPCODE_MOV_FROM_RM)
		return X86_MODRM_REG(code[2]) == SP && !X86_REX_R(rex);
	return code[1] == OPCODE_MOV_TO_RM && X86_MODRM_MOD(code[2]) == 3 &&
	       X86_MODRM_RM(code[2]) == SP && !X86_REX_B(rex);
}

static bool runs_straight_to(const struct unwind_isa *isa, struct unwind_text *text,
			     unsigned long pc, unsigned long goal)
{
	struct unwind_insn insn;

	for (; pc < goal; pc += insn.len)
		if (!unwind_decode(isa, text, pc, &insn) ||
		    (insn.flow != UNWIND_FLOW_NEXT && insn.flow != UNWIND_FLOW_CALL))
			return false;
	return pc == goal;
}

/* Go, and other runtimes with stacks of their own, do so with a mov and a call. */
bool x86_switches_stack(const struct unwind_isa *isa, struct unwind_text *text, unsigned long ra)
{
	unsigned long at;
	const u8 *code;

	for (at = ra - MAX_SWITCH_BYTES; at != ra - 3; at++) {
		code = x86_peek(text, at, 3);
		if (code && loads_sp(isa, code) &&
		    runs_straight_to(isa, text, at + !x86_is_64bit(isa), ra))
			return true;
	}
	return false;
}
