// SPDX-License-Identifier: GPL-2.0
/*
 * Instructions whose meaning to the unwinder shows only in the code around
 * them.
 */
#include <linux/minmax.h>

#include "decode.h"

/* How far to look, in instructions. */
#define SCAN_FOR_MFLR		96
#define SCAN_BLOCK		32
#define SCAN_VDSO_ENTRY		12
#define SCAN_FOR_PROLOGUE	512UL

#define FIRST_SAVED_REG		14
#define SYSCALL_EXIT		1
#define MAX_CASE_OFFSET		0x80000
#define MAX_CASES		6

#define MFLR_R0			PPC_RAW_MFLR(0)
#define MFCR_R0			0x7c000026

#define for_each_insn_before(at, pc, count)				\
	for (unsigned long at = (pc) - INSN_SIZE;			\
	     (pc) - at <= (count) * INSN_SIZE; at -= INSN_SIZE)

static u32 store_r0_in_lr_slot(const struct unwind_isa *isa)
{
	return raw_store(isa, 0, 1, lr_save_offset(isa));
}

/*
 * Does the store of r0 at @pc, to @offset from its base, save the return
 * address? The compiler also spills other values from r0.
 *
 * Return: false if the code before it cannot be read.
 */
bool unwind_ppc_saves_lr(const struct unwind_isa *isa, struct unwind_text *text,
			 unsigned long pc, s32 offset, bool *saves)
{
	u32 inst;

	*saves = false;
	for_each_insn_before(at, pc, SCAN_FOR_MFLR) {
		if (!unwind_text_u32(text, at, &inst))
			return false;
		text->work += at % 16 == 0;

		if (inst == MFLR_R0 ||
		    (pushes_fixed_frame(isa, inst) &&
		     offset + word_offset(inst) == lr_save_offset(isa))) {
			*saves = true;
			break;
		}
		if (!inst || unwind_ppc_writes(inst) & BIT(0))
			break;
	}
	return true;
}

/*
 * The size of the register that @inst moves, if it could be part of a helper.
 * Loads from below r1 are left out: they end ordinary functions too.
 */
static int helper_move_size(const struct unwind_isa *isa, u32 inst)
{
	bool store = is_word_access(inst, raw_store(isa, 0, 0, 0));
	bool load = is_word_access(inst, raw_load(isa, 0, 0, 0));
	unsigned int base = get_ra(inst), reg = get_rt(inst);
	int size = store || load ? isa->word_size : sizeof(u64);

	store |= get_op(inst) == OP_STFD;
	load |= get_op(inst) == OP_LFD;

	if (!(store && base == 1) &&
	    !((store || load) && base == (is_64(isa) ? 12 : 11)))
		return 0;
	if (reg < FIRST_SAVED_REG || (s16)inst != ((int)reg - 32) * size)
		return 0;
	return size;
}

/*
 * Is @pc in one of the ABI's out-of-line routines, such as _savegpr0_14, that
 * move each register up to 31 to or from its slot and then return?
 */
enum helper_kind unwind_ppc_helper_at(const struct unwind_isa *isa,
				      struct unwind_text *text,
				      unsigned long pc)
{
	unsigned int size, left;
	u32 inst;

	if (!unwind_text_u32(text, pc, &inst))
		return HELPER_UNREADABLE;

	if (inst == PPC_RAW_BLR()) {
		pc -= INSN_SIZE;
		inst = peek(text, pc);
	}
	if (inst == store_r0_in_lr_slot(isa)) {
		pc -= INSN_SIZE;
		inst = peek(text, pc);
	}

	size = helper_move_size(isa, inst);
	if (!size)
		return HELPER_NONE;

	left = 31 - get_rt(inst);
	pc += left * INSN_SIZE;
	if (peek(text, pc) != inst + left * (___PPC_RT(1) + size))
		return HELPER_NONE;

	inst = peek(text, pc + INSN_SIZE);
	if (inst == PPC_RAW_BLR())
		return HELPER_PLAIN;
	if (inst == store_r0_in_lr_slot(isa) &&
	    peek(text, pc + 2 * INSN_SIZE) == PPC_RAW_BLR())
		return HELPER_SAVES_LR;
	return HELPER_NONE;
}

/* The helper that the instruction at @call calls, if any. */
enum helper_kind unwind_ppc_helper_called(const struct unwind_isa *isa,
					  struct unwind_text *text,
					  unsigned long call)
{
	u32 inst = peek(text, call);
	u32 next;

	if (get_op(inst) != OP_B || !is_call(inst))
		return HELPER_NONE;

	/* A call with room to restore the TOC pointer is to a real function. */
	next = peek(text, call + INSN_SIZE);
	if (is_64(isa) && (next == PPC_RAW_NOP() ||
			   same_but_for_offset(next, PPC_RAW_LD(2, 1, 0))))
		return HELPER_NONE;

	return unwind_ppc_helper_at(isa, text, direct_target(isa, call, inst));
}

