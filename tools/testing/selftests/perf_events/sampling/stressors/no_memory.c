// SPDX-License-Identifier: GPL-2.0
/*
 * The first callchain event allocates the unwinder's caches, if it is turned on.
 * The event must not depend on that.
 */
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>

#include "stress.h"

#define FAIL_NTH	"/proc/thread-self/fail-nth"
#define FAIL_PAGES	"/sys/kernel/debug/fail_page_alloc/"
/* Only the unwinder's per-CPU memory takes an allocation of this size. */
#define LARGE_FILTER	"bytes_req > 16384"
#define LARGE_ORDER	"3"

/* These only say what may fail, and how loudly; nothing fails unasked. */
static void allow_failures(const char *allocator)
{
	static const char *const switches[] = { "ignore-gfp-wait", "verbose" };
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++) {
		snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", allocator, switches[i]);
		require_file(path, "the kernel has no fault injection");
		must(write_text(path, "0"));
	}
}

static struct perf_event_attr callchain_event(void)
{
	struct perf_event_attr attr = clock_event();

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.sample_period *= 10;
	return attr;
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

/* Fail each allocation in turn: the event must be refused, or work. */
static void each_allocation(const void *unused)
{
	struct perf_event_attr attr = callchain_event();
	int nth = 1, refusals = 0;

	allow_failures("failslab");
	allow_failures("fail_page_alloc");

	while (open_failing(&attr, nth++, &refusals))
		expect_callers(&attr);
	if (!refusals)
		fail("no allocation failed");
	if (option_verbose)
		note("%d of %d failed allocations refused the event", refusals, nth - 2);
}

static void open_without_caches(const void *unused)
{
	struct perf_event_attr attr = callchain_event();
	struct sampler sampler;
	struct sample sample;

	must(write_text("/proc/self/make-it-fail", "1"));
	sampler_open(&sampler, &attr, 0, -1);
	must(write_text("/proc/self/make-it-fail", "0"));
	if (read_number(FAIL_PAGES "times") > 0)
		fail("no allocation failed");
	sampler_start(&sampler);
	while (!sampler_next(&sampler, &sample))
		;
	/* The next event tries again. */
	expect_callers(&attr);
}

static void no_caches(const void *unused)
{
	static const char *const settings[][2] = {
		{ FAIL_PAGES "task-filter", "Y" }, { FAIL_PAGES "min-order", LARGE_ORDER },
		{ FAIL_PAGES "times", "1" }, { FAIL_PAGES "probability", "100" },
	};
	int result;

	if (getpagesize() > 4096)
		skip("the caches are not large for this size of page");
	allow_failures("fail_page_alloc");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		must(write_text(settings[i][0], settings[i][1]));
	result = run_apart(open_without_caches, NULL);
	must(write_text(FAIL_PAGES "probability", "0") && write_text(FAIL_PAGES "times", "1") &&
	     write_text(FAIL_PAGES "min-order", "1") && write_text(FAIL_PAGES "task-filter", "N"));
	_exit(result);
}

static void open_then_turn_on(const void *unused)
{
	struct perf_event_attr attr = callchain_event(), large = tracepoint_event("kmem/kmalloc");
	int counter;
	__u64 count;

	large.sample_period = 0;
	counter = must_open_event(&large, 0, -1);
	must(!ioctl(counter, PERF_EVENT_IOC_SET_FILTER, LARGE_FILTER));
	must(!ioctl(counter, PERF_EVENT_IOC_RESET, 0));

	must_open_event(&attr, 0, -1);
	must(read(counter, &count, sizeof(count)) == sizeof(count));
	if (count)
		fail("the caches were allocated");

	must(write_text(UNWIND_CODE, "1"));
	must(read(counter, &count, sizeof(count)) == sizeof(count));
	if (!count)
		fail("the open event got no caches when the unwinder was turned on");
}

static void turned_off(const void *unused)
{
	with_sysctl(UNWIND_CODE, "0", open_then_turn_on, NULL);
}

void add_no_memory_tests(void)
{
	add_test(each_allocation, NULL, "no_memory.each_allocation");
	add_test(no_caches, NULL, "no_memory.no_caches");
	add_test(turned_off, NULL, "no_memory.turned_off");
}
