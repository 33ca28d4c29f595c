// SPDX-License-Identifier: GPL-2.0
/*
 * The walk: apply one rule after another, and check what each gives.
 *
 * Where the code gives no answer, it goes on by frame records. It ends by
 * construction, since every step adds to the chain, and decoding has a fixed budget.
 */
#include <linux/minmax.h>

#include "cache.h"
#include "record.h"

/* What a walk gets, however much of the budget an earlier one has used. */
#define MIN_BUDGET		48
#define FAST_FRAMES_PER_WORK	4
/* A frame that the fast path fails on may be in a page that faults on each read. */
#define FAULT_WORK		8U
#define MAX_STACK_SWITCHES	16

/*
 * The stock walker is quick on code that keeps frame records, so a walk must not be
 * slow on it. Once this much work is spent, such frames are left by their records.
 */
#define RECORD_PATIENCE		192
/* Past this depth, a run of so many records is followed with no check for gaps. */
#define DEEP_FRAMES		64
#define DEEP_RECORDS		8

struct walk_state {
	struct unwind_walk *walk;
	struct unwind_rule_cache *cache;
	/* Entries in the chain. */
	unsigned int nr;
	unsigned int budget;
	unsigned int switches;
	/* Work that has gone on frames that the cache did not have. */
	unsigned int learnt;
	/* The stack is deep, and has shown its run of records. */
	bool deep;
	/* The number of entries when the last step by a sound record was made, or 0. */
	unsigned int record_nr;
	/* Whether @record is the sound one of the frame that is being examined. */
	bool has_record;
	struct unwind_record record;
	/* For a frame whose code is not read. */
	struct unwind_entry unread;
};

static __always_inline bool read_slot(struct unwind_walk *walk,
				      unsigned long addr, unsigned long *value)
{
	const struct unwind_isa *isa = walk->isa;

	if (!unwind_read_word(&walk->reader, addr, isa->word_size, value))
		return false;
	*value &= isa->addr_mask;
	return true;
}

/* Get a value from where @loc says; @slot is set to its address, or to 0. */
enum unwind_end unwind_fetch(struct unwind_walk *walk, struct unwind_loc loc,
			     unsigned long cfa, unsigned long *slot,
			     unsigned long *value)
{
	unsigned int reg = loc.from & ~UNWIND_FROM_SLOT;
	unsigned long base = cfa;

	*slot = 0;
	if (loc.from != UNWIND_FROM_CFA_SLOT) {
		if (reg >= UNWIND_NR_REGS || !(walk->frame.known & 1U << reg))
			return UNWIND_END_NO_RULE;
		base = walk->frame.regs[reg];
		if (loc.from == reg) {
			*value = base & walk->isa->addr_mask;
			return UNWIND_END_NONE;
		}
	}

	*slot = base + loc.slot * UNWIND_SLOT_UNIT;
	return read_slot(walk, *slot, value) ? UNWIND_END_NONE :
					       UNWIND_END_NO_STACK;
}

/* The same, with no call for a value that is in a register. */
static __always_inline enum unwind_end fetch(struct unwind_walk *walk, struct unwind_loc loc,
					     unsigned long cfa, unsigned long *slot,
					     unsigned long *value)
{
	if (loc.from >= UNWIND_NR_REGS || !(walk->frame.known & 1U << loc.from))
		return unwind_fetch(walk, loc, cfa, slot, value);
	*slot = 0;
	*value = walk->frame.regs[loc.from] & walk->isa->addr_mask;
	return UNWIND_END_NONE;
}

static enum unwind_end switch_stack(struct walk_state *state)
{
	return state->switches++ < MAX_STACK_SWITCHES ? UNWIND_END_NONE :
							UNWIND_END_BUDGET;
}

static enum unwind_end check_cfa(struct walk_state *state,
				 const struct unwind_rule *rule,
				 unsigned long cfa)
{
	struct unwind_walk *walk = state->walk;
	unsigned long sp = walk->frame.regs[walk->isa->sp];

	if (cfa % UNWIND_SLOT_UNIT)
		return UNWIND_END_CHECK;
	if (cfa > sp)
		return UNWIND_END_NONE;
	if (cfa == sp && (walk->frame.interrupted || rule->ra.from < UNWIND_NR_REGS))
		return UNWIND_END_NONE;
	/* Where the caller has the slot, a call can do without a frame. */
	if ((cfa == sp && walk->isa->call_rule) ||
	    unwind_on_other_stack(&walk->reader, sp, cfa))
		return switch_stack(state);
	return UNWIND_END_CHECK;
}

