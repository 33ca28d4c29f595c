// SPDX-License-Identifier: GPL-2.0
/* The branches of powerpc. */
#include "code.h"

enum { OP_BC = 16, OP_B = 18, OP_TO_REGISTER = 19 };
enum { TO_LR = 16, TO_CTR = 528 };

#define LINKS		1
#define ALWAYS		(0x14 << 21)

static struct instruction powerpc_read(const struct image *image, uint64_t addr)
{
	uint32_t word = image_number(image, addr, 4), opcode = word >> 26, to = word >> 1 & 0x3ff;
	struct instruction insn = { 4 };

	if (opcode == OP_B) {
		insn.flow = FLOW_JUMP;
		insn.target = addr + ((int32_t)(word << 6) >> 6 & ~3);
	} else if (opcode == OP_BC) {
		insn.flow = FLOW_BRANCH;
		insn.target = addr + (int16_t)(word & ~3);
	} else if (opcode == OP_TO_REGISTER && to == TO_CTR) {
		insn.flow = FLOW_ANYWHERE;
	} else if (opcode == OP_TO_REGISTER && to == TO_LR) {
		insn.flow = (word & ALWAYS) == ALWAYS ? FLOW_STAYS : FLOW_ON;
	} else {
		return insn;
	}
	/* A call to the next instruction only reads the pc. */
	if (word & LINKS)
		insn.flow = insn.target == addr + 4 ? FLOW_ON : FLOW_CALL;
	return insn;
}

static struct instruction powerpc_call_before(const struct image *image, uint64_t addr)
{
	return addr % 4 ? (struct instruction){} : powerpc_read(image, addr - 4);
}

const struct code powerpc_code = { powerpc_read, powerpc_call_before };
