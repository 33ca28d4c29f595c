# SPDX-License-Identifier: GPL-2.0
# For another ABI of the same compiler, set USERCFLAGS: -m32, -mabi=n32, ...
# For a C library without shared objects, set LINKS=static.
# For a MIPS CPU that has microMIPS in place of MIPS16, set MICROMIPS=1.

CFLAGS += -Wall -g -I. -I../.. $(KHDR_INCLUDES)
LDLIBS += -pthread

# The callchain cases are built in each of these ways, as callchain_<variant>.
LINKS ?= static pie
VARIANTS := $(foreach link,$(LINKS),O0_$(link) O2_$(link) Os_$(link))

# lib.mk sets CC too late for this.
PROBE_CC := $(if $(filter default,$(origin CC)),$(CROSS_COMPILE)gcc,$(CC))
MACROS := $(shell $(PROBE_CC) $(USERCFLAGS) -dM -E -x c /dev/null)
defined = $(filter $(1),$(MACROS))

ifneq ($(call defined,__i386__ __x86_64__),)
VARIANTS += $(LINKS:%=O2_fp_%)
endif
ifneq ($(call defined,_ABIO32),)
ifeq ($(findstring __mips_isa_rev 6,$(MACROS)),)
VARIANTS += $(LINKS:%=$(if $(MICROMIPS),O2_micromips,Os_mips16)_%)
endif
VARIANTS += $(if $(filter pie,$(LINKS)),O2_plt)
endif
ifeq ($(call defined,__arm__ __thumb__),__arm__)
VARIANTS += O2_apcs_static
endif
ifeq ($(call defined,__arm__ __mips__ __powerpc__ __i386__ __x86_64__ __csky__),)
VARIANTS :=
endif

# Each word of a variant's name adds its flags.
cflags_O0 := -O0
cflags_O2 := -O2
cflags_Os := -Os
cflags_fp := -fno-omit-frame-pointer
cflags_apcs := -mapcs-frame -fno-omit-frame-pointer
cflags_mips16 := -mips16 -minterlink-compressed
cflags_micromips := -mmicromips -minterlink-compressed
cflags_static := -fno-pie -DSTATIC_LINK
cflags_pie := -fPIE
cflags_plt := -fno-pie -mplt
ldflags_static := -static
ldflags_pie := -pie
ldflags_plt := -no-pie
flags = $(foreach word,$(subst _, ,$(2)),$($(1)_$(word)))

PROGRAMS := $(if $(VARIANTS),$(basename $(wildcard *.c)))
ifeq ($(call defined,__powerpc__),)
PROGRAMS := $(filter-out powerpc,$(PROGRAMS))
endif
# MIPS has no frame records, and no stock walker for user stacks.
ifneq ($(call defined,__mips__),)
PROGRAMS := $(filter-out stock_frames,$(PROGRAMS))
endif
CALLCHAIN := $(if $(wildcard callchain/main.c),$(VARIANTS))
LIBRARIES := libcallchain.so libplugin_16.so libplugin_64.so

TEST_GEN_PROGS := $(PROGRAMS) $(CALLCHAIN:%=callchain_%)
TEST_GEN_FILES := $(if $(filter-out %_static,$(CALLCHAIN)),$(LIBRARIES))
EXTRA_CLEAN = $(OUTPUT)/obj
OVERRIDE_TARGETS := 1

