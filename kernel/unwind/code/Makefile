# SPDX-License-Identifier: GPL-2.0

# This runs inside the tracers' own events, and depends on no system call's input.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
KCOV_INSTRUMENT := n

ccflags-y := -I $(src)/include

obj-y += mapping.o object.o reader.o text.o unmapped.o breakpoints.o
obj-y += table.o store.o
obj-y += track.o derive.o follow.o search.o interpreter.o
ifndef CONFIG_UNWIND_CODE_PUSHED
obj-y += linked_path.o linked_methods.o tracers.o
endif
obj-y += learn.o checked.o flood.o
obj-y += walk.o examine.o root.o go.o record.o link.o runtime_record.o
ifdef CONFIG_UNWIND_CODE_BACK_CHAIN
obj-y += chain.o runtime.o
else
obj-y += plain.o
endif
obj-y += code.o sample.o learner.o fetch.o copies.o crash.o
obj-$(CONFIG_UNWIND_CODE_STATS) += stats.o
obj-$(CONFIG_UNWIND_CODE_TRACE) += stacktrace.o
obj-$(CONFIG_UPROBES) += uprobes.o
