// SPDX-License-Identifier: GPL-2.0
/*
 * The methods of finding a rule on x86.
 */
#include <linux/sizes.h>

#include "abi.h"
#include "policy.h"

#define FORWARD_WORK	640
#define SWEEP_WORK	512
#define SPAN_WORK	768
#define CALLEE_WORK	128
#define REPLAY_WORK	256
#define PROBE_WORK	64
#define BLOCK_WORK	128
#define UNROLLED_WORK	8192
#define METHOD_WORK	1600
#define LONG_WORK	3072

#define MAX_SCAN_BYTES	SZ_64K
#define MAX_LONG_SCAN_BYTES	SZ_256K
#define MAX_FRAME_BYTES	SZ_8K
/* How far into a function its prologue may begin. */
#define MAX_PREAMBLE	512
/* Only small functions are called with a misaligned stack. */
#define MAX_MISALIGNED_FRAME	128
/* How far a cold part may begin before an address in it. */
#define MAX_COLD_BYTES	512
#define MIN_THREADED_JUMPS	3

static bool out_of_budget(const struct unwind_search *search)
{
	return search->text.work > search->budget;
}

/* How far before the frame's pc its function may begin. */
static unsigned long reach(const struct unwind_search *search)
{
	return search->is_long ? MAX_LONG_SCAN_BYTES : MAX_SCAN_BYTES;
}

enum verdict { RETURNS, MAY_RETURN, NEVER_RETURNS };

