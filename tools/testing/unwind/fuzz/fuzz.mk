# SPDX-License-Identifier: GPL-2.0
#
# The fuzzer is not built by default, as it needs clang:
#
#   make CC=clang O=dir SANITIZE=-fsanitize=fuzzer-no-link,address,undefined dir/fuzzer
#   FUZZ_DECODER=mips dir/fuzzer -max_len=256 corpus/

FUZZ := $(addprefix tools/testing/unwind/fuzz/, \
	  decoders.c generate.c machine.c properties.c unmapped.c work.c)
TESTS += $(FUZZ)

# Coverage of the harness would only slow the fuzzer down.
$(call objects,$(filter-out %/unmapped.c,$(FUZZ)) tools/testing/unwind/reader.c): \
	ARCH_FLAGS := $(if $(findstring fuzzer,$(SANITIZE)),-fno-sanitize=fuzzer-no-link)
$(call objects,tools/testing/unwind/fuzz/unmapped.c): ARCH_FLAGS := -I$(HERE)/mock

# A copy of the library that calls work.c in each basic block of the kernel's code.
# libFuzzer has a function of the callback's name, so the linker renames ours.
COUNTED := $(filter kernel/% arch/%,$(ENGINE) $(DECODERS))
COUNT_BLOCKS := -fsanitize-coverage=trace-pc
TEST_LIBRARY := $(O)/libunwind-counted.a

$(O)/%.counted.o: $(TOP)/%.c
	@mkdir -p $(@D)
	$(COMPILE) $(COUNT_BLOCKS) -c -o $@ $<

$(O)/arch/x86/lib/%.counted.o: $(X86_TOOLS)/lib/%.c $(O)/arch/x86/lib/inat-tables.c
	$(COMPILE) $(COUNT_BLOCKS) -I$(@D) -w -c -o $@ $<

$(TEST_LIBRARY): $(COUNTED:%.c=$(O)/%.counted.o) $(O)/hweight.o \
		 $(call objects,$(filter-out $(COUNTED),$(ENGINE)))
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/unwind-test $(O)/fuzzer: LDFLAGS += -Wl,--wrap=__sanitizer_cov_trace_pc

$(O)/fuzzer: $(call objects,$(FUZZ) tools/testing/unwind/fuzz/libfuzzer.c) $(TEST_LIBRARY)
	$(LINK) -fsanitize=fuzzer -o $@ $^
