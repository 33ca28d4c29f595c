// SPDX-License-Identifier: GPL-2.0
/*
 * User memory that is mapped, but would fault for want of its accessed bit.
 *
 * fork() clears that bit on all of the child's pages, so a child's outer frames
 * lie in such pages for as long as it does not return to them.
 */
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/unwind_code.h>

#include "peek.h"

#define CHUNK_SIZE	128U

/* Interrupts are off, so no table is freed. A huge page gives no entry. */
static pte_t find_pte(struct mm_struct *mm, unsigned long addr)
{
	pgd_t *pgdp = pgd_offset(mm, addr), pgd = pgdp_get(pgdp);
	pte_t *ptep, pte = __pte(0);
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t pmd;

	if (pgd_none(pgd) || pgd_leaf(pgd))
		return pte;
	p4dp = p4d_offset_lockless(pgdp, pgd, addr);
	p4d = p4dp_get(p4dp);
	if (!p4d_present(p4d) || p4d_leaf(p4d))
		return pte;
	pudp = pud_offset_lockless(p4dp, p4d, addr);
	pud = pudp_get(pudp);
	if (!pud_present(pud) || pud_leaf(pud))
		return pte;
	pmd = pmdp_get_lockless(pmd_offset_lockless(pudp, pud, addr));
	if (!pmd_present(pmd) || pmd_leaf(pmd))
		return pte;

	ptep = pte_offset_map(&pmd, addr);
	if (ptep) {
		pte = ptep_get_lockless(ptep);
		pte_unmap(ptep);
	}
	return pte;
}

/*
 * No reference is taken on the page, since dropping it might take locks. Its
 * entry is looked up again afterwards instead. Until then the bytes may be those of
 * the page's next owner, and @to may be a ring buffer that the task has mapped, so
 * they wait on the stack.
 */
static bool read_page(void *to, unsigned long addr, unsigned int len)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	u8 chunk[CHUNK_SIZE] __uninitialized;
	unsigned int done, part;
	pte_t pte;

	guard(irqsave)();
	guard(rcu)();
	vma = vma_lookup(mm, addr);
	/* The VMA may be changing or reused, but is not freed. */
	if (!vma || (data_race(vma->vm_flags) & (VM_READ | VM_SPECIAL)) != VM_READ)
		return false;

	pte = find_pte(mm, addr);
	if (!pte_access_permitted(pte, false) || !pfn_valid(pte_pfn(pte)))
		return false;

	for (done = 0; done < len; done += part) {
		part = min(len - done, CHUNK_SIZE);
		if (!unwind_copy_page(chunk, pte_page(pte), offset_in_page(addr) + done, part))
			return false;
		/* Pairs with the store that unmaps the page. */
		smp_rmb();
		if (!pte_same(pte, find_pte(mm, addr)))
			return false;
		memcpy(to + done, chunk, part);
	}
	return true;
}

/**
 * unwind_copy_old_pages - go on with a copy from user memory that has faulted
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

		if (!read_page(to, addr, part))
			break;
		to += part;
		addr += part;
		len -= part;
	}
	return len;
}
