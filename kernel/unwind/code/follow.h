/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding the rule for an address by following the code.
 *
 * A "search" tries several methods, each of which makes one or more "passes". A
 * pass explores paths depth first. A "forward" pass goes from the address to a
 * return, and gives the rule for its start. A "replay" goes from a function's
 * entry to the address, and gives the rule for its end.
 */
#ifndef _KERNEL_UNWIND_FOLLOW_H
#define _KERNEL_UNWIND_FOLLOW_H

#include <unwind_walk.h>

#ifdef CONFIG_UNWIND_CODE_PUSHED
#include <asm/unwind_policy.h>
#endif

#include "table.h"
#include "track.h"

#define FOLLOW_MAX_FORKS	96
#define FOLLOW_VISITED_BITS	9
#define FOLLOW_MAX_SPANS	32
#define FOLLOW_MAX_WAYPOINTS	255

/* A range of code on a path, throughout which the same frame registers have changed. */
struct follow_span {
	unsigned long start;
	u32 end;	/* low 32 bits only */
	/* The registers in unwind_track.watched that differ from the start of the path. */
	u32 changed;
};

/* The state of a path, other than its registers. It is saved at each fork. */
struct follow_path {
	/* The highest sp at a call, or VALUE_UNKNOWN before the first. */
	u32 call_sp;
	/* The last of the nr_spans in unwind_search.spans is still growing, and is here. */
	u32 span_end;
	u32 span_changed;
	u8 nr_spans;
	/* It has passed a store of the return address register. */
	bool saved_ra;
	bool past_indirect;
	/* For FOLLOW_FAR: entries in unwind_search.waypoints, and the next one's top_sp. */
	u8 nr_waypoints;
	s8 top_sp;
	/* The rest is used only by x86's policy. */
	u8 flags;
	/* Entries in pushed_state.calls, and the last one made at call_sp. */
	u8 nr_calls : 4;
	u8 top_call : 4;
	/* A lower bound for sp at the end of a block. */
	u32 floor;
};

struct follow_fork {
	unsigned long pc;
	u32 sp;
	struct track_mark mark;
	struct follow_path path;
};

/* A return address on a long path. It gets a rule too, so that later searches can end there. */
struct follow_waypoint {
	s32 from_start;
	/* How far sp is above where it was at the start. */
	s16 sp;
	/* The highest that sp has been so far, in units of UNWIND_SLOT_UNIT. */
	s8 top_sp;
	/* A bit for each of &unwind_isa.fp that has changed since the start. */
	u8 changed_fp;
};

/**
 * struct linked_survey - the state of a pass that tests whether a register is a
 * frame pointer
 * @reg: the register
 * @sp: sp at the function's first call
 * @base: @reg there; or %VALUE_UNKNOWN if it changes, or does not point at the frame
 */
struct linked_survey {
	u8 reg;
	u32 sp;
	u32 base;
};

/**
 * struct unwind_search - the input, output and working memory of a search
 * @isa: the instruction set
 * @text: the code. Its work also counts the instructions that are followed.
 * @budget: the search stops when the work of @text reaches this
 * @live_ra: for an interrupted frame, the value of its link register, or 0
 * @walk: a walk at this frame, to test rules on its stack; may be NULL with a link
 *	register
 * @has_record: the frame has a record to fall back on, so look only for a nearby return
 * @mapping: the mapping of the address. Paths end at any rule in its table.
 * @method: the index of the last method tried
 * @trace: optional; called for each instruction that is followed
 * @context: for @trace
 * @nr_spans: entries in @spans
 * @spans: the code on the path that gave the rule
 * @span_regs: the registers whose changes @spans record
 * @nr_waypoints: the number of valid waypoints, after a %FOLLOW_FAR pass
 * @refused: after a failure, the first rule that the stack did not confirm; if there was
 *	none, its cfa is %UNWIND_FROM_NOWHERE
 * @switch_pc: if not 0, an indirect jump at which the rule also holds
 * @lemma_pc: if not 0, a return address whose rule was found as an intermediate result
 * @lemma: the rule for @lemma_pc
 * @resumes: the rule leads to an interrupted instruction, rather than to a return address
 * @left_object: a path entered code outside @mapping that may change at any time
 * @reads: the code that was read, if @text records that
 * @found: for the caller, to hold the result
 * @dropped: for the caller; a bit for the hash of each pc that this walk could not cache
 * @hashed_pc: for the caller; the last pc in this walk whose code matched a hash, or 0
 * @hashed_sum: that hash
 * @is_kept: for the caller; the result is in a table, where the next walk will find it
 *
 * It must be zeroed before its first use.
 */
struct unwind_search {
	const struct unwind_isa *isa;
	struct unwind_text text;
	unsigned int budget;
	unsigned long live_ra;
	struct unwind_walk *walk;
	bool has_record;
	struct unwind_mapping mapping;
	unsigned int method;
	void (*trace)(void *context, unsigned long pc,
		      const struct unwind_insn *insn);
	void *context;
	unsigned int nr_spans;
	struct follow_span spans[FOLLOW_MAX_SPANS];
	u32 span_regs;
	unsigned int nr_waypoints;
	struct unwind_rule refused;
	unsigned long switch_pc;
	unsigned long lemma_pc;
	struct unwind_rule lemma;
	bool resumes;
	bool left_object;
	struct unwind_reads reads;
	struct unwind_entry found;
	u32 dropped;
	unsigned long hashed_pc;
	u32 hashed_sum;
	bool is_kept;

