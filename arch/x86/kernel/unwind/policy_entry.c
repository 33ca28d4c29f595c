// SPDX-License-Identifier: GPL-2.0
/*
 * The methods that find a rule on x86 from the function's entry, where no return is in reach.
 */
#include "abi.h"
#include "policy.h"

#define REPLAY_WORK	256
#define PROBE_WORK	64
#define BLOCK_WORK	128
#define SPAN_WORK	768

#define MAX_LONG_SCAN_BYTES	SZ_256K
#define MAX_FRAME_BYTES		SZ_8K
/* Only small functions are called with a misaligned stack. */
#define MAX_MISALIGNED_FRAME	128
#define MIN_THREADED_JUMPS	3

/* How far before the frame's pc its function may begin. */
static unsigned long reach(const struct unwind_search *search)
{
	return search->is_long ? MAX_LONG_SCAN_BYTES : MAX_SCAN_BYTES;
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

static enum unwind_end by_end_of_block(struct unwind_search *search, unsigned long pc,
				       unsigned int flags, struct unwind_rule *rule)
{
	bool at_call = !(flags & FOLLOW_INTERRUPTED) && search->body.cfa.from == search->isa->sp;
	int args = at_call ? x86_pushed_for_call(search->isa, &search->text, pc) : 0;
	const struct unwind_rule first_refused = search->refused;
	enum unwind_end end;
	bool has_rule;

	search->refused.cfa.from = UNWIND_FROM_NOWHERE;
	end = unwind_pass(search, pc, 0, BLOCK_WORK, flags | PUSHED_TO_BODY, rule);
	has_rule = !end || search->refused.cfa.from != UNWIND_FROM_NOWHERE;
	if (end && has_rule)
		*rule = search->refused;
	if (first_refused.cfa.from != UNWIND_FROM_NOWHERE)
		search->refused = first_refused;

	/* After a call that does not return, the code does not show what was pushed for it. */
	if (end == UNWIND_END_BUDGET || args < 0 ||
	    (has_rule && (!args || rule->cfa_offset >= search->body.cfa_offset + args)))
		return end;

	*rule = search->body;
	rule->cfa_offset += args;
	if (unwind_pushed_confirm(search, rule, false))
		return UNWIND_END_NONE;
	/* They may have been pushed for a call just before this block, which does not return. */
	rule->cfa_offset -= args;
	return args && unwind_pushed_holds_now(search, rule) ? UNWIND_END_NONE : UNWIND_END_NO_RULE;
}

/*
 * Failed assertions lie in a row at the end of a function. Each pushes its own arguments and
 * never pops them, so nothing ahead shows the frame.
 */
static enum unwind_end by_start_of_block(struct unwind_search *search, unsigned long pc,
					 struct unwind_rule *rule)
{
	int args;

	if (x86_is_64bit(search->isa) || search->body.cfa.from != search->isa->sp)
		return UNWIND_END_NO_RULE;
	args = x86_pushed_since_call(search->isa, &search->text, pc);
	*rule = search->body;
	rule->cfa_offset += args;
	return args >= 0 && unwind_pushed_confirm(search, rule, true) ? UNWIND_END_NONE :
									UNWIND_END_NO_RULE;
}

/* Take @pc to be in the function whose frame a replay has just seen built. */
static enum unwind_end by_body(struct unwind_search *search, unsigned long pc,
			       unsigned int flags, struct unwind_rule *rule)
{
	enum unwind_end end = by_end_of_block(search, pc, flags, rule);

	return end == UNWIND_END_NO_RULE ? by_start_of_block(search, pc, rule) : end;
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
			connected = nearest_will_do && (replay_was_partial(search) ||
							may_be_landing_pad(search, pc, flags));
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
	const struct unwind_isa *isa = search->isa;

	*rule = search->body;
	rule->cfa_offset = slot + isa->word_size - search->walk->frame.regs[isa->sp];
	return UNWIND_END_NONE;
}

/*
 * Take each word on the stack for the return address. If the call before it
 * names a function, and that has a frame that ends just there, it is.
 */
enum unwind_end unwind_pushed_by_caller(struct unwind_search *search, unsigned long pc,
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

/* Go on i386 neither aligns sp nor keeps records. But its functions show where they are. */
enum unwind_end unwind_pushed_by_go_entry(struct unwind_search *search, unsigned long pc,
					  unsigned int flags, struct unwind_rule *rule)
{
	bool looks_far = search->pushed.first_seen & (SEEN_MISALIGNED | SEEN_UNFINISHED);
	unsigned long entry;
	enum unwind_end end;

	/* In code that may change, no rule could be kept after so long a scan. */
	if (x86_is_64bit(search->isa) || search->mapping.kind != UNWIND_TEXT_FIXED)
		return UNWIND_END_NO_RULE;
	entry = x86_find_go_entry(search->isa, &search->text, pc,
				  looks_far ? MAX_GO_BYTES : NEAR_GO_BYTES);
	if (!entry)
		return UNWIND_END_NO_RULE;
	end = replay(search, entry, pc, PUSHED_LOOSE, rule);
	if (end != UNWIND_END_NO_RULE || !search->has_body)
		return end;
	if (flags & FOLLOW_INTERRUPTED)
		return by_end_of_block(search, pc, flags | PUSHED_LOOSE, rule);
	/* Go pushes no arguments. */
	*rule = search->body;
	return unwind_pushed_confirm(search, rule, false) ? UNWIND_END_NONE : UNWIND_END_NO_RULE;
}

enum unwind_end unwind_pushed_by_prologue(struct unwind_search *search, unsigned long pc,
					  unsigned int flags, struct unwind_rule *rule)
{
	return from_prologue(search, pc, flags, false, rule);
}

enum unwind_end unwind_pushed_by_nearest_prologue(struct unwind_search *search, unsigned long pc,
						  unsigned int flags, struct unwind_rule *rule)
{
	return from_prologue(search, pc, flags, true, rule);
}
