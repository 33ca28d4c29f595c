// SPDX-License-Identifier: GPL-2.0
/*
 * The code unwinder's window on machine code.
 */
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <linux/unwind_text.h>

/* No architecture has smaller pages, so a read within one is all or nothing. */
#define MIN_PAGE_SIZE	SZ_4K
#define WINDOW_ALIGN	32
#define NO_HOLE		((s32)0x80000000)

/* What a read costs, in instructions followed. */
#define REFILL_WORK	1
#define FAULT_WORK	8
#define LOOKUP_WORK	2

static bool is_hole(const struct unwind_text *text, unsigned long page)
{
	unsigned int i;

	for (i = 0; i < text->nr_holes; i++)
		if (text->holes[i] == page)
			return true;
	return false;
}

static noinline bool fetch_unmapped(struct unwind_text *text, unsigned long addr,
				    void *buf, unsigned int len)
{
	unsigned long page = addr / MIN_PAGE_SIZE;

	if (text->unmapped != page)
		text->work += FAULT_WORK;
	text->unmapped = page;
	if (is_hole(text, page))
		return false;

	text->work += LOOKUP_WORK;
	if (unwind_read_unmapped(text->reader, addr, buf, len))
		return true;
	if (text->nr_holes < UNWIND_MAX_HOLES)
		text->holes[text->nr_holes++] = page;
	return false;
}

static __always_inline bool fetch(struct unwind_text *text, unsigned long addr,
				  void *buf, unsigned int len)
{
	text->work += REFILL_WORK;
	if ((text->unmapped != addr / MIN_PAGE_SIZE &&
	     unwind_read_text(text->reader, addr, buf, len)) ||
	    fetch_unmapped(text, addr, buf, len)) {
		text->fleeting |= !unwind_undo_breakpoints(text->reader, addr, buf, len);
		return true;
	}
	text->missed = true;
	return false;
}

/**
 * unwind_text_refill - move the window
 * @text: the code
 * @addr: an address that the window must hold
 * @size: bytes wanted there, at most 32
 *
 * Return: how many of those could be read.
 */
unsigned int unwind_text_refill(struct unwind_text *text, unsigned long addr,
				unsigned int size)
{
	unsigned long page = addr & ~(MIN_PAGE_SIZE - 1UL);
	unsigned long start = addr & ~(WINDOW_ALIGN - 1UL);
	unsigned int len;

	if (text->work > text->max_work) {
		text->start = addr;
		text->len = 0;
		text->missed = true;
		return 0;
	}

	/* Just short of the window is where a backward scan goes next. */
	if (text->start - addr - 1 < sizeof(u32))
		start -= min_t(unsigned long, start - page,
			       UNWIND_TEXT_WINDOW - 2 * WINDOW_ALIGN);

	len = min_t(unsigned long, MIN_PAGE_SIZE - (start - page),
		    UNWIND_TEXT_WINDOW);
	text->start = start;
	text->len = 0;
	if (!fetch(text, start, text->window.bytes, len))
		return 0;
	if (addr - start + size > len &&
	    fetch(text, start + len, text->window.bytes + len, WINDOW_ALIGN))
		len += WINDOW_ALIGN;

	text->len = len;
	text->low = min(text->low, start);
	text->high = max(text->high, start + len - 1);
	return min_t(unsigned int, size, len - (addr - start));
}

/* Pack the holes for a cache entry, as pages from @pc. One that is too far is lost. */
void unwind_text_save_holes(const struct unwind_text *text, unsigned long pc,
			    s32 holes[UNWIND_MAX_HOLES])
{
	unsigned int i;

	for (i = 0; i < UNWIND_MAX_HOLES; i++) {
		long pages = i < text->nr_holes ? text->holes[i] - pc / MIN_PAGE_SIZE : NO_HOLE;

		holes[i] = pages == (s32)pages ? pages : NO_HOLE;
	}
}

/* Whether one of the holes that were saved can be read now. @text must be fresh. */
bool unwind_text_fills_hole(struct unwind_text *text, unsigned long pc,
			    const s32 holes[UNWIND_MAX_HOLES])
{
	bool filled = false;
	unsigned int i;

	for (i = 0; i < UNWIND_MAX_HOLES && !filled; i++) {
		unsigned long page = pc / MIN_PAGE_SIZE + holes[i];

		filled = holes[i] != NO_HOLE && unwind_text_refill(text, page * MIN_PAGE_SIZE, 1);
	}

	text->missed = false;
	text->nr_holes = 0;
	return filled;
}
