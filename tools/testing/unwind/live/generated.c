// SPDX-License-Identifier: GPL-2.0
/*
 * From a frame of a JIT's code to its caller, by the frame record that the JIT
 * keeps. A function that is interrupted may have no record at that moment, and
 * the frame pointer then leads past its caller.
 */
#include <string.h>

#include "calls.h"
#include "code.h"
#include "unwinding.h"

#define MAX_LOOK_AHEAD	256

enum record { RECORD_MADE, RECORD_ABSENT, RECORD_UNKNOWN };

/* Generated code cannot be read, so any address in it may follow a call. */
static bool may_return_to(const struct unwinding *u, const struct site *site, uint64_t slot)
{
	const struct site *caller;
	uint64_t pc;

	if (!load(u, slot, &pc) || !mapping_find(u->recording, u->sample->pid, pc))
		return false;
	caller = site_at(u->recording, u->sample->pid, pc, false);
	return !caller || may_call(caller, site);
}

static bool is_called_from(const struct unwinding *u, const struct site *site, uint64_t slot)
{
	const struct site *caller;
	uint64_t pc;

	caller = load(u, slot, &pc) ? site_at(u->recording, u->sample->pid, pc, false) : NULL;
	return caller && calls_directly(caller, site);
}

/* "mov %rsp, %rbp", in either encoding, or "pop %rbp" */
static bool takes_up_record(const uint8_t *code)
{
	return !memcmp(code, "\x48\x89\xe5", 3) || !memcmp(code, "\x48\x8b\xec", 3) ||
	       *code == 0x5d;
}

/* node's built-in functions are generated too, but are in a file, where they can be read. */
static enum record record_by_code(const struct site *site)
{
	uint64_t at = site->pc;

	for (int i = 0; i < MAX_LOOK_AHEAD; i++) {
		struct instruction insn = code_for(site->image)->read(site->image, at);

		if (insn.restores_fp)
			return RECORD_MADE;
		if (insn.flow == FLOW_TRAP)
			break;
		if (insn.saves_fp || insn.flow == FLOW_STAYS || insn.flow == FLOW_ANYWHERE)
			return RECORD_ABSENT;
		at = insn.flow == FLOW_JUMP ? insn.target : at + insn.size;
	}
	return RECORD_UNKNOWN;
}

static enum step step_x86_64(struct unwinding *u, const struct site *site)
{
	enum record record;
	uint64_t top;

	if (!u->frame.interrupted)
		return step_by_record(u, X86_64_BP);
	/* This is a record that has just been pushed, or one that an earlier call has left. */
	if (load(u, sp_of(u), &top) && top == u->frame.regs[X86_64_BP] &&
	    may_return_to(u, site, sp_of(u) + u->word)) {
		if (u->recording->code_addr != pc_of(u))
			return STEP_LOST;
		if (takes_up_record(u->recording->code))
			u->frame.regs[X86_64_BP] = sp_of(u);
		return step_by_record(u, X86_64_BP);
	}

	record = site ? record_by_code(site) : RECORD_UNKNOWN;
	/* An indirect jump on the way may be a switch, rather than a tail call. */
	if (record == RECORD_ABSENT &&
	    is_called_from(u, site, u->frame.regs[X86_64_BP] + u->word) &&
	    !is_called_from(u, site, sp_of(u)))
		return STEP_LOST;
	if (record == RECORD_ABSENT)
		return may_return_to(u, site, sp_of(u)) ? step_frameless(u) : STEP_LOST;
	/* It may be the return address, or one that an earlier call left there. */
	if (record == RECORD_UNKNOWN && may_return_to(u, site, sp_of(u)))
		return STEP_LOST;
	return may_return_to(u, site, u->frame.regs[X86_64_BP] + u->word) ?
	       step_by_record(u, X86_64_BP) : STEP_LOST;
}

enum step step_generated(struct unwinding *u, const struct site *site)
{
	if (u->syntax->machine == EM_X86_64)
		return step_x86_64(u, site);
	/* With a link register, nothing on the stack shows whether the first record is made. */
	u->out_of_sight = true;
	return site ? step_without_table(u, site) : STEP_LOST;
}
