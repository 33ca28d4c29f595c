// SPDX-License-Identifier: GPL-2.0
/*
 * An event without an exception behind it, such as a tracepoint, samples a
 * snapshot of its caller's registers. That must read as kernel mode, at the
 * event's origin, and be enough to unwind from.
 */
#include "lib/maps.h"
#include "trace.h"

struct origin {
	const char *name;
	const char *tracepoint;		/* or else, context switches */
	void (*action)(void);
	const char *function;		/* where the ip is */
	const char *syscall;
};

static void nap(void)
{
	usleep(2000);
}

static const struct origin origins[] = {
	{ "tracepoint", "signal/signal_generate", send_ignored_signal,
	  "*signal*", "*sys_kill" },
	{ "sched_switch", "sched/sched_switch", nap, "*sched*", "*nanosleep*" },
	{ "context_switch", NULL, nap, "*sched*", "*nanosleep*" },
};

static struct perf_event_attr event_of(const struct origin *origin)
{
	return origin->tracepoint ? tracepoint_event(origin->tracepoint) :
				    software_event(PERF_COUNT_SW_CONTEXT_SWITCHES);
}

/* The first sample inside the system call: the task may be preempted, too. */
static void sample_origin(const struct origin *origin, struct perf_event_attr attr,
			  struct sample *sample, struct trace *trace)
{
	struct sampler sampler;

	trace->nr = 0;
	trace_start(&sampler, attr);
	for (int i = 0; i < 4; i++)
		origin->action();
	sampler_stop(&sampler);
	while (trace_next(&sampler, sample, trace))
		if (trace_find(trace, origin->syscall) >= 0)
			return;
	if (!trace->nr)
		fail("the event gave no sample");
}

static void starts_at_origin(const void *arg)
{
	const struct origin *origin = arg;
	struct sample sample;
	struct trace trace;

	sample_origin(origin, event_of(origin), &sample, &trace);
	if (trace_find(&trace, "*perf_*") >= 0)
		trace_fail(&trace, "the chain has a frame of perf's own");
	if (trace_find(&trace, origin->function))
		trace_fail(&trace, "the ip is not at the event's origin");
	expect_syscall(&trace, origin->syscall);
}

/* How many samples there are with one of the two modes excluded. */
static unsigned int count_samples(const struct origin *origin, bool in_kernel)
{
	struct perf_event_attr attr = event_of(origin);
	struct sampler sampler;
	struct sample sample;
	unsigned int nr = 0;

	attr.exclude_user = in_kernel;
	attr.exclude_kernel = !in_kernel;
	trace_start(&sampler, attr);
	for (int i = 0; i < 4; i++)
		origin->action();
	sampler_stop(&sampler);
	while (sampler_next(&sampler, &sample))
		nr++;
	sampler_close(&sampler);
	return nr;
}

static void exclusion(const void *origin)
{
	if (!count_samples(origin, true))
		fail("exclude_user drops the samples");
	if (count_samples(origin, false))
		fail("exclude_kernel lets samples through");
}

static struct perf_event_attr with_regs(struct perf_event_attr attr)
{
	attr.sample_type = PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REG(REG_PC) | REG(REG_SP);
	return attr;
}

static void check_kernel_regs(const struct sample *sample)
{
	const struct sample_regs *regs = &sample->regs_intr;
	int abi = kernel_is_64bit() ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32;
	__u64 width = kernel_is_64bit() ? ~0ULL : ~0U;

	if (regs->abi != abi)
		fail("the ABI word of the kernel's registers is %d, not %d",
		     (int)regs->abi, abi);
	if (!kallsyms_find(regs->value[REG_PC] & width) ||
	    (regs->value[REG_SP] & width) < top_of_user_space())
		fail("pc %#llx or sp %#llx is not the kernel's",
		     (unsigned long long)regs->value[REG_PC],
		     (unsigned long long)regs->value[REG_SP]);
}

static void registers(const void *origin)
{
	struct sample sample;
	struct trace trace;

	sample_origin(origin, with_regs(event_of(origin)), &sample, &trace);
	check_kernel_regs(&sample);
	if ((__u32)sample.regs_intr.value[REG_PC] != (__u32)sample.ip)
		fail("the pc is not the sample's ip");
}

/* The ABI word is the registers', not that of the task that they serve. */
static void interrupt_registers(const void *in_kernel_thread)
{
	struct perf_event_attr attr = with_regs(clock_event());
	struct sampler sampler;
	struct sample sample;

	attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	attr.exclude_user = 1;
	sampler_open(&sampler, &attr, -1, stay_on_this_cpu());
	sampler_start(&sampler);
	do {
		while (!next_in_kernel(&sampler, &sample)) {
			if (in_kernel_thread)
				nap();
			else
				send_ignored_signal();
		}
	} while (in_kernel_thread ? !is_kernel_thread(sample.pid) :
				    sample.pid != getpid());
	sampler_stop(&sampler);
	check_kernel_regs(&sample);
}

void add_snapshot_tests(void)
{
	for (const struct origin *o = origins; o < origins + ARRAY_SIZE(origins); o++) {
		add_test(starts_at_origin, o, "snapshot.%s.chain", o->name);
		add_test(exclusion, o, "snapshot.%s.exclusion", o->name);
		add_test(registers, o, "snapshot.%s.registers", o->name);
	}
	add_test(interrupt_registers, NULL, "interrupt_registers.task");
	add_test(interrupt_registers, "", "interrupt_registers.kernel_thread");
}
