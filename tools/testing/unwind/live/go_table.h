/* SPDX-License-Identifier: GPL-2.0 */
/* The table of functions that Go's runtime unwinds by, which stripping leaves in. */
#ifndef _LIVE_GO_TABLE_H
#define _LIVE_GO_TABLE_H

#include "../cfi/image.h"

/* The functions that the runtime does not unwind as it does the others. */
enum go_role {
	GO_PLAIN,
	GO_GOEXIT,	/* each goroutine is given this as its first caller */
	GO_THREAD,	/* the runtime's first function in a thread */
	GO_CLONE,
	GO_MCALL,	/* leaves a goroutine for the system stack, for good */
	GO_MORESTACK,	/* the same, but the goroutine mostly goes on afterwards */
	GO_SCHEDULER,	/* has given up the goroutine that it came from */
	GO_SYSTEMSTACK,	/* calls a function on the system stack, and returns */
	GO_VDSO_CALL,	/* the same, with the old sp in a register */
	GO_INJECTED,	/* a signal handler makes it look called */
	GO_HANDLER,	/* called by the kernel, as a C function */
	GO_WRITES_SP,	/* in some other way that the table cannot describe */
};

struct go_function {
	const char *name;
	uint64_t start;
	enum go_role role;
	int32_t frame_size;	/* at the address asked for, without a pushed return address */
};

/* 0 if the file has no table in a format that we know. */
size_t go_nr_functions(const struct image *image);
uint64_t go_function_start(const struct image *image, size_t index);
bool go_function_at(const struct image *image, uint64_t addr, struct go_function *function);

#endif /* _LIVE_GO_TABLE_H */
