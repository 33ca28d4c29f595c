// SPDX-License-Identifier: GPL-2.0
/*
 * The code unwinder's entry points, and the context that a sample's walk runs in.
 */
#include <linux/perf_event.h>
#include <linux/perf_held.h>

#include "arch.h"
#include "code.h"
#include "sample.h"
#include "stats.h"

/* The least budget for a user walk, even if the sample's kernel walk has used it all. */
#define MIN_USER_BUDGET		32
/* In each tick, a CPU may spend this many full budgets on searches. */
#define BUDGETS_PER_TICK	4

static DEFINE_PER_CPU(unsigned int, nr_copied_chains);

/* An architecture that does not define this has no user stacks to walk. */
const struct unwind_walk_ops *__weak arch_unwind_user_ops(struct pt_regs *regs)
{
	return NULL;
}

/*
 * Called at fork, before @task first runs. If clone() gave it a new stack,
 * record where it starts, so that a walk can recognise its outermost frame.
 */
void unwind_code_note_origin(struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);

	if (task->mm && !(task->flags & PF_USER_WORKER) && unwind_has_user_stack() &&
	    user_stack_pointer(regs) != user_stack_pointer(task_pt_regs(current)))
		task->unwind_code.origin = (struct unwind_origin) {
			instruction_pointer(regs), user_stack_pointer(regs)
		};
}

/* Called by execve(). The thread's stack is gone, and its addresses may be reused. */
void unwind_code_forget_origin(void)
{
	current->unwind_code.origin = (struct unwind_origin) {};
}

void unwind_get_origins(struct unwind_origin *origins)
{
	origins[0] = (struct unwind_origin) { .sp = current->mm->start_stack };
	origins[1] = current->unwind_code.origin;
}

/* Make a chain of only the pc, for when no walk is possible. */
static noinline unsigned int store_pc_only(u64 *ips, struct pt_regs *regs,
					   const struct unwind_walk_ops *ops)
{
	struct unwind_walk walk __uninitialized;

	walk.store = NULL;
	ops->begin(&walk, regs);
	ips[0] = arch_unwind_sampled_pc(walk.frame.pc, regs);
	return 1;
}

static __always_inline bool is_for_bpf(void)
{
#ifdef CONFIG_BPF_SYSCALL
	return current->bpf_ctx;
#else
	return false;
#endif
}

static __always_inline unsigned int whole_budget(bool user)
{
	if (!irqs_disabled())
		return UNWIND_TASK_BUDGET;
	if ((!user || is_for_bpf()) && in_task())
		return UNWIND_ONLY_TRY_BUDGET;
	return user || IS_ENABLED(CONFIG_UNWIND_CODE_BACK_CHAIN) ? UNWIND_IRQ_BUDGET :
								    UNWIND_IRQ_KERNEL_BUDGET;
}

static struct unwind_allowance *this_allowance(const struct unwind_walk *walk)
{
	struct unwind_code *code = container_of(walk->store, struct unwind_code, store);

	return &code->cpus[smp_processor_id()]->allowances[!irqs_disabled()];
}

/* While the learner runs, its task work is on no list, and it points ->next at itself. */
static bool learner_is_running(void)
{
	struct callback_head *work = &current->unwind_code.work;

	return READ_ONCE(work->next) == work;
}

/*
 * Did the current sample interrupt a walk, or the learner?
 *
 * Context: Interrupts off, after the sample's walks have ended.
 */
bool unwind_code_is_walking(void)
{
	struct unwind_code *code;

	guard(rcu)();
	code = rcu_dereference(unwind_code);
	return learner_is_running() ||
	       (code && READ_ONCE(code->cpus[smp_processor_id()]->nr_walks));
}

/* May a walk in %UNWIND_LOOK_AHEAD mode search? Called at its first table miss. */
bool unwind_may_look_ahead(const struct unwind_walk *walk)
{
	const struct unwind_allowance *allowance = this_allowance(walk);
	unsigned long now = jiffies;

	if (!READ_ONCE(sysctl_unwind_code_look_ahead))
		return false;
	/* The queue of held samples is filling up. Leave the time to the task that empties it. */
	if (!in_task() && perf_holds_many_samples())
		return false;
	/* Many events may fire at once, each with a budget. Limit their total for this tick. */
	return READ_ONCE(allowance->tick) != now ||
	       READ_ONCE(allowance->spent) < BUDGETS_PER_TICK * whole_budget(walk->reader.user);
}

