// SPDX-License-Identifier: GPL-2.0
/*
 * The walk's fast path for plain frames, which nearly all are: a fixed way above
 * sp or the frame pointer, with whatever they save in slots near the top.
 */
#include "fast.h"
#include "follow.h"

/* The offsets keep every slot aligned, so long as sp is. */
bool unwind_rule_is_plain(const struct unwind_isa *isa,
			  const struct unwind_rule *rule)
{
	int i, slots = rule->ra.slot;

	if (unwind_call_pushes(isa) && slots * UNWIND_SLOT_UNIT != -isa->word_size)
		return false;
	for (i = 0; i < UNWIND_NR_FP; i++) {
		if (rule->fp[i].from != (rule->fp[i].slot ? UNWIND_FROM_CFA_SLOT : isa->fp[i]))
			return false;
		slots |= rule->fp[i].slot;
	}

	return (rule->cfa.from == isa->sp || rule->cfa.from == isa->fp[0]) &&
	       rule->cfa_offset > 0 && rule->ra.from == UNWIND_FROM_CFA_SLOT &&
	       !((rule->cfa_offset | slots * UNWIND_SLOT_UNIT) & (isa->word_size - 1));
}

static __always_inline unsigned long slot_at(unsigned long cfa,
					     struct unwind_loc loc)
{
	return cfa + (long)loc.slot * UNWIND_SLOT_UNIT;
}

static __always_inline bool saves_frame_pointer(const struct unwind_rule *rule)
{
	static const union {
		struct unwind_loc fp[UNWIND_NR_FP];
		u32 word;
	} slots = { { { .slot = -1 }, { .slot = -1 } } };

	return *(const u32 *)rule->fp & slots.word;
}

static __always_inline unsigned int
run(struct unwind_walk *walk, const struct unwind_mapping *mapping,
    const struct unwind_rule *rule, u64 *ips, unsigned int max, bool user,
    unsigned int size)
{
	const struct unwind_isa *isa = walk->isa;
	struct unwind_stack stack = walk->reader.stack;
	const unsigned long mask = size > sizeof(u32) ? isa->addr_mask : ~0UL;
	struct unwind_view view = unwind_view_of(mapping);
	const unsigned int sp_reg = isa->sp;
	struct unwind_frame *frame = &walk->frame;
	unsigned long pc = frame->pc, sp = frame->regs[sp_reg] & isa->addr_mask;
	/* Many frames save a frame pointer and few use it: note only where. */
	unsigned long fp_slots[UNWIND_NR_FP] = {}, ra_slot = 0, value;
	u64 *ip = ips, *end = ips + max;
	u32 known = 1U << sp_reg;
	int i;

	if (sp % size || !unwind_run_open(&walk->reader, &stack, user, sp))
		return 0;

	do {
		unsigned long cfa = sp + rule->cfa_offset, slot;

		if (unlikely(rule->cfa.from != sp_reg)) {
			if (fp_slots[0]) {
				if (!unwind_read_opened(&stack, user, fp_slots[0], size, &cfa))
					break;
			} else if (frame->known & 1U << isa->fp[0]) {
				cfa = frame->regs[isa->fp[0]];
			} else {
				break;
			}
			cfa = (cfa & isa->addr_mask) + rule->cfa_offset;
			if (cfa <= sp || cfa % size)
				break;
		}

		slot = unwind_call_pushes(isa) ? cfa - size : slot_at(cfa, rule->ra);
		if (!unwind_read_opened(&stack, user, slot, size, &value)) {
			unwind_note_fault(&walk->reader);
			break;
		}
		if (!unwind_call_pushes(isa))
			ra_slot = slot;
		/* On x86 most frames save one, so the test would not pay. */
		if (unwind_call_pushes(isa) || saves_frame_pointer(rule)) {
			if (rule->fp[0].slot)
				fp_slots[0] = slot_at(cfa, rule->fp[0]);
			if (rule->fp[1].slot)
				fp_slots[1] = slot_at(cfa, rule->fp[1]);
		}
		*ip++ = pc;
		pc = value & mask;
		sp = cfa;
	} while (ip != end && unwind_view_find(&view, &walk->reader.mappings, pc, &rule));

	for (i = 0; i < UNWIND_NR_FP && isa->fp[i] != UNWIND_REG_NONE; i++) {
		unsigned long slot = i ? fp_slots[1] : fp_slots[0];

		if (!slot) {
			known |= frame->known & 1U << isa->fp[i];
		} else if (unwind_read_opened(&stack, user, slot, size, &value)) {
			frame->regs[isa->fp[i]] = value & mask;
			known |= 1U << isa->fp[i];
		}
	}

	if (!unwind_run_close(&walk->reader, user)) {
		frame->known &= ~known | 1U << sp_reg;
		return 0;
	}
	if (ip == ips)
		return 0;

	frame->pc = pc;
	frame->pc_slot = unwind_call_pushes(isa) ? sp - size : ra_slot;
	frame->regs[sp_reg] = sp;
	frame->known = known;
	frame->interrupted = false;
	return ip - ips;
}

/**
 * unwind_run_plain - pass the frames that a table knows to be plain
 * @walk: at a plain frame
 * @mapping: the code of that frame, with its table
 * @rule: that frame's
 * @ips: where their addresses go
 * @max: room in @ips; not 0
 *
 * Whatever is out of the ordinary is left for the walk to judge.
 *
 * Return: the number of frames passed.
 */
unsigned int unwind_run_plain(struct unwind_walk *walk, const struct unwind_mapping *mapping,
			      const struct unwind_rule *rule, u64 *ips, unsigned int max)
{
	return UNWIND_SPECIALISE(run, walk, mapping, rule, ips, max);
}
