// SPDX-License-Identifier: GPL-2.0
/*
 * The learner does in task context what a sample had no time or memory for.
 *
 * For a user stack, it runs as task work on the way back to user space. The
 * stack is then still as the sample found it, so it is walked again with a
 * larger budget, and the samples that are held for it get the new chain.
 *
 * A kernel stack is gone by then, so a work item repeats only the search that
 * was cut short.
 */
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/task_work.h>
#include <linux/workqueue.h>

#include "arch.h"
#include "code.h"
#include "flood.h"
#include "sample.h"
#include "stats.h"

/* The most walks of one stack. A walk is repeated only if it has made progress. */
#define MAX_ROUNDS		24
/* Reads of one page of code, for those walks. */
#define MAX_FETCHES		3
/*
 * A walk that completes a chain but caches nothing does not help later samples.
 * Such walks may take CHAIN_WORK on average, and exceed that by MAX_OVERDRAFT
 * in all.
 */
#define CHAIN_WORK		2048U
#define MAX_OVERDRAFT		32768U
/* The budget of a walk while the task is backing off; see &unwind_code_task.nr_skips. */
#define BRIEF_BUDGET		512
/* How many times in a row the learner may be asked for just as it ends. */
#define MAX_RERUNS		2
#define KERNEL_REQUEST_BITS	4

struct unwind_learner {
	struct unwind_walk walk;
	struct unwind_search search;
	struct unwind_flood flood;
	struct unwind_copies copies;
	unsigned int budget;
	unsigned int nr_ips;
	u64 ips[PERF_HELD_MAX_FRAMES];
};

enum { REQUEST_FREE, REQUEST_FILLING, REQUEST_READY };

static struct kernel_request {
	atomic_t state;
	const struct unwind_isa *isa;
	struct unwind_wanted wanted;
	unsigned long hot_pc;
} kernel_requests[1 << KERNEL_REQUEST_BITS];

/* Return: NULL if the unwinder is off, or there is no memory. */
static struct unwind_learner *get_learner(void)
{
	struct unwind_learner *learner;
	struct unwind_code *code;

	scoped_guard(rcu) {
		code = rcu_dereference(unwind_code);
		if (!code)
			return NULL;
		learner = xchg(&code->spare_learner, NULL);
	}
	if (learner)
		return learner;

	learner = kvzalloc(sizeof(*learner), GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (learner)
		learner->walk.search = &learner->search;
	return learner;
}

static void put_learner(struct unwind_learner *learner)
{
	struct unwind_code *code;

	scoped_guard(rcu) {
		code = rcu_dereference(unwind_code);
		if (code)
			learner = xchg(&code->spare_learner, learner);
	}
	kvfree(learner);
}

static void tend_store(void)
{
	struct unwind_code *code;

	guard(rcu)();
	code = rcu_dereference(unwind_code);
	if (code && READ_ONCE(code->store.needs_tending))
		unwind_store_tend(&code->store);
}

/*
 * Context: Under RCU.
 * Return: false if the unwinder has been turned off.
 */
static bool prepare_walk(struct unwind_walk *walk, bool user)
{
	struct unwind_code *code = rcu_dereference(unwind_code);

	if (!code)
		return false;
	walk->store = &code->store;
	unwind_walk_attach(walk, user);
	unwind_walk_prepare(walk, UNWIND_LEARN, UNWIND_LEARN_BUDGET);
	return true;
}

static void walk_and_flood(struct unwind_learner *learner, const struct unwind_walk_ops *ops,
			   unsigned int room, unsigned long hot_pc)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct unwind_walk *walk = &learner->walk;

