// SPDX-License-Identifier: GPL-2.0
/* How perf kmem reads samples, on a made-up kernel. */
#include <elf.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/numa.h>
#include "debug.h"
#include "dso.h"
#include "env.h"
#include "event.h"
#include "kmem.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "symbol.h"
#include "tests.h"
#include "trace-event.h"

#define FUNC_SIZE	0x100
#define MAX_DEPTH	6

/* An address in each function of the kernel, and some in none. */
enum {
	TRACE = 0x1010, ITER = 0x1110, FROZEN = 0x1210, FOLIO = 0x1310, VMA = 0x1410,
	FAULT = 0x1510, SWAP = 0x1610, MODULE = 0x9010, USER = 0xa010,
};

static const struct {
	u64 ip;
	const char *name;
} functions[] = {
	{ TRACE,  "perf_trace_mm_page_alloc" },
	{ ITER,   "__traceiter_mm_page_alloc" },
	{ FROZEN, "__alloc_frozen_pages_noprof" },
	{ FOLIO,  ".__folio_alloc_noprof" },
	{ VMA,    "vma_alloc_folio_noprof.constprop.0" },
	{ FAULT,  "do_anonymous_page" },
	{ SWAP,   "folio_alloc_swap" },
};

static const struct {
	const char *what;
	u64 callsite;
	u64 ips[MAX_DEPTH];
} chains[] = {
	{ "wrappers", FAULT, { TRACE, ITER, FROZEN, FOLIO, VMA, FAULT } },
	{ "zero entry", FAULT, { PERF_CONTEXT_KERNEL, TRACE, 0, FROZEN, FAULT } },
	{ "inner marker", FAULT, { FROZEN, PERF_CONTEXT_KERNEL, FAULT } },
	{ "caller named like a wrapper", SWAP, { FROZEN, SWAP, FAULT } },
	{ "caller without a symbol", MODULE, { FROZEN, MODULE, FAULT } },
	{ "allocator without a symbol", 0, { MODULE, FAULT } },
	{ "cut short", 0, { PERF_CONTEXT_KERNEL, FROZEN, PERF_CONTEXT_USER, USER } },
};

static int add_kernel(struct machine *machine)
{
	struct dso *dso = dso__new("kernel");
	struct map *map = dso ? map__new2(0, dso) : NULL;
	int err = -1;

	if (!map)
		goto out;

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		struct symbol *sym = symbol__new(round_down(functions[i].ip, FUNC_SIZE), FUNC_SIZE,
						 STB_GLOBAL, STT_FUNC, functions[i].name);

		if (!sym)
			goto out;
		dso__insert_symbol(dso, sym);
	}
	dso__set_loaded(dso);
	map__set_end(map, MODULE - FUNC_SIZE);
	err = maps__insert(machine__kernel_maps(machine), map);
out:
	map__put(map);
	dso__put(dso);
	return err;
}

static int check_callsites(struct machine *machine)
{
	TEST_ASSERT_VAL("out of memory", !add_kernel(machine));
	TEST_ASSERT_VAL("no chain", !kmem__page_callsite(machine, NULL));

	for (size_t i = 0; i < ARRAY_SIZE(chains); i++) {
		union {
			struct ip_callchain chain;
			u64 room[1 + MAX_DEPTH];
		} buf = { .chain.nr = MAX_DEPTH };

		memcpy(buf.chain.ips, chains[i].ips, sizeof(chains[i].ips));
		TEST_ASSERT_VAL(chains[i].what,
				kmem__page_callsite(machine, &buf.chain) == chains[i].callsite);
	}
	return TEST_OK;
}

static int test__page_callsite(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct machine machine = {};
	int ret;

	TEST_ASSERT_VAL("out of memory", !machine__init(&machine, "", HOST_KERNEL_ID));
	ret = check_callsites(&machine);
	machine__exit(&machine);
	return ret;
}

static int test__failed_pfn(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("32-bit failure", trace_value_is_minus_one(0xffffffff, 4));
	TEST_ASSERT_VAL("64-bit failure", trace_value_is_minus_one(-1ULL, 8));
	TEST_ASSERT_VAL("64-bit page", !trace_value_is_minus_one(0xffffffff, 8));
	TEST_ASSERT_VAL("first page", !trace_value_is_minus_one(0, 4));
	return TEST_OK;
}

static int test__cross_node(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct numa_node node8 = { .node = 8, .map = perf_cpu_map__new("0-1") };
	struct perf_env numa = { .nr_numa_nodes = 1, .numa_nodes = &node8 };
	struct perf_env flat = {};
	struct perf_cpu cpu = { .cpu = 1 };
	bool remote = perf_env__is_remote_node(&numa, cpu, 0);
	bool local = perf_env__is_remote_node(&numa, cpu, 8);
	bool anywhere = perf_env__is_remote_node(&numa, cpu, NUMA_NO_NODE);
	bool no_numa = perf_env__is_remote_node(&flat, cpu, 0);

	perf_cpu_map__put(node8.map);
	free(numa.numa_map);
	free(flat.numa_map);

	TEST_ASSERT_VAL("other node", remote);
	TEST_ASSERT_VAL("own node", !local);
	TEST_ASSERT_VAL("any node", !anywhere);
	TEST_ASSERT_VAL("no NUMA", !no_numa);
	return TEST_OK;
}

static struct test_case tests__kmem[] = {
	TEST_CASE("Caller of the page allocator", page_callsite),
	TEST_CASE("Failed allocations", failed_pfn),
	TEST_CASE("Cross-node allocations", cross_node),
	{ .name = NULL, }
};

struct test_suite suite__kmem = {
	.desc = "kmem samples",
	.test_cases = tests__kmem,
};
