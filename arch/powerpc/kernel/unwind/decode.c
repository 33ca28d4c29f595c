// SPDX-License-Identifier: GPL-2.0
/*
 * The code unwinder's decoder for the Power ISA.
 *
 *			|      ...       |
 *			|  LR save slot  |  this function's return address
 *	caller's sp ->	|   back chain   | <-.
 *			|      ...       |   |
 *	sp ->		|   back chain   | --'
 *
 * At a call the ABI has both links in place, so only an interrupted function
 * is ever decoded: to learn whether it has pushed its frame, and whether the
 * return address is in LR, in a GPR or in the slot.
 */
#include "decode.h"

#define TRAP_ALWAYS	31

/*
 * Stands for a size that is in a register. Such a frame is popped through the
 * back chain; if it is not, the sp that results is too low to be believed.
 */
#define BIG_FRAME	0x400000

/* The reader takes out a probe's trap, but a kprobe may be optimised to a branch. */
static bool could_be_probe(const struct unwind_text *text, u32 inst)
{
	return get_op(inst) == OP_B && !(inst & BRANCH_LINKS) && !text->reader->user;
}

static noinline u32 under_probe(struct unwind_text *text, unsigned long addr,
				u32 inst)
{
	u32 original[2];

	text->work++;
	if (!unwind_read_probed(text->reader, addr, original, sizeof(original)))
		return inst;
	return original[0];
}

static __always_inline bool fetch(struct unwind_text *text, unsigned long addr,
				  u32 *inst)
{
	if (!unwind_text_u32(text, addr, inst))
		return false;
	if (unlikely(could_be_probe(text, *inst)))
		*inst = under_probe(text, addr, *inst);
	return true;
}

u32 unwind_ppc_peek(struct unwind_text *text, unsigned long addr)
{
	u32 inst;

	return fetch(text, addr, &inst) ? inst : 0;
}

static bool is_gpr(unsigned int reg)
{
	return GPRS & BIT(reg);
}

/* As a base, r0 reads as zero. */
static bool is_base(unsigned int reg)
{
	return reg && is_gpr(reg);
}

/* Add an operation that says exactly what becomes of @reg. */
static void define(struct unwind_insn *insn, enum unwind_op_kind kind,
		   unsigned int reg, unsigned int base, s32 imm)
{
	unwind_insn_add(insn, kind, reg, base, imm);
	insn->clobbers &= ~BIT(reg);
}

static void copy(struct unwind_insn *insn, unsigned int to, unsigned int from)
{
	define(insn, UNWIND_OP_ADD_IMM, to, from, 0);
}

/* The store is of LR, so that the engine takes note of it. */
static void save_lr(struct unwind_insn *insn, unsigned int reg,
		    unsigned int base, s32 offset)
{
	copy(insn, LR, reg);
	unwind_insn_add(insn, UNWIND_OP_STORE, LR, base, offset);
}

/*
 * A save after the push is at sp plus the frame size. The next call looks for it
 * through the back chain, and the epilogue may through r31. From between the
 * push and the save those addresses cannot be compared, so store it at each.
 */
static void alias_lr_save(const struct unwind_isa *isa, s32 offset,
			  struct unwind_insn *insn)
{
	unwind_insn_add(insn, UNWIND_OP_STORE, LR, FP, offset);
	copy(insn, SCRATCH, SP);
	unwind_insn_add(insn, UNWIND_OP_LOAD, SP, SP, 0);
	unwind_insn_add(insn, UNWIND_OP_STORE, SP, SCRATCH, 0);
	unwind_insn_add(insn, UNWIND_OP_STORE, LR, SP, lr_save_offset(isa));
	copy(insn, SP, SCRATCH);
}

static bool could_be_lr_slot(const struct unwind_isa *isa, unsigned int base,
			     s32 offset)
{
	if (base == SP || base == FP)
		return offset > 0;
	/* A large frame keeps the caller's sp in r11 or r12 for its saves. */
	return (base == 11 || base == 12) && offset == lr_save_offset(isa);
}

static bool decode_store(const struct unwind_isa *isa, struct unwind_text *text,
			 unsigned long pc, u32 inst, struct unwind_insn *insn)
{
	unsigned int rs = get_rs(inst), ra = get_ra(inst);
	s32 offset = (s16)inst;
	bool saves = false;

	if (!is_gpr(rs) || !is_base(ra))
		return true;

	if (ra == SP && offset == lr_save_offset(isa)) {
		save_lr(insn, rs, SP, offset);
		return true;
	}

	if (could_be_lr_slot(isa, ra, offset)) {
		/* Only assembly code saves LR from another register than r0. */
		if (rs)
			saves = peek(text, pc - INSN_SIZE) == PPC_RAW_MFLR(rs);
		else if (!unwind_ppc_saves_lr(isa, text, pc, offset, &saves))
			return false;
	}

	if (saves) {
		save_lr(insn, rs, ra, offset);
		alias_lr_save(isa, offset, insn);
	} else {
		unwind_insn_add(insn, UNWIND_OP_STORE, rs, ra, offset);
	}
	return true;
}

