// SPDX-License-Identifier: GPL-2.0
/* libdw is too slow to ask for every frame, so each address is looked up once. */
#include "site.h"

static bool has_expression(const struct row *row)
{
	for (int reg = 0; reg < CFI_NR_REGS; reg++)
		if (row->regs[reg].kind == PLACE_UNKNOWN)
			return true;
	return !row->cfa_known;
}

static void describe(struct site *site, bool interrupted)
{
	const struct image *image = site->image;

	site->has_row = image_row(image, site->inside, syntax_for(image)->link, &site->row);
	if (site->has_row && (has_expression(&site->row) || site->row.is_signal_frame))
		site->rules = image_rules(image, site->inside);
	site->trampoline = find_trampoline(site, interrupted);
	go_function_at(image, site->inside, &site->go);
	site->root = find_root(site);
}

const struct site *site_at(const struct recording *recording, uint32_t pid, uint64_t pc,
			   bool interrupted)
{
	static struct table sites[2];
	const struct image *image;
	struct site *site;
	uint64_t addr;

	image = mapping_resolve(recording, pid, pc - !interrupted, &addr);
	if (!image || !syntax_for(image))
		return NULL;
	site = table_find(&sites[interrupted], (uintptr_t)image, addr);
	if (site)
		return site;

	site = table_add(&sites[interrupted], (uintptr_t)image, addr, sizeof(*site));
	site->image = image;
	site->pc = addr + !interrupted;
	site->inside = (image->header.e_machine == EM_MIPS ? site->pc & ~1ULL : site->pc) -
		       !interrupted;
	describe(site, interrupted);
	return site;
}
