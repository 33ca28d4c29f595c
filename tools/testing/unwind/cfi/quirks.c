// SPDX-License-Identifier: GPL-2.0
/* What one architecture's listing shows that its mnemonics alone do not. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "listing.h"

#define ARM_SP	13
#define ARM_LR	14
#define ARM_PC	15

/* microMIPS has "swm $16-$18,$31,32($29)", and "lwp $6,0($5)" for $6 and $7. */
static void parse_register_list(struct line *line)
{
	char *at = strchr(line->text, '$');
	long first, last;

	if (fnmatch("[ls]w[mp]\t$*($*)", line->text, 0))
		return;
	for (; *at == '$'; at++) {
		first = strtol(at + 1, &at, 10);
		last = *at == '-' ? strtol(at + 2, &at, 10) : first + (line->text[2] == 'p');
		for (; first <= last && first < CFI_RA; first++)
			line->list |= 1U << first;
	}
	line->offset = strtol(at, &at, 10);
	line->first = NO_REG;
	line->second = atoi(at + 2);
	line->flags |= *line->text == 'l' ? LINE_LOAD : LINE_STORE;
}

/* The compact encodings are listed in halfwords, and MIPS16 branches have no slot. */
void refine_mips_line(const struct image *image, const char *raw, struct line *line)
{
	if (strcspn(raw, " ") != 4)
		return;
	line->flags |= LINE_COMPACT;
	parse_register_list(line);
	if (*line->text == 'b' && !(image->header.e_flags & MIPS_ASE_MICROMIPS))
		line->flags &= ~LINE_DELAYED;
}

/* The assembler pads with instructions that copy a register to itself. */
void refine_x86_line(const struct image *image, const char *raw, struct line *line)
{
	if (line_is(line, "@(xchg +( )ax,ax|lea +( )e[sd]i,[[]e[sd]i?(+eiz[*]1)+0x0])"))
		line->flags = LINE_NOP;
	else if (line_is(line, "?(data16 )?(cs )nop*"))
		line->flags |= LINE_NOP;
}

/* "push {r4, r14}", "ldmia.w r13!, {r4, r15}" */
static void parse_arm_list(struct line *line)
{
	bool is_stack = line_is(line, "@(push|pop)*"), loads = line_is(line, "@(pop|ldm)*");
	char *at = strchr(line->text, '{');

	while ((at = strchr(at + 1, 'r')))
		line->list |= 1U << atoi(at + 1);
	line->second = is_stack ? ARM_SP : line->first;
	line->first = NO_REG;
	line->offset = line_is(line, "@(push|??mdb)*") ? -4 * __builtin_popcount(line->list) :
		       line_is(line, "??mib*") ? 4 : 0;
	line->flags |= loads ? LINE_LOAD : LINE_STORE;
}

/* "strd r4, r14, [r13, #-8]!" */
static void parse_arm_access(struct line *line)
{
	const char *address = strchr(line->text, '['), *offset = strchr(address, '#');
	int first = line->first == CFI_RA ? ARM_LR : line->first;

	if (line_is(line, "@(ldr|str)d*")) {
		const char *second = strchr(line->text, ',') + 2;

		line->list = 1U << first | 1U << (*second == 'r' ? atoi(second + 1) : first + 1);
		line->flags |= *line->text == 'l' ? LINE_LOAD : LINE_STORE;
	}
	line->second = address[1] == 's' ? ARM_SP : atoi(address + 2);
	line->offset = offset && offset < strchr(address, ']') ? strtol(offset + 1, NULL, 0) : 0;
	if (line_is(line, "*[[]r+([0-9]), ?(-)r*"))
		line->second = NO_REG;
}

void refine_arm_line(const struct image *image, const char *raw, struct line *line)
{
	if (line->flags & LINE_IGNORED)
		return;
	if (strcspn(raw, " ") == 4)
		line->flags |= LINE_COMPACT;
	if (line_is(line, "@(push|pop|ldm|stm)*"))
		parse_arm_list(line);
	else if (line_is(line, "@(ldr|str)*[[]@(r|sp)*"))
		parse_arm_access(line);
	if (line_is(line, "*@(r13!|[[]r13*]!|[[]r13], )*"))
		line->flags |= LINE_MOVES_SP;
	if (line_is(line, "nop*"))
		line->flags |= LINE_NOP;

	if (line->first != ARM_PC && !(line->flags & LINE_LOAD && line->list & 1U << ARM_PC))
		return;
	/* What a conditional return does has no bearing on the next line. */
	line->flags = (line->flags & LINE_COMPACT) | LINE_NO_RESULT;
	if (!line_is(line, "@(pop|ldm?(ia|ib|db)|ldr|mov|add)@(" ARM_CONDITIONS ")[.\t]*"))
		line->flags |= LINE_END;
	line->list = 0;
}
