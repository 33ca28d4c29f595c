// SPDX-License-Identifier: GPL-2.0
/* For each instruction of a file, a call to the function that it is in. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "listing.h"

static void find_exports(const struct listing *listing, const char *objdump, const char *path,
			 struct caller *callers)
{
	FILE *table = objdump_start(objdump, "-T", NULL, path);
	char text[256];

	while (fgets(text, sizeof(text), table)) {
		const struct line *entry = listing_find(listing, strtoull(text, NULL, 16));

		if (entry && strstr(text, " DF "))
			callers[entry - listing->lines].exported = entry->addr;
	}
	/* A static program has no such table. */
	objdump_finish(table);
}

struct caller *find_callers(const struct listing *listing, const char *objdump, const char *path)
{
	struct caller *callers = calloc(listing->nr, sizeof(*callers));
	const struct line *lines = listing->lines, *target;

	if (!callers)
		err(2, "out of memory");
	find_exports(listing, objdump, path, callers);
	for (size_t i = 0; i < listing->nr; i++) {
		target = lines[i].flags & LINE_CALL ? listing_find(listing, lines[i].target) : NULL;
		if (target && target->first_of_entry == target)
			callers[target - lines].ra = lines[i].addr + lines[i].len;
	}

	/* A cold part has an entry of its own, and the caller of what jumps to it. */
	for (size_t i = 0; i < listing->nr; i++) {
		const struct line *start;

		target = listing_branch_target(listing, &lines[i]);
		start = target && lines[i].first_of_entry ? target->first_of_entry : NULL;
		if (start && !callers[start - lines].ra && !callers[start - lines].exported)
			callers[start - lines] = callers[lines[i].first_of_entry - lines];
	}

	for (size_t i = 0; i < listing->nr; i++)
		if (lines[i].first_of_entry)
			callers[i] = callers[lines[i].first_of_entry - lines];
	return callers;
}
