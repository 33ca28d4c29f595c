// SPDX-License-Identifier: GPL-2.0
/*
 * Copying from an anonymous page that the current task cannot read without a
 * fault: one that is swapped out, old, or protected for NUMA balancing.
 *
 * The page table is left as it is, so the task's RSS and fault counts do not
 * change.
 */
#include <linux/cacheflush.h>
#include <linux/highmem.h>
#include <linux/leafops.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/pagemap.h>
#include <linux/swap.h>
#include <linux/swap_ops.h>
#include <linux/unwind_peek.h>

#include "internal.h"
#include "swap.h"

/* A lack of memory must not invoke the OOM killer. */
#define SWAP_IN_GFP	(GFP_HIGHUSER_MOVABLE | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

#ifdef CONFIG_SWAP
/* Return: the folio of a page that is swapped out, with a reference. Its read may be under way. */
static struct folio *start_swap_in(struct vm_area_struct *vma, unsigned long addr, pte_t pte)
{
	softleaf_t entry = softleaf_from_pte(pte);
	struct swap_io_ctx ctx = {};
	struct folio *folio;

	if (!softleaf_is_swap(entry))
		return NULL;
	folio = read_swap_cache_async(&ctx, entry, SWAP_IN_GFP, vma, addr);
	swap_read_submit(&ctx);
	return folio;
}

/* Return: the page of the locked @folio that has the data for @pte, or NULL. */
static struct page *swapped_page(struct folio *folio, pte_t pte)
{
	softleaf_t entry = softleaf_from_pte(pte);

	if (!softleaf_is_swap(entry) || !folio_matches_swap_entry(folio, entry))
		return NULL;
	return folio_file_page(folio, swp_offset(entry));
}
#else
static struct folio *start_swap_in(struct vm_area_struct *vma, unsigned long addr, pte_t pte)
{
	return NULL;
}

static struct page *swapped_page(struct folio *folio, pte_t pte)
{
	return NULL;
}
#endif

static struct page *page_of_pte(struct vm_area_struct *vma, unsigned long addr, pte_t pte,
				struct folio *swapped)
{
	if (!pte_present(pte))
		return swapped && folio_test_uptodate(swapped) ? swapped_page(swapped, pte) : NULL;
	/* Among text relocations this may be the file's page, which a sample cannot tell. */
	return vm_normal_page(vma, addr, pte);
}

/*
 * Copy from the page that is mapped, or else from *@swapped. If that is NULL
 * and the page is in swap, start to read it, and set *@swapped.
 */
static bool copy_from_vma(struct vm_area_struct *vma, void *to, unsigned long addr,
			  unsigned int len, struct folio **swapped)
{
	pmd_t *pmd = mm_find_pmd(vma->vm_mm, addr);
	bool copied, is_locked;
	struct page *page;
	pte_t *ptep, pte;
	spinlock_t *ptl;	/* the page table's lock */
	void *from;

	ptep = pmd ? pte_offset_map_lock(vma->vm_mm, pmd, addr, &ptl) : NULL;
	if (!ptep)
		return false;
	pte = ptep_get(ptep);
	/* The folio's lock keeps its swap entry from being reused for another's data. */
	is_locked = *swapped && folio_trylock(*swapped);
	page = page_of_pte(vma, addr, pte, is_locked ? *swapped : NULL);
	copied = page && !PageHWPoison(page);
	if (copied) {
		flush_anon_page(vma, page, addr);
		from = kmap_local_page(page);
		copy_from_user_page(vma, page, addr, to, from + offset_in_page(addr), len);
		kunmap_local(from);
	}
	if (is_locked)
		folio_unlock(*swapped);
	pte_unmap_unlock(ptep, ptl);

	if (!copied && !*swapped)
		*swapped = start_swap_in(vma, addr, pte);
	return copied;
}

static bool copy_from_mm(void *to, unsigned long addr, unsigned int len, struct folio **swapped)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	bool copied;

	if (mmap_read_lock_killable(mm))
		return false;
	vma = vma_lookup(mm, addr);
	copied = vma && vma->anon_vma &&
		 (vma->vm_flags & (VM_READ | VM_SPECIAL | VM_HUGETLB)) == VM_READ &&
		 arch_vma_access_permitted(vma, false, false, false) &&
		 copy_from_vma(vma, to, addr, len, swapped);
	mmap_read_unlock(mm);
	return copied;
}

/**
 * unwind_copy_anon_page - copy from an anonymous page, without faulting it in
 * @to: the kernel buffer
 * @addr: an address of the current task's
 * @len: bytes to copy, all in one page
 *
 * A page that is swapped out is read into the swap cache, and stays unmapped.
 *
 * Context: Sleeps.
 * Return: false if there is no such page, or the task may not read it.
 */
bool unwind_copy_anon_page(void *to, unsigned long addr, unsigned int len)
{
	struct folio *swapped = NULL;
	bool copied = copy_from_mm(to, addr, len, &swapped);

	if (!swapped)
		return copied;
	/* Wait without the mmap lock, which the task's other threads may need. */
	copied = !folio_wait_locked_killable(swapped) && copy_from_mm(to, addr, len, &swapped);
	folio_put(swapped);
	return copied;
}
