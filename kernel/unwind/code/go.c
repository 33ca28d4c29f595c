// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinding from Go's system stack to the goroutine that switched to it.
 *
 * Nothing on the system stack points there, and morestack() never returns, so
 * there is no code to follow. The runtime keeps the goroutine's sp and pc in
 * its own data:
 *
 *	g register -> g0 -> m -> goroutine -> saved sp, pc and link register
 *
 * Only fields that have the same offset in all supported versions are used, and
 * the structures must point back at each other. The pc that is found must
 * follow a call to the function that switched stacks.
 */
#include "go.h"

/*
 * Offsets in Go's struct g, in words. The saved link register and frame pointer
 * move between versions, but are among the NR_OTHER_REGS words at G_OTHER_REGS.
 */
enum { G_STACK_LOW, G_STACK_HIGH, G_GUARD, G_M = 6, G_SP, G_PC, G_SELF, G_OTHER_REGS = 11 };
#define NR_OTHER_REGS	3
/* The value of G_GUARD that asks a goroutine to give up the CPU. */
#define GUARD_PREEMPT	-1314
#define M_G0		0
/* The pointer to the running goroutine is within this many words of the start of struct m. */
#define M_WORDS		36
/* C code may change the g register, but the call to C saved it within this many words of sp. */
#define SAVED_WORDS	8
/* How far before and after a pc the entry of its function may be. */
#define MAX_FROM_ENTRY	255
#define MAX_TO_ENTRY	64
#define WORK		16

/* Return: word number @index of the structure at @addr, or 0 if it cannot be read. */
static unsigned long go_field(struct unwind_walk *walk, unsigned long addr, unsigned int index)
{
	unsigned int size = walk->isa->word_size;
	unsigned long value;

	if (addr < SZ_4K || !unwind_read_word(&walk->reader, addr + index * size, size, &value))
		return 0;
	return value;
}

/* Return: the thread (struct m) of @g, if the walk is on that thread's system stack; else 0. */
static unsigned long go_thread_of(struct unwind_walk *walk, unsigned long g)
{
	unsigned long m = go_field(walk, g, G_M), g0 = go_field(walk, m, M_G0);
	unsigned long sp = walk->frame.regs[walk->isa->sp];

	return m && go_field(walk, g0, G_M) == m && go_field(walk, g0, G_STACK_LOW) <= sp &&
	       sp <= go_field(walk, g0, G_STACK_HIGH) ? m : 0;
}

static unsigned long go_find_thread(struct unwind_walk *walk)
{
	const unsigned long *regs = walk->frame.regs;
	unsigned long m = go_thread_of(walk, walk->ops->goroutine ? walk->ops->goroutine(walk) :
								    regs[walk->isa->go_reg]);
	unsigned int i;

	for (i = 0; !m && i < SAVED_WORDS; i++)
		m = go_thread_of(walk, go_field(walk, regs[walk->isa->sp], i));
	return m;
}

/* Most words of struct m are not pointers. Filter them first, as a mapping lookup is slow. */
static unsigned long go_find_goroutine(struct unwind_walk *walk, unsigned long m)
{
	unsigned long g, g0 = go_field(walk, m, M_G0);
	unsigned int i;

	for (i = M_G0 + 1; i < M_WORDS; i++) {
		g = go_field(walk, m, i);
		if (g != g0 && g >= SZ_64K && !(g % walk->isa->word_size) &&
		    go_field(walk, g, G_SELF) == g && go_field(walk, g, G_M) == m)
			return g;
	}
	return 0;
}

/* Return: the target of the direct call before @ra, or 0. */
static unsigned long callee_of(struct unwind_walk *walk, unsigned long ra)
{
	struct unwind_text text __uninitialized;
	unsigned long callee;

	unwind_text_init(&text, &walk->reader);
	return unwind_text_kind(&walk->reader, ra) != UNWIND_TEXT_NONE &&
	       walk->isa->follows_call(walk->isa, &text, ra, &callee) ? callee : 0;
}

static bool called_this_frame(struct unwind_walk *walk, unsigned long ra)
{
	return walk->frame.pc + MAX_TO_ENTRY - callee_of(walk, ra) <= MAX_FROM_ENTRY + MAX_TO_ENTRY;
}

