// SPDX-License-Identifier: GPL-2.0
/*
 * The way out of a frame whose code gives no rule, where a runtime keeps frame records.
 */
#include <linux/unwind_walk.h>

#include <asm/unwind_isa.h>

#define MAX_RECORD_GAP	SZ_4K

static bool names_code(struct unwind_walk *walk, unsigned long record)
{
	unsigned int word = walk->isa->word_size;
	unsigned long ra;

	return unwind_read_word(&walk->reader, record + word, word, &ra) &&
	       !unwind_share_mapping(&walk->reader, record, ra) &&
	       unwind_text_kind(&walk->reader, ra) != UNWIND_TEXT_NONE;
}

/*
 * No MIPS ABI has frame records, but V8 does: fp points at its old value and the return
 * address. C leaves fp alone, so the record is this frame's only if its callee has saved fp
 * in one too, or if the code is generated.
 */
bool mips_unwind_rule_by_record(struct unwind_walk *walk, struct unwind_rule *rule)
{
	const struct unwind_frame *frame = &walk->frame;
	unsigned int word = walk->isa->word_size;
	unsigned long fp, saved, link;

	if (frame->interrupted || !unwind_frame_get(frame, MIPS_UNWIND_FP, &fp) ||
	    fp - frame->regs[MIPS_UNWIND_SP] >= MAX_RECORD_GAP)
		return false;
	if (unwind_text_kind(&walk->reader, frame->pc) != UNWIND_TEXT_MUTABLE &&
	    !(frame->pc_slot &&
	      unwind_read_word(&walk->reader, frame->pc_slot - word, word, &saved) && saved == fp))
		return false;
	if (!unwind_read_word(&walk->reader, fp, word, &link) || link - fp - 1 >= MAX_RECORD_GAP ||
	    !names_code(walk, fp) || !names_code(walk, link))
		return false;

	*rule = (struct unwind_rule) {
		.cfa_offset = 2 * word,
		.cfa.from = MIPS_UNWIND_FP,
		.ra = { UNWIND_FROM_CFA_SLOT, -(int)word / UNWIND_SLOT_UNIT },
		.fp = { { UNWIND_FROM_CFA_SLOT, -2 * (int)word / UNWIND_SLOT_UNIT },
			{ UNWIND_FROM_NOWHERE } },
	};
	return true;
}
