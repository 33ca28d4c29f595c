// SPDX-License-Identifier: GPL-2.0
/*
 * A program whose outer frames are swapped out. Its chains must be whole, and
 * those pages must stay unmapped.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "callchain/truth.h"
#include "stress.h"

#define NR_OUTER	3
#define NR_SAMPLES	200
#define PAGEMAP_SWAP_BIT	62

static struct sampler sampler;
static unsigned long callers[NR_OUTER];
/* The pages that have the outer frames, and nothing that is in use. */
static char *outer_start, *outer_end;
static char *stub;

static bool is_swapped(const char *page)
{
	int fd = open("/proc/self/pagemap", O_RDONLY);
	__u64 entry;

	must(pread(fd, &entry, sizeof(entry),
		   (unsigned long)page / getpagesize() * sizeof(entry)) == sizeof(entry));
	close(fd);
	return entry >> PAGEMAP_SWAP_BIT & 1;
}

static bool is_in_memory(char *page)
{
	unsigned char resident;

	must(!mincore(page, 1, &resident));
	return resident & 1;
}

/* A dirty page stays in the swap cache. Once it is written, map it again and it can be dropped. */
static void swap_out(char *page)
{
	while (is_in_memory(page)) {
		READ_ONCE(*page);
		must(!madvise(page, 1, MADV_PAGEOUT));
		usleep(20000);
	}
	must(is_swapped(page));
}

static void check_outer_frames(const struct sample *sample)
{
	unsigned int found = 0;

	for (unsigned int i = 0; i < sample->user.nr && found < NR_OUTER; i++)
		found += sample->user.ip[i] == callers[NR_OUTER - 1 - found];
	if (found != NR_OUTER)
		fail("a chain of %u entries has %u of the %u outer frames", sample->user.nr, found,
		     NR_OUTER);
}

static __opaque void sample_when_swapped(void)
{
	struct sample sample;
	char *page;

	for (page = outer_start; page < outer_end; page += getpagesize())
		swap_out(page);
	if (stub)
		swap_out(page_of(stub));

	sampler_start(&sampler);
	for (unsigned long nr = 0; nr < NR_SAMPLES;)
		if (sampler_next(&sampler, &sample)) {
			check_outer_frames(&sample);
			nr++;
		}
	sampler_stop(&sampler);

	for (page = outer_start; page < outer_end; page += getpagesize())
		if (!is_swapped(page))
			fail("a page of the stack has been mapped");
}

static __opaque void inner_frame(void)
{
	char locals[getpagesize()];

	memset(locals, 1, sizeof(locals));
	escape(locals);
	callers[2] = RETURN_ADDRESS();
	outer_start = page_of(locals + sizeof(locals));
	if (stub)
		stub_at(stub)(sample_when_swapped);
	else
		sample_when_swapped();
	escape(locals);
}

/* Each frame has a page of locals, so each return address is in a page of its own. */
static __opaque void middle_frame(int signal)
{
	char locals[getpagesize()];

	memset(locals, 1, sizeof(locals));
	escape(locals);
	callers[1] = RETURN_ADDRESS();
	inner_frame();
	escape(locals);
}

static __opaque void outer_frame(bool by_signal)
{
	char locals[2 * getpagesize()];

	memset(locals, 1, sizeof(locals));
	escape(locals);
	callers[0] = RETURN_ADDRESS();
	outer_end = page_of(locals + sizeof(locals));
	if (by_signal)
		must(signal(SIGURG, middle_frame) != SIG_ERR && !raise(SIGURG));
	else
		middle_frame(0);
	escape(locals);
}

static void with_stack_swapped(const void *by_signal)
{
	struct perf_event_attr attr = clock_event();
	struct sysinfo info;

	must(!sysinfo(&info));
	if (!info.totalswap)
		skip("there is no swap");
	attr.exclude_kernel = 1;
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	/* As with perf record. Other samples cannot wait while the swap is read. */
	sampler_open(&sampler, &attr, 0, stay_on_this_cpu());
	outer_frame(by_signal);
}

static void with_code_swapped(const void *unused)
{
	stub = place_stub();
	with_stack_swapped(NULL);
}

void add_swap_tests(void)
{
	add_test(with_stack_swapped, NULL, "swap.outer_frames");
	add_test(with_stack_swapped, (void *)true, "swap.signal_frame");
	add_test(with_code_swapped, NULL, "swap.generated_code");
}
