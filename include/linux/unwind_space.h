/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the code unwinder needs to know of code in order to cache its rules.
 */
#ifndef _LINUX_UNWIND_SPACE_H
#define _LINUX_UNWIND_SPACE_H

/**
 * struct unwind_space - the identity of an address space's code
 * @owner: the address space
 * @generation: changes whenever code is mapped, or @owner is reused
 */
struct unwind_space {
	const void *owner;
	unsigned int generation;
};

enum unwind_text_kind {
	UNWIND_TEXT_NONE,	/* not executable */
	UNWIND_TEXT_FIXED,	/* changes only along with the generation */
	UNWIND_TEXT_MUTABLE,	/* may change at any time */
};

#endif /* _LINUX_UNWIND_SPACE_H */
