/* SPDX-License-Identifier: GPL-2.0 */
/* Which of perf's registers has each DWARF number, on the recorder's architecture. */
#ifndef _LIVE_USER_REGS_H
#define _LIVE_USER_REGS_H

#include "format.h"

/* The numbers are ABI; not every C library ships the header that names them. */
#if defined(__mips__)
#define DWARF_SP 29

static unsigned int perf_reg_of(unsigned int reg)
{
	if (!reg || reg == 26 || reg == 27)
		return LIVE_ABSENT;
	return reg == LIVE_PC ? 0 : reg == LIVE_LINK ? 31 : reg;
}
#elif defined(__powerpc__)
#define DWARF_SP 1

static unsigned int perf_reg_of(unsigned int reg)
{
	return reg == LIVE_PC ? 32 : reg == LIVE_LINK ? 36 : reg;
}
#elif defined(__x86_64__)
#define DWARF_SP 7
#define DWARF_BP 6

static unsigned int perf_reg_of(unsigned int reg)
{
	static const unsigned char low[] = { 0, 3, 2, 1, 4, 5, 6, 7 };

	return reg == LIVE_PC ? 8 : reg < 8 ? low[reg] : reg < 16 ? reg + 8 : LIVE_ABSENT;
}
#elif defined(__i386__)
#define DWARF_SP 4

static unsigned int perf_reg_of(unsigned int reg)
{
	static const unsigned char low[] = { 0, 2, 3, 1, 7, 6, 4, 5 };

	return reg == LIVE_PC ? 8 : reg < 8 ? low[reg] : LIVE_ABSENT;
}
#elif defined(__csky__)
#define DWARF_SP 14

static unsigned int perf_reg_of(unsigned int reg)
{
	if (reg == LIVE_PC)
		return 2;
	if (reg == LIVE_LINK || reg == 15)
		return 1;
	if (reg == DWARF_SP)
		return 4;
	return reg < 14 ? reg + 6 : reg < 31 ? reg + 4 : LIVE_ABSENT;
}
#elif defined(__arm__)
#define DWARF_SP 13

static unsigned int perf_reg_of(unsigned int reg)
{
	return reg == LIVE_PC ? 15 : reg == LIVE_LINK ? 14 : reg < 15 ? reg : LIVE_ABSENT;
}
#else
#error "The recorder does not know this architecture's registers"
#endif

#endif /* _LIVE_USER_REGS_H */
