/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each port includes its architecture's user.c as it is. The kernel headers
 * that this names are empty here, and the port defines what it needs of them: as
 * for a 64-bit kernel that also runs 32-bit programs, with no probes.
 */
#ifndef _REPLAY_KERNEL_H
#define _REPLAY_KERNEL_H

#include <elf.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kconfig.h>
#include <linux/kernel.h>

#include "replay.h"

#define CONFIG_UNWIND_CODE	1
#define __rcu
#define __user
#define rcu_access_pointer(pointer)	true
#define offsetofend(type, member)	(offsetof(type, member) + sizeof(((type *)0)->member))

#include <linux/unwind_code.h>

/* The host's reader keeps a block in the target's byte order. Make its words the host's. */
static inline bool replay_read_words(struct unwind_reader *reader, unsigned long addr, void *buf,
				     unsigned int len, unsigned int size)
{
	for (unsigned int at = 0; at < len; at += size) {
		unsigned long word;

		if (!unwind_read_word(reader, addr + at, size, &word))
			return false;
		memcpy(buf + at, size == sizeof(u32) ? (void *)&(u32){ word } : &word, size);
	}
	return true;
}

/* Where @code is in the vDSO, as an offset; or 0. */
static inline unsigned long replay_find_in_vdso(const struct space *space, const void *code,
						size_t size)
{
	const void *vdso = space->vdso.data;
	const void *found = vdso ? memmem(vdso, space->vdso.size, code, size) : NULL;

	return found ? found - vdso : 0;
}

#endif /* _REPLAY_KERNEL_H */
