// SPDX-License-Identifier: GPL-2.0
/*
 * Cases for paths through libc, other libraries, and the stubs between.
 */
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

#include "lib/maps.h"
#include "library.h"
#include "window.h"

static void do_nothing(void)
{
}

static int all_equal(const void *a, const void *b)
{
	return 0;
}

/* A first call goes through the dynamic linker, which has a case of its own. */
static void __constructor bind_functions(void)
{
	const char *cpu_feature = CPU_FEATURE;
	struct timespec time = {};
	int array[2] = {};
	size_t size = ARRAY_SIZE(array);

	if (cpu_feature && !cpu_has(cpu_feature))
		return;
	escape(lfind(array, array, &size, sizeof(*array), all_equal));
	qsort(array, size, sizeof(*array), all_equal);
	escape(memmove((char *)array + 1, array, READ_ONCE(size)));
	close(open("/", O_RDONLY));
	nanosleep(&time, NULL);
	clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
	library_entry(do_nothing);
}

static bool outside_anchor(__u64 pc)
{
	return !function_holds(window.path.anchor, pc);
}

SAMPLED(compare) static int compare(const void *a, const void *b)
{
	RECORD(compare);
	CALL(work());
	return 1;
}

/* lfind() calls back from its own frame, so there is nothing to pass over. */
CASE(libc_callback, EVERYWHERE)
{
	int array[2] = {};
	size_t size = ARRAY_SIZE(array);

	RECORD(libc_callback);
	CALLED_BY(work, compare);
	WHILE_SAMPLING(libc_callback)
		escape(lfind(array, array, &size, sizeof(*array), compare));
}

/* With two elements, qsort() compares from one place only. */
CASE(libc_qsort, EVERYWHERE)
{
	int array[2] = {};

	RECORD(libc_qsort);
	CALLED_BY(work, compare);
	window.path.foreign_frames = 4;
	WHILE_SAMPLING(libc_qsort)
		qsort(array, ARRAY_SIZE(array), sizeof(*array), compare);
}

CASE(libc_memmove, IN_USER)
{
	static char buffer[256];
	size_t size = 200;

	RECORD(libc_memmove);
	/* Have the dynamic linker bind it first. */
	escape(memmove(buffer + 8, buffer, READ_ONCE(size)));
	window.path.foreign_frames = 1;
	window.target = outside_anchor;
	WHILE_SAMPLING(libc_memmove)
		escape(memmove(buffer + 8, buffer, READ_ONCE(size)));
}

CASE(libc_open_close, IN_SYSCALL | AT_SYS_ENTER)
{
	RECORD(libc_open_close);
	window.path.foreign_frames = 3;
	window.target = outside_anchor;
	WHILE_SAMPLING(libc_open_close)
		close(open("/", O_RDONLY));
}

CASE(libc_nanosleep, AT_SWITCH)
{
	struct timespec nap = { .tv_nsec = 1000000 };

	RECORD(libc_nanosleep);
	window.path.foreign_frames = 5;
	window.target = outside_anchor;
	WHILE_SAMPLING(libc_nanosleep)
		nanosleep(&nap, NULL);
}

CASE(shared_library, EVERYWHERE)
{
	RECORD(shared_library);
	work_info.caller = library_innermost();
	/* The first call goes through the dynamic linker. */
	window.path.foreign_frames = 8;
	WHILE_SAMPLING(shared_library)
		library_entry(work);
}

#ifndef STATIC_LINK
static bool in_vdso(__u64 pc)
{
	const struct text_map *map = maps_find(pc);

	return map && !strcmp(map->name, "[vdso]");
}

/* The coarse clock needs no system call, whatever the clock source. */
CASE(vdso, IN_USER)
{
	struct timespec now;

	RECORD(vdso);
	if (!VDSO_HAS_CLOCK)
		skip("the vDSO has no clock");
	window.path.foreign_frames = 4;
	window.target = in_vdso;
	WHILE_SAMPLING(vdso)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

SAMPLED(call_through_stub) static void call_through_stub(void)
{
	RECORD(call_through_stub);
	window.target = outside_anchor;
	WHILE_SAMPLING(call_through_stub)
		library_leaf();
}

CASE(plt_stub, IN_USER)
{
	RECORD(plt_stub);
	/* The first call binds it. */
	library_leaf();
	CALL(call_through_stub());
}

/* With LD_BIND_NOT, each call goes through the dynamic linker anew. */
CASE(lazy_binding, IN_USER)
{
	RECORD(lazy_binding);
	if (!getenv("LD_BIND_NOT")) {
		must(!setenv("LD_BIND_NOT", "1", 1));
		exec_test();
	}
	window.path.foreign_frames = 8;
	CALL(call_through_stub());
}
#endif

SAMPLED(on_new_stack) static void on_new_stack(void)
{
	RECORD(on_new_stack);
	CALLED_BY(work, on_new_stack);
	WHILE_SAMPLING(on_new_stack)
		work();
}

SAMPLED(thread_main) static void *thread_main(void *unused)
{
	RECORD(thread_main);
	thread_main_info.root = ROOT_THREAD;
	window_follow_me();
	CALL(on_new_stack());
	return NULL;
}

CASE(thread, EVERYWHERE)
{
	pthread_t id;

	must(!pthread_create(&id, NULL, thread_main, NULL));
	must(!pthread_join(id, NULL));
}

#if HAVE_MAKECONTEXT
SAMPLED(context_main) static void context_main(void)
{
	RECORD(context_main);
	context_main_info.root = ROOT_CONTEXT;
	CALL(on_new_stack());
}

CASE(context, EVERYWHERE)
{
	static char stack[64 * 1024];
	static ucontext_t here, there;

	must(!getcontext(&there));
	there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	there.uc_link = &here;
	makecontext(&there, context_main, 0);
	must(!swapcontext(&here, &there));
}
#else
CASE(context, IN_USER)
{
	skip("the C library has no makecontext()");
}
#endif
