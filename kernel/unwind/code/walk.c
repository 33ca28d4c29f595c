// SPDX-License-Identifier: GPL-2.0
/*
 * The walk: apply one rule after another, and check the result of each.
 *
 * Where the code gives no rule, the walk goes on by frame records. It always
 * ends, since every step adds an entry to the chain and searches have a fixed
 * budget.
 */
#include <linux/minmax.h>

#include "go.h"
#include "policy.h"
#include "sample.h"
#include "walk.h"

/* Costs, in units of a walk's budget. */
#define FAST_FRAMES_PER_WORK	5
#define RECORDS_PER_WORK	8
/* The fast path may have failed on a page where every read faults, so charge for that. */
#define FAULT_WORK		8U
#define LOOKUP_WORK		2
#define MAX_STACK_SWITCHES	16
#define MAX_RECORD_DISTANCE	SZ_64K
/*
 * Once the budget is spent, a walk may take MAX_OVERRUN_STEPS more steps. Each
 * passes one frame, OVERRUN_FRAMES with cached rules, or OVERRUN_RECORDS by
 * records.
 */
#define MAX_OVERRUN_STEPS	16
#define OVERRUN_FRAMES		8
#define OVERRUN_RECORDS		32

static __always_inline bool read_stack_slot(struct unwind_walk *walk,
					    unsigned long addr, unsigned long *value)
{
	const struct unwind_isa *isa = walk->isa;

	if (!unwind_read_word(&walk->reader, addr, isa->word_size, value))
		return false;
	*value &= isa->addr_mask;
	return true;
}

/* Read the value at @loc. @slot is set to its address, or to 0 if it is in a register. */
enum unwind_end unwind_fetch(struct unwind_walk *walk, struct unwind_loc loc,
			     unsigned long cfa, unsigned long *slot,
			     unsigned long *value)
{
	unsigned int reg = loc.from & ~UNWIND_FROM_SLOT;
	unsigned long base = cfa;

	*slot = 0;
	if (loc.from != UNWIND_FROM_CFA_SLOT) {
		if (reg >= UNWIND_NR_REGS || !unwind_frame_get(&walk->frame, reg, &base))
			return UNWIND_END_NO_RULE;
		if (loc.from == reg) {
			*value = base & walk->isa->addr_mask;
			return UNWIND_END_NONE;
		}
	}

	*slot = base + loc.slot * UNWIND_SLOT_UNIT;
	return read_stack_slot(walk, *slot, value) ? UNWIND_END_NONE :
						     UNWIND_END_NO_STACK;
}

/* unwind_fetch(), with the case of a register inline. */
static __always_inline enum unwind_end fetch_loc(struct unwind_walk *walk, struct unwind_loc loc,
						 unsigned long cfa, unsigned long *slot,
						 unsigned long *value)
{
	if (loc.from >= UNWIND_NR_REGS || !(walk->frame.known & 1U << loc.from))
		return unwind_fetch(walk, loc, cfa, slot, value);
	*slot = 0;
	*value = walk->frame.regs[loc.from] & walk->isa->addr_mask;
	return UNWIND_END_NONE;
}

/* Get the caller's sp; @slot is set to where it was read from, or to 0. */
static __always_inline enum unwind_end fetch_cfa(struct unwind_walk *walk,
						 const struct unwind_rule *rule,
						 unsigned long *slot, unsigned long *cfa)
{
	const struct unwind_isa *isa = walk->isa;
	enum unwind_end end = fetch_loc(walk, rule->cfa, 0, slot, cfa);

	if (unwind_call_pushes(isa) &&
	    (end == UNWIND_END_NO_RULE || rule->cfa.from == (UNWIND_FROM_SLOT | isa->sp)))
		end = unwind_policy(isa)->find_old_sp(walk, rule, cfa);
	if (end)
		return end;
	/*
	 * A null link ends a back chain. A runtime may have frames beyond it
	 * that are found through another register, so allow ->retry().
	 */
	if (!*cfa && *slot) {
		walk->lost_register = true;
		return UNWIND_END_COMPLETE;
	}
	*cfa = (*cfa + rule->cfa_offset) & isa->addr_mask;
	return UNWIND_END_NONE;
}

