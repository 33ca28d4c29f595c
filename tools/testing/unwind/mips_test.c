// SPDX-License-Identifier: GPL-2.0
/*
 * The MIPS32/64 decoder with the follower: the rule at an instruction.
 */
#include "mips_asm.h"

#define NO_RULE		-1
#define IN_REGISTER	-2

/* The code starts at index 1: a scan cannot tell a prologue at 0 from none. */
#define CODE(...)	static const u32 code[] = { BREAK, __VA_ARGS__, BREAK }

static struct unwind_rule rule;

/* Return: the size of the frame, or NO_RULE. */
static long frame(const u32 *code, unsigned int size, enum mips_unwind_abi abi,
		  unsigned int features, unsigned int index, bool interrupted)
{
	struct mips_unwind_isa isa;

	mips_unwind_isa_init(&isa, abi, features);
	if (harness_rule(&isa.isa, code, size, ADDRESS(index), interrupted, &rule))
		return NO_RULE;
	return rule.cfa_offset;
}

#define FRAME_ON(abi, features, i) frame(code, sizeof(code), abi, features, i, true)
#define FRAME_AT(i)	FRAME_ON(MIPS_UNWIND_O32, 0, i)
#define FRAME_AFTER_CALL(i) frame(code, sizeof(code), MIPS_UNWIND_O32, 0, i, false)

/* Return: the offset of the last rule's slot from the caller's sp. */
static long slot(struct unwind_loc loc)
{
	if (loc.from < UNWIND_NR_REGS)
		return IN_REGISTER;
	return loc.from == UNWIND_FROM_CFA_SLOT ? loc.slot * UNWIND_SLOT_UNIT :
						  NO_RULE;
}

TEST(every_instruction_of_a_function)
{
	CODE(PROLOGUE(32), CALL, EPILOGUE(32));

	EXPECT_EQ(FRAME_AT(1), 0);
	EXPECT_EQ(rule.ra.from, RA);
	EXPECT_EQ(FRAME_AT(2), 32);
	EXPECT_EQ(rule.ra.from, RA);
	EXPECT_EQ(FRAME_AT(4), 32);
	EXPECT_EQ(slot(rule.ra), -4);
	EXPECT_EQ(FRAME_AFTER_CALL(6), 32);
	EXPECT_EQ(slot(rule.ra), -4);
	EXPECT_EQ(FRAME_AT(8), 32);
	EXPECT_EQ(rule.ra.from, RA);
}

TEST(early_return_before_the_prologue)
{
	CODE(BEQZ(A0, 3), NOP, JR(RA), NOP, PROLOGUE(24), CALL, EPILOGUE(24));

	EXPECT_EQ(FRAME_AT(1), 0);
	EXPECT_EQ(FRAME_AFTER_CALL(10), 24);
}

TEST(leaf_with_a_switch_has_a_rule_while_it_sets_up_gp)
{
	CODE(PROLOGUE(32), CALL, EPILOGUE(32), LUI(GP, 1), ADDIU(GP, GP, 8), ADDU(GP, GP, T9),
	     LW(V1, 0, GP), JR(V1), NOP, JR(RA), NOP);
	unsigned int i;

	for (i = 10; i <= 13; i++) {
		EXPECT_EQ(FRAME_AT(i), 0);
		EXPECT_EQ(rule.ra.from, RA);
	}
}

TEST(noreturn_call_keeps_its_frame_before_a_function_sets_up_gp)
{
	CODE(PROLOGUE(32), CALL, LUI(GP, 1), ADDIU(GP, GP, 8), ADDU(GP, GP, T9), JR(RA), NOP);

	EXPECT_EQ(FRAME_AFTER_CALL(6), 32);
}

TEST(noreturn_call_does_not_take_the_next_frame)
{
	CODE(PROLOGUE(32), CALL, PROLOGUE(64), CALL, EPILOGUE(64));

	EXPECT_EQ(FRAME_AFTER_CALL(6), 32);
	EXPECT_EQ(FRAME_AT(2), 32);
	EXPECT_EQ(rule.ra.from, RA);
}

TEST(leaf_after_a_noreturn_call_does_not_take_its_frame)
{
	CODE(PROLOGUE(32), CALL, B(-1), NOP);

	EXPECT_EQ(FRAME_AT(6), NO_RULE);
}

TEST(start_code_has_no_rule)
{
	CODE(PROLOGUE(32), CALL, AND(SP, SP, AT), ADDIU(SP, SP, -32), CALL,
	     B(-1), NOP);

	EXPECT_EQ(FRAME_AFTER_CALL(10), NO_RULE);
}

