/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one store of tables, and the working memory, that walks on the host use.
 */
#ifndef _UNWIND_ENGINE_H
#define _UNWIND_ENGINE_H

#include "flood.h"
#include "learn.h"
#include "sample.h"

extern struct unwind_store engine_store;
extern struct unwind_search engine_search;
extern struct unwind_flood engine_flood;
/* Where the stack began, if a test knows. */
extern struct unwind_origin engine_origin;

/* Forget all rules. */
void engine_reset(void);
/* As unwind_walk_prepare(), with the budget of a walk that has interrupts on. */
void engine_prepare(struct unwind_walk *walk, enum unwind_mode mode);
/* Walk from the frame in @walk as a tracepoint does. */
unsigned int engine_walk(struct unwind_walk *walk, u64 *ips, unsigned int max);
/* Walk from there as the learner does. */
unsigned int engine_learn(struct unwind_walk *walk, u64 *ips, unsigned int max);

#endif /* _UNWIND_ENGINE_H */
