// SPDX-License-Identifier: GPL-2.0
/*
 * On some CPUs the kernel makes a program's atomic operations. A fault in one is
 * the program's all the same.
 */
#include <signal.h>
#include <sys/mman.h>

#include "stress.h"

static void sampled_fault(const void *unused)
{
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_PAGE_FAULTS);
	int *word = (int *)map_pages(1, PROT_READ | PROT_WRITE);
	struct sampler sampler;
	struct sample sample;
	unsigned int nr = 0;

	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	maps_read();
	sampler_open(&sampler, &attr, 0, -1);
	sampler_start(&sampler);
	must(__sync_bool_compare_and_swap(word, 0, 1));
	sampler_stop(&sampler);
	must(*word == 1);

	for (; sampler_next(&sampler, &sample); nr++)
		if (sample.kernel.nr || !sample.user.nr || !maps_find(sample.user.ip[0]))
			fail("the fault at %#llx is not given as the program's",
			     (unsigned long long)sample.ip);
	if (!nr)
		fail("the fault was not sampled");
}

static void signalled(int signal)
{
	pass();
}

static void swap_at(int *word)
{
	must(signal(SIGSEGV, signalled) != SIG_ERR && signal(SIGBUS, signalled) != SIG_ERR);
	__sync_bool_compare_and_swap(word, 0, 0);
	fail("there was no signal for %p", word);
}

static void read_only(const void *unused)
{
	swap_at((int *)map_pages(1, PROT_READ));
}

#ifdef __csky__
/* A compare that fails writes nothing. libgcc would read the word first, and map it. */
static void read_only_unequal(const void *unused)
{
	register int *a2 asm("a2") = (int *)map_pages(1, PROT_READ);
	register int a0 asm("a0") = 1;
	register int a1 asm("a1") = 2;

	asm volatile("trap 2" : "+r"(a0) : "r"(a1), "r"(a2) : "a3", "memory");
	must(a0);
}
#endif

static void past_user_space(const void *unused)
{
	swap_at((int *)(top_of_user_space() + 0x100000));
}

void add_atomic_tests(void)
{
	add_test(sampled_fault, NULL, "atomic.sampled_fault");
	add_test(read_only, NULL, "atomic.read_only");
#ifdef __csky__
	add_test(read_only_unequal, NULL, "atomic.read_only_unequal");
#endif
	add_test(past_user_space, NULL, "atomic.past_user_space");
}
