// SPDX-License-Identifier: GPL-2.0
/* The branches of powerpc, and the pushes and pops of its frames. */
#include "code.h"
#include "unwinding.h"

enum { OP_BC = 16, OP_B = 18, OP_TO_REGISTER = 19 };
enum { TO_LR = 16, TO_CTR = 528 };

#define LINKS		1
#define ALWAYS		(0x14 << 21)

#define SP		1
#define LR_SLOT		16
#define MAX_BLOCK_BYTES	256
#define MAX_FUNCTION_BYTES	65536
#define LD_R0_LR_SLOT	0xe8010010
#define MTLR_R0		0x7c0803a6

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

/* stdu r1,n(r1) or stdux r1,r1,rx */
static bool pushes(uint32_t word)
{
	return (word & 0xffff0003) == 0xf8210001 || (word & 0xffff07ff) == 0x7c21016a;
}

/* addi r1,r1,n or ld r1,0(r1) */
static bool pops(uint32_t word)
{
	return (word & 0xffff8000) == 0x38210000 || word == 0xe8210000;
}

static bool loads_lr(uint32_t word)
{
	return word == LD_R0_LR_SLOT;
}

static bool restores_lr(uint32_t word)
{
	return word == MTLR_R0;
}

/* Whether the straight code from @addr, in the direction of @step, has such an instruction. */
static bool block_has(const struct image *image, uint64_t addr, int step, bool (*is)(uint32_t))
{
	for (int bytes = 0; bytes < MAX_BLOCK_BYTES; bytes += 4, addr += step) {
		if (is(image_number(image, addr, 4)))
			return true;
		if (!image_number(image, addr, 4) || powerpc_read(image, addr).flow != FLOW_ON)
			break;
	}
	return false;
}

/* A function ends in a word of zeros. Its LR is in the slot if it has taken that for a save. */
static bool mend_assembly(const struct image *image, uint64_t addr, struct row *row)
{
	bool has_frame = false, saves_lr = false;
	uint32_t word;

	for (uint64_t at = addr - 4; addr - at < MAX_FUNCTION_BYTES; at -= 4) {
		word = image_number(image, at, 4);
		if (!word)
			break;
		has_frame |= pushes(word);
		saves_lr |= (word & 0xfc1fffff) == 0x7c0802a6;
	}
	if (!has_frame)
		return false;
	*row = plain_row(SP, 0);
	row->cfa_indirect = true;
	if (saves_lr && !block_has(image, addr - 4, -4, restores_lr))
		row->regs[CFI_RA] = (struct place){ PLACE_SLOT, LR_SLOT };
	return true;
}

/*
 * LLVM's table has the whole frame from the function's second instruction to its last.
 * The linker's restore helpers, and OpenSSL's assembly, have no table.
 */
static bool powerpc_mend_row(const struct image *image, uint64_t addr, bool has_row,
			     struct row *row)
{
	bool restores = block_has(image, addr, 4, restores_lr);
	bool is_helper = !has_row && restores && !block_has(image, addr, 4, pops) &&
			 (block_has(image, addr, 4, loads_lr) ||
			  block_has(image, addr, -4, loads_lr));

	if (!image_is_64bit(image) || (has_row && row->cfa_reg == SP && !row->cfa_offset))
		return false;
	if (block_has(image, addr, 4, pushes) && (!has_row || row->cfa_reg == SP)) {
		*row = plain_row(SP, 0);
	} else if (block_has(image, addr - 4, -4, pops) || is_helper) {
		*row = plain_row(SP, 0);
		if (restores)
			row->regs[CFI_RA] = (struct place){ PLACE_SLOT, LR_SLOT };
	} else {
		return !has_row && mend_assembly(image, addr, row);
	}
	return true;
}

const struct code powerpc_code = {
	.read = powerpc_read,
	.call_before = powerpc_call_before,
	.mend_row = powerpc_mend_row,
};
