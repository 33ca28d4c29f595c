// SPDX-License-Identifier: GPL-2.0
/*
 * Samples with the registers that only a real PMU gives. Writing "KIND FD IP" to
 * the parameter "sample" sends one to that event of the writer's.
 */
#include <linux/file.h>
#include <linux/hardirq.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>

/* On entry, @regs are the task's. Return: false if this machine has no such kind. */
static bool make_regs(const char *kind, unsigned long ip, struct pt_regs *regs)
{
#if defined(CONFIG_X86)
	unsigned long saved = (unsigned long)task_pt_regs(current);

	regs->ip = ip;
	/* The PMU's own ip, with the other registers of the interrupt. */
	if (!strcmp(kind, "precise")) {
		regs->flags |= PERF_EFLAGS_EXACT;
		return true;
	}
	/* In the kernel, with the user registers all or half on the stack. */
	regs->cs = __KERNEL_CS;
	regs->sp = strcmp(kind, "half_saved") ? saved : saved + sizeof(*regs) / 2;
	return !strcmp(kind, "saved") || !strcmp(kind, "half_saved");
#elif defined(CONFIG_PPC_PERF_CTRS) && defined(CONFIG_PPC64)
	/* As perf_read_regs() leaves them, if SIAR is to be used. */
	regs->trap = 0xf00;
	regs->result = 1;
	regs->dsisr = 0;
	mtspr(SPRN_SIAR, ip);
	return !strcmp(kind, "siar");
#else
	return false;
#endif
}

static int send_sample(const char *value, const struct kernel_param *param)
{
	struct pt_regs regs = *task_pt_regs(current);
	struct perf_sample_data data;
	struct perf_event *event;
	unsigned long ip, flags;
	struct file *file;
	char kind[16];
	int fd, err = -EOPNOTSUPP;

	if (sscanf(value, "%15s %d %lx", kind, &fd, &ip) != 3)
		return -EINVAL;
	file = fget(fd);
	if (!file)
		return -EBADF;

	local_irq_save(flags);
	if (strcmp(file->f_path.dentry->d_name.name, "[perf_event]")) {
		err = -EBADF;
	} else if (make_regs(kind, ip, &regs)) {
		event = file->private_data;
		perf_sample_data_init(&data, 0, 1);
		__preempt_count_add(NMI_OFFSET + HARDIRQ_OFFSET);
		event->overflow_handler(event, &data, &regs);
		__preempt_count_sub(NMI_OFFSET + HARDIRQ_OFFSET);
		err = 0;
	}
	local_irq_restore(flags);
	fput(file);
	return err;
}

static const struct kernel_param_ops sample_ops = { .set = send_sample };
module_param_cb(sample, &sample_ops, NULL, 0200);

MODULE_DESCRIPTION("Samples as from a PMU, for the perf callchain selftest");
MODULE_LICENSE("GPL");
