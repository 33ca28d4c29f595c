// SPDX-License-Identifier: GPL-2.0
/*
 * The true chain of a sample: the compiler's or the runtime's tables, applied to
 * its registers and stack.
 */
#include "calls.h"
#include "truth.h"
#include "unwinding.h"

#define MAX_COPY_DISTANCE	2048

/* The child returns from the system call with 0, and on its own stack. */
static bool is_new_thread(const struct unwinding *u)
{
	int result = u->syntax->machine == EM_MIPS ? 2 : u->syntax->back_chain ? 3 : 0;

	return !u->frame.interrupted || !u->frame.regs[result];
}

/* Take a step that rests on a guess, if the caller that it found can be one. */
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

/*
 * The start-up files' functions have no table. On x86 those that make calls push
 * one word, to align the stack, and it may be the frame pointer.
 */
static enum step step_without_table(struct unwinding *u, const struct site *site)
{
	struct unwinding trial = *u;
	int fp = u->syntax->machine == EM_386 ? I386_BP : X86_64_BP;
	struct row row = plain_row(u->syntax->sp, 2 * u->word);

	if (step_frameless(&trial) == STEP_ON && take_if_called(u, &trial, site))
		return STEP_ON;
	if (!calls_push(u->syntax))
		return STEP_LOST;
	trial = *u;
	row.regs[CFI_RA] = (struct place){ PLACE_SLOT, -row.cfa_offset / 2 };
	if (u->frame.regs[fp] == sp_of(u))
		row.regs[fp] = (struct place){ PLACE_SLOT, -row.cfa_offset };
	return step_by_row(&trial, &row, NULL) == STEP_ON && take_if_called(u, &trial, site) ?
	       STEP_ON : STEP_LOST;
}

/*
 * OpenSSL's SHA-2 keeps the old sp just below the new one, where no dump has it.
 * It leaves a copy further up each time it moves sp, so try the nearest that fits.
 */
static enum step step_by_copy_of_sp(struct unwinding *u, const struct site *site)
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

static enum step step_by_table(struct unwinding *u, const struct site *site)
{
	uint64_t value;

	if (!site->row.cfa_known && !evaluate_cfa(u, site->rules, &value))
		return step_by_copy_of_sp(u, site);
	if (step_by_row(u, &site->row, site->rules) != STEP_ON)
		return STEP_LOST;
	if (pc_of(u))
		return STEP_ON;
	/* The powerpc _start jumps to the C library, with a null link and back chain. */
	return u->syntax->back_chain && load(u, sp_of(u), &value) && !value ? STEP_DONE : STEP_LOST;
}

static enum step step_user(struct unwinding *u, enum judge by)
{
	const struct site *site = site_at(u->recording, u->sample->pid, pc_of(u),
					  u->frame.interrupted);

	if (site && site_is_signal_return(site))
		return step_signal(u, site);
	if (site && site->go.name && by != JUDGE_CFI)
		return step_go(u, site);
	if (site && (site->root == ROOT_START || (site->root == ROOT_CLONE && is_new_thread(u))))
		return STEP_DONE;
	if (site && site->has_row)
		return step_by_table(u, site);
	if (by == JUDGE_RECORDS && mapping_find(u->recording, u->sample->pid, pc_of(u)))
		return step_generated(u, site);
	return site ? step_without_table(u, site) : STEP_LOST;
}

static void unwind_user(struct unwinding *u, enum judge by, struct truth *truth)
{
	struct chain *chain = &truth->chain;
	enum step step = STEP_ON;

	while (step == STEP_ON && chain->nr < MAX_CHAIN) {
		chain->pcs[chain->nr++] = pc_of(u);
		truth->by_tables += !u->guessed;
		step = step_user(u, by);
	}
	truth->ending = step == STEP_DONE ? ENDS_AT_ROOT : step == STEP_ENOUGH ? ENDS_AT_RUNTIME :
			u->changed_stack ? ENDS_WITH_STACK : ENDS_LOST;
}

/* A file that tells the process's ABI. The sample itself may be in generated code. */
static const struct image *typical_image(const struct recording *recording, uint32_t pid)
{
	const struct process *process = mapping_process(recording, pid);

	for (size_t i = 0; process && i < process->nr_mappings; i++)
		if (process->mappings[i].image)
			return process->mappings[i].image;
	return recording->vmlinux;
}

void find_truth(const struct recording *recording, const struct sample *sample, enum judge judge,
		struct truth *truth)
{
	struct unwinding u = { .recording = recording, .sample = sample, .frame = sample->frame };
	const struct image *image = typical_image(recording, sample->pid);
	bool is_n32;

	truth->chain.nr = 0;
	truth->by_tables = 0;
	truth->ending = ENDS_LOST;
	u.syntax = image ? syntax_for(image) : NULL;
	if (!u.syntax)
		return;
	is_n32 = image->header.e_machine == EM_MIPS && (image->header.e_flags & EF_MIPS_ABI2);
	u.word = image_is_64bit(image) || is_n32 ? 8 : 4;
	u.mask = image_is_64bit(image) ? UINT64_MAX : UINT32_MAX;
	for (int reg = 0; reg < LIVE_NR_REGS; reg++)
		u.frame.regs[reg] &= u.mask;

	if (!recording->vmlinux)
		unwind_user(&u, judge, truth);
	else if (unwind_kernel(&u, &truth->chain))
		truth->ending = ENDS_AT_ROOT;
}
