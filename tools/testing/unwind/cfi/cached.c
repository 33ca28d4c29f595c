// SPDX-License-Identifier: GPL-2.0
/*
 * A sample caches its rule for the code around it too. Later samples there use
 * that rule without a search, so it must be judged as well.
 */
#include "cached.h"
#include "engine.h"

static void visit_line(const struct unwind_mapping *mapping, const struct unwind_slot *slot,
		       rule_visitor *visit)
{
	uint64_t first = (uint64_t)(slot->key & ~KEY_LINE) * LINE_GRAINS;

	for (unsigned int i = 0; i < LINE_GRAINS; i++)
		if (atomic_read(&slot->line.grains[i / 32]) >> i % 32 & 1)
			visit(((first + i) << mapping->table->grain_bits) - mapping->offset +
			      mapping->start, &slot->line.rule);
}

/* Empty the tables, search and flood from the frame of @walk, and visit what they then hold. */
void visit_cached_rules(struct unwind_walk *walk, rule_visitor *visit)
{
	const struct unwind_mapping *mapping = &engine_search.mapping;
	const struct unwind_slot *slot;

	engine_reset();
	engine_prepare(walk, UNWIND_LEARN);
	unwind_learn(walk, NULL, false);
	unwind_flood(walk, &engine_flood, walk->frame.pc);
	if (!mapping->table)
		return;

	for (unsigned int i = 0; i < 1U << (32 - mapping->table->shift); i++)
		for (slot = mapping->table->buckets[i]; slot; slot = slot->next)
			if ((slot->key & KEY_LINE) == KEY_LINE)
				visit_line(mapping, slot, visit);
}
