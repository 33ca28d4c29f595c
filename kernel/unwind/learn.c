// SPDX-License-Identifier: GPL-2.0
/*
 * The slow path of a walk: work out what the cache does not hold, and keep it.
 */
#include <linux/minmax.h>

#include "cache.h"

/* What a miss costs before any code is followed. */
#define MISS_WORK	6

static const struct unwind_rule *known_rule(void *context, unsigned long pc,
					    bool interrupted)
{
	struct unwind_rule_cache *cache = context;
	struct unwind_entry *entry = unwind_cache_find(cache, pc,
						       cache->tag | interrupted);

	if (!entry || entry->site != UNWIND_SITE_CODE ||
	    entry->end != UNWIND_END_NONE)
		return NULL;
	return &entry->rule;
}

static unsigned long live_ra(const struct unwind_walk *walk)
{
	const struct unwind_frame *frame = &walk->frame;
	unsigned int reg = walk->isa->ra;

	if (!frame->interrupted || reg == UNWIND_REG_NONE ||
	    !(frame->known & 1U << reg))
		return 0;
	return frame->regs[reg];
}

static enum unwind_end examine(struct unwind_walk *walk,
			       struct unwind_search *search,
			       enum unwind_text_kind kind,
			       struct unwind_entry *entry)
{
	const struct unwind_isa *isa = walk->isa;
	bool interrupted = walk->frame.interrupted;
	unsigned long callee;
	enum unwind_end end;

	if (walk->ops->classify) {
		entry->site = walk->ops->classify(walk, &search->text,
						  entry->pc, interrupted);
		if (entry->site != UNWIND_SITE_CODE)
			return UNWIND_END_NONE;
	}

	if (kind == UNWIND_TEXT_NONE)
		return UNWIND_END_CHECK;
	if (!interrupted &&
	    !isa->follows_call(isa, &search->text, entry->pc, &callee))
		return UNWIND_END_CHECK;

	end = unwind_find_rule(search, entry->pc, interrupted, &entry->rule);
	if (end == UNWIND_END_BUDGET)
		entry->site = CACHE_RESUME | search->method;
	return end;
}

static void add(struct unwind_rule_cache *cache, struct unwind_entry entry,
		bool on_stack)
{
	const struct unwind_isa *isa = cache->search.isa;

	entry.plain = !entry.site && !entry.end &&
		      (unwind_has_back_chain(isa) ?
		       unwind_rule_is_link(isa, &entry.rule) :
		       unwind_rule_is_plain(isa, &entry.rule));
	unwind_cache_add(cache, &entry, on_stack);
}

static void keep(struct unwind_rule_cache *cache, enum unwind_text_kind kind,
		 const struct unwind_entry *entry)
{
	struct unwind_search *search = &cache->search;
	struct unwind_entry peer = *entry;
	unsigned int i;

	/* The page may be there next time. */
	if (search->text.missed && entry->end != UNWIND_END_NONE &&
	    entry->end != UNWIND_END_BUDGET)
		return;

	if (kind == UNWIND_TEXT_MUTABLE)
		unwind_cache_add_checked(cache, entry);
	if (kind != UNWIND_TEXT_FIXED)
		return;

	/* With these, a search from nearby ends at its first call or switch. */
	if (search->switch_pc) {
		peer.pc = search->switch_pc;
		add(cache, peer, true);
	}
	peer.tag = cache->tag;
	for (i = 0; i < search->nr_peers; i++) {
		peer.pc = search->peers[i];
		add(cache, peer, false);
	}
	if (search->lemma_pc) {
		peer = (struct unwind_entry) {
			.pc = search->lemma_pc,
			.tag = cache->tag,
			.rule = search->lemma,
		};
		add(cache, peer, false);
	}
	add(cache, *entry, entry->tag == cache->tag);
}

/**
 * unwind_learn - get the entry for a frame that has no finished one
 * @walk: the walk, at that frame
 * @cache: its cache
 * @budget: the work that the walk has left; reduced by what this takes
 *
 * Return: the entry, valid until the next call.
 */
const struct unwind_entry *unwind_learn(struct unwind_walk *walk,
					struct unwind_rule_cache *cache,
					unsigned int *budget)
{
	struct unwind_search *search = &cache->search;
	unsigned int tag = cache->tag | walk->frame.interrupted;
	unsigned long pc = walk->frame.pc;
	const struct unwind_entry *entry;
	enum unwind_text_kind kind;

	unwind_text_init(&search->text, &walk->reader);
	search->text.max_work = *budget + MISS_WORK;
	kind = unwind_text_kind(&walk->reader, pc);
	entry = kind == UNWIND_TEXT_MUTABLE ?
		unwind_cache_find_checked(cache, pc, tag) :
		unwind_cache_find(cache, pc, tag);

	if (!entry || entry->site & CACHE_RESUME) {
		search->isa = walk->isa;
		search->budget = *budget;
		search->walk = walk;
		search->live_ra = live_ra(walk);
		/* What it learns from other entries would go unchecked. */
		search->known_rule = kind == UNWIND_TEXT_FIXED ? known_rule :
								 NULL;
		search->context = cache;
		search->nr_peers = 0;
		search->switch_pc = 0;
		search->lemma_pc = 0;
		search->method = entry ? entry->site & ~CACHE_RESUME :
					 UNWIND_BY_RETURN;

		cache->scratch = (struct unwind_entry) { .pc = pc, .tag = tag };
		cache->scratch.end = examine(walk, search, kind,
					     &cache->scratch);
		entry = &cache->scratch;
		keep(cache, kind, entry);
		walk->misses++;
	}

	*budget -= min(*budget, search->text.work + MISS_WORK);
	return entry;
}
