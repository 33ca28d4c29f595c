// SPDX-License-Identifier: GPL-2.0
/*
 * MIPS CFI does not mention the return address while it is still in $31. libdw
 * takes that for "undefined", the mark of the outermost frame.
 */
#include <dwarf.h>
#include <stdlib.h>

#include "unwind-libdw-mips.h"

#define MIPS_DWARF_SP	29

/* The caller frees the result. */
static Dwarf_Frame *find_frame(Dwfl *dwfl, Dwarf_Addr pc)
{
	Dwfl_Module *module = dwfl_addrmodule(dwfl, pc);
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *cfi;

	cfi = dwfl_module_eh_cfi(module, &bias);
	if (cfi && !dwarf_cfi_addrframe(cfi, pc - bias, &frame))
		return frame;
	cfi = dwfl_module_dwarf_cfi(module, &bias);
	if (cfi && !dwarf_cfi_addrframe(cfi, pc - bias, &frame))
		return frame;
	return NULL;
}

bool libdw__has_cfi(Dwfl *dwfl, Dwarf_Addr pc)
{
	Dwarf_Frame *frame = find_frame(dwfl, pc);
	bool found = frame;

	free(frame);
	return found;
}

/*
 * If the function at @pc has not saved its return address, change the general
 * registers in @regs to those of its caller and return true.
 */
bool libdw__mips_leave_leaf(Dwfl *dwfl, Dwarf_Addr pc, Dwarf_Word *regs,
			    const Dwfl_Thread_Callbacks *callbacks, void *arg)
{
	Dwarf_Frame *frame = find_frame(dwfl, pc);
	Dwarf_Op room[3], *ops;
	bool is_leaf = false;
	Dwarf_Word cfa;
	size_t nr;

	if (!frame || dwarf_frame_register(frame, MIPS_DWARF_RA, room, &ops, &nr) || nr)
		goto out;
	if (dwarf_frame_cfa(frame, &ops, &nr) || nr != 1 || ops->atom != DW_OP_bregx ||
	    ops->number > MIPS_DWARF_RA)
		goto out;

	is_leaf = true;
	cfa = regs[ops->number] + ops->number2;
	for (int reg = 0; reg < MIPS_DWARF_RA; reg++) {
		if (!dwarf_frame_register(frame, reg, room, &ops, &nr) && nr == 2 &&
		    ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
			callbacks->memory_read(dwfl, cfa + ops[1].number, &regs[reg], arg);
	}
	regs[MIPS_DWARF_SP] = cfa;
out:
	free(frame);
	return is_leaf;
}
