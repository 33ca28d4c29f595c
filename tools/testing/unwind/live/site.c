// SPDX-License-Identifier: GPL-2.0
/* libdw is too slow to ask for every frame, so each address is looked up once. */
#include "code.h"
#include "site.h"

static bool has_expression(const struct row *row)
{
	for (int reg = 0; reg < CFI_NR_REGS; reg++)
		if (row->regs[reg].kind == PLACE_UNKNOWN)
			return true;
	return !row->cfa_known;
}

/* musl's o32 system calls push arguments in assembly, and its tables do not say so. */
static unsigned int pushed_unnoticed(const struct site *site)
{
	const struct code *code = code_for(site->image);
	unsigned int pushed;
	struct row before;
	uint64_t since;

	if (!code || !code->pushed_for_syscall)
		return 0;
	pushed = code->pushed_for_syscall(site->image, site->pc, &since);
	if (!pushed)
		return 0;
	image_row(site->image, since, -1, &before);
	return before.cfa_offset == site->row.cfa_offset ? pushed : 0;
}

/* LuaJIT's interpreter has one row for all of its code, which is untrue in its prologues. */
static bool is_ahead_of_code(const struct site *site)
{
	const struct code *code = code_for(site->image);
	struct instruction insn;

	if (!code || site->image->header.e_machine != EM_MIPS ||
	    site->row.regs[CFI_RA].kind != PLACE_SLOT)
		return false;
	insn = code->read(site->image, site->pc);
	return insn.saves_link ||
	       (insn.flow == FLOW_ON && code->read(site->image, site->pc + insn.size).saves_link);
}

static void describe(struct site *site, bool interrupted)
{
	const struct image *image = site->image;
	const struct code *code = code_for(image);

	site->has_row = image_row(image, site->inside, syntax_for(image)->link, &site->row);
	if (interrupted && is_ahead_of_code(site)) {
		site->has_row = false;
		site->row = (struct row){};
	}
	if (site->has_row && (has_expression(&site->row) || site->row.is_signal_frame))
		site->rules = image_rules(image, site->inside);
	site->pushed = interrupted ? pushed_unnoticed(site) : 0;
	site->trampoline = find_trampoline(site, interrupted);
	go_function_at(image, site->inside, &site->go);
	site->root = find_root(site);
	if (interrupted && code && code->mend_row && !site->root && !site->go.name &&
	    !site_is_signal_return(site))
		site->is_mended = code->mend_row(image, site->pc, site->has_row, &site->row);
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
	site->inside = (image_has_mode_bit(image) ? site->pc & ~1ULL : site->pc) - !interrupted;
	describe(site, interrupted);
	return site;
}
