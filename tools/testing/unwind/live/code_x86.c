// SPDX-License-Identifier: GPL-2.0
/* The lengths of x86's instructions, and its jumps and calls. */
#include <endian.h>
#include <string.h>

#include "code.h"

#define MAX_SIZE	15
#define MAX_CALL_SIZE	7	/* without prefixes */

/*
 * What follows each opcode:
 *
 *   .  nothing          m  ModRM             p  (it is a prefix)
 *   b  a byte           B  ModRM and a byte  g  ModRM, and for "test" a constant
 *   z  2 or 4 bytes     Z  ModRM and those   v  2, 4 or 8 bytes
 *   w  2 bytes          e  3 bytes           a  an address
 */
static const char one_byte_forms[] =
	"mmmmbz..mmmmbz..mmmmbz..mmmmbz..mmmmbzp.mmmmbzp.mmmmbzp.mmmmbzp."	/* 00 */
	"..................................mmppppzZbB....bbbbbbbbbbbbbbbb"	/* 40 */
	"BZBBmmmmmmmmmmmm................aaaa....bz......bbbbbbbbvvvvvvvv"	/* 80 */
	"BBw.mmBZe.w..b..mmmmbb..mmmmmmmmbbbbbbbbzz.b....p.pp..gg......mm";	/* c0 */
static const char two_byte_forms[] =
	"mmmm.........m.Bmmmmmmmmmmmmmmmmmmmm....mmmmmmmm................"	/* 00 */
	"mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmBBBBmmm.mmmmmmmm"	/* 40 */
	"zzzzzzzzzzzzzzzzmmmmmmmmmmmmmmmm...mBmmm...mBmmmmmmmmmmmmmBmmmmm"	/* 80 */
	"mmBmBBBm........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm";	/* c0 */

enum { MAP_PLAIN, MAP_0F, MAP_0F38, MAP_0F3A };

struct parts {
	unsigned int map, opcode, modrm;
	bool is_16bit, is_64bit;	/* its operands */
};

static const uint8_t *read_opcode(const uint8_t *at, bool long_mode, struct parts *parts)
{
	const uint8_t *limit = at + MAX_SIZE;

	for (; one_byte_forms[*at] == 'p' && at < limit; at++)
		parts->is_16bit |= *at == 0x66;
	if (long_mode && (*at & 0xf0) == 0x40)
		parts->is_64bit = *at++ & 8;

	/* VEX and EVEX name the map in their payload. */
	if ((*at == 0xc5 || *at == 0xc4 || *at == 0x62) && (long_mode || at[1] >= 0xc0)) {
		parts->map = *at == 0xc5 ? MAP_0F : at[1] & 7;
		at += *at == 0xc5 ? 2 : *at == 0xc4 ? 3 : 4;
	} else if (*at == 0x0f) {
		parts->map = at[1] == 0x38 ? MAP_0F38 : at[1] == 0x3a ? MAP_0F3A : MAP_0F;
		at += parts->map == MAP_0F ? 1 : 2;
	}
	parts->opcode = *at++;
	parts->modrm = *at;
	return at;
}

static unsigned int modrm_size(const uint8_t *at)
{
	unsigned int mod = *at >> 6, has_sib = mod != 3 && (*at & 7) == 4;

	if (mod == 2 || (!mod && (at[has_sib] & 7) == 5))
		return 5 + has_sib;
	return 1 + has_sib + (mod == 1);
}

static unsigned int operands_size(const uint8_t *at, bool long_mode, const struct parts *parts)
{
	unsigned int full = parts->is_16bit && !parts->is_64bit ? 2 : 4;
	bool is_test = (parts->modrm >> 3 & 7) < 2;

	switch (parts->map == MAP_PLAIN ? one_byte_forms[parts->opcode] :
		parts->map == MAP_0F ? two_byte_forms[parts->opcode] :
		parts->map == MAP_0F3A ? 'B' : 'm') {
	case 'm':
		return modrm_size(at);
	case 'B':
		return modrm_size(at) + 1;
	case 'Z':
		return modrm_size(at) + full;
	case 'g':
		return modrm_size(at) + (!is_test ? 0 : parts->opcode & 1 ? full : 1);
	case 'b':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'z':
		return full;
	case 'v':
		return parts->is_64bit ? 8 : full;
	case 'a':
		return long_mode ? 8 : 4;
	}
	return 0;
}

static void find_flow(const struct parts *parts, const uint8_t *operand, uint64_t next,
		      struct instruction *insn)
{
	unsigned int operation = parts->modrm >> 3 & 7;
	int32_t offset;

	memcpy(&offset, operand, sizeof(offset));
	offset = le32toh(offset);
	switch (parts->map << 8 | parts->opcode) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
		*insn = (struct instruction){ insn->size, FLOW_BRANCH, next + (int8_t)offset };
		break;
	case MAP_0F << 8 | 0x80 ... MAP_0F << 8 | 0x8f:
		*insn = (struct instruction){ insn->size, FLOW_BRANCH, next + offset };
		break;
	case 0xeb:
		*insn = (struct instruction){ insn->size, FLOW_JUMP, next + (int8_t)offset };
		break;
	case 0xe9:
		*insn = (struct instruction){ insn->size, FLOW_JUMP, next + offset };
		break;
	case 0xe8:
		/* With a text relocation, the file has a call into its own operand. */
		*insn = (struct instruction){
			insn->size, FLOW_CALL, offset == -4 ? 0 : next + offset
		};
		break;
	case 0x55:		/* push %rbp, with no REX prefix */
		insn->saves_fp = insn->size == 1;
		break;
	case 0x5d:		/* pop %rbp */
	case 0xc9:		/* leave */
		insn->restores_fp = insn->size == 1;
		break;
	case 0xc2:		/* ret */
	case 0xc3:
		insn->flow = FLOW_STAYS;
		break;
	case 0xcc:		/* int3 */
	case 0xf4:		/* hlt */
	case MAP_0F << 8 | 0x0b:	/* ud2 */
		insn->flow = FLOW_TRAP;
		break;
	case 0xff:
		insn->flow = operation == 2 ? FLOW_CALL : operation == 4 ? FLOW_ANYWHERE : FLOW_ON;
		break;
	}
}

static struct instruction x86_read(const struct image *image, uint64_t addr)
{
	bool long_mode = image->header.e_machine == EM_X86_64;
	uint8_t bytes[2 * MAX_SIZE + 2] = {};
	struct instruction insn = {};
	struct parts parts = {};
	const uint8_t *operands;

	image_read(image, addr, bytes, MAX_SIZE);
	operands = read_opcode(bytes, long_mode, &parts);
	insn.size = operands - bytes + operands_size(operands, long_mode, &parts);
	find_flow(&parts, operands, addr + insn.size, &insn);
	return insn;
}

/* Read backwards, the bytes may be more than one call. Prefer that which promises less. */
static struct instruction x86_call_before(const struct image *image, uint64_t addr)
{
	struct instruction direct = {};

	for (unsigned int size = 2; size <= MAX_CALL_SIZE; size++) {
		struct instruction insn = x86_read(image, addr - size);

		if (insn.flow != FLOW_CALL || insn.size != size)
			continue;
		if (!insn.target)
			return insn;
		if (image_is_code(image, insn.target))
			direct = insn;
	}
	return direct;
}

const struct code x86_code = { x86_read, x86_call_before };
