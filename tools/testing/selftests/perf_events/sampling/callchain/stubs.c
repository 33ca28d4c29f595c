// SPDX-License-Identifier: GPL-2.0
/*
 * Stand-ins for a JIT's output. This file is always built with -O2, so that
 * they refer to nothing outside themselves.
 */
#include "stubs.h"

#define STUB(fn, size)								\
	SAMPLED(fn) void fn(void (*callback)(void))				\
	{									\
		char locals[size];						\
										\
		escape(locals);							\
		callback();							\
		barrier();							\
	}

STUB(small_stub, 16)
STUB(large_stub, 64)

const char *stub_code(const struct function *stub)
{
	return (const char *)((unsigned long)stub->start & ~ISA_MODE_BITS);
}

size_t stub_size(const struct function *stub)
{
	return stub->end - stub_code(stub);
}

stub_fn *stub_at(void *address)
{
	static void *descriptor[3];

	if (!FUNCTION_DESCRIPTORS)
		return address + ((unsigned long)small_stub & ISA_MODE_BITS);
	memcpy(descriptor, small_stub, sizeof(descriptor));
	descriptor[0] = address;
	return (stub_fn *)descriptor;
}
