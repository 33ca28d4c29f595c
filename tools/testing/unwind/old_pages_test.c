// SPDX-License-Identifier: GPL-2.0
/*
 * A stack dump is copied into a ring buffer that the task can watch. If the page
 * goes to a new owner during the copy, nothing of that owner's may ever be there.
 */
#include "peek_old_pages.c"

#include "harness.h"

#define OWN	0x11
#define OTHER	0x22

static u8 ring[PAGE_SIZE];
static unsigned int copies, copies_before_unmap, leaks;

static struct vm_area_struct *vma_lookup(struct mm_struct *mm, unsigned long addr)
{
	return &mock_vma;
}

static long copy_from_kernel_nofault(void *to, const void *from, size_t len)
{
	if (copies++ == copies_before_unmap) {
		mock_pte = 0;
		memset(mock_pages[0].bytes, OTHER, PAGE_SIZE);
	}
	memcpy(to, from, len);
	leaks += !!memchr(ring, OTHER, sizeof(ring));
	return 0;
}

static unsigned long dump_page(unsigned int unmap_after)
{
	static typeof(*current) task = { (struct mm_struct *)&task };

	current = &task;
	mock_pte = 1;
	memset(mock_pages[0].bytes, OWN, PAGE_SIZE);
	memset(ring, 0, sizeof(ring));
	copies = 0;
	copies_before_unmap = unmap_after;
	return unwind_copy_old_pages(ring, (void *)PAGE_SIZE, PAGE_SIZE);
}

TEST(next_owner_of_a_page_never_shows_in_the_buffer)
{
	unsigned int all;

	EXPECT_EQ(dump_page(-1), 0);
	EXPECT(!memcmp(ring, mock_pages[0].bytes, sizeof(ring)));

	for (all = copies; all--;) {
		EXPECT_EQ(dump_page(all), PAGE_SIZE);
		EXPECT(!memchr(ring, OTHER, sizeof(ring)));
	}
	EXPECT_EQ(leaks, 0);
}