TEST(alloca_goes_by_the_frame_pointer)
{
	CODE(ADDIU(SP, SP, -32), SW(FP, 24, SP), MOVE(FP, SP), SW(RA, 28, SP),
	     SW(S1, 20, SP), SUBU(SP, SP, A0), CALL, MOVE(SP, FP),
	     LW(FP, 24, SP), LW(S1, 20, SP), EPILOGUE(32));

	EXPECT_EQ(FRAME_AFTER_CALL(9), 32);
	EXPECT_EQ(rule.cfa.from, FP);
	EXPECT_EQ(slot(rule.fp[0]), -8);

	/* Neither is saved yet, and both come back through the other base. */
	EXPECT_EQ(FRAME_AT(4), 32);
	EXPECT_EQ(rule.ra.from, RA);
	EXPECT_EQ(rule.fp[1].from, S1);
}

TEST(constant_alloca_is_not_a_prologue)
{
	CODE(PROLOGUE(32), SW(FP, 24, SP), MOVE(FP, SP), CALL,
	     ADDIU(SP, SP, -512), CALL);

	EXPECT_EQ(FRAME_AFTER_CALL(11), 32);
	EXPECT_EQ(rule.cfa.from, FP);
}

TEST(large_frame)
{
	CODE(PROLOGUE(32752), LUI(V1, 1), ORI(V1, V1, 16), SUBU(SP, SP, V1), CALL,
	     LUI(T0, 1), ORI(T0, T0, 16), ADDU(SP, SP, T0), EPILOGUE(32752));

	EXPECT_EQ(FRAME_AFTER_CALL(9), 32752 + 65552);
	EXPECT_EQ(slot(rule.ra), -4);
	/* Half of the constant is in a register that a rule cannot use. */
	EXPECT_EQ(FRAME_AT(5), 32752);
}

TEST(tail_call_is_a_return)
{
	CODE(PROLOGUE(40), CALL, LW(RA, 36, SP), JR(T9), ADDIU(SP, SP, 40));

	EXPECT_EQ(FRAME_AFTER_CALL(6), 40);
}

TEST(switch_is_not_a_return)
{
	CODE(PROLOGUE(40), CALL, JR(V0), NOP, EPILOGUE(40));

	EXPECT_EQ(FRAME_AT(6), 40);
	EXPECT_EQ(slot(rule.ra), -4);
}

TEST(interpreter_returns_from_a_later_case)
{
	CODE(PROLOGUE(40), JR(V0), NOP, B(-3), NOP, B(-5), NOP, EPILOGUE(40));

	EXPECT_EQ(FRAME_AT(6), 40);
}

TEST(switch_after_a_tail_call_is_not_another)
{
	CODE(LW(RA, 60, SP), B(1), ADDIU(SP, SP, 64), PROLOGUE(40), JR(V0), NOP);

	EXPECT_EQ(FRAME_AT(1), NO_RULE);
}

TEST(likely_slot_runs_only_if_taken)
{
	CODE(BEQZL(A0, 3), ADDIU(SP, SP, 8), JR(RA), ADDIU(SP, SP, 8), BREAK);

	EXPECT_EQ(FRAME_AT(1), 8);
}

TEST(lazy_binding_stub_returns_through_t7)
{
	CODE(MOVE(T7, RA), JALR(T9), NOP);

	EXPECT_EQ(FRAME_AT(1), 0);
	EXPECT_EQ(rule.ra.from, RA);
	EXPECT_EQ(FRAME_AT(2), 0);
	EXPECT_EQ(rule.ra.from, T7);
}

TEST(finding_the_pc_is_not_a_call)
{
	CODE(MOVE(V0, RA), BAL(1), NOP, MOVE(RA, V0), JR(RA), NOP);

	EXPECT_EQ(FRAME_AT(1), 0);
	EXPECT_EQ(FRAME_AT(4), 0);
	EXPECT_EQ(rule.ra.from, V0);
}

TEST(n32_saves_whole_registers)
{
	CODE(LD(RA, 8, SP), LW(FP, 0, SP), JR(RA), ADDIU(SP, SP, 16));

	EXPECT_EQ(FRAME_ON(MIPS_UNWIND_N32, 0, 1), 16);
	EXPECT_EQ(slot(rule.ra), -8);
	EXPECT_EQ(rule.fp[0].from, UNWIND_FROM_NOWHERE);
	EXPECT_EQ(FRAME_ON(MIPS_UNWIND_O32, 0, 1), NO_RULE);
}

TEST(r6_compact_branches_have_no_slot)
{
	CODE(BALC(100), BC(1), ADDIU(SP, SP, 8), LD(RA, 8, SP),
	     DADDIU(SP, SP, 16), JRC(RA), ADDIU(SP, SP, 8));

	EXPECT_EQ(FRAME_ON(MIPS_UNWIND_N64, MIPS_UNWIND_R6, 1), 16);
	EXPECT_EQ(FRAME_ON(MIPS_UNWIND_N64, 0, 1), NO_RULE);
}