/*
 * Charge @work to this CPU's allowance, and queue anything left for the
 * learner. A nested walk may interrupt the update and go uncounted.
 */
static noinline void account_search(const struct unwind_walk *walk, unsigned int work)
{
	struct unwind_allowance *allowance = this_allowance(walk);
	unsigned long now = jiffies;

	/* The next sample would probably repeat this fruitless search, so charge it extra. */
	if (!walk->budget && !walk->nr_kept)
		work *= BUDGETS_PER_TICK;
	if (READ_ONCE(allowance->tick) == now)
		work += READ_ONCE(allowance->spent);
	WRITE_ONCE(allowance->tick, now);
	WRITE_ONCE(allowance->spent, work);
	unwind_learner_ask(walk);
}

/*
 * Take the working memory for this nesting level, and disable page faults.
 *
 * Context: Under RCU, with preemption off.
 * Return: NULL if the unwinder is off, or walks are nested too deeply.
 */
static __always_inline struct unwind_context *get_walk_context(struct unwind_cpu **cpu)
{
	struct unwind_code *code = rcu_dereference(unwind_code);
	unsigned int depth;

	if (unlikely(!code))
		return NULL;
	*cpu = code->cpus[smp_processor_id()];
	depth = READ_ONCE((*cpu)->nr_walks);
	if (unlikely(depth == UNWIND_MAX_NESTING))
		return NULL;

	/* No atomic is needed: a walk that interrupts this one restores the count. */
	WRITE_ONCE((*cpu)->nr_walks, depth + 1);
	pagefault_disable();
	return (*cpu)->contexts[depth];
}

static __always_inline void put_walk_context(struct unwind_cpu *cpu)
{
	pagefault_enable();
	WRITE_ONCE(cpu->nr_walks, cpu->nr_walks - 1);
}

static __always_inline unsigned int walk_in_context(struct unwind_context *context, u64 *ips,
						    unsigned int room, struct pt_regs *regs,
						    const struct unwind_walk_ops *ops, bool user,
						    unsigned int budget)
{
	struct unwind_walk *walk = &context->walk;
	unsigned int nr;

	unwind_walk_attach(walk, user);
	unwind_walk_prepare(walk, UNWIND_LOOK_AHEAD, budget);

	nr = unwind_sample(walk, ips, room, regs, ops, user);
	ips[0] = arch_unwind_sampled_pc(ips[0], regs);

	if (!user)
		context->kernel_work = budget - walk->budget;
	if (unlikely(walk->misses || walk->unfinished))
		account_search(walk, budget - walk->budget);
	return nr;
}

static __always_inline unsigned int take_chain(u64 *ips, unsigned int room, struct pt_regs *regs,
					       const struct unwind_walk_ops *ops, bool user,
					       bool after_kernel, bool only_try)
{
	struct unwind_context *context;
	unsigned int nr, budget = whole_budget(user && !only_try);
	struct unwind_cpu *cpu;

	guard(rcu)();
	guard(preempt)();
	context = get_walk_context(&cpu);
	if (unlikely(!context))
		return store_pc_only(ips, regs, ops);
	if (after_kernel)
		budget -= min(context->kernel_work, budget - MIN_USER_BUDGET);
	nr = walk_in_context(context, ips, room, regs, ops, user, budget);
	unwind_stats_add(&context->walk, nr);
	put_walk_context(cpu);
	return nr;
}

/*
 * Late in execve(), the mm is the new program's but the registers are still the
 * old one's. Detect that by a pc that is not in executable memory.
 */
static noinline bool is_old_program(struct pt_regs *regs)
{
	struct vm_area_struct *vma;

	guard(rcu)();
	vma = vma_lookup(current->mm, instruction_pointer(regs));
	/* No lock is held. The VMA may be changing or reused, but RCU keeps its memory valid. */
	return !current->mm->start_code || !vma || !(data_race(vma->vm_flags) & VM_EXEC);
}

