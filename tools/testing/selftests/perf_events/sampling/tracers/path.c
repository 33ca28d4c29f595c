// SPDX-License-Identifier: GPL-2.0
/*
 * A path of calls that write down their own return addresses.
 */
#include <sys/mman.h>

#include "path.h"

unsigned long *path_returns;

void path_init(void)
{
	path_returns = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(path_returns != MAP_FAILED);
}

static __opaque void inner(void (*action)(void))
{
	path_returns[1] = RETURN_ADDRESS();
	action();
	barrier();
}

static __opaque void middle(void (*action)(void))
{
	char pages[3 * 4096];

	path_returns[2] = RETURN_ADDRESS();
	inner(action);
	escape(pages);
}

__opaque void path_follow(void (*action)(void))
{
	path_returns[3] = RETURN_ADDRESS();
	middle(action);
	barrier();
}

void stack_add(struct stack *stack, unsigned long ip)
{
	if (stack->nr == ARRAY_SIZE(stack->ips))
		stack_fail(stack, "there are too many entries");
	stack->ips[stack->nr++] = ip & ~ISA_MODE_BITS;
}

void stack_fail(const struct stack *stack, const char *why)
{
	for (unsigned int i = 0; i < stack->nr; i++)
		note("%4u  %#lx", i, stack->ips[i]);
	for (unsigned int i = 0; i < PATH_FRAMES; i++)
		note("path  %#lx", path_returns[i]);
	fail("%s", why);
}

unsigned int expect_path(const struct stack *stack, unsigned int first, unsigned int last)
{
	for (unsigned int i = first; i <= last && i + PATH_FRAMES <= stack->nr; i++)
		if (!memcmp(&stack->ips[i], path_returns, PATH_FRAMES * sizeof(long)))
			return i;
	note("the path should begin at an entry from %u to %u", first, last);
	stack_fail(stack, "the stack is wrong");
}
