// SPDX-License-Identifier: GPL-2.0
/*
 * The slow path of a walk: search for a rule that the tables lack, and cache
 * it.
 */
#include <linux/minmax.h>

#include "fast.h"
#include "learn.h"
#include "policy.h"
#include "sample.h"

/* The fixed cost of a table miss, before any code is followed. */
#define MISS_WORK	6
/* The cost of caching a rule for one more range of code. */
#define RANGE_WORK	1
/* The most code that one search caches its rule for. */
#define MAX_KEPT_BYTES	4096
/*
 * An object is divided into parts of HEAT_BYTES. The "heat" of a part is the
 * work that searches there have taken. At FLOOD_HEAT, the learner is asked to
 * find the rule for a whole function; see flood.c. A counter in
 * &unwind_rules.heat holds part * FLOOD_HEAT + heat, and the two highest values
 * of heat are markers.
 */
#define HEAT_BYTES	SZ_1K
#define FLOOD_HEAT	256U
#define HEAT_GIVEN_UP	(FLOOD_HEAT - 1)
#define HEAT_BARREN	(FLOOD_HEAT - 2)
/*
 * A search that fails after BARREN_WORK marks its part as "barren". In such a
 * part, a sample gets only BARREN_BUDGET for an interrupted frame.
 */
#define BARREN_WORK	512
#define BARREN_BUDGET	64
/* A search that is this short would be no quicker after a flood, so it adds no heat. */
#define MIN_HEAT	8

static unsigned long live_ra(const struct unwind_walk *walk)
{
	const struct unwind_frame *frame = &walk->frame;
	unsigned int reg = walk->isa->ra;

	if (!frame->interrupted || reg == UNWIND_REG_NONE ||
	    !(frame->known & 1U << reg))
		return 0;
	return frame->regs[reg];
}

/*
 * Has a runtime switched stacks just before the frame's pc? Then the caller is
 * not above sp. Stale data there could still confirm an sp-based rule, which
 * would be cached for every process.
 *
 * Skip the test if the first method found a return, unless that path may have
 * run on after a call that never returns.
 */
static bool is_on_new_stack(struct unwind_search *search, enum unwind_end end,
			    const struct unwind_rule *rule)
{
	const struct unwind_frame *frame = &search->walk->frame;
	const struct unwind_isa *isa = search->isa;

	if (!isa->switches_stack || end == UNWIND_END_BUDGET || (!end && rule->cfa.from != isa->sp))
		return false;
	if (!end && !search->method && (frame->interrupted || !unwind_call_pushes(isa)))
		return false;
	return isa->switches_stack(isa, &search->text, frame->pc);
}

/* Return: the heat counter for @pc. @part is set to the number of the part that holds @pc. */
static u32 *heat_slot(const struct unwind_mapping *mapping, unsigned long pc, u32 *part)
{
	*part = unwind_offset(mapping, pc) / HEAT_BYTES;
	return &mapping->table->heat[hash_32(*part, TABLE_HEAT_BITS)];
}

static bool is_barren(const struct unwind_mapping *mapping, unsigned long pc)
{
	u32 part, *slot = heat_slot(mapping, pc, &part);

	return READ_ONCE(*slot) == part * FLOOD_HEAT + HEAT_BARREN;
}

/*
 * A failure is cached only for the pc that it happened at. In unrolled assembly
 * each sample has a new pc, so the long search would be repeated until the
 * program starves. Mark the whole part instead. Finding a rule there clears the
 * mark.
 */
static void note_barren(struct unwind_walk *walk)
{
	const struct unwind_mapping *mapping = &walk->search->mapping;
	u32 part, *slot;

	if (!mapping->table || is_barren(mapping, walk->frame.pc))
		return;
	slot = heat_slot(mapping, walk->frame.pc, &part);
	WRITE_ONCE(*slot, part * FLOOD_HEAT + HEAT_BARREN);
	walk->nr_kept++;
}

/* The frame needs special handling, so do not cache its rule for other code on the path. */
static enum unwind_end mark_special_site(struct unwind_search *search, struct unwind_entry *entry,
					 enum unwind_site site)
{
	entry->site = site;
	search->nr_spans = 0;
	search->switch_pc = 0;
	search->lemma_pc = 0;
	return UNWIND_END_NONE;
}

