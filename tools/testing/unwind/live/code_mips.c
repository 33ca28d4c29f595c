// SPDX-License-Identifier: GPL-2.0
/* The jumps and calls of MIPS before R6, and of MIPS16. */
#include "code.h"
#include "go_table.h"

enum { AT = 1, T9 = 25, SP = 29, RA = 31 };
enum {
	OP_SPECIAL, OP_REGIMM, OP_J, OP_JAL, OP_BEQ, OP_BNE, OP_BLEZ, OP_BGTZ, OP_COP1 = 17,
	OP_BEQL = 20, OP_BGTZL = 23, OP_JALX = 29, OP_SW = 43, OP_SD = 63,
};

enum { FN_JR = 8, FN_JALR = 9 };
enum { OP16_JAL = 3, OP16_EXTEND = 30 };

#define REGION		0x0fffffffULL
#define MAX_SYSCALL_BYTES	80
#define COP1_BRANCH	8
#define REGIMM_LINKS	0x10
/* The upper halves of some instructions. */
#define LUI_GP		0x3c1c
#define ADDIU_GP_GP	0x279c
#define ADDIU_SP_SP	0x27bd
#define DADDIU_SP_SP	0x67bd
#define ADDU_GP_GP_T9	0x0399e021
/* MIPS16 instructions, with the register left out. */
#define ANY_RX		0xf8ff
#define JR16		0xe800
#define JALR16		0xe840
#define JALRC16		0xe8c0
#define MOVE16_T9	0x6538
#define SAVE16_RA	0x64c0

static uint32_t half_at(const struct image *image, uint64_t addr)
{
	return image_number(image, addr & ~1ULL, 2);
}

static struct instruction read_mips16(const struct image *image, uint64_t addr)
{
	uint32_t half = half_at(image, addr), next = half_at(image, addr + 2);
	uint32_t index = (half & 0x1f) << 21 | (half & 0x3e0) << 11 | next;
	bool to_mips32 = half & 0x400;

	if (half >> 11 == OP16_JAL)
		return (struct instruction){
			6, FLOW_CALL, (addr & ~REGION) | index << 2 | !to_mips32
		};
	if ((half & ANY_RX) == JALR16 || (half & ANY_RX) == JALRC16)
		return (struct instruction){ (half & ANY_RX) == JALR16 ? 4 : 2, FLOW_CALL };
	/* Compilers make no tail calls in MIPS16, so only a PLT entry leaves by a jump. */
	if ((half & ANY_RX) == JR16 && (next & ~7) == MOVE16_T9)
		return (struct instruction){ 4, FLOW_ANYWHERE };
	if ((half & 0xf85f) == JR16)
		return (struct instruction){ 2, FLOW_STAYS };
	return (struct instruction){ half >> 11 == OP16_EXTEND ? 4 : 2 };
}

/* A C compiler makes tail calls through t9, and never uses at. Go uses any register. */
static enum flow flow_of_jr(const struct image *image, unsigned int reg)
{
	return reg == T9 || reg == AT || (reg != RA && go_nr_functions(image)) ?
	       FLOW_ANYWHERE : FLOW_STAYS;
}

static struct instruction read_mips32(const struct image *image, uint64_t addr)
{
	uint32_t word = image_number(image, addr, 4), rs = word >> 21 & 31, rt = word >> 16 & 31;
	uint64_t near = addr + 4 + 4 * (int16_t)word;
	uint64_t far = ((addr + 4) & ~REGION) | (word << 2 & REGION);
	uint32_t opcode = word >> 26;

	switch (opcode) {
	case OP_SPECIAL:
		if ((word & 63) == FN_JR)
			return (struct instruction){ 8, flow_of_jr(image, rs) };
		if ((word & 63) == FN_JALR)
			return (struct instruction){ 8, FLOW_CALL };
		break;
	case OP_REGIMM:
		/* A call to the next instruction only reads the pc. */
		if ((rt & ~3) == REGIMM_LINKS && near != addr + 8)
			return (struct instruction){ 8, FLOW_CALL, near };
		if (rt < 4)
			return (struct instruction){ 8, FLOW_BRANCH, near };
		break;
	case OP_J:
		return (struct instruction){ 8, FLOW_JUMP, far };
	case OP_JAL:
	case OP_JALX:
		return (struct instruction){ 8, FLOW_CALL, far | (opcode == OP_JALX) };
	case OP_BEQ:
		return (struct instruction){ 8, rs == rt ? FLOW_JUMP : FLOW_BRANCH, near };
	case OP_BNE ... OP_BGTZ:
	case OP_BEQL ... OP_BGTZL:
		return (struct instruction){ 8, FLOW_BRANCH, near };
	case OP_COP1:
		if (rs == COP1_BRANCH)
			return (struct instruction){ 8, FLOW_BRANCH, near };
		break;
	case OP_SW:
	case OP_SD:
		return (struct instruction){ 4, .saves_link = rt == RA && rs == SP };
	}
	return (struct instruction){ 4 };
}

