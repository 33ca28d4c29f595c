/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MM_PEEK_H
#define _MM_PEEK_H

#include <linux/highmem.h>
#include <linux/uaccess.h>

/*
 * Copy from a page that is not held, and so may have a new owner by now. The caller
 * must check for that afterwards, and @to must be private to it until then.
 *
 * A local mapping takes a free slot of the task's and no lock, so an NMI may make one.
 */
static inline bool unwind_copy_page(void *to, struct page *page, unsigned int offset,
				    unsigned int len)
{
	void *from;
	long err;

	if (PageHWPoison(page))
		return false;
	from = kmap_local_page(page);
	err = copy_from_kernel_nofault(to, from + offset, len);
	kunmap_local(from);
	return !err;
}

#endif /* _MM_PEEK_H */
