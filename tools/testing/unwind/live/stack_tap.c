// SPDX-License-Identifier: GPL-2.0
/*
 * For test kernels only: make the raw data of one perf event's samples a copy
 * of the kernel stack, for which perf has no sample type. The rest of each
 * sample, with its call chain, is made as ever.
 */
#include <linux/file.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "format.h"

#define AT(member)	offsetof(struct pt_regs, member)
#define RED_ZONE	288
#define IRQ_BYTES	8192

static int event_fd = -1;
module_param_named(fd, event_fd, int, 0);
MODULE_PARM_DESC(fd, "The perf event, among the files of the task that loads the module");

static perf_overflow_handler_t output_sample;

/* The recorder keeps to one CPU, and interrupts are off while this is in use. */
static struct {
	struct tap_header header;
	u8 bytes[sizeof(struct pt_regs) + THREAD_SIZE + IRQ_BYTES];
} tap;

static void describe_run(int first, int count, size_t offset)
{
	for (int i = 0; i < count; i++)
		tap.header.regs_offset[first + i] = offset + i * sizeof(long);
}

static void describe_entry_code(struct tap_header *header)
{
	u64 *offset = header->regs_offset;

	for (int i = 0; i < LIVE_NR_REGS; i++)
		offset[i] = LIVE_ABSENT;
#if defined(CONFIG_MIPS)
	describe_run(0, 32, AT(regs));
	offset[LIVE_LINK] = AT(regs[31]);
	offset[LIVE_PC] = AT(cp0_epc);
	header->irq_stack_gap = IRQ_STACK_SIZE - IRQ_STACK_START;
#elif defined(CONFIG_PPC)
	describe_run(0, 32, AT(gpr));
	offset[LIVE_LINK] = AT(link);
	offset[LIVE_PC] = AT(nip);
	header->regs_above_sp = STACK_INT_FRAME_REGS;
	header->irq_stack_gap = STACK_FRAME_MIN_SIZE;
#elif defined(CONFIG_CSKY)
	describe_run(4, 10, AT(regs));
	offset[14] = AT(usp);
	offset[LIVE_LINK] = AT(lr);
	offset[LIVE_PC] = AT(pc);
#elif defined(CONFIG_ARM)
	describe_run(0, 15, AT(uregs));
	offset[LIVE_LINK] = AT(ARM_lr);
	offset[LIVE_PC] = AT(ARM_pc);
#elif defined(CONFIG_X86)
	describe_run(IS_ENABLED(CONFIG_64BIT) ? 6 : 5, 1, AT(bp));
	describe_run(IS_ENABLED(CONFIG_64BIT) ? 7 : 4, 1, AT(sp));
	offset[LIVE_PC] = AT(ip);
	header->irq_stack_gap = sizeof(long);
#else
#error "The tap does not know this architecture's registers"
#endif
}

static u8 *add_segment(u8 *to, int which, unsigned long addr, unsigned long end)
{
	tap.header.segments[which].addr = addr;
	tap.header.segments[which].size = 0;
	while (addr < end) {
		size_t len = min(end - addr, PAGE_SIZE - offset_in_page(addr));

		if (copy_from_kernel_nofault(to, (void *)addr, len))
			break;
		tap.header.segments[which].size += len;
		addr += len;
		to += len;
	}
	return to;
}

static void tap_sample(struct perf_event *event, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
	unsigned long base = (unsigned long)task_stack_page(current);
	struct perf_raw_record raw = { .frag.data = &tap };
	struct tap_header *header = &tap.header;
	unsigned long flags, sp;
	bool on_task_stack;
	u8 *end;

	local_irq_save(flags);
	if (event->attr.type == PERF_TYPE_TRACEPOINT) {
		/* The snapshot in @regs is under test too, so do not start there. */
		sp = (unsigned long)__builtin_dwarf_cfa();
		header->pc = _RET_IP_;
		if (IS_ENABLED(CONFIG_X86) && IS_ENABLED(CONFIG_FRAME_POINTER))
			header->fp = *(unsigned long *)__builtin_frame_address(0);
	} else {
		sp = kernel_stack_pointer(regs);
	}
	header->sp = sp;
	header->user_regs = (unsigned long)task_pt_regs(current);

	/* A function may keep things just below its sp. */
	sp -= RED_ZONE;
	on_task_stack = sp - base < THREAD_SIZE;
	end = add_segment(tap.bytes, TAP_REGS, (unsigned long)regs, (unsigned long)(regs + 1));
	end = add_segment(end, TAP_TASK_STACK, on_task_stack ? sp : base, base + THREAD_SIZE);
	end = add_segment(end, TAP_IRQ_STACK, sp, on_task_stack ? sp : sp + IRQ_BYTES);
	raw.frag.size = end - (u8 *)&tap;

	perf_sample_data_init(data, 0, data->period);
	perf_sample_save_raw_data(data, event, &raw);
	output_sample(event, data, regs);
	local_irq_restore(flags);
}

static int __init stack_tap_init(void)
{
	struct perf_event *event;

	CLASS(fd, file)(event_fd);
	if (fd_empty(file) || strcmp(fd_file(file)->f_path.dentry->d_name.name, "[perf_event]"))
		return -EBADF;

	describe_entry_code(&tap.header);
	event = fd_file(file)->private_data;
	output_sample = event->overflow_handler;
	event->overflow_handler = tap_sample;
	return 0;
}
module_init(stack_tap_init);

/* The event must have been closed. */
static void __exit stack_tap_exit(void)
{
	synchronize_rcu();
}
module_exit(stack_tap_exit);

MODULE_DESCRIPTION("Kernel stack dumps in perf samples, for judging call chains");
MODULE_LICENSE("GPL");