	if (hot_pc)
		walk->hot_pcs[walk->nr_hot++] = hot_pc;
	if (room) {
		learner->nr_ips = unwind_sample(walk, learner->ips, room, regs, ops, true);
		learner->ips[0] = arch_unwind_sampled_pc(learner->ips[0], regs);
	} else {
		unwind_sample_begin(walk, regs, ops);
	}
	unwind_stats_add_searches(walk);
	/* A flood can last for many sampling periods, so release the held samples first. */
	if (room && !walk->unfinished)
		unwind_give_chain(walk, learner->ips, learner->nr_ips);
	unwind_flood_hot(walk, &learner->flood);
}

/*
 * The learner must have no effect on the program. Page faults stay disabled, as
 * in a sample, so that it cannot map a page, grow a stack or wake a userfaultfd
 * handler.
 */
static bool walk_task(struct unwind_learner *learner, bool wants_walk, unsigned long hot_pc)
{
	const struct unwind_walk_ops *ops;
	unsigned long saved;

	guard(rcu)();
	if (!prepare_walk(&learner->walk, true))
		return false;
	learner->walk.budget = learner->budget;
	learner->walk.reader.copies = &learner->copies;

	saved = arch_unwind_user_begin();
	pagefault_disable();
	ops = arch_unwind_user_ops(task_pt_regs(current));
	if (ops)
		walk_and_flood(learner, ops, wants_walk ? unwind_task_frames() : 0, hot_pc);
	pagefault_enable();
	arch_unwind_user_end(saved);
	return ops;
}

/*
 * Charge a walk that cached nothing to the overdraft, and return true if that
 * is still under its limit. Updates from several CPUs may race, which only
 * makes the limit inexact.
 */
static bool is_affordable(const struct unwind_learner *learner)
{
	unsigned int owed = learner->budget - learner->walk.budget;
	struct unwind_code *code;

	guard(rcu)();
	code = rcu_dereference(unwind_code);
	if (!code)
		return false;
	owed += READ_ONCE(code->overdraft);
	owed -= min(owed, CHAIN_WORK);
	WRITE_ONCE(code->overdraft, min(owed, MAX_OVERDRAFT));
	return owed < MAX_OVERDRAFT;
}

/* Return: true if the next walk may be able to read @addr. */
static bool bring_within_reach(struct unwind_learner *learner, unsigned long addr)
{
	return unwind_add_copy(&learner->copies, addr) || unwind_fetch_text(addr);
}

/* Return: true if the walk cached a rule, or completed a chain at an acceptable cost. */
static bool learn_task_stack(struct unwind_learner *learner, bool wants_walk, bool is_brief,
			     unsigned long hot_pc)
{
	const struct unwind_walk *walk = &learner->walk;
	unsigned int round, nr_fetches = 0;
	unsigned long last_absent = 0;
	bool paid_off = false;

	learner->budget = is_brief ? BRIEF_BUDGET : UNWIND_LEARN_BUDGET;
	learner->nr_ips = 0;
	for (round = 0; round < MAX_ROUNDS && walk_task(learner, wants_walk, hot_pc); round++) {
		paid_off |= walk->nr_kept || (!walk->unfinished && is_affordable(learner));
		if (!walk->unfinished || fatal_signal_pending(current))
			break;
		/* Reclaim may take a page again at once, but one may also never be readable. */
		nr_fetches = walk->absent == last_absent ? nr_fetches + 1 : 1;
		last_absent = walk->absent;
		if (!(last_absent && nr_fetches <= MAX_FETCHES &&
		      bring_within_reach(learner, last_absent)) && !walk->nr_kept)
			break;
		hot_pc = 0;
		cond_resched();
	}
	unwind_give_chain(walk, learner->ips, learner->nr_ips);
	unwind_free_copies(&learner->copies);
	return paid_off;
}

/* The learner itself may have been sampled since it gave its chain. Give that again. */
static void finish_late_samples(const struct unwind_learner *learner)
{
	if (learner)
		perf_finish_samples(learner->ips, learner->nr_ips,
				    unwind_chain_is_final(&learner->walk));
	else
		perf_finish_samples(NULL, 0, false);
}

