// SPDX-License-Identifier: GPL-2.0
/*
 * What a walk really does, whatever the engine charges to its own budget.
 */
#include "work.h"

jmp_buf work_exceeded;
struct fuzz_work work_done;

static const struct fuzz_work *limit;

/* A walk that is over a limit may never end by itself. */
static void count(unsigned int *done, unsigned int most)
{
	if (++*done <= most)
		return;
	work_stop();
	longjmp(work_exceeded, 1);
}

/* The compiler calls this in each basic block of the engine and the decoders. */
void __wrap___sanitizer_cov_trace_pc(void)
{
	if (limit)
		count(&work_done.blocks, limit->blocks);
}

static void count_read(void)
{
	count(&work_done.reads, limit->reads);
}

void work_count_step(void)
{
	count(&work_done.steps, limit->steps);
}

void work_start(const struct fuzz_work *most)
{
	work_done = (struct fuzz_work) {};
	limit = most;
	unwind_host_on_read = count_read;
}

void work_stop(void)
{
	limit = NULL;
	unwind_host_on_read = NULL;
}
