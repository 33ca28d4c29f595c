/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arm has no user_access_begin(), so each unsafe_get_user() would turn access to user space on
 * and off again. The code unwinder does that once for a run of reads, which it bounds itself.
 */
#ifndef __ASM_ARM_UNWIND_READS_H
#define __ASM_ARM_UNWIND_READS_H

#include <linux/uaccess.h>

static __always_inline bool arch_unwind_reads_begin(const void __user *from, unsigned long size,
						    unsigned int *saved)
{
	if (!access_ok(from, size))
		return false;
	*saved = uaccess_save_and_enable();
	return true;
}

#define arch_unwind_reads_end(saved)	uaccess_restore(saved)

#define arch_unwind_read(value, from, fault)					\
do {										\
	int __error = 0;							\
										\
	__get_user_asm_word(value, (unsigned long)(from), __error, TUSER());	\
	if (__error)								\
		goto fault;							\
} while (0)

#endif /* __ASM_ARM_UNWIND_READS_H */
