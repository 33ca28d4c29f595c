// SPDX-License-Identifier: GPL-2.0
/* Rows of the frame table, from libdw's expressions. */
#include <dwarf.h>
#include <stdlib.h>

#include "image.h"

static void read_cfa(Dwarf_Frame *frame, struct row *row)
{
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_frame_cfa(frame, &ops, &nr) || !nr)
		return;
	if (nr == 1 && ops->atom == DW_OP_bregx) {
		row->cfa_reg = ops->number;
		row->cfa_offset = ops->number2;
	} else if (nr == 2 && ops->atom >= DW_OP_breg0 && ops->atom <= DW_OP_breg31 &&
		   ops[1].atom == DW_OP_deref) {
		row->cfa_reg = ops->atom - DW_OP_breg0;
		row->cfa_offset = ops->number;
		row->cfa_indirect = true;
	} else {
		return;
	}
	row->cfa_known = row->cfa_reg < CFI_RA;
}

/* libdw reports a register that no instruction mentions as undefined. */
static struct place read_place(Dwarf_Frame *frame, int column, int self, int link,
			       bool *undefined)
{
	Dwarf_Op room[3], *ops;
	size_t nr;

	if (dwarf_frame_register(frame, column, room, &ops, &nr))
		return (struct place){ PLACE_UNKNOWN };
	*undefined = !nr && ops;
	if (!nr)
		return (struct place){ PLACE_REG, self };
	if (nr == 1 && ops->atom == DW_OP_regx && ops->number < CFI_RA)
		return (struct place){ PLACE_REG, (int)ops->number == link ? CFI_RA : ops->number };
	if (nr == 1 && ops->atom == DW_OP_call_frame_cfa)
		return (struct place){ PLACE_SLOT, 0 };
	if (nr == 2 && ops->atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
		return (struct place){ PLACE_SLOT, ops[1].number };
	return (struct place){ PLACE_UNKNOWN };
}

Dwarf_Frame *image_rules(const struct image *image, uint64_t addr)
{
	Dwarf_Frame *frame;

	if (dwarf_cfi_addrframe(image->eh_frame, addr, &frame) &&
	    dwarf_cfi_addrframe(image->debug_frame, addr, &frame))
		return NULL;
	return frame;
}

bool image_row(const struct image *image, uint64_t addr, int link, struct row *row)
{
	Dwarf_Frame *frame = image_rules(image, addr);
	bool undefined;

	*row = (struct row){};
	if (!frame)
		return false;

	row->ra_column = dwarf_frame_info(frame, &row->start, &row->end, &row->is_signal_frame);
	read_cfa(frame, row);
	for (int reg = 0; reg < CFI_RA; reg++)
		row->regs[reg] = read_place(frame, reg, reg, link, &undefined);
	row->regs[CFI_RA] = read_place(frame, row->ra_column, CFI_RA, link, &row->ra_undefined);
	free(frame);
	return true;
}
