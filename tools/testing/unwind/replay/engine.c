// SPDX-License-Identifier: GPL-2.0
/*
 * What perf's core and the kernel do around a walk. The learner runs before the next
 * sample, and has all the code in memory.
 */
#include <elf.h>
#include <err.h>
#include <linux/perf_event.h>

#include "../engine.h"
#include "replay.h"

struct unwind_reader replay_memory;
struct replay_totals replay_totals;
unsigned int replay_budget;
static struct unwind_walk walk;

static void learn(unsigned int room, struct pt_regs *regs, const struct unwind_walk_ops *ops)
{
	static struct unwind_walk learner;
	static u64 ips[MAX_ENTRIES];

	learner.reader = replay_memory;
	engine_prepare(&learner, UNWIND_LEARN);
	/* The floods come on top of the walk's budget, which would hide their work. */
	learner.budget *= 1 + UNWIND_MAX_HOT;
	replay_totals.learner_work += learner.budget;
	unwind_sample_learn(&learner, &engine_flood, walk.nr_hot ? walk.hot_pcs[0] : 0, ips,
			    walk.unfinished ? room : 0, regs, ops);
	replay_totals.learner_work -= learner.budget;
	replay_totals.learner_walks += walk.unfinished;
	replay_totals.floods += learner.nr_hot;
}

void unwind_code_perf_user(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs,
			   const struct unwind_walk_ops *ops)
{
	unsigned int nr, budget, room = ctx->max_stack - ctx->nr;

	if (ctx->nr >= ctx->max_stack)
		return;
	walk.reader = replay_memory;
	/* The budget depends on the isa. */
	ops->begin(&walk, regs);
	engine_prepare(&walk, UNWIND_LOOK_AHEAD);
	/* The kernel's part of a sample takes from the budget, but is not recorded. */
	budget = replay_budget ?: walk.budget;
	walk.budget = budget;
	nr = unwind_sample(&walk, &ctx->entry->ip[ctx->entry->nr], room, regs, ops, true);
	ctx->entry->nr += nr;
	ctx->nr += nr;

	replay_totals.misses += walk.misses;
	replay_totals.work += budget - walk.budget;
	replay_totals.out_of_budget += walk.end == UNWIND_END_BUDGET;
	if (walk.unfinished || walk.nr_hot)
		learn(room, regs, ops);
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
	return walk.end != UNWIND_END_NO_STACK && !sample->fills_dump;
}
