// SPDX-License-Identifier: GPL-2.0
/*
 * Cases for generated code, and for code that takes the place of other code:
 * whatever the kernel learnt about an address must go when the code does.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "library.h"
#include "stubs.h"
#include "window.h"

/* Free in every ABI's layout, so that a new program image can use it too. */
#define CODE_ADDRESS	((char *)0x68000000)
#define PROT_CODE	(PROT_READ | PROT_EXEC)

static struct function generated_info = { "generated" };

static void __constructor generated_add(void)
{
	function_add(&generated_info);
}

static void map_code(int protection, int flags, int fd)
{
	must(mmap(CODE_ADDRESS, getpagesize(), protection,
		  flags | MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, fd, 0) != MAP_FAILED);
}

static void announce(const struct function *stub)
{
	generated_info.start = CODE_ADDRESS;
	generated_info.end = CODE_ADDRESS + stub_size(stub);
	__builtin___clear_cache(CODE_ADDRESS, CODE_ADDRESS + stub_size(stub));
}

static void write_stub(const struct function *stub)
{
	memcpy(CODE_ADDRESS, stub_code(stub), stub_size(stub));
	announce(stub);
}

static void patch_stub(const struct function *stub)
{
	must(!mprotect(CODE_ADDRESS, getpagesize(), PROT_READ | PROT_WRITE));
	write_stub(stub);
	must(!mprotect(CODE_ADDRESS, getpagesize(), PROT_CODE));
}

static void map_stub_file(const struct function *stub)
{
	FILE *file = tmpfile();

	must(file && fwrite(stub_code(stub), stub_size(stub), 1, file) && !fflush(file));
	map_code(PROT_CODE, 0, fileno(file));
	fclose(file);
	announce(stub);
}

static int closed_file;

/* A file that nothing has open for writing, so that the kernel shares its rules. */
static void map_closed_file(const struct function *stub)
{
	FILE *file = tmpfile();
	char path[32];

	must(file && fwrite(stub_code(stub), stub_size(stub), 1, file) && !fflush(file));
	must(!ftruncate(fileno(file), getpagesize()));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	if (closed_file)
		close(closed_file);
	closed_file = open(path, O_RDONLY);
	fclose(file);
	map_code(PROT_CODE, 0, closed_file);
	announce(stub);
}

static int reopen_to_write(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", closed_file);
	return open(path, O_RDWR);
}

static void overwrite_file(const struct function *stub)
{
	int fd = reopen_to_write();

	must(write(fd, stub_code(stub), stub_size(stub)) > 0 && !close(fd));
	announce(stub);
}

/* On tmpfs, a store to a page that is already mapped leaves the ctime as it was. */
static void store_to_file(const struct function *stub)
{
	int fd = reopen_to_write();
	char *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
			  fd, 0);

	must(page != MAP_FAILED);
	memcpy(page, stub_code(stub), stub_size(stub));
	must(!munmap(page, 1) && !close(fd));
	/* That flushes the caches, on a CPU where two mappings of a page can differ. */
	map_code(PROT_CODE, 0, closed_file);
	announce(stub);
}

/* A child writes it into this process, as a debugger would. */
static void poke_stub(const struct function *stub)
{
	pid_t parent = getpid(), debugger = fork();
	long word;

	must(debugger >= 0);
	if (debugger) {
		join_process(debugger);
		announce(stub);
		return;
	}
	must(!ptrace(PTRACE_ATTACH, parent, NULL, NULL) && waitpid(parent, NULL, 0) == parent);
	for (size_t at = 0; at < stub_size(stub); at += sizeof(word)) {
		memcpy(&word, stub_code(stub) + at, sizeof(word));
		must(!ptrace(PTRACE_POKETEXT, parent, CODE_ADDRESS + at, word));
	}
	must(!ptrace(PTRACE_DETACH, parent, NULL, NULL));
	_exit(KSFT_PASS);
}

SAMPLED(called_back) static void called_back(void)
{
	RECORD(called_back);
	CALLED_BY(work, called_back);
	CALL(work());
}

SAMPLED(keep_calling) static void keep_calling(stub_fn *entry)
{
	RECORD(keep_calling);
	CALLED_BY(generated, keep_calling);
	WHILE_SAMPLING(keep_calling)
		entry(called_back);
}

#define run_stub()	CALL(keep_calling(stub_at(CODE_ADDRESS)))

CASE(generated_code, EVERYWHERE)
{
	RECORD(generated_code);
	map_code(PROT_CODE, MAP_ANONYMOUS, -1);
	patch_stub(&small_stub_info);
	run_stub();
}

SAMPLED(unmaps_its_caller) static void unmaps_its_caller(void)
{
	RECORD(unmaps_its_caller);
	CALLED_BY(work, unmaps_its_caller);
	must(!madvise(CODE_ADDRESS, getpagesize(), MADV_DONTNEED));
	WHILE_SAMPLING(unmaps_its_caller)
		work();
}

