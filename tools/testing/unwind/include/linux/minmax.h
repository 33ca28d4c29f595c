/* SPDX-License-Identifier: GPL-2.0 */
#include <linux/kernel.h>

/* The one in tools/include casts the first operand of an expression only. */
#undef min_t
#define min_t(type, x, y)	min((type)(x), (type)(y))

#define swap(a, b)	do { typeof(a) __tmp = (a); (a) = (b); (b) = __tmp; } while (0)