static void push(struct unwind_insn *insn, unsigned int rs, unsigned int ra,
		 s32 offset)
{
	/* alloca() moves the back chain along, and only that is used here. */
	if (ra == SP && rs != SP) {
		insn->clobbers = 0;
		return;
	}

	if (is_gpr(rs) && is_base(ra)) {
		unwind_insn_add(insn, UNWIND_OP_STORE, rs, ra, offset);
		define(insn, UNWIND_OP_ADD_IMM, ra, ra, offset);
	}
}

static void decode_add(u32 inst, s32 imm, struct unwind_insn *insn)
{
	unsigned int rt = get_rt(inst), ra = get_ra(inst);

	if (is_gpr(rt) && is_base(ra))
		define(insn, UNWIND_OP_ADD_IMM, rt, ra, imm);
}

static void decode_op31(u32 inst, struct unwind_insn *insn)
{
	unsigned int rt = get_rt(inst), ra = get_ra(inst);

	switch (get_xop(inst)) {
	case OP_31_XOP_OR:
		if (rt == get_rb(inst) && is_gpr(rt) && is_gpr(ra))
			copy(insn, ra, rt);
		break;
	case OP_31_XOP_MFSPR:
		if (inst == PPC_RAW_MFLR(rt) && is_gpr(rt))
			copy(insn, rt, LR);
		break;
	case OP_31_XOP_MTSPR:
		if (inst == PPC_RAW_MTLR(rt) && is_gpr(rt))
			copy(insn, LR, rt);
		break;
	case OP_31_XOP_STWUX:
	case OP_31_XOP_STDUX:
		if (ra == SP)
			push(insn, rt, SP, -BIG_FRAME);
		break;
	case OP_31_XOP_TRAP:
	case OP_31_XOP_TRAP_64:
		if (rt == TRAP_ALWAYS)
			insn->flow = UNWIND_FLOW_STOP;
		break;
	}
}

/* Of the prefixed instructions, paddi and the integer loads write a GPR. */
static bool decode_prefixed(struct unwind_text *text, unsigned long pc,
			    struct unwind_insn *insn)
{
	const u64 writes_rt = BIT_ULL(OP_ADDI) | BIT_ULL(OP_LWZ) |
			      BIT_ULL(OP_LBZ) | BIT_ULL(OP_LHZ) |
			      BIT_ULL(OP_LHA) | BIT_ULL(OP_LHZU) |
			      BIT_ULL(OP_LQ) | BIT_ULL(get_op(PPC_INST_PLD));
	u32 suffix;

	if (!unwind_text_u32(text, pc + INSN_SIZE, &suffix))
		return false;

	insn->len = 2 * INSN_SIZE;
	if (writes_rt & BIT_ULL(get_op(suffix)))
		insn->clobbers = BIT(get_rt(suffix)) & GPRS;
	return true;
}

/* Not every bl is made with a frame, as the ABI would have it. */
static bool decode_call(const struct unwind_isa *isa, struct unwind_text *text,
			unsigned long pc, struct unwind_insn *insn)
{
	switch (unwind_ppc_helper_called(isa, text, pc)) {
	case HELPER_UNREADABLE:
		return false;
	case HELPER_SAVES_LR:
		save_lr(insn, 0, SP, lr_save_offset(isa));
		return true;
	case HELPER_PLAIN:
		unwind_insn_clobber(insn, LR);
		return true;
	case HELPER_NONE:
		break;
	}

	if (unwind_ppc_mcount_call(isa, text, pc))
		copy(insn, LR, 0);
	else if (unwind_ppc_call_starts_thread(text, pc))
		insn->flow = UNWIND_FLOW_STOP;
	else
		insn->flow = UNWIND_FLOW_CALL;
	return true;
}

static bool decode_branch(const struct unwind_isa *isa,
			  struct unwind_text *text, unsigned long pc, u32 inst,
			  struct unwind_insn *insn)
{
	bool always = always_taken(inst);

	insn->target = direct_target(isa, pc, inst);
	if (is_call(inst))
		return decode_call(isa, text, pc, insn);

