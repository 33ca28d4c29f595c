// SPDX-License-Identifier: GPL-2.0
/*
 * A return address in generated code cannot be checked against that code. But a
 * JIT keeps it in a frame record, whose link leads to the record with the next one.
 */
#include "calls.h"

#define POWERPC64_LINK_SLOT	16
/* On Arm, HotSpot's call stub has its saved registers between r11 and its return address. */
#define ARM_CALL_STUB_SLOT	108

static uint64_t word_at(const struct recording *recording, const struct memory *stack,
			uint64_t addr, size_t word)
{
	uint64_t at = addr - stack->addr;

	return at < stack->size && at + word <= stack->size ?
	       recording_number(recording, stack->bytes + at, word) : 0;
}

enum link find_link(const struct recording *recording, const struct sample *sample,
		    const struct chain *chain, unsigned int index, uint64_t *from)
{
	const struct image *image = mapping_typical_image(recording, sample->pid);
	const struct memory *stack = &sample->memory[0];
	size_t word = image_is_64bit(image) ? 8 : 4;
	/* From a link to its return address. HotSpot on powerpc uses the back chain. */
	size_t last_gap = image->header.e_machine == EM_PPC64 ? POWERPC64_LINK_SLOT : word;
	enum link found = LINK_UNKNOWN;

	for (uint64_t slot = *from; slot - stack->addr < stack->size; slot += word) {
		if (word_at(recording, stack, slot, word) != chain->pcs[index])
			continue;
		for (size_t gap = word; gap <= last_gap; gap += word) {
			uint64_t link = word_at(recording, stack, slot - gap, word);
			uint64_t next = word_at(recording, stack, link + gap, word);

			if (image->header.e_machine == EM_ARM && index + 1 < chain->nr &&
			    word_at(recording, stack, link + ARM_CALL_STUB_SLOT, word) ==
			    chain->pcs[index + 1])
				next = chain->pcs[index + 1];
			if (link <= slot || !mapping_find(recording, sample->pid, next))
				continue;
			if (index + 1 == chain->nr || next == chain->pcs[index + 1]) {
				*from = slot + word;
				return LINK_AGREES;
			}
			found = LINK_DIFFERS;
		}
	}
	return found;
}
