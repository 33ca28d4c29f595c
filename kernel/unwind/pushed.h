/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding a rule where a call pushes the return address.
 *
 * With a link register, a path that runs on after a call that never returns
 * gives itself away: it returns through a register that the call has spoilt.
 * Here any "ret" will do, so a rule needs other evidence. That is the alignment
 * of sp at calls, the code of the callees, and the frame being unwound.
 */
#ifndef _KERNEL_UNWIND_PUSHED_H
#define _KERNEL_UNWIND_PUSHED_H

#include "follow.h"

/* In a follow_plan, beside FOLLOW_PAST_INDIRECT and FOLLOW_INTERRUPTED: */
/* Allow calls with a misaligned sp, as compilers make to local functions. */
#define PUSHED_LOOSE		0x10
/* Find no rule, only whether the function at the start can return. */
#define PUSHED_CALLEE		0x20
/* Stop where a block ends, and take &unwind_search.body to hold there. */
#define PUSHED_TO_BODY		0x40
/* Replay: give up if the frame does not end about at &pushed_state.slot. */
#define PUSHED_EXPECT_SLOT	0x80
/* fp is just set up, so its distance from sp is the same whenever it is here. */
#define PUSHED_IN_PROLOGUE	0x100
/* Go on through code whose rule is in the table, rather than end there. */
#define PUSHED_NO_LINES		0x200

/* In &pushed_state.seen, what a pass has come across: */
#define SEEN_MISALIGNED		0x01	/* a path that only PUSHED_LOOSE allows */
#define SEEN_INDIRECT		0x02	/* a jump that may be a switch */
#define SEEN_UNFINISHED		0x04	/* more code than it could follow */
#define SEEN_SHORT_FRAME	0x08	/* sp one word short of alignment */
#define SEEN_EARLY		0x10	/* a path that takes PUSHED_IN_PROLOGUE */

/* In &follow_path.flags: */
#define PATH_FAR_JUMP		0x01	/* went a long way on, after a call */
#define PATH_LEFT		0x02	/* went on in another function */
#define PATH_GUESSED		0x04	/* took an indirect jump one way or another */
#define PATH_CALLEE_POPS	0x08	/* a fork: the last callee took an argument off */
#define PATH_BARE_CALL		0x10	/* returns with sp as it was at a call */

enum unwind_end unwind_pushed_follow(struct unwind_search *search,
				     const struct follow_plan *plan,
				     struct unwind_rule *rule);

bool unwind_pushed_is_return(struct unwind_search *search, unsigned long ra,
			     unsigned long *callee);
bool unwind_pushed_confirm(struct unwind_search *search,
			   const struct unwind_rule *rule, bool aligned);
bool unwind_pushed_slot(struct unwind_search *search,
			const struct unwind_rule *rule, unsigned long *slot);
bool unwind_pushed_holds_now(struct unwind_search *search, const struct unwind_rule *rule);
void unwind_pushed_scan_ended(struct unwind_search *search, unsigned long slot);
bool unwind_pushed_is_early(struct unwind_search *search,
			    const struct unwind_rule *rule);
unsigned long unwind_pushed_past_stub(struct unwind_search *search,
				      unsigned long callee);

#endif /* _KERNEL_UNWIND_PUSHED_H */
