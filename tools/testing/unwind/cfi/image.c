// SPDX-License-Identifier: GPL-2.0
/* Opening an ELF file, its debug file and its symbols. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "image.h"

/* Make room for element @count of an array that only ever grows by one. */
void *grow(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	array = reallocarray(array, count ? 2 * count : 1, size);
	if (!array)
		err(2, "out of memory");
	return array;
}

static const char *open_elf(const char *path, Elf **elf, GElf_Ehdr *header)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	GElf_Ehdr borrowed;
	size_t size;

	if (fd < 0)
		return strerror(errno);
	elf_version(EV_CURRENT);
	*elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (*elf)
		elf_cntl(*elf, ELF_C_FDREAD);
	close(fd);
	if (!*elf || !gelf_getehdr(*elf, header) || !elf_rawfile(*elf, &size))
		return "not an ELF file";
	if (header->e_shoff > size ||
	    (size_t)header->e_shnum * header->e_shentsize > size - header->e_shoff)
		return "truncated: the section table lies past the end of the file";

	/*
	 * Before 0.192, libdw refuses MIPS frame tables for want of the ABI's
	 * initial row. That of RISC-V does no harm to any register we read.
	 */
	if (header->e_machine == EM_MIPS) {
		borrowed = *header;
		borrowed.e_machine = EM_RISCV;
		gelf_update_ehdr(*elf, &borrowed);
	}
	return NULL;
}

static Elf *open_debug_file(Elf *elf, const char *const *roots)
{
	char path[PATH_MAX], hex[128];
	const uint8_t *id;
	GElf_Ehdr header;
	ssize_t len;
	Elf *debug;

	len = dwelf_elf_gnu_build_id(elf, (const void **)&id);
	if (len < 2 || (size_t)len * 2 >= sizeof(hex))
		return NULL;
	for (ssize_t i = 0; i < len; i++)
		sprintf(hex + 2 * i, "%02x", id[i]);
	for (; *roots; roots++) {
		snprintf(path, sizeof(path), "%s/usr/lib/debug/.build-id/%.2s/%s.debug",
			 *roots, hex, hex + 2);
		if (!open_elf(path, &debug, &header))
			return debug;
	}
	return NULL;
}

static const char *read_segments(struct image *image)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !segment.p_filesz)
			continue;
		if (segment.p_offset > image->size ||
		    segment.p_filesz > image->size - segment.p_offset)
			return "truncated: a segment lies past the end of the file";
		image->segments = grow(image->segments, image->nr_segments, sizeof(segment));
		image->segments[image->nr_segments++] = segment;
	}
	return image->nr_segments ? NULL : "not a program, library or kernel: nothing to load";
}

static uint64_t code_address(const struct image *image, const GElf_Sym *sym)
{
	uint64_t entry;

	if (image_has_mode_bit(image))
		return sym->st_value & ~1ULL;
	/* In the first 64-bit powerpc ABI, a function's symbol is its descriptor. */
	if (image->header.e_machine == EM_PPC64 && (image->header.e_flags & EF_PPC64_ABI) == 1 &&
	    GELF_ST_TYPE(sym->st_info) == STT_FUNC &&
	    image_read(image, sym->st_value, &entry, sizeof(entry)) == sizeof(entry) &&
	    be64toh(entry) < sym->st_value)
		return be64toh(entry);
	return sym->st_value;
}

static void read_symbols(struct image *image, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym sym;

	while (elf && (section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &sym); i++) {
			const char *name = elf_strptr(elf, header.sh_link, sym.st_name);
			int type = GELF_ST_TYPE(sym.st_info);

			if (!name || !*name || *name == '$' || sym.st_shndx == SHN_UNDEF ||
			    sym.st_shndx == SHN_ABS || (type != STT_FUNC && type != STT_NOTYPE))
				continue;
			image->symbols = grow(image->symbols, image->nr_symbols,
					      sizeof(*image->symbols));
			image->symbols[image->nr_symbols++] = (struct symbol){
				code_address(image, &sym), sym.st_size, name
			};
		}
	}
}

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->addr != b->addr)
		return a->addr < b->addr ? -1 : 1;
	return (a->size > b->size) - (a->size < b->size);
}

const char *image_open(struct image *image, const char *path, const char *const *roots)
{
	const char *problem;

	*image = (struct image){ .path = path };
	problem = open_elf(path, &image->elf, &image->header);
	if (problem)
		return problem;
	image->bytes = (const uint8_t *)elf_rawfile(image->elf, &image->size);
	problem = read_segments(image);
	if (problem)
		return problem;

	image->debug = open_debug_file(image->elf, roots);
	image->eh_frame = dwarf_getcfi_elf(image->elf);
	image->dwarf = dwarf_begin_elf(image->debug ?: image->elf, DWARF_C_READ, NULL);
	image->debug_frame = dwarf_getcfi(image->dwarf);

	read_symbols(image, image->elf);
	read_symbols(image, image->debug);
	if (image->symbols)
		qsort(image->symbols, image->nr_symbols, sizeof(*image->symbols), by_address);
	return NULL;
}

size_t image_read(const struct image *image, uint64_t addr, void *buf, size_t len)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const GElf_Phdr *segment = &image->segments[i];
		uint64_t offset = addr - segment->p_vaddr;

		if (offset >= segment->p_filesz)
			continue;
		if (len > segment->p_filesz - offset)
			len = segment->p_filesz - offset;
		memcpy(buf, image->bytes + segment->p_offset + offset, len);
		return len;
	}
	return 0;
}

uint64_t image_number(const struct image *image, uint64_t addr, size_t size)
{
	uint8_t bytes[sizeof(uint64_t)] = {};
	uint64_t value = 0;

	image_read(image, addr, bytes, size);
	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[image_is_big_endian(image) ? i : size - 1 - i];
	return value;
}

bool image_is_code(const struct image *image, uint64_t addr)
{
	for (size_t i = 0; i < image->nr_segments; i++)
		if (addr - image->segments[i].p_vaddr < image->segments[i].p_filesz)
			return image->segments[i].p_flags & PF_X;
	return false;
}

bool image_address(const struct image *image, uint64_t file_offset, uint64_t *addr)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const GElf_Phdr *segment = &image->segments[i];

		if (file_offset - segment->p_offset < segment->p_filesz) {
			*addr = file_offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

/* The nearest symbol at or before @addr, which need not reach that far. */
const struct symbol *image_symbol(const struct image *image, uint64_t addr)
{
	size_t low = 0, high = image->nr_symbols;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (image->symbols[middle].addr <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &image->symbols[low - 1] : NULL;
}

void image_print_address(const struct image *image, uint64_t addr)
{
	const struct symbol *symbol = image_symbol(image, addr);

	printf("%" PRIx64, addr);
	if (symbol && (!symbol->size || addr - symbol->addr <= symbol->size))
		printf(" %s+%#" PRIx64, symbol->name, addr - symbol->addr);
}

bool image_is_compiled(const struct image *image, uint64_t addr)
{
	Dwarf_Die unit;

	return dwarf_addrdie(image->dwarf, addr, &unit) &&
	       dwarf_srclang(&unit) != DW_LANG_Mips_Assembler;
}

/* These tools keep what they load until they exit. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}
