// SPDX-License-Identifier: GPL-2.0
/*
 * What only powerpc's walkers and sampled registers can get wrong.
 */
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "lib/arch.h"
#include "lib/runner.h"
#include "lib/sampler.h"

/* More than the context markers that a chain has room for by default. */
#define NESTED_SIGNALS	12

static struct sampler sampler;
static unsigned long trampoline;
static bool loop_back_chain;
static int depth;

static void take_samples(void)
{
	const __u32 *head = sampler_head(&sampler);

	sampler_start(&sampler);
	for (int i = 0; i < 16; i++)
		for (__u32 seen = READ_ONCE(*head); seen == READ_ONCE(*head);)
			;
	sampler_stop(&sampler);
}

static void nest(int signal)
{
	trampoline = (unsigned long)__builtin_return_address(0);
	if (++depth < NESTED_SIGNALS)
		raise(SIGUSR1);
	else
		take_samples();
	barrier();
}

static __opaque void raise_over_frame(void)
{
	unsigned long *frame = __builtin_frame_address(0);
	unsigned long back_chain = *frame;

	if (loop_back_chain)
		WRITE_ONCE(*frame, (unsigned long)frame);
	raise(SIGUSR1);
	WRITE_ONCE(*frame, back_chain);
}

/* Returns the most signal frames that a chain has. */
static unsigned int sample_under_signals(void)
{
	struct sigaction action = { .sa_handler = nest, .sa_flags = SA_NODEFER };
	struct perf_event_attr attr = clock_event();
	unsigned int most = 0;
	struct sample sample;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_kernel = 1;
	sampler_open(&sampler, &attr, 0, -1);
	must(!sigaction(SIGUSR1, &action, NULL));
	raise_over_frame();

	while (sampler_next(&sampler, &sample)) {
		unsigned int found = 0;

		for (unsigned int i = 0; i < sample.user.nr; i++)
			found += sample.user.ip[i] == trampoline;
		if (found > most)
			most = found;
	}
	return most;
}

/* A kernel that fails this may well hang. */
static void nested_signals(const void *looped)
{
	unsigned int found;

	loop_back_chain = looped;
	found = sample_under_signals();
	if (found != NESTED_SIGNALS)
		fail("the chains cross %u signal frames of %d", found, NESTED_SIGNALS);
}

extern const char after_yield[];

/* Returns its return address, which its first call moves to the stack. */
static __opaque unsigned long yield_often(int times)
{
	getppid();
#pragma GCC unroll 1
	while (times--)
		asm volatile("li 0, %0; sc\n"
			     ".globl after_yield; .hidden after_yield; after_yield:"
			     : : "i"(__NR_sched_yield)
			     : "r0", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10",
			       "r11", "r12", "cr0", "ctr", "xer", "memory");
	return (unsigned long)__builtin_return_address(0);
}

/* In __switch_to(), the task is still this one and the memory is the next's. */
static void next_mm_loaded(const void *unused)
{
	struct perf_event_attr attr = probe_event("kprobe", false, "__switch_to", 0);
	int cpu = stay_on_this_cpu(), samples = 0;
	unsigned long own_caller;
	struct sample sample;
	pid_t child = fork();

	/* The child's frames are where the parent's are, with other callers. */
	must(child >= 0);
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		for (;;)
			yield_often(1000);
	}

	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN;
	sampler_open(&sampler, &attr, -1, cpu);
	sampler_start(&sampler);
	own_caller = yield_often(100);
	sampler_stop(&sampler);

	while (sampler_next(&sampler, &sample)) {
		if (sample.pid != getpid() || !sample.user.nr ||
		    sample.user.ip[0] != (unsigned long)after_yield)
			continue;
		samples++;
		if (sample.user.nr > 1 && sample.user.ip[1] != own_caller)
			fail("the caller is %#llx, not %#lx",
			     (unsigned long long)sample.user.ip[1], own_caller);
	}
	if (samples < 8)
		fail("too few samples: %d", samples);
}

/* The PMU interrupt keeps them where a page fault keeps its address and cause. */
static void pmu_registers_at_fault(const void *unused)
{
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_PAGE_FAULTS);
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct sample sample;

	must(page != MAP_FAILED);
	attr.sample_type = PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REG(PERF_REG_POWERPC_SIER) | REG(PERF_REG_POWERPC_MMCRA);
	attr.exclude_kernel = 1;
	sampler_open(&sampler, &attr, 0, -1);
	sampler_start(&sampler);
	WRITE_ONCE(*page, 1);
	sampler_stop(&sampler);

	if (!sampler_next(&sampler, &sample))
		fail("the fault was not sampled");
	if (sample.regs_intr.value[PERF_REG_POWERPC_SIER] ||
	    sample.regs_intr.value[PERF_REG_POWERPC_MMCRA])
		fail("SIER is %#llx and MMCRA %#llx",
		     (unsigned long long)sample.regs_intr.value[PERF_REG_POWERPC_SIER],
		     (unsigned long long)sample.regs_intr.value[PERF_REG_POWERPC_MMCRA]);
}

int main(int argc, char **argv)
{
	add_test(pmu_registers_at_fault, NULL, "pmu_registers_at_fault");
	add_test(next_mm_loaded, NULL, "next_mm_loaded");
	add_test(nested_signals, NULL, "nested_signals.sound_stack");
	add_test(nested_signals, "looped", "nested_signals.looped_back_chain");
	return run_tests(argc, argv);
}
