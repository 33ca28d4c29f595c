/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STRESS_H
#define STRESS_H

#include "callchain/stubs.h"
#include "lib/maps.h"
#include "lib/runner.h"
#include "lib/sampler.h"

/* Makes the program exit at once. */
#define EXIT_OPTION	"--exit"
#define LOOK_AHEAD	"/proc/sys/kernel/unwind_code_look_ahead"

/* A program to be sampled. It runs in a child until it is killed. */
struct workload {
	const char *name;
	void (*run)(void);
};

extern const struct workload workloads[];

void deep_recursion(void);
void nested_signals(void);
void process_churn(void);
void changing_file(void);
void unmounted_files(void);

/* Something for each source: time, a page fault, an allocation, a switch. */
void stir(void);

/* Overwrite the stack under a few frames with @word(), then stay in them. */
void on_corrupt_stack(unsigned long (*word)(unsigned long *slot));

char *map_pages(unsigned int nr, int protection);

/* Copy a stub to the end of a page that has a hole on either side. */
char *place_stub(void);
void *page_of(const void *address);

/* Fails the test if a user chain holds what no user chain may. */
void check_user_chain(const struct sample *sample);

/* One of the unwinder's counters. Skips the test if there are none. */
unsigned long user_counter(const char *name);

void add_counter_tests(void);
void add_load_tests(void);
void add_isolation_tests(void);
void add_atomic_tests(void);
void add_residue_tests(void);
void add_device_tests(void);
void add_no_memory_tests(void);
void add_table_tests(void);
void add_first_sample_tests(void);
void add_swap_tests(void);

#endif
