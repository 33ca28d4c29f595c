// SPDX-License-Identifier: GPL-2.0
/*
 * Chains through a module, and through another one that takes its place.
 */
#include <fcntl.h>
#include <limits.h>

#include "trace.h"

#define PATH_DEPTH	3

static char parameter[PATH_MAX];

static void run_path(void)
{
	must(write_text(parameter, "1"));
}

static void load_module(const char *name)
{
	char path[PATH_MAX] = "";
	char *file;
	int fd;

	require_root();
	require_file("/proc/modules", "the kernel has no modules");
	must(readlink("/proc/self/exe", path, sizeof(path) - 64) > 0);
	file = strrchr(path, '/');
	sprintf(file, "/test_modules/%s.ko", name);
	fd = open(path, O_RDONLY);
	if (fd < 0 || syscall(__NR_finit_module, fd, "", 0))
		fail("%s: %s", file + 1, strerror(errno));
	close(fd);
}

void with_module(const char *name, void (*run)(const void *unused))
{
	int result;

	load_module(name);
	result = run_apart(run, NULL);
	must(!syscall(__NR_delete_module, name, 0));
	if (result != KSFT_PASS)
		_exit(result);
}

static void check_path(const void *unused)
{
	unsigned long long returns[PATH_DEPTH];
	struct trace trace;
	int index = 1;
	FILE *file;

	trace_has_modules = true;
	trace = trace_of(tracepoint_event("signal/signal_generate"), run_path);
	expect_syscall(&trace, "*sys_write");

	file = fopen(parameter, "r");
	must(file && fscanf(file, "%llx %llx %llx", &returns[0], &returns[1],
			    &returns[2]) == PATH_DEPTH);
	/* Find the innermost frame in the module; its callers are known. */
	while (index < trace.nr && kallsyms_find(trace.ip[index]))
		index++;
	for (int i = 0; i < PATH_DEPTH; i++) {
		if (++index < trace.nr && trace.ip[index] == returns[i])
			continue;
		note("entry %d should be %#llx", index, returns[i]);
		trace_fail(&trace, "the chain is not the module's path");
	}
}

static void check_module(const char *name)
{
	snprintf(parameter, sizeof(parameter), "/sys/module/%s/parameters/path", name);
	with_module(name, check_path);
}

static void through_modules(const void *unused)
{
	struct sampler keeps_caches;

	stay_on_this_cpu();
	trace_start(&keeps_caches, software_event(PERF_COUNT_SW_DUMMY));
	check_module("perf_chain_small");
	/* Its memory is freed a little later. */
	usleep(100000);
	check_module("perf_chain_large");
}

void add_module_tests(void)
{
	add_test(through_modules, NULL, "chain.through_modules");
}
