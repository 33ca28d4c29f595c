// SPDX-License-Identifier: GPL-2.0
/*
 * Flooding: from the rule at one address to the rule for a function's whole
 * body.
 *
 * Nearly all of a function's code leaves its frame unchanged. That code is
 * split into basic blocks, starting from the address. A block has the same rule
 * if
 *
 *  - branches alone lead to it from there, or
 *  - it leads to a block that has the rule, or to a return that gives the same rule.
 *
 * A call may never return, so the code after one must pass the second test. So
 * must the code after a jump, which is where the cases of a switch are, and the
 * address itself if it is a return address. If branches alone lead to a return
 * that gives another rule, the rule was wrong, and nothing is cached.
 */
#include <linux/hash.h>
#include <linux/string.h>

#include "derive.h"
#include "fast.h"
#include "flood.h"
#include "learn.h"
#include "path.h"

#define MAX_WORK		4096
/* The limit for a flood that meets much known code, and so has probably been done before. */
#define MAX_REPEAT_WORK		1024
/* A flood that finds nothing in less work than this, as in a prologue, may be tried again. */
#define FRUITLESS_WORK		64
#define MAX_BLOCK_BYTES		SZ_16K
#define MAX_EPILOGUE_INSNS	48
#define MAX_EPILOGUE_BYTES	(MAX_EPILOGUE_INSNS * 4)
/* Blocks with a cached rule are read too, up to a limit, since new code may lie beyond them. */
#define MIN_KNOWN_BLOCKS	32
#define MAX_PASSES		16

#define BLOCK_HAS_RULE		0x01
#define BLOCK_HAS_OTHER_RULE	0x02
#define BLOCK_REACHED		0x04	/* by branches alone */
#define BLOCK_CALLS		0x08	/* next[0] is where the call returns to */
#define BLOCK_SWITCHES		0x10	/* it ends in an indirect jump */
#define BLOCK_IS_KNOWN		0x20	/* the table had the rule for its start */

#define for_each_block(block, flood) \
	for (block = (flood)->blocks + 1; block <= (flood)->blocks + (flood)->nr_blocks; block++)

/* Return: the number of the block that starts at @pc, which may be new; or 0. */
static unsigned int block_at(struct unwind_flood *flood, const struct unwind_mapping *mapping,
			     unsigned long pc)
{
	u32 start = pc - mapping->start;
	u16 *chain = &flood->hash[hash_32(start, FLOOD_HASH_BITS)];
	unsigned int n;

	if (!unwind_mapping_has(mapping, pc))
		return 0;
	for (n = *chain; n; n = flood->blocks[n].same_hash)
		if (flood->blocks[n].start == start)
			return n;
	if (flood->nr_blocks == FLOOD_MAX_BLOCKS - 1)
		return 0;

	n = ++flood->nr_blocks;
	flood->blocks[n] = (struct flood_block) { .start = start, .same_hash = *chain };
	*chain = n;
	return n;
}

static bool same_loc(struct unwind_loc a, struct unwind_loc b)
{
	return a.from == b.from && a.slot == b.slot;
}

/*
 * A path may have restored a register early, and then join one that has not.
 * Code that needs the saved copy shows that the register cannot be relied on.
 */
static bool needs_saved_copy(struct unwind_loc loc, struct unwind_loc found)
{
	return loc.from < UNWIND_NR_REGS && found.from == UNWIND_FROM_CFA_SLOT;
}

/* Return: BLOCK_HAS_RULE or BLOCK_HAS_OTHER_RULE, or 0 if the two cannot be compared. */
static unsigned int compare_rules(const struct unwind_isa *isa, const struct unwind_rule *rule,
				  const struct unwind_rule *found)
{
	int i;

	/* An epilogue may add the size of the frame, rather than follow the back chain. */
	if (unwind_has_back_chain(isa) && unwind_rule_is_link(isa, rule) &&
	    found->cfa.from == isa->sp) {
		if (!found->cfa_offset)
			return BLOCK_HAS_OTHER_RULE;
	} else if (!same_loc(rule->cfa, found->cfa)) {
		return 0;
	} else if (rule->cfa_offset != found->cfa_offset) {
		return BLOCK_HAS_OTHER_RULE;
	}

	for (i = 0; i < UNWIND_NR_FP; i++)
		if (needs_saved_copy(rule->fp[i], found->fp[i]))
			return BLOCK_HAS_OTHER_RULE;
	for (i = 0; i < UNWIND_NR_FP; i++)
		if (rule->fp[i].from != UNWIND_FROM_NOWHERE && !same_loc(rule->fp[i], found->fp[i]))
			return 0;
	return same_loc(rule->ra, found->ra) ? BLOCK_HAS_RULE : 0;
}

