/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Included before every file, as the kernel does with its compiler headers.
 */
#ifndef _UNWIND_HOST_H
#define _UNWIND_HOST_H

#include <linux/compiler.h>

#ifndef fallthrough
#define fallthrough	__attribute__((__fallthrough__))
#endif

#ifndef __uninitialized
#define __uninitialized
#endif

/* Only KCSAN needs to be told. */
#define data_race(expression)	(expression)

/* What tools/include lacks of the kernel's <linux/bitops.h>. */
#define sign_extend32(value, index) \
	((int)((unsigned int)(value) << (31 - (index))) >> (31 - (index)))
#define ror32(word, shift)	((word) >> (shift) | (word) << (-(shift) & 31))

#endif /* _UNWIND_HOST_H */
