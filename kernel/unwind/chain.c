// SPDX-License-Identifier: GPL-2.0
/*
 * The walk's fast path for a back chain. To open user memory can cost far more
 * than to read it, so that is done once for a whole run of frames.
 */
#include <linux/stddef.h>
#include <linux/string.h>

#include "cache.h"

bool unwind_rule_is_link(const struct unwind_isa *isa,
			 const struct unwind_rule *rule)
{
	return !memcmp(rule, isa->call_rule, offsetof(struct unwind_rule, fp));
}

static __always_inline unsigned int
run(struct unwind_walk *walk, struct unwind_rule_cache *cache, u64 *ips,
    unsigned int max, bool user, unsigned int size)
{
	const long ra_offset = walk->isa->call_rule->ra.slot * UNWIND_SLOT_UNIT;
	const struct unwind_reader reader = walk->reader;
	unsigned long *frame_sp = &walk->frame.regs[walk->isa->sp];
	unsigned long pc = walk->frame.pc, sp = *frame_sp, cfa, ra;
	const unsigned int tag = cache->tag;
	const u32 key = unwind_plain_key(tag);
	u64 *ip;

	if (user && !unwind_user_open(&reader))
		return 0;

	for (ip = ips; ip != ips + max; ip++) {
		if (!unwind_cache_find_plain(cache, pc, tag, key) ||
		    !unwind_read_opened(&reader, user, sp, size, &cfa) ||
		    cfa <= sp ||
		    !unwind_read_opened(&reader, user, cfa + ra_offset, size, &ra))
			break;
		*ip = pc;
		pc = ra;
		sp = cfa;
	}

	if (user)
		unwind_user_close();
	if (ip == ips)
		return 0;

	walk->frame.pc = pc;
	walk->frame.pc_slot = sp + ra_offset;
	walk->frame.known = 1U << walk->isa->sp;
	*frame_sp = sp;
	return ip - ips;
}

/**
 * unwind_run_chain - pass the frames that the cache knows to be plain links
 * @walk: at a return address, with an isa whose call rule is a back chain
 * @cache: its cache
 * @ips: where their addresses go
 * @max: room in @ips
 *
 * Whatever is out of the ordinary is left for the walk to judge.
 *
 * Return: the number of frames passed.
 */
unsigned int unwind_run_chain(struct unwind_walk *walk,
			      struct unwind_rule_cache *cache, u64 *ips,
			      unsigned int max)
{
	return UNWIND_SPECIALISE(run, walk, cache, ips, max);
}
