// SPDX-License-Identifier: GPL-2.0
/* For each instruction of a file, a call in that file to the function that it is in. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#include "listing.h"

/* For each line, the first of its entry in the frame table; or NULL. */
static const struct line **find_starts(const struct listing *listing, const char *objdump,
				       const char *path)
{
	const struct line **starts = calloc(listing->nr, sizeof(*starts));
	const struct line *end = listing->lines + listing->nr;
	FILE *table = objdump_start(objdump, "--dwarf=frames,no-follow-links", NULL, path);
	uint64_t low, high;
	char text[256];

	if (!starts)
		err(2, "out of memory");
	while (fgets(text, sizeof(text), table)) {
		const struct line *start, *line;

		if (sscanf(text, "%*x %*x %*x FDE cie=%*x pc=%" SCNx64 "..%" SCNx64,
			   &low, &high) != 2)
			continue;
		start = listing_find(listing, low);
		for (line = start; line && line < end && line->addr < high; line++)
			starts[line - listing->lines] = start;
	}
	if (!objdump_finish(table))
		errx(2, "%s: %s cannot list the frame table", path, objdump);
	return starts;
}

uint64_t *find_callers(const struct listing *listing, const char *objdump, const char *path)
{
	const struct line **starts = find_starts(listing, objdump, path);
	uint64_t *returns = calloc(listing->nr, sizeof(*returns));
	const struct line *lines = listing->lines, *target;

	if (!returns)
		err(2, "out of memory");
	for (size_t i = 0; i < listing->nr; i++) {
		target = lines[i].flags & LINE_CALL ? listing_find(listing, lines[i].target) : NULL;
		if (target && starts[target - lines] == target)
			returns[target - lines] = lines[i].addr + lines[i].len;
	}

	/* A cold part has an entry of its own, and the caller of what jumps to it. */
	for (size_t i = 0; i < listing->nr; i++) {
		const struct line *start;

		target = listing_branch_target(listing, &lines[i]);
		start = target && starts[i] ? starts[target - lines] : NULL;
		if (start && !returns[start - lines])
			returns[start - lines] = returns[starts[i] - lines];
	}

	for (size_t i = 0; i < listing->nr; i++)
		if (starts[i])
			returns[i] = returns[starts[i] - lines];
	free(starts);
	return returns;
}
