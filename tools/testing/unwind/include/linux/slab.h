/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UNWIND_HOST_SLAB_H
#define _UNWIND_HOST_SLAB_H

#include <stdlib.h>

/* If not 0, every so many allocations fail. */
extern unsigned int host_failing_allocations;

void *host_alloc(size_t size, int zeroed);

#define kmalloc(size, gfp)	host_alloc(size, 0)
#define kcalloc(n, size, gfp)	host_alloc((n) * (size), 1)
#define kfree(pointer)		free(pointer)

#endif /* _UNWIND_HOST_SLAB_H */
