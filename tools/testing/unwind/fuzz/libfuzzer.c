// SPDX-License-Identifier: GPL-2.0
/*
 * The libFuzzer target. FUZZ_DECODER names the decoder; without it, the names
 * are listed.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

/* One mutation in this many is a fresh input, so no seed files are needed. */
#define GENERATE_EVERY	16

static const struct fuzz_decoder *decoder;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *name = getenv("FUZZ_DECODER");

	for (decoder = fuzz_decoders; decoder->name; decoder++) {
		if (!name)
			puts(decoder->name);
		else if (!strcmp(name, decoder->name))
			return 0;
	}
	if (name)
		errx(2, "no decoder is called \"%s\"", name);
	exit(0);
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned int seed)
{
	if (room >= FUZZ_MAX_INPUT && !(seed % GENERATE_EVERY))
		return fuzz_generate(decoder, seed / GENERATE_EVERY, data);
	return LLVMFuzzerMutate(data, size, room);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct fuzz_outcome outcome;
	const char *property = fuzz_check(decoder, data, size, &outcome);

	if (property) {
		warnx("it is not true that %s", property);
		abort();
	}
	return 0;
}
