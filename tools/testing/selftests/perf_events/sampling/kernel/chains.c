// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel chains must be exact. The reference is the chain of a tracepoint inside
 * kill(), and return probes vouch for that: each tells where its function really
 * returned to. Chains from other sources and under tracers must agree with it.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "trace.h"

#define INSTANCE	"instances/perf_callchain"
#define MIN_PROBES	2
/* A stock chain may begin with the link register, and a slot that is not yet written. */
#define STOCK_STALE_ENTRIES	3

static struct trace kill_trace(void)
{
	return trace_of(tracepoint_event("signal/signal_generate"), send_ignored_signal);
}

/* Returns the index of the last frame that is only ever there for kill(). */
static int take_reference(struct trace *reference)
{
	*reference = kill_trace();
	expect_syscall(reference, "*sys_kill");
	return trace_find(reference, "*sys_kill");
}

/* Some functions cannot be probed, or share their name with another. */
static bool make_probe(struct perf_event_attr *attr, const struct trace *trace,
		       int index, bool on_return)
{
	int fd;

	if (strstr(trace_name(trace, index), "__traceiter"))
		return false;
	*attr = probe_event("kprobe", on_return, trace_name(trace, index), 0);
	attr->disabled = 1;
	fd = event_open(attr, 0, -1);
	close(fd);
	return fd >= 0;
}

static void require_probes(int nr)
{
	if (nr < MIN_PROBES)
		fail("only %d functions could be probed", nr);
}

static void real_returns(const void *unused)
{
	struct trace reference;
	int last = take_reference(&reference), probes = 0;

	for (int i = 0; i <= last; i++) {
		struct perf_event_attr attr;
		struct sampler sampler;
		struct sample sample;

		if (!make_probe(&attr, &reference, i, true))
			continue;
		attr.sample_type = PERF_SAMPLE_IP;
		sampler_open(&sampler, &attr, 0, -1);
		sampler_start(&sampler);
		send_ignored_signal();
		if (!sampler_next(&sampler, &sample) || sample.ip != reference.ip[i + 1]) {
			note("the function of entry %d returned to %#llx", i,
			     (unsigned long long)sample.ip);
			trace_fail(&reference, "that is not the next entry");
		}
		sampler_close(&sampler);
		probes++;
	}
	require_probes(probes);
}

/* A return probe's ip is in the caller already. */
static void from_probes(const void *on_return)
{
	struct trace reference, trace;
	int last = take_reference(&reference), probes = 0;

	if (!kallsyms_has(EXACT_KERNEL_SYMBOL))
		skip("this kernel's unwinder is not exact in top frames");
	for (int i = 0; i <= last; i++) {
		struct perf_event_attr attr;

		if (!make_probe(&attr, &reference, i, on_return))
			continue;
		trace = trace_of(attr, send_ignored_signal);
		expect_same_tail(&trace, !on_return, &reference, i + 1);
		probes++;
	}
	require_probes(probes);
}

static void under_kretprobes(const void *unused)
{
	struct trace reference, trace;
	int last = take_reference(&reference), probes = 0;

	for (int i = 0; i <= last; i++) {
		struct perf_event_attr attr;

		if (!make_probe(&attr, &reference, i, true))
			continue;
		attr.disabled = 0;
		must_open_event(&attr, 0, -1);
		probes++;
	}
	require_probes(probes);
	trace = kill_trace();
	expect_same_tail(&trace, 0, &reference, 0);
}

static void trace_graph(const void *unused)
{
	struct trace reference, trace;
	int last = take_reference(&reference);

	for (int i = 0; i <= last; i++) {
		int fd = open(tracefs_path(INSTANCE "/set_ftrace_filter"),
			      O_WRONLY | O_APPEND);

		/* Some cannot be traced. The log shows whether any was. */
		dprintf(fd, "%s\n", trace_name(&reference, i));
		close(fd);
	}
	must(write_text(tracefs_path(INSTANCE "/current_tracer"), "function_graph"));
	trace = kill_trace();
	write_text(tracefs_path(INSTANCE "/tracing_on"), "0");
	expect_same_tail(&trace, 0, &reference, 0);
	if (!file_has(tracefs_path(INSTANCE "/trace"), "() {"))
		fail("the tracer did not trace the path");
}

static void under_graph_tracer(const void *unused)
{
	int result;

	require_root();
	if (!file_has(tracefs_path("available_tracers"), "function_graph"))
		skip("there is no function graph tracer");
	must(!mkdir(tracefs_path(INSTANCE), 0700));
	result = run_apart(trace_graph, NULL);
	must(!rmdir(tracefs_path(INSTANCE)));
	_exit(result);
}

