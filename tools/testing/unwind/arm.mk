# SPDX-License-Identifier: GPL-2.0
DECODERS += $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/arch/arm/kernel/unwind/decode*.c))
DECODERS += $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/arch/arm/kernel/unwind/abi*.c))

$(O)/arch/arm/%.o: ARCH_FLAGS := -idirafter $(TOP)/arch/arm/include
