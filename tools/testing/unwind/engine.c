// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "engine.h"

#define STORE_LIMIT	SZ_4M
#define STORE_SEED	0x9e3779b9

struct unwind_store engine_store;
struct unwind_search engine_search;
struct unwind_flood engine_flood;
struct unwind_origin engine_origin;

bool unwind_may_look_ahead(const struct unwind_walk *walk)
{
	return true;
}

void unwind_get_origins(struct unwind_origin *origins)
{
	origins[0] = (struct unwind_origin) {};
	origins[1] = engine_origin;
}

void engine_reset(void)
{
	engine_origin = (struct unwind_origin) {};
	engine_search.trace = NULL;
	rcu_barrier();
	unwind_store_destroy(&engine_store);
	if (unwind_store_init(&engine_store, STORE_LIMIT, STORE_SEED))
		err(2, "out of memory");
}

void engine_prepare(struct unwind_walk *walk, enum unwind_mode mode)
{
	if (!engine_store.sets)
		engine_reset();
	if (engine_store.needs_tending)
		unwind_store_tend(&engine_store);
	rcu_barrier();

	walk->store = &engine_store;
	walk->search = &engine_search;
	unwind_walk_prepare(walk, mode,
			    mode == UNWIND_LEARN ? UNWIND_LEARN_BUDGET : UNWIND_TASK_BUDGET);
}

unsigned int engine_walk(struct unwind_walk *walk, u64 *ips, unsigned int max)
{
	engine_prepare(walk, UNWIND_LOOK_AHEAD);
	return unwind_walk_run(walk, ips, max);
}

unsigned int engine_learn(struct unwind_walk *walk, u64 *ips, unsigned int max)
{
	engine_prepare(walk, UNWIND_LEARN);
	return unwind_walk_run(walk, ips, max);
}
