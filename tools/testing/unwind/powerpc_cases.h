/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions for powerpc_test.c: instruction, frame size, return address.
 */
FUNCTION(leaf, ppc64,
	 { LI(3, 0),		0, IN_LR },
	 { BLR,			0, IN_LR })

FUNCTION(leaf_with_frame, ppc32,
	 { PUSH32(32),		0, IN_LR },
	 { LI(3, 0),		32, IN_LR },
	 { POP(32),		32, IN_LR },
	 { BLR,			0, IN_LR })

FUNCTION(save_before_push, ppc64,
	 { MFLR(0),		0, IN_LR },
	 { STD(0, 1, 16),	0, IN_LR | IN_R(0) },
	 { PUSH64(32),		0, IN_LR | IN_R(0) | IN_SLOT },
	 { BCTRL,		32, IN_LR | IN_SLOT },
	 { POP(32),		32, IN_SLOT },
	 { LD(0, 1, 16),	0, IN_SLOT },
	 { MTLR(0),		0, IN_SLOT | IN_R(0) },
	 { BLR,			0, IN_LR })

FUNCTION(save_after_push_and_get_pc, ppc32,
	 { PUSH32(32),		0, IN_LR },
	 { MFLR(0),		32, IN_LR },
	 { GET_PC,		32, IN_LR | IN_R(0) },
	 { MFLR(30),		32, IN_R(0) },
	 { STW(0, 1, 36),	32, IN_R(0) },
	 { BCTRL,		32, IN_SLOT },
	 { LWZ(0, 1, 36),	32, IN_SLOT },
	 { POP(32),		32, IN_R(0) },
	 { MTLR(0),		0, IN_R(0) },
	 { BLR,			0, IN_LR })

FUNCTION(spill_of_r0_is_no_save, ppc64,
	 { MFLR(0),		0, IN_LR },
	 { STD(0, 1, 16),	0, IN_LR | IN_R(0) },
	 { PUSH64(64),		0, IN_SLOT },
	 { LI(0, 7),		64, IN_SLOT },
	 { STD(0, 1, 32),	64, IN_SLOT },
	 { BCTRL,		64, IN_SLOT })

FUNCTION(shrink_wrapped, ppc64,
	 { PUSH64(48),		0, IN_LR },
	 { BNE(6),		48, IN_LR },
	 { MFLR(0),		48, IN_LR },
	 { STD(0, 1, 64),	48, IN_LR | IN_R(0) },
	 { BCTRL,		48, IN_SLOT },
	 { LD(0, 1, 64),	48, IN_SLOT },
	 { MTLR(0),		48, IN_SLOT | IN_R(0) },
	 { POP(48),		48, IN_LR },
	 { BLR,			0, IN_LR })

FUNCTION(spins_after_last_call, ppc64,
	 { MFLR(0),		0, IN_LR },
	 { STD(0, 1, 16),	0, IN_LR | IN_R(0) },
	 { PUSH64(32),		0, IN_SLOT },
	 { BCTRL,		32, IN_SLOT },
	 { NOP,			32, IN_SLOT, .stale_lr = 4 },
	 { B(-1),		32, IN_SLOT, .stale_lr = 4 })

FUNCTION(spinning_leaf_after_noreturn_call, ppc32,
	 { PUSH32(16),		SKIP },
	 { MFLR(0),		SKIP },
	 { STW(0, 1, 20),	SKIP },
	 { BCTRL,		SKIP },
	 { B(0),		0, IN_LR })

FUNCTION(large_frame, ppc64,
	 { MFLR(0),		0, IN_LR },
	 { MR(12, 1),		0, IN_LR | IN_R(0) },
	 { STDUX(1, 1, 9),	0, IN_R(0) | R12_IS_CFA },
	 { STD(0, 12, 16),	0x10000, IN_R(0) | R12_IS_CFA },
	 { BCTRL,		0x10000, IN_SLOT },
	 { LD(1, 1, 0),		0x10000, IN_SLOT },
	 { LD(0, 1, 16),	0, IN_SLOT },
	 { MTLR(0),		0, IN_R(0) },
	 { BLR,			0, IN_LR })

