// SPDX-License-Identifier: GPL-2.0
/*
 * How a path handles calls, returns and jumps, on architectures with a link
 * register.
 */
#include "linked.h"

/* How much longer to look for a return, after an indirect jump has been seen. */
#define WORK_AFTER_INDIRECT	48
/* With more calls than this before the return, it is quicker to use the prologue. */
#define MAX_CALLS_AHEAD		48
#define MAX_CALLS_IN_BODY	12

/*
 * V8's code pops its frame record and then a variable number of arguments, so
 * the caller's sp is unknown. Use the address just above the record instead.
 * Such a caller is unwound by its own record, so it does not need the exact sp.
 */
static bool pops_arguments(struct unwind_search *search, const struct unwind_caller *caller,
			   struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	struct unwind_caller above_record = *caller;
	const s8 word = isa->word_size / UNWIND_SLOT_UNIT;

	above_record.sp = unwind_value_add(track_origin(&search->track, caller->ra),
					   isa->word_size);
	return !isa->call_rule && search->track.lost_sp &&
	       unwind_rule_for_start(&search->track, &above_record, rule) &&
	       rule->cfa.from == isa->fp[0] && rule->cfa_offset == 2 * isa->word_size &&
	       rule->fp[0].from == UNWIND_FROM_CFA_SLOT && rule->fp[0].slot == -2 * word;
}

static enum step linked_conclude(struct unwind_search *search, const struct follow_plan *plan,
				 const struct unwind_caller *caller, struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;

	if (!unwind_rule_for_start(&search->track, caller, rule) &&
	    !pops_arguments(search, caller, rule))
		return STEP_DEAD;
	/* V8 pushes arguments for a tail call. Its caller does not need the exact sp. */
	if (isa->c_isa && rule->cfa.from == isa->sp && rule->cfa_offset < 0 &&
	    rule->ra.from == isa->ra)
		rule->cfa_offset = 0;
	if (rule->cfa.from == isa->sp && rule->cfa_offset < 0)
		return STEP_DEAD;
	/* A call would overwrite a slot below sp, so the path has run into another function. */
	if (rule->cfa.from == isa->sp && rule->ra.from == UNWIND_FROM_CFA_SLOT &&
	    rule->cfa_offset + rule->ra.slot * UNWIND_SLOT_UNIT < 0 &&
	    search->path.call_sp != VALUE_UNKNOWN)
		return STEP_DEAD;
	/* Only a back chain has the return address in the caller's frame. */
	if (rule->ra.from == UNWIND_FROM_CFA_SLOT && rule->ra.slot >= 0 &&
	    !isa->call_rule)
		return STEP_DEAD;
	return STEP_FOUND;
}

static enum step abandon_pass(struct unwind_search *search)
{
	search->nr_forks = 0;
	return STEP_DEAD;
}

/* Has a replay built the frame and popped it again? */
static bool left_function(const struct unwind_search *search)
{
	return search->path.saved_ra && current_sp(search) == search->isa->sp;
}

/* If an epilogue pops the frame by sp alone, the register is not a frame pointer. */
static enum step survey_return(struct unwind_search *search)
{
	if (!left_function(search) || search->track.sp_was_reset)
		return STEP_DEAD;
	search->survey.base = VALUE_UNKNOWN;
	return abandon_pass(search);
}

static enum step follow_return(struct unwind_search *search,
			       const struct follow_plan *plan, u32 ra,
			       struct unwind_rule *rule)
{
	struct unwind_caller caller;
	enum step step;

	if (plan->flags & FOLLOW_SURVEY)
		return survey_return(search);
	if (plan->goal) {
		search->has_return = true;
		return STEP_DEAD;
	}
	unwind_caller_at_return(&search->track, ra, false, &caller);
	step = linked_conclude(search, plan, &caller, rule);
	search->resumes = step == STEP_FOUND && search->insn.flags & UNWIND_INSN_RESUMES;
	return step;
}

/* A lemma_pc of 0 means none, but code at the top of memory also ends at 0. */
static bool has_lemma(const struct unwind_search *search, unsigned long end)
{
	return end == search->lemma_pc && end;
}

static const struct unwind_rule *rule_after_call(struct unwind_search *search,
						 unsigned long ra)
{
	if (call_rule_holds(search, ra))
		return search->isa->call_rule;
	if (has_lemma(search, ra))
		return &search->lemma;
	return unwind_known_rule(search, ra, false);
}