static enum unwind_end apply(struct walk_state *state,
			     const struct unwind_rule *rule)
{
	struct unwind_walk *walk = state->walk;
	const struct unwind_isa *isa = walk->isa;
	struct unwind_frame *frame = &walk->frame;
	unsigned long cfa, ra, slot, fp[UNWIND_NR_FP] = {};
	u32 known = 1U << isa->sp;
	enum unwind_end end;
	int i;

	end = fetch(walk, rule->cfa, 0, &slot, &cfa);
	if (end)
		return end;
	/* A back chain ends with a null link. */
	if (!cfa && slot)
		return UNWIND_END_COMPLETE;

	cfa = (cfa + rule->cfa_offset) & isa->addr_mask;
	end = check_cfa(state, rule, cfa) ?:
	      fetch(walk, rule->ra, cfa, &frame->pc_slot, &ra);
	if (end) {
		if (end == UNWIND_END_NO_RULE && rule->ra.from < UNWIND_NR_REGS)
			walk->spare_budget = state->budget;
		return end;
	}

	for (i = 0; i < UNWIND_NR_FP && isa->fp[i] != UNWIND_REG_NONE; i++)
		if (!fetch(walk, rule->fp[i], cfa, &slot, &fp[i]))
			known |= 1U << isa->fp[i];
	while (i--)
		frame->regs[isa->fp[i]] = fp[i];

	frame->pc = ra;
	frame->regs[isa->sp] = cfa;
	frame->known = known;
	frame->interrupted = false;
	return UNWIND_END_NONE;
}

/* A short cut for apply(), where a leaf has saved nothing. Most samples start in one. */
static __always_inline bool leave_leaf(struct unwind_walk *walk, const struct unwind_rule *rule)
{
	const struct unwind_isa *isa = walk->isa;
	struct unwind_frame *frame = &walk->frame;
	unsigned long sp = frame->regs[isa->sp];
	unsigned long cfa = (sp + rule->cfa_offset) & isa->addr_mask;

	if (unwind_call_pushes(isa) || rule->ra.from != isa->ra || rule->cfa.from != isa->sp ||
	    rule->fp[0].from != isa->fp[0] || rule->fp[1].from != isa->fp[1] ||
	    !(frame->known & 1U << isa->ra) || cfa < sp || cfa % UNWIND_SLOT_UNIT)
		return false;

	frame->pc = frame->regs[isa->ra] & isa->addr_mask;
	frame->pc_slot = 0;
	frame->regs[isa->sp] = cfa;
	frame->known &= 1U << isa->sp | unwind_loc_input(isa->fp[0]) | unwind_loc_input(isa->fp[1]);
	frame->interrupted = false;
	return true;
}

static enum unwind_end cross(struct walk_state *state, unsigned int site)
{
	struct unwind_walk *walk = state->walk;
	unsigned long sp = walk->frame.regs[walk->isa->sp];
	enum unwind_end end = walk->ops->cross(walk, site);

	walk->frame.pc_slot = 0;
	if (end)
		return end;
	/* A program can write its signal frames, and so forge a context marker. */
	if (!unwind_may_report(&walk->reader, walk->frame.pc))
		return UNWIND_END_CHECK;
	walk->frame.detached = false;
	if (unwind_has_records(walk->isa))
		unwind_record_restart(walk);
	if (walk->frame.regs[walk->isa->sp] > sp)
		return UNWIND_END_NONE;
	return switch_stack(state);
}

/* Return: true, with state->record set, if the frame leads to a sound record. */
static bool find_record(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;

	if (!state->has_record)
		state->has_record = unwind_has_records(walk->isa) &&
				    unwind_record_of_frame(walk, &state->record) &&
				    unwind_record_is_sound(walk, &state->record, state->nr);
	return state->has_record;
}