enum unwind_end unwind_fetch_cfa(struct unwind_walk *walk, const struct unwind_rule *rule,
				 unsigned long *slot, unsigned long *cfa)
{
	return fetch_cfa(walk, rule, slot, cfa);
}

static enum unwind_end count_stack_switch(struct walk_state *state)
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
	/*
	 * With a back chain the return address is saved in the caller's frame,
	 * so a caller may have the same sp. Count that as a stack switch, which
	 * bounds any loop.
	 */
	if ((cfa == sp && walk->isa->call_rule) ||
	    unwind_on_other_stack(&walk->reader, sp, cfa))
		return count_stack_switch(state);
	return UNWIND_END_CHECK;
}

static enum unwind_end apply_rule(struct walk_state *state,
				  const struct unwind_rule *rule)
{
	struct unwind_walk *walk = state->walk;
	const struct unwind_isa *isa = walk->isa;
	struct unwind_frame *frame = &walk->frame;
	unsigned long cfa, ra, slot, fp[UNWIND_NR_FP] = {};
	u32 known = 1U << isa->sp;
	enum unwind_end end;
	int i;

	end = fetch_cfa(walk, rule, &slot, &cfa);
	if (end)
		return end;
	end = check_cfa(state, rule, cfa) ?:
	      fetch_loc(walk, rule->ra, cfa, &frame->pc_slot, &ra);
	if (end) {
		if (end == UNWIND_END_NO_RULE && rule->ra.from < UNWIND_NR_REGS)
			walk->lost_register = true;
		return end;
	}

	for (i = 0; i < UNWIND_NR_FP && isa->fp[i] != UNWIND_REG_NONE; i++)
		if (!fetch_loc(walk, rule->fp[i], cfa, &slot, &fp[i]))
			known |= 1U << isa->fp[i];
	while (i--)
		frame->regs[isa->fp[i]] = fp[i];

	frame->pc = ra;
	frame->regs[isa->sp] = cfa;
	frame->known = known;
	frame->interrupted = false;
	return UNWIND_END_NONE;
}

/* A shortcut for apply_rule(), for a leaf that has saved nothing. Most samples start in one. */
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

/* The walk has moved to another stack, whose code may follow other conventions. */
static void enter_other_stack(struct unwind_walk *walk)
{
	const struct unwind_isa *isa = walk->isa;

	if (unwind_has_back_chain(isa) && walk->ops->adapt)
		walk->ops->adapt(walk);
	/* Tables are per isa, so those that the walk has found no longer apply. */
	if (walk->isa != isa)
		unwind_mappings_forget(&walk->reader.mappings);
	if (unwind_has_records(walk->isa))
		unwind_record_restart(walk);
}

static enum unwind_end cross_arch_frame(struct walk_state *state, unsigned int site)
{
	struct unwind_walk *walk = state->walk;
	unsigned long sp = walk->frame.regs[walk->isa->sp];
	enum unwind_end end = walk->ops->cross(walk, site);

	walk->frame.pc_slot = 0;
	if (end)
		return end;
	/*
	 * A program can write to its signal frames. Do not let it put a kernel
	 * address, or a PERF_CONTEXT_* marker, in the chain.
	 */
	if (!unwind_may_report(&walk->reader, walk->frame.pc))
		return UNWIND_END_CHECK;
	walk->frame.detached = false;
	enter_other_stack(walk);
	if (walk->frame.regs[walk->isa->sp] > sp)
		return UNWIND_END_NONE;
	return count_stack_switch(state);
}

static noinline enum unwind_end leave_new_stack(struct walk_state *state)
{
	enum unwind_end end = unwind_go_leave_system_stack(state->walk);

	if (end)
		return end;
	enter_other_stack(state->walk);
	return count_stack_switch(state);
}

