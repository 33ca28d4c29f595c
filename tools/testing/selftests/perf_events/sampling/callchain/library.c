// SPDX-License-Identifier: GPL-2.0
/*
 * A shared library. It is also built as two plugins, with one layout but two
 * values of FRAME_SIZE, so that one can take the place of the other.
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

static void __destructor library_unload(void)
{
	function_remove(&library_inner_info);
	function_remove(&library_entry_info);
}
