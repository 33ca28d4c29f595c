/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file with what the compiler says about its frames. Nothing here knows
 * of the unwinder that is being judged.
 */
#ifndef _CFI_IMAGE_H
#define _CFI_IMAGE_H

#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

/* Registers go by their DWARF numbers, but for the return address column. */
#define CFI_RA		32
#define CFI_NR_REGS	33

#define MIPS_ASE_MICROMIPS	0x02000000	/* in e_flags */

struct symbol {
	uint64_t addr, size;
	const char *name;
};

struct image {
	const char *path;
	GElf_Ehdr header;
	Elf *elf, *debug;
	const uint8_t *bytes;
	size_t size;
	GElf_Phdr *segments;
	size_t nr_segments;
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame, *debug_frame;
	struct symbol *symbols;
	size_t nr_symbols;
};

enum place_kind {
	PLACE_UNKNOWN,	/* an expression that we do not evaluate */
	PLACE_REG,	/* in register @at */
	PLACE_SLOT,	/* in memory at CFA + @at */
};

struct place {
	enum place_kind kind;
	int64_t at;
};

/* One row of the frame table. The CFA is the sp of the caller. */
struct row {
	uint64_t start, end;
	bool cfa_known;
	bool cfa_indirect;	/* the CFA is loaded from @cfa_reg + @cfa_offset */
	bool ra_undefined;
	bool is_signal_frame;
	int ra_column;
	unsigned int cfa_reg;
	int64_t cfa_offset;
	struct place regs[CFI_NR_REGS];
};

/*
 * A detached debug file is looked for by build id under each of @roots, which
 * ends with NULL. Returns NULL, or what is wrong with the file.
 */
const char *image_open(struct image *image, const char *path, const char *const *roots);
size_t image_read(const struct image *image, uint64_t addr, void *buf, size_t len);
/* In the file's byte order. What is not in the file reads as 0. */
uint64_t image_number(const struct image *image, uint64_t addr, size_t size);
bool image_is_code(const struct image *image, uint64_t addr);
bool image_address(const struct image *image, uint64_t file_offset, uint64_t *addr);
const struct symbol *image_symbol(const struct image *image, uint64_t addr);
void image_print_address(const struct image *image, uint64_t addr);
/* Whether the debug information puts @addr in a C file. */
bool image_is_compiled(const struct image *image, uint64_t addr);

/* @link is the register that stands for the return address, or -1. */
bool image_row(const struct image *image, uint64_t addr, int link, struct row *row);
/* The same row as libdw has it, or NULL. The caller frees it. */
Dwarf_Frame *image_rules(const struct image *image, uint64_t addr);

static inline bool image_is_big_endian(const struct image *image)
{
	return image->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static inline bool image_is_64bit(const struct image *image)
{
	return image->header.e_ident[EI_CLASS] == ELFCLASS64;
}

/* The address of MIPS16, microMIPS or Thumb code is odd. */
static inline bool image_has_mode_bit(const struct image *image)
{
	return image->header.e_machine == EM_MIPS || image->header.e_machine == EM_ARM;
}

void *grow(void *array, size_t count, size_t size);

#endif /* _CFI_IMAGE_H */
