// SPDX-License-Identifier: GPL-2.0
/* Stack dumps of either word size and byte order read back as they were written. */
#include <linux/kernel.h>
#include "debug.h"
#include "event.h"
#include "evsel.h"
#include "memswap.h"
#include "sample.h"
#include "stack-dump.h"
#include "tests.h"

#define DUMP_SIZE 32

/* A PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER record with one register. */
struct dump_record {
	struct perf_event_header header;
	u64 abi, sp, size;
	u8 dump[DUMP_SIZE];
	u64 dyn_size;
};

static u64 word_at(size_t offset, size_t size)
{
	return (0x8182838485868788ULL >> (64 - 8 * size)) + offset;
}

static void fill_dump(u8 *dump, size_t size, bool big_endian)
{
	for (size_t i = 0; i < DUMP_SIZE; i++) {
		size_t byte = i % size;

		dump[i] = word_at(i - byte, size) >> 8 * (big_endian ? size - 1 - byte : byte);
	}
}

static int check_dump(u64 abi, size_t size, bool big_endian)
{
	struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = 1,
	};
	struct dump_record record = {
		.header = { .type = PERF_RECORD_SAMPLE, .size = sizeof(record) },
		.abi = abi,
		.size = DUMP_SIZE,
		.dyn_size = DUMP_SIZE,
	};
	struct evsel *evsel = evsel__new(&attr);
	struct perf_sample sample;
	int ret = TEST_FAIL;

	TEST_ASSERT_VAL("out of memory", evsel);
	fill_dump(record.dump, size, big_endian);

	/* What reading a foreign file does to the dump. */
	evsel->needs_swap = big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	if (evsel->needs_swap)
		mem_bswap_64(record.dump, DUMP_SIZE);

	if (evsel__parse_sample(evsel, (union perf_event *)&record, &sample))
		goto out;

	ret = TEST_OK;
	for (size_t offset = 0; offset < DUMP_SIZE; offset += size) {
		if (perf_sample__user_stack_word(&sample, offset) != word_at(offset, size)) {
			pr_debug("Wrong %zu-byte %s-endian word at offset %zu\n",
				 size, big_endian ? "big" : "little", offset);
			ret = TEST_FAIL;
		}
	}
	perf_sample__exit(&sample);
out:
	evsel__put(evsel);
	return ret;
}

static int test__stack_dump(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return check_dump(PERF_SAMPLE_REGS_ABI_32, 4, /*big_endian=*/true) ?:
	       check_dump(PERF_SAMPLE_REGS_ABI_32, 4, /*big_endian=*/false) ?:
	       check_dump(PERF_SAMPLE_REGS_ABI_64, 8, /*big_endian=*/true) ?:
	       check_dump(PERF_SAMPLE_REGS_ABI_64, 8, /*big_endian=*/false);
}

DEFINE_SUITE("Words of a user stack dump", stack_dump);
