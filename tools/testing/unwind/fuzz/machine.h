/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UNWIND_FUZZ_MACHINE_H
#define _UNWIND_FUZZ_MACHINE_H

#include "fuzz.h"

#define MACHINE_TEXT_BYTES	(32 * FUZZ_MAX_INPUT)
#define MACHINE_STACK_BYTES	768

/* The memory and the registers that an input describes. */
struct machine {
	struct unwind_walk start;
	struct unwind_walk_ops ops;
	const struct fuzz_decoder *decoder;
	struct fuzz_header header;
	unsigned long values[FUZZ_NR_VALUES];
	struct unwind_region regions[2];
	u8 text[MACHINE_TEXT_BYTES];
	u8 stack[MACHINE_STACK_BYTES] __aligned(8);
};

/* Return: NULL if the input is too short; else valid until the next call. */
struct machine *machine_load(const struct fuzz_decoder *decoder, const u8 *data, size_t size);

/* The reader's way to text that is not mapped. It checks what it reads. */
bool machine_read_unmapped(const struct unwind_reader *reader, unsigned long addr, void *buf,
			   unsigned int len);

#endif /* _UNWIND_FUZZ_MACHINE_H */
