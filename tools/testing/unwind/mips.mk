# SPDX-License-Identifier: GPL-2.0
DECODERS += $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/arch/mips/kernel/unwind/decode*.c)) \
	    $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/arch/mips/kernel/unwind/abi*.c)) \
	    arch/mips/kernel/unwind/isa.c

# Words reach the decoders in host order, whatever the code's.
MIPS_FLAGS := -D__MIPSEL__ -idirafter $(TOP)/arch/mips/include \
	      -idirafter $(KSRC)/arch/mips/include \
	      -idirafter $(KSRC)/arch/mips/include/uapi

$(O)/arch/mips/%.o: ARCH_FLAGS := $(MIPS_FLAGS)
