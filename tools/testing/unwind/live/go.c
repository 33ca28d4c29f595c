// SPDX-License-Identifier: GPL-2.0
/* From a frame of Go to its caller, as Go's runtime accounts for it. */
#include "calls.h"
#include "unwinding.h"

/* Registers that Go's assembly gives a use. */
enum { MIPS_MORESTACK_LINK = 3, POWERPC_MORESTACK_LINK = 5 };
enum { X86_64_OLD_SP = 12, POWERPC_OLD_SP = 15 };

#define POWERPC_MIN_FRAME	32
#define POWERPC_C_LINK_SLOT	16

/* With a link register, Go keeps the return address at the bottom of a frame. */
static enum step step_by_size(struct unwinding *u, const struct go_function *function)
{
	struct row row = plain_row(u->syntax->sp, function->frame_size);
	int64_t word = u->word;

	if (calls_push(u->syntax)) {
		row.cfa_offset += word;
		row.regs[CFI_RA] = (struct place){ PLACE_SLOT, -word };
	} else if (function->frame_size && function->role == GO_HANDLER && u->syntax->back_chain) {
		row.regs[CFI_RA] = (struct place){ PLACE_SLOT, POWERPC_C_LINK_SLOT };
	} else if (function->frame_size) {
		row.regs[CFI_RA] = (struct place){ PLACE_SLOT, -row.cfa_offset };
	}
	return step_by_row(u, &row, NULL);
}

/* The handler made room below the interrupted frame, and put the link register there. */
static enum step step_injected(struct unwinding *u, const struct go_function *function)
{
	uint64_t link;

	if (step_by_size(u, function) != STEP_ON)
		return STEP_LOST;
	u->frame.interrupted = true;
	if (calls_push(u->syntax))
		return STEP_ON;
	if (!load(u, sp_of(u), &link))
		return STEP_LOST;
	frame_set(&u->frame, LIVE_LINK, link);
	u->frame.regs[u->syntax->sp] += u->syntax->back_chain ? POWERPC_MIN_FRAME : u->word;
	return STEP_ON;
}

/*
 * The table does not say whether a function that changes stacks has done so yet.
 * It has not if its frame, at @sp, holds the address after a call to that function.
 */
static bool step_if_called(struct unwinding *u, const struct site *site, uint64_t sp)
{
	const struct site *caller;
	struct unwinding trial = *u;

	frame_set(&trial.frame, u->syntax->sp, sp);
	if (step_by_size(&trial, &site->go) != STEP_ON)
		return false;
	caller = site_at(u->recording, u->sample->pid, pc_of(&trial), false);
	if (!caller || !calls_directly(caller, site))
		return false;
	*u = trial;
	return true;
}

/* Its caller has no frame yet, and hands over its own return address in a register. */
static bool step_from_morestack(struct unwinding *u, const struct site *site)
{
	int reg = u->syntax->back_chain ? POWERPC_MORESTACK_LINK : MIPS_MORESTACK_LINK;
	struct frame before = u->frame;

	if (!before.interrupted || !step_if_called(u, site, sp_of(u)))
		return false;
	if (!calls_push(u->syntax))
		frame_set(&u->frame, LIVE_LINK, before.regs[reg]);
	return true;
}

static bool step_from_vdso_call(struct unwinding *u, const struct site *site)
{
	int old_sp = u->syntax->back_chain ? POWERPC_OLD_SP : X86_64_OLD_SP;

	return step_if_called(u, site, sp_of(u)) ||
	       ((u->frame.known & BIT(old_sp)) && step_if_called(u, site, u->frame.regs[old_sp]));
}

enum step step_go(struct unwinding *u, const struct site *site)
{
	switch (site->go.role) {
	case GO_SCHEDULER:
		u->left_goroutine = true;
		return step_by_size(u, &site->go);
	case GO_PLAIN:
	case GO_HANDLER:
		return step_by_size(u, &site->go);
	case GO_INJECTED:
		return step_injected(u, &site->go);
	case GO_GOEXIT:
		return STEP_DONE;
	case GO_THREAD:
		return STEP_ENOUGH;
	case GO_CLONE:
	case GO_MCALL:
		return u->frame.interrupted && step_if_called(u, site, sp_of(u)) ? STEP_ON :
										   STEP_DONE;
	case GO_WRITES_SP:
		return step_if_called(u, site, sp_of(u)) ? STEP_ON : STEP_LOST;
	case GO_MORESTACK:
		if (u->left_goroutine)
			return STEP_DONE;
		if (step_from_morestack(u, site))
			return STEP_ON;
		break;
	case GO_SYSTEMSTACK:
		if (step_if_called(u, site, sp_of(u)))
			return STEP_ON;
		break;
	case GO_VDSO_CALL:
		if (step_from_vdso_call(u, site))
			return STEP_ON;
		break;
	}
	/* The goroutine's sp is in the runtime's data, which a sample does not hold. */
	u->out_of_sight = true;
	return STEP_LOST;
}
