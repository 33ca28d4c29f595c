/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A buffered reader for machine code, which also counts the work that is done.
 *
 * Work is the unit of all the unwinder's budgets. One unit is roughly the cost
 * of following one instruction.
 */
#ifndef _UNWIND_TEXT_H
#define _UNWIND_TEXT_H

#include <linux/types.h>
#include <unwind_reader.h>

#define UNWIND_TEXT_WINDOW	128
#define UNWIND_WORDS_PER_WORK	4
#define UNWIND_MAX_READS	4

/**
 * struct unwind_reads - the code that a search has read
 * @nr: entries in @ranges, or %UNWIND_MAX_READS + 1 if they did not all fit
 * @ranges: the address ranges
 */
struct unwind_reads {
	unsigned int nr;
	struct unwind_read {
		unsigned long start;
		unsigned long len;
	} ranges[UNWIND_MAX_READS];
};

/**
 * struct unwind_text - machine code, read a block at a time
 * @reader: where it comes from
 * @start: address of @window
 * @len: valid bytes in @window
 * @missed: a read has failed
 * @fleeting: a failure may have a temporary cause, such as a breakpoint or an unreadable
 *	stack page, and so must not be cached
 * @is_raw: leave breakpoints in the code
 * @work: the work done so far
 * @nr_words: words and halfwords read; each %UNWIND_WORDS_PER_WORK add a unit to @work
 * @max_work: once @work exceeds this, the window is not refilled, so reads fail
 * @toll: work spent on faults and breakpoints, which another process might not have
 * @max_total: once @work + @toll exceeds this, @toll is moved to @work
 * @unmapped: the number of the last page that a read faulted on
 * @absent: if not 0, an address in the first code found to be mapped but not in memory
 * @reads: if not NULL, the ranges that are read are recorded there
 * @window: the bytes
 */
struct unwind_text {
	struct unwind_reader *reader;
	unsigned long start;
	unsigned int len;
	bool missed;
	bool fleeting;
	bool is_raw;
	unsigned int work;
	unsigned int nr_words;
	unsigned int max_work;
	unsigned int toll;
	unsigned int max_total;
	unsigned long unmapped;
	unsigned long absent;
	struct unwind_reads *reads;
	union {
		u8 bytes[UNWIND_TEXT_WINDOW];
		u16 halves[UNWIND_TEXT_WINDOW / 2];
		u32 words[UNWIND_TEXT_WINDOW / 4];
		unsigned long align;
	} window;
};

static inline void unwind_text_init(struct unwind_text *text,
				    struct unwind_reader *reader)
{
	text->reader = reader;
	text->start = 0;
	text->len = 0;
	text->missed = false;
	text->fleeting = false;
	text->is_raw = false;
	text->work = 0;
	text->nr_words = 0;
	text->max_work = ~0U;
	text->toll = 0;
	text->max_total = ~0U;
	text->unmapped = ~0UL;
	text->absent = 0;
	text->reads = NULL;
}

/* Record in @reads all code that is read from now on. */
static inline void unwind_text_note_reads(struct unwind_text *text, struct unwind_reads *reads)
{
	reads->nr = 0;
	text->reads = reads;
	text->len = 0;
}

unsigned int unwind_text_refill(struct unwind_text *text, unsigned long addr,
				unsigned int size);

/**
 * unwind_text_bytes - get at up to 32 bytes of code
 * @text: the code
 * @addr: address of the first byte
 * @size: bytes wanted
 * @bytes: set to point at them, until the next read
 *
 * Return: how many there are, less than @size before an unreadable page.
 */
static inline unsigned int unwind_text_bytes(struct unwind_text *text,
					     unsigned long addr,
					     unsigned int size,
					     const u8 **bytes)
{
	unsigned long offset = addr - text->start;

	if (offset >= text->len || offset + size > text->len) {
		size = unwind_text_refill(text, addr, size);
		offset = addr - text->start;
	}
	*bytes = &text->window.bytes[offset];
	return size;
}

/* Bring @addr into the window. Scans read through this, so it charges for their work. */
static inline bool unwind_text_has(struct unwind_text *text,
				   unsigned long addr, unsigned int size)
{
	text->work += ++text->nr_words % UNWIND_WORDS_PER_WORK == 0;
	return addr - text->start < text->len ||
	       unwind_text_refill(text, addr, size) == size;
}

/* Read an aligned halfword, in the byte order of the code. */
static inline bool unwind_text_u16(struct unwind_text *text,
				   unsigned long addr, u16 *val)
{
	if (addr % 2 || !unwind_text_has(text, addr, 2))
		return false;
	*val = unwind_reader_u16(text->reader,
				 text->window.halves[(addr - text->start) / 2]);
	return true;
}

/* Read an aligned word, in the byte order of the code. */
static inline bool unwind_text_u32(struct unwind_text *text,
				   unsigned long addr, u32 *val)
{
	if (addr % 4 || !unwind_text_has(text, addr, 4))
		return false;
	*val = unwind_reader_u32(text->reader,
				 text->window.words[(addr - text->start) / 4]);
	return true;
}

#endif /* _UNWIND_TEXT_H */
