// SPDX-License-Identifier: GPL-2.0
/*
 * Cases for signal frames. The chain has the handler's frames, the trampoline,
 * the interrupted pc, and then its callers.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "window.h"

#define STACK_SIZE	(128 * 1024)

static bool spinning;

static void handle(int signal, void *handler, int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	must(!sigaction(signal, &action, NULL));
}

static void use_alternate_stack(void *base)
{
	stack_t stack = { .ss_sp = base, .ss_size = STACK_SIZE };

	must(!sigaltstack(&stack, NULL));
}

#define SENDER(fn, signal)							\
	SAMPLED(fn) __makes_syscalls static void fn(void)			\
	{									\
		raw_syscall(__NR_kill, window.pid, signal, 0);			\
	}

SENDER(send_usr1, SIGUSR1)
SENDER(send_usr2, SIGUSR2)

SAMPLED(looping_handler) static void looping_handler(int signal)
{
	RECORD(looping_handler);
	CALLED_BY(work, looping_handler);
	WHILE_SAMPLING(looping_handler)
		work();
}

SAMPLED(loop_in_handler) static void loop_in_handler(int flags)
{
	RECORD(loop_in_handler);
	CALLED_BY(send_usr1, loop_in_handler);
	looping_handler_info.interrupted = &send_usr1_info;
	handle(SIGUSR1, looping_handler, flags);
	CALL(send_usr1());
}

CASE(signal_plain, EVERYWHERE)
{
	RECORD(signal_plain);
	CALL(loop_in_handler(0));
}

CASE(signal_siginfo, EVERYWHERE)
{
	RECORD(signal_siginfo);
	CALL(loop_in_handler(SA_SIGINFO));
}

CASE(signal_stack_below, EVERYWHERE)
{
	static char stack[STACK_SIZE];

	RECORD(signal_stack_below);
	use_alternate_stack(stack);
	CALL(loop_in_handler(SA_ONSTACK));
}

CASE(signal_stack_above, EVERYWHERE)
{
	char stack[STACK_SIZE];

	RECORD(signal_stack_above);
	use_alternate_stack(stack);
	CALL(loop_in_handler(SA_ONSTACK | SA_SIGINFO));
}

#define REUSED_WORDS	128

static unsigned long *reused_top;

/* Like a coroutine library, it lends the interrupted stack to other data. */
SAMPLED(reusing_handler) static void reusing_handler(int signal)
{
	unsigned long *reused = reused_top - REUSED_WORDS;
	unsigned long saved[REUSED_WORDS];

	RECORD(reusing_handler);
	memcpy(saved, reused, sizeof(saved));
	for (int i = 0; i < REUSED_WORDS - 4; i++)
		reused[i] = (unsigned long)&reused[i + 4];
	looping_handler(signal);
	memcpy(reused, saved, sizeof(saved));
}

SAMPLED(lends_stack) static void lends_stack(void)
{
	RECORD(lends_stack);
	CALLED_BY(send_usr1, lends_stack);
	CALL(send_usr1());
}

CASE(signal_stack_reused, EVERYWHERE)
{
	static char stack[STACK_SIZE];
	unsigned long top;

	RECORD(signal_stack_reused);
	use_alternate_stack(stack);
	reused_top = &top;
	reusing_handler_info.interrupted = &send_usr1_info;
	handle(SIGUSR1, reusing_handler, SA_ONSTACK);
	window.path.may_be_cut = true;
	lends_stack();
	reused_top = NULL;
}

SAMPLED(nesting_handler) static void nesting_handler(int signal)
{
	RECORD(nesting_handler);
	CALL(loop_in_handler(SA_SIGINFO));
}

CASE(signal_nested, EVERYWHERE)
{
	RECORD(signal_nested);
	CALLED_BY(send_usr2, signal_nested);
	nesting_handler_info.interrupted = &send_usr2_info;
	handle(SIGUSR2, nesting_handler, 0);
	CALL(send_usr2());
}

SAMPLED(spinning_leaf) static void spinning_leaf(void)
{
	while (READ_ONCE(window.open))
		WRITE_ONCE(spinning, true);
}

SAMPLED(timer_handler) static void timer_handler(int signal)
{
	RECORD(timer_handler);
	if (READ_ONCE(spinning) && window.open)
		CALL(looping_handler(signal));
}

/* Not at a system call, and with the return address where the call left it. */
CASE(signal_in_leaf, EVERYWHERE)
{
	struct itimerval timer = { { .tv_usec = 1000 }, { .tv_usec = 1000 } };

	RECORD(signal_in_leaf);
	CALLED_BY(spinning_leaf, signal_in_leaf);
	timer_handler_info.interrupted = &spinning_leaf_info;
	handle(SIGPROF, timer_handler, SA_RESTART);
	must(!setitimer(ITIMER_PROF, &timer, NULL));
	spinning_leaf();
	signal(SIGPROF, SIG_IGN);
}

SAMPLED(brief_handler) static void brief_handler(int signal)
{
	RECORD(brief_handler);
}

/*
 * The handler's first and last instructions, and the trampoline. Not from the
 * clock in the kernel, which may find the user registers half rewritten.
 */
SAMPLED(deliver_signals) static void deliver_signals(int flags)
{
	RECORD(deliver_signals);
	CALLED_BY(send_usr1, deliver_signals);
	brief_handler_info.interrupted = &send_usr1_info;
	handle(SIGUSR1, brief_handler, flags);
	window.delivers_signals = true;
	if (window.source == AT_SYS_ENTER)
		window.target = in_signal_trampoline;
	else
		window.samples_left /= 8;	/* most of the time is the kernel's */
	WHILE_SAMPLING(deliver_signals)
		send_usr1();
}

#ifdef __csky__
/* Its emulator's clock all but never interrupts so short a stay in user mode. */
#define IN_TRAMPOLINE	AT_SYS_ENTER
#else
#define IN_TRAMPOLINE	(IN_USER | AT_SYS_ENTER)
#endif

CASE(trampoline_plain, IN_TRAMPOLINE)
{
	RECORD(trampoline_plain);
	CALL(deliver_signals(0));
}

CASE(trampoline_siginfo, IN_TRAMPOLINE)
{
	RECORD(trampoline_siginfo);
	CALL(deliver_signals(SA_SIGINFO));
}

#if defined(__csky__) || defined(__mips__)
static long trampoline;

static void note_trampoline(int signal)
{
	trampoline = (long)__builtin_return_address(0);
}

SAMPLED(unmap_page) __makes_syscalls static void unmap_page(long page, long size)
{
	raw_syscall(__NR_madvise, page, size, MADV_DONTNEED);
}

/* The handler returns to a page of the vDSO that is not mapped in. */
CASE(trampoline_faults, AT_OWN_EVENT)
{
	long size = getpagesize();
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_PAGE_FAULTS);

	RECORD(trampoline_faults);
	CALLED_BY(send_usr1, trampoline_faults);
	CALLED_BY(unmap_page, trampoline_faults);
	brief_handler_info.interrupted = &send_usr1_info;
	handle(SIGUSR1, note_trampoline, 0);
	raise(SIGUSR1);
	must(!madvise((void *)(READ_ONCE(trampoline) & -size), size, MADV_DONTNEED));
	handle(SIGUSR1, brief_handler, 0);
	attr.exclude_kernel = 1;
	window.target = in_signal_trampoline;
	window_use(attr);
	WHILE_SAMPLING(trampoline_faults) {
		unmap_page(trampoline & -size, size);
		send_usr1();
	}
}
#endif
