// SPDX-License-Identifier: GPL-2.0
/*
 * Recognising the outermost frame of a program or a thread by its "origin": the
 * sp that the kernel started it with.
 *
 * Every C library and runtime has its own start code, but none has a caller
 * above that sp. So a walk that can go no further there is complete.
 */
#include "sample.h"

/* How far start code moves sp down, how far up, and its most bytes before the first call. */
#define MAX_START_FRAME	64
#define MAX_POPPED	32
#define MAX_START_BYTES	128

static bool sp_is_at_origin(const struct unwind_origin *origin, unsigned long sp)
{
	return origin->sp && sp - origin->sp <= MAX_POPPED;
}

static bool pc_is_near_origin(const struct unwind_origin *origin, unsigned long pc)
{
	return pc - origin->pc < MAX_START_BYTES;
}

/* Is the walk at the frame that clone() started the thread with? */
bool unwind_is_thread_start(struct unwind_walk *walk)
{
	struct unwind_origin origins[UNWIND_NR_ORIGINS];

	if (!walk->reader.user || !(walk->frame.known & 1U << walk->isa->sp))
		return false;
	unwind_get_origins(origins);
	return sp_is_at_origin(&origins[1], walk->frame.regs[walk->isa->sp]) &&
	       pc_is_near_origin(&origins[1], walk->frame.pc);
}

/* Is sp at an origin? Then there is no caller, though the frame pointer may be the parent's. */
bool unwind_is_at_origin(struct unwind_walk *walk)
{
	struct unwind_origin origins[UNWIND_NR_ORIGINS];
	unsigned long sp = walk->frame.regs[walk->isa->sp];

	if (!walk->reader.user)
		return false;
	unwind_get_origins(origins);
	return sp_is_at_origin(&origins[0], sp) || sp_is_at_origin(&origins[1], sp);
}

/* Is @addr beyond the outermost frame, among the program's arguments or a thread's own data? */
bool unwind_is_past_origin(struct unwind_walk *walk, unsigned long addr)
{
	struct unwind_origin origins[UNWIND_NR_ORIGINS], *origin;
	unsigned long sp = walk->frame.regs[walk->isa->sp];

	if (!walk->reader.user)
		return false;
	unwind_get_origins(origins);
	for (origin = origins; origin < origins + UNWIND_NR_ORIGINS; origin++)
		if (origin->sp && sp <= origin->sp + MAX_POPPED && addr >= origin->sp)
			return true;
	return false;
}

/**
 * unwind_settle_root - mark a walk as complete if it has reached its stack's
 * origin
 * @walk: a user walk that has ended
 * @pc: the pc of its first frame
 * @sp: the sp of its first frame
 * @nr: the length of its chain
 *
 * Return: the length that the chain should have.
 */
unsigned int unwind_settle_root(struct unwind_walk *walk, unsigned long pc, unsigned long sp,
				unsigned int nr)
{
	struct unwind_origin origins[UNWIND_NR_ORIGINS], *origin;
	unsigned long last_sp = walk->frame.regs[walk->isa->sp];

	unwind_get_origins(origins);
	for (origin = origins; origin < origins + UNWIND_NR_ORIGINS; origin++) {
		if (!origin->sp)
			continue;
		/*
		 * The sample is in start code. Any caller is false: it came
		 * from a link register that the parent or the dynamic linker
		 * left.
		 */
		if (sp_is_at_origin(origin, sp) && (!origin->pc || pc_is_near_origin(origin, pc)))
			nr = 1;
		else if (walk->end <= UNWIND_END_FULL || walk->end == UNWIND_END_BUDGET ||
			 last_sp - (origin->sp - MAX_START_FRAME) > 2 * MAX_START_FRAME)
			continue;
		walk->end = UNWIND_END_COMPLETE;
		break;
	}
	return nr;
}
