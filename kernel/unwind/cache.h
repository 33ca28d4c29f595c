/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code unwinder's memory of rules. There is one to a CPU, used by one walk
 * at a time, so it needs no locks.
 */
#ifndef _KERNEL_UNWIND_CACHE_H
#define _KERNEL_UNWIND_CACHE_H

#include "follow.h"

#define CACHE_SET_BITS		10
#define CACHE_WAYS		2
#define CACHE_NR_SPACES		64
#define CACHE_CHECKED_BITS	6

/* In a tag: the entry is for an interrupted frame. */
#define CACHE_INTERRUPTED	1

/* In an entry's site: the search is unfinished, and the rest is its method. */
#define CACHE_RESUME		0x80

/**
 * struct unwind_entry - what is known of one address
 * @pc: the address
 * @tag: its address space and CACHE_INTERRUPTED; 0 for an empty entry
 * @site: an enum unwind_site, or %CACHE_RESUME and an enum unwind_method
 * @end: %UNWIND_END_NONE if @rule is valid, else why there is none
 * @rule: the way to the caller
 */
struct unwind_entry {
	unsigned long pc;
	u16 tag;
	u8 site;
	u8 end;
	struct unwind_rule rule;
};

/* An entry for code that can change unseen, with a hash of that code. */
struct unwind_checked_entry {
	struct unwind_entry entry;
	unsigned long start;
	u32 len;
	u32 hash;
};

struct unwind_cache_space {
	struct unwind_space id;
	u16 tag;
};

struct unwind_rule_cache {
	struct unwind_entry sets[1 << CACHE_SET_BITS][CACHE_WAYS];
	struct unwind_checked_entry checked[1 << CACHE_CHECKED_BITS];
	struct unwind_cache_space spaces[CACHE_NR_SPACES];
	/* The last space walked, of each of user and kernel. */
	u8 recent_space[2];
	u8 next_space;
	u16 last_tag;
	/* The tag of the walk under way. */
	u16 tag;
	/* An entry that is not worth keeping. */
	struct unwind_entry scratch;
	struct unwind_search search;
};

static __always_inline struct unwind_entry *
unwind_cache_set(struct unwind_rule_cache *cache, unsigned long pc, unsigned int tag)
{
	u32 index = (u32)pc >> 2 ^ (u32)pc >> (2 + CACHE_SET_BITS) ^ tag;

	return cache->sets[index & ((1 << CACHE_SET_BITS) - 1)];
}

static __always_inline struct unwind_entry *
unwind_cache_find(struct unwind_rule_cache *cache, unsigned long pc, unsigned int tag)
{
	struct unwind_entry *entry = unwind_cache_set(cache, pc, tag);

	if (likely(entry[0].pc == pc && entry[0].tag == tag))
		return &entry[0];
	if (entry[1].pc == pc && entry[1].tag == tag)
		return &entry[1];
	return NULL;
}

unsigned int unwind_cache_enter(struct unwind_rule_cache *cache,
				const struct unwind_reader *reader);
void unwind_cache_add(struct unwind_rule_cache *cache,
		      const struct unwind_entry *entry, bool on_stack);
const struct unwind_entry *unwind_cache_find_checked(struct unwind_rule_cache *cache,
						     unsigned long pc,
						     unsigned int tag);
void unwind_cache_add_checked(struct unwind_rule_cache *cache,
			      const struct unwind_entry *entry);
const struct unwind_entry *unwind_learn(struct unwind_walk *walk,
					struct unwind_rule_cache *cache,
					unsigned int *budget);
unsigned int unwind_run_chain(struct unwind_walk *walk,
			      struct unwind_rule_cache *cache, u64 *ips,
			      unsigned int max);

#endif /* _KERNEL_UNWIND_CACHE_H */
