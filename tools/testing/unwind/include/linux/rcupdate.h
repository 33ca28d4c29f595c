/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UNWIND_HOST_RCUPDATE_H
#define _UNWIND_HOST_RCUPDATE_H

struct rcu_head {
	struct rcu_head *next;
	void (*func)(struct rcu_head *head);
};

void call_rcu(struct rcu_head *head, void (*func)(struct rcu_head *head));
/* Run the callbacks. No walk may be under way. */
void rcu_barrier(void);

#endif /* _UNWIND_HOST_RCUPDATE_H */
