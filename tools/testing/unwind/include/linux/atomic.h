/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UNWIND_HOST_ATOMIC_H
#define _UNWIND_HOST_ATOMIC_H

#include <linux/types.h>

#define atomic_read(v)			__atomic_load_n(&(v)->counter, __ATOMIC_RELAXED)
#define atomic_set(v, i)		__atomic_store_n(&(v)->counter, i, __ATOMIC_RELAXED)
#define atomic_add_return(i, v)		__sync_add_and_fetch(&(v)->counter, i)
#define atomic_inc(v)			atomic_add_return(1, v)
#define atomic_or(i, v)			__sync_fetch_and_or(&(v)->counter, i)
#define cmpxchg(ptr, old, new)		__sync_val_compare_and_swap(ptr, old, new)
#define xchg(ptr, new)			__atomic_exchange_n(ptr, new, __ATOMIC_SEQ_CST)

#endif /* _UNWIND_HOST_ATOMIC_H */
