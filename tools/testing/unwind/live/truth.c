// SPDX-License-Identifier: GPL-2.0
/*
 * The true chain of a sample: the compiler's or the runtime's tables, applied to
 * its registers and stack.
 */
#include "truth.h"
#include "unwinding.h"

/* The child returns from the system call with 0, and on its own stack. */
static bool is_new_thread(const struct unwinding *u)
{
	int result = u->syntax->machine == EM_MIPS ? 2 : u->syntax->back_chain ? 3 : 0;

	return !u->frame.interrupted || !u->frame.regs[result];
}

static enum step step_by_table(struct unwinding *u, const struct site *site)
{
	uint64_t value;

	u->frame.regs[u->syntax->sp] += site->pushed;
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
	if (site && site->is_mended)
		return step_by_mended_row(u, site);
	if (site && site->has_row)
		return step_by_table(u, site);
	if (by == JUDGE_RECORDS && mapping_find(u->recording, u->sample->pid, pc_of(u)))
		return step_generated(u, site);
	return site ? step_without_table(u, site) : STEP_LOST;
}

/* Returns whether a step went by a prologue. */
static bool unwind_user(struct unwinding u, enum judge by, struct truth *truth)
{
	struct chain *chain = &truth->chain;
	enum step step = STEP_ON;

	chain->nr = 0;
	truth->by_tables = 0;
	while (step == STEP_ON && chain->nr < MAX_CHAIN) {
		chain->pcs[chain->nr++] = pc_of(&u);
		truth->by_tables += !u.guessed;
		step = step_user(&u, by);
	}
	truth->ending = step == STEP_DONE ? ENDS_AT_ROOT : step == STEP_ENOUGH ? ENDS_AT_RUNTIME :
			u.out_of_sight ? ENDS_OUT_OF_SIGHT : ENDS_LOST;
	return u.spent_prologue;
}

/* The path that was taken may have gone around the prologue, or through an epilogue. */
static void try_without_prologue(struct unwinding u, enum judge by, struct truth *truth)
{
	static struct truth other;

	u.spent_prologue = true;
	unwind_user(u, by, &other);
	if (truth->ending != ENDS_AT_ROOT) {
		*truth = other;
	} else if (other.ending == ENDS_AT_ROOT) {
		truth->chain.nr = truth->by_tables;
		truth->ending = ENDS_LOST;
	}
}

void find_truth(const struct recording *recording, const struct sample *sample, enum judge judge,
		struct truth *truth)
{
	struct unwinding u = { .recording = recording, .sample = sample, .frame = sample->frame };
	const struct image *image = mapping_typical_image(recording, sample->pid);
	bool is_n32;

	truth->chain.nr = 0;
	truth->ending = ENDS_LOST;
	u.syntax = image ? syntax_for(image) : NULL;
	if (!u.syntax)
		return;
	is_n32 = image->header.e_machine == EM_MIPS && (image->header.e_flags & EF_MIPS_ABI2);
	u.word = image_is_64bit(image) || is_n32 ? 8 : 4;
	u.mask = image_is_64bit(image) ? UINT64_MAX : UINT32_MAX;
	for (int reg = 0; reg < LIVE_NR_REGS; reg++)
		u.frame.regs[reg] &= u.mask;

	if (recording->vmlinux) {
		if (unwind_kernel(&u, &truth->chain))
			truth->ending = ENDS_AT_ROOT;
		return;
	}
	if (unwind_user(u, judge, truth))
		try_without_prologue(u, judge, truth);
}