static bool accesses_slot(const struct unwind_rule *rule, struct unwind_loc loc,
			  const struct unwind_op *op)
{
	s32 offset = loc.slot * UNWIND_SLOT_UNIT;

	if (loc.from == UNWIND_FROM_CFA_SLOT)
		return op->base == rule->cfa.from && op->imm == rule->cfa_offset + offset;
	return loc.from == (UNWIND_FROM_SLOT | op->base) && op->imm == offset;
}

/*
 * Does @op change the frame? A save or a restore counts: after it, this path
 * has a register in two places, while another path to the same code may have it
 * in one.
 */
static bool changes_frame(const struct unwind_flood *flood, const struct unwind_isa *isa,
			  const struct unwind_op *op)
{
	const struct unwind_rule *rule = &flood->rule;

	if (flood->inputs & 1U << op->reg)
		return op->kind != UNWIND_OP_STORE || op->reg != isa->sp;
	/* With a back chain, ra is saved and restored by way of another register. */
	if (op->reg == isa->ra && unwind_has_back_chain(isa))
		return true;
	if (op->kind == UNWIND_OP_LOAD || op->kind == UNWIND_OP_STORE)
		return accesses_slot(rule, rule->ra, op) || accesses_slot(rule, rule->fp[0], op) ||
		       accesses_slot(rule, rule->fp[1], op);
	return op->kind == UNWIND_OP_ADD_IMM && !op->imm && flood->inputs & 1U << op->base &&
	       op->base != isa->sp && op->base != rule->cfa.from;
}

static bool keeps_frame(const struct unwind_flood *flood, const struct unwind_search *search,
			bool may_be_prologue)
{
	const struct unwind_insn *insn = &search->insn;
	const struct unwind_op *op;

	for (op = insn->ops; op < insn->ops + insn->nr_ops; op++)
		if (changes_frame(flood, search->isa, op) ||
		    (may_be_prologue && unwind_op_sets_fp(search->isa, op)))
			return false;
	return !(insn->clobbers & flood->inputs) && !(insn->flags & UNWIND_INSN_CALLS_HELPER) &&
	       (insn->flow != UNWIND_FLOW_CALL || !(search->isa->call_clobbers & flood->inputs));
}

/*
 * The rule may say that the return address is still where the call left it.
 * Code that makes another call, or overwrites the link register, has a frame
 * that the rule knows nothing of.
 */
static bool refutes_rule(const struct unwind_rule *rule, const struct unwind_search *search)
{
	const struct unwind_insn *insn = &search->insn;
	const struct unwind_isa *isa = search->isa;
	const struct unwind_op *op;

	if (unwind_call_pushes(isa))
		return rule->cfa.from == isa->sp && rule->cfa_offset == isa->word_size &&
		       insn->flow == UNWIND_FLOW_CALL && !(insn->flags & UNWIND_INSN_CALLS_HELPER);
	if (rule->ra.from != isa->ra)
		return false;
	for (op = insn->ops; op < insn->ops + insn->nr_ops; op++)
		if (op->reg == isa->ra)
			return op->kind != UNWIND_OP_STORE;
	return insn->flow == UNWIND_FLOW_CALL;
}

/* Follow an epilogue from @pc. Return: the address after its return, with @rule set; or 0. */
static unsigned long follow_epilogue(struct unwind_search *search, unsigned long pc,
				     struct unwind_rule *rule)
{
	const struct unwind_insn *insn = &search->insn;
	struct unwind_caller caller;
	unsigned int n;
	u32 ra;