static enum unwind_end step_by_record(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;
	bool moves_down = state->record.addr < walk->frame.regs[walk->isa->sp];

	unwind_record_step(walk, &state->record);
	walk->record_steps++;
	return moves_down ? switch_stack(state) : UNWIND_END_NONE;
}

/*
 * A single record is no evidence for an address. But where the code has been read in
 * vain, it is worth a try: the call before that address must then vouch for it.
 */
static bool has_single_record(struct walk_state *state, enum unwind_end end)
{
	struct unwind_walk *walk = state->walk;

	return unwind_call_pushes(walk->isa) &&
	       (end == UNWIND_END_NO_RULE || end == UNWIND_END_NO_TEXT) &&
	       unwind_record_of_frame(walk, &state->record) &&
	       state->record.addr >= walk->frame.regs[walk->isa->sp];
}

static void note_hurry(struct walk_state *state, unsigned int nr)
{
	if (!state->walk->hurried_from)
		state->walk->hurried_from = nr;
}

/* Leave a frame that is in the chain, and that its code does not lead out of, for @end. */
static noinline enum unwind_end fall_back(struct walk_state *state, enum unwind_end end)
{
	struct unwind_walk *walk = state->walk;
	struct unwind_rule rule;

	if (end == UNWIND_END_BUDGET) {
		if (!find_record(state))
			return end;
		note_hurry(state, state->nr);
	}

	if (walk->frame.interrupted && !walk->frame.detached && walk->ops->fallback &&
	    walk->ops->fallback(walk, &rule))
		return apply(state, &rule);
	if (!unwind_has_records(walk->isa))
		return end;

	if (walk->frame.interrupted &&
	    unwind_step_by_link(walk, find_record(state) ? &state->record : NULL)) {
		state->record_nr = state->has_record ? state->nr : 0;
		return UNWIND_END_NONE;
	}
	if (find_record(state)) {
		state->record_nr = state->nr;
		return step_by_record(state);
	}
	return has_single_record(state, end) ? step_by_record(state) : end;
}

/* Leave a frame that has no rule of its own. */
static __always_inline enum unwind_end step_special(struct walk_state *state,
						    const struct unwind_entry *entry)
{
	if (entry->site == UNWIND_SITE_OUTERMOST)
		return UNWIND_END_COMPLETE;
	if (entry->site >= UNWIND_SITE_ARCH && !(entry->site & CACHE_RESUME))
		return cross(state, entry->site);
	/* Past the budget every read fails, which proves nothing about the code. */
	return fall_back(state, state->budget ? entry->end : UNWIND_END_BUDGET);
}

/* How much of a frame's code to read. */
enum effort { READ_NONE, READ_AHEAD, READ_ALL };

static bool is_generated(struct unwind_walk *walk, unsigned long pc)
{
	return unwind_text_kind(&walk->reader, pc) == UNWIND_TEXT_MUTABLE;
}

static enum effort choose_effort(struct walk_state *state)
{
	bool impatient = state->learnt >= RECORD_PATIENCE;
	struct unwind_walk *walk = state->walk;
	bool generated, own;

	if (!unwind_has_records(walk->isa))
		return READ_ALL;
	if (!state->budget || walk->frame.detached)
		return READ_NONE;

	if (impatient && state->nr >= DEEP_FRAMES && !walk->frame.interrupted &&
	    find_record(state)) {
		state->deep = state->deep ||
			      unwind_record_starts_run(walk, &state->record, DEEP_RECORDS);
		if (state->deep)
			goto hurry;
	}
	if (!unwind_call_pushes(walk->isa) || !find_record(state))
		return READ_ALL;

	/* Generated code is dear to read, as few of its rules can be kept. */
	generated = is_generated(walk, walk->frame.pc);
	if (generated && !walk->frame.interrupted && is_generated(walk, state->record.ra))
		return READ_NONE;
	own = unwind_record_is_own(walk, &state->record);
	if (generated && own)
		return READ_NONE;
	if (!generated && !own)
		return unwind_record_is_only_way(walk) ? READ_NONE : READ_ALL;
	if (!impatient)
		return READ_AHEAD;
hurry:
	note_hurry(state, state->nr);
	return READ_NONE;
}

