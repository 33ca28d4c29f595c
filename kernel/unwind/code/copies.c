// SPDX-License-Identifier: GPL-2.0
/*
 * The learner's copies of anonymous pages that a walk cannot read, such as
 * stack or generated code that is swapped out. They last for one run of the
 * learner, during which the task does not change its stack.
 */
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/unwind_peek.h>
#include <unwind_reader.h>

/* No architecture has smaller pages. */
#define COPY_SIZE	SZ_4K

static const void *find_copy(const struct unwind_copies *copies, unsigned long addr)
{
	unsigned int i;

	for (i = 0; i < copies->nr; i++)
		if (addr - copies->parts[i].start < COPY_SIZE)
			return copies->parts[i].bytes + addr % COPY_SIZE;
	return NULL;
}

/*
 * Context: Sleeps.
 * Return: true if there is now a copy of the memory around @addr, and was none before.
 */
bool unwind_add_copy(struct unwind_copies *copies, unsigned long addr)
{
	void *bytes __free(kfree) = NULL;
	unsigned long start = round_down(addr, COPY_SIZE);

	if (copies->nr == ARRAY_SIZE(copies->parts) || find_copy(copies, addr))
		return false;
	bytes = kmalloc(COPY_SIZE, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!bytes || !unwind_copy_anon_page(bytes, start, COPY_SIZE))
		return false;
	copies->parts[copies->nr].start = start;
	copies->parts[copies->nr++].bytes = no_free_ptr(bytes);
	return true;
}

void unwind_free_copies(struct unwind_copies *copies)
{
	while (copies->nr)
		kfree(copies->parts[--copies->nr].bytes);
}

/* Read within one page. Return: false if there is no copy of it. */
bool unwind_read_copy(const struct unwind_reader *reader, unsigned long addr, void *buf,
		      unsigned int len)
{
	const void *from = reader->copies ? find_copy(reader->copies, addr) : NULL;

	if (from)
		memcpy(buf, from, len);
	return from;
}

/* Read user stack that has faulted. If there is no copy of it, note that one is wanted. */
bool unwind_read_copied(struct unwind_reader *reader, unsigned long addr, void *buf,
			unsigned int len)
{
	unsigned int part;

	for (; len; addr += part, buf += part, len -= part) {
		part = min_t(unsigned int, len, COPY_SIZE - addr % COPY_SIZE);
		if (unwind_read_copy(reader, addr, buf, part))
			continue;
		/* A block may begin in a page that has a copy, and end in one that needs none. */
		if (!reader->copies || copy_from_user_nofault(buf, (void __user *)addr, part)) {
			reader->faulted = addr;
			return false;
		}
	}
	return true;
}

/* What unwind_read_word() does once its read has faulted. */
bool unwind_retry_word(struct unwind_reader *reader, unsigned long addr, unsigned int size,
		       unsigned long *value)
{
	u32 word;

	if (UNWIND_HAS_OLD_PAGES && unwind_read_old_word(reader, addr, size, value))
		return true;
	if (size == sizeof(long))
		return unwind_read_copied(reader, addr, value, size);
	if (!unwind_read_copied(reader, addr, &word, size))
		return false;
	*value = word;
	return true;
}
