# SPDX-License-Identifier: GPL-2.0
DECODERS += $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/arch/powerpc/kernel/unwind/decode*.c))
DECODERS += $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/arch/powerpc/kernel/unwind/abi*.c))

POWERPC_FLAGS := -idirafter $(TOP)/arch/powerpc/include \
		 -idirafter $(KSRC)/arch/powerpc/include

$(O)/arch/powerpc/%.o $(O)/tools/testing/unwind/powerpc%.o: ARCH_FLAGS := $(POWERPC_FLAGS)
