// SPDX-License-Identifier: GPL-2.0
/* Reading .gopclntab, as Go writes it from 1.18 on. */
#include <string.h>

#include "go_table.h"
#include "table.h"

#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1
#define MAX_NAME	256

/* The words of the header, after its first 8 bytes. */
enum { NR_FUNCTIONS, NR_FILES, TEXT, NAMES, UNITS, FILES, VALUES, FUNCTIONS, NR_HEADER_WORDS };
/* Offsets in the record of a function. Go 1.20 put 4 more bytes before the flags. */
enum { RECORD_NAME = 4, RECORD_FRAME_SIZES = 16, RECORD_FLAGS = 37 };
enum { FLAG_WRITES_SP = 2 };

struct go_table {
	size_t nr_functions;
	uint64_t text, names, values, functions;
	unsigned int pc_unit, flags_offset;
};

static const struct {
	const char *name;
	enum go_role role;
} roles[] = {
	{ "runtime.goexit", GO_GOEXIT },
	{ "runtime.mstart", GO_THREAD },
	{ "runtime.rt0_go", GO_THREAD },
	{ "runtime.clone", GO_CLONE },
	{ "runtime.mcall", GO_MCALL },
	{ "runtime.morestack", GO_MORESTACK },
	{ "runtime.goschedImpl", GO_SCHEDULER },
	{ "runtime.preemptPark", GO_SCHEDULER },
	{ "runtime.systemstack", GO_SYSTEMSTACK },
	{ "runtime.asmcgocall", GO_SYSTEMSTACK },
	{ "runtime.nanotime1", GO_VDSO_CALL },
	{ "runtime.walltime", GO_VDSO_CALL },
	{ "time.now", GO_VDSO_CALL },
	{ "runtime.asyncPreempt", GO_INJECTED },
	{ "runtime.sigpanic", GO_INJECTED },
	{ "runtime.sigtramp", GO_HANDLER },
};

static bool find_section(const struct image *image, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(image->elf, &names))
		return false;
	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, header))
		if (strstr(elf_strptr(image->elf, names, header->sh_name) ?: "", ".gopclntab"))
			return true;
	return false;
}

static void read_header(const struct image *image, const GElf_Shdr *section, struct go_table *table)
{
	uint64_t base = section->sh_addr, magic = image_number(image, base, 4);
	size_t word = image_is_64bit(image) ? 8 : 4;
	uint64_t words[NR_HEADER_WORDS];

	for (int i = 0; i < NR_HEADER_WORDS; i++)
		words[i] = image_number(image, base + 8 + i * word, word);
	/* Go 1.26 leaves this word out, so its programs must not be stripped. */
	for (size_t i = 0; i < image->nr_symbols && !words[TEXT]; i++)
		if (!strcmp(image->symbols[i].name, "runtime.text"))
			words[TEXT] = image->symbols[i].addr;
	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || words[NR_FUNCTIONS] > image->size / 8 ||
	    !image_is_code(image, words[TEXT]))
		return;
	*table = (struct go_table){
		.nr_functions = words[NR_FUNCTIONS],
		.text = words[TEXT],
		.names = base + words[NAMES],
		.values = base + words[VALUES],
		.functions = base + words[FUNCTIONS],
		.pc_unit = image_number(image, base + 6, 1),
		.flags_offset = RECORD_FLAGS + (magic == MAGIC_1_20 ? 4 : 0),
	};
}

static const struct go_table *table_of(const struct image *image)
{
	static struct table known;
	struct go_table *table = table_find(&known, (uintptr_t)image, 0);
	GElf_Shdr section;

	if (!table) {
		table = table_add(&known, (uintptr_t)image, 0, sizeof(*table));
		if (find_section(image, &section))
			read_header(image, &section, table);
	}
	return table;
}

size_t go_nr_functions(const struct image *image)
{
	return table_of(image)->nr_functions;
}

/* The entry after the last function has its end. */
uint64_t go_function_start(const struct image *image, size_t index)
{
	const struct go_table *table = table_of(image);

	return table->text + image_number(image, table->functions + 8 * index, 4);
}

static uint32_t read_varint(const struct image *image, uint64_t *at)
{
	uint32_t value = 0, byte = 0x80;

	for (int shift = 0; shift < 32 && (byte & 0x80); shift += 7) {
		byte = image_number(image, (*at)++, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

/* Pairs of a change in the size, with its sign in bit 0, and the length of code that has it. */
static bool read_frame_size(const struct image *image, uint64_t at, uint64_t offset, int32_t *size)
{
	uint64_t end = 0;

	*size = -1;
	while (end <= offset) {
		uint32_t change = read_varint(image, &at), length = read_varint(image, &at);

		if (!length || (!change && end))
			return false;
		*size += change & 1 ? ~(change >> 1) : change >> 1;
		end += (uint64_t)length * (table_of(image)->pc_unit ?: 1);
	}
	return true;
}

static enum go_role role_of(const char *name, unsigned int flags)
{
	for (size_t i = 0; i < sizeof(roles) / sizeof(*roles); i++)
		if (!strcmp(name, roles[i].name))
			return roles[i].role;
	return flags & FLAG_WRITES_SP ? GO_WRITES_SP : GO_PLAIN;
}

bool go_function_at(const struct image *image, uint64_t addr, struct go_function *function)
{
	const struct go_table *table = table_of(image);
	size_t low = 0, high = table->nr_functions;
	char name[MAX_NAME] = {};
	uint64_t record, sizes;

	if (!high || addr < go_function_start(image, 0) || addr >= go_function_start(image, high))
		return false;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (go_function_start(image, middle) <= addr)
			low = middle;
		else
			high = middle;
	}
	function->start = go_function_start(image, low);
	record = table->functions + image_number(image, table->functions + 8 * low + 4, 4);
	sizes = image_number(image, record + RECORD_FRAME_SIZES, 4);
	/* C functions are listed too, without sizes. */
	if (!sizes || !read_frame_size(image, table->values + sizes, addr - function->start,
				       &function->frame_size))
		return false;

	image_read(image, table->names + image_number(image, record + RECORD_NAME, 4), name,
		   sizeof(name) - 1);
	function->name = strcpy(zeroed(strlen(name) + 1), name);
	function->role = role_of(name, image_number(image, record + table->flags_offset, 1));
	return true;
}
