// SPDX-License-Identifier: GPL-2.0
/*
 * The methods of finding a rule, on architectures with a link register.
 */
#include "linked.h"
#include "record.h"

#define FORWARD_WORK	512
#define REPLAY_WORK	256
#define SURVEY_WORK	512
#define MAX_SCAN_BYTES	(64 * 1024)
#define SCAN_BYTES_PER_WORK	96

static enum unwind_end forward_pass(struct unwind_search *search, unsigned long pc,
				    unsigned int flags, unsigned int max_work,
				    struct unwind_rule *rule)
{
	enum unwind_end end;

	search->nr_spans = 0;
	end = unwind_pass(search, pc, 0, max_work, flags, rule);
	/*
	 * Functions with different frames may share code that gets sp from a
	 * scratch register. Cache no range for such a path.
	 */
	if (!end)
		search->nr_spans = search->track.sp_by_proxy ? 0 : close_spans(search);
	return end;
}

static enum unwind_end replay_pass(struct unwind_search *search, unsigned long entry,
				   unsigned long pc, unsigned int flags,
				   struct unwind_rule *rule)
{
	/* Allow more for code without calls, which can be long and hot, as in unrolled ciphers. */
	return unwind_pass(search, entry, pc, flags & FOLLOW_NO_CALLS ? FORWARD_WORK : REPLAY_WORK,
			   flags, rule);
}

/*
 * Replay from @entry to @pc. That cannot reach a case of a switch. But if the
 * case leads back to the indirect jump, as in an interpreter, replay to that
 * jump instead, and then go forward from @pc to it.
 */
static enum unwind_end replay_or_via_switch(struct unwind_search *search,
					    unsigned long entry, unsigned long pc,
					    unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end = replay_pass(search, entry, pc, flags, rule);
	unsigned long jump = search->first_indirect;

	if (end != UNWIND_END_NO_RULE || !jump)
		return end;
	end = replay_pass(search, entry, jump, flags | FOLLOW_TO_SWITCH, &search->lemma);
	if (end != UNWIND_END_NONE)
		return end;
	search->lemma_pc = jump;
	end = forward_pass(search, pc, FOLLOW_INTERRUPTED, FORWARD_WORK, rule);
	/* lemma_pc would be cached as a return address, which this is not. */
	search->lemma_pc = 0;
	return end;
}

/*
 * In a function that has made no call, the link register still points after the
 * call to it. That call gives the function's entry, from which to replay.
 */
static enum unwind_end rule_by_entry(struct unwind_search *search, unsigned long pc,
				     unsigned int flags, struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	struct unwind_walk *walk = search->walk;
	unsigned long entry;

	if (!(flags & FOLLOW_INTERRUPTED) || !search->live_ra ||
	    !isa->follows_call(isa, &search->text, search->live_ra, &entry))
		return UNWIND_END_NO_RULE;
	if (!entry && walk && walk->ops->callee)
		entry = walk->ops->callee(walk, &search->text);
	if (!entry)
		return UNWIND_END_NO_RULE;
	return replay_or_via_switch(search, entry, pc, FOLLOW_NO_CALLS, rule);
}

static enum unwind_end scan_for_prologue(struct unwind_search *search,
					 unsigned long pc, unsigned long *prologue)
{
	const struct unwind_isa *isa = search->isa;
	unsigned int left = search->budget - min(search->budget, search->text.work);
	unsigned long span = MAX_SCAN_BYTES;

	if (!isa->find_prologue)
		return UNWIND_END_NO_RULE;
	if (left < MAX_SCAN_BYTES / SCAN_BYTES_PER_WORK)
		span = left * SCAN_BYTES_PER_WORK;

	*prologue = isa->find_prologue(isa, &search->text, pc,
				       pc - min(pc, span));
	if (*prologue)
		return UNWIND_END_NONE;
	return span < MAX_SCAN_BYTES ? UNWIND_END_BUDGET : UNWIND_END_NO_RULE;
}

/*
 * A prologue has pointed a register into the frame. It may be just a pointer to
 * a local, or the frame pointer. In that case other paths may call alloca(),
 * and an sp-based rule would read stale data. So base the rule on the register,
 * unless it changes before sp does, or an epilogue does without it.
 */