static enum unwind_end search_frame(struct unwind_walk *walk, struct unwind_entry *entry)
{
	struct unwind_search *search = walk->search;
	const struct unwind_isa *isa = walk->isa;
	bool interrupted = walk->frame.interrupted;
	unsigned long pc = walk->frame.pc, callee;
	enum unwind_end end;

	if (walk->ops->classify) {
		entry->site = walk->ops->classify(walk, &search->text, pc, interrupted);
		if (entry->site != UNWIND_SITE_CODE)
			return UNWIND_END_NONE;
	}

	if (search->mapping.kind == UNWIND_TEXT_NONE)
		return UNWIND_END_CHECK;
	if (!interrupted && !isa->follows_call(isa, &search->text, pc, &callee))
		return UNWIND_END_CHECK;

	/*
	 * This is a thread's first frame, and the data above its stack could
	 * confirm any rule. Do not search. Do not cache the failure either:
	 * another task may reach this pc with a real caller.
	 */
	if (unwind_is_thread_start(walk)) {
		search->text.fleeting = true;
		entry->rule.cfa.from = UNWIND_FROM_NOWHERE;
		return UNWIND_END_NO_RULE;
	}

	/* Allow one instruction, which is enough to find a cached range that covers the pc. */
	if (walk->mode == UNWIND_LOOK_UP)
		search->budget = min(search->budget, search->text.work + 1);
	else if (walk->mode != UNWIND_LEARN && interrupted && search->mapping.table &&
		 is_barren(&search->mapping, pc))
		search->budget = min(search->budget, search->text.work + BARREN_BUDGET);
	end = unwind_find_rule(search, pc, interrupted, &entry->rule);
	if (is_on_new_stack(search, end, &entry->rule)) {
		entry->rule.cfa.from = UNWIND_FROM_NOWHERE;
		end = UNWIND_END_NO_RULE;
		if (unwind_is_compiled(search->mapping.kind))
			return mark_special_site(search, entry, UNWIND_SITE_NEW_STACK);
	} else if (end) {
		entry->rule = search->refused;
	} else if (search->resumes) {
		return mark_special_site(search, entry, UNWIND_SITE_INJECTED);
	}
	entry->plain = !end && unwind_rule_is_fast(isa, &entry->rule);
	return end;
}

/*
 * Cache the rule for the code that the search passed, wherever the registers
 * that the rule reads are unchanged. Later samples may fall there, and later
 * searches can end there.
 *
 * Stop at the first save, restore or change of sp. After a save, this path has
 * a register in two places, while another path to the same code may have it in
 * one.
 */
static void keep_path(struct unwind_walk *walk, const struct unwind_rule *rule)
{
	struct unwind_search *search = walk->search;
	const struct follow_span *span = search->spans;
	unsigned int len, room = MAX_KEPT_BYTES;
	u32 inputs = unwind_rule_inputs(rule);

	if (inputs & ~search->span_regs)
		return;

	for (; span < search->spans + search->nr_spans && room; span++) {
		if (span->changed & 1U << search->isa->sp)
			break;
		if (span->changed & inputs)
			continue;
		len = min(room, span->end - (u32)span->start);
		search->text.work += RANGE_WORK + len / LINE_GRAINS;
		if (!unwind_table_add_range(walk->store, &search->mapping, span->start, len, rule))
			break;
		room -= len;
	}
}

/* Return: false if sp has risen to @top_sp, above a slot of @rule, so the frame has been popped. */
static bool slots_are_live(const struct unwind_rule *rule, s32 top_sp)
{
	int i, lowest = rule->ra.slot;

	for (i = 0; i < UNWIND_NR_FP; i++)
		lowest = min_t(int, lowest, rule->fp[i].slot);
	return rule->cfa_offset + lowest * UNWIND_SLOT_UNIT >= top_sp * UNWIND_SLOT_UNIT;
}

/*
 * Cache rules for the calls that a long path has passed. They are in the same
 * frame as @first, so only the offset from sp differs, by any arguments pushed.
 */
