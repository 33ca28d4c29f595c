// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that give an unwinder a hard time.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "stress.h"

#define NESTED_SIGNALS	12
#define STACK_SIZE	(256 * 1024)

static unsigned long (*corrupt_word)(unsigned long *slot);
static unsigned long *corrupt_from, *corrupt_to;
static unsigned long known_addresses[NESTED_SIGNALS + 2];
static int signal_depth;
static char *stub;

char *map_pages(unsigned int nr, int protection)
{
	char *pages = mmap(NULL, nr * getpagesize(), protection,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(pages != MAP_FAILED);
	return pages;
}

void *page_of(const void *address)
{
	return (void *)((unsigned long)address & -(unsigned long)getpagesize());
}

char *place_stub(void)
{
	size_t size = stub_size(&small_stub_info), page_size = getpagesize();
	char *page = map_pages(3, PROT_NONE) + page_size;
	char *code = page + page_size - ((size + 3) & ~3);

	must(!mprotect(page, page_size, PROT_READ | PROT_WRITE | PROT_EXEC));
	memcpy(code, stub_code(&small_stub_info), size);
	__builtin___clear_cache(code, code + size);
	return code;
}

__opaque void stir(void)
{
	static char *page;

	if (!page)
		page = map_pages(1, PROT_READ | PROT_WRITE);
	for (int i = 0; i < 4000; i++)
		WRITE_ONCE(page[i], i);
	madvise(page, 1, MADV_DONTNEED);
	usleep(1);
}

static unsigned long random_word(unsigned long *slot)
{
	return random() * 0x9e3779b97f4a7c15ULL;
}

/* As frame pointer or back chain, each leads to itself. */
static unsigned long own_address(unsigned long *slot)
{
	return (unsigned long)slot;
}

/* True return addresses and stack addresses, in the wrong places. */
static unsigned long plausible_word(unsigned long *slot)
{
	if (random() & 1)
		return (unsigned long)(slot + random() % 64 - 16);
	return known_addresses[random() % (signal_depth + 2)];
}

static __opaque void stir_for_ever(void)
{
	for (known_addresses[0] = RETURN_ADDRESS();; stir())
		for (unsigned long *slot = corrupt_from; slot < corrupt_to; slot++)
			*slot = corrupt_word(slot);
}

static __opaque void recurse(unsigned int depth, void (*then)(void))
{
	/* A frame of varying size needs a frame pointer. */
	char locals[8 + depth % 2];

	escape(locals);
	known_addresses[1] = RETURN_ADDRESS();
	if (depth)
		recurse(depth - 1, then);
	else
		then();
	barrier();
}

void deep_recursion(void)
{
	recurse(1000, stir_for_ever);
}

/* What runs in the part of the stack that is overwritten, and what on top. */
static void (*under_corruption)(void);
static void (*over_corruption)(void) = stir_for_ever;

static __opaque void corrupt_from_here(void)
{
	unsigned long here[8];

	escape(here);
	corrupt_from = here;
	over_corruption();
	corrupt_from = NULL;
}

void on_corrupt_stack(unsigned long (*word)(unsigned long *slot))
{
	unsigned long top;

	corrupt_word = word;
	corrupt_to = &top;
	recurse(8, under_corruption ?: corrupt_from_here);
	corrupt_to = NULL;
}

static void random_stack(void)
{
	on_corrupt_stack(random_word);
}

static void looped_frames(void)
{
	on_corrupt_stack(own_address);
}

static void shuffled_frames(void)
{
	on_corrupt_stack(plausible_word);
}

/* Called by the innermost handler. */
static void (*inside_signals)(void) = stir_for_ever;

static void nest(int signal)
{
	known_addresses[signal_depth + 2] = RETURN_ADDRESS();
	if (++signal_depth < NESTED_SIGNALS)
		raise(SIGUSR1 + (SIGUSR2 - SIGUSR1) * (signal_depth & 1));
	else
		inside_signals();
	barrier();
}

static void nest_with(int flags)
{
	struct sigaction action = { .sa_handler = nest, .sa_flags = SA_NODEFER };

	must(!sigaction(SIGUSR1, &action, NULL));
	action.sa_flags |= SA_SIGINFO | flags;
	must(!sigaction(SIGUSR2, &action, NULL));
	raise(SIGUSR1);
}

void nested_signals(void)
{
	nest_with(0);
}

static void alternate_stack(void)
{
	stack_t stack = { .ss_sp = malloc(STACK_SIZE), .ss_size = STACK_SIZE };

	must(!sigaltstack(&stack, NULL));
	nest_with(SA_ONSTACK);
}

/* The signal frames are sound, and lead to frames that loop. */
static void signals_over_loop(void)
{
	over_corruption = nested_signals;
	on_corrupt_stack(own_address);
}

static void shuffled_signal_frames(void)
{
	under_corruption = nested_signals;
	inside_signals = corrupt_from_here;
	on_corrupt_stack(plausible_word);
}

#if HAVE_MAKECONTEXT
static void switching_contexts(void)
{
	static ucontext_t here, there;
	void *stack = malloc(STACK_SIZE);

	for (;;) {
		getcontext(&there);
		there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
		there.uc_link = &here;
		makecontext(&there, stir, 0);
		swapcontext(&here, &there);
	}
}
#endif

static void do_nothing(void)
{
}

static void edge_of_mapping(void)
{
	stub_fn *entry = stub_at(place_stub());

	for (;; stir())
		for (int i = 0; i < 2000; i++)
			entry(do_nothing);
}

static void execute_only(void)
{
	stub = place_stub();
	must(!mprotect(page_of(stub), 1, PROT_EXEC));
	for (;;)
		stub_at(stub)(stir);
}

/* Its caller's code comes and goes, and is now true, now noise. */
static void *meddle(void *unused)
{
	size_t size = stub_size(&small_stub_info);

	for (;; usleep(100)) {
		munmap(page_of(stub), 1);
		usleep(100);
		must(mmap(page_of(stub), 1, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED);
		memcpy(stub, stub_code(&small_stub_info), size);
		for (int i = 0; i < 4; i++, usleep(100))
			stub[random() % size] = random();
	}
	return NULL;
}

static void stir_with_meddler(void)
{
	pthread_t thread;

	stir();
	must(!pthread_create(&thread, NULL, meddle, NULL));
	stir_for_ever();
}

static void vanishing_code(void)
{
	stub = place_stub();
	stub_at(stub)(stir_with_meddler);
}

static void *stir_once(void *unused)
{
	stir();
	return NULL;
}

void process_churn(void)
{
	for (unsigned int round = 0;; round++) {
		pid_t pid = fork();
		pthread_t thread;

		must(pid >= 0);
		if (!pid) {
			if (round & 1)
				execl("/proc/self/exe", "stress", EXIT_OPTION, NULL);
			_exit(0);
		}
		must(!pthread_create(&thread, NULL, stir_once, NULL));
		pthread_join(thread, NULL);
		waitpid(pid, NULL, 0);
	}
}

#define WORKLOAD(fn) { #fn, fn }

const struct workload workloads[] = {
	WORKLOAD(random_stack),
	WORKLOAD(looped_frames),
	WORKLOAD(shuffled_frames),
	WORKLOAD(deep_recursion),
	WORKLOAD(nested_signals),
	WORKLOAD(alternate_stack),
	WORKLOAD(signals_over_loop),
	WORKLOAD(shuffled_signal_frames),
#if HAVE_MAKECONTEXT
	WORKLOAD(switching_contexts),
#endif
	WORKLOAD(edge_of_mapping),
	WORKLOAD(execute_only),
	WORKLOAD(vanishing_code),
	WORKLOAD(process_churn),
	WORKLOAD(changing_file),
	WORKLOAD(unmounted_files),
	{}
};
