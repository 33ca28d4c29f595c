/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The true call stack, from what the sampled functions say about themselves.
 *
 * Each function on a sampled path knows its own extent and writes down its own
 * return address. While samples are taken it is called from one place only, so
 * the stack follows from the sampled pc alone, with no unwinding.
 */
#ifndef CALLCHAIN_TRUTH_H
#define CALLCHAIN_TRUTH_H

#include "lib/arch.h"
#include "lib/record.h"

/* What lies beyond the outermost function that is ours. */
enum root {
	ROOT_NONE,
	ROOT_PROCESS,
	ROOT_THREAD,
	ROOT_CONTEXT,
};

/**
 * struct function - a function that may be on the sampled stack
 * @name: its name
 * @start: where its code starts
 * @end: and ends
 * @return_address: where it returns to
 * @caller: for one that does not record @return_address, as that would spoil
 *	its shape: the function that calls it. The first sample then fixes the
 *	address for all others.
 * @recursions: how many times it is on the stack beyond the first
 * @recursive_return: where those calls return to
 * @interrupted: for a signal handler, the function that the signal interrupts
 * @root: what called it, if that is the start of a stack
 * @next: the list of all functions
 */
struct function {
	const char *name;
	const char *start, *end;
	unsigned long return_address;
	const struct function *caller;
	unsigned int recursions;
	unsigned long recursive_return;
	const struct function *interrupted;
	enum root root;
	struct function *next;
};

void function_add(struct function *function);
void function_remove(struct function *function);

#define TEXT_SECTION(fn)	".text.sampled." #fn

/* Put before a function's definition. It gets a struct function, fn##_info. */
#define SAMPLED(fn)								\
	asm(".pushsection " TEXT_SECTION(fn) ", \"ax\"\n"			\
	    ".globl " #fn "_start, " #fn "_end\n"				\
	    ".hidden " #fn "_start, " #fn "_end\n"				\
	    #fn "_start:\n"							\
	    ".subsection 1\n"							\
	    #fn "_end:\n"							\
	    ".popsection");							\
	extern const char fn##_start[], fn##_end[];				\
	struct function fn##_info = { #fn, fn##_start, fn##_end };		\
	static void __constructor fn##_add(void)				\
	{									\
		function_add(&fn##_info);					\
	}									\
	__opaque __section(TEXT_SECTION(fn))

#define RETURN_ADDRESS()	((unsigned long)__builtin_return_address(0))
#define RECORD(fn)		WRITE_ONCE(fn##_info.return_address, RETURN_ADDRESS())

/* How the code that is not ours may show in a chain. */
struct path {
	const struct function *anchor;	/* is in every chain, and calls that code */
	unsigned int foreign_frames;	/* at most this many callers in it */
	unsigned int max_entries;	/* the kernel's limit */
	bool may_be_cut;		/* but never wrong */
};

enum verdict {
	CHAIN_EXACT,
	CHAIN_CUT,
	CHAIN_WRONG,
	NR_VERDICTS
};

/* With @explain, print the chain beside the true one. */
enum verdict judge_chain(const struct path *path, const struct chain *chain,
			 bool explain);

struct function *function_at(__u64 pc);
bool function_holds(const struct function *function, __u64 pc);
bool in_signal_trampoline(__u64 pc);

#endif
