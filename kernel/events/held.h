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

bool perf_may_hold_on(int cpu);
unsigned int perf_write_held(const struct task_struct *task, const struct user_chain *chain);
void perf_unmark_parked(void);

#endif /* _KERNEL_EVENTS_HELD_H */
