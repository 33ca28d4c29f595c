// SPDX-License-Identifier: GPL-2.0
/*
 * A shared library. It is built twice, with the same layout but another
 * FRAME_SIZE, to take its own place in memory.
 */
#include "library.h"

#ifndef FRAME_SIZE
#define FRAME_SIZE 32
#endif

SAMPLED(library_inner) static void library_inner(void (*callback)(void))
{
	char locals[FRAME_SIZE];

	RECORD(library_inner);
	escape(locals);
	callback();
	barrier();
}

SAMPLED(library_entry) void library_entry(void (*callback)(void))
{
	RECORD(library_entry);
	library_inner(callback);
	barrier();
}

void library_leaf(void)
{
}

struct function *library_innermost(void)
{
	return &library_inner_info;
}
