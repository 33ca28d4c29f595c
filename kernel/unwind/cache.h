/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code unwinder's memory of rules. There is one to a CPU, used by one walk
 * at a time, so it needs no locks.
 */
#ifndef _KERNEL_UNWIND_CACHE_H
#define _KERNEL_UNWIND_CACHE_H

#include <linux/hash.h>

#include "follow.h"

#define CACHE_WAY_BITS		10
#define CACHE_NR_SPACES		64
#define CACHE_CHECKED_BITS	6

/* In a tag: the entry is for an interrupted frame. */
#define CACHE_INTERRUPTED	1
/* In a tag: the entry is for some of the instructions in a line of code. */
#define CACHE_LINE		2
#define CACHE_TAG_STEP		4

#define LINE_BYTES		64
#define LINE_GRAIN		4

/* In an entry's site: the search is unfinished, and the rest is its method. */
#define CACHE_RESUME		0x80

/**
 * struct unwind_entry - what is known of one address
 * @pc: the address
 * @tag: its address space, with CACHE_INTERRUPTED or CACHE_LINE; 0 for an empty entry
 * @site: an enum unwind_site, or %CACHE_RESUME and an enum unwind_method
 * @end: %UNWIND_END_NONE if @rule is valid, else why there is none
 * @plain: the fast path for its kind of stack can apply @rule
 * @key: those four, to be compared at once
 * @line: for a line, in place of @key: a bit for each LINE_GRAIN bytes that have @rule
 * @rule: the way to the caller. After a search that failed or is unfinished, the first
 *	rule that the stack did not confirm, or one whose cfa is from nowhere.
 * @holes: with %UNWIND_END_NO_TEXT, the pages that the search lacked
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
		struct {
			u16 tag;
			u16 grains;
		} line;
	};
	union {
		struct unwind_rule rule;
		s32 holes[UNWIND_MAX_HOLES];
	};
};

static __always_inline u32 unwind_plain_key(unsigned int tag)
{
	static const struct unwind_entry plain = { .plain = 1 }, first = { .tag = 1 };

	return plain.key + tag * first.key;
}

/* Whether @entry is a failure that another stack might not give. */
static inline bool unwind_entry_has_refused(const struct unwind_entry *entry)
{
	return (entry->end == UNWIND_END_NO_RULE || entry->end == UNWIND_END_BUDGET) &&
	       entry->rule.cfa.from != UNWIND_FROM_NOWHERE;
}

/* An entry for code that can change unseen, with a hash of that code. */
struct unwind_checked_entry {
	struct unwind_entry entry;
	unsigned long start;
	u16 len;
	/* The last walk that used this slot. */
	u16 walk;
	u32 hash;
};

struct unwind_cache_space {
	struct unwind_space id;
	u16 tag;
};

struct unwind_rule_cache {
	struct unwind_entry ways[2][1 << CACHE_WAY_BITS];
	struct unwind_checked_entry checked[1 << CACHE_CHECKED_BITS];
	struct unwind_cache_space spaces[CACHE_NR_SPACES];
	/* The last space walked, of each of user and kernel. */
	u8 recent_space[2];
	u8 next_space;
	u16 last_tag;
	/* The tag of the walk under way, and its number. */
	u16 tag;
	u16 walk;
	/* An entry that is not worth keeping. */
	struct unwind_entry scratch;
	struct unwind_search search;
};

/*
 * Each way has its own hash, so that entries seldom collide in both. The tag is
 * shifted, or its low bits would make neighbouring addresses one.
 */
static __always_inline struct unwind_entry *
unwind_cache_slot(struct unwind_rule_cache *cache, unsigned long pc,
		  unsigned int tag, unsigned int way)
{
	u32 hash = ((u32)pc + (tag << 14)) * GOLDEN_RATIO_32;

	if (way)
		hash *= GOLDEN_RATIO_32;
	return &cache->ways[way][hash >> (32 - CACHE_WAY_BITS)];
}

static __always_inline struct unwind_entry *
unwind_cache_find(struct unwind_rule_cache *cache, unsigned long pc, unsigned int tag)
{
	struct unwind_entry *entry = unwind_cache_slot(cache, pc, tag, 0);

	if (entry->pc == pc && entry->tag == tag)
		return entry;
	entry = unwind_cache_slot(cache, pc, tag, 1);
	return entry->pc == pc && entry->tag == tag ? entry : NULL;
}

