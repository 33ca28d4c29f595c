/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table that only grows, from two numbers to a pointer. */
#ifndef _LIVE_TABLE_H
#define _LIVE_TABLE_H

#include <err.h>
#include <stdint.h>
#include <stdlib.h>

struct table {
	struct table_entry {
		uint64_t key[2];
		void *value;
	} *entries;
	size_t size, used;
};

static inline void *zeroed(size_t size)
{
	void *memory = calloc(1, size ?: 1);

	if (!memory)
		err(2, "out of memory");
	return memory;
}

static inline struct table_entry *table_probe(const struct table *table, uint64_t a, uint64_t b)
{
	const uint64_t odd = 0x9e3779b97f4a7c15;

	for (size_t i = (a * odd + b) * odd >> 32;; i++) {
		struct table_entry *entry = &table->entries[i & (table->size - 1)];

		if (!entry->value || (entry->key[0] == a && entry->key[1] == b))
			return entry;
	}
}

static inline void *table_find(const struct table *table, uint64_t a, uint64_t b)
{
	return table->size ? table_probe(table, a, b)->value : NULL;
}

/* The key must be new. Returns @size zeroed bytes, which never move. */
static inline void *table_add(struct table *table, uint64_t a, uint64_t b, size_t size)
{
	void *value = zeroed(size);

	if (2 * ++table->used > table->size) {
		struct table old = *table;

		table->size = old.size ? 2 * old.size : 64;
		table->entries = zeroed(table->size * sizeof(*table->entries));
		for (struct table_entry *at = old.entries; old.size--; at++)
			if (at->value)
				*table_probe(table, at->key[0], at->key[1]) = *at;
		free(old.entries);
	}
	*table_probe(table, a, b) = (struct table_entry){ { a, b }, value };
	return value;
}

#endif /* _LIVE_TABLE_H */
