// SPDX-License-Identifier: GPL-2.0
/*
 * Each return address must follow a call, a direct call must lead to the entry
 * before it, and nothing may follow the root.
 */
#include <string.h>

#include "calls.h"
#include "code.h"

bool calls_directly(const struct site *caller, const struct site *callee)
{
	const struct code *code = code_for(caller->image);
	struct instruction call;

	if (!code || !callee || callee->image != caller->image)
		return false;
	call = code->call_before(caller->image, caller->pc);
	return call.flow == FLOW_CALL && call.target &&
	       code_leads_to(caller->image, call.target, callee->inside);
}

bool may_call(const struct site *caller, const struct site *callee)
{
	const struct code *code = code_for(caller->image);
	struct instruction call;

	if (!code)
		return true;
	call = code->call_before(caller->image, caller->pc);
	return call.flow == FLOW_CALL && image_is_code(caller->image, caller->inside) &&
	       (!call.target || code_leads_anywhere(caller->image, call.target) ||
		calls_directly(caller, callee));
}

/* Whether the entry after @site is where a signal came, and so follows no call. */
static bool interrupts(const struct site *site)
{
	return site && (site_is_signal_return(site) || site->go.role == GO_INJECTED);
}

/* The powerpc _start jumps to the C library, and leaves no frame of its own. */
static bool is_first_on_powerpc(const struct site *site)
{
	const struct symbol *symbol = image_symbol(site->image, site->inside);

	return syntax_for(site->image)->back_chain && symbol &&
	       site->inside - symbol->addr < symbol->size &&
	       strstr(symbol->name, "__libc_start_main");
}

static bool has_no_caller(const struct site *site, bool interrupted)
{
	if (site->root == ROOT_CLONE || site->go.role == GO_MCALL)
		return !interrupted;
	return site->root == ROOT_START || site->go.role == GO_GOEXIT || is_first_on_powerpc(site);
}

static bool may_follow(const struct site *site, const struct site *callee)
{
	/* No call pushed these two: the kernel did, or Go's runtime. */
	if (site_is_signal_return(site))
		return true;
	if (site->go.role == GO_GOEXIT)
		return callee && callee->go.name;
	return may_call(site, callee);
}

struct call_check check_calls(const struct recording *recording, const struct sample *sample,
			      const struct chain *chain, unsigned int known, bool keeps_records)
{
	struct call_check check = { .checked = chain->nr };
	uint64_t records = sample->memory[0].addr;
	const struct site *callee = NULL;
	enum link link = LINK_UNKNOWN;
	bool ended = false;

	for (; check.sound < chain->nr; check.sound++) {
		bool interrupted = !check.sound || interrupts(callee);
		uint64_t pc = chain->pcs[check.sound];
		const struct site *site = site_at(recording, sample->pid, pc, interrupted);
		bool readable = site && code_for(site->image);
		bool is_known = check.sound < known;

		if (!is_known &&
		    (ended || (link == LINK_DIFFERS && keeps_records) ||
		     !mapping_find(recording, sample->pid, pc - !interrupted) ||
		     (readable && !interrupted && !may_follow(site, callee))))
			break;
		/* A leaf's caller is in no slot. In a recursion, it must not take the next's. */
		if (check.sound == 2 && chain->pcs[1] == sample->frame.regs[LIVE_LINK])
			records = sample->memory[0].addr;
		link = site || interrupted || check.sound + 1 < known ? LINK_UNKNOWN :
		       find_link(recording, sample, chain, check.sound, &records);
		if (check.sound == 1 && link == LINK_DIFFERS && pc == chain->pcs[2] &&
		    pc == sample->frame.regs[LIVE_LINK])
			link = LINK_UNKNOWN;
		if (!is_known && !readable && link != LINK_AGREES && check.checked == chain->nr)
			check.checked = check.sound;
		ended = site && has_no_caller(site, interrupted);
		check.is_whole |= ended || (site && site->go.role == GO_THREAD);
		callee = site;
	}
	return check;
}