/* The rule at the indirect jump that ends at @end, before its delay slot. */
static const struct unwind_rule *rule_at_switch(struct unwind_search *search,
						unsigned long end)
{
	if (has_lemma(search, end))
		return &search->lemma;
	if (search->insn.nr_ops)
		return NULL;
	return unwind_known_rule(search, end - search->insn.len, true);
}

static void note_call_sp(struct unwind_search *search)
{
	u32 sp = current_sp(search);

	if (search->path.call_sp == VALUE_UNKNOWN ||
	    value_below(search->path.call_sp, sp))
		search->path.call_sp = sp;
}

static void note_body(struct unwind_search *search)
{
	const struct unwind_isa *isa = search->isa;
	int i;

	if (search->has_body || !search->path.saved_ra)
		return;
	search->has_body = unwind_rule_for_end(&search->track, &search->body);
	search->in_frame = 0;
	for (i = 0; i < UNWIND_NR_FP && isa->fp[i] != UNWIND_REG_NONE && !isa->call_rule; i++)
		if (value_sym(track_get(&search->track, isa->fp[i])) == isa->sp)
			search->in_frame |= 1U << isa->fp[i];
}

/*
 * Compare this call with the first. If the register has changed, it is not a
 * frame pointer. If only sp has, it is one. Either ends the pass.
 */
static enum step survey_call(struct unwind_search *search)
{
	const struct unwind_isa *isa = search->isa;
	struct linked_survey *survey = &search->survey;
	u32 base = track_get(&search->track, survey->reg);

	if (survey->sp == VALUE_UNKNOWN) {
		survey->sp = current_sp(search);
		survey->base = base;
	}
	if (base != survey->base || value_sym(base) != isa->sp) {
		survey->base = VALUE_UNKNOWN;
		return abandon_pass(search);
	}
	return current_sp(search) == survey->sp ? STEP_ON : abandon_pass(search);
}

static enum step follow_call(struct unwind_search *search,
			     const struct follow_plan *plan, unsigned long ra,
			     struct unwind_rule *rule)
{
	const struct unwind_rule *known;

	search->track.now.known &= ~search->isa->call_clobbers;
	note_call_sp(search);

	if (plan->flags & FOLLOW_SURVEY)
		return survey_call(search);
	if (plan->goal) {
		if (plan->flags & FOLLOW_NO_CALLS)
			return STEP_DEAD;
		note_body(search);
		if (!search->has_body || !(plan->flags & FOLLOW_BODY_WILL_DO) ||
		    ++search->nr_calls < MAX_CALLS_IN_BODY)
			return STEP_ON;
		return abandon_pass(search);
	}

	known = rule_after_call(search, ra);
	if (known)
		return unwind_conclude_by_rule(search, plan, known, rule);

	/* Go calls morestack() before it has a frame, so prefer a call after the prologue. */
	if (!search->first_call || (search->path.saved_ra && !search->first_call_saved_ra)) {
		search->first_call = ra;
		search->first_call_saved_ra = search->path.saved_ra;
	}
	if (++search->nr_calls < MAX_CALLS_AHEAD || plan->flags & FOLLOW_FAR)
		return STEP_ON;
	search->seen |= SEEN_UNFINISHED;

	/*
	 * Another function would have built a frame by now, so the path is
	 * still in this one. Keep its spans for the rule that a later method
	 * finds.
	 */
	if (current_sp(search) == search->isa->sp && !search->path.saved_ra)
		search->nr_spans = close_spans(search);
	return abandon_pass(search);
}

/* Has the path popped the frame, as it would before a tail call? */
static bool frame_popped(const struct unwind_search *search)
{
	const struct unwind_isa *isa = search->isa;
	u32 sp = current_sp(search);

	if (value_sym(current_ra(search)) < SYM_FIRST_LOAD)
		return false;
	return value_below(isa->sp, sp) ||
	       (value_sym(sp) != isa->sp && value_sym(sp) < UNWIND_NR_REGS);
}

/* If the path has made no call and not changed the frame, this jump has the start's rule too. */
static void note_switch(struct unwind_search *search, unsigned long end)
{
	if (search->path.call_sp != VALUE_UNKNOWN || search->path.saved_ra ||
	    current_sp(search) != search->isa->sp || search->insn.nr_ops)
		return;
	search->switch_pc = end - search->insn.len;
	search->switch_changed = frame_changes(search);
}

