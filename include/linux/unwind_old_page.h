/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a user page that would fault for want of its accessed bit.
 */
#ifndef _LINUX_UNWIND_OLD_PAGE_H
#define _LINUX_UNWIND_OLD_PAGE_H

#include <linux/mm_types.h>

/**
 * struct unwind_old_page - such a page, while it is open
 * @bytes: a kernel mapping of it. A read may fault, and must allow for that.
 * @ptep: its entry
 * @pte: what that held
 * @flags: the state of interrupts, which are off until it is closed
 */
struct unwind_old_page {
	const void *bytes;
	pte_t *ptep;
	pte_t pte;
	unsigned long flags;
};

bool unwind_open_old_page(struct unwind_old_page *page, unsigned long addr);
bool unwind_close_old_page(struct unwind_old_page *page);

#endif /* _LINUX_UNWIND_OLD_PAGE_H */
