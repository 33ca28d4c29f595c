// SPDX-License-Identifier: GPL-2.0
/*
 * The rule cache. Nothing is ever invalidated: an address space gets a new tag
 * whenever its code may have changed, and the old entries just age out.
 */
#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "cache.h"

/* Hashing more code than this would cost more than following it again. */
#define MAX_CHECKED_BYTES	SZ_2K

static bool same_space(const struct unwind_cache_space *space,
		       const struct unwind_space *id)
{
	return space->tag && space->id.owner == id->owner &&
	       space->id.generation == id->generation;
}

static u16 new_tag(struct unwind_rule_cache *cache)
{
	cache->last_tag += CACHE_TAG_STEP;
	if (cache->last_tag)
		return cache->last_tag;

	memset(cache->ways, 0, sizeof(cache->ways));
	memset(cache->checked, 0, sizeof(cache->checked));
	memset(cache->spaces, 0, sizeof(cache->spaces));
	cache->last_tag = CACHE_TAG_STEP;
	return cache->last_tag;
}

static noinline unsigned int find_space(struct unwind_rule_cache *cache,
					const struct unwind_space *id)
{
	unsigned int i;
	u16 tag;

	for (i = 0; i < CACHE_NR_SPACES; i++)
		if (cache->spaces[i].id.owner == id->owner)
			break;

	if (i == CACHE_NR_SPACES)
		i = cache->next_space++ % CACHE_NR_SPACES;
	else if (same_space(&cache->spaces[i], id))
		return i;

	tag = new_tag(cache);
	cache->spaces[i].id = *id;
	cache->spaces[i].tag = tag;
	return i;
}

/* Begin a walk. Return: the tag of the code that @reader reads. */
unsigned int unwind_cache_enter(struct unwind_rule_cache *cache,
				const struct unwind_reader *reader)
{
	u8 *recent = &cache->recent_space[reader->user];

	if (!same_space(&cache->spaces[*recent], &reader->space))
		*recent = find_space(cache, &reader->space);
	cache->walk++;
	cache->tag = cache->spaces[*recent].tag;
	return cache->tag;
}

/* The rule for an address, if it has an entry with one. @cache may be NULL. */
const struct unwind_rule *unwind_cache_rule(struct unwind_rule_cache *cache,
					    unsigned long pc, bool interrupted)
{
	struct unwind_entry *entry;

	if (!cache)
		return NULL;
	entry = unwind_cache_find(cache, pc, cache->tag | interrupted);
	return entry && !entry->site && !entry->end ? &entry->rule : NULL;
}

/*
 * A return address seen @on_stack will be there in many samples to come, so it
 * gets the first way. Other entries are seldom used again.
 */
void unwind_cache_add(struct unwind_rule_cache *cache,
		      const struct unwind_entry *entry, bool on_stack)
{
	struct unwind_entry *slot = unwind_cache_find(cache, entry->pc, entry->tag);

	if (!slot) {
		slot = unwind_cache_slot(cache, entry->pc, entry->tag, 0);
		if (slot->tag && on_stack)
			*unwind_cache_slot(cache, slot->pc, slot->tag, 1) = *slot;
		else if (slot->tag)
			slot = unwind_cache_slot(cache, entry->pc, entry->tag, 1);
	}
	*slot = *entry;
}

static bool same_rule(const struct unwind_rule *a, const struct unwind_rule *b)
{
	const u32 *x = (const u32 *)a, *y = (const u32 *)b;

	static_assert(sizeof(*a) == 3 * sizeof(u32), "a rule is three words");
	return x[0] == y[0] && x[1] == y[1] && x[2] == y[2];
}

