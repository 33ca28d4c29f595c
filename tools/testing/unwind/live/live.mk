# SPDX-License-Identifier: GPL-2.0
PROGRAMS += $(O)/live-judge

JUDGE := $(addprefix tools/testing/unwind/, \
	   live/dwarf.c live/judge.c live/mapping.c live/recording.c live/truth.c \
	   cfi/image.c cfi/row.c cfi/syntax.c)

# The system's headers alone, and no part of the unwinder.
$(O)/tools/testing/unwind/live/%.o: INCLUDES := -D_GNU_SOURCE

$(O)/live-judge: $(call objects,$(JUDGE))
	$(LINK) -o $@ $^ -ldw -lelf
