// SPDX-License-Identifier: GPL-2.0
/* The code where a program or a thread starts, and where a whole chain ends. */
#include <string.h>

#include "code.h"
#include "unwinding.h"

#define MAX_START_BYTES	256

static bool starts_function(const struct image *image, uint64_t addr)
{
	const struct symbol *symbol = image_symbol(image, addr);
	const struct code *code = code_for(image);

	return (symbol && symbol->addr == addr && symbol->size) ||
	       (code->function_shown && code->function_shown(image, addr) == addr);
}

/*
 * Start code may have no table and no size. It runs straight on, and never saves
 * a return address. What follows it is another function.
 */
static bool is_start_code(const struct site *site, uint64_t start)
{
	const struct image *image = site->image;
	const struct code *code = code_for(image);
	struct instruction insn = {};
	struct row row;
	/* On Arm, neither a symbol nor a sample's pc tells whether it is Thumb. */
	uint64_t mode = image->header.e_machine == EM_ARM ? image->header.e_entry & 1 : 0;

	start &= ~mode;
	if (!start || site->inside - start >= MAX_START_BYTES)
		return false;
	if (!code)
		return true;
	if (image->header.e_machine == EM_MIPS && ((site->pc ^ start) & 1))
		return false;
	for (uint64_t at = start; at <= site->inside; at += insn.size) {
		if (flow_ends(insn.flow) || image_row(image, at, -1, &row) != site->has_row ||
		    (at != start && starts_function(image, at)))
			return false;
		insn = code->read(image, at | mode);
		if (insn.saves_link)
			return false;
	}
	return true;
}

static enum root root_by_name(const char *name, bool calls_push)
{
	static const char *const starts[] = {
		"_start", "__start", "hlt", "_dl_start_user", "_dlstart", "__thread_start",
	};
	static const char *const clones[] = {
		"__clone", "__GI___clone", "__clone3", "__GI___clone3", "clone3",
	};

	for (size_t i = 0; i < sizeof(starts) / sizeof(*starts); i++)
		if (!strcmp(name, starts[i]))
			return ROOT_START;
	for (size_t i = 0; i < sizeof(clones) / sizeof(*clones); i++)
		if (!strcmp(name, clones[i]))
			return ROOT_CLONE;
	/* musl's is a C function, which shows only where it saves a link register. */
	return !strcmp(name, "clone") && !calls_push ? ROOT_CLONE : ROOT_NONE;
}

enum root find_root(const struct site *site)
{
	const struct symbol *symbol = image_symbol(site->image, site->inside);
	bool pushes = calls_push(syntax_for(site->image));
	enum root root;

	if (site->go.name)
		return ROOT_NONE;
	/* libdw also calls a link register undefined when no rule mentions it. */
	if ((pushes && site->row.ra_undefined) ||
	    (!site->has_row && is_start_code(site, site->image->header.e_entry)))
		return ROOT_START;
	if (!symbol || (!pushes && site->row.regs[CFI_RA].kind == PLACE_SLOT))
		return ROOT_NONE;
	root = root_by_name(symbol->name, pushes);
	/* In a stripped file, the nearest symbol may be far behind. */
	if (root == ROOT_START && !symbol->size)
		return is_start_code(site, symbol->addr) ? root : ROOT_NONE;
	/* On Arm, glibc's clone() has the child's side after the end of its symbol. */
	if (root == ROOT_CLONE && !site->has_row && site->inside - symbol->addr < MAX_START_BYTES &&
	    site->image->header.e_machine == EM_ARM)
		return root;
	return site->inside - symbol->addr < (symbol->size ?: MAX_START_BYTES) ? root : ROOT_NONE;
}
