/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CALLCHAIN_STUBS_H
#define CALLCHAIN_STUBS_H

#include "truth.h"

typedef void stub_fn(void (*callback)(void));

/* Code that runs wherever it is copied to. The two differ in frame size only. */
extern struct function small_stub_info, large_stub_info;

const char *stub_code(const struct function *stub);
size_t stub_size(const struct function *stub);

/* The way to call a copy that is at @address. */
stub_fn *stub_at(void *address);

#endif