static void keep_waypoints(struct unwind_walk *walk, const struct unwind_entry *first)
{
	struct unwind_search *search = walk->search;
	const struct follow_waypoint *point = search->waypoints;
	const struct unwind_rule *rule = &first->rule;
	u8 fp_inputs = (rule->fp[0].slot ? 0 : 1) | (rule->fp[1].slot ? 0 : 2);
	struct unwind_entry entry = *first;

	if (rule->cfa.from != search->isa->sp)
		return;
	for (; point < search->waypoints + search->nr_waypoints; point++) {
		if (point->changed_fp & fp_inputs || !slots_are_live(rule, point->top_sp))
			return;
		entry.rule.cfa_offset = rule->cfa_offset - point->sp;
		entry.plain = unwind_rule_is_fast(search->isa, &entry.rule);
		search->text.work += RANGE_WORK;
		unwind_table_set(walk->store, &search->mapping, walk->frame.pc + point->from_start,
				 false, &entry);
	}
}

/*
 * Flooding a function costs as much as several searches, and most functions of
 * a large program are sampled only once. So ask for a flood only when searches
 * in this part of the code have already cost about as much.
 */
static void note_heat(struct unwind_walk *walk)
{
	u32 part, *slot = heat_slot(&walk->search->mapping, walk->frame.pc, &part);
	u32 work = walk->search->text.work, heat = READ_ONCE(*slot);

	if (work < MIN_HEAT || heat == part * FLOOD_HEAT + HEAT_GIVEN_UP)
		return;
	if (heat / FLOOD_HEAT == part)
		work += heat % FLOOD_HEAT;
	/* A sample hands only one address to the learner. */
	if (work >= FLOOD_HEAT &&
	    walk->nr_hot < (walk->mode == UNWIND_LEARN ? UNWIND_MAX_HOT : 1)) {
		walk->hot_pcs[walk->nr_hot++] = walk->frame.pc;
		work = 0;
	}
	WRITE_ONCE(*slot, part * FLOOD_HEAT + min(work, HEAT_BARREN - 1));
}

/* A flood from @pc found nothing, as is common in assembly. Do not flood this part again. */
void unwind_give_up_flooding(const struct unwind_mapping *mapping, unsigned long pc)
{
	u32 part, *slot = heat_slot(mapping, pc, &part);

	WRITE_ONCE(*slot, part * FLOOD_HEAT + HEAT_GIVEN_UP);
}

static enum unwind_kept keep_shared(struct unwind_walk *walk, const struct unwind_entry *entry)
{
	struct unwind_search *search = walk->search;
	const struct unwind_mapping *mapping = &search->mapping;
	struct unwind_entry at_call = {};

	/* The search followed changeable code, which may differ in other users of this table. */
	if (search->left_object)
		return UNWIND_NOT_WORTH_KEEPING;
	if (!mapping->table || !unwind_mapping_is_current(&walk->reader, mapping, walk->frame.pc) ||
	    !unwind_table_set(walk->store, mapping, walk->frame.pc, walk->frame.interrupted, entry))
		return UNWIND_NOT_KEPT;

	if (!entry->end && !entry->site)
		note_heat(walk);
	if (!entry->end && search->nr_spans)
		keep_path(walk, &entry->rule);
	if (!entry->end && search->nr_waypoints && entry->plain)
		keep_waypoints(walk, entry);

	/* Also cache the first indirect jump and call, so that nearby searches end there. */
	if (search->switch_pc && (search->switch_pc != walk->frame.pc || !walk->frame.interrupted))
		unwind_table_set(walk->store, mapping, search->switch_pc, true, entry);
	if (search->lemma_pc) {
		at_call.rule = search->lemma;
		at_call.plain = unwind_rule_is_fast(search->isa, &search->lemma);
		unwind_table_set(walk->store, mapping, search->lemma_pc, false, &at_call);
	}
	return UNWIND_KEPT;
}

static enum unwind_kept keep_entry(struct unwind_walk *walk, const struct unwind_entry *entry)
{
	struct unwind_search *search = walk->search;
	struct unwind_text *text = &search->text;
	u32 pc_bit = 1U << hash_32(walk->frame.pc, 5);
	enum unwind_kept kept;

	if (entry->end == UNWIND_END_BUDGET)
		return UNWIND_NOT_KEPT;
	if (search->mapping.kind == UNWIND_TEXT_NONE)
		return UNWIND_NOT_WORTH_KEEPING;