	/* private: */
	/* The first call and indirect jump that a forward pass came to. */
	unsigned long first_call;
	unsigned long first_indirect;
	bool first_call_saved_ra;
	/* Set by a replay: the rule for the function's body, taken at its first call. */
	bool has_body;
	struct unwind_rule body;
	/* The result relies on that rule, although no path led from there to the pc. */
	bool took_body;
	/* The registers in &unwind_isa.fp that point into the frame at that call. */
	u32 in_frame;
	/* Set by a replay: whether it reached a return, and how many indirect jumps. */
	bool has_return;
	unsigned int nr_indirect;
	/* The frame's registers that had changed at switch_pc. */
	u32 switch_changed;
	bool use_lines;
	/* The rule at which a path last ended. */
	const struct unwind_rule *known;
	/* SEEN_* flags, for the current method. */
	u8 seen;
	/* The first method had more code ahead than it could follow. */
	bool is_long;
	/* A pass gives up when the work reaches this. */
	unsigned int pass_limit;
	/* For FOLLOW_FAR: the work at which a waypoint is due, and the furthest offset reached. */
	unsigned int next_waypoint;
	long furthest;

#ifdef CONFIG_UNWIND_CODE_PUSHED
	struct pushed_state pushed;
#endif
	struct linked_survey survey;
	struct follow_path path;
	struct unwind_insn insn;
	unsigned int nr_forks;
	unsigned int nr_calls;
	u8 epoch;
	struct unwind_track track;
	struct follow_fork forks[FOLLOW_MAX_FORKS];
	u32 visited[1 << FOLLOW_VISITED_BITS];
	struct follow_waypoint waypoints[FOLLOW_MAX_WAYPOINTS];
};

/* Forward: go on at the instruction after an indirect jump. */
#define FOLLOW_PAST_INDIRECT	0x01
/* The frame is interrupted, rather than at a return address. */
#define FOLLOW_INTERRUPTED	0x02
/* Forward: take a branch that skips ahead, before going straight on. */
#define FOLLOW_SKIP_AHEAD	0x04
/*
 * Forward: exceed the plan's max_work for as long as the path gets further from
 * its start. Record waypoints, so that no later search has to go as far.
 */
#define FOLLOW_FAR		0x08
/* This bit and those above it are the policy's. */
#define FOLLOW_POLICY		0x10

/* The work of a FOLLOW_FAR pass that stays near its start, and its limit: some 200 KiB of code. */
#define DEEP_WORK		3072
#define FAR_WORK		24576

/* In &unwind_search.seen, what a pass has come across: */
#define SEEN_INDIRECT		0x01	/* a jump that may be a switch */
#define SEEN_UNFINISHED		0x02	/* more code than it could follow */
#define SEEN_POLICY		0x04	/* and above */

/**
 * struct follow_plan - one pass over the code
 * @start: where it begins
 * @goal: 0 for a forward pass. For a replay, the address to reach and get the rule for;
 *	the function must have no frame yet at @start.
 * @max_work: when to give up
 * @flags: FOLLOW_*
 */
struct follow_plan {
	unsigned long start;
	unsigned long goal;
	unsigned int max_work;
	unsigned int flags;
};

static inline bool call_rule_holds(struct unwind_search *search,
				   unsigned long ra)
{
	const struct unwind_isa *isa = search->isa;

	return isa->call_rule && !isa->breaks_call_rule(isa, &search->text, ra);
}

/* The rule for an address, if the table has an entry with one. */
static inline const struct unwind_rule *unwind_known_rule(const struct unwind_search *search,
							  unsigned long pc, bool interrupted)
{
	const struct unwind_entry *entry;

	if (!search->mapping.table || !unwind_mapping_has(&search->mapping, pc))
		return NULL;
	entry = unwind_find_entry(&search->mapping, pc, interrupted);
	return entry && !entry->site && !entry->end ? &entry->rule : NULL;
}

static inline u32 unwind_loc_input(unsigned int from)
{
	return (u32)(from < UNWIND_FROM_CFA_SLOT) << from % UNWIND_NR_REGS;
}

static inline bool unwind_loc_is_reg(struct unwind_loc loc, u32 regs)
{
	return loc.from < UNWIND_NR_REGS && regs & 1U << loc.from;
}

/* The registers that @rule reads. */
static inline u32 unwind_rule_inputs(const struct unwind_rule *rule)
{
	return unwind_loc_input(rule->cfa.from) | unwind_loc_input(rule->ra.from) |
	       unwind_loc_input(rule->fp[0].from) | unwind_loc_input(rule->fp[1].from);
}

enum unwind_end unwind_follow(struct unwind_search *search,
			      const struct follow_plan *plan,
			      struct unwind_rule *rule);
enum unwind_end unwind_find_rule(struct unwind_search *search, unsigned long pc,
				 bool interrupted, struct unwind_rule *rule);
enum unwind_end unwind_fetch_cfa(struct unwind_walk *walk, const struct unwind_rule *rule,
				 unsigned long *slot, unsigned long *cfa);
enum unwind_end unwind_fetch(struct unwind_walk *walk, struct unwind_loc loc,
			     unsigned long cfa, unsigned long *slot,
			     unsigned long *value);

/* A kernel is built for one kind of call; the host tests handle both. */
#ifdef __KERNEL__
#define unwind_call_pushes(isa)	IS_ENABLED(CONFIG_UNWIND_CODE_PUSHED)
#elif defined(CONFIG_UNWIND_CODE_PUSHED)
#define unwind_call_pushes(isa)	((isa)->ra == UNWIND_REG_NONE)
#else
#define unwind_call_pushes(isa)	false
#endif

#endif /* _KERNEL_UNWIND_FOLLOW_H */