FUNCTION(alloca, ppc64,
	 { LD(10, 1, 0),	64, IN_SLOT },
	 { STDUX(10, 1, 9),	64, IN_SLOT },
	 { BCTRL,		512, IN_SLOT })

/* The suffix is a call to whoever misses the prefix. */
FUNCTION(prefixed, ppc64,
	 { PPC_PREFIX_MLS,	0, IN_LR },
	 { BCTRL,		SKIP },
	 { BLR,			0, IN_LR })

FUNCTION(scv_overwrites_lr, ppc64,
	 { MFLR(9),		0, IN_LR },
	 { STD(9, 1, 16),	0, IN_LR | IN_R(9) },
	 { SCV,			0, IN_SLOT },
	 { LD(9, 1, 16),	0, IN_SLOT },
	 { MTLR(9),		0, IN_R(9) },
	 { BLR,			0, IN_LR })

FUNCTION(plt_stub, ppc64,
	 { STD(2, 1, 24),	0, IN_LR },
	 { LD(12, 2, 8),	0, IN_LR },
	 { MTCTR(12),		0, IN_LR },
	 { BCTR,		0, IN_LR })

FUNCTION(plt_stub, ppc32,
	 { LWZ(11, 30, 8),	0, IN_LR },
	 { MTCTR(11),		0, IN_LR },
	 { BCTR,		0, IN_LR })

FUNCTION(switch_with_inline_table, ppc64,
	 { LWAX(12, 10, 9),	32, IN_SLOT },
	 { MTCTR(12),		32, IN_SLOT },
	 { BCTR,		32, IN_SLOT },
	 { 8,			SKIP },
	 { 8,			SKIP },
	 { BCTRL,		32, IN_SLOT })

FUNCTION(switch_whose_first_case_goes_back, ppc64,
	 { LWAX(9, 10, 9),	32, IN_SLOT },
	 { MTCTR(9),		32, IN_SLOT },
	 { BCTR,		32, IN_SLOT },
	 { 8,			SKIP },
	 { 12,			SKIP },
	 { B(-5),		32, IN_SLOT },
	 { BCTRL,		32, IN_SLOT })

FUNCTION(switch_with_range_check, ppc32,
	 { BNE(5),		32, IN_SLOT },
	 { LWZ(9, 10, 0),	32, IN_SLOT },
	 { MTCTR(9),		32, IN_SLOT },
	 { BCTR,		32, IN_SLOT },
	 { BLR,			SKIP },
	 { BCTRL,		32, IN_SLOT })

FUNCTION(unexplained_bctr, ppc64,
	 { BCTRL,		SKIP },
	 { MTCTR(9),		32, IN_SLOT, .stale_lr = 1 },
	 { BCTR,		32, IN_SLOT, .stale_lr = 1 })

FUNCTION(save_and_restore_helpers, ppc64,
	 { MFLR(0),		0, IN_LR },
	 { BL(6),		0, IN_LR | IN_R(0) },
	 { PUSH64(64),		0, IN_R(0) | IN_SLOT },
	 { BCTRL,		64, IN_SLOT },
	 { POP(64),		64, IN_SLOT },
	 { B(6),		0, IN_SLOT },
	 { 0,			SKIP },
	 { STD(30, 1, -16),	0, IN_R(0), .returns_to = 2 },
	 { STD(31, 1, -8),	0, IN_R(0), .returns_to = 2 },
	 { STD(0, 1, 16),	0, IN_R(0), .returns_to = 2 },
	 { BLR,			0, IN_R(0) | IN_SLOT, .returns_to = 2 },
	 { LD(0, 1, 16),	0, IN_SLOT },
	 { LD(30, 1, -16),	0, IN_R(0) },
	 { MTLR(0),		0, IN_R(0) },
	 { LD(31, 1, -8),	0, IN_LR },
	 { BLR,			0, IN_LR })

