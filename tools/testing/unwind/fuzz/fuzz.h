/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Walks over arbitrary code, stacks and registers.
 */
#ifndef _UNWIND_FUZZ_H
#define _UNWIND_FUZZ_H

#include <stddef.h>
#include <linux/unwind_walk.h>

#define FUZZ_NR_VALUES	12
#define FUZZ_MAX_INPUT	256

enum fuzz_flags {
	FUZZ_AT_RETURN	= 1 << 0,	/* the first frame is not interrupted */
	FUZZ_MUTABLE	= 1 << 1,	/* the code is writable */
	FUZZ_REWRITE	= 1 << 2,	/* it changes between two walks */
	FUZZ_FALLBACK	= 1 << 3,	/* there is a frame pointer to fall back on */
	FUZZ_KERNEL	= 1 << 4,
	FUZZ_BIG_ENDIAN	= 1 << 5,
	FUZZ_FEW_REGS	= 1 << 6,	/* only sp is known */
	FUZZ_OLD_CACHE	= 1 << 7,	/* the cache is about to run out of tags */
};

/* The low three bits of a value say what the rest is. */
enum fuzz_value {
	FUZZ_CODE,		/* an offset into the code */
	FUZZ_AFTER_CALL,	/* the same, moved on to a return address */
	FUZZ_STACK,		/* an offset into the stack */
	FUZZ_NEXT_FRAME,	/* the distance from the slot that holds it */
	FUZZ_HOOK,		/* the site that the address has */
	FUZZ_NUMBER,
	FUZZ_NEGATIVE,
	FUZZ_RAW,		/* where in the code to take a word from */
};

/**
 * struct fuzz_header - what comes before the code in an input
 * @variant: which ABI or CPU of the decoder's
 * @flags: enum fuzz_flags
 * @place: where the code is mapped; from 0xf8 on it is repeated, too
 * @max: room for the chain, less one
 * @pc: the value of the pc
 * @values: of the registers, and of the stack's slots, in turn
 */
struct fuzz_header {
	u8 variant;
	u8 flags;
	u8 place;
	u8 max;
	u16 pc;
	u16 values[FUZZ_NR_VALUES];
};

/**
 * struct fuzz_decoder - one decoder
 * @name: as FUZZ_DECODER names it
 * @isa: one of its instruction sets
 * @ops: the hooks that go with it, where those build on the host
 * @snippets: little-endian code in hex, with spaces between the pieces
 * @alignment: of an instruction
 * @mode: the bit that its addresses have set
 */
struct fuzz_decoder {
	const char *name;
	const struct unwind_isa *(*isa)(unsigned int variant);
	struct unwind_walk_ops ops;
	const char *snippets;
	u8 alignment;
	u8 mode;
};

struct fuzz_outcome {
	unsigned int entries;
	enum unwind_end end;
};

/* Ends with an entry that has no name. */
extern const struct fuzz_decoder fuzz_decoders[];

/* Return: NULL, or the property that does not hold. */
const char *fuzz_check(const struct fuzz_decoder *decoder, const u8 *data, size_t size,
		       struct fuzz_outcome *outcome);

/* Make an input that is mostly real instructions. Return: its size. */
size_t fuzz_generate(const struct fuzz_decoder *decoder, unsigned int seed,
		     u8 data[FUZZ_MAX_INPUT]);

/* libFuzzer has no header for C. */
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t room);

#endif /* _UNWIND_FUZZ_H */
