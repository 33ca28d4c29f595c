/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Symbolic tracking of the registers and the stack along a path through the
 * code, in terms of what they held at the start of the path.
 */
#ifndef _KERNEL_UNWIND_TRACK_H
#define _KERNEL_UNWIND_TRACK_H

#include <unwind_insn.h>

/*
 * A value is a symbol plus a constant, packed in a word so that equal values
 * compare equal. A symbol below UNWIND_NR_REGS stands for what that register
 * held at the start. Symbols from SYM_FIRST_LOAD up are allocated by loads on
 * the path.
 */
#define SYM_BITS	8
#define SYM_ZERO	UNWIND_NR_REGS
#define SYM_UNKNOWN	(SYM_ZERO + 1)
#define SYM_FIRST_LOAD	(SYM_ZERO + 2)

#define VALUE_UNKNOWN	((u32)SYM_UNKNOWN)

#define TRACK_MAX_LOADS		((1 << SYM_BITS) - SYM_FIRST_LOAD)
#define TRACK_MAX_STORES	32
#define TRACK_MAX_UNDO		255

static inline unsigned int value_sym(u32 value)
{
	return value & ((1 << SYM_BITS) - 1);
}

static inline s32 value_offset(u32 value)
{
	return (s32)value >> SYM_BITS;
}

/* Is @a known to be less than @b? That needs both to have the same symbol. */
static inline bool value_below(u32 a, u32 b)
{
	return value_sym(a) == value_sym(b) && (s32)a < (s32)b;
}

/* A checkpoint: with the undo log, all that is needed to backtrack to a point on the path. */
struct track_mark {
	u32 known;
	/*
	 * Registers whose value is in regs[]; the others are as at the start.
	 * The bit for sp is also set by a save or restore of a guarded
	 * register, and by setting up a frame pointer, so it shows any change
	 * to the frame.
	 */
	u32 changed;
	u8 nr_loads;
	u8 nr_stores;
	u8 nr_undo;
	/* fp[0] was last set by copying sp, so it is the frame pointer. */
	bool fp_from_sp;
};

struct track_store {
	u32 addr;
	u32 value;
};

struct track_undo {
	u32 reg;
	u32 value;
};

struct unwind_track {
	const struct unwind_isa *isa;
	struct track_mark now;
	/* sp, the return address register and the frame pointers */
	u32 frame_regs;
	/* Registers that a rule may read, if it is to be cached for a range of code. */
	u32 watched;
	/* Registers whose save or restore counts as a change to the frame. */
	u32 guarded;
	/* Registers that have an undo entry since the last mark. */
	u32 undoable;
	/* Some path has set sp from a register outside frame_regs, as a shared epilogue does. */
	bool sp_by_proxy;
	/* Some path has set sp from any other register, a frame pointer included. */
	bool sp_was_reset;
	/* Some path has set sp to a value that is not known. */
	bool lost_sp;
	u32 regs[UNWIND_NR_REGS];
	/* The address that each symbol from SYM_FIRST_LOAD up was loaded from, if known. */
	u32 loads[TRACK_MAX_LOADS];
	struct track_store stores[TRACK_MAX_STORES];
	struct track_undo undo[TRACK_MAX_UNDO];
};

static inline u32 track_get(const struct unwind_track *track, unsigned int reg)
{
	if (!(track->now.known & 1U << reg))
		return VALUE_UNKNOWN;
	return track->now.changed & 1U << reg ? track->regs[reg] : reg;
}

/* Return: the slot that @value was loaded from, or %VALUE_UNKNOWN. */
static inline u32 track_origin(const struct unwind_track *track, u32 value)
{
	unsigned int sym = value_sym(value);

	return sym >= SYM_FIRST_LOAD ? track->loads[sym - SYM_FIRST_LOAD] : VALUE_UNKNOWN;
}

/* Once a prologue has set up a frame pointer, sp may differ from path to path. */
static inline bool unwind_op_sets_fp(const struct unwind_isa *isa, const struct unwind_op *op)
{
	return op->kind == UNWIND_OP_ADD_IMM && op->base == isa->sp &&
	       (op->reg == isa->fp[0] || op->reg == isa->fp[1]);
}

static inline void track_mark(struct unwind_track *track,
			      struct track_mark *mark)
{
	*mark = track->now;
	track->undoable = 0;
}

u32 unwind_value_add(u32 value, s32 imm);
void unwind_track_init(struct unwind_track *track, const struct unwind_isa *isa,
		       bool interrupted);
void unwind_track_rewind(struct unwind_track *track,
			 const struct track_mark *mark);
bool unwind_track_make_room(struct unwind_track *track);
bool unwind_track_set(struct unwind_track *track, unsigned int reg, u32 value);
u32 unwind_track_load(struct unwind_track *track, u32 addr, unsigned int reg);
bool unwind_track_op(struct unwind_track *track, const struct unwind_op *op);

#endif /* _KERNEL_UNWIND_TRACK_H */
