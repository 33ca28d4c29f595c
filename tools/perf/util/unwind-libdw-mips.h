/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UNWIND_LIBDW_MIPS_H
#define __PERF_UNWIND_LIBDW_MIPS_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#define MIPS_DWARF_RA	31

bool libdw__has_cfi(Dwfl *dwfl, Dwarf_Addr pc);
bool libdw__mips_leave_leaf(Dwfl *dwfl, Dwarf_Addr pc, Dwarf_Word *regs,
			    const Dwfl_Thread_Callbacks *callbacks, void *arg);

#endif /* __PERF_UNWIND_LIBDW_MIPS_H */