	begin(search, false, false);
	for (n = 0; n < MAX_EPILOGUE_INSNS; n++) {
		pc = skim(search, pc, 0);
		search->text.work++;
		if (!decode(search, pc))
			return 0;
		if (insn->flags & UNWIND_INSN_RESUMES)
			return 0;
		if (insn->flow == UNWIND_FLOW_RETURN || insn->flow == UNWIND_FLOW_COND_RETURN)
			break;
		if (insn->flow > UNWIND_FLOW_JUMP || insn->flags & UNWIND_INSN_OPS_IF_TAKEN ||
		    !execute(search))
			return 0;
		pc = insn->flow == UNWIND_FLOW_JUMP ? insn->target : pc + insn->len;
	}

	if (n == MAX_EPILOGUE_INSNS || !execute_return(search, &ra))
		return 0;
	unwind_caller_at_return(&search->track, ra, insn->reg == UNWIND_REG_NONE, &caller);
	return unwind_rule_for_start(&search->track, &caller, rule) ? pc + insn->len : 0;
}

/* No branch leads to a case of a switch, so try the code after each jump or return. */
static void try_next_case(struct unwind_flood *flood, struct unwind_search *search,
			  unsigned long pc)
{
	if (flood->has_switch)
		block_at(flood, &search->mapping, pc);
}

/* @block ends where the frame changes, at @pc. That may be the start of an epilogue. */
static void end_at_change(struct unwind_flood *flood, struct unwind_search *search,
			  struct flood_block *block, unsigned long pc)
{
	struct unwind_rule rule;
	unsigned long end = follow_epilogue(search, pc, &rule);

	if (!end)
		return;
	/* Functions with different frames may share an epilogue that gets sp from a register. */
	if (unwind_rule_inputs(&rule) & ~search->track.frame_regs)
		block->flags |= BLOCK_HAS_OTHER_RULE;
	else
		block->flags |= compare_rules(search->isa, &flood->rule, &rule);
	if (block->flags & BLOCK_HAS_RULE)
		try_next_case(flood, search, end);
}

/* @block ends with &unwind_search.insn, which is at @pc and does not change the frame. */
static void end_at_transfer(struct unwind_flood *flood, struct unwind_search *search,
			    struct flood_block *block, unsigned long pc)
{
	const struct unwind_mapping *mapping = &search->mapping;
	const struct unwind_isa *isa = search->isa;
	const struct unwind_insn *insn = &search->insn;
	unsigned long next = pc + insn->len;

	switch (insn->flow) {
	case UNWIND_FLOW_CALL:
		block->flags |= BLOCK_CALLS;
		block->next[0] = block_at(flood, mapping, next);
		if (call_rule_holds(search, next))
			block->flags |= compare_rules(isa, &flood->rule, isa->call_rule);
		break;
	case UNWIND_FLOW_BRANCH:
		block->next[1] = block_at(flood, mapping, insn->target);
		fallthrough;
	case UNWIND_FLOW_NEXT:
		block->next[0] = block_at(flood, mapping, next);
		break;
	case UNWIND_FLOW_JUMP:
		block->next[0] = block_at(flood, mapping, insn->target);
		try_next_case(flood, search, next);
		break;
	case UNWIND_FLOW_COND_RETURN:
		block->next[0] = block_at(flood, mapping, next);
		fallthrough;
	case UNWIND_FLOW_RETURN:
		end_at_change(flood, search, block, pc);
		break;
	case UNWIND_FLOW_INDIRECT:
		block->flags |= BLOCK_SWITCHES;
		flood->has_switch = true;
		try_next_case(flood, search, case_after(insn, next));
		break;
	}
}

/* Return: false to skip @block, as the table has another rule for it, or knows enough nearby. */
static bool should_read_block(struct unwind_flood *flood, struct unwind_search *search,
			      struct flood_block *block)
{
	const struct unwind_mapping *mapping = &search->mapping;
	const struct unwind_rule *known = unwind_find_line(mapping, mapping->start + block->start);

