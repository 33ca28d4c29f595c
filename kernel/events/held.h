/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_HELD_H
#define _KERNEL_EVENTS_HELD_H

#include <linux/perf_held.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

/* If any of these has changed, so has the task's user stack. */
struct user_state {
	u64 exec_id;
	unsigned long pc;
	unsigned long sp;
};

/* The arguments of perf_finish_samples(), in a form that another CPU can use. */
struct user_chain {
	struct user_state state;
	const u64 *ips;
	unsigned int nr;
	bool is_final;
};

static inline struct user_state user_state(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	return (struct user_state) {
		current->self_exec_id, instruction_pointer(regs), user_stack_pointer(regs)
	};
}

struct task_struct *perf_held_task(int cpu);
unsigned int perf_write_held(struct task_struct *task, const struct user_chain *chain);
bool perf_task_is_back_soon(void);

static inline void perf_unmark_parked(void)
{
	if (perf_has_parked_samples())
		cpumask_clear_cpu(smp_processor_id(), &perf_parked_cpus);
}

#endif /* _KERNEL_EVENTS_HELD_H */
