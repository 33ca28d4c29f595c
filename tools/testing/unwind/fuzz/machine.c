// SPDX-License-Identifier: GPL-2.0
/*
 * Turning an input into a program to unwind. Random words would seldom point at
 * code or stack, so the input says what kind of value each one is.
 */
#include <string.h>
#include <linux/kernel.h>

#include "machine.h"

#define STACK_START	0x7ffe0000UL
/* Here are the sites that a hook deals with, 16 bytes apart. */
#define HOOK_PAGE	0x7fff0000UL
#define CALL_SEARCH	12
/* Clear of the sites that an architecture defines. */
#define SIGNAL_SITE	127

static const u8 hooked_sites[] = {
	UNWIND_SITE_CODE, UNWIND_SITE_OUTERMOST, UNWIND_SITE_HIDDEN, SIGNAL_SITE,
};

static struct machine machine;

static unsigned int classify(struct unwind_walk *walk, struct unwind_text *text,
			     unsigned long pc, bool interrupted)
{
	if (pc - HOOK_PAGE < 16 * ARRAY_SIZE(hooked_sites))
		return hooked_sites[(pc - HOOK_PAGE) / 16];
	if (machine.decoder->ops.classify)
		return machine.decoder->ops.classify(walk, text, pc, interrupted);
	return UNWIND_SITE_CODE;
}

static bool stack_word(struct unwind_walk *walk, unsigned int index, unsigned long *value)
{
	const struct unwind_isa *isa = walk->isa;

	return unwind_read_word(&walk->reader, walk->frame.regs[isa->sp] + index * isa->word_size,
				isa->word_size, value);
}

/* A signal frame of two words, which may lead anywhere. */
static enum unwind_end cross(struct unwind_walk *walk, unsigned int site)
{
	unsigned long pc, sp;

	if (site != SIGNAL_SITE && machine.decoder->ops.cross)
		return machine.decoder->ops.cross(walk, site);
	if (!stack_word(walk, 0, &pc) || !stack_word(walk, 1, &sp))
		return UNWIND_END_NO_STACK;
	walk->frame = machine.start.frame;
	walk->frame.pc = pc;
	walk->frame.regs[walk->isa->sp] = sp;
	return UNWIND_END_NONE;
}

static unsigned long reveal(struct unwind_walk *walk)
{
	unsigned long pc;

	return stack_word(walk, 0, &pc) ? pc : 0;
}

static bool fallback(struct unwind_walk *walk, struct unwind_rule *rule)
{
	*rule = (struct unwind_rule) {
		.cfa_offset = 16,
		.cfa = { walk->isa->fp[0] },
		.ra = { UNWIND_FROM_CFA_SLOT, -2 },
		.fp = { { UNWIND_FROM_CFA_SLOT, -4 }, { UNWIND_FROM_NOWHERE } },
	};
	return true;
}

static unsigned long code_address(unsigned int index)
{
	const struct fuzz_decoder *decoder = machine.decoder;

	return machine.regions[0].start + index * decoder->alignment % machine.regions[0].size +
	       decoder->mode;
}

static unsigned long return_address(unsigned int index)
{
	const struct unwind_isa *isa = machine.start.isa;
	struct unwind_text text;
	unsigned long callee;
	unsigned int i;

	unwind_text_init(&text, &machine.start.reader);
	for (i = 0; i < CALL_SEARCH; i++)
		if (isa->follows_call(isa, &text, code_address(index + i), &callee))
			break;
	return code_address(index + i);
}

static unsigned long expand(u16 value)
{
	unsigned long word = 0, rest = value >> 3;

	switch (value & 7) {
	case FUZZ_CODE:
		return code_address(rest);
	case FUZZ_AFTER_CALL:
		return return_address(rest);
	case FUZZ_STACK:
	case FUZZ_NEXT_FRAME:
		return STACK_START + rest * 4 % MACHINE_STACK_BYTES;
	case FUZZ_HOOK:
		return HOOK_PAGE + rest % ARRAY_SIZE(hooked_sites) * 16;
	case FUZZ_NUMBER:
		return rest;
	case FUZZ_NEGATIVE:
		return -rest;
	default:
		memcpy(&word, machine.text + rest % machine.regions[0].size, sizeof(word));
		return word;
	}
}

