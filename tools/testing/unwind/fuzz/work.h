/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UNWIND_FUZZ_WORK_H
#define _UNWIND_FUZZ_WORK_H

#include <setjmp.h>

#include "fuzz.h"

/* Where a walk is abandoned to, when it goes over a limit. */
extern jmp_buf work_exceeded;
extern struct fuzz_work work_done;

void work_start(const struct fuzz_work *most);
void work_count_step(void);
void work_stop(void);

#endif /* _UNWIND_FUZZ_WORK_H */
