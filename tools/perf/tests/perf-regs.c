// SPDX-License-Identifier: GPL-2.0
/* The register tables of every architecture, whichever one perf runs on. */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <dwarf-regs.h>
#include "debug.h"
#include "util/perf_regs.h"
#include "tests.h"

static bool reg_is_named(int reg, uint16_t e_machine, uint32_t e_flags)
{
	return strcmp(perf_reg_name(reg, e_machine, e_flags), "unknown");
}

/* --user-regs=<name> can only pick a register that has a name. */
static int check_names(uint16_t e_machine, uint32_t e_flags)
{
	u64 mask = perf_user_reg_mask(e_machine);

	TEST_ASSERT_VAL("no registers", mask);
	for (int reg = 0; reg < 64; reg++) {
		if (mask & (1ULL << reg))
			TEST_ASSERT_VAL("nameless register", reg_is_named(reg, e_machine, e_flags));
	}
	return TEST_OK;
}

/* Returns perf's number for a register, or 64. */
static int find_reg(const char *name, uint16_t e_machine, uint32_t e_flags)
{
	int reg = 0;

	while (reg < 64 && strcmp(perf_reg_name(reg, e_machine, e_flags), name))
		reg++;
	return reg;
}

static int test__csky_names(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("ABIv1 lacks lr", find_reg("lr", EM_CSKY, EF_CSKY_ABIV1) < 64);
	TEST_ASSERT_VAL("ABIv1 has r16", find_reg("exregs0", EM_CSKY, EF_CSKY_ABIV1) == 64);
	return check_names(EM_CSKY, EM_HOST == EM_CSKY ? EF_HOST : EF_CSKY_ABIV2);
}

static int test__mips_names(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* Not to be asked for, but older recordings have them. */
	TEST_ASSERT_VAL("k0 and k1 requested", !(perf_user_reg_mask(EM_MIPS) & 3ULL << 26));
	TEST_ASSERT_EQUAL("k0", find_reg("$26", EM_MIPS, 0), 26);
	TEST_ASSERT_EQUAL("k1", find_reg("$27", EM_MIPS, 0), 27);
	return check_names(EM_MIPS, 0);
}

#ifdef HAVE_LIBDW_SUPPORT
static int dwarf_regnum(const char *name, uint16_t e_machine, uint32_t e_flags)
{
	return get_dwarf_regnum_for_perf_regnum(find_reg(name, e_machine, e_flags), e_machine,
						e_flags, /*only_libdw_supported=*/false);
}

static int test__csky_dwarf(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_EQUAL("ABIv1 sp", dwarf_regnum("sp", EM_CSKY, EF_CSKY_ABIV1), 0);
	TEST_ASSERT_EQUAL("ABIv2 a0", dwarf_regnum("a0", EM_CSKY, EF_CSKY_ABIV2), 0);
	TEST_ASSERT_EQUAL("sr", dwarf_regnum("sr", EM_CSKY, EF_CSKY_ABIV2), -ENOENT);
	TEST_ASSERT_EQUAL("orig_a0", dwarf_regnum("orig_a0", EM_CSKY, EF_CSKY_ABIV2), -ENOENT);
	TEST_ASSERT_EQUAL("last entry", dwarf_regnum("exregs14", EM_CSKY, EF_CSKY_ABIV2), 30);
	TEST_ASSERT_EQUAL("past the end", dwarf_regnum("hi", EM_CSKY, EF_CSKY_ABIV2), -ENOENT);
	return TEST_OK;
}

static int test__powerpc_dwarf(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_EQUAL("last entry", dwarf_regnum("xer", EM_PPC64, 0), 101);
	TEST_ASSERT_EQUAL("past the end", dwarf_regnum("ccr", EM_PPC64, 0), -ENOENT);
	return check_names(EM_PPC64, 0);
}

static int test__mips_dwarf(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (int reg = 1; reg < 32; reg++) {
		const char *name = perf_reg_name(reg, EM_MIPS, 0);

		TEST_ASSERT_EQUAL(name, get_dwarf_regnum(name, EM_MIPS, 0), reg);
	}
	return TEST_OK;
}
#endif /* HAVE_LIBDW_SUPPORT */

static struct test_case tests__perf_regs[] = {
	TEST_CASE("C-SKY register names", csky_names),
	TEST_CASE("MIPS register names", mips_names),
#ifdef HAVE_LIBDW_SUPPORT
	TEST_CASE("C-SKY DWARF numbers", csky_dwarf),
	TEST_CASE("powerpc DWARF numbers", powerpc_dwarf),
	TEST_CASE("MIPS DWARF names", mips_dwarf),
#endif
	{ .name = NULL, }
};

struct test_suite suite__perf_regs = {
	.desc = "Register tables",
	.test_cases = tests__perf_regs,
};
