// SPDX-License-Identifier: GPL-2.0
/*
 * The code unwinder's place in the kernel: its per-CPU caches, the generations
 * that keep them fresh, and the context that a walk runs in.
 */
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/sysctl.h>
#include <linux/unwind_code.h>

#include "arch.h"
#include "cache.h"
#include "record.h"
#include "sample.h"
#include "stats.h"

#define GENERATION_BITS	8

struct unwind_cpu {
	/* Walks under way. A second is in an NMI, or in a tracepoint within the first. */
	unsigned int nr_walks;
	/* What the last kernel walk took from its sample's budget. */
	unsigned int kernel_work;
	/* Kept here to spare the stack, which the search uses much of. */
	struct unwind_walk walks[2];
	struct unwind_rule_cache cache;
};

static_assert(sizeof(struct unwind_cpu) <= SZ_64K, "over 64 KiB a CPU");

/*
 * This exists only while some event wants callchains. The generations are kept
 * here, hashed, so that nothing is added to struct mm_struct; a collision costs
 * some cache misses.
 */
struct unwind_code {
	struct rcu_head rcu;
	atomic_t generations[1 << GENERATION_BITS];
	struct unwind_cpu *cpus[];
};

struct unwind_code __rcu *unwind_code __read_mostly;

/* Protects these two, and changes to unwind_code. */
static DEFINE_MUTEX(unwind_code_mutex);
static int sysctl_unwind_code = 1;
static bool callchains_wanted;

static void free_caches(struct rcu_head *head)
{
	struct unwind_code *code = container_of(head, struct unwind_code, rcu);
	int cpu;

	for_each_possible_cpu(cpu)
		kfree(code->cpus[cpu]);
	kfree(code);
}

static struct unwind_code *alloc_caches(void)
{
	const gfp_t gfp = GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;
	struct unwind_code *code;
	int cpu;

	code = kzalloc(struct_size(code, cpus, nr_cpu_ids), gfp);
	if (!code)
		return NULL;

	/* Not vmalloc or per-CPU memory, which may fault in an NMI. */
	for_each_possible_cpu(cpu) {
		code->cpus[cpu] = kzalloc_node(sizeof(*code->cpus[cpu]), gfp, cpu_to_node(cpu));
		if (!code->cpus[cpu]) {
			free_caches(&code->rcu);
			return NULL;
		}
	}
	return code;
}

/* Make the caches exist just if they are of use. */
static void update_caches(void)
{
	struct unwind_code *code;

	code = rcu_dereference_protected(unwind_code, lockdep_is_held(&unwind_code_mutex));
	if (sysctl_unwind_code && callchains_wanted) {
		code = code ?: alloc_caches();
		if (!code)
			pr_notice_ratelimited("unwind_code: no memory; callchains may be inexact\n");
		rcu_assign_pointer(unwind_code, code);
	} else if (code) {
		RCU_INIT_POINTER(unwind_code, NULL);
		call_rcu(&code->rcu, free_caches);
	}
}

/**
 * unwind_code_start - note a new user of callchains
 *
 * This cannot fail. Without memory for the caches, callchains are what they would
 * be without the unwinder, and the next user tries again.
 *
 * Context: Sleeps.
 */
void unwind_code_start(void)
{
	guard(mutex)(&unwind_code_mutex);
	callchains_wanted = true;
	update_caches();
}

/* The last user of callchains has gone. */
void unwind_code_stop(void)
{
	guard(mutex)(&unwind_code_mutex);
	callchains_wanted = false;
	update_caches();
}

static atomic_t *generation(struct unwind_code *code, const void *owner)
{
	return &code->generations[hash_32(hash32_ptr(owner), GENERATION_BITS)];
}

void __unwind_code_changed(const void *owner)
{
	struct unwind_code *code;

	guard(rcu)();
	code = rcu_dereference(unwind_code);
	/* Fully ordered: whoever sees the new generation sees the new code. */
	if (code)
		atomic_inc_return(generation(code, owner));
}

/* What a chain is without a walk. */
static noinline unsigned int pc_only(u64 *ips, struct pt_regs *regs,
				     const struct unwind_walk_ops *ops)
{
	struct unwind_walk walk;

	ops->begin(&walk, regs);
	ips[0] = walk.frame.pc;
	return 1;
}

