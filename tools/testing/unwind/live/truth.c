// SPDX-License-Identifier: GPL-2.0
/*
 * The true chain of a sample: the compiler's frame tables, applied to its
 * registers and stack. A chain counts only if it gets to where a program or a
 * thread starts, or exactly to the registers that the kernel saved on entry.
 */
#include <string.h>

#include "sample.h"

#define BIT(reg)	(1ULL << (reg))
/* The code at an ELF entry point that has no symbol. */
#define ENTRY_BYTES	256
#define MIN_PAGE_SIZE	4096

enum step { STEP_ON, STEP_DONE, STEP_LOST };

/* What a powerpc function in assembly may have done by the time it is interrupted. */
enum layout { NO_FRAME, FRAME, FRAME_AND_LINK_SAVED, LINK_SAVED, NR_LAYOUTS };

struct unwinding {
	const struct recording *recording;
	const struct sample *sample;
	const struct syntax *syntax;
	unsigned int word;
	uint64_t mask;
	enum layout layout;
	struct frame frame;
};

static bool load(const struct unwinding *u, uint64_t addr, uint64_t *value)
{
	for (int i = 0; i < TAP_NR_SEGMENTS; i++) {
		const struct memory *memory = &u->sample->memory[i];
		uint64_t at = (addr - memory->addr) & u->mask;

		if (at < memory->size && at + u->word <= memory->size) {
			*value = recording_number(u->recording, memory->bytes + at, u->word) &
				 u->mask;
			return true;
		}
	}
	return false;
}

static void set(struct frame *frame, int reg, uint64_t value)
{
	frame->regs[reg] = value;
	frame->known |= BIT(reg);
}

static uint64_t sp_of(const struct unwinding *u)
{
	return u->frame.regs[u->syntax->sp];
}

static bool calls_push(const struct syntax *syntax)
{
	return syntax->link < 0 && !syntax->from_link;
}

static enum step apply_row(struct unwinding *u, const struct row *row)
{
	const struct frame *frame = &u->frame;
	struct frame caller = {};
	uint64_t cfa, value;

	if (!(frame->known & BIT(row->cfa_reg)))
		return STEP_LOST;
	cfa = (frame->regs[row->cfa_reg] + row->cfa_offset) & u->mask;
	if ((row->cfa_indirect && !load(u, cfa, &cfa)) || cfa < sp_of(u))
		return STEP_LOST;
	/* powerpc assembly code may use the frame pointer, and not say so in its table. */
	if (u->syntax->back_chain && row->cfa_reg != u->syntax->sp && !frame->interrupted &&
	    (!load(u, sp_of(u), &value) || value != cfa))
		return STEP_LOST;

	for (int reg = 0; reg < CFI_NR_REGS; reg++) {
		const struct place *place = &row->regs[reg];
		int to = reg == CFI_RA ? LIVE_PC : reg;

		if (reg != CFI_RA && !(u->syntax->preserved & BIT(reg)))
			continue;
		if (place->kind == PLACE_SLOT && load(u, cfa + place->at, &value))
			set(&caller, to, value);
		/* A slot below sp is not in the dump: it is popped, or just written. */
		else if (place->kind == PLACE_SLOT && cfa + place->at < sp_of(u) &&
			 (frame->known & BIT(reg)))
			set(&caller, to, frame->regs[reg]);
		else if (place->kind == PLACE_REG && (frame->known & BIT(place->at)))
			set(&caller, to, frame->regs[place->at]);
	}
	set(&caller, u->syntax->sp, cfa);
	u->frame = caller;
	return caller.known & BIT(LIVE_PC) ? STEP_ON : STEP_LOST;
}

/*
 * Stubs and assembly leaves have no table. Suppose that there is no frame: were
 * there one, the rest of the stack would be out of step and lead nowhere.
 */
static enum step step_frameless(struct unwinding *u)
{
	struct row row = { .cfa_reg = u->syntax->sp };

	if (!u->frame.interrupted)
		return STEP_LOST;
	for (int reg = 0; reg < CFI_NR_REGS; reg++)
		row.regs[reg] = (struct place){ PLACE_REG, reg };
	if (calls_push(u->syntax)) {
		row.cfa_offset = u->word;
		row.regs[CFI_RA] = (struct place){ PLACE_SLOT, -row.cfa_offset };
	}
	return apply_row(u, &row);
}

/* An address inside the current instruction, which for a caller is its call. */
static uint64_t inside(const struct unwinding *u)
{
	uint64_t pc = u->frame.regs[LIVE_PC];

	if (u->syntax->machine == EM_MIPS)
		pc &= ~1ULL;
	return pc - !u->frame.interrupted;
}