/* Is the call at @call a profiler's, made before the prologue? */
enum mcount_kind unwind_ppc_mcount_call(const struct unwind_isa *isa,
					struct unwind_text *text,
					unsigned long call)
{
	u32 inst = peek(text, call - INSN_SIZE);

	if (inst == MFLR_R0)
		return MCOUNT_LR_IN_R0;
	if (inst == store_r0_in_lr_slot(isa) &&
	    peek(text, call - 2 * INSN_SIZE) == MFLR_R0)
		return MCOUNT_LR_SAVED;
	return MCOUNT_NONE;
}

/*
 * A function may call the vDSO without a frame, and then reads the error flag
 * from CR. The vDSO's entry points make up for that: they push a frame on their
 * caller's behalf, save LR in it, and push their own. The linker's stub for
 * __tls_get_addr() has no frame either, and returns without a pop. And the
 * kernel's calls on an interrupt stack, after which r1 is reloaded, link back to
 * the sp of a function that may have a frame or not.
 */
bool unwind_ppc_odd_call(const struct unwind_isa *isa,
			 struct unwind_text *text, unsigned long ra)
{
	unsigned long call = ra - INSN_SIZE;
	u32 next = peek(text, ra);

	/* The 32-bit _dl_runtime_resolve() keeps LR in its own frame. */
	if (!is_64(isa) && next == PPC_RAW_MTCTR(3))
		return true;
	if (next == raw_load(isa, 1, 1, 0))
		return true;
	if (next == MFCR_R0)
		return peek(text, call) == PPC_RAW_BCTRL();
	if (same_but_for_offset(next, PPC_RAW_LD(2, 1, 0)))
		return get_op(peek(text, ra + INSN_SIZE)) == OP_LD &&
		       (peek(text, ra + 2 * INSN_SIZE) & ~RT_MASK) == PPC_RAW_MTLR(0) &&
		       peek(text, ra + 3 * INSN_SIZE) == PPC_RAW_BLR();
	if (!same_but_for_offset(next, raw_load(isa, 0, 1, 0)))
		return false;

	for_each_insn_before(at, call, SCAN_VDSO_ENTRY) {
		u32 inst = peek(text, at);

		if (pushes_fixed_frame(isa, inst))
			return peek(text, at - INSN_SIZE) == MFLR_R0 &&
			       peek(text, at - 2 * INSN_SIZE) == inst;
	}
	return false;
}

/*
 * In clone(), the child calls the thread's function on a new stack and exits.
 * That path says nothing about the parent's frame.
 */
bool unwind_ppc_call_starts_thread(struct unwind_text *text, unsigned long call)
{
	unsigned long next = call + INSN_SIZE;

	if (peek(text, call) != PPC_RAW_BCTRL())
		return false;
	if (same_but_for_offset(peek(text, next), PPC_RAW_LD(2, 1, 0)))
		next += INSN_SIZE;
	return peek(text, next) == PPC_RAW_LI(0, SYSCALL_EXIT) &&
	       peek(text, next + INSN_SIZE) == PPC_RAW_SC();
}

/* What the straight-line code that leads to a bctr does. */
struct bctr_block {
	/* The target of the conditional branch just before it. */
	unsigned long bypass;
	u32 writes;
	u8 ctr_source;
	bool loads_offset;
	bool pops_frame;
};

static void scan_block(const struct unwind_isa *isa, struct unwind_text *text,
		       unsigned long bctr, struct bctr_block *block)
{
	for_each_insn_before(at, bctr, SCAN_BLOCK) {
		u32 inst = peek(text, at);

		text->work += at % 8 == 0;
		if (!inst || is_branch(inst)) {
			if (get_op(inst) == OP_BC && !(inst & BRANCH_LINKS))
				block->bypass = direct_target(isa, at, inst);
			return;
		}

		block->writes |= unwind_ppc_writes(inst);
		/* A save of LR changes where the return address is, too. */
		if (same_but_for_offset(inst, raw_store(isa, 0, 1, 0)))
			block->writes |= BIT(UNWIND_PPC_LR);

		if ((inst & ~RT_MASK) == PPC_RAW_MTCTR(0) &&
		    block->ctr_source == UNWIND_REG_NONE)
			block->ctr_source = get_rs(inst);
		else if (get_op(inst) == OP_31 && get_xop(inst) == OP_31_XOP_LWAX)
			block->loads_offset = true;
		else if ((inst & ~IMM_MASK) == PPC_RAW_ADDI(1, 1, 0))
			block->pops_frame = (s16)inst > 0;
	}
}

