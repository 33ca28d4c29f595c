/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of a kernel as kernel/unwind/old_pages.c needs. The task has one page,
 * whose entry is mock_pte.
 */
#ifndef _UNWIND_MOCK_MM_H
#define _UNWIND_MOCK_MM_H

#include <string.h>
#include <linux/kernel.h>

#define PAGE_SIZE		4096UL
#define VM_READ			1
#define VM_SPECIAL		2

typedef unsigned long pgd_t, p4d_t, pud_t, pmd_t, pte_t;
struct mm_struct;
struct vm_area_struct { unsigned long vm_flags; };
struct page { u8 bytes[PAGE_SIZE]; };

static struct { struct mm_struct *mm; } *current;
static struct vm_area_struct mock_vma = { VM_READ };
static struct page mock_page;
static pte_t mock_pte;

static long copy_from_kernel_nofault(void *to, const void *from, size_t len);

#define guard(name)		barrier
#define data_race(value)	(value)
#define smp_rmb()		barrier()
#define access_ok(addr, len)	true
#define offset_in_page(addr)	((addr) % PAGE_SIZE)
#define vma_lookup(mm, addr)	((void)(mm), &mock_vma)

#define pgd_offset(mm, addr)			(&mock_pte)
#define p4d_offset_lockless(p, entry, addr)	(p)
#define pud_offset_lockless			p4d_offset_lockless
#define pmd_offset_lockless			p4d_offset_lockless
#define pte_offset_map(p, addr)			(p)
#define pte_unmap(p)				do { } while (0)
#define pgdp_get(p)		(*(p))
#define p4dp_get		pgdp_get
#define pudp_get		pgdp_get
#define pmdp_get_lockless	pgdp_get
#define ptep_get_lockless	pgdp_get
#define pgd_none(entry)		(!(entry))
#define p4d_present(entry)	(entry)
#define pud_present		p4d_present
#define pmd_present		p4d_present
#define pgd_leaf(entry)		false
#define p4d_leaf		pgd_leaf
#define pud_leaf		pgd_leaf
#define pmd_leaf		pgd_leaf

#define __pte(value)			(value)
#define pte_access_permitted(pte, write) (pte)
#define pte_same(a, b)			((a) == (b))
#define pfn_valid(pfn)			true
#define pte_page(pte)			(&mock_page)
#define PageHWPoison(page)		false
#define kmap_local_page(page)		((void *)(page))
#define kunmap_local(addr)		do { } while (0)

#endif /* _UNWIND_MOCK_MM_H */
