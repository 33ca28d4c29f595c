// SPDX-License-Identifier: GPL-2.0
/*
 * Where a call can lead. A file is cut into pieces at the functions that are known
 * to start there. A start that is missed joins two functions, which can hide a
 * wrong frame, but does not make a true one look wrong.
 */
#include <dwarf.h>

#include "code.h"
#include "go_table.h"
#include "table.h"

#define MIPS_ARCH_32R6	0x90000000
/* A call that can get to more pieces than this is taken to lead anywhere. */
#define MAX_REACH	64

struct starts {
	uint64_t *addrs;
	size_t nr;
};

struct reach {
	bool anywhere;
	unsigned int nr;
	struct piece {
		uint64_t start, end;
		bool is_compact;
	} pieces[MAX_REACH];
};

const struct code *code_for(const struct image *image)
{
	switch (image->header.e_machine) {
	case EM_ARM:
		return &arm_code;
	case EM_386:
	case EM_X86_64:
		return &x86_code;
	case EM_PPC:
	case EM_PPC64:
		return &powerpc_code;
	case EM_MIPS:
		if (!(image->header.e_flags & MIPS_ASE_MICROMIPS) &&
		    (image->header.e_flags & EF_MIPS_ARCH) < MIPS_ARCH_32R6)
			return &mips_code;
	}
	return NULL;
}

static void add_start(struct starts *starts, uint64_t addr)
{
	starts->addrs = grow(starts->addrs, starts->nr, sizeof(addr));
	starts->addrs[starts->nr++] = addr;
}

/* .eh_frame_hdr lists the functions of a stripped file. */
static void add_from_index(struct starts *starts, const struct image *image)
{
	GElf_Phdr index;

	for (int i = 0; gelf_getphdr(image->elf, i, &index); i++) {
		uint64_t base = index.p_vaddr;

		if (index.p_type != PT_GNU_EH_FRAME || index.p_filesz > image->size ||
		    image_number(image, base + 3, 1) != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
			continue;
		for (uint64_t at = 12; at + 8 <= index.p_filesz; at += 8)
			add_start(starts, base + (int32_t)image_number(image, base + at, 4));
	}
}

static void add_from_code(struct starts *starts, const struct image *image,
			  const GElf_Phdr *segment)
{
	const struct code *code = code_for(image);

	for (uint64_t at = 0; code->function_shown && at < segment->p_filesz; at += 2) {
		uint64_t start = code->function_shown(image, segment->p_vaddr + at);

		if (start)
			add_start(starts, start);
	}
}

static int ascending(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static const struct starts *starts_of(const struct image *image)
{
	static struct table known;
	struct starts *starts = table_find(&known, (uintptr_t)image, 0);
	size_t nr_go = go_nr_functions(image);

	if (starts)
		return starts;
	starts = table_add(&known, (uintptr_t)image, 0, sizeof(*starts));
	for (size_t i = 0; i < image->nr_segments; i++) {
		const GElf_Phdr *segment = &image->segments[i];

		add_start(starts, segment->p_vaddr);
		add_start(starts, segment->p_vaddr + segment->p_filesz);
		if ((segment->p_flags & PF_X) && !nr_go)
			add_from_code(starts, image, segment);
	}
	for (size_t i = 0; i < image->nr_symbols; i++)
		if (image->symbols[i].size)
			add_start(starts, image->symbols[i].addr);
	for (size_t i = 0; i < nr_go; i++)
		add_start(starts, go_function_start(image, i));
	add_from_index(starts, image);
	qsort(starts->addrs, starts->nr, sizeof(*starts->addrs), ascending);
	return starts;
}

static bool holds(const struct reach *reach, uint64_t addr)
{
	for (unsigned int i = 0; i < reach->nr; i++)
		if (addr >= reach->pieces[i].start && addr < reach->pieces[i].end)
			return true;
	return false;
}

static void add_piece(struct reach *reach, const struct image *image, uint64_t addr)
{
	const struct starts *starts = starts_of(image);
	size_t low = 0, high = starts->nr - 1;

	if (holds(reach, addr) || !image_is_code(image, addr))
		return;
	if (reach->nr == MAX_REACH) {
		reach->anywhere = true;
		return;
	}
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (starts->addrs[middle] <= addr)
			low = middle;
		else
			high = middle;
	}
	reach->pieces[reach->nr++] = (struct piece){
		starts->addrs[low], starts->addrs[high],
		image_has_mode_bit(image) && (addr & 1)
	};
}

static void add_exits(struct reach *reach, const struct image *image, const struct piece *piece)
{
	const struct code *code = code_for(image);
	struct instruction insn;
	bool has_end = false;

	for (uint64_t at = piece->start; at < piece->end && !reach->anywhere; at += insn.size) {
		insn = code->read(image, at | piece->is_compact);
		has_end |= flow_ends(insn.flow);
		if (insn.flow == FLOW_ANYWHERE)
			reach->anywhere = true;
		else if (insn.flow == FLOW_BRANCH || insn.flow == FLOW_JUMP)
			add_piece(reach, image, insn.target);
	}
	/* A function in assembly may run on into the next one. */
	if (!has_end)
		add_piece(reach, image, piece->end | piece->is_compact);
}

static const struct reach *reach_of(const struct image *image, uint64_t target)
{
	static struct table known;
	struct reach *reach = table_find(&known, (uintptr_t)image, target);

	if (reach)
		return reach;
	reach = table_add(&known, (uintptr_t)image, target, sizeof(*reach));
	add_piece(reach, image, target);
	for (unsigned int i = 0; i < reach->nr; i++)
		add_exits(reach, image, &reach->pieces[i]);
	return reach;
}

bool code_leads_anywhere(const struct image *image, uint64_t target)
{
	return reach_of(image, target)->anywhere;
}

bool code_leads_to(const struct image *image, uint64_t target, uint64_t addr)
{
	return holds(reach_of(image, target), addr);
}
