// SPDX-License-Identifier: GPL-2.0
/*
 * What must hold of a walk, whatever it is given. That it reads only through
 * the reader needs no check here: none of its addresses is mapped on the host.
 */
#include <setjmp.h>
#include <string.h>

#include "cache.h"
#include "machine.h"

#define MAX_ENTRIES	32
#define POISON		0xdeadbeefdeadbeefULL
/* A read costs a unit of work, and a miss may overdraw the budget by a few. */
#define SPARE_READS	40
/* Walks in which a stack may be learnt, before the fuzzer moves on. */
#define MAX_WARM_WALKS	3

struct chain {
	u64 ips[MAX_ENTRIES + 1];
	unsigned int nr;
	enum unwind_end end;
};

static struct unwind_rule_cache cache;
static unsigned int budget, followed, text_reads;
static jmp_buf over_budget;
static const char *violation;

static void require(bool condition, const char *property)
{
	if (!condition && !violation)
		violation = property;
}

/* A walk that is over its budget may never end by itself. */
static void count_read(void)
{
	if (++text_reads > budget + SPARE_READS)
		longjmp(over_budget, 1);
}

static void trace(void *context, unsigned long pc, const struct unwind_insn *insn)
{
	bool valid = insn->nr_ops <= UNWIND_MAX_OPS && insn->flow <= UNWIND_FLOW_STOP &&
		     (insn->len || insn->flow == UNWIND_FLOW_STOP) &&
		     (insn->reg < UNWIND_NR_REGS || insn->reg == UNWIND_REG_NONE);
	unsigned int i;

	if (++followed > budget)
		longjmp(over_budget, 1);
	for (i = 0; valid && i < insn->nr_ops; i++)
		valid = insn->ops[i].reg < UNWIND_NR_REGS && insn->ops[i].base < UNWIND_NR_REGS;
	require(valid, "a decoder describes an instruction within the interface's limits");
}

static void empty_cache(const struct machine *machine)
{
	memset(&cache, 0, sizeof(cache));
	cache.search.trace = trace;
	if (machine->header.flags & FUZZ_OLD_CACHE) {
		cache.last_tag = -2 * CACHE_TAG_STEP;
		cache.search.epoch = -2;
	}
}

static void take_chain(const struct machine *machine, struct chain *chain)
{
	unsigned int max = machine->header.max % MAX_ENTRIES + 1;
	struct unwind_walk walk = machine->start;

	budget = unwind_budget(walk.isa);
	followed = 0;
	text_reads = 0;
	unwind_host_on_read = count_read;
	chain->ips[max] = POISON;
	chain->nr = unwind_walk_run(&walk, &cache, chain->ips, max);
	chain->end = walk.end;
	unwind_host_on_read = NULL;

	require(chain->nr <= max && chain->ips[max] == POISON, "a chain fits its buffer");
	require(walk.end > UNWIND_END_NONE && walk.end < UNWIND_NR_ENDS,
		"a walk says why it ended");

	/* From here on, records stood in for work that a later walk may get done. */
	if (walk.hurried_from) {
		chain->nr = walk.hurried_from;
		chain->end = UNWIND_END_BUDGET;
	}
}

static bool is_prefix(const struct chain *part, const struct chain *whole)
{
	return part->nr <= whole->nr && !memcmp(part->ips, whole->ips, part->nr * sizeof(u64));
}

/* If both ran out of budget, neither is the warm chain yet. */
static bool grows_into(const struct chain *cold, const struct chain *warm)
{
	if (cold->end == UNWIND_END_BUDGET && warm->end == UNWIND_END_BUDGET &&
	    is_prefix(warm, cold))
		return true;
	return is_prefix(cold, warm) && (cold->nr == warm->nr || cold->end == UNWIND_END_BUDGET);
}

/* Code that is not writable changes only along with the generation. */
static void check_rewrite(struct machine *machine)
{
	struct chain cached, fresh;

	machine->text[machine->header.values[1] % machine->regions[0].size] ^= machine->header.max;
	if (!(machine->header.flags & FUZZ_MUTABLE))
		machine->start.reader.space.generation++;
	machine->fell_back = false;
	take_chain(machine, &cached);
	/* A failure may outlast a change to writable code, and then the fallback decides. */
	if (machine->fell_back && machine->header.flags & FUZZ_MUTABLE)
		return;
	empty_cache(machine);
	take_chain(machine, &fresh);
	require(is_prefix(&cached, &fresh) ||
		(fresh.end == UNWIND_END_BUDGET && is_prefix(&fresh, &cached)),
		"no frame comes from code that has been replaced");
}

static void check(struct machine *machine, struct fuzz_outcome *outcome)
{
	struct chain cold, warm;
	unsigned int walks = 0;

	empty_cache(machine);
	take_chain(machine, &warm);
	*outcome = (struct fuzz_outcome) { warm.nr, warm.end };
	do {
		cold = warm;
		take_chain(machine, &warm);
		require(grows_into(&cold, &warm),
			"a cold cache gives the warm chain or, out of budget, a prefix of it");
	} while (cold.end == UNWIND_END_BUDGET && ++walks < MAX_WARM_WALKS);

	if (machine->header.flags & FUZZ_REWRITE)
		check_rewrite(machine);
}

const char *fuzz_check(const struct fuzz_decoder *decoder, const u8 *data, size_t size,
		       struct fuzz_outcome *outcome)
{
	struct machine *machine = machine_load(decoder, data, size);

	*outcome = (struct fuzz_outcome) {};
	violation = NULL;
	if (setjmp(over_budget)) {
		unwind_host_on_read = NULL;
		return "a walk keeps to its budget";
	}
	if (machine)
		check(machine, outcome);
	return violation;
}
