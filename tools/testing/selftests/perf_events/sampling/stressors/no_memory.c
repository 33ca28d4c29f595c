// SPDX-License-Identifier: GPL-2.0
/*
 * The first callchain event allocates the unwinder's caches. Fail each of its
 * allocations in turn: the event must be refused, or work.
 */
#include <fcntl.h>
#include <limits.h>

#include "stress.h"

#define FAIL_NTH	"/proc/thread-self/fail-nth"

/* These only say what may fail, and how loudly; nothing fails unasked. */
static void allow_failures(const char *allocator)
{
	static const char *const switches[] = { "ignore-gfp-wait", "verbose" };
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++) {
		snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", allocator, switches[i]);
		must(write_text(path, "0"));
	}
}

static void expect_callers(const struct perf_event_attr *attr)
{
	struct sampler sampler;
	struct sample sample;

	sampler_open(&sampler, attr, 0, -1);
	sampler_start(&sampler);
	do {
		while (!sampler_next(&sampler, &sample))
			;
		check_user_chain(&sample);
	} while (sample.user.nr < 3);
	sampler_close(&sampler);
}

/* Returns whether there was an @nth allocation to fail. */
static bool open_failing(struct perf_event_attr *attr, int nth, int *refusals)
{
	int control = open(FAIL_NTH, O_RDWR), fd, error;
	char left;

	must(control >= 0 && dprintf(control, "%d", nth) > 0);
	fd = event_open(attr, 0, -1);
	error = errno;
	must(pread(control, &left, 1, 0) == 1 && write(control, "0", 1) == 1);
	close(control);

	if (fd >= 0)
		close(fd);
	else if (error == ENOMEM)
		++*refusals;
	else
		fail("without allocation %d, the error is: %s", nth, strerror(error));
	return left == '0';
}

static void each_allocation(const void *unused)
{
	struct perf_event_attr attr = clock_event();
	int nth = 1, refusals = 0;

	if (access(FAIL_NTH, W_OK))
		skip("the kernel has no fault injection");
	allow_failures("failslab");
	allow_failures("fail_page_alloc");
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.sample_period *= 10;

	while (open_failing(&attr, nth++, &refusals))
		expect_callers(&attr);
	if (!refusals)
		fail("no allocation failed");
	if (option_verbose)
		note("%d of %d failed allocations refused the event", refusals, nth - 2);
}

void add_no_memory_tests(void)
{
	add_test(each_allocation, NULL, "no_memory.each_allocation");
}
