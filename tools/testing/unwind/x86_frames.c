// SPDX-License-Identifier: GPL-2.0
/*
 * Lay out an x86 function and its frame, and walk from it to its caller.
 */
#include <stdio.h>
#include <string.h>

#include "x86_frames.h"

#define FUNCTION	0x80
#define STACK		0x700000UL
#define CALLER_SP	(STACK + 0x3000)
#define CALLER_BP	0x1234

/* Each is followed by hlt, so a walk ends there. */
#define DIRECT_RA	(HARNESS_TEXT + 0x15)
#define INDIRECT_RA	(HARNESS_TEXT + 0x22)
#define DECOY_RA	(HARNESS_TEXT + 0x32)

static u8 text[0x1000];
static u8 stack[0x3100];

static const struct unwind_region regions[] = {
	{ HARNESS_TEXT, sizeof(text), text, UNWIND_TEXT_FIXED },
	{ STACK, sizeof(stack), stack },
};

static unsigned int classify(struct unwind_walk *walk, struct unwind_text *code,
			     unsigned long pc, bool interrupted)
{
	return unwind_x86_classify(walk->isa, code, pc, interrupted);
}

const struct unwind_walk_ops x86_ops = {
	.classify = classify,
	.fallback = unwind_x86_fallback,
};

static void lay_out_text(const struct row *rows, unsigned int nr)
{
	unsigned int i, at = FUNCTION, entry = FUNCTION;
	s32 distance;

	memset(text, 0xcc, sizeof(text));
	for (i = 0; i < nr; at += rows[i++].len) {
		if (rows[i].code)
			memcpy(&text[at], rows[i].code, rows[i].len);
		if (rows[i].entry)
			entry = at;
	}

	distance = HARNESS_TEXT + entry - DIRECT_RA;
	memcpy(&text[DIRECT_RA - HARNESS_TEXT - 5], "\xe8....\xf4", 6);
	memcpy(&text[DIRECT_RA - HARNESS_TEXT - 4], &distance, 4);
	memcpy(&text[INDIRECT_RA - HARNESS_TEXT - 2], "\xff\xd0\xf4", 3);
	memcpy(&text[DECOY_RA - HARNESS_TEXT - 2], "\xff\xd0\xf4", 3);
}

static void put(const struct unwind_isa *isa, unsigned long addr, u64 value)
{
	memcpy(&stack[addr - STACK], &value, isa->word_size);
}

static void lay_out_frame(struct unwind_walk *walk, const struct row *row,
			  unsigned long ra, bool decoys)
{
	const struct unwind_isa *isa = walk->isa;
	unsigned long addr, bp = row->saved_bp ? 0 : CALLER_BP;

	for (addr = STACK; addr < STACK + sizeof(stack); addr += isa->word_size)
		put(isa, addr, decoys ? DECOY_RA : 0);
	put(isa, CALLER_SP - isa->word_size, ra);
	if (row->saved_bp)
		put(isa, CALLER_SP - row->saved_bp, CALLER_BP);
	if (row->frame.bp)
		bp = CALLER_SP - row->frame.bp;
	if (row->frame.realigned) {
		put(isa, bp + isa->word_size, ra);
		put(isa, bp, CALLER_BP);
		put(isa, bp - isa->word_size, CALLER_SP);
	}

	unwind_frame_set(&walk->frame, UNWIND_X86_SP, CALLER_SP - row->frame.size);
	unwind_frame_set(&walk->frame, UNWIND_X86_BP, bp);
	unwind_frame_set(&walk->frame, UNWIND_X86_BX, 0);
}

static void check_walk(const struct unwind_isa *isa, const struct row *row,
		       unsigned long pc, bool interrupted, unsigned int flags)
{
	unsigned long ra = flags & INDIRECT ? INDIRECT_RA : DIRECT_RA;
	struct unwind_walk walk = {
		.isa = isa,
		.ops = &x86_ops,
		.reader = { regions, ARRAY_SIZE(regions) },
	};
	unsigned int nr;
	u64 ips[4] = {};
	bool right;

	engine_reset();
	walk.frame = (struct unwind_frame) { pc, .interrupted = interrupted };
	lay_out_frame(&walk, row, ra, flags & DECOYS);
	nr = engine_learn(&walk, ips, ARRAY_SIZE(ips));

	right = nr == 2 && ips[1] == ra && walk.end == UNWIND_END_COMPLETE &&
		walk.frame.regs[UNWIND_X86_SP] == CALLER_SP &&
		walk.frame.known & 1U << UNWIND_X86_BP &&
		walk.frame.regs[UNWIND_X86_BP] == CALLER_BP;
	if (!right)
		printf("# %s at offset %lu: caller %#llx, end %d\n",
		       interrupted ? "interrupted" : "returning",
		       pc - HARNESS_TEXT - FUNCTION, (unsigned long long)ips[1],
		       walk.end);
	EXPECT(right);
}

enum unwind_end x86_entry_rule(const void *code, unsigned int size, struct unwind_rule *rule)
{
	static const struct row frameless = { .frame = SP(8) };
	struct unwind_walk walk = {
		.isa = &unwind_isa_x86_64,
		.ops = &x86_ops,
		.reader = { regions, ARRAY_SIZE(regions) },
		.frame = { HARNESS_TEXT, .interrupted = true },
	};
	struct unwind_search search = {
		.isa = walk.isa,
		.budget = UNWIND_TASK_BUDGET,
		.walk = &walk,
	};

	lay_out_text(NULL, 0);
	memcpy(text, code, size);
	lay_out_frame(&walk, &frameless, INDIRECT_RA, true);
	unwind_text_init(&search.text, &walk.reader);
	return unwind_find_rule(&search, HARNESS_TEXT, true, rule);
}

static bool is_call(const struct row *row)
{
	const u8 *code = (const u8 *)row->code;

	return code && (code[0] == 0xe8 || (code[0] == 0xff && (code[1] & 0x38) == 0x10));
}

void check_x86_rows(const struct unwind_isa *isa, const struct row *rows,
		    unsigned int nr, unsigned int flags)
{
	unsigned long pc = HARNESS_TEXT + FUNCTION;
	unsigned int i;

	lay_out_text(rows, nr);
	for (i = 0; i < nr; pc += rows[i++].len) {
		if (!rows[i].frame.size)
			continue;
		check_walk(isa, &rows[i], pc, true, flags);
		/* While the callee runs, the frame is as it was at the call. */
		if (is_call(&rows[i]) && memcmp(rows[i].code, "\xe8\0\0", 2))
			check_walk(isa, &rows[i], pc + rows[i].len, false, flags);
	}
}
