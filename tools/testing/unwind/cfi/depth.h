/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CFI_DEPTH_H
#define _CFI_DEPTH_H

#include "listing.h"

/* How far sp is below the CFA, on all paths to an instruction. */
struct depth {
	int32_t bytes;
	bool reached;
	bool anchored;	/* else no path is seen, and @bytes counts from an unknown sp */
	bool moved;	/* on some path, also by an amount that is not known */
	bool varies;	/* two paths are known to differ */
	bool is_target;	/* of a direct branch */
};

/* For each line, before it runs. */
struct depth *find_depths(const struct listing *listing);
struct depth depth_after(const struct listing *listing, const struct line *line, struct depth now);

#endif /* _CFI_DEPTH_H */