/* What can be told of a frame without its code. No call vouches for its pc. */
static noinline const struct unwind_entry *classify_unread(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;
	struct unwind_entry *entry = &state->unread;
	struct unwind_text text __uninitialized;

	entry->key = 0;
	if (walk->ops->classify && !(walk->frame.detached && walk->frame.interrupted)) {
		unwind_text_init(&text, &walk->reader);
		text.max_work = 0;
		text.work = 1;
		entry->site = walk->ops->classify(walk, &text, walk->frame.pc,
						  walk->frame.interrupted);
	}
	if (!entry->site)
		entry->end = UNWIND_END_CHECK;
	return entry;
}

/* Get the best entry there is for the frame, for which the cache has @entry or NULL. */
static const struct unwind_entry *examine(struct walk_state *state,
					  const struct unwind_entry *entry)
{
	unsigned int before = state->budget;
	enum effort effort;

	if (entry && !(entry->site & CACHE_RESUME) && entry->end != UNWIND_END_NO_TEXT &&
	    !unwind_entry_has_refused(entry))
		return entry;
	effort = choose_effort(state);
	if (effort == READ_NONE)
		return entry ?: classify_unread(state);

	entry = unwind_learn(state->walk, state->cache, effort == READ_AHEAD, &state->budget);
	state->learnt += before - state->budget;
	return entry;
}

/* Whether frame records vouch for a return address that no call is seen to. */
static bool records_vouch(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;

	if (!unwind_has_records(walk->isa))
		return false;
	if (state->nr && state->record_nr == state->nr)
		return true;
	if (unwind_text_kind(&walk->reader, walk->frame.pc) == UNWIND_TEXT_NONE ||
	    !(unwind_record_holds(walk, walk->frame.pc_slot, state->nr) || find_record(state)))
		return false;
	if (!state->budget)
		note_hurry(state, state->nr);
	return true;
}

static __always_inline const struct unwind_entry *find_entry(struct walk_state *state)
{
	const struct unwind_frame *frame = &state->walk->frame;

	if (unlikely(!state->cache || frame->detached))
		return NULL;
	return unwind_cache_find(state->cache, frame->pc, state->cache->tag | frame->interrupted);
}

/*
 * The entry for a frame that is not a plain hit, or NULL with walk->end set if
 * its pc must stay out of the chain.
 */
static noinline const struct unwind_entry *
find_special(struct walk_state *state, const struct unwind_entry *entry)
{
	struct unwind_walk *walk = state->walk;
	struct unwind_frame *frame = &walk->frame;
	bool revealed = false;

	for (;;) {
		if (!frame->pc && !frame->interrupted) {
			walk->end = UNWIND_END_COMPLETE;
			return NULL;
		}

		entry = examine(state, entry);
		if (entry->site != UNWIND_SITE_HIDDEN)
			break;

		frame->pc = walk->ops->reveal(walk, frame->pc_slot);
		frame->interrupted = false;
		if (!frame->pc || (revealed && !state->budget)) {
			walk->end = frame->pc ? UNWIND_END_BUDGET :
						UNWIND_END_CHECK;
			return NULL;
		}
		revealed = true;
		state->budget -= !!state->budget;
		entry = find_entry(state);
	}

	/* An interrupted pc is a fact, even if there is no code there. */
	if (entry->end == UNWIND_END_CHECK && !frame->interrupted && !records_vouch(state)) {
		walk->end = state->budget ? UNWIND_END_CHECK : UNWIND_END_BUDGET;
		return NULL;
	}
	return entry;
}

/* Pass this frame and those after it, for as long as they are the usual kind. */
static __always_inline unsigned int run_fast(struct walk_state *state,
					     const struct unwind_rule *rule,
					     u64 *ips, unsigned int max)
{
	struct unwind_walk *walk = state->walk;
	unsigned int nr;

	if (!unwind_use_stack(&walk->reader, walk->frame.regs[walk->isa->sp]))
		return 0;
	if (!unwind_has_records(walk->isa))
		max = min(max, state->budget * FAST_FRAMES_PER_WORK + 1);
	nr = unwind_has_back_chain(walk->isa) ?
	     unwind_run_chain(walk, state->cache, ips, max) :
	     unwind_run_plain(walk, state->cache, rule, ips, max);
	state->budget -= min(state->budget, nr ? nr / FAST_FRAMES_PER_WORK : FAULT_WORK);
	return nr;
}

