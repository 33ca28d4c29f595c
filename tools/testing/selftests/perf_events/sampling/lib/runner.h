/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Run each test in a process of its own, and report it in TAP.
 */
#ifndef SAMPLING_RUNNER_H
#define SAMPLING_RUNNER_H

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/types.h>

#include "compiler.h"

struct test {
	const char *name;
	void (*run)(const void *arg);
	const void *arg;
	/* -c would not change it, and so leaves it out unless a pattern names it. */
	bool needs_no_clock;
};

/* -n: how many samples a test should take, or 0 for its own default. */
extern unsigned long option_samples;
/* -v: also print the figures of tests that pass. */
extern bool option_verbose;

struct test *add_test(void (*run)(const void *arg), const void *arg,
		      const char *fmt, ...) __printf(3, 4);

/*
 * Parse the options, then run the tests. Returns only in a child, with the test
 * that it is to run, so that no frame of the runner is on that test's stack.
 */
const struct test *fork_tests(int argc, char **argv);
int run_tests(int argc, char **argv);

/* Start this test again in a new program image. */
void __noreturn exec_test(void);

/* These end the test. */
void __noreturn pass(void);
void __noreturn fail(const char *fmt, ...) __printf(1, 2);
void __noreturn skip(const char *fmt, ...) __printf(1, 2);

void note(const char *fmt, ...) __printf(1, 2);

/* Before failing: how badly, so that a known failure can be kept from getting worse. */
void note_figure(unsigned long figure);

/* For what the test needs from the system, rather than what it tests. */
#define must(condition) do {							\
	if (!(condition))							\
		fail("%s:%d: %s: %s", __FILE__, __LINE__, #condition,		\
		     strerror(errno));						\
} while (0)

/* Hand the time limit to a child, so that the parent can clean up after it. */
pid_t fork_with_deadline(void);

/* Wait for a helper process, and return its KSFT_ result. */
int wait_for_result(pid_t pid);

/* Wait for a helper process; if it failed or skipped, so does the test. */
void join_process(pid_t pid);

/* Skip the test if the kernel has no such file; any other error fails it. */
void require_file(const char *path, const char *reason);
void require_root(void);

/* These fail the test if the file cannot be opened. */
bool file_has(const char *path, const char *text);
long read_number(const char *path);
bool write_text(const char *path, const char *text);

#define MAX_STACK	"/proc/sys/kernel/perf_event_max_stack"
#define UNWIND_CODE	"/proc/sys/kernel/unwind_code"

/* Run part of a test in a child, and return its KSFT_ result for the caller to clean up. */
int run_apart(void (*run)(const void *arg), const void *arg);

/* Run part of a test in a child, with a number in /proc/sys changed meanwhile. */
void with_sysctl(const char *path, const char *value, void (*run)(const void *arg),
		 const void *arg);

/* Whether /proc/cpuinfo has the text. */
bool cpu_has(const char *feature);

/* Returns which one that is. */
int stay_on_this_cpu(void);

bool is_kernel_thread(pid_t pid);

#endif
