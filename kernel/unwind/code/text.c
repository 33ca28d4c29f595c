// SPDX-License-Identifier: GPL-2.0
/*
 * Refilling the window through which the unwinder reads machine code.
 */
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <unwind_text.h>

/* No architecture has smaller pages, so a read within one is all or nothing. */
#define MIN_PAGE_SIZE	SZ_4K
#define WINDOW_ALIGN	32
/* Less than a page, so the gap is as readable as the code on its two sides. */
#define MAX_READ_GAP	SZ_1K

/* The costs of a read, in units of work. */
#define REFILL_WORK	1
#define BREAKPOINT_WORK	2
#define FAULT_WORK	12
#define LOOKUP_WORK	3

static noinline bool fetch_unmapped(struct unwind_text *text, unsigned long addr,
				    void *buf, unsigned int len)
{
	unsigned long page = addr / MIN_PAGE_SIZE;

	if (text->unmapped != page)
		text->toll += FAULT_WORK;
	text->unmapped = page;

	text->toll += LOOKUP_WORK;
	if (unwind_read_unmapped(text->reader, addr, buf, len))
		return true;
	/* Record the last byte, since the first may be at address 0, which means none. */
	if (!text->absent && unwind_text_kind(text->reader, addr) != UNWIND_TEXT_NONE)
		text->absent = addr + len - 1;
	return false;
}

/* Take the ranges within @gap of @read out of @reads, and widen @read to hold them. */
static void absorb_reads(struct unwind_reads *reads, struct unwind_read *read, unsigned int gap)
{
	struct unwind_read *range = reads->ranges + reads->nr;
	unsigned long start;

	while (range-- > reads->ranges) {
		if (read->start - range->start > range->len + gap &&
		    range->start - read->start > read->len + gap)
			continue;
		start = min(read->start, range->start);
		read->len = max(read->start - start + read->len, range->start - start + range->len);
		read->start = start;
		*range = reads->ranges[--reads->nr];
	}
}

static noinline void note_read(struct unwind_reads *reads, unsigned long start, unsigned int len)
{
	struct unwind_read read = { start, len };

	if (reads->nr > UNWIND_MAX_READS)
		return;
	absorb_reads(reads, &read, 0);
	/* A path through a large function jumps about, so take in the code that it skips. */
	if (reads->nr == UNWIND_MAX_READS)
		absorb_reads(reads, &read, MAX_READ_GAP);
	if (reads->nr++ < UNWIND_MAX_READS)
		reads->ranges[reads->nr - 1] = read;
}

static __always_inline bool fetch_window(struct unwind_text *text, unsigned long addr,
					 void *buf, unsigned int len)
{
	text->work += REFILL_WORK;
	if ((text->unmapped != addr / MIN_PAGE_SIZE &&
	     unwind_read_text(text->reader, addr, buf, len)) ||
	    fetch_unmapped(text, addr, buf, len)) {
		if (unwind_may_have_breakpoints(text->reader, addr) && !text->is_raw) {
			text->toll += BREAKPOINT_WORK;
			text->fleeting |= !unwind_undo_breakpoints(text->reader, addr, buf, len);
		}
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

	/*
	 * A failure is cached for all processes, so whether a method reaches
	 * its limit must not depend on which pages this one has mapped. Keep
	 * the toll out of the work until the walk's whole budget is spent.
	 */
	if (unlikely(text->toll) && text->work + text->toll > text->max_total) {
		text->work += text->toll;
		text->toll = 0;
	}
	if (text->work > text->max_work) {
		text->start = addr;
		text->len = 0;
		text->missed = true;
		return 0;
	}

	/* An address just below the window means a backward scan, so read further back. */
	if (text->start - addr - 1 < sizeof(u32))
		start -= min_t(unsigned long, start - page,
			       UNWIND_TEXT_WINDOW - 2 * WINDOW_ALIGN);

	len = min_t(unsigned long, MIN_PAGE_SIZE - (start - page),
		    UNWIND_TEXT_WINDOW);
	text->start = start;
	text->len = 0;
	if (!fetch_window(text, start, text->window.bytes, len))
		return 0;
	if (addr - start + size > len &&
	    fetch_window(text, start + len, text->window.bytes + len, WINDOW_ALIGN))
		len += WINDOW_ALIGN;

	text->len = len;
	if (unlikely(text->reads))
		note_read(text->reads, start, len);
	return min_t(unsigned int, size, len - (addr - start));
}
