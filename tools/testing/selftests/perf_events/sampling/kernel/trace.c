// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel chains: taking them, and the checks that hold for every one.
 */
#include <fnmatch.h>
#include <signal.h>
#include <sys/mman.h>

#include "lib/maps.h"
#include "trace.h"

bool trace_has_modules;

void send_ignored_signal(void)
{
	static pid_t pid;

	if (!pid)
		pid = getpid();
	kill(pid, SIGURG);
}

void fault_in_kernel(void)
{
	static char *page;

	if (!page)
		page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(!madvise(page, 1, MADV_DONTNEED));
	syscall(__NR_getcwd, page, getpagesize());
}

static bool is_syscall_entry(const struct symbol *symbol)
{
	static const char *const entry_code[] = { SYSCALL_ENTRY };

	for (size_t i = 0; symbol && i < ARRAY_SIZE(entry_code); i++)
		if (!fnmatch(entry_code[i], symbol->name, 0))
			return true;
	return false;
}

static const struct symbol *trace_symbol(const struct trace *trace, int index)
{
	__u64 ip = trace->ip[index] & ~(__u64)ISA_MODE_BITS;

	/* Entry code may make up a return address, which follows no call. */
	if (is_syscall_entry(kallsyms_find(ip)))
		return kallsyms_find(ip);
	/* A call that does not return may be the last instruction of its function. */
	return kallsyms_find(ip - !!index);
}

const char *trace_name(const struct trace *trace, int index)
{
	const struct symbol *symbol = trace_symbol(trace, index);

	return symbol ? symbol->name : "(not kernel code)";
}

int trace_find(const struct trace *trace, const char *pattern)
{
	for (int i = 0; i < trace->nr; i++)
		if (!fnmatch(pattern, trace_name(trace, i), 0))
			return i;
	return -1;
}

static void trace_print(const struct trace *trace, const char *title)
{
	note("%s, %d entries:", title, trace->nr);
	for (int i = 0; i < trace->nr; i++) {
		const struct symbol *symbol = trace_symbol(trace, i);

		note("%4d  %#llx %s+%#x", i, (unsigned long long)trace->ip[i],
		     trace_name(trace, i),
		     symbol ? (unsigned int)(trace->ip[i] - symbol->address) : 0);
	}
}

void trace_fail(const struct trace *trace, const char *why)
{
	trace_print(trace, "sampled");
	fail("%s", why);
}

void trace_start(struct sampler *sampler, struct perf_event_attr attr)
{
	attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_user = 1;
	attr.sample_max_stack = TRACE_DEPTH;
	sampler_open(sampler, &attr, 0, -1);
	sampler_start(sampler);
}

/* A counter that overflows in the kernel may interrupt only after its return. */
bool next_in_kernel(struct sampler *sampler, struct sample *sample)
{
	while (sampler_next(sampler, sample))
		if (sampler->attr.type != PERF_TYPE_HARDWARE || sample->ip >= top_of_user_space())
			return true;
	return false;
}

bool trace_next(struct sampler *sampler, struct sample *sample, struct trace *trace)
{
	if (!next_in_kernel(sampler, sample))
		return false;
	if (sample->cpumode != PERF_RECORD_MISC_KERNEL)
		fail("the sample's misc says mode %u, not kernel", sample->cpumode);
	if (sample->kernel.nr > TRACE_DEPTH)
		fail("%u entries are more than sample_max_stack", sample->kernel.nr);
	trace->nr = sample->kernel.nr;
	memcpy(trace->ip, sample->kernel.ip, trace->nr * sizeof(*trace->ip));

	if (!trace->nr || trace->ip[0] != sample->ip) {
		note("the sample's ip is %#llx", (unsigned long long)sample->ip);
		trace_fail(trace, "the chain does not start there");
	}
	/* The ip itself may be in generated code, such as a TLB handler. */
	for (int i = 1; i < trace->nr; i++) {
		if (!trace_symbol(trace, i) && !trace_has_modules)
			trace_fail(trace, "an entry is not kernel code");
		if (trace->ip[i] == trace->ip[i - 1])
			trace_fail(trace, "an entry is doubled");
	}
	return true;
}

struct trace trace_of(struct perf_event_attr event, void (*action)(void))
{
	struct trace trace = {};
	struct sampler sampler;
	struct sample sample;

	trace_start(&sampler, event);
	action();
	action();
	sampler_stop(&sampler);
	while (trace_next(&sampler, &sample, &trace))
		;
	sampler_close(&sampler);
	if (!trace.nr)
		fail("the event gave no sample");
	return trace;
}

void expect_same_tail(const struct trace *trace, int index,
		      const struct trace *truth, int truth_index)
{
	int nr = truth->nr - truth_index;

	if (trace->nr - index == nr &&
	    !memcmp(&trace->ip[index], &truth->ip[truth_index], nr * sizeof(__u64)))
		return;
	trace_print(trace, "sampled");
	trace_print(truth, "expected");
	fail("they should agree from entries %d and %d on", index, truth_index);
}

void expect_syscall(const struct trace *trace, const char *pattern)
{
	if (trace_find(trace, pattern) < 0) {
		note("looking for %s", pattern);
		trace_fail(trace, "the system call is not in the chain");
	}
	if (!is_syscall_entry(trace_symbol(trace, trace->nr - 1)))
		trace_fail(trace, "the chain does not end in the entry code");
}