static enum step follow_indirect_jump(struct unwind_search *search,
				      const struct follow_plan *plan, unsigned long pc,
				      struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	const struct unwind_rule *known;

	if (plan->goal) {
		if (left_function(search))
			return STEP_DEAD;
		if (pc == plan->goal && (plan->flags & FOLLOW_TO_SWITCH) &&
		    unwind_rule_for_end(&search->track, rule))
			return STEP_FOUND;
		note_body(search);
		search->nr_indirect++;
		return STEP_DEAD;
	}
	known = rule_at_switch(search, pc);
	if (known)
		return unwind_conclude_by_rule(search, plan, known, rule);
	if (frame_popped(search))
		return follow_return(search, plan, current_ra(search), rule);

	if (!search->first_indirect) {
		search->first_indirect = pc;
		note_switch(search, pc);
		unwind_end_pass_soon(search, plan, WORK_AFTER_INDIRECT);
	}
	if (!(plan->flags & FOLLOW_PAST_INDIRECT))
		return STEP_DEAD;

	/*
	 * The next instruction is a case of this switch, or another function.
	 * Go on there, with the registers clobbered as by a call. A case
	 * reloads the return address from the stack and gives a rule. Another
	 * function returns through the clobbered register, and its path is
	 * rejected.
	 */
	search->track.now.known &= ~isa->call_clobbers;
	search->path.past_indirect = true;
	note_call_sp(search);
	return STEP_ON;
}

static enum step follow_branch(struct unwind_search *search,
			       const struct follow_plan *plan, unsigned long *pc)
{
	const struct unwind_insn *insn = &search->insn;

	if (insn->flags & UNWIND_INSN_OPS_IF_TAKEN) {
		fork_at(search, *pc);
		*pc = insn->target;
		return execute(search) ? STEP_ON : STEP_DEAD;
	}

	if (!execute(search))
		return STEP_DEAD;
	if (prefers_target(plan, *pc, insn->target)) {
		fork_at(search, *pc);
		*pc = insn->target;
	} else {
		fork_at(search, insn->target);
	}
	return STEP_ON;
}

static enum step follow_jump(struct unwind_search *search,
			     const struct follow_plan *plan, unsigned long *pc)
{
	unsigned long target = search->insn.target;

	if (plan->goal && left_function(search))
		return STEP_DEAD;

	/* A backward jump may be a case going back to its switch, so try the next case too. */
	if (search->path.past_indirect && target < *pc &&
	    current_ra(search) == VALUE_UNKNOWN &&
	    current_sp(search) == search->path.call_sp)
		fork_at(search, *pc);
	*pc = target;
	return STEP_ON;
}

/* Execute the transfer that ends at *@pc, and set *@pc to its destination. */
static enum step linked_transfer(struct unwind_search *search,
				 const struct follow_plan *plan, unsigned long *pc,
				 struct unwind_rule *rule)
{
	const struct unwind_insn *insn = &search->insn;
	unsigned long end;
	u32 ra;

	/* Calls need no test for a loop, since any loop also has a branch or a jump. */
	if (insn->flow == UNWIND_FLOW_CALL)
		return execute(search) ? follow_call(search, plan, *pc, rule) : STEP_DEAD;
	if (insn->flow == UNWIND_FLOW_STOP || revisited(search, *pc))
		return STEP_DEAD;

	switch (insn->flow) {
	case UNWIND_FLOW_BRANCH:
		return follow_branch(search, plan, pc);
	case UNWIND_FLOW_COND_RETURN:
		fork_at(search, *pc);
		fallthrough;
	case UNWIND_FLOW_RETURN:
		return execute_return(search, &ra) ? follow_return(search, plan, ra, rule) :
						     STEP_DEAD;
	}

	if (!execute(search))
		return STEP_DEAD;

	switch (insn->flow) {
	case UNWIND_FLOW_JUMP:
		return follow_jump(search, plan, pc);
	case UNWIND_FLOW_TAIL_CALL:
		ra = track_get(&search->track, insn->reg);
		if (ra != VALUE_UNKNOWN)
			return follow_return(search, plan, ra, rule);
		fallthrough;
	default:
		end = *pc;
		*pc = case_after(insn, end);
		/* The decoder has found a real case in the jump table, so any pass may go there. */
		if (*pc != end && !plan->goal)
			fork_at(search, *pc);
		return follow_indirect_jump(search, plan, end, rule);
	}
}

static bool linked_start_pass(struct unwind_search *search, const struct follow_plan *plan)
{
	begin(search, !plan->goal && !(plan->flags & FOLLOW_INTERRUPTED), !plan->goal);
	return true;
}

const struct unwind_policy unwind_linked_policy = {
	.methods	= unwind_linked_methods,
	.start_pass	= linked_start_pass,
	.transfer	= linked_transfer,
	.conclude	= linked_conclude,
};
