/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A small process for a test to walk: code in a file, generated code, a stack and a heap.
 */
#ifndef _UNWIND_SCENE_H
#define _UNWIND_SCENE_H

#include "harness.h"

#define TEXT(offset)		(HARNESS_TEXT + (offset))
#define GENERATED(offset)	(0x200000UL + (offset))
#define HEAP(offset)		(0x400000UL + (offset))
#define STACK(offset)		(0x700000UL + (offset))

#define SCENE_MAX_FRAMES	8

extern struct scene {
	/* The registers that each walk starts with; sp is at STACK(0) unless it is set. */
	struct unwind_frame frame;
	struct unwind_region regions[4];
	/* How the last walk ended. */
	struct unwind_walk walk;
	u64 ips[SCENE_MAX_FRAMES];
} scene;

/* Clear all memory and rules, and put @code at TEXT(0). */
void scene_start(const struct unwind_isa *isa, const struct unwind_walk_ops *ops,
		 const void *code, unsigned int size);
void scene_copy(unsigned long addr, const void *bytes, unsigned int size);
void scene_put(unsigned long addr, unsigned long word);
void scene_set(unsigned int reg, unsigned long value);
bool scene_has_chain(const unsigned long *chain, unsigned int nr);
/* Do as the learner does for a sample at @pc, in code that is hot. */
void scene_flood(unsigned long pc);
/* Would a sample at @pc take its rule from what was cached for other code? */
bool scene_covers(unsigned long pc);

/* A sample at the first address gives these addresses, when cold and again when warm. */
#define EXPECT_CHAIN(...) do {					\
	const unsigned long chain[] = { __VA_ARGS__ };		\
								\
	EXPECT(scene_has_chain(chain, ARRAY_SIZE(chain)));	\
	EXPECT(scene_has_chain(chain, ARRAY_SIZE(chain)));	\
} while (0)

#endif /* _UNWIND_SCENE_H */
