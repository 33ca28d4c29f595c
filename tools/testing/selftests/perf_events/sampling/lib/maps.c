// SPDX-License-Identifier: GPL-2.0
/*
 * The executable mappings of this process.
 */
#include <sys/mman.h>

#include "maps.h"
#include "runner.h"

static struct text_map maps[32];
static unsigned int nr_maps;

void maps_read(void)
{
	FILE *file = fopen("/proc/self/maps", "r");
	char line[4096], mode[5];

	must(file);
	nr_maps = 0;
	while (nr_maps < ARRAY_SIZE(maps) && fgets(line, sizeof(line), file)) {
		struct text_map *map = &maps[nr_maps];
		const char *name = strrchr(line, '/');

		if (!strstr(line, "xp ") ||
		    sscanf(line, "%lx-%lx %4s %lx", &map->start, &map->end, mode,
			   &map->offset) != 4 || mode[0] != 'r')
			continue;
		map->as_in_file = name && mode[1] != 'w';
		name = name ? name + 1 : strchr(line, '[') ?: "[anonymous]";
		snprintf(map->name, sizeof(map->name), "%.*s",
			 (int)strcspn(name, "\n"), name);
		/* Some ABIs make the data executable, too. */
		if (strcmp(map->name, "[stack]") && strcmp(map->name, "[heap]"))
			nr_maps++;
	}
	fclose(file);
}

const struct text_map *maps_find(__u64 address)
{
	for (unsigned int i = 0; i < nr_maps; i++)
		if (address >= maps[i].start && address < maps[i].end)
			return &maps[i];
	return NULL;
}

const struct text_map *maps_next(const struct text_map *map)
{
	map = map ? map + 1 : maps;
	return map < maps + nr_maps ? map : NULL;
}

void maps_populate(void)
{
	maps_read();
	for (const struct text_map *map = maps; map < maps + nr_maps; map++) {
		if (!strcmp(map->name, "[vsyscall]"))
			continue;
		for (unsigned long at = map->start; at < map->end; at += getpagesize())
			READ_ONCE(*(char *)at);
	}
}

static bool is_user_address(unsigned long address)
{
	void *page = mmap((void *)address, 1, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (page == MAP_FAILED)
		return errno == EEXIST;
	munmap(page, 1);
	return true;
}

unsigned long top_of_user_space(void)
{
	static unsigned long top;	/* the search takes milliseconds */
	unsigned long last_page = 0;

	if (top)
		return top;
	for (unsigned long bit = ~(~0UL >> 1); bit >= getpagesize(); bit >>= 1)
		if (is_user_address(last_page | bit))
			last_page |= bit;
	top = last_page + getpagesize();
	return top;
}
