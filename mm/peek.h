/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MM_PEEK_H
#define _MM_PEEK_H

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

/*
 * Interrupts must be off, so that no page table is freed. On SMP, that is enough
 * only with CONFIG_MMU_GATHER_RCU_TABLE_FREE.
 *
 * Return: NULL for a huge page too.
 */
static inline pte_t *unwind_map_pte(struct mm_struct *mm, unsigned long addr)
{
	pgd_t *pgdp = pgd_offset(mm, addr);
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t pmd;

	/* Where the top level is folded, a pgd_t may be an array, which cannot be copied. */
#if CONFIG_PGTABLE_LEVELS > 4
	pgd_t pgd = pgdp_get(pgdp);

	if (!pgd_present(pgd))
		return NULL;
	p4dp = p4d_offset_lockless(pgdp, pgd, addr);
#else
	p4dp = p4d_offset(pgdp, addr);
#endif
	p4d = p4dp_get(p4dp);
	if (!p4d_present(p4d) || p4d_leaf(p4d))
		return NULL;
	pudp = pud_offset_lockless(p4dp, p4d, addr);
	pud = pudp_get(pudp);
	if (!pud_present(pud) || pud_leaf(pud))
		return NULL;
	pmd = pmdp_get_lockless(pmd_offset_lockless(pudp, pud, addr));
	if (!pmd_present(pmd) || pmd_leaf(pmd))
		return NULL;
	return pte_offset_map(&pmd, addr);
}

/*
 * Copy from a page without holding a reference, so it may have been freed and
 * reused. The caller must check for that afterwards, and keep @to private until
 * then.
 *
 * kmap_local_page() takes no lock and nests, so this may be called in NMI.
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
