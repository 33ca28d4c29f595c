/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an instruction set tells the code unwinder: a decoder that turns one
 * instruction into architecture-neutral effects, and a few facts of the ABI.
 *
 * Decoders are freestanding, and are also built on the host for testing.
 */
#ifndef _UNWIND_INSN_H
#define _UNWIND_INSN_H

#include <linux/types.h>
#include <unwind_rule.h>
#include <unwind_text.h>

/* Where control goes once an instruction's operations are done. */
enum unwind_flow {
	UNWIND_FLOW_NEXT,	/* the next instruction */
	UNWIND_FLOW_BRANCH,	/* @target or the next instruction */
	UNWIND_FLOW_JUMP,	/* @target */
	UNWIND_FLOW_CALL,	/* @target (0 if indirect), then back here */
	UNWIND_FLOW_RETURN,	/* the caller, whose address is in @reg */
	UNWIND_FLOW_COND_RETURN, /* the caller or the next instruction */
	UNWIND_FLOW_TAIL_CALL,	/* another function, which returns to @reg */
	UNWIND_FLOW_INDIRECT,	/* a computed address: a switch or a tail call */
	UNWIND_FLOW_STOP,	/* nowhere: a trap, or an unknown instruction */
};

enum unwind_op_kind {
	UNWIND_OP_CONST,	/* reg = imm */
	UNWIND_OP_ADD_IMM,	/* reg = base + imm; a copy if imm is 0 */
	UNWIND_OP_OR_IMM,	/* reg = base | imm */
	UNWIND_OP_ADD,		/* reg = base + register number imm */
	UNWIND_OP_SUB,		/* reg = base - register number imm */
	UNWIND_OP_LOAD,		/* reg = the word at base + imm */
	UNWIND_OP_STORE,	/* the word at base + imm = reg */
	UNWIND_OP_CLOBBER,	/* reg = anything, in order with the others */
};

struct unwind_op {
	u8 kind;
	u8 reg;
	u8 base;
	s32 imm;
};

/* Enough for a load-multiple, once the untracked registers are left out. */
#define UNWIND_MAX_OPS		8

/* The operations take place only if the branch is taken. */
#define UNWIND_INSN_OPS_IF_TAKEN	0x01
/*
 * Several instructions were decoded as one, or a probe may replace part of this
 * one. A pc could fall inside it, so a rule cached for a range of code must not
 * cover it.
 */
#define UNWIND_INSN_MAY_SPLIT		0x02
/* A call to a thunk or stack probe that ignores the calling convention. It is followed inline. */
#define UNWIND_INSN_CALLS_HELPER	0x04
/* A return from a call that a signal handler injected, to the code that was interrupted. */
#define UNWIND_INSN_RESUMES		0x08
/* A return whose operations load the address that it goes to. */
#define UNWIND_INSN_LOADS_RA		0x10

/**
 * struct unwind_insn - the effects of one instruction
 * @target: the destination of a direct branch, jump or call, with its mode bit. For a
 *	tail call, the address that the destination is read from, or 0. For an indirect
 *	jump, one of its cases, or 0 to assume that a case follows the jump.
 * @clobbers: registers that hold unknown values once @ops are done
 * @len: bytes to the next instruction
 * @flow: an enum unwind_flow
 * @reg: for a return or a tail call, the register with the return address. A return reads
 *	it before @ops, unless it has %UNWIND_INSN_LOADS_RA; a tail call reads it after
 *	them. %UNWIND_REG_NONE means that the address is popped from the stack after @ops,
 *	as on x86.
 * @flags: UNWIND_INSN_*
 * @nr_ops: entries in @ops
 * @ops: what it does to registers and memory, in order
 *
 * A branch and its delay slot are one instruction. Every register written must
 * be in @ops or @clobbers, except that a call need not list
 * &unwind_isa.call_clobbers. Only whole registers are loaded and stored:
 * describe any other load as a clobber, and leave out any other store.
 */
struct unwind_insn {
	unsigned long target;
	u32 clobbers;
	u8 flow;
	u8 reg;
	u8 flags;
	u8 nr_ops;
	u8 len;
	struct unwind_op ops[UNWIND_MAX_OPS];
};

