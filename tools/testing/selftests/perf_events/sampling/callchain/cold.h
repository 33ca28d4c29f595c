/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples that find no rule in the kernel's cache, and no code mapped.
 */
#ifndef CALLCHAIN_COLD_H
#define CALLCHAIN_COLD_H

#include <sys/mman.h>

#include "lib/arch.h"
#include "lib/sampler.h"

#define MAX_COLD_RANGES	8

struct cold {
	long spare_page;
	unsigned int nr_ranges;
	struct {
		long start, size;
	} ranges[MAX_COLD_RANGES];
};

extern struct cold cold;

/* @sampler is on raw_syscalls:sys_exit. Make it sample only where go_cold() unmaps. */
void cold_prepare(struct sampler *sampler);

/* Fail unless the code had to be mapped again after the samples. */
void cold_check(unsigned int samples);

/*
 * New executable memory makes the kernel forget its rules. The sample is then taken
 * as madvise() returns, before any code can be faulted back in. A macro, so that a
 * leaf stays one.
 */
#define go_cold() do {								\
	for (unsigned int __i = 0; __i < cold.nr_ranges; __i++) {		\
		raw_syscall(__NR_mprotect, cold.spare_page, 1, PROT_NONE);	\
		raw_syscall(__NR_mprotect, cold.spare_page, 1, PROT_EXEC);	\
		raw_syscall(__NR_madvise, cold.ranges[__i].start,		\
			    cold.ranges[__i].size, MADV_DONTNEED);		\
	}									\
} while (0)

#endif
