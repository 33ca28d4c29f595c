// SPDX-License-Identifier: GPL-2.0
/* From a frame to its caller, by a row of a frame table. */
#include "unwinding.h"

bool load_sized(const struct unwinding *u, uint64_t addr, size_t size, uint64_t *value)
{
	for (int i = 0; i < TAP_NR_SEGMENTS; i++) {
		const struct memory *memory = &u->sample->memory[i];
		uint64_t at = (addr - memory->addr) & u->mask;

		if (at < memory->size && at + size <= memory->size) {
			*value = recording_number(u->recording, memory->bytes + at, size) & u->mask;
			return true;
		}
	}
	return false;
}

bool load(const struct unwinding *u, uint64_t addr, uint64_t *value)
{
	return load_sized(u, addr, u->word, value);
}

struct row plain_row(unsigned int cfa_reg, int64_t cfa_offset)
{
	struct row row = { .cfa_known = true, .cfa_reg = cfa_reg, .cfa_offset = cfa_offset };

	for (int reg = 0; reg < CFI_NR_REGS; reg++)
		row.regs[reg] = (struct place){ PLACE_REG, reg };
	return row;
}

static bool find_cfa(const struct unwinding *u, const struct row *row, Dwarf_Frame *rules,
		     uint64_t *cfa)
{
	uint64_t chain;

	if (!row->cfa_known)
		return rules && evaluate_cfa(u, rules, cfa);
	if (!(u->frame.known & BIT(row->cfa_reg)))
		return false;
	*cfa = (u->frame.regs[row->cfa_reg] + row->cfa_offset) & u->mask;
	if (row->cfa_indirect && !load(u, *cfa, cfa))
		return false;
	/*
	 * powerpc assembly code may use the frame pointer, and not say so in its table. And after
	 * a wrong guess, any two zeros on the stack would pass for the root.
	 */
	return !u->syntax->back_chain || u->frame.interrupted ||
	       (row->cfa_reg == u->syntax->sp && (!u->guessed || !row->cfa_offset)) ||
	       (load(u, sp_of(u), &chain) && chain == *cfa);
}

static bool find_register(const struct unwinding *u, const struct row *row, Dwarf_Frame *rules,
			  int reg, uint64_t cfa, uint64_t *value)
{
	const struct place *place = &row->regs[reg];
	int holder = place->kind == PLACE_REG ? place->at : reg;

	if (place->kind == PLACE_UNKNOWN)
		return rules && evaluate_register(u, rules, reg == CFI_RA ? row->ra_column : reg,
						  cfa, value);
	/* A slot below sp is not in the dump: it is popped, or just written. */
	if (place->kind == PLACE_SLOT && load(u, cfa + place->at, value))
		return true;
	if (place->kind == PLACE_SLOT && cfa + place->at >= sp_of(u))
		return false;
	*value = u->frame.regs[holder];
	return u->frame.known & BIT(holder);
}

enum step step_by_row(struct unwinding *u, const struct row *row, Dwarf_Frame *rules)
{
	struct frame caller = {};
	uint64_t cfa, value;

	if (!find_cfa(u, row, rules, &cfa) || cfa < sp_of(u))
		return STEP_LOST;
	/*
	 * A caller's table names a scratch register only if its callees keep that one,
	 * as those in OpenSSL's assembly do. So carry them all.
	 */
	for (int reg = 0; reg < CFI_NR_REGS; reg++)
		if (find_register(u, row, rules, reg, cfa, &value))
			frame_set(&caller, reg == CFI_RA ? LIVE_PC : reg, value);
	frame_set(&caller, u->syntax->sp, cfa);
	u->frame = caller;
	return caller.known & BIT(LIVE_PC) ? STEP_ON : STEP_LOST;
}

/*
 * Stubs and assembly leaves have no table. Suppose that there is no frame: were
 * there one, the rest of the stack would be out of step and lead nowhere.
 */
enum step step_frameless(struct unwinding *u)
{
	struct row row = plain_row(u->syntax->sp, 0);

	if (!u->frame.interrupted)
		return STEP_LOST;
	if (calls_push(u->syntax)) {
		row.cfa_offset = u->word;
		row.regs[CFI_RA] = (struct place){ PLACE_SLOT, -row.cfa_offset };
	}
	return step_by_row(u, &row, NULL);
}

/* @fp points at the caller's @fp, and the return address follows that. */
enum step step_by_record(struct unwinding *u, unsigned int fp)
{
	int64_t word = u->word;
	struct row row = plain_row(fp, 2 * word);

	row.regs[CFI_RA] = (struct place){ PLACE_SLOT, -word };
	row.regs[fp] = (struct place){ PLACE_SLOT, -2 * word };
	return step_by_row(u, &row, NULL);
}