static void prefer_frame_pointer(struct unwind_search *search, unsigned long prologue,
				 struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	struct linked_survey *survey = &search->survey;
	struct unwind_rule unused;
	int i;

	for (i = 0; i < UNWIND_NR_FP && rule->cfa.from == isa->sp; i++) {
		if (!(search->in_frame & unwind_loc_input(isa->fp[i])))
			continue;
		*survey = (struct linked_survey) { isa->fp[i], VALUE_UNKNOWN, VALUE_UNKNOWN };
		unwind_pass(search, prologue, ~0UL, SURVEY_WORK, FOLLOW_SURVEY, &unused);
		if (survey->base != VALUE_UNKNOWN) {
			rule->cfa.from = isa->fp[i];
			rule->cfa_offset = -value_offset(survey->base);
		}
	}
}

static enum unwind_end call_by_prologue(struct unwind_search *search,
					unsigned long ra,
					struct unwind_rule *rule)
{
	unsigned long prologue;
	enum unwind_end end;

	end = scan_for_prologue(search, ra, &prologue);
	if (end != UNWIND_END_NONE)
		return end;

	end = replay_pass(search, prologue, ra, FOLLOW_BODY_WILL_DO, rule);
	/*
	 * A replay cannot reach a switch case or a landing pad. But a function
	 * has a frame at any call, and no other prologue lies between this one
	 * and the call. So use the frame that this prologue builds.
	 */
	if (end == UNWIND_END_NO_RULE && search->has_body) {
		*rule = search->body;
		search->took_body = true;
		end = UNWIND_END_NONE;
	}
	/* The call has overwritten the link register, so such a rule is wrong. */
	if (end == UNWIND_END_NONE && rule->ra.from == search->isa->ra)
		return UNWIND_END_NO_RULE;
	if (end == UNWIND_END_NONE && search->has_body)
		prefer_frame_pointer(search, prologue, rule);
	return search->text.work > search->budget ? UNWIND_END_BUDGET : end;
}

/*
 * A function that makes a call has a prologue. Get the rule at the first call
 * ahead from that, and then go forward from @pc to the call.
 */
static enum unwind_end rule_by_first_call(struct unwind_search *search,
					  unsigned long pc, unsigned int flags,
					  unsigned int max_work,
					  struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	enum unwind_end end;

	/* If the call is made on another stack, the prologue's frame is not at its sp. */
	if (isa->switches_stack && isa->switches_stack(isa, &search->text, search->first_call))
		return UNWIND_END_NO_RULE;
	end = call_by_prologue(search, search->first_call, &search->lemma);
	if (end != UNWIND_END_NONE)
		return end;
	search->lemma_pc = search->first_call;
	return forward_pass(search, pc, flags, max_work, rule);
}

/* In a long unrolled loop, reach a return or a call by taking forward branches first. */
static enum unwind_end rule_by_side_exit(struct unwind_search *search,
					 unsigned long pc, struct unwind_rule *rule)
{
	unsigned int flags = FOLLOW_INTERRUPTED | FOLLOW_SKIP_AHEAD;
	enum unwind_end end;

	search->first_call = 0;
	search->lemma_pc = 0;
	end = forward_pass(search, pc, flags, FORWARD_WORK, rule);
	if (end != UNWIND_END_NO_RULE || !search->first_call)
		return end;
	return rule_by_first_call(search, pc, flags, FORWARD_WORK, rule);
}

static enum unwind_end interrupted_by_prologue(struct unwind_search *search,
					       unsigned long pc,
					       struct unwind_rule *rule)
{
	unsigned long prologue;
	enum unwind_end end;

	if (search->first_call) {
		end = rule_by_first_call(search, pc,
					 FOLLOW_INTERRUPTED | FOLLOW_PAST_INDIRECT,
					 REPLAY_WORK, rule);
		if (end != UNWIND_END_NO_RULE)
			return end;
	}

	end = scan_for_prologue(search, pc, &prologue);
	if (end != UNWIND_END_NONE)
		return end;

	/*
	 * This may be a leaf that follows a noreturn call, so the prologue may
	 * be another function's. Let the replay pass calls only if the link
	 * register shows that one between the prologue and the pc has returned.
	 */
	end = replay_or_via_switch(search, prologue, pc,
				   search->live_ra > prologue && search->live_ra <= pc ?
				   0 : FOLLOW_NO_CALLS, rule);
	return end == UNWIND_END_NO_RULE ? rule_by_side_exit(search, pc, rule) : end;
}

