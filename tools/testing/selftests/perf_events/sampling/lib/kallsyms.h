/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's text symbols.
 */
#ifndef SAMPLING_KALLSYMS_H
#define SAMPLING_KALLSYMS_H

#include <linux/types.h>
#include <stdbool.h>

struct symbol {
	__u64 address;
	const char *name;
};

/* Slow under emulation, so call it once, before the tests fork. */
void kallsyms_read(void);

/* These skip the test if the addresses are hidden. */
const struct symbol *kallsyms_find(__u64 address);
bool kallsyms_has(const char *pattern);
/* Fails the test if there is no such symbol. */
__u64 kallsyms_address(const char *name);
bool kernel_is_64bit(void);

#endif
