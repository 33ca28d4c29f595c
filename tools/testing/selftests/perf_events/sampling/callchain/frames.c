// SPDX-License-Identifier: GPL-2.0
/*
 * Cases for the shapes that a compiler gives a function.
 */
#include <alloca.h>
#include <setjmp.h>

#include "cold.h"
#include "window.h"

static int sink;

/* Hides a constant from the optimiser. */
#define unknown(value) ({ int __v = (value); asm volatile("" : "+r"(__v)); __v; })

SAMPLED(work) __makes_syscalls void work(void)
{
	/* The signal is ignored, but fires signal:signal_generate. */
	if (window.source & (IN_SYSCALL | AT_TRACEPOINT))
		raw_syscall(__NR_kill, window.pid, SIGURG, 0);
	else if (window.source == WHEN_COLD)
		go_cold();
}

/* A function with a frame that does nothing but call. */
#define LINK(fn, callee)							\
	SAMPLED(fn) static void fn(void)					\
	{									\
		RECORD(fn);							\
		CALL(callee());							\
	}

/* A case that calls @top, which leads to @last, which calls work(). */
#define PATH_CASE(name, top, last)						\
	CASE(name, EVERYWHERE)							\
	{									\
		RECORD(name);							\
		CALLED_BY(work, last);						\
		WHILE_SAMPLING(name)						\
			top;							\
	}

LINK(inner, work)
LINK(outer, inner)

CASE(plain_calls, EVERYWHERE | EVERY_WAY)
{
	RECORD(plain_calls);
	CALLED_BY(work, inner);
	WHILE_SAMPLING(plain_calls)
		outer();
}

/* One page was the program's own. Those that are not mapped are still the file's. */
CASE(relocated_text, WHEN_COLD)
{
	cold_relocate();
	RECORD(relocated_text);
	CALLED_BY(work, inner);
	WHILE_SAMPLING(relocated_text)
		outer();
}

/* Two or three instructions: the samples fall on its entry and its return. */
SAMPLED(tiny) static int tiny(int n)
{
	return n + 1;
}

CASE(tiny_leaf, IN_USER)
{
	RECORD(tiny_leaf);
	CALLED_BY(tiny, tiny_leaf);
	WHILE_SAMPLING(tiny_leaf)
		sink = tiny(sink) & 1;
}

SAMPLED(leaf_with_locals) static int leaf_with_locals(int n)
{
	int locals[128];

	locals[n] = n;
	escape(locals);
	return locals[n];
}

CASE(leaf_with_frame, IN_USER)
{
	RECORD(leaf_with_frame);
	CALLED_BY(leaf_with_locals, leaf_with_frame);
	WHILE_SAMPLING(leaf_with_frame)
		leaf_with_locals(3);
}

/* The early return comes first, and needs no frame. */
SAMPLED(returns_early) static int returns_early(int n)
{
	if (__builtin_expect(n & 1, 1))
		return 0;
	work();
	return sink + n;
}

/* It has a frame on both ways through, but need save its link on one only. */
SAMPLED(saves_link_late) static int saves_link_late(int n)
{
	int locals[100];

	locals[0] = n;
	escape(locals);
	if (__builtin_expect(n & 1, 1))
		return locals[0];
	work();
	return locals[1];
}

#define SHRINK_WRAP_CASE(name, fn)						\
	CASE(name, EVERYWHERE)							\
	{									\
		int n = 0;							\
										\
		RECORD(name);							\
		CALLED_BY(fn, name);						\
		CALLED_BY(work, fn);						\
		WHILE_SAMPLING(name)						\
			fn(n++);						\
	}

SHRINK_WRAP_CASE(shrink_wrapped, returns_early)
SHRINK_WRAP_CASE(frame_before_link, saves_link_late)

/* A link register still points into this function while it spins. */
SAMPLED(spins_after_call) static void spins_after_call(void)
{
	RECORD(spins_after_call);
	work();
	for (int i = unknown(6); i; i--)
		WRITE_ONCE(sink, i);
}

PATH_CASE(stale_link, spins_after_call(), spins_after_call)

SAMPLED(jumps_directly) static void jumps_directly(void)
{
	RECORD(jumps_directly);
	inner();
}

SAMPLED(jumps_indirectly) static void jumps_indirectly(void (*next)(void))
{
	RECORD(jumps_indirectly);
	sink = tiny(0);
	next();
}

CASE(tail_calls, EVERYWHERE)
{
	RECORD(tail_calls);
	CALLED_BY(tiny, jumps_indirectly);
	CALLED_BY(work, inner);
	WHILE_SAMPLING(tail_calls)
		jumps_indirectly(jumps_directly);
}

SAMPLED(inner_alloca) static void inner_alloca(int size)
{
	char array[size];

	RECORD(inner_alloca);
	escape(array);
	CALL(work());
}