/* Return: whether the entry for @pc has this @key, and if so its @rule. */
static __always_inline bool
unwind_cache_find_plain(struct unwind_rule_cache *cache, unsigned long pc,
			unsigned int tag, u32 key, const struct unwind_rule **rule)
{
	const struct unwind_entry *entry = unwind_cache_slot(cache, pc, tag, 0);

	if (unlikely(entry->pc != pc || entry->key != key)) {
		entry = unwind_cache_slot(cache, pc, tag, 1);
		if (entry->pc != pc || entry->key != key)
			return false;
	}
	*rule = &entry->rule;
	return true;
}

/* The rule for the instruction at @pc, if a search has passed it. */
static __always_inline const struct unwind_rule *
unwind_cache_find_line(struct unwind_rule_cache *cache, unsigned long pc)
{
	unsigned int tag = cache->tag | CACHE_LINE, way;
	unsigned long line = pc - pc % LINE_BYTES;

	for (way = 0; way < 2; way++) {
		const struct unwind_entry *entry = unwind_cache_slot(cache, line, tag, way);

		if (entry->pc == line && entry->tag == tag &&
		    entry->line.grains >> pc % LINE_BYTES / LINE_GRAIN & 1)
			return &entry->rule;
	}
	return NULL;
}

unsigned int unwind_cache_enter(struct unwind_rule_cache *cache,
				const struct unwind_reader *reader);
const struct unwind_rule *unwind_cache_rule(struct unwind_rule_cache *cache,
					    unsigned long pc, bool interrupted);
void unwind_cache_add_lines(struct unwind_rule_cache *cache, unsigned long start,
			    unsigned int len, const struct unwind_rule *rule);
void unwind_cache_add(struct unwind_rule_cache *cache,
		      const struct unwind_entry *entry, bool on_stack);
const struct unwind_entry *unwind_cache_find_checked(struct unwind_rule_cache *cache,
						     unsigned long pc,
						     unsigned int tag);
void unwind_cache_add_checked(struct unwind_rule_cache *cache,
			      const struct unwind_entry *entry);
const struct unwind_entry *unwind_learn(struct unwind_walk *walk,
					struct unwind_rule_cache *cache,
					bool has_record, unsigned int *budget);

/* A kernel has the fast path for one kind of stack; the host has both. */
#ifdef __KERNEL__
#define unwind_has_back_chain(isa)	IS_ENABLED(CONFIG_UNWIND_CODE_BACK_CHAIN)
#else
#define unwind_has_back_chain(isa)	(!!(isa)->call_rule)
#endif

/*
 * The work allowed for a sample, in instructions followed. It takes more to be
 * sure of a pushed return address.
 */
#define unwind_budget(isa)	(unwind_call_pushes(isa) ? 2560 : 1280)

/* Call the copy of an inline function that is for this reader and word size. */
#define UNWIND_SPECIALISE(run, walk, ...)					\
	(sizeof(long) > sizeof(u32) && (walk)->isa->word_size == sizeof(u32) ?	\
	 run(walk, __VA_ARGS__, true, sizeof(u32)) :				\
	 (walk)->reader.user ? run(walk, __VA_ARGS__, true, sizeof(long)) :	\
			       run(walk, __VA_ARGS__, false, sizeof(long)))

bool unwind_rule_is_plain(const struct unwind_isa *isa,
			  const struct unwind_rule *rule);
unsigned int unwind_run_plain(struct unwind_walk *walk,
			      struct unwind_rule_cache *cache,
			      const struct unwind_rule *rule, u64 *ips,
			      unsigned int max);
bool unwind_rule_is_link(const struct unwind_isa *isa,
			 const struct unwind_rule *rule);
unsigned int unwind_run_chain(struct unwind_walk *walk,
			      struct unwind_rule_cache *cache, u64 *ips,
			      unsigned int max);

/* Can the fast path for this kind of stack apply @rule? */
static inline bool unwind_rule_is_fast(const struct unwind_isa *isa,
				       const struct unwind_rule *rule)
{
	return unwind_has_back_chain(isa) ? unwind_rule_is_link(isa, rule) :
					    unwind_rule_is_plain(isa, rule);
}

#endif /* _KERNEL_UNWIND_CACHE_H */
