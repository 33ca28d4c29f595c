/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's reads of a sampled process's memory. The process may be gone by now. */
#ifndef _LIVE_PROCESS_H
#define _LIVE_PROCESS_H

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "format.h"

#define MEMORY_CHUNK	32768
#define Elf_Ehdr	ElfW(Ehdr)
#define Elf_Shdr	ElfW(Shdr)

typedef void memory_sink(pid_t pid, uint64_t addr, const void *data, size_t size);

struct process_maps {
	pid_t pid;
	FILE *maps;
	int memory;
	/* Of the current mapping. */
	unsigned long start, end, offset;
	char name[PATH_MAX];
};

static void maps_open(struct process_maps *process, pid_t pid)
{
	process->pid = pid;
	snprintf(process->name, sizeof(process->name), "/proc/%d/mem", pid);
	process->memory = open(process->name, O_RDONLY | O_CLOEXEC);
	snprintf(process->name, sizeof(process->name), "/proc/%d/maps", pid);
	process->maps = fopen(process->name, "re");
}

/* Go to the next mapping that has a name. After the last, this closes @process. */
static bool maps_next(struct process_maps *process)
{
	char line[PATH_MAX];

	while (process->maps && fgets(line, sizeof(line), process->maps))
		if (sscanf(line, "%lx-%lx %*s %lx %*s %*s %[^\n]", &process->start, &process->end,
			   &process->offset, process->name) == 4)
			return true;
	if (process->maps)
		fclose(process->maps);
	close(process->memory);
	return false;
}

/* A dump would stop at a page that a large frame has left untouched. */
static void process_populate_stack(pid_t pid)
{
	struct process_maps process;
	char byte;

	for (maps_open(&process, pid); maps_next(&process);) {
		if (strcmp(process.name, "[stack]"))
			continue;
		while (process.start < process.end &&
		       pread64(process.memory, &byte, 1, process.start) == 1)
			process.start += getpagesize();
	}
}

static void read_range(const struct process_maps *process, unsigned long addr, size_t size,
		       memory_sink *sink)
{
	static char chunk[MEMORY_CHUNK];

	for (size_t len; size; addr += len, size -= len) {
		len = size < sizeof(chunk) ? size : sizeof(chunk);
		if (pread64(process->memory, chunk, len, addr) != (ssize_t)len)
			return;
		sink(process->pid, addr, chunk, len);
	}
}

static inline void process_read_code(pid_t pid, unsigned long pc, memory_sink *sink)
{
	char code[LIVE_CODE_BYTES];
	struct iovec to = { code, sizeof(code) }, from = { (void *)pc, sizeof(code) };

	if (process_vm_readv(pid, &to, 1, &from, 1, 0) == sizeof(code))
		sink(pid, pc, code, sizeof(code));
}

static bool read_section(int file, const Elf_Ehdr *elf, unsigned int nr, Elf_Shdr *section)
{
	return nr < elf->e_shnum && pread(file, section, sizeof(*section),
					  elf->e_shoff + nr * sizeof(*section)) == sizeof(*section);
}

/* @file has its start at the current mapping. */
static void read_got(const struct process_maps *process, int file, memory_sink *sink)
{
	Elf_Shdr names, section;
	unsigned long bias;
	Elf_Ehdr elf;
	char name[4];

	if (read(file, &elf, sizeof(elf)) != sizeof(elf) || memcmp(elf.e_ident, ELFMAG, SELFMAG) ||
	    elf.e_shentsize != sizeof(section) || !read_section(file, &elf, elf.e_shstrndx, &names))
		return;
	bias = elf.e_type == ET_DYN ? process->start : 0;
	for (unsigned int nr = 0; read_section(file, &elf, nr, &section); nr++)
		if (section.sh_flags & SHF_WRITE &&
		    pread(file, name, sizeof(name), names.sh_offset + section.sh_name) > 0 &&
		    !memcmp(name, ".got", sizeof(name)))
			read_range(process, bias + section.sh_addr, section.sh_size, sink);
}

/* Give @sink the sections .got and .got.plt of each file that is mapped. */
static void process_read_gots(pid_t pid, memory_sink *sink)
{
	struct process_maps process;

	for (maps_open(&process, pid); maps_next(&process);) {
		int file;

		/* To open a device may have side effects. */
		if (process.offset || *process.name != '/' || !strncmp(process.name, "/dev/", 5))
			continue;
		file = open(process.name, O_RDONLY | O_CLOEXEC);
		if (file < 0)
			continue;
		read_got(&process, file, sink);
		close(file);
	}
}

#endif /* _LIVE_PROCESS_H */