/* From the innermost function that is on the reference's path, they agree. */
static bool check_if_on_path(const struct trace *trace, const struct trace *reference,
			     int last, bool top_is_exact)
{
	for (int i = !top_is_exact; i < trace->nr; i++) {
		for (int j = 0; j <= last; j++) {
			if (trace_name(trace, i) != trace_name(reference, j))
				continue;
			expect_same_tail(trace, i + 1, reference, j + 1);
			return true;
		}
	}
	return false;
}

static void from_clock(const void *unused)
{
	struct perf_event_attr attr = clock_event();
	struct trace reference, trace;
	int last = take_reference(&reference);
	bool top_is_exact = kallsyms_has(EXACT_KERNEL_SYMBOL);
	unsigned long judged = 0;
	struct sampler sampler;
	struct sample sample;

	attr.exclude_user = 1;
	trace_start(&sampler, attr);
	while (judged < (option_samples ?: 1000)) {
		for (int i = 0; i < 100; i++)
			send_ignored_signal();
		sampler_stop(&sampler);
		while (trace_next(&sampler, &sample, &trace))
			judged += check_if_on_path(&trace, &reference, last, top_is_exact);
		sampler_start(&sampler);
	}
}

/* A page fault event has the very registers that the exception frame holds. */
static void across_exception(const void *unused)
{
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_PAGE_FAULTS);
	struct trace fault, trace;
	int index;

	attr.exclude_user = 1;
	fault = trace_of(attr, fault_in_kernel);
	expect_syscall(&fault, kallsyms_has(EXACT_KERNEL_SYMBOL) ? "*sys_getcwd" : "*");

	trace = trace_of(tracepoint_event("kmem/mm_page_alloc"), fault_in_kernel);
	index = trace.nr - fault.nr;
	if (trace_find(&trace, "*page_fault*") < 0 || index < 0)
		trace_fail(&trace, "the chain does not lead through the fault handler");
	expect_same_tail(&trace, index, &fault, 0);
}

static void take_stock_trace(const void *shared)
{
	struct perf_event_attr attr = tracepoint_event("signal/signal_generate");
	struct trace *trace = (struct trace *)shared;
	struct sampler sampler;
	struct sample sample;

	trace_start(&sampler, attr);
	send_ignored_signal();
	must(sampler_next(&sampler, &sample));
	for (unsigned int i = 0; i < sample.kernel.nr; i++)
		if (kallsyms_find(sample.kernel.ip[i]))
			trace->ip[trace->nr++] = sample.kernel.ip[i];
}

static void keeps_stock_frames(const void *unused)
{
	struct trace *stock = mmap(NULL, sizeof(*stock), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct trace trace;
	int at = 0;

	must(stock != MAP_FAILED);
	with_sysctl(UNWIND_CODE, "0", take_stock_trace, stock);
	trace = kill_trace();
	if (stock->nr <= STOCK_STALE_ENTRIES)
		skip("the stock walker has no frames to go by");

	for (int i = STOCK_STALE_ENTRIES; i < stock->nr; i++) {
		while (at < trace.nr && trace.ip[at] != stock->ip[i])
			at++;
		if (at++ == trace.nr) {
			note("the stock walker has %s too", trace_name(stock, i));
			trace_fail(&trace, "a frame is lost");
		}
	}
}

static void from_idle(const void *unused)
{
	struct perf_event_attr attr = clock_event();
	unsigned int idle = 0, whole = 0;
	struct trace trace, cut = {};
	struct sampler sampler;
	struct sample sample;

	attr.sample_period *= 10;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN;
	attr.sample_max_stack = TRACE_DEPTH;
	sampler_open(&sampler, &attr, -1, stay_on_this_cpu());
	sampler_start(&sampler);
	usleep(100000);
	sampler_stop(&sampler);

	while (sampler_next(&sampler, &sample)) {
		if (sample.pid)
			continue;
		trace.nr = sample.kernel.nr;
		memcpy(trace.ip, sample.kernel.ip, trace.nr * sizeof(*trace.ip));
		idle++;
		if (trace_find(&trace, "*cpu_startup_entry") >= 0)
			whole++;
		else
			cut = trace;
	}
	if (!idle)
		skip("the CPU was never idle");
	if (whole < idle * 9 / 10)
		trace_fail(&cut, "idle chains do not reach the idle loop");
}

void add_chain_tests(void)
{
	add_test(real_returns, NULL, "chain.real_returns");
	add_test(from_clock, NULL, "chain.from_clock");
	add_test(from_probes, NULL, "chain.from_kprobe");
	add_test(from_probes, "", "chain.from_kretprobe");
	add_test(from_idle, NULL, "chain.from_idle");
	add_test(keeps_stock_frames, NULL, "chain.keeps_stock_frames");
	add_test(across_exception, NULL, "chain.across_exception");
	add_test(under_kretprobes, NULL, "chain.under_kretprobes");
	add_test(under_graph_tracer, NULL, "chain.under_graph_tracer");
}
