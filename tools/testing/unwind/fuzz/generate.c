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

static size_t add_snippet(unsigned int *seed, const char *all, u8 *data, size_t room)
{
	const char *at = all + below(seed, strlen(all));
	size_t size;

	while (at > all && at[-1] != ' ')
		at--;
	for (size = 0; size < room && *at && *at != ' '; at += 2)
		data[size++] = strtoul((char []) { at[0], at[1], '\0' }, NULL, 16);
	return size;
}

size_t fuzz_generate(const struct fuzz_decoder *decoder, unsigned int seed,
		     u8 data[FUZZ_MAX_INPUT])
{
	struct fuzz_header header;
	size_t at = sizeof(header), size, noise, i;

	seed *= 0x9e3779b9;
	size = at + 16 + below(&seed, FUZZ_MAX_INPUT - at - 16);
	make_header(&seed, &header);
	memcpy(data, &header, sizeof(header));

	/* In sixteenths; some inputs have none, and some little else. */
	noise = below(&seed, 4) ? below(&seed, 4) : 12;
	while (at < size) {
		if (below(&seed, 16) >= noise)
			at += add_snippet(&seed, decoder->snippets, data + at, size - at);
		else
			for (i = 0; i < max_t(size_t, decoder->alignment, 2) && at < size; i++)
				data[at++] = below(&seed, 256);
	}
	return size;
}
