// SPDX-License-Identifier: GPL-2.0
/*
 * Inputs for the quick run, and for the fuzzer to start from.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "fuzz.h"

static unsigned int below(unsigned int *seed, unsigned int limit)
{
	return rand_r(seed) % limit;
}

static u16 make_value(unsigned int *seed, enum fuzz_value kind)
{
	return below(seed, kind == FUZZ_NEXT_FRAME ? 16 : 1 << 13) << 3 | kind;
}

static void make_header(unsigned int *seed, struct fuzz_header *header)
{
	unsigned int i;

	header->variant = below(seed, 256);
	/* Each flag is set in one input out of eight. */
	header->flags = below(seed, 256) & below(seed, 256) & below(seed, 256);
	header->place = below(seed, 256);
	header->max = below(seed, 256);
	header->pc = make_value(seed, header->flags & FUZZ_AT_RETURN ? FUZZ_AFTER_CALL : FUZZ_CODE);
	header->values[0] = below(seed, 8) * 4 << 3 | FUZZ_STACK;
	for (i = 1; i < FUZZ_NR_VALUES; i++)
		header->values[i] = make_value(seed, below(seed, 2) ? FUZZ_AFTER_CALL :
							  below(seed, FUZZ_RAW + 1));
}

/* Frames of four slots: a link to the next, and return addresses. */
static void make_sound_stack(unsigned int *seed, struct fuzz_header *header)
{
	for (unsigned int i = 0; i < FUZZ_NR_VALUES; i++)
		header->values[i] = i % 4 ? make_value(seed, FUZZ_AFTER_CALL) :
					    8 << 3 | FUZZ_NEXT_FRAME;
}

/* Half of the pages can be read one way or another. */
static u16 make_pages(unsigned int *seed)
{
	u16 pages = 0;

	for (unsigned int i = 0; i < FUZZ_NR_PAGES; i++)
		pages = pages << FUZZ_PAGE_BITS |
			below(seed, below(seed, 3) ? FUZZ_NR_PAGE_STATES :
						     FUZZ_PAGE_LAST_READABLE + 1);
	return pages;
}

static const char *pick_piece(unsigned int *seed, const char *all)
{
	const char *at = all + below(seed, strlen(all));

	while (at > all && at[-1] != ' ')
		at--;
	return at;
}

static unsigned int index_of_piece(const char *piece, const char *all)
{
	unsigned int index = 0;

	while (all < piece)
		index += *all++ == ' ';
	return index;
}

static size_t add_piece(const char *hex, u8 *data, size_t room)
{
	size_t size;

	for (size = 0; size < room && *hex && *hex != ' '; hex += 2)
		data[size++] = strtoul((char []) { hex[0], hex[1], '\0' }, NULL, 16);
	return size;
}

size_t fuzz_generate(const struct fuzz_decoder *decoder, unsigned int seed,
		     u8 data[FUZZ_MAX_INPUT])
{
	struct fuzz_header header;
	size_t at = sizeof(header), size, noise, i;
	const char *usual = NULL;

	seed *= 0x9e3779b9;
	size = at + 16 + below(&seed, FUZZ_MAX_INPUT - at - 16);
	make_header(&seed, &header);
	header.pages = below(&seed, 4) ? 0 : make_pages(&seed);
	/* Loose snippets seldom make a caller, so half of the inputs are mostly functions. */
	if (below(&seed, 2)) {
		usual = pick_piece(&seed, decoder->functions);
		header.variant = index_of_piece(usual, decoder->functions);
		make_sound_stack(&seed, &header);
	}
	memcpy(data, &header, sizeof(header));

	/* In sixteenths; some inputs have none, and some little else. */
	noise = below(&seed, 4) ? below(&seed, 4) : 12;
	while (at < size) {
		if (usual && below(&seed, 4))
			at += add_piece(usual, data + at, size - at);
		else if (below(&seed, 16) >= noise)
			at += add_piece(pick_piece(&seed, decoder->snippets), data + at, size - at);
		else
			for (i = 0; i < max_t(size_t, decoder->alignment, 2) && at < size; i++)
				data[at++] = below(&seed, 256);
	}
	return size;
}

size_t fuzz_generate_endless(const struct fuzz_decoder *decoder, unsigned int seed,
			     u8 data[FUZZ_MAX_INPUT])
{
	struct fuzz_header header = {};
	size_t at = sizeof(header), len;
	const char *piece;

	seed *= 0x9e3779b9;
	make_header(&seed, &header);
	header.place |= FUZZ_REPEATED_PLACE;
	if (below(&seed, 2))
		make_sound_stack(&seed, &header);
	memcpy(data, &header, sizeof(header));

	piece = pick_piece(&seed, decoder->snippets);
	do {
		len = add_piece(piece, data + at, FUZZ_MAX_INPUT - at);
		at += len;
	} while (at + len <= FUZZ_MAX_INPUT);
	return at;
}
