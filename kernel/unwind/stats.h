/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_UNWIND_STATS_H
#define _KERNEL_UNWIND_STATS_H

#include <linux/unwind_walk.h>

#ifdef CONFIG_UNWIND_CODE_STATS
void unwind_stats_add(const struct unwind_walk *walk, unsigned int frames);
#else
static inline void unwind_stats_add(const struct unwind_walk *walk,
				    unsigned int frames)
{
}
#endif

#endif /* _KERNEL_UNWIND_STATS_H */
