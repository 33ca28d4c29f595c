// SPDX-License-Identifier: GPL-2.0
/*
 * When a frame pointer will do in place of the code.
 *
 * The stock walker is quick on code that keeps frame records, so a walk must not be slow
 * on it. But in other code, a step by record leaves a caller out.
 */
#include <linux/sizes.h>

#include "policy.h"

/* Compiled code is read for longer than generated code, as its rules are kept. */
#define COMPILED_PATIENCE	768
/* How much of a frame is searched for a return address that a record would skip. */
#define MAX_SCAN_WORDS		64
/* With no frame, or half of one, the return address is among these words at sp. */
#define PROLOGUE_WORDS		2
/* The usual realignment moves sp by no more: to 16 bytes on i386, and 32 on x86-64. */
#define REALIGN_WORDS		4

/* The entry of the function that made @record, if a direct call near @pc shows it; else 0. */
static noinline unsigned long owner_near(struct unwind_walk *walk,
					 const struct unwind_record *record, unsigned long pc)
{
	struct unwind_text text __uninitialized;
	unsigned long entry;

	unwind_text_init(&text, &walk->reader);
	if (!walk->isa->follows_call(walk->isa, &text, record->ra, &entry))
		return 0;
	return pc - entry < UNWIND_MAX_FUNCTION_SIZE ? entry : 0;
}

/* Return: the first slot from @slot on that points at code, or 0. */
static unsigned long next_code_pointer(struct unwind_walk *walk, unsigned long slot,
				       unsigned long end, unsigned long *word)
{
	for (; slot < end && unwind_record_word(walk, slot, word); slot += walk->isa->word_size)
		if (*word >= SZ_4K && !unwind_share_mapping(&walk->reader, slot, *word) &&
		    unwind_text_kind(&walk->reader, *word) != UNWIND_TEXT_NONE)
			return slot;
	return 0;
}

/*
 * Whether the walk's frame made the record that it leads to.
 *
 * A function that keeps no record leaves the frame pointer at a caller's, and a step
 * by that leaves the caller out. There is then a return address into that caller
 * below the record. Stale ones may be there too, so one counts only if it is nearer
 * than the pc to the entry of the record's function, or if that entry is unknown.
 */
static bool is_own_record(struct unwind_walk *walk, const struct unwind_record *record)
{
	unsigned int size = walk->isa->word_size;
	unsigned long slot = walk->frame.regs[walk->isa->sp], pc = walk->frame.pc, word, entry;
	unsigned long end = slot + min(record->addr - slot, (unsigned long)MAX_SCAN_WORDS * size);

	slot = next_code_pointer(walk, slot, end, &word);
	if (!slot && end == record->addr)
		return true;

	/* A recursive function's own prologue would pass the test below. */
	if (slot && walk->frame.interrupted &&
	    slot - walk->frame.regs[walk->isa->sp] < PROLOGUE_WORDS * size)
		return false;

	entry = owner_near(walk, record, pc);
	while (entry && slot && word - entry >= pc - entry)
		slot = next_code_pointer(walk, slot + size, end, &word);
	return entry && !slot;
}

/*
 * A function that realigns sp may push a copy of its return address for its record.
 * A step by that finds the caller, but not the caller's sp, and the walk ends there.
 */
static bool has_copied_ra(struct unwind_walk *walk, const struct unwind_record *record)
{
	unsigned long slot = record->addr + walk->isa->record_ra, word;
	unsigned int i;

	for (i = 1; i <= REALIGN_WORDS; i++) {
		if (unwind_record_word(walk, slot + i * walk->isa->word_size, &word) &&
		    word == record->ra)
			return true;
	}
	return false;
}

enum unwind_effort unwind_pushed_effort(struct unwind_walk *walk,
					const struct unwind_record *record, unsigned int learnt)
{
	bool generated = unwind_is_generated(walk, walk->frame.pc), own;

	if (generated && !walk->frame.interrupted && unwind_is_generated(walk, record->ra))
		return UNWIND_READ_NONE;
	if (!generated && has_copied_ra(walk, record))
		return UNWIND_READ_ALL;
	own = is_own_record(walk, record);
	if (generated && own)
		return UNWIND_READ_NONE;
	if (!generated && !own)
		return UNWIND_READ_ALL;
	if (walk->mode == UNWIND_LEARN ||
	    learnt < (generated ? UNWIND_RECORD_PATIENCE : COMPILED_PATIENCE))
		return UNWIND_READ_AHEAD;
	return UNWIND_READ_LATER;
}
