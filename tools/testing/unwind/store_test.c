// SPDX-License-Identifier: GPL-2.0
/*
 * The tables, and the store that holds them: growth, limits, and use by many at once.
 */
#include <pthread.h>
#include <linux/slab.h>

#include "harness.h"

#define LIMIT		SZ_512K
#define NR_THREADS	4

static const struct unwind_isa isa = { .grain_bits = 1 };
static struct unwind_store store;
static char files[4096];

static void set_up(void)
{
	rcu_barrier();
	unwind_store_destroy(&store);
	EXPECT_EQ(unwind_store_init(&store, LIMIT, 0x2545f491), 0);
}

/* Each address has its own rule, so that one in the wrong place shows. */
static struct unwind_entry entry_for(unsigned int file, u32 offset)
{
	return (struct unwind_entry) { { .cfa_offset = offset * 8 + file }, .plain = offset & 4 };
}

static struct unwind_mapping mapping_of(unsigned int file, u32 user, bool create)
{
	struct unwind_table_id id = { { &files[file] }, &isa, user };

	return (struct unwind_mapping) {
		.size = UNWIND_MAX_OBJECT_SIZE,
		.table = create ? unwind_store_get(&store, &id, sizeof(struct unwind_slot)) :
				  unwind_store_find(&store, &id.object, &isa, user),
	};
}

static bool add(unsigned int file, u32 user, u32 offset, bool tends)
{
	struct unwind_entry entry = entry_for(file, offset);
	struct unwind_mapping mapping;

	if (tends && READ_ONCE(store.needs_tending))
		unwind_store_tend(&store);
	mapping = mapping_of(file, user, true);
	return mapping.table && unwind_table_set(&store, &mapping, offset, false, &entry);
}

enum found { MISSING, RIGHT, WRONG };

static enum found look_up(unsigned int file, u32 user, u32 offset)
{
	struct unwind_mapping mapping = mapping_of(file, user, false);
	const struct unwind_entry *entry;

	entry = mapping.table ? unwind_find_entry(&mapping, offset, false) : NULL;
	if (!entry)
		return MISSING;
	return entry->rule.cfa_offset == entry_for(file, offset).rule.cfa_offset ? RIGHT : WRONG;
}

static unsigned int count_right(unsigned int file, u32 user, unsigned int count)
{
	unsigned int right = 0;

	while (count--)
		right += look_up(file, user, count * 12) == RIGHT;
	return right;
}

static void fill(unsigned int file, u32 user, unsigned int count)
{
	while (count--)
		add(file, user, count * 12, true);
}

TEST(table_grows_with_its_rules_and_loses_none)
{
	size_t small;

	set_up();
	fill(0, 0, 500);
	small = unwind_store_bytes(&store, false);
	EXPECT_EQ(count_right(0, 0, 500), 500);

	set_up();
	fill(0, 0, 5000);
	EXPECT_EQ(count_right(0, 0, 5000), 5000);
	EXPECT(unwind_store_bytes(&store, false) < 12 * small);
}

TEST(range_covers_its_instructions_and_no_others)
{
	const struct unwind_rule rule = { .cfa_offset = 16 };

	for (u32 start = 0; start < 260; start += 26) {
		for (u32 len = 0; len < 400; len += 14) {
			struct unwind_mapping mapping;
			unsigned int wrong = 0;

			set_up();
			mapping = mapping_of(0, 0, true);
			EXPECT(unwind_table_add_range(&store, &mapping, start, len, &rule));
			for (u32 pc = 0; pc < 800; pc += 2)
				wrong += !unwind_find_line(&mapping, pc) == (pc - start < len);
			EXPECT_EQ(wrong, 0);
		}
	}
}

TEST(interrupts_alone_stop_at_the_spare_blocks)
{
	unsigned int added = 0;

	set_up();
	for (u32 i = 0; i < 10000; i++)
		added += add(0, 0, i * 12, false);
	EXPECT(added > 100 && store.needs_tending);
	EXPECT(unwind_store_bytes(&store, false) <= STORE_SPARES * UNWIND_BLOCK_SIZE);
	EXPECT(add(0, 0, 1, true));
}

TEST(one_user_cannot_push_out_the_rules_of_another)
{
	/* Many small tables fill the sets, and a few large ones the memory. */
	static const unsigned int sizes[] = { 1, 6000 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t most = 0;

		set_up();
		fill(0, 1000, 1000);
		for (unsigned int file = 0; file < (sizes[i] > 1 ? 20 : sizeof(files)); file++) {
			fill(file, 1001, sizes[i]);
			most = max(most, unwind_store_bytes(&store, false));
		}
		EXPECT_EQ(count_right(0, 1000, 1000), 1000);
		EXPECT(most > LIMIT / 2 && most < LIMIT + LIMIT / 8);
	}
}

TEST(only_idle_tables_are_given_back)
{
	set_up();
	fill(0, 0, 100);
	fill(1, 0, 100);
	EXPECT_EQ(unwind_store_shrink(&store, LIMIT), 0);

	jiffies += 2 * HZ;
	EXPECT_EQ(count_right(1, 0, 100), 100);
	EXPECT(unwind_store_shrink(&store, 0) > 0);
	EXPECT_EQ(unwind_store_shrink(&store, 0), unwind_store_bytes(&store, false) / 2);
	EXPECT(unwind_store_shrink(&store, LIMIT) > 0);
	EXPECT_EQ(count_right(0, 0, 100), 0);
	EXPECT_EQ(count_right(1, 0, 100), 100);
}

static atomic_t nr_found[WRONG + 1];

static void *use_store(void *arg)
{
	unsigned int seed = (unsigned long)arg;

	for (int i = 0; i < 100000; i++) {
		unsigned int file = rand_r(&seed) % 8, user = file % 3;
		u32 offset = rand_r(&seed) % 4000 * 4;
		enum found found = look_up(file, user, offset);

		atomic_inc(&nr_found[found]);
		if (found == MISSING)
			add(file, user, offset, i % 2);
	}
	return NULL;
}

/* ASan looks for a block that is lost, or freed twice. */
TEST(threads_that_add_and_tend_at_once_see_no_wrong_rule)
{
	pthread_t threads[NR_THREADS];

	set_up();
	host_failing_allocations = 4001;
	for (unsigned long i = 0; i < NR_THREADS; i++)
		EXPECT_EQ(pthread_create(&threads[i], NULL, use_store, (void *)i), 0);
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	host_failing_allocations = 0;

	EXPECT(atomic_read(&nr_found[RIGHT]) > 10000);
	EXPECT_EQ(atomic_read(&nr_found[WRONG]), 0);
	set_up();
}
