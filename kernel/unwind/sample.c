// SPDX-License-Identifier: GPL-2.0
/*
 * The code unwinder's entry points, and the context that a sample's walk runs in.
 */
#include <linux/perf_event.h>

#include "arch.h"
#include "code.h"
#include "sample.h"
#include "stats.h"

/* What a user walk gets, however much of the sample's budget the kernel's has used. */
#define MIN_USER_BUDGET		48
/* In each tick, a CPU searches for no more than this many whole budgets. */
#define BUDGETS_PER_TICK	8

/* What a chain is without a walk. */
static noinline unsigned int pc_only(u64 *ips, struct pt_regs *regs,
				     const struct unwind_walk_ops *ops)
{
	struct unwind_walk walk;

	ops->begin(&walk, regs);
	ips[0] = walk.frame.pc;
	return 1;
}

static __always_inline unsigned int whole_budget(bool irqs_on)
{
	if (irqs_on)
		return UNWIND_TASK_BUDGET;
	return IS_ENABLED(CONFIG_UNWIND_CODE_PUSHED) ? UNWIND_PUSHED_BUDGET : UNWIND_LINKED_BUDGET;
}

/* Many events may fire at once, each with a budget. Together they must not starve the CPU. */
static __always_inline bool may_look_ahead(const struct unwind_cpu *cpu, bool irqs_on)
{
	const struct unwind_allowance *allowance = &cpu->allowances[irqs_on];
	unsigned long now;

	if (!READ_ONCE(sysctl_unwind_code_look_ahead))
		return false;
	if (READ_ONCE(allowance->spent) < BUDGETS_PER_TICK * whole_budget(irqs_on))
		return true;
	now = jiffies;
	return READ_ONCE(allowance->tick) != now;
}

/* A nested walk may interrupt this, and have its work go uncounted. */
static noinline void after_search(struct unwind_allowance *allowance,
				  const struct unwind_walk *walk, unsigned int work)
{
	unsigned long now = jiffies;

	if (READ_ONCE(allowance->tick) == now)
		work += READ_ONCE(allowance->spent);
	WRITE_ONCE(allowance->tick, now);
	WRITE_ONCE(allowance->spent, work);
	unwind_learner_ask(walk);
}

static __always_inline unsigned int walk_on_cpu(struct unwind_cpu *cpu,
						struct unwind_context *context, u64 *ips,
						unsigned int room, struct pt_regs *regs,
						const struct unwind_walk_ops *ops, bool user,
						bool after_kernel)
{
	bool irqs_on = !irqs_disabled() && in_task();
	bool looks_ahead = may_look_ahead(cpu, irqs_on);
	unsigned int nr, budget = whole_budget(irqs_on && looks_ahead);
	struct unwind_walk *walk = &context->walk;

	if (after_kernel)
		budget -= min(context->kernel_work, budget - MIN_USER_BUDGET);
	unwind_walk_attach(walk, user);
	unwind_walk_prepare(walk, looks_ahead ? UNWIND_LOOK_AHEAD : UNWIND_LOOK_UP, budget);

	nr = unwind_sample(walk, ips, room, regs, ops, user);

	unwind_stats_add(walk, nr);
	if (!user)
		context->kernel_work = budget - walk->budget;
	if (unlikely(walk->misses || walk->unfinished))
		after_search(&cpu->allowances[irqs_on], walk, budget - walk->budget);
	return nr;
}

static __always_inline unsigned int take_chain(u64 *ips, unsigned int room, struct pt_regs *regs,
					       const struct unwind_walk_ops *ops, bool user,
					       bool after_kernel)
{
	struct unwind_code *code;
	struct unwind_cpu *cpu;
	unsigned int nr, depth;

	guard(rcu)();
	guard(preempt)();
	code = rcu_dereference(unwind_code);
	if (unlikely(!code))
		return pc_only(ips, regs, ops);
	cpu = code->cpus[smp_processor_id()];
	depth = READ_ONCE(cpu->nr_walks);
	if (unlikely(depth == UNWIND_MAX_NESTING))
		return pc_only(ips, regs, ops);

	/* A walk that interrupts this one puts the count back as it found it. */
	WRITE_ONCE(cpu->nr_walks, depth + 1);
	pagefault_disable();
	nr = walk_on_cpu(cpu, cpu->contexts[depth], ips, room, regs, ops, user, after_kernel);
	pagefault_enable();
	WRITE_ONCE(cpu->nr_walks, depth);
	return nr;
}

/* Late in execve(), the registers are still those of the old program. */
static noinline bool is_old_program(struct pt_regs *regs)
{
	struct vm_area_struct *vma;

	guard(rcu)();
	vma = vma_lookup(current->mm, instruction_pointer(regs));
	/* The VMA may be changing or reused, but is not freed. */
	return !current->mm->start_code || !vma || !(data_race(vma->vm_flags) & VM_EXEC);
}

static __always_inline unsigned int walk_user(u64 *ips, unsigned int room, struct pt_regs *regs,
					      const struct unwind_walk_ops *ops, bool after_kernel)
{
	unsigned long saved;
	unsigned int nr;

	if (!room || !current->mm || (current->in_execve && is_old_program(regs)))
		return 0;
	if (!arch_unwind_user_readable())
		return pc_only(ips, regs, ops);

	saved = arch_unwind_user_begin();
	nr = take_chain(ips, room, regs, ops, true, after_kernel);
	arch_unwind_user_end(saved);
	return nr;
}

#ifdef CONFIG_UNWIND_USER
/**
 * unwind_code_user - walk the current task's user stack
 * @ips: where the addresses go, starting with the pc
 * @max: room in @ips
 * @regs: the task's user registers
 * @ops: the architecture's part
 *
 * Context: Any, including NMI.
 * Return: the number of addresses.
 */
unsigned int unwind_code_user(u64 *ips, unsigned int max, struct pt_regs *regs,
			      const struct unwind_walk_ops *ops)
{
	return walk_user(ips, max, regs, ops, false);
}
#endif

static unsigned int room_in(const struct perf_callchain_entry_ctx *ctx)
{
	return ctx->contexts_maxed ? 0 : ctx->max_stack - ctx->nr;
}

static void add_entries(struct perf_callchain_entry_ctx *ctx, unsigned int nr)
{
	ctx->entry->nr += nr;
	ctx->nr += nr;
}

void unwind_code_perf_user(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs,
			   const struct unwind_walk_ops *ops)
{
	u64 *ips = &ctx->entry->ip[ctx->entry->nr];

	add_entries(ctx, walk_user(ips, room_in(ctx), regs, ops, ctx->nr));
}

/* Walk the stacks that this CPU is using in the kernel. */
void unwind_code_perf_kernel(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs,
			     const struct unwind_walk_ops *ops)
{
	u64 *ips = &ctx->entry->ip[ctx->entry->nr];
	unsigned int room = room_in(ctx);

	if (room)
		add_entries(ctx, take_chain(ips, room, regs, ops, false, false));
}