static bool is_outermost(const struct unwinding *u, const struct image *image, uint64_t addr,
			 const struct row *row)
{
	static const char *const names[] = {
		"_start", "__start", "hlt", "_dl_start_user", "__thread_start",
		"clone", "__clone", "__GI___clone", "__clone3",
	};
	const struct symbol *symbol = image_symbol(image, addr);

	if (row && calls_push(u->syntax))
		return row->ra_undefined;
	/* Elsewhere the entry code has a table or makes no call, unlike its neighbours. */
	if (!row && !calls_push(u->syntax) && !u->syntax->back_chain && image->header.e_entry &&
	    addr - image->header.e_entry < ENTRY_BYTES)
		return true;
	if (!symbol || (symbol->size && addr - symbol->addr >= symbol->size) ||
	    (row && row->regs[CFI_RA].kind == PLACE_SLOT))
		return false;
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (!strcmp(symbol->name, names[i]))
			/* The parent runs in clone() too. */
			return !u->frame.interrupted || !strstr(symbol->name, "clone");
	return false;
}

/* What the tables say about one address. libdw is too slow to ask for every frame. */
struct site {
	bool has_row;
	struct row row;
};

static const struct site *site_at(const struct unwinding *u, const struct image *image,
				  uint64_t addr)
{
	static struct table sites;
	struct site *site = table_find(&sites, (uintptr_t)image, addr);

	if (!site) {
		site = table_add(&sites, (uintptr_t)image, addr, sizeof(*site));
		site->has_row = image_row(image, addr, u->syntax->link, &site->row);
	}
	return site;
}

static enum step step_user(struct unwinding *u)
{
	const struct image *image;
	const struct site *site;
	uint64_t addr;
	enum step step;

	image = mapping_resolve(u->recording, u->sample->pid, inside(u), &addr);
	if (!image)
		return STEP_LOST;
	site = site_at(u, image, addr);
	if (is_outermost(u, image, addr, site->has_row ? &site->row : NULL))
		return STEP_DONE;
	step = site->row.cfa_known ? apply_row(u, &site->row) : step_frameless(u);
	if (step != STEP_ON || u->frame.regs[LIVE_PC])
		return step;

	/* The powerpc _start jumps to the C library, with a null link and back chain. */
	return u->syntax->back_chain && load(u, sp_of(u), &addr) && !addr ? STEP_DONE : STEP_LOST;
}

static enum step load_pt_regs(struct unwinding *u, uint64_t addr)
{
	const __u64 *offsets = u->sample->tap.regs_offset;
	uint64_t value;

	u->frame = (struct frame){ .interrupted = true };
	for (int reg = 0; reg < LIVE_NR_REGS; reg++) {
		if (offsets[reg] == LIVE_ABSENT)
			continue;
		if (!load(u, addr + offsets[reg], &value))
			return STEP_LOST;
		set(&u->frame, reg, value);
	}
	return STEP_ON;
}

static bool on_task_stack(const struct unwinding *u, uint64_t addr)
{
	const struct memory *stack = &u->sample->memory[TAP_TASK_STACK];

	return addr - stack->addr < stack->size;
}

static void leave_irq_stack(struct unwinding *u)
{
	uint64_t old_sp;

	if (!on_task_stack(u, sp_of(u)) &&
	    (sp_of(u) + u->sample->tap.irq_stack_gap) % MIN_PAGE_SIZE == 0 &&
	    load(u, sp_of(u), &old_sp) && on_task_stack(u, old_sp))
		set(&u->frame, u->syntax->sp, old_sp);
}

/* C code calls x86-64's preemption thunks, which always make a frame record. */
static bool in_thunk(const struct unwinding *u)
{
	const struct symbol *symbol = image_symbol(u->recording->vmlinux, inside(u));

	return u->syntax->machine == EM_X86_64 && !u->frame.interrupted && symbol &&
	       strstr(symbol->name, "preempt_schedule") && strstr(symbol->name, "_thunk");
}

static enum step step_thunk(struct unwinding *u)
{
	const int bp = 6;
	struct row row = { .cfa_reg = bp, .cfa_offset = 16 };

	for (int reg = 0; reg < CFI_NR_REGS; reg++)
		row.regs[reg] = (struct place){ PLACE_REG, reg };
	row.regs[CFI_RA] = (struct place){ PLACE_SLOT, -8 };
	row.regs[bp] = (struct place){ PLACE_SLOT, -16 };
	return apply_row(u, &row);
}

static enum step step_by_layout(struct unwinding *u, enum layout layout)
{
	struct row row = {
		.cfa_reg = u->syntax->sp,
		.cfa_indirect = layout == FRAME || layout == FRAME_AND_LINK_SAVED,
	};

	for (int reg = 0; reg < CFI_NR_REGS; reg++)
		row.regs[reg] = (struct place){ PLACE_REG, reg };
	if (layout >= FRAME_AND_LINK_SAVED)
		row.regs[CFI_RA] = (struct place){ PLACE_SLOT, u->word == 8 ? 16 : 4 };
	return apply_row(u, &row) == STEP_ON &&
	       image_is_compiled(u->recording->vmlinux, inside(u)) ? STEP_ON : STEP_LOST;
}

