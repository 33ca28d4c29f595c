/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_KMEM_H
#define __PERF_KMEM_H

#include <linux/types.h>

struct ip_callchain;
struct machine;

u64 kmem__page_callsite(struct machine *machine, const struct ip_callchain *chain);

#endif /* __PERF_KMEM_H */
