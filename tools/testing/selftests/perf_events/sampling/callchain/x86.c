// SPDX-License-Identifier: GPL-2.0
/*
 * Cases for x86: NMI context, the frame-pointer fallback, and idioms that move
 * sp in unusual ways.
 */
#include "window.h"

static unsigned int watched;

SAMPLED(writes_watched) __makes_syscalls static void writes_watched(void)
{
	char locals[40];

	RECORD(writes_watched);
	escape(locals);
	raw_syscall(__NR_getcpu, (long)&watched, 0, 0);
}

CASE(in_nmi, AT_OWN_EVENT)
{
	RECORD(in_nmi);
	window_use(kernel_access_event(&watched));
	WHILE_SAMPLING(in_nmi)
		writes_watched();
}

struct large {
	long words[6];
};

/* On i386 it takes its hidden argument off the stack, with "ret $4". */
SAMPLED(returns_struct) static struct large returns_struct(long word)
{
	RECORD(returns_struct);
	CALL(work());
	return (struct large){ { word } };
}

SAMPLED(takes_struct) static long takes_struct(void)
{
	struct large large;

	RECORD(takes_struct);
	large = returns_struct(1);
	escape(&large);
	return large.words[0];
}

CASE(callee_pops, EVERYWHERE)
{
	RECORD(callee_pops);
	CALLED_BY(work, returns_struct);
	WHILE_SAMPLING(callee_pops)
		takes_struct();
}

/* The frame grows by a page at a time, in a loop. */
SAMPLED(probes_stack) __attribute__((optimize("stack-clash-protection")))
static void probes_stack(void)
{
	char locals[40000];

	RECORD(probes_stack);
	escape(locals);
	CALL(work());
}

CASE(stack_probes, EVERYWHERE)
{
	RECORD(stack_probes);
	CALLED_BY(work, probes_stack);
	WHILE_SAMPLING(stack_probes)
		probes_stack();
}

#ifdef __x86_64__
#define SP	"%rsp"
#else
#define SP	"%esp"
#endif

void samples_and_exits(void);

SAMPLED(samples_and_exits) void samples_and_exits(void)
{
	RECORD(samples_and_exits);
	CALLED_BY(work, samples_and_exits);
	WHILE_SAMPLING(samples_and_exits)
		work();
	window_check();
	pass();
}

/* It has a frame record, but no return, and a prologue that cannot be followed. */
SAMPLED(unfollowable) __attribute__((naked)) static void unfollowable(void)
{
	asm("enter $0, $0\n"
	    "and $-16, " SP "\n"
	    "call samples_and_exits\n"
	    "ud2");
}

/* Its own frame needs only sp and bp, which the frame record gives back. */
CASE(frame_pointer_fallback, EVERYWHERE)
{
	RECORD(frame_pointer_fallback);
	CALLED_BY(unfollowable, frame_pointer_fallback);
	CALL(unfollowable());
}
