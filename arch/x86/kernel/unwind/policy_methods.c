// SPDX-License-Identifier: GPL-2.0
/*
 * The table of methods that find a rule on x86, and the forward methods
 * themselves.
 */
#include "abi.h"
#include "policy.h"

#define FORWARD_WORK	640
#define SWEEP_WORK	512
#define CALLEE_WORK	128
#define UNROLLED_WORK	8192
#define METHOD_WORK	1600
#define LONG_WORK	4096

#define RET_POP_SIZE	3

enum verdict { RETURNS, MAY_RETURN, NEVER_RETURNS };

static enum verdict examine_callee(struct unwind_search *search, unsigned long callee,
				   unsigned int flags)
{
	bool missed = search->text.missed, left_object = search->left_object;
	u8 seen = search->seen;
	enum verdict verdict;

	if (!callee)
		return MAY_RETURN;

	search->seen = 0;
	search->text.missed = false;
	if (!unwind_pass(search, callee, 0, CALLEE_WORK, PUSHED_CALLEE | flags, NULL))
		verdict = RETURNS;
	else if (search->text.missed || out_of_budget(search) ||
		 search->seen & (SEEN_INDIRECT | SEEN_UNFINISHED))
		verdict = MAY_RETURN;
	else
		verdict = NEVER_RETURNS;
	search->seen = seen;
	search->text.missed = missed;
	search->left_object = left_object;
	return verdict;
}

/*
 * Has the path gone past @call with the wrong sp? A noreturn call may be
 * followed by another block of the same function. A path through that reaches
 * the return, but never pops the call's arguments, so its frame is too small.
 * If the path starts at @call, a sign of this is that @sp, its sp at the first
 * branch, is unchanged. Read the callee to decide.
 */
static bool leaves_arguments(struct unwind_search *search, const struct follow_path *path, u32 sp,
			     const struct pushed_call *call, bool is_start)
{
	bool none_popped = is_start && path->flags & PATH_PAST_BLOCK && sp == search->isa->sp &&
			   !call->pops;
	enum verdict verdict;

	if (!call->pushes || (!call->callee && !none_popped) ||
	    (is_start && x86_pushed_for_call(search->isa, &search->text, call->ra) <= 0))
		return false;
	if (none_popped)
		return examine_callee(search, call->callee, PUSHED_LOOSE) != RETURNS;
	verdict = examine_callee(search, call->callee, 0);
	/* A stdcall function pops its arguments, which the path has not allowed for. */
	return verdict == NEVER_RETURNS ||
	       (verdict == RETURNS && !call->pops && search->insn.len == RET_POP_SIZE);
}

/*
 * The path assumed that the callee pops a word. Is that known to be false? In
 * Go, sp is often one word short of alignment, but no function pops its
 * arguments.
 */
static bool pops_nothing(struct unwind_search *search, const struct pushed_call *call)
{
	enum verdict verdict = examine_callee(search, call->callee, PUSHED_LOOSE);

	if (verdict != MAY_RETURN)
		return verdict == NEVER_RETURNS || search->insn.len == 1;
	if (call->callee)
		return x86_is_go_entry(&search->text, call->callee);
	return search->mapping.kind == UNWIND_TEXT_FIXED &&
	       x86_find_go_entry(search->isa, &search->text, call->ra, MAX_GO_BYTES);
}

/* Return: a call that the path was wrong to step over, or NULL if the path is valid. */
static const struct pushed_call *find_dead_end(struct unwind_search *search,
					       unsigned long pc)
{
	const struct pushed_call *call = search->pushed.calls;
	u32 popped = search->pushed.first_block_sp;
	struct follow_path path = search->path;
	unsigned long entry;
	int i;

	/* A return with the same sp as at a call suggests a run into the next function. */
	for (i = 0; path.flags & PATH_BARE_CALL && i <= path.top_call; i++)
		if (examine_callee(search, call[i].callee, PUSHED_LOOSE) != RETURNS)
			return &call[i];

	for (i = 0; i < path.nr_calls; i++)
		if (call[i].pops && pops_nothing(search, &call[i]))
			return &call[i];

	if (!(path.flags & PATH_FAR_JUMP) && search->isa->word_size == 8)
		return NULL;
	entry = unwind_pushed_past_stub(search, search->pushed.callee);
	if (search->isa->word_size == 4 && (!entry || pc - entry > MAX_PREAMBLE)) {
		for (i = 0; i < path.nr_calls; i++)
			if (leaves_arguments(search, &path, popped, &call[i], call[i].ra == pc))
				return &call[i];
	}

	/*
	 * The cold parts of all functions are linked together, and many end in
	 * a noreturn call. A path can run into the next cold part, and follow
	 * its jump back to the wrong function.
	 */
	if (!(path.flags & PATH_FAR_JUMP) || (entry && pc - entry < MAX_SCAN_BYTES))
		return NULL;
	for (; call < search->pushed.calls + path.nr_calls; call++)
		if (call->ra - pc < MAX_COLD_BYTES &&
		    examine_callee(search, call->callee, 0) == NEVER_RETURNS)
			return call;
	return NULL;
}

