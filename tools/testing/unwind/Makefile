# SPDX-License-Identifier: GPL-2.0
#
# The code unwinder, built for the host from the kernel's own files.
#
#   make [O=dir]          build everything
#   make check            run the tests, with TAP output
#   make SANITIZE= ...    without ASan and UBSan; use another O
#
# KSRC names a kernel tree for the files that are not beside this one.

HERE	:= $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
TOP	:= $(abspath $(HERE)/../../..)
KSRC	?= $(TOP)
O	?= $(HERE)/build

SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all
CFLAGS	?= -O1 -g
WARNINGS := -Wall -Wextra -Werror -Wno-unused-parameter -Wno-sign-compare \
	    -Wno-missing-field-initializers
# The kernel's include directory comes last: only the unwinder's headers may be
# taken from it.
INCLUDES := -I$(HERE)/include -I$(HERE) -I$(KSRC)/tools/include \
	    -I$(KSRC)/tools/testing/selftests -I$(TOP)/kernel/unwind/code \
	    -I$(TOP)/kernel/unwind/code/include -iquote $(TOP)/mm \
	    -idirafter $(TOP)/include -idirafter $(TOP) -include host.h
COMPILE	= $(CC) -std=gnu11 -fno-strict-aliasing -fno-strict-overflow \
	  $(CFLAGS) $(SANITIZE) $(WARNINGS) $(ARCH_FLAGS) $(INCLUDES) -MD -MP -MT $@
LINK	= $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS)

# Paths from the top of the tree. Each architecture adds its decoder, and each
# tool its program, in a .mk file of its own.
ENGINE	:= $(addprefix kernel/unwind/code/, \
	     text.c track.c derive.c follow.c search.c learn.c walk.c \
	     chain.c plain.c examine.c record.c link.c mapping.c table.c \
	     store.c checked.c flood.c linked_path.c linked_methods.c \
	     go.c interpreter.c root.c runtime_record.c runtime.c) \
	   $(addprefix tools/testing/unwind/,engine.c kernel.c reader.c)
DECODERS :=
TESTS	:= $(patsubst $(TOP)/%,%,$(wildcard $(HERE)/*_test.c))
PROGRAMS := $(O)/unwind-test

objects = $(patsubst %.c,$(O)/%.o,$(1))
LIBRARY	:= $(O)/libunwind-code.a
TEST_LIBRARY := $(LIBRARY)

all:
include $(sort $(wildcard $(HERE)/*.mk)) $(wildcard $(HERE)/*/*.mk)
all: $(PROGRAMS)

$(O)/%.o: $(TOP)/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(O)/tools/testing/unwind/old_pages_test.o: ARCH_FLAGS := -I$(HERE)/mock

$(O)/hweight.o: $(KSRC)/tools/lib/hweight.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(LIBRARY): $(call objects,$(ENGINE) $(DECODERS)) $(O)/hweight.o
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/unwind-test: $(call objects,$(addprefix tools/testing/unwind/,harness.c scene.c) \
			 $(TESTS)) $(TEST_LIBRARY)
	$(LINK) -o $@ $^

check: all
	$(O)/unwind-test

clean:
	$(RM) -r $(O)/kernel $(O)/arch $(O)/tools $(O)/hweight.* $(O)/*.a $(PROGRAMS)

-include $(shell find $(O) -name '*.d' 2>/dev/null)

.PHONY: all check clean
