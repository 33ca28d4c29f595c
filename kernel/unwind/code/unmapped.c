// SPDX-License-Identifier: GPL-2.0
/*
 * Reading code that the task cannot read without a fault.
 */
#include <linux/unwind_peek.h>
#include <unwind_reader.h>

#include <asm/unwind_code.h>

/* The vDSO is not in the page cache, and a task may never fault it in. */
#ifndef arch_unwind_read_vdso
static bool arch_unwind_read_vdso(unsigned long addr, void *buf, unsigned int len)
{
	return false;
}
#endif

/* Read code, within one page, for which unwind_read_text() has failed. */
bool unwind_read_unmapped(struct unwind_reader *reader, unsigned long addr,
			  void *buf, unsigned int len)
{
	const struct unwind_mapping *mapping;

	if (!reader->user)
		return false;
	if (!unwind_copy_old_pages(buf, (void __user *)addr, len))
		return true;
	if (unwind_read_copy(reader, addr, buf, len))
		return true;
	mapping = unwind_mapping_at(reader, addr);
	if (mapping->kind == UNWIND_TEXT_PRIVATE && arch_unwind_read_vdso(addr, buf, len))
		return true;
	/* A private copy that is swapped out may differ from the file, unless a probe made it. */
	return (!mapping->copied || mapping->kind == UNWIND_TEXT_FIXED ||
		unwind_has_no_pte(addr)) &&
	       unwind_read_file(addr, buf, len);
}
