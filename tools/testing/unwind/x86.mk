# SPDX-License-Identifier: GPL-2.0
DECODERS += $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/arch/x86/kernel/unwind/[adp]*.c)) \
	    arch/x86/lib/insn.c arch/x86/lib/inat.c

# The search has room for x86's policy. Another architecture's <asm/...> comes first.
INCLUDES += -DCONFIG_UNWIND_CODE_PUSHED -idirafter $(TOP)/arch/x86/include

TESTS += tools/testing/unwind/x86_frames.c

X86_TOOLS := $(KSRC)/tools/arch/x86
X86_FLAGS := -idirafter $(TOP)/arch/x86/include -idirafter $(X86_TOOLS)/include \
	     -Wno-attributes -Wno-packed

$(O)/arch/x86/%.o $(O)/tools/testing/unwind/x86%.o: ARCH_FLAGS := $(X86_FLAGS)

# The kernel's instruction decoder, as objtool and perf build it.
$(O)/arch/x86/lib/%.o: $(X86_TOOLS)/lib/%.c $(O)/arch/x86/lib/inat-tables.c
	$(COMPILE) -I$(@D) -w -c -o $@ $<

$(O)/arch/x86/lib/inat-tables.c: $(X86_TOOLS)/tools/gen-insn-attr-x86.awk \
				 $(X86_TOOLS)/lib/x86-opcode-map.txt
	@mkdir -p $(@D)
	awk -f $^ > $@.tmp && mv $@.tmp $@
