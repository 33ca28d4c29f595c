/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The host's stand-in for the kernel's reader: memory is a list of regions.
 */
#ifndef _UNWIND_READER_H
#define _UNWIND_READER_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <unwind_mapping.h>

struct unwind_region {
	unsigned long start;
	unsigned long size;
	const void *data;	/* NULL if none of it is in memory */
	enum unwind_text_kind kind;
	/* Its bytes from this offset on, if not 0, are mapped but not in memory. */
	unsigned long resident;
	/* A bit for each of its first pages that a read of text would fault on. */
	u8 unmapped;
	/* Whose code it is, if not just that of its data; and where in that it starts. */
	struct unwind_object object;
	u32 offset;
};

/* The host's stacks need no opening, so the fast paths read through their walk. */
struct unwind_stack {
};

struct unwind_reader {
	const struct unwind_region *regions;
	unsigned int nr_regions;
	bool big_endian;
	bool user;
	struct unwind_stack stack;
	struct unwind_mappings mappings;
	unsigned long faulted;
	/* If set, it may get at text that a read would fault on. */
	bool (*read_unmapped)(const struct unwind_reader *reader, unsigned long addr,
			      void *buf, unsigned int len);
};

static inline bool unwind_may_report(const struct unwind_reader *reader,
				     unsigned long pc)
{
	return pc;
}

static inline u16 unwind_reader_u16(const struct unwind_reader *reader, u16 raw)
{
	return reader->big_endian ? __builtin_bswap16(raw) : raw;
}

static inline u32 unwind_reader_u32(const struct unwind_reader *reader, u32 raw)
{
	return reader->big_endian ? __builtin_bswap32(raw) : raw;
}

static inline bool unwind_on_other_stack(struct unwind_reader *reader,
					 unsigned long sp, unsigned long addr)
{
	return false;
}

static inline bool unwind_read_unmapped(const struct unwind_reader *reader,
					unsigned long addr, void *buf,
					unsigned int len)
{
	return reader->read_unmapped && reader->read_unmapped(reader, addr, buf, len);
}

static inline bool unwind_undo_breakpoints(struct unwind_reader *reader, unsigned long addr,
					   u8 *code, unsigned int len)
{
	return true;
}

static inline bool unwind_read_probed(const struct unwind_reader *reader,
				      unsigned long addr, void *buf,
				      unsigned int room)
{
	return false;
}

/* If set, it is called by unwind_read_text(). */
extern void (*unwind_host_on_read)(void);

bool unwind_read_block(const struct unwind_reader *reader, unsigned long addr,
		       void *buf, unsigned int len);
bool unwind_read_text(const struct unwind_reader *reader, unsigned long addr,
		      void *buf, unsigned int len);
bool unwind_read_word(struct unwind_reader *reader, unsigned long addr,
		      unsigned int size, unsigned long *value);
bool unwind_share_mapping(const struct unwind_reader *reader, unsigned long stack,
			  unsigned long addr);

#define unwind_share_code(reader, a, b) \
	(unwind_text_kind(reader, a) && unwind_mapping_has(&(reader)->mappings.last, b))
#define unwind_use_stack(reader, addr)	((void)(addr), true)
#define unwind_read_copy(reader, addr, buf, len)	false
#define unwind_would_fault(reader)	false
#define unwind_note_fault(reader)	do { } while (0)
#define unwind_run_open(reader, stack, user, addr)	true
#define unwind_run_close(reader, user)	true
#define unwind_is_init_text(reader, addr)	false
#define unwind_may_have_breakpoints(reader, addr)	false
#define unwind_read_opened(stack, user, addr, size, value) \
	((void)(stack), unwind_read_word(&walk->reader, addr, size, value))
#define unwind_read_opened_pair(reader, user, addr, offset, size, first, second) \
	(unwind_read_opened(reader, user, addr, size, first) && \
	 unwind_read_opened(reader, user, (addr) + (offset), size, second))

#endif /* _UNWIND_READER_H */