/**
 * struct unwind_isa - an instruction set with its calling convention
 * @decode: describe the instruction at @pc. All of @insn but @len and @ops is
 *	zero on entry. Returns false if the text cannot be read.
 * @skim: optional, for speed. Skip the instructions from @pc that only change registers
 *	other than sp, and set @clobbers to those registers. Returns the address after
 *	them, or @stop if that comes first. It stays within the window of @text.
 * @follows_call: whether the instruction that ends at @ra is a call. If it is
 *	a direct one, its destination goes to @callee, else 0.
 * @find_prologue: optional. Scan back from @pc, no further than @limit, for what looks
 *	like the start of a prologue, where sp and the return address are as on entry.
 *	Returns 0 for none. This is only a hint: the engine follows the code from there.
 * @switches_stack: optional. Whether sp was loaded just before @pc, with only
 *	straight-line code and calls between. The caller's frame is then on another stack.
 * @call_rule: optional. The rule at every call, where the ABI fixes one, as
 *	with a back chain.
 * @breaks_call_rule: with @call_rule; whether the call that ends at @ra may be
 *	an exception to it, so that the code must be followed after all.
 * @wide: optional. A slower variant that tracks every register and assumes that a call
 *	changes none, for assembly that keeps its caller's sp in any register. In that
 *	variant, @wide points to itself.
 * @c_isa: if this is a language runtime's isa, that of the C code which calls it
 * @addr_mask: the bits of a register that make an address
 * @tracked: registers worth following through loads, stores and constants;
 *	operations on others count as clobbers
 * @call_clobbers: registers that a callee may change
 * @saves_ra_first: no prologue sets a frame pointer before it has saved the return address
 * @word_size: bytes in a saved register
 * @stack_align: sp is a multiple of this at every call
 * @sp: number of the stack pointer
 * @ra: number of the register that a call leaves the return address in, or
 *	%UNWIND_REG_NONE if a call pushes it
 * @fp: callee-saved registers that a frame may be found through, padded with
 *	%UNWIND_REG_NONE
 * @record_ra: offset of the return address in a frame record, or 0 if the ABI has no
 *	records. They are found by the back chain, or else by the first of @fp.
 * @record_bias: offset in a record that the frame pointer points at
 * @go_reg: where Go keeps the address of the running goroutine; or 0 if that is not known
 * @go_min_frame: with a link register, the size of Go's smallest frame
 * @grain_bits: log2 of the size of the smallest instruction
 *
 * Register numbers are the decoder's own, and below %UNWIND_NR_REGS.
 */
struct unwind_isa {
	bool (*decode)(const struct unwind_isa *isa, struct unwind_text *text,
		       unsigned long pc, struct unwind_insn *insn);
	unsigned long (*skim)(struct unwind_text *text, unsigned long pc,
			      unsigned long stop, u32 *clobbers);
	bool (*follows_call)(const struct unwind_isa *isa,
			     struct unwind_text *text, unsigned long ra,
			     unsigned long *callee);
	unsigned long (*find_prologue)(const struct unwind_isa *isa,
				       struct unwind_text *text,
				       unsigned long pc, unsigned long limit);
	bool (*switches_stack)(const struct unwind_isa *isa,
			       struct unwind_text *text, unsigned long pc);
	const struct unwind_rule *call_rule;
	bool (*breaks_call_rule)(const struct unwind_isa *isa,
				 struct unwind_text *text, unsigned long ra);
	const struct unwind_isa *wide;
	const struct unwind_isa *c_isa;
	unsigned long addr_mask;
	u32 tracked;
	u32 call_clobbers;
	bool saves_ra_first;
	u8 word_size;
	u8 stack_align;
	u8 sp;
	u8 ra;
	u8 fp[UNWIND_NR_FP];
	u8 record_ra;
	u8 record_bias;
	u8 go_reg;
	u8 go_min_frame;
	u8 grain_bits;
};

static inline bool unwind_isa_is_wide(const struct unwind_isa *isa)
{
	return isa->wide == isa;
}

static __always_inline void unwind_insn_clear(struct unwind_insn *insn)
{
	insn->target = 0;
	insn->clobbers = 0;
	insn->flow = UNWIND_FLOW_NEXT;
	insn->reg = 0;
	insn->flags = 0;
	insn->nr_ops = 0;
}

static __always_inline bool unwind_decode(const struct unwind_isa *isa,
					  struct unwind_text *text,
					  unsigned long pc,
					  struct unwind_insn *insn)
{
	unwind_insn_clear(insn);
	return isa->decode(isa, text, pc, insn);
}

static inline void unwind_insn_add(struct unwind_insn *insn,
				   enum unwind_op_kind kind, unsigned int reg,
				   unsigned int base, s32 imm)
{
	struct unwind_op *op = &insn->ops[insn->nr_ops++];

	op->kind = kind;
	op->reg = reg;
	op->base = base;
	op->imm = imm;
}

static inline void unwind_insn_clobber(struct unwind_insn *insn,
				       unsigned int reg)
{
	insn->clobbers |= 1U << reg;
}

#endif /* _UNWIND_INSN_H */