/* Return: false if the chain ends at the pc. */
static __always_inline bool begin_walk(struct unwind_walk *walk, struct pt_regs *regs,
				       const struct unwind_walk_ops *ops, bool user)
{
	struct unwind_reader *reader = &walk->reader;

	reader->low = (unsigned long)task_stack_page(current);
	reader->size = user ? 0 : THREAD_SIZE;
	reader->user = user;
	reader->code.size = 0;
	reader->space.owner = user ? current->mm : &init_mm;
	return unwind_sample_begin(walk, regs, ops);
}

/* The cache is in use. Frame records need none, so those are followed. */
static noinline unsigned int run_nested(struct unwind_walk *walk, u64 *ips, unsigned int room,
					struct pt_regs *regs, const struct unwind_walk_ops *ops,
					bool user)
{
	walk->work = 0;
	if (begin_walk(walk, regs, ops, user) && unwind_has_records(walk->isa))
		return unwind_walk_run(walk, NULL, ips, room);
	ips[0] = walk->frame.pc;
	return 1;
}

static __always_inline unsigned int run(u64 *ips, unsigned int room, struct pt_regs *regs,
					const struct unwind_walk_ops *ops, bool user,
					bool after_kernel)
{
	struct unwind_code *code;
	struct unwind_walk *walk;
	struct unwind_cpu *cpu;
	unsigned int nr = 1;

	guard(irqsave)();
	code = rcu_dereference_sched(unwind_code);
	cpu = code ? code->cpus[smp_processor_id()] : NULL;
	if (unlikely(!cpu || cpu->nr_walks == ARRAY_SIZE(cpu->walks)))
		return pc_only(ips, regs, ops);

	walk = &cpu->walks[cpu->nr_walks++];
	pagefault_disable();
	if (unlikely(walk != cpu->walks)) {
		nr = run_nested(walk, ips, room, regs, ops, user);
		goto out;
	}

	walk->work = after_kernel ? cpu->kernel_work : 0;
	/* Before any VMA is looked up, so that a later change shows in it. */
	walk->reader.space.generation =
		atomic_read_acquire(generation(code, user ? current->mm : &init_mm));
	if (likely(begin_walk(walk, regs, ops, user))) {
		nr = unwind_sample_run(walk, &cpu->cache, ips, room, regs, ops, user);
		unwind_stats_add(walk, nr);
	} else {
		ips[0] = walk->frame.pc;
	}
	if (!user)
		cpu->kernel_work = walk->work;
out:
	pagefault_enable();
	cpu->nr_walks--;
	return nr;
}

/* Late in execve(), the registers are still those of the old program. */
static noinline bool is_old_program(struct pt_regs *regs)
{
	struct unwind_reader reader = { .user = true };

	return !current->mm->start_code ||
	       unwind_text_kind(&reader, instruction_pointer(regs)) == UNWIND_TEXT_NONE;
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
	nr = run(ips, room, regs, ops, true, after_kernel);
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
		add_entries(ctx, run(ips, room, regs, ops, false, false));
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	if (state != MODULE_STATE_LIVE)
		unwind_code_mm_changed(&init_mm);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

static int unwind_code_sysctl(const struct ctl_table *table, int write, void *buffer,
			      size_t *lenp, loff_t *ppos)
{
	int err;

	guard(mutex)(&unwind_code_mutex);
	err = proc_dointvec_minmax(table, write, buffer, lenp, ppos);
	if (write)
		update_caches();
	return err;
}

static const struct ctl_table unwind_code_sysctls[] = {
	{
		.procname	= "unwind_code",
		.data		= &sysctl_unwind_code,
		.maxlen		= sizeof(sysctl_unwind_code),
		.mode		= 0644,
		.proc_handler	= unwind_code_sysctl,
		.extra1		= SYSCTL_ZERO,
		.extra2		= SYSCTL_ONE,
	},
};

static int __init unwind_code_init(void)
{
	register_sysctl_init("kernel", unwind_code_sysctls);
	return register_module_notifier(&module_notifier);
}
core_initcall(unwind_code_init);
