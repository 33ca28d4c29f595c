// SPDX-License-Identifier: GPL-2.0
/* Words of a sampled task's memory, whose size and byte order may not be ours. */
#include "stack-dump.h"

#include <byteswap.h>
#include <string.h>

#include "evsel.h"
#include "sample.h"

static bool is_swapped(const struct perf_sample *sample)
{
	return sample->evsel && sample->evsel->needs_swap;
}

/*
 * The size of a saved register. It is not that of a pointer: MIPS n32 and x32
 * save all 64 bits.
 */
size_t perf_sample__user_word_size(const struct perf_sample *sample)
{
	if (sample->user_regs->abi == PERF_SAMPLE_REGS_ABI_32)
		return sizeof(u32);
	return sizeof(u64);
}

/* The value of one word, from its bytes in the order the task had them. */
u64 perf_sample__user_word(const struct perf_sample *sample, const void *bytes)
{
	u64 word64;
	u32 word32;

	if (perf_sample__user_word_size(sample) == sizeof(word32)) {
		memcpy(&word32, bytes, sizeof(word32));
		return is_swapped(sample) ? bswap_32(word32) : word32;
	}
	memcpy(&word64, bytes, sizeof(word64));
	return is_swapped(sample) ? bswap_64(word64) : word64;
}

/* The word at @offset in the stack dump, which must hold all of it. */
u64 perf_sample__user_stack_word(const struct perf_sample *sample, size_t offset)
{
	/* A foreign sample, dump included, has been swapped as an array of u64. */
	size_t unswap = is_swapped(sample) ? sizeof(u64) - 1 : 0;
	size_t size = perf_sample__user_word_size(sample);
	char bytes[sizeof(u64)];

	for (size_t i = 0; i < size; i++)
		bytes[i] = sample->user_stack.data[(offset + i) ^ unswap];

	return perf_sample__user_word(sample, bytes);
}
