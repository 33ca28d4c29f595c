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

/**
 * struct held_request - samples to write out
 * @task: whose, or NULL for all
 * @chain: the chain to give them, or NULL
 * @group_of: if not NULL, only those of this event and of its group
 * @nr_changed: counts those that have got another chain
 * @has_more: set if some are still held
 */
struct held_request {
	const struct task_struct *task;
	const struct user_chain *chain;
	const struct perf_event *group_of;
	unsigned int nr_changed;
	bool has_more;
};

static inline struct user_state user_state(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	return (struct user_state) {
		current->self_exec_id, instruction_pointer(regs), user_stack_pointer(regs)
	};
}

bool perf_may_hold_on(int cpu);
void perf_write_held(struct held_request *request);
void perf_unmark_parked(void);

#endif /* _KERNEL_EVENTS_HELD_H */
