// SPDX-License-Identifier: GPL-2.0
/*
 * The methods of finding a rule, from the surest down.
 */
#include <linux/minmax.h>

#include "follow.h"

/* Each is within a walk's budget, so that a fresh walk gets further. */
#define FORWARD_WORK	1024
#define REPLAY_WORK	384
#define MAX_SCAN_BYTES	(24 * 1024)

static enum unwind_end forward(struct unwind_search *search, unsigned long pc,
			       unsigned int flags, struct unwind_rule *rule)
{
	struct follow_plan plan = {
		.start = pc,
		.max_work = FORWARD_WORK,
		.flags = flags,
	};
	enum unwind_end end = unwind_follow(search, &plan, rule);

	if (end == UNWIND_END_NONE && rule->ra.from == UNWIND_FROM_CFA_SLOT &&
	    rule->cfa.from == search->isa->sp)
		search->nr_peers = search->path.nr_peers;
	return end;
}

static enum unwind_end replay(struct unwind_search *search, unsigned long entry,
			      unsigned long pc, unsigned int flags,
			      struct unwind_rule *rule)
{
	struct follow_plan plan = {
		.start = entry,
		.goal = pc,
		.max_work = REPLAY_WORK,
		.flags = flags,
	};

	return unwind_follow(search, &plan, rule);
}

/*
 * In a function that has called nothing, the return address register still
 * points after the call to it, and that call tells where it begins.
 */
static enum unwind_end by_entry(struct unwind_search *search, unsigned long pc,
				struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	unsigned long entry;

	if (!search->live_ra ||
	    !isa->follows_call(isa, &search->text, search->live_ra, &entry) ||
	    !entry)
		return UNWIND_END_NO_RULE;
	return replay(search, entry, pc, FOLLOW_NO_CALLS, rule);
}

static unsigned long find_prologue(struct unwind_search *search,
				   unsigned long pc)
{
	const struct unwind_isa *isa = search->isa;

	if (!isa->find_prologue)
		return 0;
	return isa->find_prologue(isa, &search->text, pc,
				  pc - min_t(unsigned long, pc, MAX_SCAN_BYTES));
}

static enum unwind_end call_by_prologue(struct unwind_search *search,
					unsigned long ra,
					struct unwind_rule *rule)
{
	unsigned long prologue = find_prologue(search, ra);
	enum unwind_end end;

	if (!prologue)
		return UNWIND_END_NO_RULE;

	end = replay(search, prologue, ra, 0, rule);
	/*
	 * Switch cases and landing pads cannot be got to. But a call has a frame
	 * around it, and no prologue lies between this one and the call.
	 */
	if (end == UNWIND_END_NO_RULE && search->has_body &&
	    search->isa->ra != UNWIND_REG_NONE) {
		*rule = search->body;
		return UNWIND_END_NONE;
	}
	return end;
}

static enum unwind_end interrupted_by_prologue(struct unwind_search *search,
					       unsigned long pc,
					       struct unwind_rule *rule)
{
	unsigned long call = search->first_call;
	unsigned long prologue;
	enum unwind_end end;

	if (call) {
		end = call_by_prologue(search, call, &search->lemma);
		if (end != UNWIND_END_NONE)
			return end;
		search->lemma_pc = call;
		return forward(search, pc, FOLLOW_INTERRUPTED, rule);
	}

	prologue = find_prologue(search, pc);
	if (!prologue)
		return UNWIND_END_NO_RULE;

	/*
	 * This may be a leaf, placed after a call that never returns. Pass calls
	 * only if one between the prologue and here has returned.
	 */
	return replay(search, prologue, pc,
		      search->live_ra > prologue && search->live_ra <= pc ?
		      0 : FOLLOW_NO_CALLS, rule);
}

static enum unwind_end try_method(struct unwind_search *search,
				  unsigned long pc, bool interrupted,
				  struct unwind_rule *rule)
{
	unsigned int flags = interrupted ? FOLLOW_INTERRUPTED : 0;

	switch (search->method) {
	case UNWIND_BY_RETURN:
		return forward(search, pc, flags, rule);
	case UNWIND_BY_ENTRY:
		if (!interrupted)
			break;
		return by_entry(search, pc, rule);
	case UNWIND_BY_SWITCH:
		if (!search->first_indirect)
			break;
		return forward(search, pc, flags | FOLLOW_PAST_INDIRECT, rule);
	case UNWIND_BY_PROLOGUE:
		return interrupted ? interrupted_by_prologue(search, pc, rule) :
				     call_by_prologue(search, pc, rule);
	default:
		break;
	}
	return UNWIND_END_NO_RULE;
}

/* unwind_find_rule(), where a call leaves the return address in a register. */
enum unwind_end unwind_find_linked_rule(struct unwind_search *search,
					unsigned long pc, bool interrupted,
					struct unwind_rule *rule)
{
	enum unwind_end end;

	search->nr_peers = 0;
	if (!interrupted && call_rule_holds(search, pc)) {
		*rule = *search->isa->call_rule;
		return UNWIND_END_NONE;
	}

	search->first_call = 0;
	search->lemma_pc = 0;
	/* What an earlier attempt saw is lost; assume that it saw a switch. */
	search->first_indirect = search->method == UNWIND_BY_RETURN ? 0 : pc;

	for (; search->method < UNWIND_NR_METHODS; search->method++) {
		end = try_method(search, pc, interrupted, rule);
		if (end != UNWIND_END_NO_RULE)
			return end;
	}
	return search->text.missed ? UNWIND_END_NO_TEXT : UNWIND_END_NO_RULE;
}