/* Return: for how many of the path's ranges of code @rule may be cached. */
static unsigned int nr_cacheable_spans(struct unwind_search *search, const struct unwind_rule *rule)
{
	/*
	 * Cache none after a far jump, or a later path that runs in from
	 * another cold part would end here with this rule. Cache none after a
	 * guess, which the stack has confirmed only for this pc. Nor if sp came
	 * from another register, since functions with different frames may
	 * share such code.
	 */
	if (search->path.flags & (PATH_FAR_JUMP | PATH_GUESSED) ||
	    (search->track.sp_by_proxy && unwind_loc_is_reg(rule->cfa, search->track.frame_regs)))
		return 0;
	return close_spans(search);
}

static enum unwind_end pass_to_return(struct unwind_search *search, unsigned long pc,
				      unsigned int max_work, unsigned int flags,
				      struct unwind_rule *rule)
{
	struct pushed_state *state = &search->pushed;
	const struct pushed_call *dead_end;
	unsigned int nr_spans, nr_waypoints;
	enum unwind_end end;

	for (;;) {
		end = unwind_pass(search, pc, 0, max_work, flags, rule);
		if (end && search->seen & SEEN_EARLY)
			end = unwind_pass(search, pc, 0, max_work, flags | PUSHED_IN_PROLOGUE,
					  rule);
		if (end)
			return end;

		nr_spans = nr_cacheable_spans(search, rule);
		nr_waypoints = search->path.flags & PATH_GUESSED ? 0 : search->path.nr_waypoints;
		dead_end = search->resumes ? NULL : find_dead_end(search, pc);
		if (out_of_budget(search))
			return UNWIND_END_BUDGET;
		if (!dead_end)
			break;
		if (dead_end->pops || state->nr_dead_ends == PUSHED_MAX_DEAD_ENDS)
			return UNWIND_END_NO_RULE;
		state->dead_ends[state->nr_dead_ends++] = dead_end->ra;
	}

	search->nr_spans = nr_spans;
	search->nr_waypoints = nr_waypoints;
	return UNWIND_END_NONE;
}

/*
 * Few functions restore sp from a scratch register, and tracking all registers
 * is slow. So do that only in a second pass, if the first has lost sp.
 */
static enum unwind_end follow_forward(struct unwind_search *search, unsigned long pc,
				      unsigned int max_work, unsigned int flags,
				      struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	enum unwind_end end;

	search->known = NULL;
	end = pass_to_return(search, pc, max_work, flags, rule);
	if (end != UNWIND_END_NO_RULE || !(search->seen & SEEN_LOST_SP) || search->has_record)
		return end;

	search->isa = isa->wide;
	end = pass_to_return(search, pc, 2 * max_work, flags, rule);
	/* A cached rule may give only a hint of where the old sp is. Retry without. */
	if (end == UNWIND_END_NO_RULE && search->known)
		end = pass_to_return(search, pc, 2 * max_work, flags | PUSHED_NO_LINES, rule);
	search->isa = isa;
	return end;
}

/*
 * Continue after an indirect jump, taking the next instruction for a switch
 * case. In assembly, that code may have a different frame, and its cached rule
 * would end the path before a real case. So after a failure, retry without the
 * cache.
 */
static enum unwind_end rule_by_switch(struct unwind_search *search, unsigned long pc,
				      unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end;

	if (!(search->pushed.first_seen & SEEN_INDIRECT))
		return UNWIND_END_NO_RULE;
	flags |= FOLLOW_PAST_INDIRECT;
	end = follow_forward(search, pc, SWEEP_WORK, flags, rule);
	if (end != UNWIND_END_NO_RULE || !search->known)
		return end;
	end = follow_forward(search, pc, SWEEP_WORK, flags | PUSHED_NO_LINES, rule);
	search->nr_spans = 0;
	return end;
}

