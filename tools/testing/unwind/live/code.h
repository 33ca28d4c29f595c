/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The little that the judges know of machine code: where an instruction can go.
 * It owes nothing to the unwinder's decoders, so as not to repeat their mistakes.
 */
#ifndef _LIVE_CODE_H
#define _LIVE_CODE_H

#include "../cfi/image.h"

enum flow {
	FLOW_ON,
	FLOW_CALL,	/* to the target, or through a pointer if that is 0 */
	FLOW_BRANCH,	/* to the target, or on */
	FLOW_JUMP,	/* to the target */
	FLOW_STAYS,	/* a return, or a switch within the function */
	FLOW_TRAP,
	FLOW_ANYWHERE,	/* a jump through a pointer, which may be a tail call */
};

/* An odd address is of MIPS16 or Thumb code. On MIPS, a jump includes its delay slot. */
struct instruction {
	unsigned int size;
	enum flow flow;
	uint64_t target;
	bool saves_link;		/* MIPS and Arm */
	bool saves_fp, restores_fp;	/* x86 only */
};

struct code {
	struct instruction (*read)(const struct image *image, uint64_t addr);
	/* The call that returns to @addr. If there is none, the flow is not FLOW_CALL. */
	struct instruction (*call_before)(const struct image *image, uint64_t addr);
	/* Where there are no frame tables: a function that the code at @addr shows, or 0. */
	uint64_t (*function_shown)(const struct image *image, uint64_t addr);
	/* Adds to @row the one frame that the code from @start to @end makes, if it makes one. */
	bool (*read_prologue)(const struct image *image, uint64_t start, uint64_t end,
			      struct row *row);
	/* How far sp is down at @addr for a system call's arguments, and @since where. */
	unsigned int (*pushed_for_syscall)(const struct image *image, uint64_t addr,
					   uint64_t *since);
	/* Set @row where the table, if @has_row, is known to be silent or untrue. */
	bool (*mend_row)(const struct image *image, uint64_t addr, bool has_row, struct row *row);
};

extern const struct code arm_code, mips_code, powerpc_code, x86_code;

#define MIPS_SYSCALL	0x0000000c

/* NULL for C-SKY, microMIPS and MIPS R6. */
const struct code *code_for(const struct image *image);
/* Whether a call to @target can get to @addr with no further call. */
bool code_leads_to(const struct image *image, uint64_t target, uint64_t addr);
/* Whether it can get to another file, or to generated code. */
bool code_leads_anywhere(const struct image *image, uint64_t target);

static inline bool flow_ends(enum flow flow)
{
	return flow >= FLOW_JUMP;
}

#endif /* _LIVE_CODE_H */
