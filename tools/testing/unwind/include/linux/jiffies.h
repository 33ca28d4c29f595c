/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UNWIND_HOST_JIFFIES_H
#define _UNWIND_HOST_JIFFIES_H

#define HZ			100
#define time_after(a, b)	((long)((b) - (a)) < 0)
#define time_before(a, b)	time_after(b, a)

/* It stands still unless a test moves it on. */
extern unsigned long jiffies;

#endif /* _UNWIND_HOST_JIFFIES_H */
