// SPDX-License-Identifier: GPL-2.0
/*
 * Frame records that a language runtime keeps, on an ABI that has none.
 *
 * In V8, fp points at the saved fp, which is followed by the return address.
 */
#include <unwind_walk.h>

static bool record_returns_to_code(struct unwind_walk *walk, unsigned long record)
{
	unsigned int word = walk->isa->word_size;
	unsigned long ra;

	return unwind_read_word(&walk->reader, record + word, word, &ra) &&
	       !unwind_share_mapping(&walk->reader, record, ra) &&
	       unwind_text_kind(&walk->reader, ra) != UNWIND_TEXT_NONE;
}

/* Is there a record at @fp, a little above @sp, that links to another? */
bool unwind_is_runtime_record(struct unwind_walk *walk, unsigned long sp, unsigned long fp)
{
	unsigned long link;

	return fp - sp < UNWIND_MAX_RUNTIME_FRAME &&
	       unwind_read_word(&walk->reader, fp, walk->isa->word_size, &link) &&
	       unwind_runtime_link_is_near(fp, link) &&
	       record_returns_to_code(walk, fp) && record_returns_to_code(walk, link);
}

void unwind_runtime_record_rule(const struct unwind_isa *isa, struct unwind_rule *rule)
{
	int word = isa->word_size;

	*rule = (struct unwind_rule) {
		.cfa_offset = 2 * word,
		.cfa.from = isa->fp[0],
		.ra = { UNWIND_FROM_CFA_SLOT, -word / UNWIND_SLOT_UNIT },
		.fp = { { UNWIND_FROM_CFA_SLOT, -2 * word / UNWIND_SLOT_UNIT },
			{ UNWIND_FROM_NOWHERE } },
	};
}

/*
 * A ->fallback() for a frame whose code gives no rule. C code may leave fp
 * unchanged, so that it points at an outer frame's record. Use the record only
 * if the code is generated, or if the callee saved this fp in a record of its
 * own.
 */
bool unwind_rule_by_runtime_record(struct unwind_walk *walk, struct unwind_rule *rule)
{
	const struct unwind_frame *frame = &walk->frame;
	unsigned int word = walk->isa->word_size;
	unsigned long fp, saved;

	if (frame->interrupted || !unwind_frame_get(frame, walk->isa->fp[0], &fp))
		return false;
	if (unwind_text_kind(&walk->reader, frame->pc) != UNWIND_TEXT_MUTABLE &&
	    !(frame->pc_slot &&
	      unwind_read_word(&walk->reader, frame->pc_slot - word, word, &saved) && saved == fp))
		return false;
	if (!unwind_is_runtime_record(walk, frame->regs[walk->isa->sp], fp))
		return false;
	unwind_runtime_record_rule(walk->isa, rule);
	return true;
}
