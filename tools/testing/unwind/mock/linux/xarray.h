/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UNWIND_MOCK_XARRAY_H
#define _UNWIND_MOCK_XARRAY_H

/* It has one entry. */
struct xarray {
	unsigned long index;
	void *entry;
};

/* The test supplies this, so that it can race with the lookup. */
static void *xa_load(struct xarray *array, unsigned long index);

#define xa_mk_value(value)	((void *)((value) << 1 | 1UL))
#define xa_is_value(entry)	((unsigned long)(entry) & 1)

#endif /* _UNWIND_MOCK_XARRAY_H */
