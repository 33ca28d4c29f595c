# SPDX-License-Identifier: GPL-2.0
DECODERS += $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/arch/csky/kernel/unwind/decode*.c))
DECODERS += $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/arch/csky/kernel/unwind/abi*.c))

$(O)/arch/csky/%.o: ARCH_FLAGS := -idirafter $(TOP)/arch/csky/include
