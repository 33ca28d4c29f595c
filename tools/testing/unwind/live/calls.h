/* SPDX-License-Identifier: GPL-2.0 */
/* What the code alone can tell about a user chain. */
#ifndef _LIVE_CALLS_H
#define _LIVE_CALLS_H

#include "site.h"

struct call_check {
	unsigned int sound;	/* how many entries come before the first that cannot be true */
	unsigned int checked;	/* and before the first that cannot be checked */
	bool is_whole;		/* the sound entries get to the root */
};

enum link { LINK_AGREES, LINK_DIFFERS, LINK_UNKNOWN };

/*
 * The first @known entries are taken as true. With @keeps_records, a frame record
 * of generated code that leads elsewhere is a contradiction.
 */
struct call_check check_calls(const struct recording *recording, const struct sample *sample,
			      const struct chain *chain, unsigned int known, bool keeps_records);
/* Search the stack, from @from on, for a record with entry @index. If it agrees, move @from. */
enum link find_link(const struct recording *recording, const struct sample *sample,
		    const struct chain *chain, unsigned int index, uint64_t *from);
/* Whether the call before @caller names @callee's function, or one that jumps to it. */
bool calls_directly(const struct site *caller, const struct site *callee);
/* The same, but a call or a jump through a pointer will do. @callee is NULL if in no file. */
bool may_call(const struct site *caller, const struct site *callee);

#endif /* _LIVE_CALLS_H */
