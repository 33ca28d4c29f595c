/* SPDX-License-Identifier: GPL-2.0 */
#include <linux/kernel.h>

/* The one in tools/include casts the first operand of an expression only. */
#undef min_t
#define min_t(type, x, y)	min((type)(x), (type)(y))
