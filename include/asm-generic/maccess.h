/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ASM_GENERIC_MACCESS_H
#define __ASM_GENERIC_MACCESS_H

/* Keep, to the end of the scope, whatever an access that faults would overwrite. */
#define keep_fault_state()	do { } while (0)

#endif /* __ASM_GENERIC_MACCESS_H */
