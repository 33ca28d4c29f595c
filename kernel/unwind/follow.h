/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding the rule for an address by following the code.
 */
#ifndef _KERNEL_UNWIND_FOLLOW_H
#define _KERNEL_UNWIND_FOLLOW_H

#include <linux/unwind_walk.h>

#include "table.h"
#include "track.h"

#define FOLLOW_MAX_FORKS	96
#define FOLLOW_VISITED_BITS	9
#define FOLLOW_MAX_SPANS	24

/* The ways to a rule, in the order in which they are tried. */
enum unwind_method {
	UNWIND_BY_RETURN,	/* forward to a return */
	UNWIND_BY_ENTRY,	/* from the entry of the function last called */
	UNWIND_BY_SWITCH,	/* forward, and on past indirect jumps */
	UNWIND_BY_PROLOGUE,	/* from the nearest prologue before */
	UNWIND_NR_METHODS
};

/* Code on a path, all through which the frame is the same. */
struct follow_span {
	unsigned long start;
	u32 end;	/* the low bits */
	/* Those of unwind_track.frame_regs that are not as at the start. */
	u32 changed;
};

/* What a path has passed, other than changes to registers. */
struct follow_path {
	/* The highest sp at a call, or VALUE_UNKNOWN before the first. */
	u32 call_sp;
	/* Entries in unwind_search.spans; the last is still growing. */
	u32 span_end;
	u32 span_changed;
	u8 nr_spans;
	/* It has passed a store of the return address register. */
	bool saved_ra;
	bool past_indirect;
	/* The rest is for pushed_follow.c. */
	u8 flags;
	/* Entries in pushed_state.calls, and the last one made at call_sp. */
	u8 nr_calls : 4;
	u8 top_call : 4;
	/* What sp is at least, at the end of a block. */
	u32 floor;
};

struct follow_fork {
	unsigned long pc;
	struct track_mark mark;
	struct follow_path path;
};

#define PUSHED_MAX_CALLS	8
#define PUSHED_MAX_DEAD_ENDS	4

struct pushed_call {
	unsigned long ra;
	unsigned long callee;
	/* The path takes it that the callee pops a word. */
	bool pops;
};

/* More working memory, where a call pushes the return address. */
struct pushed_state {
	/* The first calls on the path, and its last. */
	struct pushed_call calls[PUSHED_MAX_CALLS];
	/* Return addresses of calls that were found not to return. */
	unsigned long dead_ends[PUSHED_MAX_DEAD_ENDS];
	/* What the caller called, by the last rule that was confirmed; or 0. */
	unsigned long callee;
	/* Where the return address is thought to be. */
	unsigned long slot;
	/* The highest address that a replay came to, short of its goal. */
	unsigned long nearest;
	/* The first rule that the live frame did not confirm. */
	struct unwind_rule refused;
	u8 nr_dead_ends;
	u8 seen;
	bool body_is_final;
};

/**
 * struct unwind_search - the input, output and working memory of a search
 * @isa: the instruction set
 * @text: the code; its work counts instructions followed too
 * @budget: the search stops when the work of @text gets here
 * @live_ra: for an interrupted frame, its return address register or 0
 * @walk: a walk that is at this frame, to try rules on; optional with a link register
 * @has_record: that frame has a record, so only a near return is looked for
 * @mapping: that of the address. If it has a table, the search ends at rules in that.
 * @method: the last method tried
 * @trace: optional; called for each instruction that is followed
 * @context: for @trace
 * @nr_spans: entries in @spans
 * @spans: code that was passed on the way to the rule
 * @switch_pc: if not 0, an indirect jump for which it holds too
 * @lemma_pc: if not 0, a return address whose rule was found on the way
 * @lemma: that rule
 * @left_object: it followed code that is not an object's, outside @mapping
 * @reads: the code that it read, if @text notes that
 * @found: for the caller, to hold the result
 * @dropped: for the caller; a bit for the hash of each pc whose rule this walk could not keep
 * @is_kept: for the caller; the next walk will find the same in a table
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
	enum unwind_method method;
	void (*trace)(void *context, unsigned long pc,
		      const struct unwind_insn *insn);
	void *context;
	unsigned int nr_spans;
	struct follow_span spans[FOLLOW_MAX_SPANS];
	unsigned long switch_pc;
	unsigned long lemma_pc;
	struct unwind_rule lemma;
	bool left_object;
	struct unwind_reads reads;
	struct unwind_entry found;
	u32 dropped;
	bool is_kept;

	/* private: */
	/* The first call and indirect jump that a forward pass came to. */
	unsigned long first_call;
	unsigned long first_indirect;
	/* Set by a replay: the rule at the first call that it passed. */
	bool has_body;
	struct unwind_rule body;
	/* The frame's registers that had changed at switch_pc. */
	u32 switch_changed;
	bool use_lines;
	const struct unwind_rule *known;

	struct pushed_state pushed;
	struct follow_path path;
	struct unwind_insn insn;
	unsigned int nr_forks;
	unsigned int nr_calls;
	u8 epoch;
	struct unwind_track track;
	struct follow_fork forks[FOLLOW_MAX_FORKS];
	u32 visited[1 << FOLLOW_VISITED_BITS];
};