static __always_inline void start_walk(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;

	if (unlikely(walk->isa->second_try))
		state->budget = min(state->budget, walk->spare_budget);
	/* Use the owner plus one as the key: that cannot be another mm_struct. */
	if (unlikely(walk->isa->cached_apart))
		walk->reader.space.owner++;
	if (likely(state->cache))
		unwind_cache_enter(state->cache, &walk->reader);
	else
		state->budget = 0;

	walk->spare_budget = 0;
	walk->cursor = NULL;
	walk->graph_index = 0;
	walk->misses = 0;
	walk->record_steps = 0;
	walk->hurried_from = 0;
	walk->frame.pc_slot = 0;
	unwind_record_restart(walk);
}

/**
 * unwind_walk_run - walk a stack
 * @walk: the walk, with its reader and its first frame set up
 * @cache: a cache that no other walk is using; or NULL, if the ABI has frame records,
 *	to go by those alone
 * @ips: where the addresses go, innermost first
 * @max: room in @ips
 *
 * Context: Any, including NMI.
 * Return: the number of addresses. &unwind_walk.end tells why there are no more.
 */
unsigned int unwind_walk_run(struct unwind_walk *walk,
			     struct unwind_rule_cache *cache, u64 *ips,
			     unsigned int max)
{
	unsigned int budget = unwind_budget(walk->isa);
	struct unwind_frame *frame = &walk->frame;
	struct walk_state state __uninitialized;
	enum unwind_end end = UNWIND_END_NONE;
	const struct unwind_entry *entry;

	state.walk = walk;
	state.cache = cache;
	state.budget = budget - walk->work;
	state.nr = 0;
	state.switches = 0;
	state.learnt = 0;
	state.deep = false;
	state.record_nr = 0;
	start_walk(&state);

	while (!end) {
		const struct unwind_rule *rule = NULL;
		unsigned int passed = 0;
		bool fast;

		if (state.nr == max || (!state.budget && !unwind_has_records(walk->isa))) {
			end = state.nr == max ? UNWIND_END_FULL : UNWIND_END_BUDGET;
			break;
		}
		if (unwind_has_back_chain(walk->isa) && !frame->pc && !frame->interrupted) {
			end = UNWIND_END_COMPLETE;
			break;
		}
		state.has_record = false;
		if (unlikely(state.deep) && state.record_nr == state.nr) {
			passed = unwind_record_run(walk, ips + state.nr, max - state.nr - 1);
			walk->record_steps += passed;
			state.record_nr = state.nr += passed;
			passed = 0;
		}

		entry = find_entry(&state);
		if (!entry && frame->interrupted && cache && !frame->detached)
			rule = unwind_cache_find_line(cache, frame->pc);

		if (rule) {
			fast = unwind_rule_is_fast(walk->isa, rule);
		} else {
			/* An unfinished search has an end, too. */
			if (!entry || entry->end || entry->site == UNWIND_SITE_HIDDEN) {
				entry = find_special(&state, entry);
				if (!entry) {
					end = walk->end;
					break;
				}
			}
			if (entry->site || entry->end) {
				bool on_trust = state.nr && !frame->interrupted &&
						entry->site >= UNWIND_SITE_ARCH;

				ips[state.nr++] = frame->pc;
				end = step_special(&state, entry);
				/*
				 * A signal trampoline follows no call, so it was taken on
				 * condition that a signal frame follows. None does.
				 */
				if (on_trust && end == UNWIND_END_CHECK)
					state.nr--;
				if (entry != &state.unread)
					state.budget -= !!state.budget;
				continue;
			}
			rule = &entry->rule;
			fast = entry->plain;
		}

		state.budget -= !!state.budget;
		if (fast)
			passed = run_fast(&state, rule, ips + state.nr, max - state.nr);
		state.nr += passed;
		if (!passed) {
			ips[state.nr++] = frame->pc;
			if (!leave_leaf(walk, rule))
				end = apply(&state, rule);
			if (end > UNWIND_END_FULL && end != UNWIND_END_BUDGET &&
			    unwind_has_records(walk->isa))
				end = fall_back(&state, end);
		}
	}

	walk->end = end;
	walk->work = min(budget - state.budget, budget - MIN_BUDGET);
	return state.nr;
}
