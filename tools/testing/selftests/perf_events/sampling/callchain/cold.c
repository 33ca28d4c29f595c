// SPDX-License-Identifier: GPL-2.0
/*
 * Samples that find no rule in the kernel's tables, and no code mapped.
 */
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "cold.h"
#include "lib/maps.h"
#include "lib/runner.h"

#define FIRST_UID	20000
#define TICK_NS		10000000

struct cold cold = { .tick = { 0, TICK_NS } };
static long faults_before;

static long page_faults(void)
{
	struct rusage usage;

	must(!getrusage(RUSAGE_SELF, &usage));
	return usage.ru_minflt;
}

static void add_range(const struct text_map *map)
{
	must(cold.nr_ranges < MAX_COLD_RANGES);
	cold.ranges[cold.nr_ranges].start = map->start;
	cold.ranges[cold.nr_ranges++].size = map->end - map->start;
}

void cold_prepare(struct sampler *sampler)
{
	const struct text_map *own = maps_find((unsigned long)__builtin_return_address(0));
	char filter[32];

	snprintf(filter, sizeof(filter), "id == %d", __NR_madvise);
	must(!ioctl(sampler->fd, PERF_EVENT_IOC_SET_FILTER, filter));

	/* The tables go when the last event is closed, so each case can use the same uids. */
	cold.uid = cold.uid ?: FIRST_UID;
	must(own && !seteuid(FIRST_UID) && !seteuid(0));

	/* The program's own code is faulted back in at once, so it goes last. */
	cold.nr_ranges = 0;
	for (const struct text_map *map = maps_next(NULL); map; map = maps_next(map))
		if (map != own && map->as_in_file)
			add_range(map);
	add_range(own);
	faults_before = page_faults();
}

void cold_relocate(void)
{
	const struct text_map *own = maps_find((unsigned long)__builtin_return_address(0));
	char *text;

	must(own);
	text = (char *)own->start;
	must(!mprotect(text, own->end - own->start, PROT_READ | PROT_WRITE | PROT_EXEC));
	WRITE_ONCE(*text, READ_ONCE(*text));
	must(!mprotect(text, own->end - own->start, PROT_READ | PROT_EXEC));
}

void cold_check(unsigned int samples)
{
	long faults = page_faults() - faults_before;

	if (faults < samples / cold.nr_ranges)
		fail("the code stayed mapped: %ld page faults for %u samples", faults, samples);
}
