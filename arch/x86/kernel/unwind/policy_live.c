// SPDX-License-Identifier: GPL-2.0
/*
 * Checking a candidate rule against the stack that is being unwound.
 */
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "../../../../kernel/unwind/code/sample.h"
#include "abi.h"
#include "policy.h"

/* The budget charged for looking up an address, in instructions followed */
#define LOOKUP_WORK	2
/* A PLT stub has at most an endbr before its jump. */
#define MAX_STUB_INSNS	2
#define MODRM_CALL_RIP	0x15
#define MAX_FUNCTION_BYTES	4096

/* Rust, and C built with -fno-plt, use "call *slot(%rip)". Return its target, or 0. */
static unsigned long called_through_got(struct unwind_search *search, unsigned long ra)
{
	const u8 *call = x86_is_64bit(search->isa) ? x86_peek(&search->text, ra - 6, 6) : NULL;
	unsigned long callee;

	if (!call || call[0] != OPCODE_GROUP5 || call[1] != MODRM_CALL_RIP ||
	    !unwind_read_word(&search->walk->reader, ra + (s32)get_unaligned_le32(call + 2),
			      sizeof(u64), &callee))
		return 0;
	return callee;
}

/* Would the walk accept @ra as a return address? */
bool unwind_pushed_is_return(struct unwind_search *search, unsigned long ra,
			     unsigned long *callee)
{
	const struct unwind_isa *isa = search->isa;
	struct unwind_text *text = &search->text;
	struct unwind_walk *walk = search->walk;
	struct unwind_reads *reads = text->reads;
	bool is_return;

	*callee = 0;
	text->work += LOOKUP_WORK;
	if (unwind_text_kind(&walk->reader, ra) == UNWIND_TEXT_NONE)
		return false;

	/* Do not log these reads: the rule stays valid if the caller's code changes. */
	text->reads = NULL;
	is_return = isa->follows_call(isa, text, ra, callee) ||
		    (walk->ops->classify && walk->ops->classify(walk, text, ra, false));
	if (is_return && !*callee)
		*callee = called_through_got(search, ra);
	text->reads = reads;
	if (reads)
		text->len = 0;
	return is_return;
}

/*
 * Is @slot in the stack's mapping? If such a slot cannot be read, it may just
 * be swapped out, so the failure must not be cached.
 */
static bool is_on_stack(struct unwind_walk *walk, unsigned long slot)
{
	return slot % walk->isa->word_size == 0 &&
	       unwind_share_mapping(&walk->reader, walk->frame.regs[walk->isa->sp], slot);
}

/*
 * Do not cache a failure that an unreadable @slot may have caused. But no frame
 * lies past the stack's origin, where execve() may leave a page untouched. Start
 * code would then be searched again for every sample.
 */
static void note_unreadable(struct unwind_search *search, unsigned long slot)
{
	if (!unwind_is_past_origin(search->walk, slot))
		search->text.fleeting = true;
}

static bool fetch_return_address(struct unwind_search *search,
				 const struct unwind_rule *rule,
				 unsigned long *slot, unsigned long *ra)
{
	struct unwind_walk *walk = search->walk;
	enum unwind_end end;
	unsigned long cfa;

	end = unwind_fetch_cfa(walk, rule, slot, &cfa);
	if (!end) {
		if (cfa < walk->frame.regs[walk->isa->sp])
			return false;
		end = unwind_fetch(walk, rule->ra, cfa, slot, ra);
	}
	if (end == UNWIND_END_NO_STACK &&
	    (rule->cfa.from == walk->isa->sp || is_on_stack(walk, *slot)))
		note_unreadable(search, *slot);
	return !end;
}

/*
 * A stack scan has stopped at @slot, which is unreadable. The page may come
 * back, so normally do not cache the failure. But a stack can also end in the
 * middle of a larger mapping, so do cache it if the walk has a frame record to
 * continue with.
 */
void unwind_pushed_scan_ended(struct unwind_search *search, unsigned long slot)
{
	struct unwind_record record;

	if (is_on_stack(search->walk, slot) && !unwind_record_of_frame(search->walk, &record))
		note_unreadable(search, slot);
}

/* Get the stack address at which @rule puts the current frame's return address. */
bool unwind_pushed_slot(struct unwind_search *search,
			const struct unwind_rule *rule, unsigned long *slot)
{
	unsigned long ra;

	return fetch_return_address(search, rule, slot, &ra);
}

/*
 * No call may be seen before a true return address: a runtime may have pushed
 * it and jumped, or the caller's page may not be resident. Accept it anyway if
 * it is in a valid frame record that bp points at.
 */
static bool is_frame_record_slot(struct unwind_walk *walk, unsigned long slot)
{
	struct unwind_record record;

	return slot == walk->frame.regs[walk->isa->fp[0]] + walk->isa->record_ra &&
	       unwind_record_of_frame(walk, &record) && unwind_record_is_sound(walk, &record, 0);
}