static __always_inline unsigned int
walk_user_stack(u64 *ips, unsigned int room, struct pt_regs *regs,
		const struct unwind_walk_ops *ops, bool after_kernel, bool only_try)
{
	unsigned long saved;
	unsigned int nr;

	if (!room || !current->mm || (current->in_execve && is_old_program(regs)))
		return 0;
	if (!arch_unwind_user_readable())
		return store_pc_only(ips, regs, ops);

	saved = arch_unwind_user_begin();
	nr = take_chain(ips, room, regs, ops, true, after_kernel, only_try);
	arch_unwind_user_end(saved);
	return nr;
}

/*
 * The learner has more time, and can read absent code in. If a search has all of its code and
 * still cannot finish, take its chain once a long system call has piled up samples.
 *
 * A walk that may not search has little to add to a sample's own, and the scheduler may yet
 * keep this task on the CPU. So after such a walk, even samples that cannot be parked wait.
 */
static bool should_wait_for_learner(const struct unwind_walk *walk)
{
	return !walk->budget ||
	       (!unwind_chain_is_final(walk) &&
		(walk->mode == UNWIND_LOOK_UP ||
		 (perf_can_park_samples() && (walk->absent || !perf_holds_many_samples()))));
}

/*
 * If a walk outlasts the sampling period and learns nothing, each one leaves a sample that
 * needs another, and the task would never get out of the scheduler. Leave those to the learner.
 */
static void note_slow_walk(const struct unwind_walk *walk, unsigned int copies_before)
{
	if (!walk->nr_kept && this_cpu_read(nr_copied_chains) != copies_before)
		WRITE_ONCE(current->unwind_code.is_walk_slow, true);
}

/* With @may_wait, samples stay held if their chain could not be finished. */
static void walk_for_held_samples(u64 *ips, bool may_wait, unsigned int budget)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned int copies = this_cpu_read(nr_copied_chains);
	ktime_t start = unwind_stats_clock();
	const struct unwind_walk_ops *ops;
	struct unwind_context *context;
	struct unwind_cpu *cpu;
	unsigned long saved;
	unsigned int nr;

	context = get_walk_context(&cpu);
	if (!context)
		return;
	saved = arch_unwind_user_begin();
	ops = arch_unwind_user_ops(regs);
	if (ops && unwind_task_frames()) {
		nr = walk_in_context(context, ips, unwind_task_frames(), regs, ops, true, budget);
		unwind_stats_add_searches(&context->walk);
		if (!may_wait || !should_wait_for_learner(&context->walk)) {
			unwind_give_chain(&context->walk, ips, nr);
			note_slow_walk(&context->walk, copies);
		} else if (context->walk.nr_kept ||
			   (!context->walk.budget && perf_held_futile_walks(1) == 1)) {
			perf_held_ask_again();
		}
	}
	arch_unwind_user_end(saved);
	put_walk_context(cpu);
	unwind_stats_add_learner(true, start);
}

static void walk_current_stack(bool may_wait, unsigned int budget)
{
	struct perf_callchain_entry *entry;
	int rctx;

	guard(rcu)();
	guard(preempt)();
	if (!unwind_code_enabled() || !in_task() || irqs_disabled() || !unwind_has_user_stack() ||
	    !arch_unwind_user_readable())
		return;
	entry = get_callchain_entry(&rctx);
	if (entry) {
		walk_for_held_samples(entry->ip, may_wait, budget);
		put_callchain_entry(rctx);
	}
}

/*
 * The budget for walking the user stack at a context switch, or 0 for no walk.
 *
 * Samples that can be parked (stay queued while the task is off the CPU) can
 * wait for the learner, so a short walk will do. For others, this walk is the
 * last.
 *
 * A walk that ran out of budget and learnt nothing would do the same at every
 * switch. Repeat it only once, when its samples are about to be written
 * unfinished.
 */
static unsigned int switch_budget(void)
{
	bool can_park = perf_can_park_samples();

	if (!perf_held_samples() ||
	    (can_park && (learner_is_running() || READ_ONCE(current->unwind_code.is_walk_slow))))
		return 0;
	switch (perf_held_futile_walks(0)) {
	case 0:
		return can_park ? UNWIND_SWITCH_BUDGET : UNWIND_TASK_BUDGET;
	case 1:
		return !can_park || perf_holds_many_samples() ? UNWIND_TASK_BUDGET : 0;
	default:
		return 0;
	}
}

