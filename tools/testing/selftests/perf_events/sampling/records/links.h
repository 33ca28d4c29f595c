/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Functions that keep frame records, and run wherever they are copied to.
 *
 * Each is called with a step. It writes its return address there, and calls what
 * the step names, with the step after it.
 */
#ifndef RECORDS_LINKS_H
#define RECORDS_LINKS_H

struct step {
	void *next;
	unsigned long return_address;
	void *stack_top;
};

struct link {
	const char *start, *call, *end;
};

#define MAX_LINK_SIZE	256

/* An ordinary call, with many branches before the return. */
extern const struct link calling_link;
/* It makes its own return address and jumps, as an interpreter does. */
extern const struct link jumping_link;
/* It goes on at the step's stack_top. */
extern const struct link switching_link;
/* It calls getppid(), for as long as the C function that the step names returns true. */
extern const struct link last_link;

#ifdef __i386__
#define __link_call	__attribute__((__regparm__(1)))
#else
#define __link_call
#endif

#endif
