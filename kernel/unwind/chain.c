// SPDX-License-Identifier: GPL-2.0
/*
 * The walk's fast path for a back chain. To open user memory can cost far more
 * than to read it, so that is done once for a whole run of frames.
 */
#include <linux/stddef.h>

#include "cache.h"

static __always_inline bool is_link(const struct unwind_entry *entry,
				    const struct unwind_rule *link)
{
	return entry && !entry->site && !entry->end &&
	       !__builtin_memcmp(&entry->rule, link,
				 offsetof(struct unwind_rule, fp));
}

static __always_inline unsigned int
run(struct unwind_walk *walk, struct unwind_rule_cache *cache, u64 *ips,
    unsigned int max, bool user, unsigned int size)
{
	const struct unwind_rule link = *walk->isa->call_rule;
	const unsigned long ra_offset = link.ra.slot * UNWIND_SLOT_UNIT;
	const struct unwind_reader reader = walk->reader;
	unsigned long *frame_sp = &walk->frame.regs[walk->isa->sp];
	unsigned long pc = walk->frame.pc, sp = *frame_sp, cfa, ra;
	const unsigned int tag = cache->tag;
	u64 *ip;

	if (user && !unwind_user_open(&reader))
		return 0;

	for (ip = ips; ip != ips + max; ip++) {
		if (!is_link(unwind_cache_find(cache, pc, tag), &link) ||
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
	walk->frame.pc = pc;
	*frame_sp = sp;
	if (ip != ips)
		walk->frame.known = 1U << walk->isa->sp;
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
	if (walk->isa->word_size == sizeof(long))
		return walk->reader.user ?
		       run(walk, cache, ips, max, true, sizeof(long)) :
		       run(walk, cache, ips, max, false, sizeof(long));
	if (sizeof(long) > sizeof(u32) && walk->reader.user)
		return run(walk, cache, ips, max, true, sizeof(u32));
	return 0;
}
