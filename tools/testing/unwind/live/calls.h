/* SPDX-License-Identifier: GPL-2.0 */
/* What the code alone can tell about a user chain. */
#ifndef _LIVE_CALLS_H
#define _LIVE_CALLS_H

#include "site.h"

struct call_check {
	unsigned int sound;	/* how many entries come before the first that cannot be true */
	unsigned int checked;	/* and before the first whose code cannot be read */
	bool is_whole;		/* the sound entries get to the root */
};

/* The first @known entries are taken as true. */
struct call_check check_calls(const struct recording *recording, uint32_t pid,
			      const struct chain *chain, unsigned int known);
/* Whether the call before @caller names @callee's function, or one that jumps to it. */
bool calls_directly(const struct site *caller, const struct site *callee);
/* The same, but a call or a jump through a pointer will do. @callee is NULL if in no file. */
bool may_call(const struct site *caller, const struct site *callee);

#endif /* _LIVE_CALLS_H */