/*
 * Leave a function that Go's signal handler has injected a call to. The caller
 * was interrupted at an arbitrary instruction. The handler saved its link
 * register, if there is one, in a small frame just below its sp.
 */
static noinline enum unwind_end leave_injected(struct walk_state *state,
					       const struct unwind_rule *rule)
{
	struct unwind_walk *walk = state->walk;
	const struct unwind_isa *isa = walk->isa;
	enum unwind_end end = apply_rule(state, rule);
	unsigned long link;

	if (end)
		return end;
	if (unwind_text_kind(&walk->reader, walk->frame.pc) == UNWIND_TEXT_NONE)
		return UNWIND_END_CHECK;
	unwind_frame_resume(&walk->frame);
	if (!unwind_call_pushes(isa) &&
	    read_stack_slot(walk, walk->frame.regs[isa->sp] - isa->go_min_frame, &link))
		unwind_frame_set(&walk->frame, isa->ra, link);
	return UNWIND_END_NONE;
}

static enum unwind_end step_by_record(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;
	unsigned long sp = walk->frame.regs[walk->isa->sp];
	bool moves_down = state->record.addr < sp;

	/* Callers may lie in the page that could not be read. Stop, rather than skip them. */
	if (walk->reader.faulted >= sp && walk->reader.faulted < state->record.addr)
		return UNWIND_END_NO_STACK;
	if (state->doubts_failure)
		note_hurry(state);
	unwind_record_step(walk, &state->record);
	walk->record_steps++;
	return moves_down ? count_stack_switch(state) : UNWIND_END_NONE;
}

/*
 * A record with no neighbour is not evidence by itself. But if the code has
 * given no rule, try it: the next step accepts its return address only if that
 * follows a call.
 */
static bool has_single_record(struct walk_state *state, enum unwind_end end)
{
	struct unwind_walk *walk = state->walk;

	return unwind_call_pushes(walk->isa) &&
	       (end == UNWIND_END_NO_RULE || end == UNWIND_END_NO_TEXT) &&
	       unwind_record_of_frame(walk, &state->record) &&
	       state->record.addr >= walk->frame.regs[walk->isa->sp];
}

/*
 * Generated code may take too long to read in every sample, and the learner
 * then backs off. So a return address in it may use ->fallback() even when the
 * budget has run out.
 */
static bool is_generated_caller(struct unwind_walk *walk)
{
	return !walk->frame.interrupted && unwind_is_generated(walk, walk->frame.pc);
}

/*
 * A record far from sp may be on a goroutine's stack, with the walk on Go's
 * system stack. Stepping by it would skip a caller, so try Go's unwinding
 * first, once a walk.
 */
static bool may_leave_go(struct walk_state *state)
{
	struct unwind_walk *walk = state->walk;

	if (state->has_tried_go || walk->frame.interrupted ||
	    state->record.addr - walk->frame.regs[walk->isa->sp] < MAX_RECORD_DISTANCE)
		return false;
	state->has_tried_go = true;
	return true;
}

/*
 * The frame is already in the chain, but its code gave no caller, for the
 * reason @end. Try the architecture's fallback, the link register and the frame
 * record, in that order.
 */