/* Return: the first word at G_OTHER_REGS that points into @g's stack or, with @to_code, at code. */
static unsigned long go_saved_pointer(struct unwind_walk *walk, unsigned long g, bool to_code)
{
	unsigned long low = go_field(walk, g, G_STACK_LOW);
	unsigned long size = go_field(walk, g, G_STACK_HIGH) - low;
	unsigned long value;
	unsigned int i;

	for (i = 0; i < NR_OTHER_REGS; i++) {
		value = go_field(walk, g, G_OTHER_REGS + i);
		if (to_code ? value && unwind_text_kind(&walk->reader, value) != UNWIND_TEXT_NONE :
			      value - low < size)
			return value;
	}
	return 0;
}

static void go_restore_registers(struct unwind_walk *walk, unsigned long g)
{
	const struct unwind_isa *isa = walk->isa;
	bool pushes = unwind_call_pushes(isa);
	unsigned long value;

	if (!isa->go_reg)
		return;
	value = go_saved_pointer(walk, g, !pushes);
	unwind_frame_set(&walk->frame, isa->go_reg, g);
	if (value && (pushes || walk->frame.interrupted))
		unwind_frame_set(&walk->frame, pushes ? isa->fp[0] : isa->ra, value);
}

/* systemstack() and a call to C leave their own small frame on the goroutine's stack. */
static enum unwind_end go_leave_small_frame(struct unwind_walk *walk, unsigned long g)
{
	const struct unwind_isa *isa = walk->isa;
	unsigned long sp = go_field(walk, g, G_SP), ra = go_field(walk, sp, 0), fp = 0;

	/* From Go 1.21 on, the frame pointer is pushed below the return address. */
	if (unwind_call_pushes(isa) && !called_this_frame(walk, ra)) {
		fp = ra;
		sp += isa->word_size;
		ra = go_field(walk, sp, 0);
	}
	if (!called_this_frame(walk, ra))
		return UNWIND_END_NO_RULE;

	unwind_frame_return(walk, ra, sp, sp + (isa->go_min_frame ?: isa->word_size));
	go_restore_registers(walk, g);
	if (fp)
		unwind_frame_set(&walk->frame, isa->fp[0], fp);
	return UNWIND_END_NONE;
}

/**
 * unwind_go_leave_system_stack - step from a frame that has loaded sp to its caller
 * @walk: at that frame
 *
 * Return: %UNWIND_END_NONE with the walk at the caller; %UNWIND_END_COMPLETE if the
 * scheduler has given up the goroutine; or %UNWIND_END_NO_RULE if this is not Go.
 */
enum unwind_end unwind_go_leave_system_stack(struct unwind_walk *walk)
{
	unsigned long m, g, pc;

	if (!(walk->isa->go_reg || walk->ops->goroutine) || !walk->reader.user)
		return UNWIND_END_NO_RULE;
	unwind_spend(walk, WORK);
	m = go_find_thread(walk);
	if (!m)
		return UNWIND_END_NO_RULE;
	g = go_find_goroutine(walk, m);
	if (!g)
		return UNWIND_END_COMPLETE;

	pc = go_field(walk, g, G_PC);
	if (!called_this_frame(walk, pc))
		return go_leave_small_frame(walk, g);
	/*
	 * This is mcall() or morestack(), which have no frame. mcall() is the
	 * one that calls through a pointer. It never returns to the goroutine,
	 * so the chain ends.
	 */
	if (walk->frame.interrupted || !callee_of(walk, walk->frame.pc))
		return UNWIND_END_COMPLETE;
	/*
	 * morestack() also preempts, and goes on into the scheduler. So this
	 * may already be the next goroutine, which was preempted in the same way.
	 */
	if ((s32)go_field(walk, g, G_GUARD) == GUARD_PREEMPT)
		return UNWIND_END_COMPLETE;

	/* A function calls morestack() before it has a frame, so treat it as interrupted there. */
	unwind_frame_return(walk, pc, 0, go_field(walk, g, G_SP));
	unwind_frame_resume(&walk->frame);
	go_restore_registers(walk, g);
	return UNWIND_END_NONE;
}
