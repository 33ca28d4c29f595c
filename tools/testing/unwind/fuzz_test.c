// SPDX-License-Identifier: GPL-2.0
/*
 * The fuzzer's properties, over a fixed series of inputs.
 */
#include <stdio.h>

#include "fuzz/fuzz.h"
#include "harness.h"

#define NR_INPUTS	5000

static void run(const struct fuzz_decoder *decoder)
{
	unsigned int seed, deep = 0, ends = 0;
	struct fuzz_outcome outcome;
	const char *property = NULL;
	u8 data[FUZZ_MAX_INPUT];

	for (seed = 0; seed < NR_INPUTS && !property; seed++) {
		property = fuzz_check(decoder, data, fuzz_generate(decoder, seed, data), &outcome);
		if (property)
			printf("# %s, seed %u: it is not true that %s\n", decoder->name, seed,
			       property);
		deep += outcome.entries > 2;
		ends |= 1 << outcome.end;
	}
	EXPECT(!property);

	/* Inputs that all stopped at once would prove nothing. */
	EXPECT(deep > NR_INPUTS / 250);
	EXPECT(ends & 1 << UNWIND_END_FULL && ends & 1 << UNWIND_END_CHECK);
}

TEST(walks_over_generated_programs_keep_their_properties)
{
	const struct fuzz_decoder *decoder;

	for (decoder = fuzz_decoders; decoder->name; decoder++)
		run(decoder);
}
