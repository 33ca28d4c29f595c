// SPDX-License-Identifier: GPL-2.0
/*
 * The effects of one Power ISA instruction, from its own bits. abi.c adds what
 * depends on the code around it.
 */
#include "decode_writes.h"

#define TRAP_ALWAYS	31

static bool is_gpr(unsigned int reg)
{
	return GPRS & BIT(reg);
}

/* As a base, r0 reads as zero. */
static bool is_base(unsigned int reg)
{
	return reg && is_gpr(reg);
}

static void decode_load(u32 inst, struct unwind_insn *insn)
{
	unsigned int rt = get_rt(inst), ra = get_ra(inst);

	if (is_gpr(rt) && is_base(ra))
		set_reg(insn, UNWIND_OP_LOAD, rt, ra, word_offset(inst));
}

static void decode_store(u32 inst, bool update, struct unwind_insn *insn)
{
	unsigned int rs = get_rs(inst), ra = get_ra(inst);

	if (!is_gpr(rs) || !is_base(ra))
		return;
	unwind_insn_add(insn, UNWIND_OP_STORE, rs, ra, word_offset(inst));
	if (update)
		set_reg(insn, UNWIND_OP_ADD_IMM, ra, ra, word_offset(inst));
}

static void decode_add(u32 inst, s32 imm, struct unwind_insn *insn)
{
	unsigned int rt = get_rt(inst), ra = get_ra(inst);

	if (is_gpr(rt) && is_base(ra))
		set_reg(insn, UNWIND_OP_ADD_IMM, rt, ra, imm);
}

static void decode_op31(u32 inst, struct unwind_insn *insn)
{
	unsigned int rt = get_rt(inst), ra = get_ra(inst);

	switch (get_xop(inst)) {
	case OP_31_XOP_OR:
		if (rt == get_rb(inst) && is_gpr(rt) && is_gpr(ra))
			copy_reg(insn, ra, rt);
		break;
	case OP_31_XOP_MFSPR:
		if (inst == PPC_RAW_MFLR(rt) && is_gpr(rt))
			copy_reg(insn, rt, LR);
		break;
	case OP_31_XOP_MTSPR:
		if (inst == PPC_RAW_MTLR(rt) && is_gpr(rt))
			copy_reg(insn, LR, rt);
		break;
	case OP_31_XOP_TRAP:
	case OP_31_XOP_TRAP_64:
		if (rt == TRAP_ALWAYS)
			insn->flow = UNWIND_FLOW_STOP;
		break;
	}
}

static void decode_branch(const struct unwind_isa *isa, unsigned long pc, u32 inst,
			  struct unwind_insn *insn)
{
	bool always = always_taken(inst);

	insn->target = direct_target(isa, pc, inst);
	if (is_call(inst)) {
		insn->flow = UNWIND_FLOW_CALL;
	} else if (get_op(inst) != OP_19) {
		insn->flow = always ? UNWIND_FLOW_JUMP : UNWIND_FLOW_BRANCH;
		if (inst & BRANCH_LINKS)
			unwind_insn_clobber(insn, LR);
	} else if (get_xop(inst) == OP_19_XOP_BCLR) {
		insn->flow = always ? UNWIND_FLOW_RETURN : UNWIND_FLOW_COND_RETURN;
		insn->reg = LR;
	} else if (always) {
		insn->flow = UNWIND_FLOW_INDIRECT;
	}
}

static bool returns_from_interrupt(u32 inst)
{
	return (get_xop(inst) & 31) == OP_19_XOP_RFID &&
	       get_xop(inst) < OP_19_XOP_STOP;
}

/* Decode @inst, which is at @pc. If it is a prefix, use unwind_ppc_decode_prefixed(). */
void unwind_ppc_decode(const struct unwind_isa *isa, unsigned long pc, u32 inst,
		       struct unwind_insn *insn)
{
	insn->len = INSN_SIZE;
	insn->clobbers = clobbers_of(inst);

	switch (get_op(inst)) {
	case 0:
		insn->flow = UNWIND_FLOW_STOP;
		break;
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
		decode_branch(isa, pc, inst, insn);
		break;
	case OP_31:
		decode_op31(inst, insn);
		break;
	case OP_LWZ:
	case OP_LD:
		if (is_word_access(inst, raw_load(isa, 0, 0, 0)))
			decode_load(inst, insn);
		break;
	case OP_STW:
	case OP_STWU:
	case OP_STD:
		if (is_word_access(inst, raw_store(isa, 0, 0, 0)))
			decode_store(inst, false, insn);
		else if (is_word_access(inst, raw_store_update(isa, 0, 0, 0)))
			decode_store(inst, true, insn);
		break;
	}
}

/* Of the prefixed instructions, paddi and the integer loads write a GPR. */
void unwind_ppc_decode_prefixed(u32 suffix, struct unwind_insn *insn)
{
	const u64 writes_rt = BIT_ULL(OP_ADDI) | BIT_ULL(OP_LWZ) |
			      BIT_ULL(OP_LBZ) | BIT_ULL(OP_LHZ) |
			      BIT_ULL(OP_LHA) | BIT_ULL(OP_LHZU) |
			      BIT_ULL(OP_LQ) | BIT_ULL(get_op(PPC_INST_PLD));

	insn->len = 2 * INSN_SIZE;
	if (writes_rt & BIT_ULL(get_op(suffix)))
		insn->clobbers = BIT(get_rt(suffix)) & GPRS;
}
