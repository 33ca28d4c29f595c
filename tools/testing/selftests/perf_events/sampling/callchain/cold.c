// SPDX-License-Identifier: GPL-2.0
/*
 * Samples that find no rule in the kernel's cache, and no code mapped.
 */
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "cold.h"
#include "lib/maps.h"
#include "lib/runner.h"

struct cold cold;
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

	if (!cold.spare_page)
		cold.spare_page = (long)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
					     -1, 0);
	must(cold.spare_page != (long)MAP_FAILED && own);

	/* The program's own code is faulted back in at once, so it goes last. */
	cold.nr_ranges = 0;
	for (const struct text_map *map = maps_next(NULL); map; map = maps_next(map))
		if (map != own && map->as_in_file)
			add_range(map);
	add_range(own);
	faults_before = page_faults();
}

void cold_check(unsigned int samples)
{
	long faults = page_faults() - faults_before;

	if (faults < samples / cold.nr_ranges)
		fail("the code stayed mapped: %ld page faults for %u samples", faults, samples);
}
