/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A path of calls that write down their own return addresses.
 */
#ifndef TRACERS_PATH_H
#define TRACERS_PATH_H

#include "lib/arch.h"
#include "lib/runner.h"

#define RETURN_ADDRESS()	((unsigned long)__builtin_return_address(0) & ~ISA_MODE_BITS)
#define PATH_FRAMES		4

/* A stack as the kernel has reported it. */
struct stack {
	unsigned int nr;
	unsigned long ips[128];
};

/* Innermost first; the action writes the first. It is shared with children. */
extern unsigned long *path_returns;

#define NOTE_RETURN()		WRITE_ONCE(path_returns[0], RETURN_ADDRESS())

void path_init(void);
void path_follow(void (*action)(void));

void stack_add(struct stack *stack, unsigned long ip);
void __noreturn stack_fail(const struct stack *stack, const char *why);

/* The path must begin at an entry from @first to @last. Returns which. */
unsigned int expect_path(const struct stack *stack, unsigned int first, unsigned int last);

#endif
