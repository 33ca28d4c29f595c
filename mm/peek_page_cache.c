// SPDX-License-Identifier: GPL-2.0
/*
 * Reading code that a task has not faulted in yet from the page cache.
 *
 * A child of fork() starts with none of its text mapped, and the first call to
 * a function faults, although the code is in memory.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/unwind_peek.h>
#include <linux/xarray.h>

#include "peek.h"

/* More pages than any folio has. It bounds an offset made from a racy folio->index. */
#define MAX_FOLIO_PAGES		BIT(18)

/*
 * Return: the file mapped at @addr, or NULL. No lock is held, so the VMA and
 * the file may be reused meanwhile, but RCU keeps their memory valid.
 */
static struct file *peek_vma_file(unsigned long addr, pgoff_t *index)
{
	struct vm_area_struct *vma = vma_lookup(current->mm, addr);
	const vm_flags_t wanted = VM_READ | VM_EXEC;

	/* Another thread may be changing the flags. */
	if (!vma || (data_race(vma->vm_flags) & (wanted | VM_SPECIAL | VM_HUGETLB)) != wanted)
		return NULL;

	/* Another thread may also be moving the VMA. */
	*index = data_race(vma->vm_pgoff + ((addr - vma->vm_start) >> PAGE_SHIFT));
	return READ_ONCE(vma->vm_file);
}

/*
 * No reference is taken on the folio, since dropping it might take locks.
 * Instead, check after the copy that it is still in the page cache.
 */
static bool copy_from_page_cache(struct address_space *mapping, pgoff_t index,
				 unsigned int offset, void *buf, unsigned int len)
{
	struct folio *folio = xa_load(&mapping->i_pages, index);
	unsigned long nth, pfn;
	struct page *page;

	if (!folio || xa_is_value(folio))
		return false;

	nth = index - READ_ONCE(folio->index);
	pfn = folio_pfn(folio) + nth;
	if (nth >= MAX_FOLIO_PAGES || !pfn_valid(pfn))
		return false;

	page = pfn_to_page(pfn);
	if (!PageUptodate(page) || !unwind_copy_page(buf, page, offset, len))
		return false;

	/* Order the copy before the second lookup. Pairs with the removal from the mapping. */
	smp_rmb();
	return xa_load(&mapping->i_pages, index) == folio;
}

/*
 * In a private mapping of a file, a page with no PTE is the file's: a copy has
 * one even while it is swapped out. It has none for the moment in which that is
 * replaced, which can spoil one sample.
 *
 * Context: Any, including NMI.
 */
bool unwind_has_no_pte(unsigned long addr)
{
	unsigned long flags;
	bool is_none = true;
	pte_t *ptep;

	/* Another CPU could free the page table, even with interrupts off here. */
	if (IS_ENABLED(CONFIG_SMP) && !IS_ENABLED(CONFIG_MMU_GATHER_RCU_TABLE_FREE))
		return false;

	local_irq_save(flags);
	ptep = unwind_map_pte(current->mm, addr);
	if (ptep) {
		is_none = pte_none(ptep_get_lockless(ptep));
		pte_unmap(ptep);
	}
	local_irq_restore(flags);
	return is_none;
}

/*
 * Read from the page cache of the file mapped at @addr, within one page. On
 * failure @buf may hold another page's data, and must not be used.
 *
 * Context: Any, including NMI.
 */
bool unwind_read_file(unsigned long addr, void *buf, unsigned int len)
{
	struct address_space *mapping;
	struct file *file;
	pgoff_t index;

	guard(rcu)();
	file = peek_vma_file(addr, &index);
	if (!file)
		return false;
	mapping = READ_ONCE(file->f_mapping);

	/* Check that the file is still mapped. If so, its inode outlasts this RCU section. */
	smp_rmb();
	return mapping && peek_vma_file(addr, &index) == file &&
	       READ_ONCE(file->f_mapping) == mapping &&
	       copy_from_page_cache(mapping, index, offset_in_page(addr), buf, len);
}
