// SPDX-License-Identifier: GPL-2.0
/*
 * Text that the task has not mapped, read by the kernel's own peek_page_cache.c.
 *
 * The mocks are set up anew for each read, so a page that loses a race loses it
 * every time, and two walks can be compared.
 */
#include <linux/bits.h>
#include <linux/fs.h>
#include <linux/mm.h>

#include "machine.h"

static unsigned long unwind_copy_old_pages(void *to, const void *from, unsigned long len);

/* The host's reader has a function of this name. */
#define unwind_read_unmapped read_by_page_cache
#include "peek_page_cache.c"
#include <kernel/unwind/code/unmapped.c>

/* Where in its file the text starts, in pages. */
#define FILE_OFFSET	5
/* Of every byte that is not the task's. */
#define FOREIGN		0xa5

static const struct machine *machine;
static enum fuzz_page state;
static struct address_space mapping;
static struct file file = { &mapping }, other_file;
static struct folio folio;
static unsigned int vma_lookups;

static void read_truth(u8 *to, unsigned long addr, unsigned int len)
{
	const struct unwind_region *text = &machine->regions[0];

	for (addr -= text->start; len--; addr++)
		*to++ = addr < text->size ? machine->text[addr] : 0;
}

static void reuse_pages(void)
{
	memset(mock_pages[0].bytes, FOREIGN, PAGE_SIZE);
	memset(mock_pages[1].bytes, FOREIGN, PAGE_SIZE);
}

static unsigned long unwind_copy_old_pages(void *to, const void *from, unsigned long len)
{
	if (state != FUZZ_PAGE_OLD)
		return len;
	read_truth(to, (unsigned long)from, len);
	return 0;
}

static struct vm_area_struct *vma_lookup(struct mm_struct *mm, unsigned long addr)
{
	if (state == FUZZ_PAGE_NO_MAPPING)
		return NULL;
	/* The file was closed after the first lookup, and its struct is now another's. */
	if (state == FUZZ_PAGE_REMAPPED && vma_lookups++)
		mock_vma.vm_file = &other_file;
	return &mock_vma;
}

static void *xa_load(struct xarray *array, unsigned long index)
{
	void *entry = index == array->index ? array->entry : NULL;

	if (state == FUZZ_PAGE_MOVED) {
		array->entry = NULL;
		folio.index = machine->header.pc;
	}
	return entry;
}

static long copy_from_kernel_nofault(void *to, const void *from, size_t len)
{
	if (state == FUZZ_PAGE_RECLAIMED) {
		mapping.i_pages.entry = NULL;
		reuse_pages();
	}
	memcpy(to, from, len);
	return 0;
}

static void set_up_mocks(unsigned long addr, unsigned int len)
{
	static typeof(*current) task;
	unsigned long start = machine->regions[0].start & -PAGE_SIZE;
	unsigned long index = FILE_OFFSET + (addr - start) / PAGE_SIZE;
	struct page *page = &mock_pages[state == FUZZ_PAGE_IN_FOLIO];

	current = &task;
	vma_lookups = 0;
	mock_pte = state == FUZZ_PAGE_SWAPPED;
	mock_vma = (struct vm_area_struct) {
		.vm_flags = VM_READ | VM_EXEC | (state == FUZZ_PAGE_DEVICE ? VM_SPECIAL : 0),
		.vm_start = start,
		.vm_pgoff = FILE_OFFSET,
		.vm_file = state == FUZZ_PAGE_ANONYMOUS ? NULL : &file,
	};
	folio.index = index - (page - mock_pages);
	mapping.i_pages = (struct xarray) { index, &folio };
	if (state == FUZZ_PAGE_ABSENT || state == FUZZ_PAGE_EVICTED)
		mapping.i_pages.entry = state == FUZZ_PAGE_EVICTED ? xa_mk_value(index) : NULL;

	reuse_pages();
	page->uptodate = state != FUZZ_PAGE_IN_FLIGHT;
	page->poisoned = state == FUZZ_PAGE_POISONED;
	if (state <= FUZZ_PAGE_LAST_READABLE || state == FUZZ_PAGE_RECLAIMED)
		read_truth(page->bytes + offset_in_page(addr), addr, len);
}

static enum fuzz_page state_at(unsigned long addr)
{
	const struct unwind_region *text = &machine->regions[0];
	unsigned long first = text->start / PAGE_SIZE;
	unsigned long last = (text->start + text->size - 1) / PAGE_SIZE;

	if (addr / PAGE_SIZE < first || addr / PAGE_SIZE > last)
		return FUZZ_PAGE_NO_MAPPING;
	return fuzz_page_state(&machine->header, addr / PAGE_SIZE - first);
}

bool machine_read_unmapped(const struct unwind_reader *reader, unsigned long addr, void *buf,
			   unsigned int len)
{
	struct unwind_reader task = { .user = reader->user };
	u8 truth[UNWIND_TEXT_WINDOW];
	bool read, is_copied;

	machine = container_of(reader->regions, const struct machine, regions[0]);
	state = state_at(addr);
	set_up_mocks(addr, len);
	/* With text relocations, a mapping has copies beside pages that are still the file's. */
	is_copied = state == FUZZ_PAGE_SWAPPED || addr / PAGE_SIZE % 2;
	task.mappings.last = (struct unwind_mapping) {
		.start = addr,
		.size = len,
		.kind = is_copied ? UNWIND_TEXT_PRIVATE : UNWIND_TEXT_FIXED,
		.copied = is_copied,
	};
	read = read_by_page_cache(&task, addr, buf, len);

	read_truth(truth, addr, len);
	fuzz_require(!read || !memcmp(buf, truth, len), "unmapped text is read as the task has it");
	fuzz_require(read || !reader->user || state > FUZZ_PAGE_LAST_READABLE,
		     "text that is in memory can be read");
	return read;
}
