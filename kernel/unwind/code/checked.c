// SPDX-License-Identifier: GPL-2.0
/*
 * Rules for code that can change at any time, such as a JIT's. Each is kept with a hash
 * of the code that the search read, and is used only while that code is the same.
 */
#include <linux/hash.h>
#include <linux/minmax.h>

#include "learn.h"

/* A hash is cheaper than the search that read the code, but every use of the rule pays for it. */
#define MAX_CHECKED_BYTES	SZ_16K

/* @addr and @len are multiples of 4. Each window of code costs one unit of work. */
static bool hash_range(struct unwind_text *text, unsigned long addr, unsigned int len, u32 *hash)
{
	const u32 *word, *end;
	unsigned int bytes;
	u32 sum = *hash;

	for (; len; addr += bytes, len -= bytes) {
		if (!unwind_text_has(text, addr, sizeof(*word)))
			return false;
		text->work++;
		bytes = min_t(unsigned long, len, text->start + text->len - addr);
		word = &text->window.words[(addr - text->start) / sizeof(*word)];
		for (end = word + bytes / sizeof(*word); word < end; word++)
			sum = (sum ^ sum >> 15 ^ *word) * GOLDEN_RATIO_32;
	}
	*hash = sum;
	return true;
}

static bool hash_code(struct unwind_text *text, const struct checked_slot *checked,
		      unsigned long pc, u32 *hash)
{
	typeof(checked->ranges[0]) *range = checked->ranges;

	*hash = 0;
	for (; range < checked->ranges + checked->nr_ranges; range++)
		if (!hash_range(text, pc + range->from_pc, range->len, hash))
			return false;
	return true;
}

static bool hash_matches(struct unwind_text *text, const struct checked_slot *checked,
			 unsigned long pc)
{
	u32 hash;

	return hash_code(text, checked, pc, &hash) && hash == checked->hash;
}

/* A scan for breakpoints costs more than the hash, and there is rarely one. Try without. */
static bool raw_hash_matches(struct unwind_text *text, const struct checked_slot *checked,
			     unsigned long pc)
{
	bool matches;

	text->is_raw = true;
	matches = hash_matches(text, checked, pc);
	text->is_raw = false;
	text->len = 0;
	return matches;
}

static bool code_is_unchanged(struct unwind_walk *walk, const struct checked_slot *checked)
{
	struct unwind_search *search = walk->search;
	unsigned long pc = walk->frame.pc;

	/* A recursion returns to one address again and again. Hash its code only once. */
	if (search->hashed_pc && search->hashed_pc == pc && search->hashed_sum == checked->hash)
		return true;
	if (!(unwind_may_have_breakpoints(&walk->reader, pc) &&
	      raw_hash_matches(&search->text, checked, pc)) &&
	    !hash_matches(&search->text, checked, pc))
		return false;
	search->hashed_pc = pc;
	search->hashed_sum = checked->hash;
	return true;
}

/* All processes of a user share one table: the hash tells their code apart. */
static struct unwind_table_id checked_table_id(const struct unwind_walk *walk)
{
	return (struct unwind_table_id) { .isa = walk->isa, .user = walk->user };
}

static u32 checked_offset(unsigned long pc)
{
	return pc % UNWIND_MAX_OBJECT_SIZE;
}

/* Return: the cached entry for the walk's frame, or NULL if there is none for this code. */
const struct unwind_entry *unwind_find_checked(struct unwind_walk *walk)
{
	const struct unwind_table_id id = checked_table_id(walk);
	unsigned long pc = walk->frame.pc;
	struct unwind_rules *table;
	struct unwind_slot *slot;

	table = unwind_store_find(walk->store, &id.object, id.isa, id.user);
	slot = table ? unwind_table_slot(table, checked_offset(pc), walk->frame.interrupted) : NULL;
	if (!slot || !code_is_unchanged(walk, container_of(slot, struct checked_slot, slot)))
		return NULL;
	return &slot->entry;
}

/* Return: false if the search read too many bytes or ranges for them to be hashed. */
static bool set_checked_ranges(struct checked_slot *checked, const struct unwind_reads *reads,
			       unsigned long pc)
{
	unsigned long total = 0;
	unsigned int i;

	if (reads->nr > UNWIND_MAX_READS)
		return false;
	for (i = 0; i < reads->nr; i++) {
		long from_pc = reads->ranges[i].start - pc;

		total += reads->ranges[i].len;
		if (from_pc != (s32)from_pc || total > MAX_CHECKED_BYTES)
			return false;
		checked->ranges[i].from_pc = from_pc;
		checked->ranges[i].len = reads->ranges[i].len;
	}
	checked->nr_ranges = reads->nr;
	return true;
}

/* Cache @entry for the walk's frame, with a hash of the code that the search has just read. */
enum unwind_kept unwind_keep_checked(struct unwind_walk *walk, const struct unwind_entry *entry)
{
	const struct unwind_table_id id = checked_table_id(walk);
	struct unwind_search *search = walk->search;
	struct checked_slot checked = { .slot.entry = *entry };
	unsigned long pc = walk->frame.pc;
	struct unwind_rules *table;
	struct unwind_slot *slot;

	/*
	 * ->classify() may go by the address alone, and another process may
	 * have other code there, which the hash would not show.
	 */
	if (entry->site && entry->site != UNWIND_SITE_NEW_STACK &&
	    entry->site != UNWIND_SITE_INJECTED)
		return UNWIND_NOT_WORTH_KEEPING;
	if (!set_checked_ranges(&checked, &search->reads, pc))
		return UNWIND_NOT_WORTH_KEEPING;
	if (!hash_code(&search->text, &checked, pc, &checked.hash))
		return UNWIND_NOT_KEPT;

	table = unwind_store_get(walk->store, &id, sizeof(checked));
	slot = table ? unwind_table_new_slot(walk->store, table) : NULL;
	if (!slot)
		return UNWIND_NOT_KEPT;
	*container_of(slot, struct checked_slot, slot) = checked;
	return unwind_table_link(walk->store, table, slot, checked_offset(pc) |
				 (walk->frame.interrupted ? KEY_INTERRUPTED : KEY_RETURN)) ?
	       UNWIND_KEPT : UNWIND_NOT_KEPT;
}
