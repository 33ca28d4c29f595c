# SPDX-License-Identifier: GPL-2.0
PROGRAMS += $(O)/live-judge

JUDGE := $(addprefix tools/testing/unwind/, \
	   $(addprefix live/, calls.c code.c code_arm.c code_mips.c code_powerpc.c code_x86.c \
	     dwarf.c expression.c generated.c go.c go_table.c guess.c judge.c \
	     kernel_truth.c links.c mapping.c recording.c root.c signal.c site.c \
	     step.c truth.c verdict.c) \
	   cfi/image.c cfi/quirks.c cfi/row.c cfi/syntax.c)

# The system's headers alone, and no part of the unwinder.
$(O)/tools/testing/unwind/live/%.o: INCLUDES := -D_GNU_SOURCE

$(O)/live-judge: $(call objects,$(JUDGE))
	$(LINK) -o $@ $^ -ldw -lelf
