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

static void note_hole(struct unwind_text *text, unsigned long page)
{
	unsigned int i;

	for (i = 0; i < text->nr_holes; i++)
		if (text->holes[i] == page)
			return;
	if (i < UNWIND_MAX_HOLES)
		text->holes[text->nr_holes++] = page;
}

static noinline bool fetch_unmapped(struct unwind_text *text, unsigned long addr,
				    void *buf, unsigned int len)
{
	if (text->unmapped != addr / MIN_PAGE_SIZE)
		text->work += FAULT_WORK;
	text->unmapped = addr / MIN_PAGE_SIZE;
	text->work += LOOKUP_WORK;
	return unwind_read_unmapped(text->reader, addr, buf, len);
}

static __always_inline bool fetch(struct unwind_text *text, unsigned long addr,
				  void *buf, unsigned int len)
{
	if (text->work <= text->max_work) {
		text->work += REFILL_WORK;
		if ((text->unmapped != addr / MIN_PAGE_SIZE &&
		     unwind_read_text(text->reader, addr, buf, len)) ||
		    fetch_unmapped(text, addr, buf, len))
			return true;
		note_hole(text, addr / MIN_PAGE_SIZE);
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

/**
 * unwind_text_unprobe - put back the code that a probe's breakpoint replaced
 * @text: the code
 * @addr: an instruction that was just read, and turned out to be a trap
 *
 * Return: true if it was a probe; the window is mended until it next moves.
 */
bool unwind_text_unprobe(struct unwind_text *text, unsigned long addr)
{
	unsigned long offset = addr - text->start;

	return offset < text->len &&
	       unwind_read_probed(text->reader, addr, text->window.bytes + offset,
				  text->len - offset);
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
