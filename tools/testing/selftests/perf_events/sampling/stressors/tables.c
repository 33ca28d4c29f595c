// SPDX-License-Identifier: GPL-2.0
/*
 * The unwinder's tables: who shares them, who fills them, and when they go.
 */
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

#include "stress.h"

#define OTHER_USER	4321
/* A table is given back only once it has not been used for a second. */
#define IDLE_US		1200000
/* The pc, the three functions below, and their caller. */
#define MIN_ENTRIES	5

static struct sampler sampler;

static void sample_signals(void)
{
	struct perf_event_attr attr = tracepoint_event("signal/signal_generate");

	stay_on_this_cpu();
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	attr.inherit = 1;
	sampler_open(&sampler, &attr, 0, sched_getcpu());
	sampler_start(&sampler);
}

static __opaque void innermost(void)
{
	kill(getpid(), SIGURG);
	barrier();
}

static __opaque void middle(void)
{
	innermost();
	barrier();
}

static __opaque void outermost(void)
{
	middle();
	barrier();
}

static void signal_as(const void *uid)
{
	must(!seteuid((unsigned long)uid));
	/* Neither fork() nor new executable memory changes a file's rules. */
	must(!mprotect(map_pages(1, PROT_NONE), 1, PROT_READ | PROT_EXEC));
	outermost();
	/* Or the signal to the parent would be a sample too. */
	sampler_stop(&sampler);
}

/* Return: how many frames of a new child's one sample had to be searched for. */
static __opaque unsigned long searches_in_child(unsigned long uid)
{
	unsigned long before = user_counter("cache_misses");
	struct sample sample;

	sampler_start(&sampler);
	must(run_apart(signal_as, (void *)uid) == KSFT_PASS);
	must(sampler_next(&sampler, &sample));
	if (sample.user.nr < MIN_ENTRIES)
		fail("the chain of user %lu has only %u entries", uid, sample.user.nr);
	return user_counter("cache_misses") - before;
}

static void shared_by_one_user(const void *unused)
{
	static const unsigned long uids[] = { 0, 0, OTHER_USER, OTHER_USER };
	unsigned long searches[ARRAY_SIZE(uids)];

	sample_signals();
	/* One call, so that each child has the same stack. */
	for (size_t i = 0; i < ARRAY_SIZE(uids); i++) {
		asm volatile("" : "+r"(i));
		searches[i] = searches_in_child(uids[i]);
	}
	if (searches[1] || searches[3])
		fail("a second child searched again: %lu and %lu times", searches[1], searches[3]);
	if (searches[2] < MIN_ENTRIES)
		fail("another user needed only %lu searches", searches[2]);
}

static void learn_from_one_sample(const void *unused)
{
	struct sample sample;

	sample_signals();
	/* One call, so that both samples have the same stack. */
	for (int i = 0; i < 2; i++) {
		asm volatile("" : "+r"(i));
		outermost();
		must(sampler_next(&sampler, &sample));
	}
	if (sample.user.nr < MIN_ENTRIES)
		fail("the second chain has only %u entries", sample.user.nr);
	if (!user_counter("learner_runs"))
		fail("the learner has never run");
}

static void look_up_only(const void *unused)
{
	with_sysctl(LOOK_AHEAD, "0", learn_from_one_sample, NULL);
}

static void given_back(const void *unused)
{
	sample_signals();
	outermost();
	sampler_stop(&sampler);
	if (!user_counter("table_bytes"))
		fail("a sample has left no table");

	usleep(IDLE_US);
	must(write_text("/proc/sys/vm/drop_caches", "2"));
	if (user_counter("table_bytes"))
		fail("idle tables outlast a call for memory");

	sampler_start(&sampler);
	outermost();
	sampler_close(&sampler);
	/* The event is freed on the way back from close(). */
	if (user_counter("table_bytes"))
		fail("tables outlast the last event");
}

void add_table_tests(void)
{
	add_test(shared_by_one_user, NULL, "tables.shared_by_one_user");
	add_test(look_up_only, NULL, "tables.look_up_only");
	add_test(given_back, NULL, "tables.given_back");
}
