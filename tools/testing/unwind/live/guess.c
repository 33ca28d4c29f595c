// SPDX-License-Identifier: GPL-2.0
/*
 * Steps across the gaps in the tables. Each is a guess. A wrong one puts the
 * rest of the stack out of step, so that the chain gets to no root.
 */
#include <string.h>

#include "calls.h"
#include "code.h"
#include "unwinding.h"

#define MIPS_T7			15
#define MAX_UNSIZED_BYTES	256
#define MAX_COPY_DISTANCE	2048

/* Take the step if the caller that it found can be one. */
static bool take_if_called(struct unwinding *u, const struct unwinding *trial,
			   const struct site *site)
{
	const struct site *caller = site_at(u->recording, u->sample->pid, pc_of(trial), false);

	if (!caller || !(site_is_signal_return(caller) || may_call(caller, site)))
		return false;
	u->frame = trial->frame;
	u->guessed = true;
	return true;
}

/* Debian's libgcc for MIPS has no tables, and its software floating point has frames. */
static bool step_by_prologue(struct unwinding *u, const struct site *site)
{
	const struct symbol *symbol = image_symbol(site->image, site->inside);
	const struct code *code = code_for(site->image);
	struct row row = plain_row(u->syntax->sp, 0);
	struct unwinding trial = *u;
	bool has_frame;

	if (u->spent_prologue || !code || !code->read_prologue || !symbol ||
	    site->inside - symbol->addr >= (symbol->size ?: MAX_UNSIZED_BYTES))
		return false;
	has_frame = code->read_prologue(site->image, symbol->addr, site->pc, &row);
	/* A stub calls glibc's lazy binder, which returns to the stub's caller, named in t7. */
	if (!strcmp(symbol->name, "_dl_runtime_resolve") ||
	    !strcmp(symbol->name, "_dl_runtime_pltresolve"))
		row.regs[CFI_RA] = row.regs[MIPS_T7];
	else if (!has_frame)
		return false;
	u->spent_prologue = step_by_row(&trial, &row, NULL) == STEP_ON &&
			    take_if_called(u, &trial, site);
	return u->spent_prologue;
}

/* On x86 the start-up files' functions push one word, which may be the frame pointer. */
static bool step_over_one_word(struct unwinding *u, const struct site *site)
{
	int fp = u->syntax->machine == EM_386 ? I386_BP : X86_64_BP;
	int64_t word = u->word;
	struct row row = plain_row(u->syntax->sp, 2 * word);
	struct unwinding trial = *u;

	row.regs[CFI_RA] = (struct place){ PLACE_SLOT, -word };
	if (u->frame.regs[fp] == sp_of(u))
		row.regs[fp] = (struct place){ PLACE_SLOT, -2 * word };
	return step_by_row(&trial, &row, NULL) == STEP_ON && take_if_called(u, &trial, site);
}

enum step step_without_table(struct unwinding *u, const struct site *site)
{
	struct unwinding trial = *u;

	trial.frame.regs[u->syntax->sp] += site->pushed;
	if ((!site->pushed && step_by_prologue(u, site)) ||
	    (step_frameless(&trial) == STEP_ON && take_if_called(u, &trial, site)) ||
	    (calls_push(u->syntax) && step_over_one_word(u, site)))
		return STEP_ON;
	return STEP_LOST;
}

enum step step_by_mended_row(struct unwinding *u, const struct site *site)
{
	struct unwinding trial = *u;

	if (step_by_row(&trial, &site->row, NULL) == STEP_ON && take_if_called(u, &trial, site))
		return STEP_ON;
	return site->has_row ? STEP_LOST : step_without_table(u, site);
}

/*
 * OpenSSL's SHA-2 keeps the old sp just below the new one, where no dump has it.
 * It leaves a copy further up each time it moves sp, so try the nearest that fits.
 */
enum step step_by_copy_of_sp(struct unwinding *u, const struct site *site)
{
	for (uint64_t at = sp_of(u); at < sp_of(u) + MAX_COPY_DISTANCE; at += u->word) {
		struct unwinding trial = *u;

		if (load(u, at, &trial.below_sp) && trial.below_sp > at &&
		    step_by_row(&trial, &site->row, site->rules) == STEP_ON &&
		    take_if_called(u, &trial, site))
			return STEP_ON;
	}
	return STEP_LOST;
}
