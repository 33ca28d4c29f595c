// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's text symbols.
 */
#include <fnmatch.h>
#include <stdlib.h>

#include "kallsyms.h"
#include "runner.h"

static struct symbol *symbols;
static size_t nr_symbols;

void kallsyms_read(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	size_t room = 0;
	char line[1024];

	while (file && fgets(line, sizeof(line), file)) {
		char *type, *name;
		__u64 address = strtoull(line, &type, 16);

		/* Modules come last, and are not in order. */
		if (strchr(type, '['))
			break;
		if (!address || !strchr("tTwW", *++type))
			continue;
		/* These mark regions, and would hide the function at their address. */
		if (!fnmatch("? __*_text_end\n", type, 0) || !fnmatch("? __begin_*", type, 0) ||
		    !fnmatch("? __entry_text_start\n", type, 0))
			continue;
		if (nr_symbols == room) {
			room = 2 * room + 4096;
			symbols = realloc(symbols, room * sizeof(*symbols));
			must(symbols);
		}
		/* With function descriptors, code has a dot before its name. */
		name = type + 2 + (type[2] == '.');
		symbols[nr_symbols++] = (struct symbol){
			address, strndup(name, strlen(name) - 1)
		};
	}
	if (file)
		fclose(file);
}

static void require_symbols(void)
{
	if (!nr_symbols)
		skip("/proc/kallsyms shows no addresses");
}

const struct symbol *kallsyms_find(__u64 address)
{
	size_t low = 0, high = nr_symbols - 1;

	require_symbols();
	if (address < symbols[low].address || address >= symbols[high].address)
		return NULL;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (symbols[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return &symbols[low];
}

bool kallsyms_has(const char *pattern)
{
	require_symbols();
	for (size_t i = 0; i < nr_symbols; i++)
		if (!fnmatch(pattern, symbols[i].name, 0))
			return true;
	return false;
}

bool kernel_is_64bit(void)
{
	require_symbols();
	return symbols[nr_symbols - 1].address >> 32;
}

__u64 kallsyms_address(const char *name)
{
	require_symbols();
	for (size_t i = 0; i < nr_symbols; i++)
		if (!strcmp(name, symbols[i].name))
			return symbols[i].address;
	fail("the kernel has no %s", name);
}
