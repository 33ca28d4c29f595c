// SPDX-License-Identifier: GPL-2.0
/*
 * Compare a sampled chain with the true call stack.
 */
#include <sys/auxv.h>

#include "lib/maps.h"
#include "lib/runner.h"
#include "truth.h"

/* Around a handler's return address; powerpc has one instruction before it. */
#define TRAMPOLINE_BEFORE	4
#define TRAMPOLINE_AFTER	16
#define START_SIZE		128
#define MAX_STARTUP_FRAMES	3

static struct function *functions;

/* One comparison. Once the chain is off, the rest is only explained. */
struct comparison {
	const struct path *path;
	const struct chain *chain;
	unsigned int at;
	enum verdict verdict;
	bool explain;
};

void function_add(struct function *function)
{
	function->next = functions;
	functions = function;
}

void function_remove(struct function *function)
{
	struct function **link = &functions;

	while (*link != function)
		link = &(*link)->next;
	*link = function->next;
}

bool function_holds(const struct function *function, __u64 pc)
{
	pc &= ~(__u64)ISA_MODE_BITS;
	return pc >= ((unsigned long)function->start & ~ISA_MODE_BITS) &&
	       pc < ((unsigned long)function->end & ~ISA_MODE_BITS);
}

struct function *function_at(__u64 pc)
{
	struct function *function = functions;

	while (function && !function_holds(function, pc))
		function = function->next;
	return function;
}

/* A call that does not return may be the last instruction of its function. */
static __u64 call_before(__u64 return_address)
{
	return (return_address & ~(__u64)ISA_MODE_BITS) - 1;
}

bool in_signal_trampoline(__u64 pc)
{
	if (function_at(pc))
		return false;
	for (struct function *f = functions; f; f = f->next)
		if (f->interrupted && pc + TRAMPOLINE_BEFORE >= f->return_address &&
		    pc <= f->return_address + TRAMPOLINE_AFTER)
			return true;
	return false;
}

static const char *describe(__u64 address, char *text, size_t size)
{
	const struct function *function = function_at(address);
	const struct text_map *map = maps_find(address);

	if (function)
		snprintf(text, size, "%#llx %s+%#llx", (unsigned long long)address,
			 function->name,
			 (unsigned long long)address - (unsigned long)function->start);
	else if (map)
		snprintf(text, size, "%#llx %s@%#llx", (unsigned long long)address,
			 map->name,
			 (unsigned long long)address - map->start + map->offset);
	else
		snprintf(text, size, "%#llx (not code)", (unsigned long long)address);
	return text;
}

static bool ended(const struct comparison *c)
{
	return c->at >= c->chain->nr;
}

static __u64 entry(const struct comparison *c)
{
	return ended(c) ? 0 : c->chain->ip[c->at];
}

/* Pass over one entry, which should be @what @name. */
static void step(struct comparison *c, bool matches, const char *what,
		 const char *name)
{
	char actual[96] = "(nothing)";

	if (c->at >= c->path->max_entries && ended(c))
		return;
	if (!matches && c->verdict == CHAIN_EXACT)
		c->verdict = ended(c) ? CHAIN_CUT : CHAIN_WRONG;
	if (c->explain) {
		if (!ended(c))
			describe(entry(c), actual, sizeof(actual));
		note("%c%3u  %-44s %s%s", matches ? ' ' : '!', c->at, actual, what, name);
	}
	c->at++;
}

static void expect_address(struct comparison *c, unsigned long address)
{
	char text[96] = "";

	if (c->explain)
		describe(address, text, sizeof(text));
	step(c, !ended(c) && entry(c) == address, "", text);
}

static bool in_start(__u64 address)
{
	unsigned long start = getauxval(AT_ENTRY);

	return address > start && address <= start + START_SIZE;
}

/* Never asked of the first entry. None of that code is recursive. */
static bool at_foreign_code(const struct comparison *c)
{
	return maps_find(entry(c)) && !function_at(call_before(entry(c))) &&
	       !in_start(entry(c)) &&
	       (c->at == 1 || entry(c) != c->chain->ip[c->at - 1]);
}

static void pass_foreign_frames(struct comparison *c, unsigned int limit)
{
	while (limit-- && at_foreign_code(c))
		step(c, true, "a caller in a library", "");
}

