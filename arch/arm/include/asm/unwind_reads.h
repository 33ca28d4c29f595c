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

/* As get_user() does, this keeps to user space under speculation too. A fault clears @addr. */
static __always_inline bool arch_unwind_read(unsigned long addr, unsigned int size,
					     unsigned long *value)
{
	asm volatile("	cmp	%1, %2\n"
		     "	movhs	%1, #0\n"
		     CSDB "\n"
		     "1:" TUSER(ldr) "	%0, [%1]\n"
		     "2:	.pushsection .text.fixup, \"ax\"\n"
		     "	.align	2\n"
		     "3:	mov	%1, #0\n"
		     "	b	2b\n"
		     "	.popsection\n"
		     "	.pushsection __ex_table, \"a\"\n"
		     "	.align	3\n"
		     "	.long	1b, 3b\n"
		     "	.popsection"
		     : "=&r" (*value), "+r" (addr)
		     : "rI" (TASK_SIZE) : "cc");
	return addr;
}

#endif /* __ASM_ARM_UNWIND_READS_H */