/* Forward: go on at the instruction after an indirect jump. */
#define FOLLOW_PAST_INDIRECT	0x01
/* The frame is interrupted, rather than at a return address. */
#define FOLLOW_INTERRUPTED	0x02
/* Replay: give up a path that comes to a call. */
#define FOLLOW_NO_CALLS		0x04
/* Replay: the goal is the end of an indirect jump. */
#define FOLLOW_TO_SWITCH	0x08
/* Replay: the rule at the first call is good enough if the goal is far. */
#define FOLLOW_BODY_WILL_DO	0x10
/* Forward: take a branch that skips ahead, before going straight on. */
#define FOLLOW_SKIP_AHEAD	0x80

/**
 * struct follow_plan - one pass over the code
 * @start: where it begins
 * @goal: 0 to look for a return and get the rule for @start; or the address to
 *	get to, and get the rule for, from a @start that has no frame yet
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

/* The registers that @rule reads. */
static inline u32 unwind_rule_inputs(const struct unwind_rule *rule)
{
	return unwind_loc_input(rule->cfa.from) | unwind_loc_input(rule->ra.from) |
	       unwind_loc_input(rule->fp[0].from) | unwind_loc_input(rule->fp[1].from);
}

enum unwind_end unwind_follow(struct unwind_search *search,
			      const struct follow_plan *plan,
			      struct unwind_rule *rule);
enum unwind_end unwind_find_linked_rule(struct unwind_search *search,
					unsigned long pc, bool interrupted,
					struct unwind_rule *rule);
enum unwind_end unwind_find_pushed_rule(struct unwind_search *search,
					unsigned long pc, bool interrupted,
					struct unwind_rule *rule);
enum unwind_end unwind_fetch(struct unwind_walk *walk, struct unwind_loc loc,
			     unsigned long cfa, unsigned long *slot,
			     unsigned long *value);

/* A kernel has the methods for one kind of call; the host has both. */
#ifdef __KERNEL__
#define unwind_call_pushes(isa)	IS_ENABLED(CONFIG_UNWIND_CODE_PUSHED)
#elif defined(CONFIG_UNWIND_CODE_PUSHED)
#define unwind_call_pushes(isa)	((isa)->ra == UNWIND_REG_NONE)
#else
#define unwind_call_pushes(isa)	false
#endif

/**
 * unwind_find_rule - work out how to get from an address to its caller
 * @search: set up as its description says
 * @pc: the address
 * @interrupted: @pc is any instruction, rather than a return address
 * @rule: the result
 *
 * Return: %UNWIND_END_NONE with a rule, or why there is none.
 */
static inline enum unwind_end unwind_find_rule(struct unwind_search *search,
					       unsigned long pc, bool interrupted,
					       struct unwind_rule *rule)
{
	if (unwind_call_pushes(search->isa))
		return unwind_find_pushed_rule(search, pc, interrupted, rule);
	return unwind_find_linked_rule(search, pc, interrupted, rule);
}

#endif /* _KERNEL_UNWIND_FOLLOW_H */