/* GCC puts a 64-bit switch's table of offsets right after the bctr. */
static unsigned long first_case(struct unwind_text *text, unsigned long table)
{
	s32 offset = peek(text, table);

	if (!offset || offset % INSN_SIZE || offset < -MAX_CASE_OFFSET ||
	    offset > MAX_CASE_OFFSET)
		return 0;
	return table + offset;
}

/* No instruction looks like such an entry. */
static bool is_forward_case(struct unwind_text *text, unsigned long entry)
{
	return first_case(text, entry) > entry;
}

/*
 * One case may only lead back to its switch. So the first few entries of a table
 * are read as branches to their cases. Any other word of this kind is data.
 */
void unwind_ppc_decode_table(struct unwind_text *text, unsigned long pc,
			     struct unwind_insn *insn)
{
	unsigned long table = pc;
	int left = MAX_CASES;

	insn->flow = UNWIND_FLOW_STOP;
	for (; left-- && is_forward_case(text, table); table -= INSN_SIZE) {
		if (peek(text, table - INSN_SIZE) != PPC_RAW_BCTR())
			continue;
		insn->target = table + peek(text, pc);
		insn->flow = left && is_forward_case(text, pc + INSN_SIZE) ?
			     UNWIND_FLOW_BRANCH : UNWIND_FLOW_JUMP;
		return;
	}
}

/* ELFv2 wants a callee's address in r12, and PLT stubs of any ABI comply. */
static bool jumps_to_function(const struct unwind_isa *isa,
			      struct unwind_text *text, unsigned long bctr,
			      const struct bctr_block *block)
{
	if (is_64(isa))
		return block->ctr_source == 12 && !block->loads_offset;
	/* The linker's stub for lazy binding gives the resolver an index in r11. */
	if (peek(text, bctr - INSN_SIZE) == PPC_RAW_ADD(11, 0, 11))
		return peek(text, bctr - 2 * INSN_SIZE) == PPC_RAW_ADD(0, 11, 11);
	return peek(text, bctr - INSN_SIZE) == PPC_RAW_MTCTR(11) &&
	       (peek(text, bctr - 2 * INSN_SIZE) & 0xffe00000) ==
	       PPC_RAW_LWZ(11, 0, 0);
}

/*
 * Where a bctr goes is not known, but any place with the same frame will do:
 * a case of the switch, or the target of the range check before it.
 */
void unwind_ppc_decode_bctr(const struct unwind_isa *isa,
			    struct unwind_text *text, unsigned long pc,
			    struct unwind_insn *insn)
{
	const u32 frame_regs = BIT(0) | BIT(UNWIND_PPC_SP) | BIT(UNWIND_PPC_LR);
	struct bctr_block block = { .ctr_source = UNWIND_REG_NONE };

	scan_block(isa, text, pc, &block);
	if (block.loads_offset && is_forward_case(text, pc + INSN_SIZE))
		return;
	if (block.loads_offset)
		insn->target = first_case(text, pc + INSN_SIZE);

	if (insn->target) {
		insn->flow = UNWIND_FLOW_JUMP;
	} else if (block.pops_frame || jumps_to_function(isa, text, pc, &block)) {
		insn->flow = UNWIND_FLOW_TAIL_CALL;
		insn->reg = UNWIND_PPC_LR;
	} else if (block.bypass && !(block.writes & frame_regs)) {
		insn->flow = UNWIND_FLOW_JUMP;
		insn->target = block.bypass;
	} else {
		insn->flow = UNWIND_FLOW_INDIRECT;
	}
}

static bool pushes_frame(const struct unwind_isa *isa, u32 inst)
{
	return pushes_fixed_frame(isa, inst) ||
	       (get_op(inst) == OP_31 && get_rs(inst) == 1 && get_ra(inst) == 1 &&
		(get_xop(inst) == OP_31_XOP_STDUX ||
		 get_xop(inst) == OP_31_XOP_STWUX));
}

/* The nearest push, or the mflr that goes before it. */
unsigned long unwind_ppc_find_prologue(const struct unwind_isa *isa,
				       struct unwind_text *text,
				       unsigned long pc, unsigned long limit)
{
	unsigned long count = min((pc - limit) / INSN_SIZE, SCAN_FOR_PROLOGUE);
	unsigned long push = 0;

	for_each_insn_before(at, pc, count) {
		u32 inst = peek(text, at);

		text->work += at % 16 == 0;
		/* A traceback table ends the function before this one. */
		if (!inst)
			return 0;
		if (pushes_frame(isa, inst)) {
			push = at;
			break;
		}
	}

	/* A replay cannot give the size of a frame that is not fixed. */
	if (!push || !pushes_fixed_frame(isa, peek(text, push)))
		return 0;

	for_each_insn_before(at, push, SCAN_BLOCK) {
		u32 inst = peek(text, at);

		if (inst == MFLR_R0)
			return at;
		if (!inst || (is_branch(inst) && always_taken(inst) &&
			      !is_call(inst)))
			break;
	}
	return push;
}