FUNCTION(save_helper_before_lr_is_saved, ppc32,
	 { PUSH32(32),		0, IN_LR },
	 { MFLR(0),		32, IN_LR },
	 { PPC_RAW_ADDI(11, 1, 32), 32, IN_LR | IN_R(0) },
	 { BL(3),		32, IN_R(0) },
	 { STW(0, 1, 36),	32, IN_R(0) },
	 { BCTRL,		32, IN_SLOT },
	 { STW(30, 11, -8),	32, IN_R(0), .returns_to = 4 },
	 { STW(31, 11, -4),	32, IN_R(0), .returns_to = 4 },
	 { BLR,			32, IN_R(0), .returns_to = 4 })

FUNCTION(mcount, ppc32,
	 { MFLR(0),		0, IN_LR },
	 { STW(0, 1, 4),	0, IN_LR | IN_R(0) },
	 { BL(2),		0, IN_R(0) | IN_SLOT },
	 { BLR,			0, IN_LR },
	 { LI(3, 0),		0, IN_SLOT, .returns_to = 3 },
	 { BLR,			SKIP })

FUNCTION(vdso_entry, ppc32,
	 { PUSH32(16),		0, IN_LR },
	 { MFLR(0),		16, IN_LR },
	 { PUSH32(16),		16, IN_LR | IN_R(0) },
	 { STW(0, 1, 20),	32, IN_R(0) },
	 { BL(5),		32, IN_SPARE_SLOT },
	 { LWZ(0, 1, 20),	32, IN_SPARE_SLOT },
	 { MTLR(0),		32, IN_R(0) },
	 { POP(32),		32, IN_LR },
	 { BLR,			0, IN_LR },
	 { BLR,			32, IN_SPARE_SLOT, .returns_to = 5 })

FUNCTION(vdso_called_without_frame, ppc64,
	 { MFLR(0),		0, IN_LR },
	 { STD(0, 1, 16),	0, IN_LR | IN_R(0) },
	 { BCTRL,		0, IN_SLOT },
	 { MFCR_R0,		0, IN_SLOT },
	 { LD(0, 1, 16),	0, IN_SLOT },
	 { MTLR(0),		0, IN_R(0) },
	 { BLR,			0, IN_LR },
	 { BLR,			0, IN_SLOT, .returns_to = 3 })

FUNCTION(scv_in_a_frame, ppc64,
	 { MFLR(9),		48, IN_LR },
	 { STD(9, 1, 64),	48, IN_LR | IN_R(9) },
	 { BCTRL,		48, IN_SLOT })

FUNCTION(save_through_r31, ppc64,
	 { MFLR(0),		64, IN_LR },
	 { STD(0, 31, 80),	64, IN_LR | IN_R(0) },
	 { BCTRL,		64, IN_SLOT })

FUNCTION(tls_stub, ppc64,
	 { MFLR(0),		0, IN_LR },
	 { STD(0, 1, 16),	0, IN_LR | IN_R(0) },
	 { BCTRL,		0, IN_SLOT },
	 { LD(2, 1, 24),	0, IN_SLOT },
	 { LD(0, 1, 16),	0, IN_SLOT },
	 { MTLR(0),		0, IN_R(0) },
	 { BLR,			0, IN_LR },
	 { BLR,			0, IN_SLOT, .returns_to = 3 })

/* do_softirq_own_stack(): its sp is not that of a frame, but its caller's. */
FUNCTION(call_on_another_stack, ppc64,
	 { MFLR(0),		0, IN_LR },
	 { STD(0, 1, 16),	0, IN_LR | IN_R(0) },
	 { PPC_RAW_STDU(1, 31, 32736), 0, IN_SLOT },
	 { MR(1, 31),		SKIP },
	 { BCTRL,		256, IN_SLOT },
	 { LD(1, 1, 0),		256, IN_SLOT },
	 { LD(0, 1, 16),	0, IN_SLOT },
	 { MTLR(0),		0, IN_R(0) },
	 { BLR,			0, IN_LR })

FUNCTION(clone_parent, ppc64,
	 { PPC_RAW_SC(),	0, IN_LR },
	 { BNE(5),		0, IN_LR },
	 { BCTRL,		0, IN_LR },
	 { LD(2, 1, 24),	SKIP },
	 { LI(0, 1),		SKIP },
	 { PPC_RAW_SC(),	SKIP },
	 { BLR,			0, IN_LR })
