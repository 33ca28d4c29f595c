// SPDX-License-Identifier: GPL-2.0
/* Whether a decoder agrees with objdump on lengths and branch targets. */
#include <stdio.h>

#include "instructions.h"

enum outcome { SAME, IDIOM, STOPS, DIFFERS, NR_OUTCOMES };

/* Whether all that objdump lists from after @line up to @end is data. */
static bool is_pool(const struct listing *listing, const struct line *line, uint64_t end)
{
	const struct line *next = listing_find(listing, end);

	if (!next || next <= line + 1)
		return false;
	while (++line < next)
		if (!(line->flags & (LINE_IGNORED | LINE_NOP)))
			return false;
	return true;
}

/* Arm's decoder takes a conditional group, or an old kind of call, as one instruction. */
static const struct line *last_of_group(const struct listing *listing, const struct line *line,
					const struct unwind_insn *insn)
{
	const struct line *next = listing_find(listing, line->addr + insn->len);

	return listing->syntax->machine == EM_ARM && next && next > line &&
	       line_is(line, "@(it*|mov*\tr14, r15|*@(" ARM_CONDITIONS ")\t*@(r13|{)*)") ?
	       next - 1 : line;
}

static enum outcome compare(const struct listing *listing, const struct line *line,
			    uint64_t start, const struct unwind_insn *insn)
{
	uint64_t mode = !!(line->flags & LINE_COMPACT);
	unsigned int len = line->addr - start + line->len +
			   (line->flags & LINE_DELAYED ? line[1].len : 0);
	bool switches = line_is(line, "@(jalx|blx)*");
	bool direct = insn->flow == UNWIND_FLOW_BRANCH || insn->flow == UNWIND_FLOW_JUMP ||
		      insn->flow == UNWIND_FLOW_CALL;
	uint64_t target = direct ? insn->target : 0;

	if (insn->flow == UNWIND_FLOW_STOP)
		return STOPS;
	/* C-SKY's decoder counts a literal pool as part of the jump before it. */
	if (insn->len != len)
		return insn->flow == UNWIND_FLOW_INDIRECT &&
		       is_pool(listing, line, line->addr + insn->len) ? IDIOM : DIFFERS;
	if (target == line->target)
		return SAME;
	/* objdump leaves out the mode bit, which only jalx and blx change. */
	if (target && line->target && (target | 1) == (line->target | 1) && line->len % 2 == 0)
		return (target & 1) == (mode ^ switches) ? SAME : DIFFERS;
	/* A call to a known helper, or a computed jump that the decoder resolves. */
	if (line->flags & LINE_CALL && insn->flow != UNWIND_FLOW_CALL)
		return IDIOM;
	if (!line->target && listing_find(listing, target & ~mode))
		return IDIOM;
	return DIFFERS;
}

bool check_instructions(const struct image *image, const struct listing *listing,
			const struct unwind_isa *isa, struct unwind_text *text)
{
	size_t counts[NR_OUTCOMES] = {}, targets = 0;

	for (size_t i = 0; i + 1 < listing->nr; i++) {
		const struct line *line = &listing->lines[i];
		struct unwind_insn insn = {};
		enum outcome outcome = DIFFERS;

		if (line->flags & (LINE_IN_SLOT | LINE_IGNORED))
			continue;
		if (isa->decode(isa, text, line->addr | !!(line->flags & LINE_COMPACT), &insn))
			outcome = compare(listing, last_of_group(listing, line, &insn), line->addr,
					  &insn);
		counts[outcome]++;
		targets += outcome == SAME && line->target;
		if (outcome != DIFFERS)
			continue;
		image_print_address(image, line->addr);
		printf(": %s: decoded as %u bytes, flow %u, target %#lx\n", line->text, insn.len,
		       insn.flow, insn.target);
	}
	printf("%s: %zu agree (%zu with a target), %zu idioms, %zu end a path, %zu differ\n",
	       image->path, counts[SAME], targets, counts[IDIOM], counts[STOPS], counts[DIFFERS]);
	return counts[SAME] && !counts[DIFFERS];
}