/**
 * unwind_code_before_switch - walk the user stack before the task may leave the
 * CPU
 * @will_sample: the switch will be sampled, so learn the stack even if no sample is held
 *
 * Context: The scheduler, with interrupts on.
 */
void unwind_code_before_switch(bool will_sample)
{
	unsigned int budget = switch_budget() ?: will_sample * UNWIND_SWITCH_BUDGET;

	if (budget)
		walk_current_stack(true, budget);
}

/*
 * Finish the current task's held samples, before exec, exit or a side-band
 * record such as an mmap.
 *
 * Context: Any but NMI. The stack is walked only in task context with
 * interrupts on; otherwise the samples keep the chains that they have.
 */
void unwind_code_finish_samples(void)
{
	/* perf sorts records by time, so samples may stay held for as long as the stack exists. */
	bool may_wait = !current->in_execve && perf_can_park_samples();
	/* The learner will never see this stack, so learn it now for the next process. */
	bool is_last = current->in_execve || current->flags & PF_EXITING;

	if (perf_held_samples())
		walk_current_stack(may_wait, is_last ? UNWIND_TASK_BUDGET : UNWIND_SWITCH_BUDGET);
	if (!may_wait)
		perf_finish_samples(NULL, 0, false);
}

#if defined(CONFIG_UNWIND_USER) || defined(CONFIG_UNWIND_CODE_TRACE)
/**
 * unwind_code_user - walk the current task's user stack
 * @ips: where the addresses go, starting with the pc
 * @max: room in @ips
 * @regs: the task's user registers
 * @ops: the architecture's hooks
 *
 * The chain cannot be finished later, so it gets the budget of a kernel chain.
 *
 * Context: Any, including NMI.
 * Return: the number of addresses.
 */
unsigned int unwind_code_user(u64 *ips, unsigned int max, struct pt_regs *regs,
			      const struct unwind_walk_ops *ops)
{
	return walk_user_stack(ips, max, regs, ops, false, true);
}
#endif

static unsigned int callchain_room(const struct perf_callchain_entry_ctx *ctx)
{
	return ctx->contexts_maxed ? 0 : ctx->max_stack - ctx->nr;
}

static void callchain_advance(struct perf_callchain_entry_ctx *ctx, unsigned int nr)
{
	ctx->entry->nr += nr;
	ctx->nr += nr;
}

/*
 * A held sample is already waiting for the task to walk this stack. Copy its
 * chain, since another walk here would only delay the task.
 */
static noinline unsigned int copy_held_chain(u64 *ips, unsigned int room, struct pt_regs *regs)
{
	unsigned int nr = 0;

	if (irqs_disabled() && !is_for_bpf())
		nr = perf_copy_held_chain(ips, room, instruction_pointer(regs));
	if (nr) {
		__this_cpu_inc(nr_copied_chains);
		unwind_stats_add_copy(nr);
	}
	return nr;
}

/*
 * Append the current task's user stack to a perf callchain.
 *
 * Context: Any, including NMI.
 */
void unwind_code_perf_user(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs,
			   const struct unwind_walk_ops *ops)
{
	u64 *ips = &ctx->entry->ip[ctx->entry->nr];
	unsigned int nr = 0, room = callchain_room(ctx);

	if (perf_may_hold_samples())
		nr = copy_held_chain(ips, room, regs);
	callchain_advance(ctx, nr ?: walk_user_stack(ips, room, regs, ops, ctx->nr, false));
}

/*
 * Append the kernel stack at @regs, which must be in use on this CPU, to a perf
 * callchain.
 *
 * Context: Any, including NMI.
 */
void unwind_code_perf_kernel(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs,
			     const struct unwind_walk_ops *ops)
{
	u64 *ips = &ctx->entry->ip[ctx->entry->nr];
	unsigned int room = callchain_room(ctx);

	if (room)
		callchain_advance(ctx, take_chain(ips, room, regs, ops, false, false, false));
}