	/* Do not cache a failure with a temporary cause: a missing page, or a breakpoint. */
	if (entry->end && text->absent) {
		walk->absent = walk->absent ?: text->absent;
		return UNWIND_NOT_KEPT;
	}
	if (entry->end && (text->fleeting || (text->missed && entry->end != UNWIND_END_NO_TEXT)))
		return UNWIND_NOT_WORTH_KEEPING;

	if (search->mapping.kind == UNWIND_TEXT_FIXED)
		return keep_shared(walk, entry);

	/*
	 * A search depends on the live frame. If an inner frame at this pc
	 * could not be cached, do not cache an outer one: the next walk would
	 * apply that result to the inner frame, and give a different chain for
	 * the same stack.
	 */
	if (search->dropped & pc_bit)
		return UNWIND_NOT_WORTH_KEEPING;
	kept = unwind_keep_checked(walk, entry);
	if (kept != UNWIND_KEPT && !entry->site)
		search->dropped |= pc_bit;
	return kept;
}

/* Whether @entry was right for the stack that it was found on, but is not for this one. */
static bool is_outdated(struct unwind_walk *walk, const struct unwind_entry *entry)
{
	const struct unwind_policy *policy = unwind_policy(walk->isa);
	struct unwind_search *search = walk->search;

	if (!policy->holds_now)
		return false;
	/* That stack may have been unreadable, or corrupt. */
	if (entry->end)
		return unwind_entry_has_refused(entry) && policy->holds_now(search, &entry->rule);
	/*
	 * A call in the caller confirmed the rule. The hash does not cover that
	 * call, which may have been replaced, so test the rule again.
	 */
	return search->mapping.kind != UNWIND_TEXT_FIXED && !entry->site &&
	       !policy->still_holds(search, &entry->rule);
}

/* unwind_store_tend() may replace tables, so drop the walk's pointers to them. */
static void tend_and_forget_tables(struct unwind_walk *walk)
{
	unwind_store_tend(walk->store);
	unwind_mappings_forget(&walk->reader.mappings);
}

/**
 * unwind_open_table - find or create the table for an address, before a search
 * @walk: the walk
 * @pc: the address
 *
 * Context: Under RCU. Any, including NMI; task context for %UNWIND_LEARN.
 * Return: true if &unwind_search.mapping, which is set to that of @pc, has a
 * table.
 */
bool unwind_open_table(struct unwind_walk *walk, unsigned long pc)
{
	struct unwind_mapping *mapping;

	if (walk->mode == UNWIND_LEARN && READ_ONCE(walk->store->needs_tending))
		tend_and_forget_tables(walk);

	mapping = unwind_mapping_at(&walk->reader, pc);
	if (mapping->kind == UNWIND_TEXT_FIXED && !mapping->table) {
		struct unwind_table_id id = { mapping->object, walk->isa, walk->user };

		mapping->table = unwind_store_get(walk->store, &id, sizeof(struct unwind_slot));
	}
	walk->search->mapping = *mapping;
	return mapping->table;
}

static void note_unfinished(struct unwind_walk *walk, const struct unwind_entry *entry)
{
	const struct unwind_mapping *mapping = &walk->search->mapping;

	if (entry->end == UNWIND_END_BUDGET && !walk->wanted.pc)
		walk->wanted = (struct unwind_wanted) {
			walk->frame.pc, live_ra(walk), walk->frame.interrupted,
			mapping->table && !is_barren(mapping, walk->frame.pc)
		};
	walk->unfinished = true;
}

/* Has the search failed in a way that neither another stack nor more work would cure? */
static bool is_final_failure(const struct unwind_walk *walk, const struct unwind_entry *entry,
			     enum unwind_kept kept)
{
	if (entry->end == UNWIND_END_BUDGET)
		return walk->mode == UNWIND_LEARN;
	return entry->end && kept == UNWIND_KEPT && !unwind_entry_has_refused(entry);
}

