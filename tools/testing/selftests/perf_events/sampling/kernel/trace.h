/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel chains: taking them, and the checks that hold for every one.
 */
#ifndef KERNEL_TRACE_H
#define KERNEL_TRACE_H

#include "lib/arch.h"
#include "lib/kallsyms.h"
#include "lib/runner.h"
#include "lib/sampler.h"

#define TRACE_DEPTH	64

/* A kernel chain that outlives its record. */
struct trace {
	int nr;
	__u64 ip[TRACE_DEPTH];
};

/* Set by a test whose chains lead outside the kernel's own text. */
extern bool trace_has_modules;

bool next_in_kernel(struct sampler *sampler, struct sample *sample);
void trace_start(struct sampler *sampler, struct perf_event_attr attr);

/* Fails the test unless the chain starts at the ip and is all kernel code. */
bool trace_next(struct sampler *sampler, struct sample *sample, struct trace *trace);

/* The last chain that @event gives while @action runs twice: cold, then warm. */
struct trace trace_of(struct perf_event_attr event, void (*action)(void));

const char *trace_name(const struct trace *trace, int index);

/* The first entry whose function matches @pattern, or -1. */
int trace_find(const struct trace *trace, const char *pattern);

void __noreturn trace_fail(const struct trace *trace, const char *why);

/* From @index on, @trace must be the same as @truth from @truth_index on. */
void expect_same_tail(const struct trace *trace, int index,
		      const struct trace *truth, int truth_index);

/* It must lead through @pattern to the system call entry code, and end there. */
void expect_syscall(const struct trace *trace, const char *pattern);

/* Fires signal:signal_generate. */
void send_ignored_signal(void);

/* Makes copy_to_user() fault a page in. */
void fault_in_kernel(void);

/* Run part of a test in a child, with one of the test modules loaded. */
void with_module(const char *name, void (*run)(const void *unused));

void add_snapshot_tests(void);
void add_chain_tests(void);
void add_module_tests(void);
void add_pmu_tests(void);
void add_bpf_tests(void);

#endif
