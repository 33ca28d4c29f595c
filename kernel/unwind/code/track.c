// SPDX-License-Identifier: GPL-2.0
/*
 * Symbolic execution of a decoder's operations.
 */
#include "track.h"

#define MAX_OFFSET	((1 << (31 - SYM_BITS)) - 1)
#define RECENT_LOADS	32

u32 unwind_value_add(u32 value, s32 imm)
{
	u32 offset = (u32)value_offset(value) + imm;

	if (value == VALUE_UNKNOWN || offset + MAX_OFFSET > 2 * MAX_OFFSET)
		return VALUE_UNKNOWN;
	return offset << SYM_BITS | value_sym(value);
}

static u32 reg_bit(unsigned int reg)
{
	return reg < UNWIND_NR_REGS ? 1U << reg : 0;
}

void unwind_track_init(struct unwind_track *track, const struct unwind_isa *isa,
		       bool interrupted)
{
	u32 preserved = reg_bit(isa->sp);
	int i;

	for (i = 0; i < UNWIND_NR_FP; i++)
		preserved |= reg_bit(isa->fp[i]);

	track->isa = isa;
	track->frame_regs = preserved | reg_bit(isa->ra);
	track->watched = track->frame_regs;
	track->guarded = track->frame_regs;
	if (unwind_isa_is_wide(isa)) {
		/* Assembly often loads data into these registers, so that is not a restore. */
		track->guarded = 0;
		track->watched = isa->tracked;
		preserved = isa->tracked;
	}
	track->now = (struct track_mark) {
		.known = interrupted ? isa->tracked | track->frame_regs :
				       preserved,
	};
	track->regs[isa->sp] = isa->sp;
	track->sp_by_proxy = false;
	track->sp_was_reset = false;
	track->lost_sp = false;
	/* Before the first mark there is nothing to backtrack to, so log nothing. */
	track->undoable = ~0U;
}

void unwind_track_rewind(struct unwind_track *track,
			 const struct track_mark *mark)
{
	unsigned int i = track->now.nr_undo;

	while (i-- > mark->nr_undo)
		track->regs[track->undo[i].reg] = track->undo[i].value;
	track->now = *mark;
	track->undoable = 0;
}

/**
 * unwind_track_make_room - empty the logs of a long path, if they are filling
 * up
 * @track: the state, in the body of a function
 *
 * Stores that may have saved a register are kept, as the path may have begun in
 * a prologue.
 *
 * Return: true if the logs were emptied, which invalidates all marks.
 */
bool unwind_track_make_room(struct unwind_track *track)
{
	struct track_mark *now = &track->now;
	unsigned int reg, i, nr_saves = 0;

	if (now->nr_loads < TRACK_MAX_LOADS / 2 && now->nr_stores < TRACK_MAX_STORES / 2 &&
	    now->nr_undo < TRACK_MAX_UNDO * 3 / 4)
		return false;

	for (reg = 0; reg < UNWIND_NR_REGS; reg++)
		if (value_sym(track_get(track, reg)) >= SYM_FIRST_LOAD)
			now->known &= ~(1U << reg);
	for (i = 0; i < now->nr_stores && nr_saves < TRACK_MAX_STORES / 4; i++)
		if (reg_bit(track->stores[i].value) & track->frame_regs &&
		    value_sym(track->stores[i].addr) < UNWIND_NR_REGS)
			track->stores[nr_saves++] = track->stores[i];
	now->nr_loads = 0;
	now->nr_stores = nr_saves;
	now->nr_undo = 0;
	track->undoable = ~0U;
	return true;
}

static u32 new_symbol(struct unwind_track *track, u32 addr)
{
	unsigned int i = track->now.nr_loads;

	/* Long code reloads its spills often enough to use up the symbols, so reuse them. */
	if (i >= TRACK_MAX_LOADS / 2 && addr != VALUE_UNKNOWN) {
		while (i-- > track->now.nr_loads - RECENT_LOADS)
			if (track->loads[i] == addr)
				return SYM_FIRST_LOAD + i;
	}

	if (track->now.nr_loads == TRACK_MAX_LOADS)
		return VALUE_UNKNOWN;
	track->loads[track->now.nr_loads] = addr;
	return SYM_FIRST_LOAD + track->now.nr_loads++;
}

/* Return: false if the path is too long to keep track of. */
bool unwind_track_set(struct unwind_track *track, unsigned int reg, u32 value)
{
	u32 bit = 1U << reg;

	if (reg == track->isa->fp[0])
		track->now.fp_from_sp = false;

	if (value == VALUE_UNKNOWN) {
		if (reg != track->isa->sp) {
			track->now.known &= ~bit;
			return true;
		}
		/* Give a realigned sp a new symbol, so that pushes and pops still match. */
		value = new_symbol(track, VALUE_UNKNOWN);
		track->lost_sp = true;
	}

	if (!(track->undoable & bit)) {
		if (track->now.nr_undo == TRACK_MAX_UNDO)
			return false;
		track->undo[track->now.nr_undo++] = (struct track_undo) {
			.reg = reg,
			.value = track->now.changed & bit ? track->regs[reg] : reg,
		};
		track->undoable |= bit;
	}
	track->regs[reg] = value;
	track->now.changed |= bit;
	/* A restore, or a save to another register, changes the frame. */
	if ((bit & track->guarded && value_sym(value) >= SYM_FIRST_LOAD) ||
	    (value != track->isa->sp && reg_bit(value) & track->guarded))
		track->now.changed |= 1U << track->isa->sp;
	track->now.known |= bit;
	return true;
}