	if (get_op(inst) != OP_19) {
		insn->flow = always ? UNWIND_FLOW_JUMP : UNWIND_FLOW_BRANCH;
		if (inst & BRANCH_LINKS)
			unwind_insn_clobber(insn, LR);
	} else if (get_xop(inst) == OP_19_XOP_BCLR) {
		insn->flow = always ? UNWIND_FLOW_RETURN :
				      UNWIND_FLOW_COND_RETURN;
		insn->reg = LR;
	} else if (always) {
		unwind_ppc_decode_bctr(isa, text, pc, insn);
	}
	return true;
}

static bool returns_from_interrupt(u32 inst)
{
	return (get_xop(inst) & 31) == OP_19_XOP_RFID &&
	       get_xop(inst) < OP_19_XOP_STOP;
}

static bool decode(const struct unwind_isa *isa, struct unwind_text *text,
		   unsigned long pc, struct unwind_insn *insn)
{
	u32 inst;

	if (!fetch(text, pc, &inst))
		return false;

	insn->len = INSN_SIZE;
	insn->clobbers = unwind_ppc_writes(inst);

	switch (get_op(inst)) {
	case 0:
		unwind_ppc_decode_table(text, pc, insn);
		break;
	case OP_PREFIX:
		return decode_prefixed(text, pc, insn);
	case OP_TRAP_64:
	case OP_TRAP:
		if (get_rt(inst) == TRAP_ALWAYS)
			insn->flow = UNWIND_FLOW_STOP;
		break;
	case OP_ADDI:
		decode_add(inst, (s16)inst, insn);
		break;
	case OP_ADDIS:
		decode_add(inst, (s32)(inst << 16), insn);
		break;
	case OP_19:
		if (returns_from_interrupt(inst))
			insn->flow = UNWIND_FLOW_STOP;
		if (!is_branch(inst))
			break;
		fallthrough;
	case OP_B:
	case OP_BC:
		return decode_branch(isa, text, pc, inst, insn);
	case OP_31:
		decode_op31(inst, insn);
		break;
	case OP_LWZ:
	case OP_LD:
		if (is_word_access(inst, raw_load(isa, 0, 0, 0)) &&
		    is_gpr(get_rt(inst)) && is_base(get_ra(inst)))
			define(insn, UNWIND_OP_LOAD, get_rt(inst), get_ra(inst),
			       word_offset(inst));
		break;
	case OP_STW:
	case OP_STWU:
	case OP_STD:
		if (is_word_access(inst, raw_store(isa, 0, 0, 0)))
			return decode_store(isa, text, pc, inst, insn);
		if (is_word_access(inst, raw_store_update(isa, 0, 0, 0)))
			push(insn, get_rs(inst), get_ra(inst), word_offset(inst));
		break;
	}
	return true;
}

bool unwind_ppc_follows_call(const struct unwind_isa *isa, struct unwind_text *text,
			     unsigned long ra, unsigned long *callee)
{
	u32 inst = peek(text, ra - INSN_SIZE);

	if (!is_call(inst))
		return false;
	*callee = direct_target(isa, ra - INSN_SIZE, inst);
	return true;
}

#define BACK_CHAIN_RULE(lr_offset) {					\
	.cfa = { UNWIND_FROM_SLOT | SP, 0 },				\
	.ra = { UNWIND_FROM_CFA_SLOT, (lr_offset) / UNWIND_SLOT_UNIT },	\
	.fp = { [0 ... UNWIND_NR_FP - 1] = { UNWIND_FROM_NOWHERE } },	\
}

static const struct unwind_rule back_chain_32 = BACK_CHAIN_RULE(LR_SAVE_32);
const struct unwind_rule unwind_ppc_back_chain_64 = BACK_CHAIN_RULE(LR_SAVE_64);

#define PPC_ISA(bytes, mask, lr_offset, rule) {				\
	.decode		= decode,					\
	.skim		= unwind_ppc_skim,				\
	.follows_call	= unwind_ppc_follows_call,			\
	.find_prologue	= unwind_ppc_find_prologue,			\
	.call_rule	= &(rule),					\
	.breaks_call_rule = unwind_ppc_odd_call,			\
	.addr_mask	= (mask),					\
	.tracked	= ~0U,						\
	.call_clobbers	= VOLATILE_GPRS | BIT(LR),			\
	.word_size	= (bytes),					\
	.record_ra	= (lr_offset),					\
	.stack_align	= 16,						\
	.grain_bits	= 2,						\
	.sp		= SP,						\
	.ra		= LR,						\
	.fp		= { FP,						\
			    [1 ... UNWIND_NR_FP - 1] = UNWIND_REG_NONE }, \
}

const struct unwind_isa unwind_isa_ppc32 = PPC_ISA(4, 0xffffffff, LR_SAVE_32, back_chain_32);
const struct unwind_isa unwind_isa_ppc64 = PPC_ISA(8, ~0UL, LR_SAVE_64, unwind_ppc_back_chain_64);
