/* SPDX-License-Identifier: GPL-2.0 */
/* What the sampled files say about the address in one entry of a user chain. */
#ifndef _LIVE_SITE_H
#define _LIVE_SITE_H

#include "go_table.h"
#include "sample.h"

enum root {
	ROOT_NONE,
	ROOT_START,	/* a program or a thread starts here */
	ROOT_CLONE,	/* a thread starts here, but its parent runs here too */
};

struct site {
	const struct image *image;
	uint64_t pc;		/* as the file has it, with any mode bit */
	uint64_t inside;	/* the current instruction, which for a caller is its call */
	bool has_row;
	bool is_mended;		/* @row is from the code, and so only a guess */
	struct row row;
	Dwarf_Frame *rules;	/* if the row leaves out an expression */
	unsigned int pushed;	/* bytes on the stack that no table accounts for */
	enum root root;
	const struct trampoline *trampoline;	/* if its code returns from a signal */
	struct go_function go;	/* has no name if this is not Go */
};

/* NULL if @pc is in no file. Unless it was @interrupted, it is a return address. */
const struct site *site_at(const struct recording *recording, uint32_t pid, uint64_t pc,
			   bool interrupted);

enum root find_root(const struct site *site);
const struct trampoline *find_trampoline(const struct site *site, bool interrupted);

static inline bool site_is_signal_return(const struct site *site)
{
	return site->trampoline || site->row.is_signal_frame;
}

#endif /* _LIVE_SITE_H */
