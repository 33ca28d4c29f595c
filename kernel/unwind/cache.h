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
 * @plain: the fast path for its kind of stack can apply @rule
 * @key: those four, to be compared at once
 * @rule: the way to the caller
 */
struct unwind_entry {
	unsigned long pc;
	union {
		struct {
			u16 tag;
			u8 site;
			u8 end : 7;
			u8 plain : 1;
		};
		u32 key;
	};
	struct unwind_rule rule;
};

static __always_inline u32 unwind_plain_key(unsigned int tag)
{
	return (struct unwind_entry) { .tag = tag, .plain = 1 }.key;
}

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

static __always_inline const struct unwind_entry *
unwind_cache_find_plain(struct unwind_rule_cache *cache, unsigned long pc,
			unsigned int tag, u32 key)
{
	const struct unwind_entry *entry = unwind_cache_set(cache, pc, tag);

	if (likely(entry[0].pc == pc && entry[0].key == key))
		return &entry[0];
	if (entry[1].pc == pc && entry[1].key == key)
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

/* A kernel has the fast path for one kind of stack; the host has both. */
#ifdef __KERNEL__
#define unwind_has_back_chain(isa)	IS_ENABLED(CONFIG_UNWIND_CODE_BACK_CHAIN)
#else
#define unwind_has_back_chain(isa)	(!!(isa)->call_rule)
#endif

/* Call the copy of an inline function that is for this reader and word size. */
#define UNWIND_SPECIALISE(run, walk, ...)					\
	(sizeof(long) > sizeof(u32) && (walk)->isa->word_size == sizeof(u32) ?	\
	 run(walk, __VA_ARGS__, true, sizeof(u32)) :				\
	 (walk)->reader.user ? run(walk, __VA_ARGS__, true, sizeof(long)) :	\
			       run(walk, __VA_ARGS__, false, sizeof(long)))

bool unwind_rule_is_plain(const struct unwind_isa *isa,
			  const struct unwind_rule *rule);
unsigned int unwind_run_plain(struct unwind_walk *walk,
			      struct unwind_rule_cache *cache, u64 *ips,
			      unsigned int max);
bool unwind_rule_is_link(const struct unwind_isa *isa,
			 const struct unwind_rule *rule);
unsigned int unwind_run_chain(struct unwind_walk *walk,
			      struct unwind_rule_cache *cache, u64 *ips,
			      unsigned int max);

#endif /* _KERNEL_UNWIND_CACHE_H */
