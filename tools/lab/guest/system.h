/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LAB_SYSTEM_H
#define _LAB_SYSTEM_H

void enter_disk_root(void);
void raise_loopback(void);

#endif /* _LAB_SYSTEM_H */