static const struct unwind_entry *search_and_keep(struct unwind_walk *walk, bool has_record,
						  bool has_rule)
{
	struct unwind_search *search = walk->search;
	struct unwind_entry *entry = &search->found;
	struct unwind_text *text = &search->text;
	enum unwind_kept kept;

	if (walk->mode == UNWIND_LOOK_AHEAD && !walk->misses && !unwind_may_look_ahead(walk))
		walk->mode = UNWIND_LOOK_UP;
	search->budget = walk->budget;
	search->has_record = has_record;
	search->live_ra = live_ra(walk);
	search->nr_spans = 0;
	search->nr_waypoints = 0;
	search->switch_pc = 0;
	search->lemma_pc = 0;
	search->left_object = false;
	if (search->mapping.kind != UNWIND_TEXT_FIXED)
		unwind_text_note_reads(text, &search->reads);

	entry->site = UNWIND_SITE_CODE;
	entry->plain = false;
	entry->end = search_frame(walk, entry);
	/* Once the budget is spent every read fails, so the failure says nothing about the code. */
	if (entry->end && entry->end != UNWIND_END_CHECK && text->work > search->budget)
		entry->end = UNWIND_END_BUDGET;
	/*
	 * Unless the page at the pc is itself missing, as when it is being
	 * faulted in. More budget would not help, and UNWIND_END_NO_TEXT lets
	 * the walk use its fallback.
	 */
	if (entry->end == UNWIND_END_BUDGET && walk->frame.interrupted &&
	    text->absent - walk->frame.pc < UNWIND_TEXT_WINDOW)
		entry->end = UNWIND_END_NO_TEXT;
	text->reads = NULL;

	if (!walk->misses)
		search->dropped = 0;
	/* The table's rule may be right for an inner frame with this pc, so leave it there. */
	kept = has_rule && entry->end != UNWIND_END_BUDGET ? UNWIND_NOT_WORTH_KEEPING :
							     keep_entry(walk, entry);
	if (kept == UNWIND_NOT_KEPT)
		note_unfinished(walk, entry);
	if (walk->frame.interrupted && text->work > BARREN_WORK &&
	    is_final_failure(walk, entry, kept))
		note_barren(walk);
	/* Samples can fail at any number of new pcs, so such a failure is not progress. */
	walk->nr_kept += kept == UNWIND_KEPT && !(entry->end && walk->frame.interrupted);
	search->is_kept = kept == UNWIND_KEPT;
	walk->misses++;
	return entry;
}

/**
 * unwind_learn - get the entry for a frame whose table has no usable one
 * @walk: the walk, at that frame. The work done is taken from its budget.
 * @entry: what the table of the frame's object has for it, or NULL
 * @has_record: the frame has a frame record, so look only for a nearby return
 *
 * Context: Under RCU. Any, including NMI; task context for %UNWIND_LEARN.
 * Return: the entry, valid until the next call.
 */
const struct unwind_entry *unwind_learn(struct unwind_walk *walk, const struct unwind_entry *entry,
					bool has_record)
{
	struct unwind_search *search = walk->search;
	struct unwind_text *text = &search->text;

	unwind_open_table(walk, walk->frame.pc);
	unwind_text_init(text, &walk->reader);
	text->max_work = walk->budget + MISS_WORK;
	text->max_total = text->max_work;
	search->isa = walk->isa;
	search->walk = walk;
	search->is_kept = true;

	if (search->mapping.kind > UNWIND_TEXT_FIXED)
		entry = unwind_find_checked(walk);
	if (!entry || is_outdated(walk, entry))
		entry = search_and_keep(walk, has_record, entry && !entry->end);

	unwind_spend(walk, text->work + text->toll + MISS_WORK);
	return entry;
}

/*
 * Repeat the search that a sample could not finish. The sample's stack is gone.
 *
 * Context: Task context, under RCU.
 */
void unwind_learn_wanted(struct unwind_walk *walk, const struct unwind_wanted *wanted)
{
	walk->frame.pc = wanted->pc;
	walk->frame.interrupted = wanted->interrupted;
	walk->frame.known = 0;
	walk->frame.in_saved = 0;
	walk->search->hashed_pc = 0;
	if (wanted->ra)
		unwind_frame_set(&walk->frame, walk->isa->ra, wanted->ra);
	if (!unwind_open_table(walk, wanted->pc) ||
	    !unwind_find_entry(&walk->search->mapping, wanted->pc, wanted->interrupted))
		unwind_learn(walk, NULL, false);
}