/* As in a child of fork(), the code is only in the page cache, which may be high memory. */
CASE(caller_not_mapped, AT_TRACEPOINT)
{
	RECORD(caller_not_mapped);
	CALLED_BY(generated, caller_not_mapped);
	map_stub_file(&small_stub_info);
	CALL(stub_at(CODE_ADDRESS)(unmaps_its_caller));
}

/* Sample the small stub, then the large one in its place. */
#define REPLACEMENT_CASE(name, prepare, first, then)				\
	CASE(name, IN_USER | AT_TRACEPOINT)					\
	{									\
		RECORD(name);							\
		prepare;							\
		first(&small_stub_info);					\
		run_stub();							\
		window_check();							\
		then(&large_stub_info);						\
		run_stub();							\
	}

REPLACEMENT_CASE(rewritten_in_place,
		 map_code(PROT_CODE | PROT_WRITE, MAP_ANONYMOUS, -1), write_stub, write_stub)
REPLACEMENT_CASE(rewritten_by_mprotect,
		 map_code(PROT_CODE, MAP_ANONYMOUS, -1), patch_stub, patch_stub)
REPLACEMENT_CASE(open_file_remapped, (void)0, map_stub_file, map_stub_file)
REPLACEMENT_CASE(file_remapped, (void)0, map_closed_file, map_closed_file)
REPLACEMENT_CASE(file_overwritten, (void)0, map_closed_file, overwrite_file)
REPLACEMENT_CASE(file_stored_to, (void)0, map_closed_file, store_to_file)
REPLACEMENT_CASE(file_text_patched, (void)0, map_closed_file, patch_stub)
REPLACEMENT_CASE(file_text_patched_again, map_closed_file(&small_stub_info), patch_stub, patch_stub)
REPLACEMENT_CASE(file_text_poked, (void)0, map_closed_file, poke_stub)
REPLACEMENT_CASE(file_text_poked_again, map_closed_file(&small_stub_info), poke_stub, poke_stub)

/* The parent's code stays as it was, whatever the child does with its own. */
CASE(replaced_after_fork, IN_USER | AT_TRACEPOINT)
{
	pid_t child;

	RECORD(replaced_after_fork);
	map_closed_file(&small_stub_info);
	run_stub();
	window_check();

	child = fork();
	must(child >= 0);
	if (!child) {
		window_follow_me();
		patch_stub(&large_stub_info);
	} else {
		join_process(child);
	}
	run_stub();
}

SAMPLED(works_after_fork) static void works_after_fork(void)
{
	/* The child touches nothing above this, whatever the size of a page. */
	char gap[128 * 1024];
	pid_t child;

	RECORD(works_after_fork);
	CALLED_BY(work, works_after_fork);
	asm volatile("" : : "r"(gap) : "memory");
	child = fork();
	must(child >= 0);
	if (child)
		join_process(child);
	else
		window_follow_me();
	WHILE_SAMPLING(works_after_fork)
		work();
}

/* fork() clears the accessed bit, which some CPUs take a fault to set. */
CASE(stack_from_before_fork, IN_USER | AT_TRACEPOINT)
{
	RECORD(stack_from_before_fork);
	CALL(works_after_fork());
}

CASE(replaced_by_exec, IN_USER | AT_TRACEPOINT)
{
	bool first = !getenv("CALLCHAIN_SECOND_IMAGE");

	RECORD(replaced_by_exec);
	map_closed_file(first ? &small_stub_info : &large_stub_info);
	run_stub();
	if (!first)
		return;
	window_check();
	window_keep_event();
	must(!setenv("CALLCHAIN_SECOND_IMAGE", "1", 1));
	exec_test();
}

#ifndef STATIC_LINK
static void *open_plugin(const char *name, const char **code)
{
	void *plugin = dlopen(name, RTLD_NOW);
	typeof(library_innermost) *innermost;

	if (!plugin)
		fail("dlopen: %s", dlerror());
	innermost = dlsym(plugin, "library_innermost");
	*code = innermost()->start;
	return plugin;
}

CASE(replaced_by_dlopen, IN_USER | AT_TRACEPOINT)
{
	const char *first, *second;
	void *plugin;

	RECORD(replaced_by_dlopen);
	plugin = open_plugin("libplugin_16.so", &first);
	CALL(keep_calling(dlsym(plugin, "library_entry")));
	window_check();
	must(!dlclose(plugin));

	plugin = open_plugin("libplugin_64.so", &second);
	if (first != second)
		skip("the second library did not take the place of the first");
	CALL(keep_calling(dlsym(plugin, "library_entry")));
}
#endif
