// SPDX-License-Identifier: GPL-2.0
/*
 * Held samples that stay in their CPU's queue while their task is away.
 *
 * A task may be preempted in a long search, or have to wait for its code to be read in.
 * To write its samples then would cut them all. So those of a clock or a PMU are parked,
 * until the task has walked its stack. Other tasks' records overtake them.
 *
 * Their events are then no longer on the CPU, and could be freed. So whoever frees or
 * stops an event has its parked samples written.
 */
#include <linux/cpuhotplug.h>
#include <linux/init.h>
#include <linux/smp.h>

#include "held.h"

static struct cpumask parked_cpus __read_mostly;

/*
 * A sleep other than for I/O or in reclaim may outlast the recording. A CPU that is going
 * offline keeps nothing.
 */
static bool is_back_soon(void)
{
	return (task_is_running(current) || current->in_iowait || current->flags & PF_MEMALLOC) &&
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
	struct held_request request = { current };

	if (!perf_can_park_samples()) {
		perf_write_held(&request);
		/* What is left of a backlog can be parked, however long the task is away. */
		if (!request.has_more)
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

static void write_held_here(void *request)
{
	perf_write_held(request);
}

static void write_held_on(int cpu, struct held_request *request)
{
	while (!smp_call_function_single(cpu, write_held_here, request, true) && request->has_more)
		;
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
	struct user_chain chain = { user_state(), ips, nr, is_final };
	struct held_request request = { current, &chain };
	int cpu;

	/* This CPU's are left for perf_finish_samples(), which lets interrupts in between. */
	for_each_cpu(cpu, &parked_cpus)
		if (perf_may_hold_on(cpu) && cpu != raw_smp_processor_id())
			write_held_on(cpu, &request);
	return request.nr_changed;
}

/*
 * Write the samples of @event and of its group, which may have stopped with it. That cuts
 * their chains, so leave those of other events alone.
 *
 * Context: A task, with interrupts on.
 */
void perf_flush_parked_samples(const struct perf_event *event)
{
	int cpu;

	for_each_cpu(cpu, &parked_cpus)
		write_held_on(cpu, &(struct held_request) { .group_of = event });
}

static int flush_before_offline(unsigned int cpu)
{
	perf_write_held(&(struct held_request) {});
	return 0;
}

static int __init perf_parked_init(void)
{
	return min(0, cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perf/parked:online", NULL,
						flush_before_offline));
}
core_initcall(perf_parked_init);
