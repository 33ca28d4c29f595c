// SPDX-License-Identifier: GPL-2.0
/*
 * What the tables need of a kernel: memory, RCU and a clock.
 */
#include <linux/atomic.h>
#include <linux/jiffies.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

unsigned long jiffies;
unsigned int host_failing_allocations;

static struct rcu_head *callbacks;

void *host_alloc(size_t size, int zeroed)
{
	static atomic_t count;

	if (host_failing_allocations && !(atomic_inc(&count) % host_failing_allocations))
		return NULL;
	return zeroed ? calloc(1, size) : malloc(size);
}

void call_rcu(struct rcu_head *head, void (*func)(struct rcu_head *head))
{
	head->func = func;
	do
		head->next = READ_ONCE(callbacks);
	while (cmpxchg(&callbacks, head->next, head) != head->next);
}

void rcu_barrier(void)
{
	struct rcu_head *head = xchg(&callbacks, NULL), *next;

	for (; head; head = next) {
		next = head->next;
		head->func(head);
	}
}