static const struct function *expect_call_from(struct comparison *c,
					       const struct function *caller)
{
	step(c, function_holds(caller, call_before(entry(c))), "a call in ", caller->name);
	return caller;
}

static const struct function *expect_interrupted(struct comparison *c,
						 const struct function *function)
{
	step(c, function_holds(function, entry(c)), "the interrupted pc in ",
	     function->name);
	return function;
}

static void expect_root(struct comparison *c, const struct function *function)
{
	/* No call leads to it, so a chain may well leave it out. */
	if (function->root == ROOT_CONTEXT && ended(c))
		return;
	expect_address(c, function->return_address);
	if (function->root == ROOT_THREAD)
		step(c, at_foreign_code(c), "a call in ", "clone");
	if (function->root != ROOT_PROCESS)
		return;
	pass_foreign_frames(c, MAX_STARTUP_FRAMES);
	if (START_HAS_FRAME)
		step(c, in_start(entry(c)), "a call in ", "_start");
}

static bool is_return_address(__u64 address)
{
	for (struct function *f = functions; f; f = f->next)
		if (f->return_address == address && !f->caller)
			return true;
	return false;
}

/* Pass over the entries from @function to its caller, and return that. */
static const struct function *expect_caller(struct comparison *c,
					    const struct function *function)
{
	const struct function *caller;

	for (unsigned int i = 0; i < function->recursions; i++)
		expect_address(c, function->recursive_return);

	if (function->root) {
		expect_root(c, function);
		return NULL;
	}
	if (!function->return_address) {
		if (!function->caller) {
			step(c, false, "no frame of this, which never ran: ", function->name);
			return NULL;
		}
		if (!function_holds(function->caller, call_before(entry(c))) ||
		    is_return_address(entry(c))) {
			step(c, false, "its call in ", function->caller->name);
			return function->caller;
		}
		function_at((unsigned long)function->start)->return_address = entry(c);
	}

	expect_address(c, function->return_address);
	if (function->interrupted)
		return expect_interrupted(c, function->interrupted);
	caller = function_at(call_before(function->return_address));
	if (caller)
		return caller;
	pass_foreign_frames(c, c->path->foreign_frames);
	return expect_call_from(c, c->path->anchor);
}

/* The trampoline is shared, so the frame may be any handler's. */
static const struct function *expect_any_interrupted(struct comparison *c)
{
	const struct function *interrupted = NULL;

	for (struct function *f = functions; f; f = f->next)
		if (f->interrupted &&
		    (!interrupted || function_holds(f->interrupted, entry(c))))
			interrupted = f->interrupted;
	return expect_interrupted(c, interrupted);
}

static bool is_called_by(const struct function *function,
			 const struct function *ancestor)
{
	for (int depth = 0; function && !function->root && depth < 64; depth++) {
		if (function == ancestor)
			return true;
		if (function->interrupted || function->caller)
			function = function->interrupted ?: function->caller;
		else if (function->return_address)
			function = function_at(call_before(function->return_address)) ?:
				   ancestor;
		else
			return false;
	}
	return function == ancestor;
}

/* Pass over the entries up to the innermost function of ours, and return it. */
static const struct function *expect_top(struct comparison *c)
{
	const struct function *function = function_at(entry(c));
	__u64 pc = entry(c);

	step(c, !ended(c), "the sampled pc", "");
	if (!c->chain->nr)
		return NULL;
	if (function)
		return function;
	if (in_signal_trampoline(pc))
		return expect_any_interrupted(c);

	/* A library, a linker's stub, or one of the compiler's helpers. */
	pass_foreign_frames(c, c->path->foreign_frames);
	for (function = functions; function; function = function->next)
		if (function->interrupted && function->return_address == entry(c))
			return function;
	function = function_at(call_before(entry(c)));
	if (!is_called_by(function, c->path->anchor))
		function = c->path->anchor;
	return expect_call_from(c, function);
}

enum verdict judge_chain(const struct path *path, const struct chain *chain,
			 bool explain)
{
	struct comparison c = { .path = path, .chain = chain, .explain = explain };
	const struct function *function;

	if (explain)
		note("      %-44s %s", "sampled", "expected");
	for (function = expect_top(&c); function && c.at < path->max_entries;)
		function = expect_caller(&c, function);
	while (!ended(&c))
		step(&c, false, "(nothing)", "");
	return chain->nr > path->max_entries ? CHAIN_WRONG : c.verdict;
}