static void end_request(struct unwind_code_task *task, const struct unwind_learner *learner)
{
	/* Stay on this CPU from here on, so that no sample is left in another CPU's queue. */
	guard(preempt)();
	perf_finish_parked_samples(NULL, 0, false);
	/* If there was no walk, a backlog may be left, which needs interrupts on. */
	if (perf_holds_many_samples())
		finish_late_samples(learner);

	/*
	 * Clear the request before emptying the queue. A sample that is held
	 * afterwards then makes a new request, rather than wait for one that is
	 * over.
	 */
	guard(irqsave)();
	WRITE_ONCE(task->hot_pc, 0);
	WRITE_ONCE(task->work.next, NULL);
	WRITE_ONCE(task->work.func, NULL);
	WRITE_ONCE(task->wants_walk, false);
	WRITE_ONCE(task->is_walk_slow, false);
	finish_late_samples(learner);
}

/*
 * If samples take longer than their period, one is due whenever the learner
 * ends, and may ask for it again. The task would never reach user space, so
 * back off if that goes on.
 */
static void back_off_if_overtaken(struct unwind_code_task *task)
{
	/* Interrupts have only just been turned on. Let a pending one in. */
	cpu_relax();
	if (!READ_ONCE(task->wants_walk))
		task->nr_reruns = 0;
	else if (task->nr_reruns < MAX_RERUNS)
		task->nr_reruns++;
	else
		WRITE_ONCE(task->nr_skips, U8_MAX);
}

static void learn_for_task(struct callback_head *work)
{
	struct unwind_code_task *task = container_of(work, struct unwind_code_task, work);
	unsigned long hot_pc = READ_ONCE(task->hot_pc);
	bool wants_walk = READ_ONCE(task->wants_walk);
	bool is_brief = wants_walk && READ_ONCE(task->nr_skips);
	ktime_t start = unwind_stats_clock();
	struct unwind_learner *learner = NULL;
	bool paid_off = true;

	/* See learner_is_running(). */
	WRITE_ONCE(work->next, work);
	if ((wants_walk || hot_pc) && !(current->flags & PF_EXITING)) {
		learner = get_learner();
		paid_off = learner && learn_task_stack(learner, wants_walk, is_brief, hot_pc);
	}
	/* Some stacks cannot be learnt. Back off, or each sample would cost a long walk. */
	if (wants_walk && !is_brief) {
		task->backoff = paid_off ? 0 : task->backoff * 2 + 1;
		WRITE_ONCE(task->nr_skips, task->backoff);
	}
	tend_store();
	unwind_stats_add_learner(true, start);

	end_request(task, learner);
	if (learner)
		put_learner(learner);
	back_off_if_overtaken(task);
}

/* Called at fork. The child inherits the origin of the stack, but not a pending request. */
void unwind_code_init_task(struct task_struct *task)
{
	task->unwind_code = (struct unwind_code_task) { .origin = current->unwind_code.origin };
}

/* Context: Any, including NMI. */
static void queue_for_task(void)
{
	struct callback_head *work = &current->unwind_code.work;

	if (!READ_ONCE(work->func) && !cmpxchg(&work->func, NULL, &learn_for_task))
		task_work_add(current, work, in_nmi() ? TWA_NMI_CURRENT : TWA_RESUME);
}

static void learn_kernel_frame(struct unwind_learner *learner, const struct kernel_request *request)
{
	/* The sample has already classified this pc, and the hooks may need its stack. */
	static const struct unwind_walk_ops no_ops;
	struct unwind_walk *walk = &learner->walk;

	guard(rcu)();
	if (!prepare_walk(walk, false))
		return;
	walk->isa = request->isa;
	walk->ops = &no_ops;
	if (request->hot_pc)
		walk->hot_pcs[walk->nr_hot++] = request->hot_pc;
	if (request->wanted.pc)
		unwind_learn_wanted(walk, &request->wanted);
	unwind_flood_hot(walk, &learner->flood);
}

