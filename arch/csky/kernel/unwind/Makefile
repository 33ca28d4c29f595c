# SPDX-License-Identifier: GPL-2.0

# This runs inside the tracers' own events, and depends on no system call's input.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
KCOV_INSTRUMENT := n

ccflags-y := -I $(srctree)/kernel/unwind/code/include
# The compiler defines this, and struct pt_regs depends on it.
CHECKFLAGS += -D__CSKYABIV2__

obj-y += decode.o decode_short.o decode_long.o
obj-y += abi.o abi_frame_size.o abi_pool.o abi_prologue.o abi_scan.o
obj-y += kernel.o user.o
