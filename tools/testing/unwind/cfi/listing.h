/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file's instructions as binutils sees them, each with its row of the frame
 * table and with all the places that hold a saved value there.
 */
#ifndef _CFI_LISTING_H
#define _CFI_LISTING_H

#include <fnmatch.h>
#include <stdio.h>

#include "syntax.h"

enum {
	LINE_CALL	= 1 << 0,
	LINE_DELAYED	= 1 << 1,
	LINE_END	= 1 << 2,
	LINE_LOAD	= 1 << 3,
	LINE_STORE	= 1 << 4,
	LINE_COPY	= 1 << 5,
	LINE_FROM_LINK	= 1 << 6,
	LINE_TO_LINK	= 1 << 7,
	LINE_NO_RESULT	= 1 << 8,
	LINE_MOVES_SP	= 1 << 9,
	LINE_IGNORED	= 1 << 10,
	LINE_PREFIX	= 1 << 11,
	LINE_POP	= 1 << 12,
	LINE_IN_SLOT	= 1 << 13,
	LINE_COMPACT	= 1 << 14,	/* MIPS16, microMIPS or Thumb */
	LINE_NOP	= 1 << 15,
};

#define NO_REG	(-1)

#define ARM_CONDITIONS	"eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le"

struct line {
	uint64_t addr;
	uint64_t target;	/* of a direct branch or call, or 0 */
	const struct row *row;	/* or NULL */
	char *text;
	int32_t offset;		/* of a load or store */
	uint32_t list;		/* what a multiple one moves, a word each */
	uint16_t flags;
	uint8_t len;
	bool is_padding;	/* a no-op that nothing falls into */
	bool has_false_row;	/* the table has missed a change to sp on the way here */
	int8_t first, second;	/* register operands; the second may be a base */
};

struct listing {
	const struct syntax *syntax;
	unsigned int word_size;
	struct line *lines;
	size_t nr;
};

/* The registers, and the slot if any, that certainly hold one value. */
struct holders {
	uint64_t regs;
	int32_t slot;
	bool in_slot;
	bool reached, is_target;	/* for the analysis */
};

void listing_read(struct listing *listing, const struct image *image,
		  const struct syntax *syntax, const char *objdump);
const struct line *listing_find(const struct listing *listing, uint64_t addr);
/* Where a branch goes once @line, which may be its delay slot, has run. */
const struct line *listing_branch_target(const struct listing *listing, const struct line *line);

void refine_arm_line(const struct image *image, const char *raw, struct line *line);
void refine_mips_line(const struct image *image, const char *raw, struct line *line);
void refine_x86_line(const struct image *image, const char *raw, struct line *line);

/* Set &line.has_false_row. */
void find_false_rows(struct listing *listing);

FILE *objdump_start(const char *objdump, const char *action, const char *options, const char *path);
/* Returns whether it succeeded. */
bool objdump_finish(FILE *output);

/* For each line, where a direct call to its function returns; or 0. */
uint64_t *find_callers(const struct listing *listing, const char *objdump, const char *path);

/* For each line, what holds the caller's value of @reg before it runs. */
struct holders *find_holders(const struct listing *listing, int reg);
/* The same while a callee runs. @last is the call, or its delay slot. */
struct holders holders_in_call(const struct listing *listing, const struct holders *all,
			       const struct line *last, int reg);

static inline bool line_is(const struct line *line, const char *pattern)
{
	return !fnmatch(pattern, line->text, FNM_EXTMATCH);
}

static inline bool line_writes(const struct listing *listing, const struct line *line, int reg)
{
	if ((line->flags & LINE_MOVES_SP) && reg == (int)listing->syntax->sp)
		return true;
	return line->first == reg && !(line->flags & (LINE_STORE | LINE_NO_RESULT));
}

/* The instruction that decides where control goes after @line. */
static inline const struct line *line_control(const struct line *line)
{
	return line->flags & LINE_IN_SLOT ? line - 1 : line;
}

static inline bool line_falls_through(const struct listing *listing, const struct line *line)
{
	if (line + 1 == listing->lines + listing->nr || line[1].addr != line->addr + line->len ||
	    line->is_padding)
		return false;
	if (line->flags & LINE_DELAYED)
		return true;
	/* The frame is gone after a call: that is another function, or another path. */
	if ((line_control(line)->flags & LINE_CALL) && line->row && line[1].row &&
	    line[1].row->cfa_offset < line->row->cfa_offset)
		return false;
	return !(line_control(line)->flags & LINE_END);
}

#endif /* _CFI_LISTING_H */
