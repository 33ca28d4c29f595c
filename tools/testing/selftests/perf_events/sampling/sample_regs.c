// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_REGS_USER is the user context as it was when the task entered the
 * kernel, whether by interrupt, fault or system call.
 */
#include "lib/holder.h"
#include "lib/runner.h"

#define USER_ABI (sizeof(reg_t) == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32)

static void check_registers(const struct sample_regs *regs, const reg_t *values,
			    __u64 mask)
{
	unsigned int wrong = 0;

	if (regs->abi != USER_ABI)
		fail("the ABI word is %d, not %d", (int)regs->abi, USER_ABI);
	for (int reg = 0; reg < 64; reg++) {
		/* This extends the sign if the architecture does. */
		__u64 expected = ZERO_REGISTERS & REG(reg) ? 0 : values[reg];

		if (!(mask & REG(reg)) || regs->value[reg] == expected)
			continue;
		note("register %d is %#llx, not %#llx", reg,
		     (unsigned long long)regs->value[reg], (unsigned long long)expected);
		wrong++;
	}
	if (wrong)
		fail("%u registers are wrong", wrong);
}

static void check_holder(enum holder_action action, struct perf_event_attr attr,
			 unsigned long samples)
{
	__u64 mask = LOADED_REGISTERS | attr.sample_regs_user;
	struct holder holder;
	struct sample sample;

	if (action != HOLDER_SPIN)
		mask &= ~SYSCALL_CLOBBERS;
	holder_init(&holder, action);
	holder_start(&holder, attr);
	while (samples--) {
		const reg_t *values = holder_next(&holder, &sample);

		check_registers(&sample.regs_user, values, mask);
		/* A PMU's interrupt may skid into the kernel, whose registers are withheld. */
		if (attr.sample_regs_intr &&
		    (!sampler_use_pmu || sample.cpumode == PERF_RECORD_MISC_USER))
			check_registers(&sample.regs_intr, values, mask);
	}
	holder_stop(&holder);
}

static unsigned long samples(void)
{
	return option_samples ?: 32;
}

static struct perf_event_attr user_clock(void)
{
	struct perf_event_attr attr = clock_event();

	attr.exclude_kernel = 1;
	return attr;
}

/* In user mode, PERF_SAMPLE_REGS_INTR has the same registers. */
static void at_interrupt(const void *unused)
{
	struct perf_event_attr attr = user_clock();

	attr.sample_type = PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = LOADED_REGISTERS;
	check_holder(HOLDER_SPIN, attr, samples());
}

static void at_page_fault(const void *unused)
{
	check_holder(HOLDER_SPIN, software_event(PERF_COUNT_SW_PAGE_FAULTS), 1);
}

static void clock_in_syscall(const void *unused)
{
	struct perf_event_attr attr = clock_event();

	attr.exclude_user = 1;
	check_holder(HOLDER_KILL, attr, samples());
}

static void at_context_switch(const void *unused)
{
	check_holder(HOLDER_SLEEP, software_event(PERF_COUNT_SW_CONTEXT_SWITCHES),
		     samples());
}

/* Not raw_syscalls: tracing system calls makes the entry code save more. */
static void at_tracepoint(const void *unused)
{
	check_holder(HOLDER_SLEEP, tracepoint_event("sched/sched_switch"), samples());
}

#ifdef BREAKPOINT_IS_NMI
static void in_nmi(const void *unused)
{
	struct holder holder;
	struct sample sample;

	holder_init(&holder, HOLDER_SLEEP);
	holder_start(&holder, kernel_access_event((void *)holder.values[0][REG_ARG0]));
	for (unsigned long i = samples(); i; i--)
		check_registers(&sample.regs_user, holder_next(&holder, &sample),
				LOADED_REGISTERS & ~SYSCALL_CLOBBERS);
	holder_stop(&holder);
}
#endif

/* perf asks for them by default. */
static void reserved_read_as_zero(const void *unused)
{
	struct perf_event_attr attr = user_clock();

	attr.sample_regs_user = ZERO_REGISTERS;
	check_holder(HOLDER_SPIN, attr, samples());
}

static int try_masks(__u64 field, __u64 mask)
{
	struct perf_event_attr attr = user_clock();

	attr.disabled = 1;
	attr.sample_type = field;
	if (field == PERF_SAMPLE_REGS_USER)
		attr.sample_regs_user = mask;
	else
		attr.sample_regs_intr = mask;
	return event_open(&attr, 0, -1) < 0 ? errno : 0;
}

static void bad_masks(const void *arg)
{
	struct perf_event_attr attr = user_clock();
	__u64 field = (unsigned long)arg;

	close(must_open_event(&attr, 0, -1));
	if (try_masks(field, REG(REG_PC)))
		fail("a mask of only the pc is refused");
	if (try_masks(field, 0) != EINVAL)
		fail("an empty mask does not get EINVAL");
	if (try_masks(field, REG(REG_PC) | REG(REG_UNKNOWN)) != EINVAL)
		fail("bit %d does not get EINVAL", REG_UNKNOWN);
}

static void kernel_thread(const void *unused)
{
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_CONTEXT_SWITCHES);
	unsigned long seen = 0;
	struct sampler sampler;
	struct sample sample;

	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
			   PERF_SAMPLE_STACK_USER | PERF_SAMPLE_DATA_SRC;
	attr.sample_regs_user = LOADED_REGISTERS;
	attr.sample_stack_user = 64;
	sampler_open(&sampler, &attr, -1, stay_on_this_cpu());
	sampler_start(&sampler);
	while (seen < 8) {
		usleep(1000);
		while (sampler_next(&sampler, &sample)) {
			if (!is_kernel_thread(sample.pid))
				continue;
			if (sample.regs_user.abi != PERF_SAMPLE_REGS_ABI_NONE ||
			    sample.stack_size || sample.user.nr)
				fail("kernel thread %u has a user context", sample.pid);
			seen++;
		}
	}
}

int main(int argc, char **argv)
{
	add_test(at_interrupt, NULL, "interrupt");
	add_test(at_page_fault, NULL, "page_fault");
	add_test(clock_in_syscall, NULL, "syscall.clock");
	add_test(at_context_switch, NULL, "syscall.context_switch");
	add_test(at_tracepoint, NULL, "syscall.tracepoint");
#ifdef BREAKPOINT_IS_NMI
	add_test(in_nmi, NULL, "syscall.nmi");
#endif
	if (ZERO_REGISTERS)
		add_test(reserved_read_as_zero, NULL, "reserved_read_as_zero");
	add_test(bad_masks, (void *)PERF_SAMPLE_REGS_USER, "bad_masks.user");
	add_test(bad_masks, (void *)PERF_SAMPLE_REGS_INTR, "bad_masks.intr");
	add_test(kernel_thread, NULL, "kernel_thread");
	return run_tests(argc, argv);
}
