/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CFI_SYNTAX_H
#define _CFI_SYNTAX_H

#include "image.h"

struct line;

/*
 * How to read objdump's listing for one architecture. It is the checker's only
 * knowledge of instructions, so that a decoder's mistake is not repeated here.
 *
 * Each list is of mnemonics, as one extended shell pattern. An instruction is
 * taken to write its first operand, unless it is in @stores or @no_result.
 */
struct syntax {
	unsigned int machine;
	const char *objdump;
	const char *options;		/* for objdump -M */
	const char *reg_prefix;		/* followed by the DWARF number */
	const char *reg_names[2][CFI_RA]; /* other names, for 32 and for 64 bits */
	int link;			/* register with the return address, or -1 */
	unsigned int sp;
	uint32_t preserved;		/* registers that a call leaves alone */
	bool back_chain;		/* every frame begins with the address of the next */
	const char *calls;
	const char *delayed;		/* followed by a delay slot */
	const char *ends;		/* never going on to the next instruction */
	const char *loads, *stores, *copies, *pops;
	const char *from_link, *to_link; /* where that is no general register */
	const char *no_result;
	const char *moves_sp;		/* without having it as first operand */
	const char *ignored;		/* padding and data */
	const char *prefixes;
	/* What the lists cannot say. @raw is the instruction's bytes, as listed. */
	void (*refine)(const struct image *image, const char *raw, struct line *line);
};

const struct syntax *syntax_for(const struct image *image);

#endif /* _CFI_SYNTAX_H */
