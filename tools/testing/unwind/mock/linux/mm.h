/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of a kernel as peek_old_pages.c and peek_page_cache.c need. The task has one page
 * table entry, mock_pte, and there is one folio, which is mock_pages.
 */
#ifndef _UNWIND_MOCK_MM_H
#define _UNWIND_MOCK_MM_H

#include <string.h>
#include <linux/kconfig.h>
#include <linux/kernel.h>

#define CONFIG_PGTABLE_LEVELS	4
#define PAGE_SHIFT		12
#define PAGE_SIZE		4096UL
#define VM_READ			1
#define VM_SPECIAL		2
#define VM_EXEC			4
#define VM_HUGETLB		8

#define pgoff_t			unsigned long
#define vm_flags_t		unsigned long

typedef unsigned long pgd_t, p4d_t, pud_t, pmd_t, pte_t;
struct mm_struct;

struct vm_area_struct {
	unsigned long vm_flags, vm_start, vm_pgoff;
	struct file *vm_file;
};

struct page {
	u8 bytes[PAGE_SIZE];
	bool uptodate, poisoned;
};

struct folio { pgoff_t index; };

static struct { struct mm_struct *mm; } *current;
static struct vm_area_struct mock_vma = { VM_READ };
static struct page mock_pages[2];
static pte_t mock_pte __maybe_unused;

/* The test supplies these, so that it can race with them. */
static long copy_from_kernel_nofault(void *to, const void *from, size_t len);
static struct vm_area_struct *vma_lookup(struct mm_struct *mm, unsigned long addr);

#define guard(name)		barrier
#define local_irq_save(flags)	((flags) = 0)
#define local_irq_restore(flags) ((void)(flags))
#define smp_rmb()		barrier()
#define access_ok(addr, len)	true
#define offset_in_page(addr)	((addr) % PAGE_SIZE)

#define pgd_offset(mm, addr)			(&mock_pte)
#define p4d_offset(p, addr)			(p)
#define pud_offset_lockless(p, entry, addr)	(p)
#define pmd_offset_lockless			pud_offset_lockless
#define pte_offset_map(p, addr)			(&mock_pte)
#define pte_unmap(p)				do { } while (0)
#define p4dp_get(p)		(*(p))
#define pudp_get		p4dp_get
#define pmdp_get_lockless	p4dp_get
#define ptep_get_lockless	p4dp_get
#define p4d_present(entry)	(entry)
#define pud_present		p4d_present
#define pmd_present		p4d_present
#define p4d_leaf(entry)		false
#define pud_leaf		p4d_leaf
#define pmd_leaf		p4d_leaf

#define pte_access_permitted(pte, write) (pte)
#define pte_none(pte)			(!(pte))
#define pte_same(a, b)			((a) == (b))
#define pte_pfn(pte)			0
#define pte_page(pte)			mock_pages
#define folio_pfn(folio)		0
#define pfn_valid(pfn)			((pfn) < ARRAY_SIZE(mock_pages))
#define pfn_to_page(pfn)		(&mock_pages[pfn])
#define PageUptodate(page)		((page)->uptodate)
#define PageHWPoison(page)		((page)->poisoned)
#define kmap_local_page(page)		((page)->bytes)
#define kunmap_local(addr)		do { } while (0)

#endif /* _UNWIND_MOCK_MM_H */
