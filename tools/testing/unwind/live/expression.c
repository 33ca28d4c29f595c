// SPDX-License-Identifier: GPL-2.0
/* The DWARF expressions of frame tables: for PLTs, realigned stacks and signal frames. */
#include <dwarf.h>

#include "unwinding.h"

#define MAX_DEPTH	16

struct evaluation {
	const struct unwinding *u;
	uint64_t stack[MAX_DEPTH];
	unsigned int depth;
	bool failed;
};

static void push(struct evaluation *e, uint64_t value)
{
	if (e->depth < MAX_DEPTH)
		e->stack[e->depth++] = value & e->u->mask;
	else
		e->failed = true;
}

static uint64_t peek(struct evaluation *e, unsigned int below_top)
{
	if (below_top < e->depth)
		return e->stack[e->depth - 1 - below_top];
	e->failed = true;
	return 0;
}

static uint64_t pop(struct evaluation *e)
{
	uint64_t value = peek(e, 0);

	e->depth -= !!e->depth;
	return value;
}

static void push_register(struct evaluation *e, uint64_t column, uint64_t offset)
{
	unsigned int machine = e->u->syntax->machine;
	bool is_pc = (machine == EM_X86_64 && column == 16) || (machine == EM_386 && column == 8);
	unsigned int reg = is_pc ? LIVE_PC : column;

	if ((is_pc || column < CFI_RA) && (e->u->frame.known & BIT(reg)))
		push(e, e->u->frame.regs[reg] + offset);
	else
		e->failed = true;
}

static void push_loaded(struct evaluation *e, uint64_t addr)
{
	const struct unwinding *u = e->u;
	uint64_t value;

	if (load_sized(u, addr, u->mask == UINT32_MAX ? 4 : 8, &value))
		push(e, value);
	else if (addr < sp_of(u) && u->below_sp)
		push(e, u->below_sp);
	else
		e->failed = true;
}

static int64_t with_sign(const struct evaluation *e, uint64_t value)
{
	return e->u->mask == UINT32_MAX ? (int32_t)value : (int64_t)value;
}

static uint64_t combine(struct evaluation *e, unsigned int atom, uint64_t a, uint64_t b)
{
	switch (atom) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_ge:
		return with_sign(e, a) >= with_sign(e, b);
	case DW_OP_gt:
		return with_sign(e, a) > with_sign(e, b);
	case DW_OP_le:
		return with_sign(e, a) <= with_sign(e, b);
	case DW_OP_lt:
		return with_sign(e, a) < with_sign(e, b);
	}
	e->failed = true;
	return 0;
}

static void execute(struct evaluation *e, const Dwarf_Op *op, uint64_t cfa)
{
	uint64_t value;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(e, op->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(e, op->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(e, op->atom - DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx:
		push_register(e, op->number, op->number2);
		break;
	case DW_OP_call_frame_cfa:
		push(e, cfa);
		break;
	case DW_OP_plus_uconst:
		push(e, pop(e) + op->number);
		break;
	case DW_OP_deref:
		push_loaded(e, pop(e));
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(e, peek(e, op->atom == DW_OP_over));
		break;
	case DW_OP_drop:
		pop(e);
		break;
	default:
		value = pop(e);
		push(e, combine(e, op->atom, pop(e), value));
	}
}

static bool evaluate(const struct unwinding *u, const Dwarf_Op *ops, size_t nr, uint64_t cfa,
		     uint64_t *value)
{
	struct evaluation e = { u };

	for (size_t i = 0; i < nr; i++)
		execute(&e, &ops[i], cfa);
	*value = pop(&e);
	return !e.failed;
}

bool evaluate_cfa(const struct unwinding *u, Dwarf_Frame *rules, uint64_t *cfa)
{
	Dwarf_Op *ops;
	size_t nr;

	return !dwarf_frame_cfa(rules, &ops, &nr) && evaluate(u, ops, nr, 0, cfa);
}

bool evaluate_register(const struct unwinding *u, Dwarf_Frame *rules, int column, uint64_t cfa,
		       uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	size_t nr;

	if (dwarf_frame_register(rules, column, room, &ops, &nr) || !nr)
		return false;
	if (ops[nr - 1].atom == DW_OP_stack_value)
		return evaluate(u, ops, nr - 1, cfa, value);
	return evaluate(u, ops, nr, cfa, value) && load(u, *value, value);
}