	if (!known)
		return true;
	block->flags |= compare_rules(search->isa, &flood->rule, known) | BLOCK_IS_KNOWN;
	if (!(block->flags & BLOCK_HAS_RULE) ||
	    flood->nr_known >= MIN_KNOWN_BLOCKS + (block - flood->blocks) / 4)
		return false;
	flood->nr_known++;
	return true;
}

static unsigned int flood_max_work(const struct unwind_flood *flood)
{
	return flood->nr_known > MIN_KNOWN_BLOCKS ? MAX_REPEAT_WORK : MAX_WORK;
}

static void read_block(struct unwind_flood *flood, struct unwind_search *search,
		       struct flood_block *block)
{
	unsigned long start = search->mapping.start + block->start, pc = start;
	const struct unwind_insn *insn = &search->insn;
	u32 clobbers = 0;

	while (pc - start < MAX_BLOCK_BYTES && search->text.work++ < flood_max_work(flood)) {
		if (search->isa->skim)
			pc = search->isa->skim(&search->text, pc, 0, &clobbers);
		if (clobbers & flood->inputs) {
			end_at_change(flood, search, block, start + block->len);
			return;
		}
		if (!decode(search, pc))
			break;
		if (insn->flow == UNWIND_FLOW_STOP)
			return;

		block->len = pc - start;
		if (refutes_rule(&flood->rule, search)) {
			block->flags |= BLOCK_HAS_OTHER_RULE;
			return;
		}
		if (!keeps_frame(flood, search, block == flood->blocks + 1)) {
			end_at_change(flood, search, block, pc);
			return;
		}
		if (!(insn->flags & UNWIND_INSN_MAY_SPLIT))
			block->len += insn->len;
		if (insn->flow != UNWIND_FLOW_NEXT || insn->flags & UNWIND_INSN_MAY_SPLIT) {
			end_at_transfer(flood, search, block, pc);
			return;
		}
		pc += insn->len;
	}
	/* The block's end was not seen. If it is short, it may be a shared epilogue. */
	if (block->len < MAX_EPILOGUE_BYTES)
		block->len = 0;
}

static unsigned int next_flags(const struct unwind_flood *flood, const struct flood_block *block)
{
	return flood->blocks[block->next[0]].flags | flood->blocks[block->next[1]].flags;
}

/* Give @flag to each block that has a successor with it, unless the block has one of @barred. */
static void spread_back(struct unwind_flood *flood, unsigned int flag, unsigned int barred)
{
	struct flood_block *block;
	bool changed = true;
	unsigned int pass;

	for (pass = 0; changed && pass < MAX_PASSES; pass++) {
		changed = false;
		for (block = flood->blocks + flood->nr_blocks; block > flood->blocks; block--) {
			if (block->flags & (flag | barred) || !(next_flags(flood, block) & flag))
				continue;
			block->flags |= flag;
			changed = true;
		}
	}
}

/* Blocks are numbered in the order that they were found, so one pass reaches nearly all. */
static void spread_forward(struct unwind_flood *flood)
{
	struct flood_block *block, *next;
	int i;

	flood->blocks[1].flags |= BLOCK_REACHED | BLOCK_HAS_RULE;
	for_each_block(block, flood) {
		if (!(block->flags & BLOCK_REACHED) || block->flags & BLOCK_CALLS)
			continue;
		for (i = 0; i < 2 && block->next[i]; i++) {
			next = &flood->blocks[block->next[i]];
			next->flags |= BLOCK_REACHED | BLOCK_HAS_RULE;
		}
	}
}

/*
 * An interpreter ends each case with an indirect jump, so that block has no
 * successor to confirm it. Accept it if a block with the rule leads to it other
 * than by a call.
 */
static void accept_switches(struct unwind_flood *flood)
{
	struct flood_block *block, *next;
	int i;

	for_each_block(block, flood) {
		if (!(block->flags & BLOCK_HAS_RULE) || block->flags & BLOCK_CALLS)
			continue;
		for (i = 0; i < 2; i++) {
			next = &flood->blocks[block->next[i]];
			if (next->flags & BLOCK_SWITCHES)
				next->flags |= BLOCK_HAS_RULE;
		}
	}
}