/**
 * unwind_track_load - read a stack slot
 * @track: the state
 * @addr: the slot
 * @reg: the register that it is read for
 *
 * Return: what the path stored there, or else a symbol for what was there.
 */
u32 unwind_track_load(struct unwind_track *track, u32 addr, unsigned int reg)
{
	const struct track_store *store = &track->stores[track->now.nr_stores];
	bool saved_elsewhere = false;

	if (addr == VALUE_UNKNOWN || value_sym(addr) == SYM_ZERO)
		return VALUE_UNKNOWN;

	while (store-- != track->stores) {
		if (store->addr == addr)
			return store->value;
		if (store->value == reg && track->isa->ra != UNWIND_REG_NONE &&
		    value_sym(store->addr) == track->isa->sp &&
		    value_sym(addr) != track->isa->sp &&
		    (reg == track->isa->ra ||
		     value_offset(store->addr) == value_offset(addr)))
			saved_elsewhere = true;
	}

	/*
	 * A prologue may set up fp and only then save a register through sp,
	 * which the epilogue restores through fp. A path that starts between
	 * the two cannot relate those addresses, so assume that this is the
	 * same slot.
	 */
	if (saved_elsewhere && !track->isa->saves_ra_first)
		return reg;
	return new_symbol(track, addr);
}

/* Can this store be left out of the log? */
static bool store_is_redundant(const struct unwind_track *track, u32 addr, u32 value)
{
	const struct unwind_isa *isa = track->isa;
	unsigned int i = track->now.nr_stores;

	while (i--)
		if (track->stores[i].addr == addr)
			return track->stores[i].value == value;

	/* A spill of an unknown value, within the frame that the path started in. */
	return value == VALUE_UNKNOWN && isa->ra != UNWIND_REG_NONE &&
	       track_get(track, isa->sp) == isa->sp;
}

/*
 * Might @value be the return address or the caller's sp? A function that gets
 * one from the stack or from a stub may hold it in any scratch register. If it
 * saves it at all it does so early, so consider only the first few stores.
 */
static bool may_lead_to_caller(const struct unwind_track *track, u32 value)
{
	return !track->isa->call_rule && value < UNWIND_NR_REGS &&
	       (track->isa->ra == UNWIND_REG_NONE || track->isa->call_clobbers & 1U << value) &&
	       track->now.nr_stores < TRACK_MAX_STORES / 4;
}

static bool track_store_reg(struct unwind_track *track, u32 addr, unsigned int reg)
{
	u32 value = track_get(track, reg);

	if (reg_bit(value) & track->guarded)
		track->now.changed |= 1U << track->isa->sp;

	/* The log is small, so record only values that a rule might need. */
	if (addr == VALUE_UNKNOWN ||
	    !(track->frame_regs & (reg_bit(reg) | reg_bit(value_sym(value))) ||
	      may_lead_to_caller(track, value)) ||
	    store_is_redundant(track, addr, value))
		return true;

	if (track->now.nr_stores == TRACK_MAX_STORES)
		return false;
	track->stores[track->now.nr_stores++] = (struct track_store) {
		.addr = addr,
		.value = value,
	};
	return true;
}

static u32 add_registers(u32 a, u32 b, bool subtract)
{
	if (value_sym(b) == SYM_ZERO)
		return unwind_value_add(a, subtract ? -value_offset(b) :
						      value_offset(b));
	if (value_sym(a) == SYM_ZERO && !subtract)
		return unwind_value_add(b, value_offset(a));
	return VALUE_UNKNOWN;
}

/* Return: false if the path is too long to keep track of. */
bool unwind_track_op(struct unwind_track *track, const struct unwind_op *op)
{
	const struct unwind_isa *isa = track->isa;
	u32 value = VALUE_UNKNOWN;
	u32 base;

	if (!((isa->tracked | track->frame_regs) & 1U << op->reg))
		return true;

	if (op->reg == isa->sp && op->kind != UNWIND_OP_STORE && op->base != isa->sp) {
		track->sp_was_reset = true;
		track->sp_by_proxy |= !(track->frame_regs & 1U << op->base);
	}

	base = track_get(track, op->base);
	switch (op->kind) {
	case UNWIND_OP_CONST:
		value = unwind_value_add(SYM_ZERO, op->imm);
		break;
	case UNWIND_OP_ADD_IMM:
		value = unwind_value_add(base, op->imm);
		if (track->guarded && unwind_op_sets_fp(isa, op))
			track->now.changed |= 1U << isa->sp;
		if (op->reg == isa->fp[0] && op->base == isa->sp && !op->imm) {
			if (!unwind_track_set(track, op->reg, value))
				return false;
			track->now.fp_from_sp = true;
			return true;
		}
		break;
	case UNWIND_OP_OR_IMM:
		if (value_sym(base) == SYM_ZERO)
			value = unwind_value_add(SYM_ZERO,
						 value_offset(base) | op->imm);
		break;
	case UNWIND_OP_ADD:
	case UNWIND_OP_SUB:
		value = add_registers(base, track_get(track, op->imm),
				      op->kind == UNWIND_OP_SUB);
		break;
	case UNWIND_OP_LOAD:
		value = unwind_track_load(track, unwind_value_add(base, op->imm),
					  op->reg);
		break;
	case UNWIND_OP_STORE:
		return track_store_reg(track, unwind_value_add(base, op->imm), op->reg);
	}
	return unwind_track_set(track, op->reg, value);
}
