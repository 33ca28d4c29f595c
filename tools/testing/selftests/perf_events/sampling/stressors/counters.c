// SPDX-License-Identifier: GPL-2.0
/*
 * The unwinder's counters: a chain that is whole must not count as a failure.
 */
#include <pthread.h>

#include "lib/kallsyms.h"
#include "stress.h"

#define COUNTERS	"/sys/kernel/debug/unwind_code"
#define NR_CALLS	20
#define IDLE_US		300000

enum column { USER, KERNEL };

static struct sampler sampler;

static unsigned long read_counter(const char *name, enum column column)
{
	char line[128], word[32];
	unsigned long values[2];
	FILE *file;

	require_file(COUNTERS, "the kernel has no CONFIG_UNWIND_CODE_STATS");
	file = fopen(COUNTERS, "r");
	must(file);
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%31s %lu %lu", word, &values[USER], &values[KERNEL]) == 3 &&
		    !strcmp(word, name)) {
			fclose(file);
			return values[column];
		}
	}
	fail("there is no counter %s", name);
}

unsigned long user_counter(const char *name)
{
	return read_counter(name, USER);
}

/* A cold walk may run out of work, but must not end in any other way. */
static void expect_complete(enum column column, void (*take_samples)(void))
{
	long complete = -read_counter("end_complete", column);
	long ended = read_counter("end_budget", column) - read_counter("walks", column);

	take_samples();
	complete += read_counter("end_complete", column);
	ended += read_counter("walks", column) - read_counter("end_budget", column);
	/* The clock also finds the kernel in its entry code and its threads. */
	if (!complete || complete < ended - (column == KERNEL ? ended / 10 : 0))
		fail("%ld of %ld walks count as complete", complete, ended);
}

static void *call_kernel(void *unused)
{
	struct perf_event_attr attr = tracepoint_event("raw_syscalls/sys_enter");

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	sampler_open(&sampler, &attr, 0, -1);
	sampler_start(&sampler);
	for (int i = 0; i < NR_CALLS; i++)
		getppid();
	sampler_stop(&sampler);
	return NULL;
}

static void sample_thread(void)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, call_kernel, NULL) && !pthread_join(thread, NULL));
}

static void in_thread(const void *unused)
{
	expect_complete(USER, sample_thread);
}

#if !defined(__i386__) && !defined(__x86_64__)
static int idle_cpu;

static void sample_idle(void)
{
	struct perf_event_attr attr = clock_event();

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.sample_period *= 10;
	sampler_open(&sampler, &attr, -1, idle_cpu);
	sampler_start(&sampler);
	usleep(IDLE_US);
	sampler_stop(&sampler);
}

/* Boot code jumps there, so a caller would be from a stale link register. powerpc's calls. */
static void expect_secondary_is_outermost(void)
{
#ifndef __powerpc__
	struct sample sample;

	while (sampler_next(&sampler, &sample)) {
		for (unsigned int i = 0; i + 1 < sample.kernel.nr; i++) {
			const struct symbol *symbol = kallsyms_find(sample.kernel.ip[i] - 1);

			if (symbol && strstr(symbol->name, "start_secondary"))
				fail("%s has a caller", symbol->name);
		}
	}
#endif
}

/* The boot CPU's idle task and the others' start in different code. */
static void while_idle(const void *unused)
{
	cpu_set_t cpus;

	kallsyms_read();
	must(!sched_getaffinity(0, sizeof(cpus), &cpus));
	for (idle_cpu = 0; idle_cpu < CPU_SETSIZE; idle_cpu++) {
		if (!CPU_ISSET(idle_cpu, &cpus))
			continue;
		expect_complete(KERNEL, sample_idle);
		expect_secondary_is_outermost();
		sampler_close(&sampler);
	}
}
#endif

void add_counter_tests(void)
{
	add_test(in_thread, NULL, "counters.thread");
	/* x86 has an unwinder of its own for the kernel. */
#if !defined(__i386__) && !defined(__x86_64__)
	add_test(while_idle, NULL, "counters.idle");
#endif
}