static noinline enum unwind_end step_by_fallback(struct walk_state *state, enum unwind_end end)
{
	struct unwind_walk *walk = state->walk;
	struct unwind_rule rule;

	if (end == UNWIND_END_BUDGET) {
		if (unwind_has_records(walk->isa) ? !find_record(state) :
						    !is_generated_caller(walk))
			return end;
		note_hurry(state);
		if (state->has_record && may_leave_go(state)) {
			enum unwind_end left = leave_new_stack(state);

			if (left != UNWIND_END_NO_RULE)
				return left;
		}
	}

	if ((walk->frame.interrupted || !unwind_has_records(walk->isa)) && !walk->frame.detached &&
	    walk->ops->fallback && walk->ops->fallback(walk, &rule))
		return apply_rule(state, &rule);
	if (!unwind_has_records(walk->isa))
		return end;
	if (!unwind_has_back_chain(walk->isa) && unwind_is_at_origin(walk))
		return UNWIND_END_COMPLETE;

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

/* Leave a frame that is a special site, or that has no rule. */
static __always_inline enum unwind_end step_special(struct walk_state *state,
						    const struct unwind_entry *entry)
{
	enum unwind_end end;

	if (entry->site == UNWIND_SITE_OUTERMOST)
		return UNWIND_END_COMPLETE;
	if (entry->site == UNWIND_SITE_INJECTED)
		return leave_injected(state, &entry->rule);
	if (entry->site) {
		end = entry->site == UNWIND_SITE_NEW_STACK ? leave_new_stack(state) :
							     cross_arch_frame(state, entry->site);
		return end == UNWIND_END_NO_RULE ? step_by_fallback(state, end) : end;
	}
	/* Once the budget is spent every read fails, so the failure says nothing about the code. */
	return step_by_fallback(state, state->walk->budget ? entry->end : UNWIND_END_BUDGET);
}

/* Charge for one step, and for the mapping lookups since the last. */
static __always_inline void spend_on_frame(struct unwind_walk *walk)
{
	unsigned int lookups = walk->reader.mappings.lookups;

	walk->budget -= !!walk->budget;
	if (lookups) {
		unwind_spend(walk, lookups * LOOKUP_WORK);
		walk->reader.mappings.lookups = 0;
	}
}

/* Unwind this frame and those after it, for as long as the fast path can. */
static __always_inline unsigned int run_fast(struct unwind_walk *walk,
					     const struct unwind_mapping *mapping,
					     const struct unwind_rule *rule,
					     u64 *ips, unsigned int max)
{
	unsigned long sp = walk->frame.regs[walk->isa->sp];
	unsigned int nr;

	if (!unwind_use_stack(&walk->reader, sp) ||
	    (unwind_would_fault(&walk->reader) && walk->isa->word_size != sizeof(long)))
		return 0;
	max = min(max, walk->budget * FAST_FRAMES_PER_WORK + OVERRUN_FRAMES);
	nr = unwind_has_back_chain(walk->isa) ? unwind_run_chain(walk, mapping, ips, max) :
						unwind_run_plain(walk, mapping, rule, ips, max);
	unwind_spend(walk, nr ? nr / FAST_FRAMES_PER_WORK : FAULT_WORK);
	return nr;
}

static noinline void run_by_records(struct walk_state *state, u64 *ips, unsigned int max)
{
	struct unwind_walk *walk = state->walk;
	unsigned int nr;

	nr = unwind_record_run(walk, ips,
			       min(max, walk->budget * RECORDS_PER_WORK + OVERRUN_RECORDS));
	unwind_spend(walk, nr / RECORDS_PER_WORK);
	walk->record_steps += nr;
	state->record_nr = state->nr += nr;
}

/* A frame pointer walker would not stop here, so allow a few steps past the budget. */
static __always_inline bool may_overrun(struct walk_state *state)
{
	return unwind_has_records(state->walk->isa) && state->overrun++ < MAX_OVERRUN_STEPS;
}

static __always_inline void start_walk(struct unwind_walk *walk, struct walk_state *state)
{
	state->walk = walk;
	state->nr = 0;
	state->switches = 0;
	state->overrun = 0;
	state->learnt = 0;
	state->learnt_in_files = 0;
	state->deep = false;
	state->has_tried_go = false;
	state->has_met_runtime = false;
	state->record_nr = 0;

	walk->lost_register = false;
	walk->cursor = NULL;
	walk->graph_index = 0;
	walk->hurried_from = 0;
	walk->last_run.sp = 1;
	walk->frame.pc_slot = 0;
	unwind_record_restart(walk);
}

/**
 * unwind_walk_run - walk a stack
 * @walk: the walk, with its first frame set up, after unwind_walk_prepare()
 * @ips: where the addresses go, innermost first
 * @max: room in @ips
 *
 * Context: Any, including NMI, under RCU. Task context for %UNWIND_LEARN.
 * Return: the number of addresses. &unwind_walk.end tells why there are no more.
 */
unsigned int unwind_walk_run(struct unwind_walk *walk, u64 *ips, unsigned int max)
{
	struct unwind_frame *frame = &walk->frame;
	struct walk_state state __uninitialized;
	enum unwind_end end = UNWIND_END_NONE;

	start_walk(walk, &state);
	while (!end) {
		const struct unwind_entry *entry = NULL;
		const struct unwind_mapping *mapping;
		const struct unwind_rule *rule = NULL;
		unsigned int passed = 0;
		bool fast;

		if (state.nr == max || (!walk->budget && !may_overrun(&state))) {
			end = state.nr == max ? UNWIND_END_FULL : UNWIND_END_BUDGET;
			break;
		}
		if (unwind_has_back_chain(walk->isa) && !frame->pc && !frame->interrupted) {
			end = UNWIND_END_COMPLETE;
			break;
		}
		state.has_record = false;
		state.doubts_failure = false;
		if (unlikely(state.deep) && state.record_nr == state.nr)
			run_by_records(&state, ips + state.nr, max - state.nr - 1);

		mapping = find_table(walk);
		if (likely(mapping)) {
			entry = unwind_find_entry(mapping, frame->pc, frame->interrupted);
			if (!entry && frame->interrupted)
				rule = unwind_find_line(mapping, frame->pc);
		}

		if (rule) {
			fast = unwind_rule_is_fast(walk->isa, rule);
		} else if (entry && entry->plain) {
			rule = &entry->rule;
			fast = true;
		} else {
			if (entry && entry->site == UNWIND_SITE_OUTERMOST) {
				ips[state.nr++] = frame->pc;
				end = UNWIND_END_COMPLETE;
				break;
			}
			if (!entry || entry->end || entry->site == UNWIND_SITE_HIDDEN) {
				entry = unwind_examine(&state, entry);
				if (!entry) {
					end = walk->end;
					break;
				}
				mapping = find_table(walk);
			}
			if (entry->site || entry->end) {
				bool on_trust = state.nr && !frame->interrupted &&
						entry->site >= UNWIND_SITE_ARCH;

				ips[state.nr++] = frame->pc;
				end = step_special(&state, entry);
				/*
				 * A signal trampoline is not preceded by a
				 * call, so this address was accepted on
				 * condition that a valid signal frame follows.
				 * None does: drop the entry.
				 */
				if (on_trust && end == UNWIND_END_CHECK)
					state.nr--;
				if (unwind_has_back_chain(walk->isa))
					end = unwind_follow_runtime(&state, end, ips, max);
				spend_on_frame(walk);
				continue;
			}
			rule = &entry->rule;
			fast = entry->plain && mapping;
		}

		spend_on_frame(walk);
		if (fast)
			passed = run_fast(walk, mapping, rule, ips + state.nr, max - state.nr);
		state.nr += passed;
		if (!passed) {
			ips[state.nr++] = frame->pc;
			if (leave_leaf(walk, rule))
				continue;
			end = apply_rule(&state, rule);
			if (end > UNWIND_END_FULL && end != UNWIND_END_BUDGET &&
			    (unwind_has_back_chain(walk->isa) || unwind_has_records(walk->isa)))
				end = step_by_fallback(&state, end);
			if (unwind_has_back_chain(walk->isa))
				end = unwind_follow_runtime(&state, end, ips, max);
		}
	}

	/*
	 * With no budget left every read fails, so a larger one might get
	 * further. Otherwise, with a back chain, ->retry() might, by tracking
	 * other registers.
	 */
	if (unlikely(end > UNWIND_END_FULL)) {
		if (!walk->budget)
			walk->unfinished = true;
		else if (unwind_has_back_chain(walk->isa))
			walk->lost_register = true;
	}
	walk->end = end;
	return state.nr;
}
