// SPDX-License-Identifier: GPL-2.0
/*
 * What perf's core and the kernel do around a walk. The learner runs before the next
 * sample, has all the code in memory, and always gets to finish the sample's chain.
 */
#include <elf.h>
#include <err.h>
#include <linux/perf_event.h>
#include <string.h>

#include "../engine.h"
#include "replay.h"

struct unwind_reader replay_memory;
struct replay_totals replay_totals;
unsigned int replay_budget;
static struct unwind_walk walk;

/* Return: the length of the chain in @ips, of which the sample has made @nr entries. */
static unsigned int learn(u64 *ips, unsigned int nr, unsigned int room, struct pt_regs *regs,
			  const struct unwind_walk_ops *ops)
{
	static struct unwind_walk learner;
	static u64 learnt[MAX_ENTRIES];
	unsigned int nr_learnt;

	learner.reader = replay_memory;
	engine_prepare(&learner, UNWIND_LEARN);
	if (walk.nr_hot)
		learner.hot_pcs[learner.nr_hot++] = walk.hot_pcs[0];
	if (walk.unfinished) {
		nr_learnt = unwind_sample(&learner, learnt, room, regs, ops, true);
		if (nr_learnt >= nr || learner.end == UNWIND_END_COMPLETE) {
			nr = nr_learnt;
			memcpy(ips, learnt, nr * sizeof(*ips));
			walk.end = learner.end;
		}
	} else {
		unwind_sample_begin(&learner, regs, ops);
	}
	replay_totals.learner_work += UNWIND_LEARN_BUDGET - learner.budget;
	replay_totals.learner_walks += walk.unfinished;

	/* The floods have their own limit. This only counts their work. */
	learner.budget = ~0U;
	unwind_flood_hot(&learner, &engine_flood);
	replay_totals.flood_work += ~0U - learner.budget;
	replay_totals.floods += learner.nr_hot;
	return nr;
}

void unwind_code_perf_user(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs,
			   const struct unwind_walk_ops *ops)
{
	/* The kernel's part of a sample takes from the budget, but is not recorded. */
	unsigned int budget = replay_budget ?: UNWIND_IRQ_BUDGET;
	unsigned int nr, room = ctx->max_stack - ctx->nr;
	u64 *ips = &ctx->entry->ip[ctx->entry->nr];

	if (ctx->nr >= ctx->max_stack)
		return;
	walk.reader = replay_memory;
	engine_prepare(&walk, UNWIND_LOOK_AHEAD);
	walk.budget = budget;
	nr = unwind_sample(&walk, ips, room, regs, ops, true);

	replay_totals.misses += walk.misses;
	replay_totals.work += budget - walk.budget;
	replay_totals.out_of_budget += walk.end == UNWIND_END_BUDGET;
	if (walk.unfinished || walk.nr_hot)
		nr = learn(ips, nr, room, regs, ops);
	ctx->entry->nr += nr;
	ctx->nr += nr;
}

static replay_port *port_for(const struct program *program)
{
	switch (program->machine) {
	case EM_386:
	case EM_X86_64:
		return replay_x86;
	case EM_MIPS:
		return replay_mips;
	case EM_PPC:
	case EM_PPC64:
		return replay_powerpc;
	case EM_CSKY:
		return replay_csky;
	default:
		errx(2, "no decoder for ELF machine %u", program->machine);
	}
}

static void use_memory(struct space *space, const struct sample *sample, bool big_endian)
{
	struct unwind_region stack = sample->stack;

	replay_memory = (struct unwind_reader){
		.regions = space->regions,
		.nr_regions = space->nr_regions,
		.big_endian = big_endian,
		.user = true,
	};
	/* The stack may be executable. */
	space->regions[0].size = 0;
	stack.kind = unwind_text_kind(&replay_memory, stack.start);
	space->regions[0] = stack;
	unwind_mappings_forget(&replay_memory.mappings);
}

/* The kernel's frames stay as they were recorded. */
static void keep_kernel_part(struct perf_callchain_entry_ctx *ctx, const struct sample *sample)
{
	struct perf_callchain_entry *chain = ctx->entry;

	for (chain->nr = 0; chain->nr < sample->chain.nr && ctx->nr < ctx->max_stack; chain->nr++) {
		u64 entry = sample->chain.ip[chain->nr];

		if (entry == PERF_CONTEXT_USER || (entry >= PERF_CONTEXT_MAX && ctx->contexts))
			break;
		chain->ip[chain->nr] = entry;
		if (entry >= PERF_CONTEXT_MAX)
			ctx->contexts++;
		else
			ctx->nr++;
	}
}

/*
 * execve() and exit() drop the memory before perf reports either. The only signs are
 * that the stack has gone, and that the kernel did not even store the pc.
 */
static bool has_lost_memory(const struct sample *sample)
{
	const struct perf_callchain_entry *chain = &sample->chain;

	return sample->in_kernel && !sample->stack.size && chain->nr &&
	       chain->ip[chain->nr - 1] == PERF_CONTEXT_USER;
}

/* Its caller is on another stack, such as a goroutine's. */
static bool ends_at_switch(const struct perf_callchain_entry *chain)
{
	struct unwind_text text;

	unwind_text_init(&text, &walk.reader);
	return walk.isa->switches_stack &&
	       walk.isa->switches_stack(walk.isa, &text, chain->ip[chain->nr - 1]);
}

bool replay_sample(const struct sample *sample, bool big_endian, unsigned int max_frames,
		   struct perf_callchain_entry *chain)
{
	struct perf_callchain_entry_ctx ctx = { chain, max_frames };
	struct space *space = space_of(sample->pid);

	keep_kernel_part(&ctx, sample);
	chain->ip[chain->nr++] = PERF_CONTEXT_USER;
	ctx.contexts++;

	use_memory(space, sample, big_endian);
	/* Late in execve(), the registers are still those of the old program. */
	space->in_exec &= sample->in_kernel &&
			  !unwind_text_kind(&replay_memory, sample->regs[LIVE_PC]);
	if (space->in_exec || has_lost_memory(sample))
		return true;
	if (!space->program.machine)
		errx(2, "no file of process %u is found; give -r", sample->pid);
	walk.end = UNWIND_END_NONE;
	port_for(&space->program)(&ctx, sample, space);
	/* A search that cannot try its rule on the stack ends in other ways. */
	return walk.end != UNWIND_END_NO_STACK && !sample->fills_dump && sample->stack.size &&
	       !ends_at_switch(chain);
}
