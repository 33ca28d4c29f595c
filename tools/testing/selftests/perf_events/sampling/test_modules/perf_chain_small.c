// SPDX-License-Identifier: GPL-2.0
/*
 * A known call path in a module. Writing to the parameter "path" runs it, as
 * far as signal:signal_generate; reading gives its return addresses.
 */
#include <linux/instruction_pointer.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/sysfs.h>

#ifndef FRAME_SIZE
#define FRAME_SIZE 16
#endif

static unsigned long returns[3];

static noinline void inner(void)
{
	char locals[FRAME_SIZE] __uninitialized;

	returns[0] = _RET_IP_;
	barrier_data(locals);
	send_sig(SIGURG, current, 0);
	barrier();
}

static noinline void outer(void)
{
	returns[1] = _RET_IP_;
	inner();
	barrier();
}

static int run_path(const char *value, const struct kernel_param *param)
{
	returns[2] = _RET_IP_;
	outer();
	return 0;
}

static int show_path(char *text, const struct kernel_param *param)
{
	return sysfs_emit(text, "%lx %lx %lx\n", returns[0], returns[1], returns[2]);
}

static const struct kernel_param_ops path_ops = { .set = run_path, .get = show_path };
module_param_cb(path, &path_ops, NULL, 0600);

MODULE_DESCRIPTION("A known call path, for the perf callchain selftest");
MODULE_LICENSE("GPL");
