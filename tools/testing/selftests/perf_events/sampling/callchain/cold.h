/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples that find no rule in the kernel's tables, and no code mapped.
 */
#ifndef CALLCHAIN_COLD_H
#define CALLCHAIN_COLD_H

#include <sys/mman.h>

#include "lib/arch.h"
#include "lib/sampler.h"

#define MAX_COLD_RANGES	8

struct cold {
	long uid;
	long tick[2];
	unsigned int nr_ranges;
	struct {
		long start, size;
	} ranges[MAX_COLD_RANGES];
};

extern struct cold cold;

/* @sampler is on raw_syscalls:sys_exit. Make it sample only where go_cold() unmaps. */
void cold_prepare(struct sampler *sampler);

/* Write to the caller's code, as the dynamic linker does for a text relocation. */
void cold_relocate(void);

/* Fail unless the code had to be mapped again after the samples. */
void cold_check(unsigned int samples);

/*
 * Rules belong to a user, so each sample is taken as a new one. That is as madvise()
 * returns, before any code can be faulted back in. A macro, so that a leaf stays one.
 * A CPU makes only so many searches in a tick, so wait for the next.
 */
#define go_cold() do {								\
	raw_syscall(__NR_nanosleep, (long)cold.tick, 0, 0);			\
	for (unsigned int __i = 0; __i < cold.nr_ranges; __i++) {		\
		raw_syscall(__NR_setresuid, 0, ++cold.uid, 0);			\
		raw_syscall(__NR_madvise, cold.ranges[__i].start,		\
			    cold.ranges[__i].size, MADV_DONTNEED);		\
		raw_syscall(__NR_setresuid, 0, 0, 0);				\
	}									\
} while (0)

#endif
