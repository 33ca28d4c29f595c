// SPDX-License-Identifier: GPL-2.0
/*
 * The slow path of a walk: work out what the cache does not hold, and keep it.
 */
#include <linux/minmax.h>

#include "cache.h"
#include "pushed.h"

/* What a miss costs before any code is followed. */
#define MISS_WORK	6
/* The most code that one search leaves its rule for. */
#define MAX_KEPT_BYTES	4096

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
			       const struct unwind_rule *refused,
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

	search->pushed.refused.cfa.from = UNWIND_FROM_NOWHERE;
	/* A resumed search does not try the earlier methods again. */
	if (refused)
		search->pushed.refused = *refused;
	end = unwind_find_rule(search, entry->pc, interrupted, &entry->rule);
	if (end)
		entry->rule = search->pushed.refused;
	if (end == UNWIND_END_BUDGET)
		entry->site = CACHE_RESUME | search->method;
	if (end == UNWIND_END_NO_TEXT)
		unwind_text_save_holes(&search->text, entry->pc, entry->holes);
	entry->plain = !end && unwind_rule_is_fast(isa, &entry->rule);
	return end;
}

/*
 * The rule holds further along the path, wherever the registers that it reads
 * are unchanged. Later samples may fall there, and later searches can end there.
 * It stops at a save or a restore: past that, other paths may have a register
 * only where this one has it in two places.
 */
static void keep_path(struct unwind_rule_cache *cache, const struct unwind_rule *rule)
{
	struct unwind_search *search = &cache->search;
	const struct follow_span *span = search->spans;
	unsigned int len, room = MAX_KEPT_BYTES;
	u32 inputs = unwind_rule_inputs(rule);

	if (inputs & ~search->track.frame_regs || search->track.sp_by_proxy)
		return;

	for (; span < search->spans + search->nr_spans && room; span++) {
		if (span->changed & 1U << search->isa->sp)
			break;
		if (span->changed & inputs)
			continue;
		len = min(room, span->end - (u32)span->start);
		unwind_cache_add_lines(cache, span->start, len, rule);
		room -= len;
	}
}

/*
 * A page that was missing may be there next time. Until it is, the search is not
 * made again: with more rules to end at, it might contradict the fallback.
 */
static bool is_lasting(const struct unwind_text *text, enum unwind_end end)
{
	if (text->fleeting && end != UNWIND_END_NONE)
		return false;
	if (!text->missed || end == UNWIND_END_NONE || end == UNWIND_END_BUDGET)
		return true;
	return end == UNWIND_END_NO_TEXT && text->work <= text->max_work;
}

static void keep(struct unwind_rule_cache *cache, enum unwind_text_kind kind,
		 const struct unwind_entry *entry)
{
	struct unwind_search *search = &cache->search;
	struct unwind_entry waypoint;

	if (!is_lasting(&search->text, entry->end))
		return;

	if (kind == UNWIND_TEXT_MUTABLE)
		unwind_cache_add_checked(cache, entry);
	if (kind != UNWIND_TEXT_FIXED)
		return;

	if (!entry->end && search->nr_spans)
		keep_path(cache, &entry->rule);

	/* With these, a search from nearby ends at its first call or switch. */
	if (search->switch_pc) {
		waypoint = *entry;
		waypoint.pc = search->switch_pc;
		unwind_cache_add(cache, &waypoint, true);
	}
	if (search->lemma_pc) {
		waypoint.pc = search->lemma_pc;
		waypoint.key = 0;
		waypoint.tag = cache->tag;
		waypoint.plain = unwind_rule_is_fast(search->isa, &search->lemma);
		waypoint.rule = search->lemma;
		unwind_cache_add(cache, &waypoint, false);
	}
	unwind_cache_add(cache, entry, entry->tag == cache->tag);
}

/* Whether the failure in @entry, if it has one, no longer describes its frame. */
static bool is_outdated(struct unwind_search *search, enum unwind_text_kind kind,
			const struct unwind_entry *entry)
{
	struct unwind_text *text = &search->text;
	struct unwind_walk *walk = search->walk;
	unsigned long callee;

	/* The stack that it was found on may have been unreadable, or corrupt. */
	if (unwind_call_pushes(walk->isa) && unwind_entry_has_refused(entry) &&
	    unwind_pushed_holds_now(search, &entry->rule))
		return true;

	if (entry->end == UNWIND_END_NO_TEXT &&
	    unwind_text_fills_hole(text, entry->pc, entry->holes))
		return true;

	/* It vouches for a return address, but its hash may leave out the call. */
	return kind == UNWIND_TEXT_MUTABLE && !walk->frame.interrupted &&
	       entry->end && entry->end != UNWIND_END_CHECK &&
	       !walk->isa->follows_call(walk->isa, text, entry->pc, &callee);
}

/**
 * unwind_learn - get the entry for a frame that has no final one
 * @walk: the walk, at that frame
 * @cache: its cache
 * @has_record: a frame record will do, if no return is near
 * @budget: the work that the walk has left; reduced by what this takes
 *
 * Return: the entry, valid until the next call.
 */
const struct unwind_entry *unwind_learn(struct unwind_walk *walk,
					struct unwind_rule_cache *cache,
					bool has_record, unsigned int *budget)
{
	struct unwind_search *search = &cache->search;
	unsigned int tag = cache->tag | walk->frame.interrupted;
	unsigned long pc = walk->frame.pc;
	const struct unwind_entry *entry;
	enum unwind_text_kind kind;
	u8 last_chance = 0;

	unwind_text_init(&search->text, &walk->reader);
	search->text.max_work = *budget + MISS_WORK;
	kind = unwind_text_kind(&walk->reader, pc);
	entry = kind == UNWIND_TEXT_MUTABLE ?
		unwind_cache_find_checked(cache, pc, tag) :
		unwind_cache_find(cache, pc, tag);

	search->isa = walk->isa;
	search->walk = walk;
	if (entry && is_outdated(search, kind, entry))
		entry = NULL;

	if (!entry || entry->site & CACHE_RESUME) {
		search->budget = *budget;
		search->has_record = has_record;
		search->live_ra = live_ra(walk);
		/* What it learns from other entries would go unchecked. */
		search->cache = kind == UNWIND_TEXT_FIXED ? cache : NULL;
		search->nr_spans = 0;
		search->switch_pc = 0;
		search->lemma_pc = 0;
		search->method = entry ? entry->site & ~CACHE_RESUME :
					 UNWIND_BY_RETURN;

		/* One that cannot be finished must not take all of every budget. */
		if (entry && *budget > unwind_budget(walk->isa) / 2)
			last_chance = entry->site;

		cache->scratch.pc = pc;
		cache->scratch.key = 0;
		cache->scratch.tag = tag;
		cache->scratch.end = examine(walk, search, kind, entry ? &entry->rule : NULL,
					     &cache->scratch);
		if (last_chance && cache->scratch.site == last_chance)
			cache->scratch.site++;
		entry = &cache->scratch;
		keep(cache, kind, entry);
		walk->misses++;
	}

	*budget -= min(*budget, search->text.work + MISS_WORK);
	return entry;
}
