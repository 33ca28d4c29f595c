// SPDX-License-Identifier: GPL-2.0
/*
 * A sample holds nothing of the kernel's or of another process's, and taking it
 * changes nothing for the program.
 */
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "lib/holder.h"
#include "stress.h"

#define NOBODY		65534

static unsigned long kernel_text, kernel_stack;

static unsigned long samples(void)
{
	return option_samples ?: 100;
}

static struct perf_event_attr with_stack(struct perf_event_attr attr)
{
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN |
			   PERF_SAMPLE_STACK_USER;
	attr.sample_stack_user = 512;
	return attr;
}

static void wait_for_sample(struct sampler *sampler, struct sample *sample)
{
	while (!sampler_next(sampler, sample))
		usleep(1000);
}

static pid_t start_child(void)
{
	pid_t pid = fork();

	must(pid >= 0);
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

/* Learn some real kernel addresses, then give up the right to. */
static struct perf_event_attr become_ordinary_user(void)
{
	struct perf_event_attr attr = clock_event();
	struct sampler sampler;
	struct sample sample;

	attr.sample_type = PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REG(REG_PC) | REG(REG_SP);
	attr.exclude_user = 1;
	sampler_open(&sampler, &attr, 0, -1);
	sampler_start(&sampler);
	while (!sampler_next(&sampler, &sample))
		getppid();
	kernel_text = sample.regs_intr.value[REG_PC];
	kernel_stack = sample.regs_intr.value[REG_SP];
	sampler_close(&sampler);
	if (kernel_stack < top_of_user_space())
		skip("this ABI cannot name a kernel address");

	require_root();
	must(!setuid(NOBODY));
	prctl(PR_SET_DUMPABLE, 1);
	attr = with_stack(clock_event());
	attr.exclude_kernel = 1;
	attr.exclude_callchain_kernel = 1;
	return attr;
}

static void expect_only_user(const struct sample *sample)
{
	if (sample->kernel.nr || sample->cpumode != PERF_RECORD_MISC_USER)
		fail("an ordinary user has a sample of the kernel");
	check_user_chain(sample);
}

static unsigned long kernel_word(unsigned long *slot)
{
	return (unsigned long)slot % 3 ? kernel_text : kernel_stack;
}

static void frames_lead_to_kernel(const void *unused)
{
	struct perf_event_attr attr = become_ordinary_user();
	pid_t pid = start_child();
	struct sampler sampler;
	struct sample sample;

	if (!pid)
		on_corrupt_stack(kernel_word);
	sampler_open(&sampler, &attr, pid, -1);
	sampler_start(&sampler);
	for (unsigned long i = 0; i < samples(); i++) {
		wait_for_sample(&sampler, &sample);
		expect_only_user(&sample);
	}
}

static void registers_lead_to_kernel(const void *unused)
{
	struct perf_event_attr attr = become_ordinary_user();
	struct holder holder;
	struct sample sample;

	holder_init(&holder, HOLDER_SPIN);
	for (int reg = 0; reg < 64; reg++)
		if (reg != REG_ARG0)
			holder.values[0][reg] = kernel_stack;
	holder_start(&holder, attr);
	for (unsigned long i = 0; i < samples(); i++) {
		holder_next(&holder, &sample);
		expect_only_user(&sample);
		if (sample.stack_copied || sample.user.nr > 1)
			fail("the kernel's stack was read as the user's");
	}
}

static unsigned int *turn_length;

/* Twins have the same addresses, but each has its own caller and locals. */
static __opaque void live_as_twin(__u64 *return_address, char mark)
{
	char locals[128];

	*return_address = RETURN_ADDRESS();
	memset(locals, mark, sizeof(locals));
	for (;; sched_yield())
		for (unsigned int i = 0; i <= READ_ONCE(*turn_length); i++)
			escape(locals);
}

#define TWIN(fn, mark)								\
	static __opaque void fn(__u64 *return_address)				\
	{									\
		live_as_twin(return_address, mark);				\
		barrier();							\
	}

TWIN(sampled_twin, 'S')
TWIN(other_twin, 'O')

/* A coarse timer never fires in a short turn, so lengthen them while there is no sample. */
static void wait_for_twin(struct sampler *sampler, struct sample *sample)
{
	for (unsigned int waits = 0; !sampler_next(sampler, sample); waits++) {
		WRITE_ONCE(*turn_length, *turn_length + waits);
		usleep(1000);
	}
}

static void other_process(const void *tracepoint)
{
	__u64 *callers = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct perf_event_attr attr =
		with_stack(tracepoint ? tracepoint_event(tracepoint) : clock_event());
	struct sampler sampler;
	struct sample sample;
	pid_t pid;

	must(callers != MAP_FAILED);
	turn_length = (unsigned int *)&callers[2];
	stay_on_this_cpu();
	if (!start_child())
		other_twin(&callers[1]);
	pid = start_child();
	if (!pid)
		sampled_twin(&callers[0]);
	while (!READ_ONCE(callers[0]) || !READ_ONCE(callers[1]))
		usleep(1000);

	sampler_open(&sampler, &attr, pid, -1);
	sampler_start(&sampler);
	for (unsigned long own = 0; own < 4 * samples();) {
		wait_for_twin(&sampler, &sample);
		if (memmem(sample.stack, sample.stack_copied, "OOOOOOOO", 8))
			fail("the stack dump is another process's");
		for (unsigned int i = 0; i < sample.user.nr; i++)
			if (sample.user.ip[i] == callers[1])
				fail("entry %u is another process's", i);
		own += !!memmem(sample.stack, sample.stack_copied, "SSSSSSSS", 8);
	}
}

static struct sampler own_sampler;
static char *stub;

static void spin_for_samples(unsigned long nr)
{
	struct sample sample;

	while (nr)
		nr -= sampler_next(&own_sampler, &sample);
}

static void count_faults_without_caller(void)
{
	struct rusage before, after;

	/* Touch every page of the ring, and all else that the loop needs. */
	getrusage(RUSAGE_SELF, &before);
	spin_for_samples(SAMPLER_RING_SIZE / 512);

	must(!madvise(page_of(stub), 1, MADV_DONTNEED));
	getrusage(RUSAGE_SELF, &before);
	spin_for_samples(samples());
	getrusage(RUSAGE_SELF, &after);
	if (after.ru_minflt != before.ru_minflt || after.ru_majflt != before.ru_majflt)
		fail("sampling took page faults on the program's behalf");
	pass();
}

/* Its caller's code is absent. Any signal would end the test, too. */
static void no_code_faulted_in(const void *unused)
{
	struct perf_event_attr attr = with_stack(clock_event());

	attr.exclude_kernel = 1;
	stub = place_stub();
	maps_populate();
	sampler_open(&own_sampler, &attr, 0, -1);
	sampler_start(&own_sampler);
	stub_at(stub)(count_faults_without_caller);
}

static void no_stack_faulted_in(const void *unused)
{
	char *stack = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	unsigned char resident;
	struct holder holder;
	struct sample sample;

	must(stack != MAP_FAILED);
	holder_init(&holder, HOLDER_SPIN);
	holder.values[0][REG_SP] = (long)stack;
	holder_start(&holder, with_stack(clock_event()));
	for (int i = 0; i < 16; i++)
		holder_next(&holder, &sample);
	must(!mincore(stack, 1, &resident));
	if (resident & 1)
		fail("sampling faulted the stack in");
}

void add_isolation_tests(void)
{
	add_test(frames_lead_to_kernel, NULL, "isolation.frames_lead_to_kernel");
	add_test(registers_lead_to_kernel, NULL, "isolation.registers_lead_to_kernel");
	add_test(other_process, NULL, "isolation.other_process.clock");
	add_test(other_process, "sched/sched_switch", "isolation.other_process.switch");
	add_test(no_code_faulted_in, NULL, "isolation.no_code_faulted_in");
	add_test(no_stack_faulted_in, NULL, "isolation.no_stack_faulted_in");
}
