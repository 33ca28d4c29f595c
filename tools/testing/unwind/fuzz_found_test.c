// SPDX-License-Identifier: GPL-2.0
/*
 * Inputs with which the fuzzer has broken a property.
 */
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "fuzz/fuzz.h"
#include "harness.h"

static const struct {
	const char *fault, *decoder, *hex[8];
} found[] = {
	{ "a later frame replaces an earlier one's entry", "x86", {
		"7c0627ba1016a200a22381d1d963694f11be594e23003987f1c8417a09614883c418c3488d65f0554889",
		"e58b1c24c3554889e5b80f0000000f050f0b5bb80f0000000f054883e4e04883ec18e8ebffffff5dc348",
		"8d65f0f30f1efa83ec0c83c40cc3e8ebffffff4883c418c3ff2508000000ff1508000000e8ebffffff8b",
		"1c24c31883c448c3488d",
	} },
	{ "the end of the budget passes for a failed check", "x86", {
		"a89269d2084ee20000cdef5530f9a611397c603841d7f962f9b2c924d1be4883c418c3ffe04883ec18ff",
		"d083c40cc3ffd0b80f0000000f05c2040083ec0c75f2ff15080000005dc3c20400e8ebffffffff250800",
		"0000e8ebffffff8b1c24c383ec0ceb08e810000000e830000000eb08b80f0000000f05ff1508000000ff",
		"2508000000f30f1efae8ebffffff83",
	} },
	{ "the last bytes of memory are left out of a hash", "x86", {
		"f226aef750c08200a56525ccf1963401000000ed277f9e75253339b2599b09cd6e034883ec1843010000",
		"00ff24c324488d65f0c20400eb0848f3fa0a55a08c0055a08bece84f6200c75fa92500c75fa925b9a229",
		"7e14ee79147d49099dece84f6296969696010055a08bece84f6200c75f9696a98dffffffff8b1c24c38b",
		"1c2496c3554889e575f2e81000005beb08f30f1efa0f0b83ec0ce8100000004883c41806ffe04883c418",
		"f30f1efa554889e575f27406ffe04883c418c3ff250800000085c40cc383",
	} },
	{ "the end of the budget throws out a good entry", "x86", {
		"319e00eb607ffff6004b52ffff00cd802b83c600000000000000ae691c9b2b83c448ff554889eb32f3f1",
		"80afffffff5548f68926",
	} },
	{ "a stale failure vouches for a call that is gone", "x86", {
		"c7264c0508294200a200000080a227d0083c8ff5a041e90077311b22b873005dc38b1c26c300e80f0b40",
		"e0557406c9c34883e4e0ffd074064883ece0e8ffffffffffffffff0000b8000f00020f058d8d8d8d8d8d",
		"8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d",
		"8d8d8d8d8d8d8d8d8d8d8d8d8d0000000000000000e509ed120000a758998b1c24c37e00",
	} },
	{ "neighbouring addresses share both their slots", "x86", {
		"4720f54d281c2200d0c6a1598ead695ac9c9f9c5ef09ace81fefda6831c6ff0010e8e00000ff15080000",
		"00f30f1efffa1583ec18e8100000004883c418c3e8ebff0455",
	} },
	{ "a call at the end of memory takes an old search's rule", "mips16", {
		"f5042cf700e342004fc2c9f80000a92441a8813f29ee68e759d519d8ba2b03f900ef04fb746459cb2900",
		"a082d19ca9198312f40043a109427182030cb5e5a08db1e480ec00650500fe63bac1b363cbef3dfa01b4",
		"c0ea1dec07f4ef0544e480ec316505002068e80065030c45e4eea48db1e423ffffffffffff05ff6565f9",
		"65030c45e4e4a08db1e480ffffffffffffffffffffff650565f9c8c80100c8c8c8c8c861030cb5e2a08d",
		"b1e480ec00000000006500001a45e4e4a08db1e480fffffda1d26cb390716200ffdda3216900ffffffff",
		"05ff6565f965030c45e4e40100",
	} },
};

TEST(inputs_that_the_fuzzer_found_keep_their_properties)
{
	for (size_t i = 0; i < ARRAY_SIZE(found); i++) {
		const struct fuzz_decoder *decoder = fuzz_decoders;
		struct fuzz_outcome outcome;
		u8 data[FUZZ_MAX_INPUT];
		const char *property;
		size_t size = 0;

		while (decoder->name && strcmp(decoder->name, found[i].decoder))
			decoder++;
		for (const char *const *line = found[i].hex; *line; line++)
			for (const char *at = *line; sscanf(at, "%2hhx", &data[size]) == 1; at += 2)
				size++;

		property = decoder->name ? fuzz_check(decoder, data, size, &outcome) :
					   "its decoder exists";
		if (property)
			printf("# %s: it is not true that %s\n", found[i].fault, property);
		EXPECT(!property && outcome.entries);
	}
}