SAMPLED(outer_alloca) static void outer_alloca(int size)
{
	RECORD(outer_alloca);
	escape(alloca(size));
	CALL(inner_alloca(size));
}

PATH_CASE(dynamic_frames, outer_alloca(16 + (window.noise >> 24)), inner_alloca)

#define BIG_LINK(fn, size, callee)						\
	SAMPLED(fn) static void fn(void)					\
	{									\
		char locals[size];						\
										\
		RECORD(fn);							\
		escape(locals);							\
		CALL(callee());							\
	}

/* Too large for a 16-bit offset, signed and unsigned. */
BIG_LINK(frame_40k, 40000, work)
BIG_LINK(frame_70k, 70000, frame_40k)
PATH_CASE(large_frames, frame_70k(), frame_40k)

SAMPLED(realigns) static void realigns(void)
{
	char locals[64] __aligned(64);

	RECORD(realigns);
	escape(locals);
	CALL(work());
}

SAMPLED(realigns_alloca) static void realigns_alloca(int size)
{
	char locals[64] __aligned(64);

	RECORD(realigns_alloca);
	escape(locals);
	escape(alloca(size));
	CALL(realigns());
}

PATH_CASE(aligned_frames, realigns_alloca(48), realigns)

/* It keeps many values across its call, and some come on the stack. */
SAMPLED(saves_many) static int saves_many(int count, ...)
{
	int a = unknown(1), b = unknown(2), c = unknown(3), d = unknown(4);
	int e = unknown(5), f = unknown(6), g = unknown(7), h = unknown(8);
	va_list args;

	RECORD(saves_many);
	va_start(args, count);
	count += va_arg(args, int);
	va_end(args);
	CALL(work());
	return unknown(a) ^ unknown(b) ^ unknown(c) ^ unknown(d) ^ unknown(e) ^
	       unknown(f) ^ unknown(g) ^ unknown(h) ^ count;
}

PATH_CASE(variadic, saves_many(9, 1, 2, 3, 4, 5, 6, 7, 8, 9), saves_many)

/* Like an interpreter: every way to the return leads through the table. */
SAMPLED(interprets) static void interprets(const char *code)
{
	RECORD(interprets);
	for (;;) {
		switch (READ_ONCE(*code++)) {
		case 0:
			return;
		case 1:
			sink += 3;
			break;
		case 2:
			sink ^= 5;
			break;
		case 3:
			CALL(work());
			break;
		case 4:
			sink >>= 1;
			break;
		case 5:
			sink &= 0xff;
			break;
		case 6:
			sink |= 0x10;
			break;
		case 7:
			sink = -sink;
			break;
		default:
			__builtin_unreachable();
		}
	}
}

PATH_CASE(jump_table, interprets("\1\2\3\4\5\6\7"), interprets)

static sigjmp_buf way_out;

static void leave_endless_loop(int signal)
{
	siglongjmp(way_out, 1);
}

/* No path leads out of it: it ends by a fault. */
SAMPLED(endless) static void __noreturn endless(int *nowhere)
{
	RECORD(endless);
	window.path.anchor = &endless_info;
	for (;;) {
		int *target = window_is_open() ? &sink : nowhere;

		escape(target);
		WRITE_ONCE(*target, 0);
		work();
	}
}

SAMPLED(never_returns) static void __noreturn never_returns(void)
{
	RECORD(never_returns);
	endless(NULL);
}

CASE(noreturn_callers, EVERYWHERE)
{
	RECORD(noreturn_callers);
	CALLED_BY(work, endless);
	signal(SIGSEGV, leave_endless_loop);
	if (!sigsetjmp(way_out, 1))
		never_returns();
}

SAMPLED(bottom) static void bottom(void)
{
	RECORD(bottom);
	CALLED_BY(work, bottom);
	WHILE_SAMPLING(bottom)
		work();
}

#define RECURSION_CASE(name, fn, size, depth)					\
	SAMPLED(fn) static void fn(unsigned int level)				\
	{									\
		char locals[size];						\
										\
		escape(locals);							\
		if (level)							\
			fn##_info.recursive_return = RETURN_ADDRESS();		\
		else								\
			RECORD(fn);						\
		if (unknown(level) < fn##_info.recursions)			\
			fn(level + 1);						\
		else								\
			bottom();						\
		escape(locals);							\
	}									\
										\
	CASE(name, EVERYWHERE)							\
	{									\
		RECORD(name);							\
		fn##_info.recursions = (depth) - 1;				\
		CALL(fn(0));							\
	}

/* More than a stack dump holds. */
RECURSION_CASE(twenty_4k_frames, recurses_4k, 4096, 20)
RECURSION_CASE(past_max_stack, recurses, 8, window.path.max_entries + 10)
