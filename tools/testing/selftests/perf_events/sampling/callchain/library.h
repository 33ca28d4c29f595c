/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CALLCHAIN_LIBRARY_H
#define CALLCHAIN_LIBRARY_H

#include "truth.h"

/* Calls @callback through two frames. */
void library_entry(void (*callback)(void));
void library_leaf(void);

/* Returns the innermost function of library_entry()'s path. */
struct function *library_innermost(void);

#endif
