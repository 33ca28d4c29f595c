/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What mm/ reads for the code unwinder, where a user access would fault.
 *
 * An "old" page is one that is mapped, but whose accessed bit is clear. Where
 * software manages that bit, an ordinary read of such a page faults.
 */
#ifndef _LINUX_UNWIND_PEEK_H
#define _LINUX_UNWIND_PEEK_H

#include <linux/mm_types.h>

/**
 * struct unwind_old_page - an old page that is open for reading
 * @bytes: a kernel mapping of the page. Use only accessors that handle a fault.
 * @ptep: its page table entry
 * @pte: the value of that entry when the page was opened
 * @flags: saved interrupt state; interrupts are off until the page is closed
 */
struct unwind_old_page {
	const void *bytes;
	pte_t *ptep;
	pte_t pte;
	unsigned long flags;
};

bool unwind_open_old_page(struct unwind_old_page *page, unsigned long addr);
bool unwind_close_old_page(struct unwind_old_page *page);

bool unwind_has_no_pte(unsigned long addr);
bool unwind_read_file(unsigned long addr, void *buf, unsigned int len);
bool unwind_copy_anon_page(void *to, unsigned long addr, unsigned int len);

#endif /* _LINUX_UNWIND_PEEK_H */