/**
 * unwind_pushed_confirm - whether a rule leads to a return address
 * @search: the search
 * @rule: the rule
 * @aligned: the call must also have been made with an aligned stack
 *
 * Return: true if so. &pushed_state.callee is then the call's target, or 0 if unknown.
 */
bool unwind_pushed_confirm(struct unwind_search *search,
			   const struct unwind_rule *rule, bool aligned)
{
	const struct unwind_isa *isa = search->isa;
	unsigned long slot, ra;

	search->pushed.callee = 0;
	if (fetch_return_address(search, rule, &slot, &ra)) {
		if (aligned && (slot + isa->word_size) & (isa->stack_align - 1))
			return false;
		if (unwind_pushed_is_return(search, ra, &search->pushed.callee) ||
		    is_frame_record_slot(search->walk, slot))
			return true;
		if (!aligned && unwind_text_kind(&search->walk->reader, ra) != UNWIND_TEXT_NONE &&
		    !unwind_text_has(&search->text, ra - 1, 1))
			search->pushed.caller_unread = true;
	}
	/* Remember the rule for a retry, unless it was a guess at an indirect jump. */
	if (!aligned && search->refused.cfa.from == UNWIND_FROM_NOWHERE)
		search->refused = *rule;
	return false;
}

/*
 * Does a rule that once failed to be confirmed hold for this frame? This is
 * asked at every sample, so a stale return address would pass sooner or later.
 * Also require that the call's target is shortly before the pc.
 */
bool unwind_pushed_holds_now(struct unwind_search *search, const struct unwind_rule *rule)
{
	unsigned long entry;

	if (!unwind_pushed_confirm(search, rule, false))
		return false;
	entry = unwind_pushed_past_stub(search, search->pushed.callee);
	return entry && search->walk->frame.pc - entry < MAX_FUNCTION_BYTES;
}

bool unwind_pushed_still_holds(struct unwind_search *search, const struct unwind_rule *rule)
{
	return unwind_pushed_confirm(search, rule, false);
}

/*
 * Does @rule read a slot that is still below sp? That happens in a prologue
 * that has set bp but has yet to push a register, if the epilogue restores that
 * register through bp.
 */
bool unwind_pushed_is_early(struct unwind_search *search,
			    const struct unwind_rule *rule)
{
	const unsigned long *regs = search->walk->frame.regs;
	const struct unwind_isa *isa = search->isa;
	s32 offset;

	if (rule->cfa.from == (UNWIND_FROM_SLOT | isa->fp[0]))
		offset = rule->cfa.slot * UNWIND_SLOT_UNIT;
	else if (rule->cfa.from == isa->fp[0] && rule->fp[1].from == UNWIND_FROM_CFA_SLOT)
		offset = rule->cfa_offset + rule->fp[1].slot * UNWIND_SLOT_UNIT;
	else
		return false;

	return offset < 0 && regs[isa->fp[0]] - regs[isa->sp] < -offset;
}

/* Read the target of the tail call in &unwind_search.insn, which ends at @end. */
bool unwind_pushed_jump_target(struct unwind_search *search, unsigned long end,
			       unsigned long *target)
{
	struct unwind_walk *walk = search->walk;
	unsigned long slot = search->insn.target, got;
	const u8 *offset;

	/* An i386 PLT entry finds the GOT through bx. Use the current frame's bx. */
	if (!slot) {
		offset = x86_peek(&search->text, end - sizeof(u32), sizeof(u32));
		if (!offset || !unwind_frame_get(&walk->frame, UNWIND_X86_BX, &got) ||
		    got - end >= UNWIND_MAX_OBJECT_SIZE / 4)
			return false;
		slot = (u32)(got + get_unaligned_le32(offset));
	}
	return unwind_read_word(&walk->reader, slot, search->isa->word_size, target) &&
	       unwind_text_kind(&walk->reader, *target) != UNWIND_TEXT_NONE;
}

/* Return @callee; or if that is a PLT stub, its target, or 0 if that is unknown. */
unsigned long unwind_pushed_past_stub(struct unwind_search *search,
				      unsigned long callee)
{
	const struct unwind_isa *isa = search->isa;
	struct unwind_insn *insn = &search->insn;
	unsigned long pc = callee;
	int i;

	for (i = 0; callee && i < MAX_STUB_INSNS; i++, pc += insn->len) {
		if (!unwind_decode(isa, &search->text, pc, insn) || insn->nr_ops)
			break;
		if (insn->flow == UNWIND_FLOW_TAIL_CALL)
			return unwind_pushed_jump_target(search, pc + insn->len, &pc) ? pc : 0;
		if (insn->flow != UNWIND_FLOW_NEXT)
			break;
	}
	return callee;
}
