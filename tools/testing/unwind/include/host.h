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

#endif /* _UNWIND_HOST_H */