static struct instruction mips_read(const struct image *image, uint64_t addr)
{
	return addr & 1 ? read_mips16(image, addr) : read_mips32(image, addr);
}

static struct instruction mips_call_before(const struct image *image, uint64_t addr)
{
	if (!(addr & 1))
		return addr % 4 ? (struct instruction){} : read_mips32(image, addr - 8);
	for (unsigned int size = 2; size <= 6; size += 2) {
		struct instruction insn = read_mips16(image, addr - size);

		if (insn.flow == FLOW_CALL && insn.size == size)
			return insn;
	}
	return (struct instruction){};
}

static bool makes_frame(uint32_t word)
{
	return (word >> 16 == ADDIU_SP_SP || word >> 16 == DADDIU_SP_SP) && (int16_t)word < 0;
}

static bool is_prologue(const struct image *image, uint64_t addr)
{
	uint32_t word = image_number(image, addr, 4), half = half_at(image, addr);

	if (!(addr & 1))
		return word >> 16 == LUI_GP || makes_frame(word);
	if (half >> 11 == OP16_EXTEND)
		half = half_at(image, addr + 2);
	return (half & ~0x3f) == SAVE16_RA;
}

/* Data, or code in the other mode, may look like a call. So its target must look right too. */
static uint64_t mips_function_shown(const struct image *image, uint64_t addr)
{
	if (image_number(image, addr + 8, 4) == ADDU_GP_GP_T9 && addr % 4 == 0 &&
	    image_number(image, addr, 4) >> 16 == LUI_GP &&
	    image_number(image, addr + 4, 4) >> 16 == ADDIU_GP_GP)
		return addr;
	for (int is_mips16 = addr % 4 != 0; is_mips16 < 2; is_mips16++) {
		struct instruction insn = mips_read(image, addr | is_mips16);

		if (insn.flow == FLOW_CALL && image_is_code(image, insn.target) && insn.target &&
		    is_prologue(image, insn.target))
			return insn.target & ~1ULL;
	}
	return 0;
}

static bool mips_read_prologue(const struct image *image, uint64_t start, uint64_t end,
			       struct row *row)
{
	for (uint64_t at = start; at < end && !(end & 1); at += 4) {
		uint32_t word = image_number(image, at, 4);
		uint32_t rs = word >> 21 & 31, rt = word >> 16 & 31;
		struct place *place = &row->regs[rt == RA ? CFI_RA : rt];

		if (makes_frame(word) && row->cfa_offset)
			return false;
		if (makes_frame(word))
			row->cfa_offset = -(int16_t)word;
		if ((word >> 26 == OP_SW || word >> 26 == OP_SD) && rs == SP && row->cfa_offset &&
		    place->kind == PLACE_REG)
			*place = (struct place){ PLACE_SLOT, (int16_t)word - row->cfa_offset };
	}
	return row->cfa_offset;
}

static bool runs_on(const struct image *image, uint64_t addr)
{
	enum flow flow = read_mips32(image, addr).flow;

	return flow == FLOW_ON || flow == FLOW_BRANCH;
}

static unsigned int mips_pushed_for_syscall(const struct image *image, uint64_t addr,
					    uint64_t *since)
{
	uint64_t at = addr;
	uint32_t word;

	do {
		at -= 4;
		if ((addr & 1) || addr - at > MAX_SYSCALL_BYTES || !runs_on(image, at))
			return 0;
		word = image_number(image, at, 4);
	} while (word >> 16 != ADDIU_SP_SP);

	*since = at;
	for (; makes_frame(word) && at - *since < MAX_SYSCALL_BYTES && runs_on(image, at); at += 4)
		if (image_number(image, at, 4) == MIPS_SYSCALL)
			return -(int16_t)word;
	return 0;
}

const struct code mips_code = {
	mips_read, mips_call_before, mips_function_shown, mips_read_prologue,
	mips_pushed_for_syscall,
};