static bool block_has_rule(const struct flood_block *block)
{
	return (block->flags & (BLOCK_HAS_RULE | BLOCK_HAS_OTHER_RULE)) == BLOCK_HAS_RULE;
}

static void keep_blocks(struct unwind_walk *walk, struct unwind_flood *flood, unsigned long pc)
{
	const struct unwind_mapping *mapping = &walk->search->mapping;
	const struct unwind_mapping read = *mapping;
	struct flood_block *block;

	if (!unwind_mapping_is_current(&walk->reader, &read, pc))
		return;
	for_each_block(block, flood) {
		if (!block_has_rule(block) || !block->len)
			continue;
		if (READ_ONCE(walk->store->needs_tending) &&
		    (!unwind_open_table(walk, pc) || !unwind_same_code(mapping, &read)))
			return;
		unwind_table_add_range(walk->store, mapping, mapping->start + block->start,
				       block->len, &flood->rule);
		walk->nr_kept += !(block->flags & BLOCK_IS_KNOWN);
	}
}

/* Unless the first block @has_run, it is only where a call may return to. */
static void spread_rule(struct unwind_flood *flood, bool has_run)
{
	if (!has_run)
		spread_back(flood, BLOCK_HAS_RULE, BLOCK_HAS_OTHER_RULE);
	if (has_run || flood->blocks[1].flags & BLOCK_HAS_RULE) {
		spread_forward(flood);
		spread_back(flood, BLOCK_HAS_RULE, BLOCK_HAS_OTHER_RULE);
	}
	accept_switches(flood);
}

static bool find_seed_rule(struct unwind_flood *flood, struct unwind_search *search,
			   unsigned long pc)
{
	const struct unwind_rule *rule = unwind_known_rule(search, pc, true) ?:
					 unwind_known_rule(search, pc, false);

	if (!rule)
		return false;
	/* The frame is popped. A tail call may follow, whose other callers have saved nothing. */
	if (rule->cfa.from == search->isa->sp && !rule->cfa_offset &&
	    rule->ra.from == UNWIND_FROM_CFA_SLOT)
		return false;
	flood->rule = *rule;
	flood->inputs = unwind_rule_inputs(rule) | 1U << search->isa->sp;
	unwind_track_init(&search->track, search->isa, true);
	return !(flood->inputs & ~search->track.frame_regs);
}

/**
 * unwind_flood - learn the rule for as much as possible of a function
 * @walk: a walk in %UNWIND_LEARN mode, for its reader, isa and tables
 * @flood: working memory
 * @pc: an address in the function, whose rule is in the tables
 *
 * Context: Task context, under RCU.
 */
void unwind_flood(struct unwind_walk *walk, struct unwind_flood *flood, unsigned long pc)
{
	struct unwind_search *search = walk->search;
	unsigned int nr_kept = walk->nr_kept;
	struct flood_block *block;
	bool has_run;

	search->isa = walk->isa;
	if (!unwind_open_table(walk, pc) || !find_seed_rule(flood, search, pc))
		return;
	has_run = unwind_known_rule(search, pc, true);
	unwind_text_init(&search->text, &walk->reader);
	memset(flood->hash, 0, sizeof(flood->hash));
	flood->blocks[0].flags = 0;
	flood->nr_blocks = 0;
	flood->nr_known = 0;
	flood->has_switch = false;

	block_at(flood, &search->mapping, pc);
	for_each_block(block, flood)
		if (should_read_block(flood, search, block))
			read_block(flood, search, block);
	unwind_spend(walk, search->text.work + search->text.toll);

	spread_back(flood, BLOCK_HAS_OTHER_RULE, BLOCK_CALLS);
	if (!(flood->blocks[1].flags & BLOCK_HAS_OTHER_RULE)) {
		spread_rule(flood, has_run);
		keep_blocks(walk, flood, pc);
	}
	if (has_run && walk->nr_kept == nr_kept && search->mapping.table &&
	    search->text.work > FRUITLESS_WORK)
		unwind_give_up_flooding(&search->mapping, pc);
}
