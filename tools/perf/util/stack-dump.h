/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACK_DUMP_H
#define __PERF_STACK_DUMP_H

#include <stddef.h>
#include <linux/types.h>

struct perf_sample;

size_t perf_sample__user_word_size(const struct perf_sample *sample);
u64 perf_sample__user_word(const struct perf_sample *sample, const void *bytes);
u64 perf_sample__user_stack_word(const struct perf_sample *sample, size_t offset);

#endif /* __PERF_STACK_DUMP_H */
