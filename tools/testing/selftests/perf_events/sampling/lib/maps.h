/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The executable mappings of this process.
 */
#ifndef SAMPLING_MAPS_H
#define SAMPLING_MAPS_H

#include <linux/types.h>
#include <stdbool.h>

struct text_map {
	unsigned long start, end, offset;
	char name[32];		/* without the directory */
	bool as_in_file;	/* a file is mapped, and not for writing */
};

/* Take a new look at /proc/self/maps. */
void maps_read(void);
const struct text_map *maps_find(__u64 address);

/* The mapping after @map, or the first for NULL. Returns NULL after the last. */
const struct text_map *maps_next(const struct text_map *map);

/* Fault all code in: the kernel does not read a page that is not in memory. */
void maps_populate(void);

/* TASK_SIZE, as mmap() shows it. */
unsigned long top_of_user_space(void);

#endif