/*
 * In generated code, prefer the runtime's frame record. Such code is hashed
 * each time that its rule is used, so a long path is expensive. And a loop that
 * was compiled while running has no prologue, so the nearest one is another
 * function's.
 */
static bool has_runtime_record(struct unwind_search *search, unsigned int flags,
			       struct unwind_rule *rule)
{
	struct unwind_walk *walk = search->walk;

	/* The registers may show that a runtime's function has made its record. */
	if (flags & FOLLOW_INTERRUPTED && search->isa->c_isa)
		return walk && walk->ops->fallback && walk->ops->fallback(walk, rule) &&
		       rule->cfa.from == search->isa->fp[0];
	return !(flags & FOLLOW_INTERRUPTED) && search->mapping.kind == UNWIND_TEXT_MUTABLE &&
	       walk && !unwind_has_records(search->isa) && walk->ops->fallback &&
	       walk->ops->fallback(walk, rule);
}

static enum unwind_end rule_by_return(struct unwind_search *search, unsigned long pc,
				      unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end;

	if (has_runtime_record(search, flags, rule))
		return UNWIND_END_NONE;
	end = forward_pass(search, pc, flags, FORWARD_WORK, rule);
	search->is_long = search->seen & SEEN_UNFINISHED;
	return end;
}

static enum unwind_end rule_by_switch(struct unwind_search *search, unsigned long pc,
				      unsigned int flags, struct unwind_rule *rule)
{
	if (!search->first_indirect || search->nr_spans)
		return UNWIND_END_NO_RULE;
	return forward_pass(search, pc, flags | FOLLOW_PAST_INDIRECT, REPLAY_WORK, rule);
}

/* Does @rule, applied to the live frame, give a value that cannot be a return address? */
static bool stack_refutes_rule(struct unwind_search *search, const struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	struct unwind_text *text = &search->text;
	struct unwind_walk *walk = search->walk;
	unsigned long slot, cfa, ra, callee;

	if (!walk || unwind_fetch_cfa(walk, rule, &slot, &cfa) ||
	    unwind_fetch(walk, rule->ra, cfa, &slot, &ra))
		return false;
	if (unwind_is_init_text(&walk->reader, ra))
		return false;
	if (unwind_text_kind(&walk->reader, ra) != UNWIND_TEXT_NONE &&
	    (isa->follows_call(isa, text, ra, &callee) || !unwind_text_has(text, ra & ~1UL, 1)))
		return false;
	return !walk->ops->classify || !walk->ops->classify(walk, text, ra, false);
}

/*
 * An interpreter in assembly may have its cases before its entry, so the
 * nearest prologue is another function's. A flood would spread that wrong rule
 * over all of it. So if no path led from the prologue to the pc, test the rule
 * on the stack.
 */
static enum unwind_end rule_by_prologue(struct unwind_search *search, unsigned long pc,
					unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end;

	search->took_body = false;
	end = flags & FOLLOW_INTERRUPTED ? interrupted_by_prologue(search, pc, rule) :
					   call_by_prologue(search, pc, rule);
	if (end || !search->took_body || search->mapping.kind != UNWIND_TEXT_FIXED ||
	    !stack_refutes_rule(search, rule))
		return end;
	search->lemma_pc = 0;
	search->nr_spans = 0;
	return UNWIND_END_NO_RULE;
}

static enum unwind_end rule_by_far_return(struct unwind_search *search, unsigned long pc,
					  unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end;

	if (!search->is_long || search->mapping.kind != UNWIND_TEXT_FIXED)
		return UNWIND_END_NO_RULE;
	/* A runtime's record is a cheaper way out of a long function. */
	if (search->isa->c_isa)
		return UNWIND_END_NO_RULE;
	end = forward_pass(search, pc, flags | FOLLOW_FAR, DEEP_WORK, rule);
	if (!end)
		search->nr_waypoints = search->path.nr_waypoints;
	return end;
}

const struct unwind_method unwind_linked_methods[] = {
	{ .find = rule_by_return },
	{ .find = rule_by_entry },
	{ .find = rule_by_switch },
	{ .find = unwind_by_interpreter },
	{ .find = rule_by_prologue },
	{ .find = rule_by_far_return },
	{ .find = unwind_in_interpreter },
	{}
};
