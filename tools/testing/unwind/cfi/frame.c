// SPDX-License-Identifier: GPL-2.0
/*
 * Where a call pushes the return address, the search tries its rules on the live
 * frame. This builds one from a row of the frame table: a true return address in
 * the true slot, and zeros around it.
 */
#include <string.h>

#include "frame.h"

#define STACK_BYTES	(16 << 20)
/* The zeros above the frame. */
#define OUTER_BYTES	65536
#define ALIGNMENT	16
/* What is taken for the size of an alloca(), or of a frame's part that no path shows. */
#define UNKNOWN_BYTES	128
#define CALL_PAGE	4096
#define CALL_END	64

static uint8_t stack[STACK_BYTES], call_page[CALL_PAGE];
static uint64_t stack_base, call_base;

/* What the last frame has left on the stack. */
static uint64_t written[3];
static unsigned int nr_written;

void frame_map(const struct image *image, struct unwind_region regions[FRAME_NR_REGIONS])
{
	const GElf_Phdr *last = &image->segments[image->nr_segments - 1];
	uint64_t end = last->p_vaddr + last->p_memsz;

	call_base = (end | (STACK_BYTES - 1)) + 1 + STACK_BYTES;
	stack_base = call_base + STACK_BYTES;
	memset(call_page, 0xcc, sizeof(call_page));		/* int3 */
	regions[0] = (struct unwind_region){ call_base, CALL_PAGE, call_page, UNWIND_TEXT_FIXED };
	regions[1] = (struct unwind_region){ stack_base, STACK_BYTES, stack };
}

static void put(const struct unwind_isa *isa, uint64_t addr, uint64_t value)
{
	if (addr - stack_base > STACK_BYTES - sizeof(value))
		return;
	memcpy(&stack[addr - stack_base], &value, isa->word_size);
	written[nr_written++] = addr;
}

static void set_dwarf_reg(struct unwind_frame *frame, const struct abi *abi, unsigned int column,
			  uint64_t value)
{
	for (unsigned int reg = 0; reg < UNWIND_NR_REGS; reg++) {
		if ((abi->to_dwarf ? abi->to_dwarf[reg] : reg) == column) {
			frame->regs[reg] = value;
			return;
		}
	}
}

/*
 * Return the end of a call from another file. One by name goes through a PLT entry, which
 * a walk looks through, so it is as good as a direct one.
 */
static uint64_t call_from_outside(uint64_t exported)
{
	uint32_t distance = exported - (call_base + CALL_END);

	memcpy(&call_page[CALL_END - 5], "\x90\x90\x90\xff\xd0", 5);	/* call *ax */
	if (exported) {
		call_page[CALL_END - 5] = 0xe8;
		memcpy(&call_page[CALL_END - 4], &distance, sizeof(distance));
	}
	return call_base + CALL_END;
}

/* With a frame register at @base. */
static uint64_t likely_sp(struct depth depth, uint64_t cfa, uint64_t base)
{
	uint64_t sp = depth.anchored ? cfa - depth.bytes : base;

	if (!depth.anchored || depth.moved)
		sp = ((sp < base ? sp : base) - UNKNOWN_BYTES) & -ALIGNMENT;
	return sp;
}

void frame_build(struct unwind_walk *walk, const struct judge *judge, const struct line *line,
		 bool in_call, struct caller caller)
{
	uint64_t ra = caller.ra ?: call_from_outside(caller.exported);
	uint64_t cfa = stack_base + STACK_BYTES - OUTER_BYTES, base;
	const struct unwind_isa *isa = walk->isa;
	struct unwind_frame *frame = &walk->frame;
	const struct row *row = line->row;

	while (nr_written)
		memset(&stack[written[--nr_written] - stack_base], 0, isa->word_size);

	*frame = (struct unwind_frame){
		.pc = line->addr + (in_call ? line->len : 0),
		.known = in_call ? isa->tracked & ~isa->call_clobbers : isa->tracked,
		.interrupted = !in_call,
	};
	walk->records = (struct unwind_record_cursor){};
	put(isa, cfa - isa->word_size, ra);

	base = cfa - row->cfa_offset;
	/* A realigned frame begins with a copy of the return address. */
	if (row->cfa_indirect) {
		base = cfa - ALIGNMENT - 2 * isa->word_size;
		put(isa, base + row->cfa_offset, cfa);
		put(isa, base + isa->word_size, ra);
	}
	frame->regs[isa->sp] = likely_sp(judge->depths[line - judge->listing.lines], cfa, base);
	set_dwarf_reg(frame, judge->abi, row->cfa_reg, base);
}