TEST(octeon_bbit_is_a_branch)
{
	CODE(BBIT0(A0, 2), DADDIU(SP, SP, 16), BREAK, JR(RA), NOP);

	EXPECT_EQ(FRAME_ON(MIPS_UNWIND_N64, MIPS_UNWIND_OCTEON, 1), 16);
	EXPECT_EQ(FRAME_ON(MIPS_UNWIND_N64, 0, 1), NO_RULE);
}

TEST(unknown_change_of_sp_gives_no_rule)
{
	CODE(LW(SP, 4, A0), LW(RA, 0, A0), JR(RA), NOP);

	EXPECT_EQ(FRAME_AT(1), NO_RULE);
}

TEST(floating_point_stubs_of_mips16_code)
{
	CODE(PROLOGUE(32), CALL, EPILOGUE(32), MOVE(18, RA), JALR(2), MOVE(T9, 2), JR(18), NOP,
	     JR(2), MOVE(T9, 2));

	/* Neither has the frame of the function before it. */
	EXPECT_EQ(FRAME_AFTER_CALL(13), 0);
	EXPECT_EQ(rule.ra.from, 18);
	EXPECT_EQ(FRAME_AT(15), 0);
	EXPECT_EQ(rule.ra.from, RA);
}

TEST(short_cut_decodes_transfers_as_the_decoder_does)
{
	static const u32 before[] = { NOP, MOVE(AT, RA), MOVE(T7, RA) };
	static const u32 slots[] = {
		NOP, ADDIU(SP, SP, -8), LW(RA, 4, SP), MOVE(S1, A0), SW(A0, 16, SP), B(1),
	};
	static const u32 transfers[] = {
		B(-3), BEQZ(A0, 5), I_TYPE(0x05, A0, A0, 2), BAL(1), BAL(9), JALR(T9), JALR(V0),
		JR(RA), 0x0c001234,
	};
	struct unwind_insn quick, slow;
	struct mips_unwind_isa isa;
	struct unwind_isa *mips = &isa.isa;
	struct unwind_text text;
	u32 code[4];
	struct unwind_region region = { HARNESS_TEXT, sizeof(code), code };
	struct unwind_reader reader = { &region, 1 };
	unsigned int i;

	for (i = 0; i < 2 * ARRAY_SIZE(before) * ARRAY_SIZE(slots) * ARRAY_SIZE(transfers); i++) {
		code[i % 2] = before[i / 2 % ARRAY_SIZE(before)];
		code[!(i % 2)] = NOP;
		code[3] = slots[i / 2 / ARRAY_SIZE(before) % ARRAY_SIZE(slots)];
		code[2] = transfers[i / 2 / ARRAY_SIZE(before) / ARRAY_SIZE(slots)];

		mips_unwind_isa_init(&isa, MIPS_UNWIND_O32, 0);
		unwind_text_init(&text, &reader);
		EXPECT(unwind_text_has(&text, ADDRESS(0), 4));
		EXPECT(unwind_decode(mips, &text, ADDRESS(2), &quick));
		mips->skim = NULL;
		EXPECT(unwind_decode(mips, &text, ADDRESS(2), &slow));

		EXPECT_EQ(quick.flow, slow.flow);
		EXPECT_EQ(quick.target, slow.target);
		EXPECT_EQ(quick.len, slow.len);
		/* A copy to s1 may be described, or be a clobber. */
		if (code[3] == MOVE(S1, A0) && quick.nr_ops != slow.nr_ops)
			EXPECT_EQ(quick.clobbers, 1U << S1);
		else
			EXPECT_EQ(quick.nr_ops, slow.nr_ops);
	}
}

#define GS_PAIR(op, rq, rt, offset) \
	((u32)(op) << 26 | SP << 21 | (rt) << 16 | (offset) / 16 << 6 | 0x20 | (rq))

TEST(loongson_saves_and_restores_registers_in_pairs)
{
	CODE(ADDIU(SP, SP, -48), GS_PAIR(0x3a, RA, FP, 32), CALL,
	     GS_PAIR(0x32, RA, FP, 32), JR(RA), ADDIU(SP, SP, 48));

	for (int i = 2; i <= 5; i += 3) {
		EXPECT_EQ(FRAME_ON(MIPS_UNWIND_N64, MIPS_UNWIND_LOONGSON, i), 48);
		EXPECT_EQ(slot(rule.ra), i == 2 ? IN_REGISTER : -8);
		EXPECT_EQ(slot(rule.fp[0]), i == 2 ? IN_REGISTER : -16);
	}
}