static void add_line(struct unwind_rule_cache *cache, unsigned long line,
		     u16 grains, const struct unwind_rule *rule)
{
	unsigned int tag = cache->tag | CACHE_LINE;
	struct unwind_entry *first = unwind_cache_slot(cache, line, tag, 0);
	struct unwind_entry *slot = unwind_cache_slot(cache, line, tag, 1);
	bool in_first = first->pc == line && first->tag == tag;
	bool in_second = slot->pc == line && slot->tag == tag;

	if (in_first && same_rule(&first->rule, rule)) {
		first->line.grains |= grains;
		return;
	}
	if (in_second && same_rule(&slot->rule, rule)) {
		slot->line.grains |= grains;
		return;
	}

	/* Spare return addresses, and a function's body for its prologue's sake. */
	if (!first->tag || (first->tag % CACHE_TAG_STEP && !in_first && slot->tag))
		slot = first;
	else if (in_second && hweight16(slot->line.grains) > hweight16(grains))
		return;

	slot->pc = line;
	slot->line.tag = tag;
	slot->line.grains = grains;
	slot->rule = *rule;
}

/* Keep @rule for every grain of code that lies wholly in a range. */
void unwind_cache_add_lines(struct unwind_rule_cache *cache, unsigned long start,
			    unsigned int len, const struct unwind_rule *rule)
{
	const unsigned int per_line = LINE_BYTES / LINE_GRAIN;
	unsigned int offset = start % LINE_BYTES;
	unsigned int first = (offset + LINE_GRAIN - 1) / LINE_GRAIN;
	unsigned int end = (offset + len) / LINE_GRAIN;
	unsigned long line = start - offset;

	while (first < end) {
		unsigned int last = min(end, per_line);

		if (first < last)
			add_line(cache, line, (1U << last) - (1U << first), rule);
		line += LINE_BYTES;
		end -= last;
		first = 0;
	}
}

static bool hash_text(struct unwind_text *text, unsigned long start,
		      unsigned int len, u32 *hash)
{
	unsigned int i;
	u32 sum = 0;
	u32 word;

	for (i = 0; i < len; i += sizeof(word)) {
		if (!unwind_text_u32(text, start + i, &word))
			return false;
		sum = (sum ^ sum >> 15 ^ word) * GOLDEN_RATIO_32;
	}
	text->work += len / 32;
	*hash = sum;
	return true;
}

static struct unwind_checked_entry *checked_slot(struct unwind_rule_cache *cache,
						 unsigned long pc,
						 unsigned int tag)
{
	return &cache->checked[hash_32(pc ^ tag, CACHE_CHECKED_BITS)];
}

const struct unwind_entry *unwind_cache_find_checked(struct unwind_rule_cache *cache,
						     unsigned long pc,
						     unsigned int tag)
{
	struct unwind_checked_entry *slot = checked_slot(cache, pc, tag);
	u32 hash;

	if (slot->entry.pc != pc || slot->entry.tag != tag ||
	    !hash_text(&cache->search.text, slot->start, slot->len, &hash) ||
	    hash != slot->hash)
		return NULL;
	slot->walk = cache->walk;
	return &slot->entry;
}

/*
 * Keep an entry along with the code that the search has just read.
 *
 * The first frame of a walk to want a slot has it, even with nothing to put there.
 * A search may consult its frame, so one from further up could leave another
 * answer for the same address, and change the next walk's chain.
 */
void unwind_cache_add_checked(struct unwind_rule_cache *cache,
			      const struct unwind_entry *entry)
{
	struct unwind_checked_entry *slot = checked_slot(cache, entry->pc,
							 entry->tag);
	struct unwind_text *text = &cache->search.text;
	unsigned long start = text->low;
	unsigned long len = text->high - start + 1;

	if (slot->walk == cache->walk &&
	    (slot->entry.pc != entry->pc || slot->entry.tag != entry->tag))
		return;
	slot->walk = cache->walk;

	if (text->high < start || text->high - start >= MAX_CHECKED_BYTES ||
	    entry->end == UNWIND_END_NO_TEXT) {
		if (entry->end == UNWIND_END_NONE)
			return;
		/* A stale failure only leaves a frame to the fallback: a glance will do. */
		start = entry->pc & ~31UL;
		len = 32;
	}

	if (!hash_text(text, start, len, &slot->hash))
		return;
	slot->entry = *entry;
	slot->start = start;
	slot->len = len;
}
