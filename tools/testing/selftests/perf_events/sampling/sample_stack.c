// SPDX-License-Identifier: GPL-2.0
/*
 * A record with PERF_SAMPLE_STACK_USER parses exactly to header.size, wherever
 * the stack pointer is and whatever size was asked for.
 */
#include <sys/mman.h>

#include "lib/holder.h"
#include "lib/maps.h"
#include "lib/runner.h"

#define DUMP_SIZE	512
#define LARGEST_DUMP	65528

/* Returns the last of a few samples, which the parser has checked. */
static struct sample dump_stack(void *sp, __u32 size, __u64 more_fields)
{
	struct perf_event_attr attr = clock_event();
	static struct holder holder;
	struct sample sample;

	attr.exclude_kernel = 1;
	attr.sample_period *= 10;
	attr.sample_type = PERF_SAMPLE_STACK_USER | field_after_stack(&attr) | more_fields;
	attr.sample_stack_user = size;
	if (more_fields & PERF_SAMPLE_REGS_INTR)
		attr.sample_regs_intr = LOADED_REGISTERS;
	holder_init(&holder, HOLDER_SPIN);
	holder.values[0][REG_SP] = (long)sp;
	holder_start(&holder, attr);
	for (int i = 0; i < 3; i++)
		holder_next(&holder, &sample);
	return sample;
}

static void expect_dump(const struct sample *sample, __u64 size, __u64 copied)
{
	if (sample->stack_size != size || sample->stack_copied != copied)
		fail("the dump has %u of %u bytes, not %u of %u",
		     (unsigned int)sample->stack_copied, (unsigned int)sample->stack_size,
		     (unsigned int)copied, (unsigned int)size);
}

/* Returns the end of a page of known bytes, with nothing readable after it. */
static char *stack_before_hole(void)
{
	size_t size = getpagesize();
	char *page = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(page != MAP_FAILED && !mprotect(page + size, size, PROT_NONE));
	for (size_t i = 0; i < size; i++)
		page[i] = i % 251;
	return page + size;
}

static void whole_dump(const void *unused)
{
	char *sp = stack_before_hole() - 2 * DUMP_SIZE;
	struct sample sample = dump_stack(sp, DUMP_SIZE, 0);

	expect_dump(&sample, DUMP_SIZE, DUMP_SIZE);
	if (memcmp(sample.stack, sp, DUMP_SIZE))
		fail("the dump is not what the stack holds");
}

static void unreadable_stack(const void *unused)
{
	struct sample sample = dump_stack(stack_before_hole(), DUMP_SIZE, 0);

	expect_dump(&sample, DUMP_SIZE, 0);
}

static void size_zero(const void *unused)
{
	struct sample sample = dump_stack(stack_before_hole() - DUMP_SIZE, 0, 0);

	expect_dump(&sample, 0, 0);
}

static void sp_zero(const void *unused)
{
	struct sample sample = dump_stack(NULL, DUMP_SIZE, 0);

	expect_dump(&sample, 0, 0);
}

static void sp_beyond_top(const void *unused)
{
	struct sample sample = dump_stack((char *)top_of_user_space() + 16, DUMP_SIZE, 0);

	expect_dump(&sample, 0, 0);
}

static void sp_near_top(const void *unused)
{
	struct sample sample = dump_stack((char *)top_of_user_space() - 60, DUMP_SIZE, 0);

	if (sample.stack_size != 56)
		fail("60 bytes under the top, the dump has %u",
		     (unsigned int)sample.stack_size);
}

/* The dump must shrink, to leave room for the fields before and after it. */
static void largest_dump(const void *fields)
{
	struct sample sample = dump_stack(stack_before_hole(), LARGEST_DUMP,
					  (unsigned long)fields);

	if (sample.size < LARGEST_DUMP - 16)
		fail("the record has only %u bytes", sample.size);
}

int main(int argc, char **argv)
{
	add_test(whole_dump, NULL, "whole_dump");
	add_test(unreadable_stack, NULL, "unreadable_stack");
	add_test(size_zero, NULL, "size_zero");
	add_test(sp_zero, NULL, "sp_zero");
	add_test(sp_beyond_top, NULL, "sp_beyond_top");
	add_test(sp_near_top, NULL, "sp_near_top");
	add_test(largest_dump, (void *)PERF_SAMPLE_CALLCHAIN, "largest_dump.callchain");
	add_test(largest_dump, (void *)PERF_SAMPLE_REGS_INTR, "largest_dump.regs_intr");
	return run_tests(argc, argv);
}
