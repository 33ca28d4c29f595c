// SPDX-License-Identifier: GPL-2.0
/*
 * Every true frame that the architecture's own walker gives must be in the code
 * unwinder's chain too, from the first sample on. Each test samples one path of
 * functions that keep frame records, with kernel.unwind_code at 0 and then at 1.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "callchain/stubs.h"
#include "lib/runner.h"
#include "lib/sampler.h"
#include "records/links.h"

#define MAX_DEPTH	1000
#define ROUNDS		4
#define STACK_SIZE	(256 * 1024)
/* The outer function that a test may do something to. It has a mapping to itself. */
#define VICTIM		2

struct scenario {
	const char *name;
	unsigned int depth;
	/* What every third function is, and the victim. */
	const struct link *link;
	bool generated;
	/* Done to the victim at depth, and undone before it is returned to. */
	void (*spoil)(bool undo);
};

static const struct scenario *scenario;
static struct step steps[MAX_DEPTH + 1];
static struct sampler sampler;
static char *victim, *last;
static int victim_file;

static const struct link *link_at(unsigned int index)
{
	if (index == scenario->depth - 1)
		return &last_link;
	return index % 3 == VICTIM && (index == VICTIM || scenario->link != &switching_link) ?
	       scenario->link : &calling_link;
}

/* Map copies of @nr links from @first on. */
static char *map_links(unsigned int first, unsigned int nr, int *fd)
{
	size_t size = nr * MAX_LINK_SIZE;
	char *image = calloc(1, size), *code;
	FILE *file = tmpfile();

	must(image && file);
	for (unsigned int i = 0; i < nr; i++) {
		const struct link *link = link_at(first + i);

		must(link->end - link->start <= MAX_LINK_SIZE);
		memcpy(image + i * MAX_LINK_SIZE, link->start, link->end - link->start);
	}
	*fd = fileno(file);
	must(write(*fd, image, size) == size);

	if (scenario->generated)
		code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	else
		code = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_POPULATE, *fd, 0);
	must(code != MAP_FAILED);
	if (scenario->generated)
		memcpy(code, image, size);
	__builtin___clear_cache(code, code + size);
	return code;
}

/* A file that is cut short loses its pages just as one that is evicted does. */
static void evict(bool undo)
{
	const struct link *link = link_at(VICTIM);

	if (undo)
		must(pwrite(victim_file, link->start, link->end - link->start, 0) > 0);
	else
		must(!ftruncate(victim_file, 0));
}

static void set_breakpoint(bool undo)
{
	static const breakpoint_t breakpoint = BREAKPOINT;
	const struct link *link = link_at(VICTIM);
	char *call = victim + (link->call - link->start);

	must(!mprotect(victim, MAX_LINK_SIZE, PROT_READ | PROT_WRITE));
	memcpy(call, undo ? link->call : (const char *)&breakpoint, sizeof(breakpoint));
	must(!mprotect(victim, MAX_LINK_SIZE, PROT_READ | PROT_EXEC));
}

static bool next_round(void)
{
	static unsigned int round;

	if (scenario->spoil && (!round || round == ROUNDS))
		scenario->spoil(round);
	if (!round)
		sampler_start(&sampler);
	if (round == ROUNDS)
		sampler_stop(&sampler);
	return round++ < ROUNDS;
}

static void *code_of(bool (*function)(void))
{
	return FUNCTION_DESCRIPTORS ? *(void **)function : function;
}

/* The links are in the instruction set that has no mode bit, whatever this file is in. */
static stub_fn *link_entry(char *code)
{
	return (stub_fn *)((unsigned long)stub_at(code) & ~ISA_MODE_BITS);
}

static void run_path(void)
{
	/* It is above the stack that the path begins on, so the walk has to move down. */
	char other_stack[STACK_SIZE] __aligned(16);
	struct perf_event_attr attr = tracepoint_event("raw_syscalls/sys_enter");
	unsigned int depth = scenario->depth;
	char *code;
	int fd;

	code = map_links(0, depth, &fd);
	victim = map_links(VICTIM, 1, &victim_file);
	last = code + (depth - 1) * MAX_LINK_SIZE;
	for (unsigned int i = 0; i < depth; i++)
		steps[i].next = code + (i + 1) * MAX_LINK_SIZE;
	steps[VICTIM - 1].next = victim;
	steps[VICTIM].stack_top = other_stack + STACK_SIZE - 64;
	steps[depth - 1].next = code_of(next_round);

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	sampler_open(&sampler, &attr, 0, -1);
	((void (__link_call *)(struct step *))(void *)link_entry(code))(steps);
	escape(other_stack);
}

/* The stock walkers add the link register, which may be stale. */
static void expect_path(const struct chain *chain, bool is_stock)
{
	unsigned int at = 1, spare = is_stock;

	for (unsigned int i = scenario->depth; i--; at++) {
		if (at < chain->nr && chain->ip[at] != steps[i].return_address && spare) {
			spare--;
			at++;
		}
		if (at >= chain->nr || chain->ip[at] != steps[i].return_address)
			fail("the %s has %#llx at entry %u of %u, for the return address %#lx",
			     is_stock ? "stock walker" : "code unwinder",
			     at < chain->nr ? (unsigned long long)chain->ip[at] : 0, at, chain->nr,
			     steps[i].return_address);
	}
}

static void sample_path(const void *is_stock)
{
	unsigned int nr = 0;
	struct sample sample;

	run_path();
	while (sampler_next(&sampler, &sample)) {
		if (sample.user.nr && sample.user.ip[0] - (unsigned long)last < MAX_LINK_SIZE) {
			expect_path(&sample.user, is_stock);
			nr++;
		}
	}
	if (nr != ROUNDS)
		fail("%u samples of the path, in %u rounds", nr, ROUNDS);
}

static void sample_both_ways(const void *unused)
{
	with_sysctl(UNWIND_CODE, "0", sample_path, "stock");
	with_sysctl(UNWIND_CODE, "1", sample_path, NULL);
}

static void compare_with_stock(const void *arg)
{
	scenario = arg;
	if (scenario->depth < read_number(MAX_STACK) - 4)
		sample_both_ways(NULL);
	else
		with_sysctl(MAX_STACK, "1100", sample_both_ways, NULL);
}

static const struct scenario scenarios[] = {
	{ "plain", 6, &calling_link },
	{ "no_call", 9, &jumping_link },
	{ "no_call_generated", 9, &jumping_link, true },
	{ "stack_moves_down", 6, &switching_link },
	{ "stack_moves_down_generated", 6, &switching_link, true },
	{ "evicted", 6, &calling_link, false, evict },
	{ "breakpoint", 6, &calling_link, false, set_breakpoint },
	{ "breakpoint_generated", 6, &calling_link, true, set_breakpoint },
	{ "cold", 120, &calling_link },
	{ "cold_generated", 120, &calling_link, true },
	{ "deep", MAX_DEPTH, &calling_link },
	{ "deep_generated", MAX_DEPTH, &jumping_link, true },
};

int main(int argc, char **argv)
{
	for (const struct scenario *s = scenarios; s < scenarios + ARRAY_SIZE(scenarios); s++)
		if (STOCK_WALK_MOVES_DOWN || s->link != &switching_link)
			add_test(compare_with_stock, s, "stock_frames.%s", s->name);
	return run_tests(argc, argv);
}