static enum unwind_end rule_by_return(struct unwind_search *search, unsigned long pc,
				      unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end;

	search->pushed.nr_dead_ends = 0;
	search->pushed.caller_unread = false;
	/* Go has frame records, but does not keep sp aligned. */
	if (search->has_record)
		flags |= PUSHED_LOOSE;
	end = follow_forward(search, pc, FORWARD_WORK, flags, rule);
	search->pushed.first_seen = search->seen;
	search->is_long = search->seen & SEEN_UNFINISHED;
	return end;
}

/*
 * The first call to a function may fault at its entry, which in a large
 * function is too far from any return. Check whether the word at sp follows a
 * call to @pc.
 */
static enum unwind_end rule_at_entry(struct unwind_search *search, unsigned long pc,
				     unsigned int flags, struct unwind_rule *rule)
{
	if (!(flags & FOLLOW_INTERRUPTED) || !search->is_long)
		return UNWIND_END_NO_RULE;
	x86_frameless_rule(search->isa, rule);
	search->nr_spans = 0;
	return unwind_pushed_confirm(search, rule, true) && search->pushed.callee == pc ?
	       UNWIND_END_NONE : UNWIND_END_NO_RULE;
}

static enum unwind_end rule_by_loose_return(struct unwind_search *search, unsigned long pc,
					    unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end;

	if (!(search->pushed.first_seen & SEEN_MISALIGNED))
		return UNWIND_END_NO_RULE;
	/* On x86-64, long functions with misaligned calls are Go's, which has records. */
	if (search->is_long && search->isa->word_size == 8)
		return UNWIND_END_NO_RULE;
	end = follow_forward(search, pc, FORWARD_WORK, flags | PUSHED_LOOSE, rule);
	search->is_long |= search->seen & SEEN_UNFINISHED;
	return end;
}

/*
 * Does this look like Go or V8, which do not align sp but have frame records?
 * The costly search for a far return would then add nothing to the record.
 */
static bool is_in_runtime(struct unwind_search *search)
{
	struct unwind_record record;

	return search->isa->word_size == 8 && search->pushed.first_seen & SEEN_MISALIGNED &&
	       unwind_record_of_frame(search->walk, &record) &&
	       unwind_record_is_sound(search->walk, &record, 0);
}

static enum unwind_end rule_by_far_return(struct unwind_search *search, unsigned long pc,
					  unsigned int flags, struct unwind_rule *rule)
{
	/* Long code without calls is probably unrolled, with few branches. */
	unsigned int work = search->pushed.first_seen & SEEN_CALL ? DEEP_WORK : UNROLLED_WORK;
	enum unwind_end end;

	if (!search->is_long || search->mapping.kind != UNWIND_TEXT_FIXED || is_in_runtime(search))
		return UNWIND_END_NO_RULE;
	end = follow_forward(search, pc, work, flags | FOLLOW_FAR, rule);
	if (end != UNWIND_END_NO_RULE || !(search->seen & SEEN_MISALIGNED))
		return end;
	return follow_forward(search, pc, work, flags | FOLLOW_FAR | PUSHED_LOOSE, rule);
}

const struct unwind_method unwind_pushed_methods[] = {
	{ .find = rule_by_return,		.max_work = METHOD_WORK, .is_quick = true },
	{ .find = rule_at_entry },
	{ .find = rule_by_loose_return,	.max_work = METHOD_WORK },
	{ .find = unwind_pushed_by_go_entry, .max_work = METHOD_WORK },
	{ .find = rule_by_switch,		.max_work = METHOD_WORK },
	{ .find = unwind_by_interpreter },
	{ .find = unwind_pushed_by_prologue, .max_work = METHOD_WORK },
	{ .find = rule_by_far_return,	.max_work = FAR_WORK },
	{ .find = unwind_pushed_by_caller, .max_work = METHOD_WORK, .long_work = LONG_WORK },
	{ .find = unwind_pushed_by_nearest_prologue, .max_work = METHOD_WORK,
	  .long_work = LONG_WORK },
	{}
};
