/* SPDX-License-Identifier: GPL-2.0 */
/* Working out the true chain of one sample, a frame at a time. */
#ifndef _LIVE_UNWINDING_H
#define _LIVE_UNWINDING_H

#include "site.h"

#define BIT(reg)	(1ULL << (reg))

/* The DWARF numbers of some registers. */
enum { I386_BP = 5, X86_64_BP = 6, ARM_FP = 11 };

enum step {
	STEP_ON,	/* the frame is now the caller's */
	STEP_DONE,	/* there is no caller */
	STEP_ENOUGH,	/* the runtime's account ends here, but there may be a caller */
	STEP_LOST,
};

struct unwinding {
	const struct recording *recording;
	const struct sample *sample;
	const struct syntax *syntax;
	unsigned int word;
	uint64_t mask;
	struct frame frame;
	uint64_t below_sp;	/* if not 0, stands for what an expression loads from there */
	bool guessed;		/* a step had no table, and holds only if the rest does */
	bool spent_prologue;	/* a chain may have one step by a prologue */
	bool out_of_sight;	/* the callers may be where this method cannot follow */
	bool left_goroutine;	/* a callee was Go's scheduler */
};

static inline void frame_set(struct frame *frame, int reg, uint64_t value)
{
	frame->regs[reg] = value;
	frame->known |= BIT(reg);
}

static inline uint64_t sp_of(const struct unwinding *u)
{
	return u->frame.regs[u->syntax->sp];
}

static inline uint64_t pc_of(const struct unwinding *u)
{
	return u->frame.regs[LIVE_PC];
}

static inline bool calls_push(const struct syntax *syntax)
{
	return syntax->link < 0 && !syntax->from_link;
}

/* step.c */
bool load_sized(const struct unwinding *u, uint64_t addr, size_t size, uint64_t *value);
bool load(const struct unwinding *u, uint64_t addr, uint64_t *value);
/* A row that leaves every register alone. */
struct row plain_row(unsigned int cfa_reg, int64_t cfa_offset);
/* @rules has the expressions that @row leaves out, or is NULL. */
enum step step_by_row(struct unwinding *u, const struct row *row, Dwarf_Frame *rules);
enum step step_frameless(struct unwinding *u);
enum step step_by_record(struct unwinding *u, unsigned int fp);

/* expression.c */
bool evaluate_cfa(const struct unwinding *u, Dwarf_Frame *rules, uint64_t *cfa);
bool evaluate_register(const struct unwinding *u, Dwarf_Frame *rules, int column, uint64_t cfa,
		       uint64_t *value);

/* guess.c */
enum step step_by_mended_row(struct unwinding *u, const struct site *site);
enum step step_without_table(struct unwinding *u, const struct site *site);
enum step step_by_copy_of_sp(struct unwinding *u, const struct site *site);

enum step step_signal(struct unwinding *u, const struct site *site);
enum step step_go(struct unwinding *u, const struct site *site);
/* @site is NULL for code that is in no file. */
enum step step_generated(struct unwinding *u, const struct site *site);
/* Returns whether @chain gets exactly to the registers that were saved on entry. */
bool unwind_kernel(const struct unwinding *start, struct chain *chain);

#endif /* _LIVE_UNWINDING_H */
