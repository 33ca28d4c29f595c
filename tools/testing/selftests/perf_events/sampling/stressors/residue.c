// SPDX-License-Identifier: GPL-2.0
/*
 * A copy from user space that fails must still say how much it copied, when a
 * sample interrupts it and the sample's own read fails too. MIPS works that out
 * from a per-thread fault address, which both faults write.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

#include "stress.h"

#define READABLE	(104 / USER_COPY_GRAIN * USER_COPY_GRAIN)
#define STACK_PAGES	16
#define PROBE		"sampling/residue"

static struct perf_event_attr attr;
static char *stub;

static void write_into_hole(void)
{
	size_t size = getpagesize();
	char *hole = map_pages(2, PROT_READ) + size;
	FILE *file = tmpfile();
	struct sampler sampler;
	struct sample sample;
	ssize_t expected;

	must(file && !mprotect(hole, size, PROT_NONE));
	/* The walk will fail on this function's caller. C-SKY would leak the page. */
	must(!madvise(page_of(stub), size, MADV_DONTNEED));
	must(!mprotect(page_of(stub), size, PROT_NONE));
	expected = pwrite(fileno(file), hole - READABLE, 2 * READABLE, 0);
	if (expected <= 0)
		skip("this file system makes no short writes");

	sampler_open(&sampler, &attr, 0, -1);
	sampler_start(&sampler);
	for (unsigned long nr = 0; nr < (option_samples ?: 1500);) {
		ssize_t written = pwrite(fileno(file), hole - READABLE, 2 * READABLE, 0);

		if (written != expected)
			fail("after %lu samples, a write of %zd good bytes returned %zd",
			     nr, expected, written);
		while (sampler_next(&sampler, &sample)) {
			if (attr.sample_stack_user && sample.stack_copied == sample.stack_size)
				fail("the stack dump did not fault");
			nr++;
		}
	}
	pass();
}

static void call_through_stub(int signal)
{
	stub = place_stub();
	stub_at(stub)(write_into_hole);
}

static void residue(const void *field)
{
	struct sigaction action = { .sa_handler = call_through_stub, .sa_flags = SA_ONSTACK };
	stack_t stack = { .ss_size = STACK_PAGES * getpagesize() };

	attr = clock_event();
	attr.exclude_user = 1;
	attr.sample_period = 3 * attr.sample_period + 1;
	attr.sample_type = (unsigned long)field;
	if (attr.sample_type & PERF_SAMPLE_STACK_USER)
		attr.sample_stack_user = 16384;

	/* A stack that ends before the dump does. */
	stack.ss_sp = map_pages(2 * STACK_PAGES, PROT_NONE);
	must(!mprotect(stack.ss_sp, stack.ss_size, PROT_READ | PROT_WRITE));
	must(!sigaltstack(&stack, NULL) && !sigaction(SIGUSR1, &action, NULL));
	raise(SIGUSR1);
	fail("the handler returned");
}

/* A probe on the expiry of each timer reads from a bad user address. */
static void residue_of_probe(const void *unused)
{
	/* Not write_text(): to truncate this file removes everyone's events. */
	int result, events = open(tracefs_path("dynamic_events"), O_WRONLY | O_APPEND);

	if (!file_has(tracefs_path("README"), "<attached-group>.<attached-event>"))
		skip("the kernel has no event probes");
	must(dprintf(events, "e:%s timer.hrtimer_expire_entry word=+u0(\\16):u32", PROBE) > 0);
	must(write_text(tracefs_path("events/" PROBE "/enable"), "1"));
	result = run_apart(residue, (void *)PERF_SAMPLE_IP);
	must(write_text(tracefs_path("events/" PROBE "/enable"), "0"));
	must(dprintf(events, "-:%s", PROBE) > 0);
	_exit(result);
}

void add_residue_tests(void)
{
	add_test(residue, (void *)PERF_SAMPLE_STACK_USER, "residue.stack_dump");
	add_test(residue, (void *)PERF_SAMPLE_CALLCHAIN, "residue.callchain");
	add_test(residue_of_probe, NULL, "residue.probe");
}