export KDIR ?= $(if $(O),$(O),$(realpath ../../../../..))
ifneq ($(wildcard $(KDIR)/Module.symvers),)
TEST_GEN_MODS_DIR := $(if $(wildcard test_modules/*.c),test_modules)
endif

include ../../lib.mk

objects = $(patsubst %,$(OUTPUT)/obj/$(1)/%.o,$(2))
LIB := $(call objects,common,$(basename $(wildcard lib/*.c)))
JUDGE := $(call objects,common,callchain/main callchain/cold callchain/stubs callchain/truth)

# The main variants run each case from every source, the others mostly from the clock.
MAIN_VARIANTS := O2_$(lastword $(LINKS)) O2_fp_pie
# Optimising a case changes nothing in libc, and only -O0 changes a signal's callers.
cases = $(basename $(wildcard $(patsubst %,callchain/%.c,frames \
	$(if $(filter-out O0_% Os_static Os_pie O2_fp_static,$(1)),libc) \
	$(if $(filter-out O0_pie Os_static Os_pie O2_plt O2_fp_static,$(1)),signals) \
	$(if $(call defined,__arm__),arm) \
	$(if $(call defined,__mips__),mips) \
	$(if $(call defined,__powerpc__),powerpc) \
	$(if $(call defined,__i386__ __x86_64__),x86) \
	$(if $(filter O2_static O2_pie O2_fp_pie,$(1)),generated probes))))
HEADERS := $(wildcard */*.h) Makefile
NO_TABLES := -fno-asynchronous-unwind-tables -fno-unwind-tables
DYNAMIC := -L$(OUTPUT) -lcallchain -Wl,-rpath,'$$ORIGIN',-z,lazy -rdynamic -ldl

define compile
	$(call msg,CC,$(word 1,$(subst /, ,$(@:$(OUTPUT)/obj/%=%))),$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(1) -c $< -o $@
endef

define link
	$(call msg,LD,,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(1) $(LDLIBS) -o $@
endef

$(OUTPUT)/obj/common/%.o: %.c $(HEADERS)
	$(call compile,-O2 -fPIE -fno-stack-protector)

all: $(LIB) $(if $(wildcard callchain/truth.c),$(filter %/stubs.o %/truth.o,$(JUDGE)))

$(PROGRAMS:%=$(OUTPUT)/%): $(OUTPUT)/%: $(OUTPUT)/obj/common/%.o $(LIB)
	$(call link,-static -Xlinker --build-id)

$(OUTPUT)/kernel_callchain: $(call objects,common,$(basename $(wildcard kernel/*.c)))
$(OUTPUT)/crash $(OUTPUT)/user_stacktrace: $(call objects,common,tracers/path)
$(OUTPUT)/stock_frames: $(call objects,common,records/links callchain/stubs callchain/truth)
$(OUTPUT)/stress: $(call objects,common,$(basename $(wildcard stressors/*.c)) \
					callchain/stubs callchain/truth)

$(LIBRARIES:%.so=$(OUTPUT)/obj/shared/%.o): $(OUTPUT)/obj/shared/%.o: \
		callchain/library.c $(HEADERS)
	$(call compile,-O2 -fPIC $(NO_TABLES) \
		$(patsubst libplugin_%,-DFRAME_SIZE=%,$(filter libplugin_%,$*)))

$(LIBRARIES:%=$(OUTPUT)/%): $(OUTPUT)/%.so: $(OUTPUT)/obj/shared/%.o
	$(call link,-shared -Xlinker -Bsymbolic)

define callchain_variant
$(OUTPUT)/obj/$(1)/%.o: %.c $(HEADERS)
	$$(call compile,$(call flags,cflags,$(1)) $(NO_TABLES) \
		$(if $(filter $(MAIN_VARIANTS),$(1)),-DMAIN_VARIANT))

ifeq ($(filter %_static,$(1)),)
$(OUTPUT)/callchain_$(1): libraries = $$(DYNAMIC)
$(OUTPUT)/callchain_$(1): $(TEST_GEN_FILES)
else
$(OUTPUT)/callchain_$(1): $(call objects,$(1),callchain/library)
endif
$(OUTPUT)/callchain_$(1): $(call objects,$(1),$(call cases,$(1))) $(JUDGE) $(LIB)
	$$(call link,$(call flags,ldflags,$(1)) $$(libraries))
endef

$(foreach variant,$(VARIANTS),$(eval $(call callchain_variant,$(variant))))
