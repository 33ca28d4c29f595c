/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the code unwinder knows about the mapping that an address is in.
 */
#ifndef _UNWIND_MAPPING_H
#define _UNWIND_MAPPING_H

#include <linux/sizes.h>
#include <linux/types.h>

struct unwind_reader;
struct unwind_rules;

#define UNWIND_MAX_OBJECT_SIZE	SZ_1G
#define UNWIND_NR_MAPPINGS	6

enum unwind_text_kind {
	UNWIND_TEXT_NONE,	/* not executable */
	UNWIND_TEXT_FIXED,	/* a file's or the kernel's; see struct unwind_object */
	UNWIND_TEXT_PRIVATE,	/* compiled code that may be patched at any time */
	UNWIND_TEXT_MUTABLE,	/* generated code, such as a JIT's */
};

static inline bool unwind_is_compiled(enum unwind_text_kind kind)
{
	return kind == UNWIND_TEXT_FIXED || kind == UNWIND_TEXT_PRIVATE;
}

/**
 * struct unwind_object - the identity of some code: a file, a module or the
 * kernel
 * @owner: the inode, the module or _stext. No reference is held, so never dereference it.
 * @version: changes when @owner is reused, or may have been written to
 * @stamp: a hash of a file's size and ctime, to notice changes made by another machine
 */
struct unwind_object {
	const void *owner;
	u32 version;
	u32 stamp;
};

/**
 * struct unwind_mapping - a range of addresses, as it was when it was looked up
 * @start: its address
 * @size: its size, or 0 for none
 * @table: the rules for @object, once the walk has found them
 * @object: whose code it is, with %UNWIND_TEXT_FIXED
 * @offset: where @start is in @object
 * @kind: an enum unwind_text_kind
 * @device: reading it may have side effects, or hang the machine
 * @copied: it maps a file, but the task may have private copies of some pages
 */
struct unwind_mapping {
	unsigned long start;
	unsigned long size;
	struct unwind_rules *table;
	struct unwind_object object;
	u32 offset;
	u8 kind;
	bool device;
	bool copied;
};

/**
 * struct unwind_mappings - the mappings that one walk has looked up
 * @last: the most recently used
 * @nr_older: how many have been put in @older, which is a ring
 * @lookups: lookups that have yet to be charged to the walk's budget
 * @older: earlier ones; only executable mappings are kept
 */
struct unwind_mappings {
	struct unwind_mapping last;
	unsigned int nr_older;
	unsigned int lookups;
	struct unwind_mapping older[UNWIND_NR_MAPPINGS];
};

static __always_inline bool unwind_mapping_has(const struct unwind_mapping *mapping,
					       unsigned long addr)
{
	return addr - mapping->start < mapping->size;
}

/* Do both map the same version of one object, at the same address? */
static inline bool unwind_same_code(const struct unwind_mapping *a, const struct unwind_mapping *b)
{
	return a->kind == UNWIND_TEXT_FIXED && b->kind == UNWIND_TEXT_FIXED &&
	       a->start == b->start && a->offset == b->offset &&
	       a->object.owner == b->object.owner && a->object.version == b->object.version &&
	       a->object.stamp == b->object.stamp;
}

static inline void unwind_mappings_forget(struct unwind_mappings *mappings)
{
	mappings->last.size = 0;
	mappings->last.kind = UNWIND_TEXT_NONE;
	mappings->nr_older = 0;
	mappings->lookups = 0;
}

/* Tables are per isa, so a walk that changes its isa must find them again. */
static inline void unwind_mappings_forget_tables(struct unwind_mappings *mappings)
{
	unsigned int i;

	mappings->last.table = NULL;
	for (i = 0; i < UNWIND_NR_MAPPINGS; i++)
		mappings->older[i].table = NULL;
}

/*
 * Look up the mapping of @addr. This does not set @mapping->table. If nothing
 * is mapped there, the size is 0 and the kind is %UNWIND_TEXT_NONE.
 *
 * Context: Any, including NMI, under RCU.
 */
void unwind_find_mapping(const struct unwind_reader *reader, unsigned long addr,
			 struct unwind_mapping *mapping);
/* Does @mapping still describe the code at @addr? The context is as above. */
bool unwind_mapping_is_current(const struct unwind_reader *reader,
			       const struct unwind_mapping *mapping, unsigned long addr);

void unwind_switch_mapping(struct unwind_reader *reader, unsigned long addr);

/* Return: the mapping of @addr, valid until the next lookup with @reader. */
#define unwind_mapping_at(reader, addr)						\
({										\
	struct unwind_reader *__reader = (reader);				\
	unsigned long __addr = (addr);						\
										\
	if (!unwind_mapping_has(&__reader->mappings.last, __addr))		\
		unwind_switch_mapping(__reader, __addr);			\
	&__reader->mappings.last;						\
})

#define unwind_text_kind(reader, addr) \
	((enum unwind_text_kind)unwind_mapping_at(reader, addr)->kind)

#endif /* _UNWIND_MAPPING_H */
