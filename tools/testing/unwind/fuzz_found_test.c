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
		"7c0627ba1016a200a22381d1d963694f11be594e23003987f1c8417a096100004883c418c3488d65f055",
		"4889e58b1c24c3554889e5b80f0000000f050f0b5bb80f0000000f054883e4e04883ec18e8ebffffff5d",
		"c3488d65f0f30f1efa83ec0c83c40cc3e8ebffffff4883c418c3ff2508000000ff1508000000e8ebffff",
		"ff8b1c24c31883c448c3488d",
	} },
	{ "the end of the budget passes for a failed check", "x86", {
		"a89269d2084ee20000cdef5530f9a611397c603841d7f962f9b2c924d1be00004883c418c3ffe04883ec",
		"18ffd083c40cc3ffd0b80f0000000f05c2040083ec0c75f2ff15080000005dc3c20400e8ebffffffff25",
		"08000000e8ebffffff8b1c24c383ec0ceb08e810000000e830000000eb08b80f0000000f05ff15080000",
		"00ff2508000000f30f1efae8ebffffff83",
	} },
	{ "the last bytes of memory are left out of a hash", "x86", {
		"f226aef750c08200a56525ccf1963401000000ed277f9e75253339b2599b000009cd6e034883ec184301",
		"000000ff24c324488d65f0c20400eb0848f3fa0a55a08c0055a08bece84f6200c75fa92500c75fa925b9",
		"a2297e14ee79147d49099dece84f6296969696010055a08bece84f6200c75f9696a98dffffffff8b1c24",
		"c38b1c2496c3554889e575f2e81000005beb08f30f1efa0f0b83ec0ce8100000004883c41806ffe04883",
		"c418f30f1efa554889e575f27406ffe04883c418c3ff250800000085c40cc383",
	} },
	{ "the end of the budget throws out a good entry", "x86", {
		"319e00eb607ffff6004b52ffff00cd802b83c600000000000000ae691c9b00002b83c448ff554889eb32",
		"f3f180afffffff5548f68926",
	} },
	{ "a stale failure vouches for a call that is gone", "x86", {
		"c7264c0508294200a200000080a227d0083c8ff5a041e90077311b22b8730000005dc38b1c26c300e80f",
		"0b40e0557406c9c34883e4e0ffd074064883ece0e8ffffffffffffffff0000b8000f00020f058d8d8d8d",
		"8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d",
		"8d8d8d8d8d8d8d8d8d8d8d8d8d8d8d0000000000000000e509ed120000a758998b1c24c37e00",
	} },
	{ "neighbouring addresses share both their slots", "x86", {
		"4720f54d281c2200d0c6a1598ead695ac9c9f9c5ef09ace81fefda6831c60000ff0010e8e00000ff1508",
		"000000f30f1efffa1583ec18e8100000004883c418c3e8ebff0455",
	} },
	{ "a call at the end of memory takes an old search's rule", "mips16", {
		"f5042cf700e342004fc2c9f80000a92441a8813f29ee68e759d519d8ba2b000003f900ef04fb746459cb",
		"2900a082d19ca9198312f40043a109427182030cb5e5a08db1e480ec00650500fe63bac1b363cbef3dfa",
		"01b4c0ea1dec07f4ef0544e480ec316505002068e80065030c45e4eea48db1e423ffffffffffff05ff65",
		"65f965030c45e4e4a08db1e480ffffffffffffffffffffff650565f9c8c80100c8c8c8c8c861030cb5e2",
		"a08db1e480ec00000000006500001a45e4e4a08db1e480fffffda1d26cb390716200ffdda3216900ffff",
		"ffff05ff6565f965030c45e4e40100",
	} },
	{ "a larger budget goes into instructions followed", "x86", {
		"9dd0f88b78a06f314d982e30334361d5b774222529329d49f94959c3542b004b83fab6be3777725010bb",
		"b09503e16383701994780c6f33cfdea9c18bce82acd156de20f183ec3b89ec2939146eec2283d9d5c07d",
		"f67bf29bb85e0cbda37ae2c114fbf522adf7c3a21ef67ddc0383aa7cae528385e2a8152be2abb9f679b4",
		"f99cecc083e2c336032c93e6226833984ed3630daa27297adda5bc2020e2770c910feca715be8ba877ec",
		"0c471489058ee86c2d9b0f78053f27c17a7ca7b3573c8f83ec017c40f983ece50fc2bd9cb9bd9cb9bcea",
		"c83ea7c114c947334e970d4b4e8b54fb00b9c1b911887dd3bc879f137ae8b41807e523a4b7054df0e712",
		"d42d",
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