static void map_text(const u8 *code, size_t size)
{
	unsigned int place = machine.header.place;
	size_t total = place >= FUZZ_REPEATED_PLACE ? size * 32 : size, at;
	/* Within a page, across two, at the end of one, and at both ends of memory. */
	const unsigned long starts[] = {
		0x410000, 0x410fc0, 0x414000 - total, 0, machine.start.isa->addr_mask - total + 1,
	};

	for (at = 0; at < total; at += size)
		memcpy(machine.text + at, code, size);
	memset(machine.text + total, 0, sizeof(long));
	machine.regions[0] = (struct unwind_region) {
		starts[place % ARRAY_SIZE(starts)], total, machine.text,
		machine.header.flags & FUZZ_MUTABLE ? UNWIND_TEXT_MUTABLE : UNWIND_TEXT_FIXED,
	};
}

static void unmap_text(void)
{
	for (unsigned int page = 0; page < FUZZ_NR_PAGES; page++)
		if (fuzz_page_state(&machine.header, page) != FUZZ_PAGE_MAPPED)
			machine.regions[0].unmapped |= 1 << page;
	machine.start.reader.read_unmapped = machine_read_unmapped;
}

static void fill_stack(const unsigned long *values)
{
	unsigned int size = machine.start.isa->word_size, at, i = 0;

	for (at = 0; at < MACHINE_STACK_BYTES; at += size, i = (i + 1) % FUZZ_NR_VALUES) {
		u64 word = values[i] + ((machine.header.values[i] & 7) == FUZZ_NEXT_FRAME ? at : 0);

		if (machine.start.reader.big_endian)
			word = __builtin_bswap64(word << (64 - 8 * size));
		if (size == sizeof(u32))
			*(u32 *)(machine.stack + at) = word;
		else
			*(u64 *)(machine.stack + at) = word;
	}
}

struct machine *machine_load(const struct fuzz_decoder *decoder, const u8 *data, size_t size)
{
	struct fuzz_header *header = &machine.header;
	struct unwind_frame *frame = &machine.start.frame;
	unsigned long *values = machine.values;
	const struct unwind_isa *isa;
	unsigned int i;

	if (size < sizeof(*header) + sizeof(u32) || size > FUZZ_MAX_INPUT)
		return NULL;
	memcpy(header, data, sizeof(*header));
	isa = decoder->isa(header->variant);

	machine.decoder = decoder;
	machine.ops = (struct unwind_walk_ops) {
		.classify = classify,
		.cross = cross,
		.reveal = reveal,
		.callee = decoder->ops.callee,
		.fallback = header->flags & FUZZ_FALLBACK ? fallback : NULL,
	};
	machine.start = (struct unwind_walk) {
		.isa = isa,
		.ops = &machine.ops,
		.reader = {
			.regions = machine.regions,
			.nr_regions = ARRAY_SIZE(machine.regions),
			.big_endian = header->flags & FUZZ_BIG_ENDIAN,
			.user = !(header->flags & FUZZ_KERNEL),
		},
	};
	machine.regions[1] = (struct unwind_region) {
		STACK_START, MACHINE_STACK_BYTES, machine.stack, UNWIND_TEXT_NONE,
	};
	map_text(data + sizeof(*header), (size - sizeof(*header)) & ~3);

	for (i = 0; i < FUZZ_NR_VALUES; i++)
		values[i] = expand(header->values[i]) & isa->addr_mask;
	fill_stack(values);

	frame->pc = expand(header->pc) & isa->addr_mask;
	frame->interrupted = !(header->flags & FUZZ_AT_RETURN);
	for (i = 0; i < UNWIND_NR_REGS && !(header->flags & FUZZ_FEW_REGS); i++)
		unwind_frame_set(frame, i, values[i % FUZZ_NR_VALUES]);
	unwind_frame_set(frame, isa->sp, values[0]);
	unmap_text();
	return &machine;
}
