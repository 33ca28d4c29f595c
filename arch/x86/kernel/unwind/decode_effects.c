// SPDX-License-Identifier: GPL-2.0
/*
 * What each x86 opcode does, as far as the code unwinder cares. One that is not
 * listed writes no general register.
 */
#include "decode_effects.h"
#include "decode_fields.h"

const u8 x86_effects[][256] = {
	[X86_MAP_PRIMARY] = {
		/* add, or, adc, sbb, and, sub, xor */
		[0x00] = TO_RM | BYTE, TO_RM, TO_REG | BYTE, TO_REG, FIXED, FIXED,
		[0x08] = TO_RM | BYTE, TO_RM, TO_REG | BYTE, TO_REG, FIXED, FIXED,
		[0x10] = TO_RM | BYTE, TO_RM, TO_REG | BYTE, TO_REG, FIXED, FIXED,
		[0x18] = TO_RM | BYTE, TO_RM, TO_REG | BYTE, TO_REG, FIXED, FIXED,
		[0x20] = TO_RM | BYTE, TO_RM, TO_REG | BYTE, TO_REG, FIXED, FIXED,
		[0x28] = TO_RM | BYTE, TO_RM, TO_REG | BYTE, TO_REG, FIXED, FIXED,
		[0x30] = TO_RM | BYTE, TO_RM, TO_REG | BYTE, TO_REG, FIXED, FIXED,
		/* push and pop of segment registers */
		[0x06] = PUSH, [0x07] = POP, [0x0e] = PUSH,
		[0x16] = PUSH, [0x17] = POP,
		[0x1e] = PUSH, [0x1f] = POP,
		[0x27] = FIXED, [0x2f] = FIXED,		/* daa, das */
		[0x37] = FIXED, [0x3f] = FIXED,		/* aaa, aas */
		[0x40 ... 0x4f]	= TO_OPCODE,		/* inc, dec */
		[0x50 ... 0x57]	= PUSH | TO_OPCODE,
		[0x58 ... 0x5f]	= POP | TO_OPCODE,
		[0x60 ... 0x61]	= STOP,			/* pusha, popa */
		[0x63]		= TO_REG,		/* movsxd */
		[0x68]		= PUSH,
		[0x69]		= TO_REG,		/* imul */
		[0x6a]		= PUSH,
		[0x6b]		= TO_REG,		/* imul */
		[0x6c ... 0x6f]	= FIXED,		/* ins, outs */
		[0x70 ... 0x7f]	= BRANCH,
		[0x80]		= ALU_IMM | TO_RM | BYTE,
		[0x81]		= ALU_IMM | TO_RM,
		[0x82]		= ALU_IMM | TO_RM | BYTE,
		[0x83]		= ALU_IMM | TO_RM,
		[0x86]		= TO_BOTH | BYTE,	/* xchg */
		[0x87]		= TO_BOTH,
		[0x88]		= TO_RM | BYTE,		/* mov */
		[0x89]		= MOVE | TO_RM,
		[0x8a]		= TO_REG | BYTE,
		[0x8b]		= MOVE | TO_REG,
		[0x8c]		= TO_RM,
		[0x8d]		= MOVE | TO_REG,	/* lea */
		[0x8f]		= POP | TO_RM,
		[0x90 ... 0x99]	= FIXED,		/* xchg, cwde, cdq */
		[0x9a]		= STOP,			/* far call */
		[0x9c]		= PUSH,			/* pushf */
		[0x9d]		= POP,
		[0x9f ... 0xa1]	= FIXED,		/* lahf, mov */
		[0xa4 ... 0xa7]	= FIXED,		/* strings */
		[0xaa ... 0xaf]	= FIXED,
		[0xb0 ... 0xb7]	= TO_OPCODE | BYTE,	/* mov */
		[0xb8 ... 0xbf]	= TO_OPCODE,
		[0xc0]		= TO_RM | BYTE,		/* shifts */
		[0xc1]		= TO_RM,
		[0xc2 ... 0xc3]	= RETURN,
		[0xc6]		= TO_RM | BYTE,		/* mov */
		[0xc7]		= TO_RM,
		[0xc8]		= STOP,			/* enter */
		[0xc9]		= LEAVE,
		[0xca ... 0xcc]	= STOP,			/* far return, int3 */
		[0xcd]		= FIXED,		/* int */
		[0xce ... 0xcf]	= STOP,			/* into, iret */
		/* shifts */
		[0xd0] = TO_RM | BYTE, [0xd1] = TO_RM,
		[0xd2] = TO_RM | BYTE, [0xd3] = TO_RM,
		[0xd4 ... 0xd5]	= FIXED,		/* aam, aad */
		[0xd6]		= STOP,			/* undefined */
		[0xd7]		= FIXED,		/* xlat */
		[0xdf]		= FIXED,		/* fnstsw */
		[0xe0 ... 0xe3]	= BRANCH,		/* loop, jcxz */
		[0xe4 ... 0xe5]	= FIXED,		/* in */
		[0xe8]		= CALL,
		[0xe9]		= JUMP,
		[0xea]		= STOP,			/* far jump */
		[0xeb]		= JUMP,
		[0xec ... 0xed]	= FIXED,		/* in */
		[0xf1]		= STOP,			/* int1 */
		[0xf4]		= STOP,			/* hlt */
		[0xf6]		= GROUP3 | TO_RM | BYTE,
		[0xf7]		= GROUP3 | TO_RM,
		[0xfe]		= TO_RM | BYTE,		/* inc, dec */
		[0xff]		= GROUP5 | TO_RM,
	},
	[X86_MAP_0F] = {
		[0x00]		= TO_RM,		/* sldt, str */
		[0x01]		= FIXED,		/* rdtscp, xgetbv */
		[0x02 ... 0x03]	= TO_REG,		/* lar, lsl */
		[0x04]		= STOP,			/* undefined */
		[0x05]		= FIXED,		/* syscall */
		[0x06 ... 0x0c]	= STOP,			/* privileged, ud2 */
		[0x20 ... 0x27]	= STOP,			/* privileged */
		[0x2c ... 0x2d]	= TO_REG,		/* cvtsd2si */
		[0x31 ... 0x33]	= FIXED,		/* rdtsc, rdpmc */
		[0x35 ... 0x3f]	= STOP,			/* privileged, undefined */
		[0x40 ... 0x4f]	= TO_REG,		/* cmov */
		[0x50]		= TO_REG,		/* movmskps */
		[0x7a ... 0x7b]	= STOP,			/* undefined */
		[0x7e]		= TO_RM,		/* movd */
		[0x80 ... 0x8f]	= BRANCH,
		[0x90 ... 0x9f]	= TO_RM | BYTE,		/* set */
		/* push and pop of fs and gs */
		[0xa0] = PUSH, [0xa1] = POP,
		[0xa8] = PUSH, [0xa9] = POP,
		[0xa2]		= FIXED,		/* cpuid */
		[0xa4 ... 0xa5]	= TO_RM,		/* shld */
		[0xaa]		= STOP,			/* rsm */
		[0xab ... 0xad]	= TO_RM,		/* bts, shrd */
		[0xaf]		= TO_REG,		/* imul */
		[0xb0]		= FIXED | TO_RM | BYTE,	/* cmpxchg */
		[0xb1]		= FIXED | TO_RM,
		[0xb2]		= STOP,			/* lss */
		[0xb3]		= TO_RM,		/* btr */
		[0xb4 ... 0xb5]	= TO_REG,		/* lfs, lgs */
		[0xb6 ... 0xb8]	= TO_REG,		/* movzx, popcnt */
		[0xb9]		= STOP,			/* ud1 */
		[0xba ... 0xbb]	= TO_RM,		/* bts, btr, btc */
		[0xbc ... 0xbf]	= TO_REG,		/* bsf, bsr, movsx */
		[0xc0]		= TO_BOTH | BYTE,	/* xadd */
		[0xc1]		= TO_BOTH,
		[0xc5]		= TO_REG,		/* pextrw */
		[0xc7]		= FIXED | TO_RM,	/* cmpxchg8b, rdrand */
		[0xc8 ... 0xcf]	= TO_OPCODE,		/* bswap */
		[0xd7]		= TO_REG,		/* pmovmskb */
		[0xff]		= STOP,			/* ud0 */
	},
};
