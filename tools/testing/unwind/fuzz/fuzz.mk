# SPDX-License-Identifier: GPL-2.0
#
# The fuzzer is not built by default, as it needs clang:
#
#   make CC=clang O=dir SANITIZE=-fsanitize=fuzzer-no-link,address,undefined dir/fuzzer
#   FUZZ_DECODER=mips dir/fuzzer -max_len=256 corpus/

FUZZ := $(addprefix tools/testing/unwind/fuzz/,decoders.c generate.c machine.c properties.c)
TESTS += $(FUZZ)

# Coverage of the harness would only slow the fuzzer down.
$(call objects,$(FUZZ) tools/testing/unwind/reader.c): \
	ARCH_FLAGS := $(if $(findstring fuzzer,$(SANITIZE)),-fno-sanitize=fuzzer-no-link)

$(O)/fuzzer: $(call objects,$(FUZZ) tools/testing/unwind/fuzz/libfuzzer.c) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer -o $@ $^