static void learn_for_kernel(struct work_struct *work)
{
	ktime_t start = unwind_stats_clock();
	struct unwind_learner *learner = NULL;
	struct kernel_request *request;

	for (request = kernel_requests; request < kernel_requests + ARRAY_SIZE(kernel_requests);
	     request++) {
		if (atomic_read_acquire(&request->state) != REQUEST_READY)
			continue;
		learner = learner ?: get_learner();
		if (learner)
			learn_kernel_frame(learner, request);
		atomic_set_release(&request->state, REQUEST_FREE);
		cond_resched();
	}
	if (learner)
		put_learner(learner);
	tend_store();
	unwind_stats_add_learner(false, start);
}

/* The worker's context switches may be sampled and queue it again, so it is delayed by a tick. */
static DECLARE_DELAYED_WORK(kernel_work, learn_for_kernel);

static void wake_kernel_learner(struct irq_work *work)
{
	schedule_delayed_work(&kernel_work, 1);
}

/* A sample may interrupt code that holds the workqueue's locks, so go through an irq_work. */
static DEFINE_IRQ_WORK(kernel_irq_work, wake_kernel_learner);

/* If the slot is in use, drop the request. A later sample will make it again. */
static void add_kernel_request(const struct unwind_walk *walk)
{
	unsigned long hot_pc = walk->nr_hot ? walk->hot_pcs[0] : 0;
	struct kernel_request *request;

	request = &kernel_requests[hash_long(walk->wanted.pc ^ hot_pc, KERNEL_REQUEST_BITS)];
	if (atomic_cmpxchg(&request->state, REQUEST_FREE, REQUEST_FILLING) != REQUEST_FREE)
		return;
	request->isa = walk->isa;
	request->wanted = walk->wanted;
	request->hot_pc = hot_pc;
	atomic_set_release(&request->state, REQUEST_READY);
}

static bool asks_for_walk(const struct unwind_walk *walk)
{
	struct unwind_code_task *task = &current->unwind_code;
	u8 nr_skips = READ_ONCE(task->nr_skips);

	if (!walk->unfinished)
		return false;
	/* This walk cached a rule, so the task has left the stack that caused the backoff. */
	if (walk->nr_kept) {
		WRITE_ONCE(task->nr_skips, 0);
	} else if (nr_skips) {
		WRITE_ONCE(task->nr_skips, nr_skips - 1);
		if (!walk->wanted.pc || !walk->wanted.is_promising)
			return false;
	}
	WRITE_ONCE(task->wants_walk, true);
	return true;
}

/**
 * unwind_learner_ask - queue the work that a sample has left for the learner
 * @walk: the sample's walk, which has ended
 *
 * Context: Any, including NMI, under RCU.
 */
void unwind_learner_ask(const struct unwind_walk *walk)
{
	bool needs_worker = READ_ONCE(walk->store->needs_tending);

	if (walk->reader.user) {
		if (walk->nr_hot)
			WRITE_ONCE(current->unwind_code.hot_pc, walk->hot_pcs[0]);
		if (asks_for_walk(walk) || walk->nr_hot) {
			queue_for_task();
			return;
		}
	} else if (walk->wanted.pc || walk->nr_hot) {
		add_kernel_request(walk);
		needs_worker = true;
	}
	/* The irq_work's interrupt may be sampled too. That sample must not raise another. */
	if (needs_worker && !delayed_work_pending(&kernel_work))
		irq_work_queue(&kernel_irq_work);
}

/*
 * The C library's start code never returns, which makes it the most expensive
 * part of a new stack. The task that opens an event has that code on its stack
 * too, so learn it there before the first sample.
 *
 * Context: Task context.
 */
void unwind_learner_prime(void)
{
	if (!unwind_has_user_stack())
		return;
	WRITE_ONCE(current->unwind_code.nr_skips, 0);
	WRITE_ONCE(current->unwind_code.wants_walk, true);
	queue_for_task();
}
