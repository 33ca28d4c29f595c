// SPDX-License-Identifier: GPL-2.0
/*
 * Held samples that stay in their CPU's queue while their task is away.
 *
 * A task may be preempted in a long search, or have to wait for its code to be read in.
 * To write its samples then would cut them all. So those of a clock or a PMU are parked,
 * until the task has walked its stack. Other tasks' records overtake them.
 *
 * Their events are then no longer on the CPU, and could be freed. So whoever frees or
 * changes an event first has all parked samples written.
 */
#include <linux/cpuhotplug.h>
#include <linux/init.h>
#include <linux/smp.h>

#include "held.h"

static struct cpumask parked_cpus __read_mostly;

/* Any other sleep may outlast the recording. A CPU that is going offline keeps nothing. */
static bool is_back_soon(void)
{
	return (task_is_running(current) || current->in_iowait) &&
	       !(current->flags & PF_EXITING) && cpu_active(raw_smp_processor_id());
}

/* Return: true if the task has samples, and could leave them here. */
bool perf_can_park_samples(void)
{
	return is_back_soon() && perf_held_samples() == PERF_HELD_CAN_PARK;
}

/* Context: Interrupts off. */
void __perf_release_samples(void)
{
	if (!perf_can_park_samples()) {
		perf_write_held(current, NULL);
		return;
	}
	cpumask_set_cpu(smp_processor_id(), &parked_cpus);
	perf_held_ask_again();
}

/* This CPU's queue is empty. */
void perf_unmark_parked(void)
{
	if (cpumask_test_cpu(smp_processor_id(), &parked_cpus))
		cpumask_clear_cpu(smp_processor_id(), &parked_cpus);
}

struct finish_request {
	struct task_struct *task;
	struct user_chain chain;
	unsigned int nr_changed;
};

static void finish_here(void *info)
{
	struct finish_request *request = info;

	request->nr_changed += perf_write_held(request->task, &request->chain);
}

/**
 * perf_finish_parked_samples - as perf_finish_samples(), on the CPUs that the task has left
 * @ips: its user callchain, as it is now
 * @nr: the length of that
 * @is_final: more work would not lengthen it
 *
 * Context: A task, with interrupts on.
 * Return: the number of samples that have got another chain.
 */
unsigned int perf_finish_parked_samples(const u64 *ips, unsigned int nr, bool is_final)
{
	struct finish_request request = { current, { user_state(), ips, nr, is_final } };
	int cpu;

	/* This CPU's are left for perf_finish_samples(), which lets interrupts in between. */
	for_each_cpu(cpu, &parked_cpus)
		if (perf_may_hold_on(cpu) && cpu != raw_smp_processor_id())
			smp_call_function_single(cpu, finish_here, &request, true);
	return request.nr_changed;
}

static void flush_here(void *unused)
{
	perf_write_held(NULL, NULL);
}

/* Context: A task, with interrupts on. */
void perf_flush_parked_samples(void)
{
	int cpu;

	for_each_cpu(cpu, &parked_cpus)
		smp_call_function_single(cpu, flush_here, NULL, true);
}

static int flush_before_offline(unsigned int cpu)
{
	perf_write_held(NULL, NULL);
	return 0;
}

static int __init perf_parked_init(void)
{
	return min(0, cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perf/parked:online", NULL,
						flush_before_offline));
}
core_initcall(perf_parked_init);
