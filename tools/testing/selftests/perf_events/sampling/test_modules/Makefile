# SPDX-License-Identifier: GPL-2.0
obj-m += perf_chain_small.o perf_chain_large.o perf_chain_pmu.o

ifeq ($(KERNELRELEASE),)
modules clean:
	$(Q)$(MAKE) -C $(KDIR) M=$(CURDIR) $@
endif