static enum verdict look_into(struct unwind_search *search, unsigned long callee,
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
 * After a call that does not return may come another block of the same function. A path
 * from there gets to the return, but its rule is short by the call's arguments. At the start
 * of a path, a sign of that is an @sp at the first branch that is still the same.
 */
static bool leaves_arguments(struct unwind_search *search, const struct follow_path *path, u32 sp,
			     const struct pushed_call *call, bool is_start)
{
	if (!call->pushes ||
	    (is_start && x86_pushed_for_call(search->isa, &search->text, call->ra) <= 0))
		return false;
	if (is_start && path->flags & PATH_PAST_BLOCK && sp == search->isa->sp)
		return look_into(search, call->callee, PUSHED_LOOSE) != RETURNS;
	return look_into(search, call->callee, 0) == NEVER_RETURNS;
}

/* Return: a call that the path just found had better not have passed, or NULL. */
static const struct pushed_call *find_dead_end(struct unwind_search *search,
					       unsigned long pc)
{
	const struct pushed_call *call = search->pushed.calls;
	u32 popped = search->pushed.first_block_sp;
	struct follow_path path = search->path;
	unsigned long entry;
	int i;

	/* This is just how it looks to run on into the next function. */
	for (i = 0; path.flags & PATH_BARE_CALL && i <= path.top_call; i++)
		if (look_into(search, call[i].callee, PUSHED_LOOSE) != RETURNS)
			return &call[i];

	for (i = 0; i < path.nr_calls; i++)
		if (call[i].pops && look_into(search, call[i].callee, PUSHED_LOOSE) == RETURNS &&
		    search->insn.len == 1)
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
	 * The cold parts of all functions lie together, before the functions.
	 * Many end in a call, so a path from one can go home with the next.
	 */
	if (!(path.flags & PATH_FAR_JUMP) || (entry && pc - entry < MAX_SCAN_BYTES))
		return NULL;
	for (; call < search->pushed.calls + path.nr_calls; call++)
		if (call->ra - pc < MAX_COLD_BYTES &&
		    look_into(search, call->callee, 0) == NEVER_RETURNS)
			return call;
	return NULL;
}

/* Return: how many of the spans of the path just found may be given its @rule. */
static unsigned int spans_for(struct unwind_search *search, const struct unwind_rule *rule)
{
	/*
	 * A path from another cold part must not end in this one, and the live frame vouches
	 * for a guess only where it is. Functions with different frames may share code that
	 * takes sp from elsewhere.
	 */
	if (search->path.flags & (PATH_FAR_JUMP | PATH_GUESSED) ||
	    (search->track.sp_by_proxy && unwind_loc_is_reg(rule->cfa, search->track.frame_regs)))
		return 0;
	return close_spans(search);
}

static enum unwind_end to_return(struct unwind_search *search, unsigned long pc,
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

		nr_spans = spans_for(search, rule);
		nr_waypoints = search->path.flags & PATH_GUESSED ? 0 : search->path.nr_waypoints;
		dead_end = find_dead_end(search, pc);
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

/* Few functions take sp from a scratch register, so those are tracked only if need be. */
static enum unwind_end forward(struct unwind_search *search, unsigned long pc,
			       unsigned int max_work, unsigned int flags,
			       struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	enum unwind_end end;

	search->known = NULL;
	end = to_return(search, pc, max_work, flags, rule);
	if (end != UNWIND_END_NO_RULE || !(search->seen & SEEN_LOST_SP) || search->has_record)
		return end;

	search->isa = isa->wide;
	end = to_return(search, pc, 2 * max_work, flags, rule);
	/* A known rule may only say roughly where the old sp is, and that cannot be built on. */
	if (end == UNWIND_END_NO_RULE && search->known)
		end = to_return(search, pc, 2 * max_work, flags | PUSHED_NO_LINES, rule);
	search->isa = isa;
	return end;
}

/*
 * In assembly, the code after an indirect jump may have another frame. A known rule there
 * would end the path before it gets to a case, so what is found must not depend on those.
 */
static enum unwind_end by_switch(struct unwind_search *search, unsigned long pc,
				 unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end;

	if (!(search->pushed.first_seen & SEEN_INDIRECT))
		return UNWIND_END_NO_RULE;
	flags |= FOLLOW_PAST_INDIRECT;
	end = forward(search, pc, SWEEP_WORK, flags, rule);
	if (end != UNWIND_END_NO_RULE || !search->known)
		return end;
	end = forward(search, pc, SWEEP_WORK, flags | PUSHED_NO_LINES, rule);
	search->nr_spans = 0;
	return end;
}

static enum unwind_end from_entry(struct unwind_search *search, unsigned long entry,
				  unsigned long pc, unsigned int max_work, unsigned int flags,
				  struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	enum unwind_end end;

	search->seen = 0;
	end = unwind_pass(search, entry, pc, max_work, flags, rule);
	if (end != UNWIND_END_NO_RULE || search->has_body || !search->track.lost_sp)
		return end;

	/* After a stack probe, the size of the frame is in a register. */
	search->isa = isa->wide;
	search->seen = 0;
	end = unwind_pass(search, entry, pc, max_work, flags, rule);
	search->isa = isa;
	return end;
}

static enum unwind_end replay(struct unwind_search *search, unsigned long entry,
			      unsigned long pc, unsigned int flags,
			      struct unwind_rule *rule)
{
	return from_entry(search, entry, pc, REPLAY_WORK, flags, rule);
}

/* Whether a replay left code that may be the way to its goal. */
static bool replay_was_partial(const struct unwind_search *search)
{
	return search->seen & (SEEN_INDIRECT | SEEN_UNFINISHED);
}

/* An interpreter in assembly ends each case with a jump. Its cases may lie before its entry. */
static bool is_threaded(const struct unwind_search *search)
{
	return search->nr_indirect >= MIN_THREADED_JUMPS;
}

/* Take @pc to be in the function whose frame a replay has just seen built. */
static enum unwind_end by_body(struct unwind_search *search, unsigned long pc,
			       unsigned int flags, struct unwind_rule *rule)
{
	bool at_call = !(flags & FOLLOW_INTERRUPTED) && search->body.cfa.from == search->isa->sp;
	int args = at_call ? x86_pushed_for_call(search->isa, &search->text, pc) : 0;
	enum unwind_end end;

	search->refused.cfa.from = UNWIND_FROM_NOWHERE;
	end = unwind_pass(search, pc, 0, BLOCK_WORK, flags | PUSHED_TO_BODY, rule);
	if (end == UNWIND_END_BUDGET || args < 0)
		return end;
	/* After a call that does not return, the code does not show what was pushed for it. */
	if (end && search->refused.cfa.from != UNWIND_FROM_NOWHERE)
		*rule = search->refused;
	if ((!end || search->refused.cfa.from != UNWIND_FROM_NOWHERE) &&
	    (!args || rule->cfa_offset >= search->body.cfa_offset + args))
		return end;

	*rule = search->body;
	rule->cfa_offset += args;
	return unwind_pushed_confirm(search, rule, false) ? UNWIND_END_NONE : UNWIND_END_NO_RULE;
}

/*
 * Whether to believe a rule that takes @prologue for that of the frame. What
 * looks like one may push arguments, and the nearest real one is another
 * function's if the frame is in a cold part. The call that the rule leads to
 * settles it, unless that is indirect or was followed by a tail call.
 */
static bool is_own_prologue(struct unwind_search *search, unsigned long prologue,
			    bool connected, bool nearest_will_do)
{
	unsigned long entry = unwind_pushed_past_stub(search, search->pushed.callee);

	if (prologue - entry <= MAX_PREAMBLE)
		return true;
	if (entry > prologue && entry <= search->walk->frame.pc)
		return false;
	if (nearest_will_do)
		return connected;
	return connected && search->pushed.body_is_final && !entry;
}

/*
 * A landing pad is just after the end of its function. But so is the next function, and if
 * that has no frame yet, the frame pointer would confirm the rule of the first.
 */
static bool may_be_landing_pad(const struct unwind_search *search, unsigned long pc,
			       unsigned int flags)
{
	return pc - search->pushed.nearest <= MAX_COLD_BYTES &&
	       (!(flags & FOLLOW_INTERRUPTED) || search->body.cfa.from == search->isa->sp);
}

static enum unwind_end from_prologue(struct unwind_search *search, unsigned long pc,
				     unsigned int flags, bool nearest_will_do,
				     struct unwind_rule *rule)
{
	unsigned long limit = pc - min_t(unsigned long, pc, reach(search));
	const struct unwind_isa *isa = search->isa;
	unsigned long prologue = pc;
	enum unwind_end end;
	bool connected;

	if (search->pushed.caller_unread)
		return UNWIND_END_NO_RULE;
	do {
		if (out_of_budget(search))
			return UNWIND_END_BUDGET;
		prologue = isa->find_prologue(isa, &search->text, prologue, limit);
		if (!prologue)
			break;

		end = replay(search, prologue, pc, 0, rule);
		connected = !end;
		if (connected && !search->pushed.body_is_final) {
			/* What tells a prologue from arguments is yet to come. */
			from_entry(search, prologue, ~0UL, PROBE_WORK, 0, rule);
		} else if (end == UNWIND_END_NO_RULE && search->has_body) {
			/* No path leads to a case, or to a landing pad. */
			connected = replay_was_partial(search) ||
				    (nearest_will_do && may_be_landing_pad(search, pc, flags));
			end = by_body(search, pc, flags, rule);
		}
		if (end == UNWIND_END_BUDGET ||
		    (!end && is_own_prologue(search, prologue, connected, nearest_will_do)))
			return end;
	} while (!search->pushed.body_is_final);
	return UNWIND_END_NO_RULE;
}

/*
 * Whether the function at @entry has @pc in it, or in its cold part. No path
 * leads to a landing pad, so read it from top to bottom.
 */
static bool spans(struct unwind_search *search, unsigned long entry,
		  unsigned long pc)
{
	unsigned int max_work = min(search->budget, search->text.work + SPAN_WORK);
	const struct unwind_isa *isa = search->isa;
	struct unwind_insn *insn = &search->insn;
	unsigned long at;

	for (at = entry; at != pc; at += insn->len) {
		if (search->text.work++ > max_work ||
		    !unwind_decode(isa, &search->text, at, insn))
			return false;
		if ((insn->flow == UNWIND_FLOW_JUMP || insn->flow == UNWIND_FLOW_BRANCH) &&
		    pc < entry && pc - insn->target <= MAX_COLD_BYTES)
			return true;
	}
	return true;
}

/* Whether a replay has met only calls, and so cannot tell the frame from their arguments. */
static bool is_one_long_block(const struct unwind_search *search)
{
	return search->seen & SEEN_UNFINISHED && !search->pushed.body_is_final &&
	       search->body.cfa.from == search->isa->sp;
}

/* The return address is in @slot, which is as near to the end of that frame as can be told. */
static enum unwind_end by_slot(struct unwind_search *search, unsigned long slot,
			       struct unwind_rule *rule)
{
	*rule = search->body;
	rule->cfa_offset = slot + search->isa->word_size - search->walk->frame.regs[search->isa->sp];
	return UNWIND_END_NONE;
}

/*
 * Take each word on the stack for the return address. If the call before it
 * names a function, and that has a frame that ends just there, it is.
 */
static enum unwind_end by_caller(struct unwind_search *search, unsigned long pc,
				 unsigned int flags, struct unwind_rule *rule)
{
	const struct unwind_isa *isa = search->isa;
	struct unwind_walk *walk = search->walk;
	unsigned long sp, slot, ra, entry, found;
	enum unwind_end end;

	if (search->pushed.caller_unread)
		return UNWIND_END_NO_RULE;
	sp = walk->frame.regs[isa->sp];
	for (slot = sp; slot - sp < MAX_FRAME_BYTES; slot += isa->word_size) {
		if (slot - sp > MAX_MISALIGNED_FRAME &&
		    (slot + isa->word_size) & (isa->stack_align - 1))
			continue;
		if (out_of_budget(search))
			return UNWIND_END_BUDGET;
		if (!unwind_read_word(&walk->reader, slot, isa->word_size, &ra)) {
			unwind_pushed_scan_ended(search, slot);
			break;
		}
		if (!unwind_pushed_is_return(search, ra, &entry) || !entry)
			continue;

		entry = unwind_pushed_past_stub(search, entry);
		/* Only a cold part is far from its entry, and that is short. */
		if (!entry || (search->is_long && pc - entry >= reach(search)))
			continue;
		search->pushed.slot = slot;
		end = replay(search, entry, pc, PUSHED_EXPECT_SLOT, rule);
		if (end == UNWIND_END_NO_RULE && !search->has_body &&
		    search->seen & SEEN_MISALIGNED && pc - entry <= MAX_PREAMBLE) {
			end = replay(search, entry, pc, PUSHED_LOOSE, rule);
		} else if (end == UNWIND_END_NO_RULE && search->has_body) {
			bool hidden = (replay_was_partial(search) && pc - entry < reach(search)) ||
				      (is_threaded(search) && entry - pc < MAX_SCAN_BYTES);

			/* A caller between that entry and the pc shows that they are apart. */
			if (hidden && is_one_long_block(search) && ra - entry > pc - entry)
				return by_slot(search, slot, rule);
			end = by_body(search, pc, flags, rule);
			if (!end && (!unwind_pushed_slot(search, rule, &found) ||
				     found != slot || !(hidden || spans(search, entry, pc))))
				continue;
		}
		if (end != UNWIND_END_NO_RULE)
			return end;
	}
	return UNWIND_END_NO_RULE;
}

static enum unwind_end by_return(struct unwind_search *search, unsigned long pc,
				 unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end;

	search->pushed.nr_dead_ends = 0;
	search->pushed.caller_unread = false;
	/* Go keeps records, and its frames have any size. */
	end = forward(search, pc, FORWARD_WORK, flags | (search->has_record ? PUSHED_LOOSE : 0), rule);
	search->pushed.first_seen = search->seen;
	search->is_long = search->seen & SEEN_UNFINISHED;
	return end;
}

static enum unwind_end by_loose_return(struct unwind_search *search, unsigned long pc,
				       unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end;

	if (!(search->pushed.first_seen & SEEN_MISALIGNED))
		return UNWIND_END_NO_RULE;
	/* On x86-64, only small C functions make misaligned calls. In Go, half of all do. */
	if (search->is_long && search->isa->word_size == 8)
		return UNWIND_END_NO_RULE;
	end = forward(search, pc, FORWARD_WORK, flags | PUSHED_LOOSE, rule);
	search->is_long |= search->seen & SEEN_UNFINISHED;
	return end;
}

static enum unwind_end by_far_return(struct unwind_search *search, unsigned long pc,
				     unsigned int flags, struct unwind_rule *rule)
{
	/* Long code that calls nothing is unrolled, and may have no branch for a long way. */
	unsigned int work = search->pushed.first_seen & SEEN_CALL ? DEEP_WORK : UNROLLED_WORK;
	enum unwind_end end;

	if (!search->is_long || search->mapping.kind != UNWIND_TEXT_FIXED)
		return UNWIND_END_NO_RULE;
	end = forward(search, pc, work, flags | FOLLOW_FAR, rule);
	if (end != UNWIND_END_NO_RULE || !(search->seen & SEEN_MISALIGNED))
		return end;
	return forward(search, pc, work, flags | FOLLOW_FAR | PUSHED_LOOSE, rule);
}

static enum unwind_end by_prologue(struct unwind_search *search, unsigned long pc,
				   unsigned int flags, struct unwind_rule *rule)
{
	return from_prologue(search, pc, flags, false, rule);
}

static enum unwind_end by_nearest_prologue(struct unwind_search *search, unsigned long pc,
					   unsigned int flags, struct unwind_rule *rule)
{
	return from_prologue(search, pc, flags, true, rule);
}

const struct unwind_method unwind_pushed_methods[] = {
	{ .find = by_return,		.max_work = METHOD_WORK, .is_quick = true },
	{ .find = by_loose_return,	.max_work = METHOD_WORK },
	{ .find = by_switch,		.max_work = METHOD_WORK },
	{ .find = by_far_return,	.max_work = FAR_WORK },
	{ .find = unwind_by_interpreter },
	{ .find = by_prologue,		.max_work = METHOD_WORK, .long_work = LONG_WORK },
	{ .find = by_caller,		.max_work = METHOD_WORK, .long_work = LONG_WORK },
	{ .find = by_nearest_prologue,	.max_work = METHOD_WORK },
	{}
};
