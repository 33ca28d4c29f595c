// SPDX-License-Identifier: GPL-2.0
/*
 * Reading "old" user pages: those that are mapped, but whose accessed bit is
 * clear, so that an ordinary read would fault.
 *
 * fork() clears that bit on all of the child's pages, so a child's outer frames
 * stay in old pages until it returns to them.
 */
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/unwind_code.h>
#include <linux/unwind_peek.h>

#include "peek.h"

#define CHUNK_SIZE	128U

/**
 * unwind_open_old_page - map one of the current task's pages into the kernel
 * @page: the result
 * @addr: a user address in it
 *
 * No reference is taken on the page, since dropping it might take locks. It may
 * therefore be freed and reused while it is read. Keep the data private until
 * unwind_close_old_page() has returned true.
 *
 * Context: Any, including NMI. On success, interrupts are off until the page is
 * closed.
 * Return: false if the task has no such page, or may not read it.
 */
bool unwind_open_old_page(struct unwind_old_page *page, unsigned long addr)
{
	local_irq_save(page->flags);
	page->ptep = unwind_map_pte(current->mm, addr);
	if (page->ptep) {
		page->pte = ptep_get_lockless(page->ptep);
		if (pte_access_permitted(page->pte, false) && pfn_valid(pte_pfn(page->pte)) &&
		    !PageHWPoison(pte_page(page->pte))) {
			page->bytes = kmap_local_page(pte_page(page->pte));
			return true;
		}
		pte_unmap(page->ptep);
	}
	local_irq_restore(page->flags);
	return false;
}

/* Return: true if the page is still the task's, so that what was read can be used. */
bool unwind_close_old_page(struct unwind_old_page *page)
{
	bool is_same;

	/* Order the reads of the page before that of the PTE. Pairs with the unmapping. */
	smp_rmb();
	is_same = pte_same(page->pte, ptep_get_lockless(page->ptep));
	kunmap_local(page->bytes);
	pte_unmap(page->ptep);
	local_irq_restore(page->flags);
	return is_same;
}

/* @to may be a ring buffer that user space can read, so copy to it only once checked. */
static bool copy_from_old_page(void *to, unsigned long addr, unsigned int len)
{
	u8 chunk[CHUNK_SIZE] __uninitialized;
	struct unwind_old_page page;
	struct vm_area_struct *vma;
	unsigned int done, part;
	long err;

	guard(rcu)();
	vma = vma_lookup(current->mm, addr);
	/* No lock is held. The VMA may be changing or reused, but RCU keeps its memory valid. */
	if (!vma || (data_race(vma->vm_flags) & (VM_READ | VM_SPECIAL)) != VM_READ)
		return false;

	for (done = 0; done < len; done += part) {
		part = min(len - done, CHUNK_SIZE);
		if (!unwind_open_old_page(&page, addr))
			return false;
		err = copy_from_kernel_nofault(chunk, page.bytes + offset_in_page(addr) + done,
					       part);
		if (!unwind_close_old_page(&page) || err)
			return false;
		memcpy(to + done, chunk, part);
	}
	return true;
}

/**
 * unwind_copy_old_pages - retry, through the page tables, a user copy that has
 * faulted
 * @to: the kernel buffer
 * @from: an address of the current task's
 * @len: bytes to copy
 *
 * Context: Any, including NMI.
 * Return: the number of bytes that are still not copied.
 */
unsigned long unwind_copy_old_pages(void *to, const void __user *from, unsigned long len)
{
	unsigned long addr = (unsigned long)from;

	if (!current->mm || !access_ok(from, len))
		return len;

	while (len) {
		unsigned int part = min(len, PAGE_SIZE - offset_in_page(addr));

		if (!copy_from_old_page(to, addr, part))
			break;
		to += part;
		addr += part;
		len -= part;
	}
	return len;
}
