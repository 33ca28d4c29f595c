// SPDX-License-Identifier: GPL-2.0
/*
 * The walk's fast path for plain frames, which nearly all are: a fixed way above
 * sp or the frame pointer, with whatever they save in slots near the top.
 */
#include "cache.h"

bool unwind_rule_is_plain(const struct unwind_isa *isa,
			  const struct unwind_rule *rule)
{
	int i;

	for (i = 0; i < UNWIND_NR_FP; i++)
		if (rule->fp[i].from != isa->fp[i] &&
		    rule->fp[i].from != UNWIND_FROM_CFA_SLOT)
			return false;

	return (rule->cfa.from == isa->sp || rule->cfa.from == isa->fp[0]) &&
	       rule->cfa_offset > 0 && rule->ra.from == UNWIND_FROM_CFA_SLOT;
}

static __always_inline unsigned long slot_at(unsigned long cfa,
					     struct unwind_loc loc)
{
	return cfa + loc.slot * UNWIND_SLOT_UNIT;
}

static void load_fp(struct unwind_walk *walk, int i, unsigned long slot)
{
	const struct unwind_isa *isa = walk->isa;
	unsigned long value;

	walk->frame.known &= ~(1U << isa->fp[i]);
	if (unwind_read_word(&walk->reader, slot, isa->word_size, &value))
		unwind_frame_set(&walk->frame, isa->fp[i], value & isa->addr_mask);
}

static __always_inline unsigned int
run(struct unwind_walk *walk, struct unwind_rule_cache *cache, u64 *ips,
    unsigned int max, bool user, unsigned int size)
{
	const struct unwind_isa *isa = walk->isa;
	const struct unwind_reader reader = walk->reader;
	const unsigned long mask = size > sizeof(u32) ? isa->addr_mask : ~0UL;
	const unsigned int tag = cache->tag, sp_reg = isa->sp;
	const u32 key = unwind_plain_key(tag);
	struct unwind_frame *frame = &walk->frame;
	unsigned long pc = frame->pc, sp = frame->regs[sp_reg];
	/* Many frames save a frame pointer and few use it: note only where. */
	unsigned long fp0_slot = 0, fp1_slot = 0, ra_slot = 0;
	u64 *ip, *end = ips + max;

	if (user && !unwind_user_open(&reader))
		return 0;

	for (ip = ips; ip != end; ip++) {
		const struct unwind_entry *entry;
		unsigned long cfa = sp, ra;

		entry = unwind_cache_find_plain(cache, pc, tag, key);
		if (!entry)
			break;

		if (unlikely(entry->rule.cfa.from != sp_reg)) {
			if (fp0_slot) {
				if (!unwind_read_opened(&reader, user, fp0_slot,
							size, &cfa))
					break;
			} else if (frame->known & 1U << isa->fp[0]) {
				cfa = frame->regs[isa->fp[0]];
			} else {
				break;
			}
			cfa &= isa->addr_mask;
			if (cfa + entry->rule.cfa_offset <= sp)
				break;
		}

		cfa += entry->rule.cfa_offset;
		if (!unwind_read_opened(&reader, user, slot_at(cfa, entry->rule.ra),
					size, &ra))
			break;

		ra_slot = slot_at(cfa, entry->rule.ra);
		if (entry->rule.fp[0].from == UNWIND_FROM_CFA_SLOT)
			fp0_slot = slot_at(cfa, entry->rule.fp[0]);
		if (entry->rule.fp[1].from == UNWIND_FROM_CFA_SLOT)
			fp1_slot = slot_at(cfa, entry->rule.fp[1]);
		*ip = pc;
		pc = ra & mask;
		sp = cfa;
	}

	if (user)
		unwind_user_close();
	if (ip == ips)
		return 0;

	frame->pc = pc;
	frame->pc_slot = ra_slot;
	frame->regs[sp_reg] = sp;
	if (fp0_slot)
		load_fp(walk, 0, fp0_slot);
	if (fp1_slot)
		load_fp(walk, 1, fp1_slot);
	return ip - ips;
}

/**
 * unwind_run_plain - pass the frames that the cache knows to be plain
 * @walk: at a return address
 * @cache: its cache
 * @ips: where their addresses go
 * @max: room in @ips
 *
 * Whatever is out of the ordinary is left for the walk to judge.
 *
 * Return: the number of frames passed.
 */
unsigned int unwind_run_plain(struct unwind_walk *walk,
			      struct unwind_rule_cache *cache, u64 *ips,
			      unsigned int max)
{
	return UNWIND_SPECIALISE(run, walk, cache, ips, max);
}