/* It does not if the walk is out of step. A change of stack breaks the chain. */
static bool agrees_with_back_chain(const struct unwinding *u, const struct row *row)
{
	uint64_t chain;

	if (!u->syntax->back_chain || row->cfa_reg != u->syntax->sp || row->cfa_indirect ||
	    !row->cfa_offset || u->frame.interrupted || !on_task_stack(u, sp_of(u)))
		return true;
	return load(u, sp_of(u), &chain) && chain == sp_of(u) + row->cfa_offset;
}

/* In an interrupt frame, the back chain is the sp that was saved. */
static bool is_plain_link(const struct unwinding *u, uint64_t regs)
{
	uint64_t chain, saved;

	return u->syntax->back_chain && load(u, sp_of(u), &chain) &&
	       load(u, regs + u->sample->tap.regs_offset[u->syntax->sp], &saved) &&
	       chain != saved;
}

/* The tables of the kernel's assembly code, where it has any, are not kept true. */
static enum step step_kernel(struct unwinding *u)
{
	const struct image *vmlinux = u->recording->vmlinux;
	uint64_t regs;
	struct row row;

	leave_irq_stack(u);
	if (image_is_compiled(vmlinux, inside(u)))
		return image_row(vmlinux, inside(u), u->syntax->link, &row) && row.cfa_known &&
		       agrees_with_back_chain(u, &row) ? apply_row(u, &row) : STEP_LOST;

	if (in_thunk(u))
		return step_thunk(u);

	regs = sp_of(u) + u->sample->tap.regs_above_sp;
	if (regs == u->sample->tap.user_regs)
		return STEP_DONE;
	/* C-SKY's system call entry pushes the fifth and sixth arguments. */
	if (u->syntax->machine == EM_CSKY && regs + 8 == u->sample->tap.user_regs)
		return STEP_DONE;
	if (u->frame.interrupted && u->layout)
		return step_by_layout(u, u->layout);
	if (!u->frame.interrupted && is_plain_link(u, regs))
		return step_by_layout(u, FRAME_AND_LINK_SAVED);
	if (u->frame.interrupted)
		return step_frameless(u) == STEP_ON && image_is_compiled(vmlinux, inside(u)) ?
		       STEP_ON : STEP_LOST;
	return load_pt_regs(u, regs) == STEP_ON && sp_of(u) > regs ? STEP_ON : STEP_LOST;
}

static enum step start_kernel(struct unwinding *u)
{
	const struct tap_header *tap = &u->sample->tap;
	struct frame first;

	if (!tap->pc)
		return load_pt_regs(u, tap->segments[TAP_REGS].addr);

	u->frame = (struct frame){};
	set(&u->frame, LIVE_PC, tap->pc);
	set(&u->frame, u->syntax->sp, tap->sp);
	if (tap->fp)
		set(&u->frame, u->syntax->machine == EM_386 ? 5 : 6, tap->fp);

	/* Get past perf's own frames, to where the sample says it came from. */
	first = u->frame;
	for (int depth = 0; depth < MAX_CHAIN; depth++) {
		if (u->frame.regs[LIVE_PC] == (u->sample->ip & u->mask))
			return STEP_ON;
		if (step_kernel(u) != STEP_ON)
			break;
	}
	/* It names no frame on the stack, so no chain from there can be exact. */
	u->frame = first;
	return STEP_ON;
}

static bool unwind(struct unwinding u, struct chain *chain)
{
	enum step step = u.recording->vmlinux ? start_kernel(&u) : STEP_ON;

	chain->nr = 0;
	while (step == STEP_ON && chain->nr < MAX_CHAIN) {
		chain->pcs[chain->nr++] = u.frame.regs[LIVE_PC];
		step = u.recording->vmlinux ? step_kernel(&u) : step_user(&u);
	}
	return step == STEP_DONE;
}

bool find_truth(const struct recording *recording, const struct sample *sample,
		struct chain *chain)
{
	struct unwinding u = { .recording = recording, .sample = sample, .frame = sample->frame };
	const struct image *image = recording->vmlinux;
	uint64_t addr;
	bool is_n32;

	chain->nr = 0;
	image = image ?: mapping_resolve(recording, sample->pid, u.frame.regs[LIVE_PC], &addr);
	u.syntax = image ? syntax_for(image) : NULL;
	if (!u.syntax)
		return false;
	is_n32 = image->header.e_machine == EM_MIPS && (image->header.e_flags & EF_MIPS_ABI2);
	u.word = image_is_64bit(image) || is_n32 ? 8 : 4;
	u.mask = image_is_64bit(image) ? UINT64_MAX : UINT32_MAX;
	for (int reg = 0; reg < LIVE_NR_REGS; reg++)
		u.frame.regs[reg] &= u.mask;

	/* The wrong layout puts the rest of the stack out of step. */
	while (!unwind(u, chain))
		if (!recording->vmlinux || !u.syntax->back_chain || ++u.layout == NR_LAYOUTS)
			return false;
	return true;
}
