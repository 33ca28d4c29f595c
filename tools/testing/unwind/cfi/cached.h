/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CFI_CACHED_H
#define _CFI_CACHED_H

#include <unwind_walk.h>

typedef void rule_visitor(uint64_t addr, const struct unwind_rule *rule);

void visit_cached_rules(struct unwind_walk *walk, rule_visitor *visit);

#endif /* _CFI_CACHED_H */
