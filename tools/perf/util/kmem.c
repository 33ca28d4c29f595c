// SPDX-License-Identifier: GPL-2.0
/* Who allocated a page, by the callchain of its tracepoint. */
#include "kmem.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include "event.h"
#include "machine.h"
#include "symbol.h"

/*
 * What lies between the tracepoint and the code that wanted a page, in this
 * kernel and older ones, named as by strip_decorations(). A plain prefix would
 * also catch users of the allocator, such as folio_alloc_swap().
 */
static const char * const page_allocator[] = {
	"*trace*_mm_page_alloc",
	"alloc_frozen_pages*",
	"alloc_page_interleave",
	"alloc_page_vma",
	"alloc_pages*",
	"filemap_alloc_folio",
	"folio_alloc",
	"folio_alloc_mpol",
	"folio_alloc_node",
	"get_free_pages",
	"get_zeroed_page",
	"page_cache_alloc",
	"vma_alloc_folio",
	"vma_alloc_zeroed_movable_folio",
};

/* ".__folio_alloc_noprof.constprop.0" is "folio_alloc". The dot is ppc64 ELFv1's. */
static void strip_decorations(const char *name, char *buf, size_t size)
{
	char *suffix;

	name += strspn(name, "._");
	snprintf(buf, size, "%.*s", (int)strcspn(name, "."), name);
	suffix = strstr(buf, "_noprof");
	if (suffix)
		*suffix = '\0';
}

static bool is_page_allocator(const struct symbol *sym)
{
	char name[64];

	strip_decorations(sym->name, name, sizeof(name));
	for (size_t i = 0; i < ARRAY_SIZE(page_allocator); i++) {
		if (!fnmatch(page_allocator[i], name, 0))
			return true;
	}
	return false;
}

/**
 * kmem__page_callsite() - Find who called the page allocator.
 * @machine: Where the sample was taken.
 * @chain: The callchain of a kmem:mm_page_alloc sample, or NULL.
 *
 * Return: The first address outside the allocator. 0 if the kernel's part of
 * the chain ends before that, or if there are no symbols to tell by.
 */
u64 kmem__page_callsite(struct machine *machine, const struct ip_callchain *chain)
{
	bool seen_allocator = false;

	for (u64 i = 0; chain && i < chain->nr; i++) {
		u64 ip = chain->ips[i];
		struct symbol *sym;

		/* powerpc stores a link register of 0 for a tracepoint. */
		if (!ip || ip == PERF_CONTEXT_KERNEL)
			continue;
		if (ip >= PERF_CONTEXT_MAX)
			break;

		sym = machine__find_kernel_symbol(machine, ip, NULL);
		if (!sym)
			return seen_allocator ? ip : 0;
		if (!is_page_allocator(sym))
			return ip;
		seen_allocator = true;
	}
	return 0;
}
