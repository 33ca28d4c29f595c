/* SPDX-License-Identifier: GPL-2.0 */
/* A recording as the judge sees it. */
#ifndef _LIVE_SAMPLE_H
#define _LIVE_SAMPLE_H

#include <stdio.h>

#include "../cfi/syntax.h"
#include "format.h"
#include "table.h"

#define MAX_CHAIN	2048
/* Added to a pid, it names what the process had mapped before its last exec. */
#define BEFORE_EXEC	0x80000000

struct chain {
	unsigned int nr;
	uint64_t pcs[MAX_CHAIN];
};

struct frame {
	uint64_t regs[LIVE_NR_REGS];
	uint64_t known;
	bool interrupted;	/* the pc is no return address */
};

struct memory {
	uint64_t addr, size;
	const uint8_t *bytes;
};

struct mapping {
	uint32_t pid;
	uint64_t start, size, offset;
	const struct image *image;	/* NULL if there is no such file */
	char *name;
};

struct process {
	struct mapping *mappings;	/* executable ones, in order and apart */
	size_t nr_mappings;
	bool changed;			/* for a reader to clear */
	bool after_exec;		/* and not yet sampled in the new program */
};

struct sample {
	uint32_t pid;
	uint64_t ip;
	unsigned int nr_entries;	/* of the whole chain, with markers */
	struct chain chain;		/* the part under test, without them */
	unsigned int room;		/* the most frames that perf allowed that part */
	bool in_kernel;
	bool in_exec;			/* the registers are of a program that is gone */
	struct frame frame;		/* of a user sample */
	uint64_t abi, perf_regs[64];	/* the same, as perf has it */
	struct tap_header tap;		/* of a kernel sample */
	struct memory memory[TAP_NR_SEGMENTS];
};

struct recording {
	const char *path;		/* or "-" */
	const char *vdso;		/* a copy of the sampled machine's */
	unsigned int max_frames;
	unsigned int dump_bytes;	/* of stack, for an off-line unwinder */
	const char *const *roots;
	const struct image *vmlinux;	/* or NULL, for user chains */
	FILE *file;
	bool big_endian;
	struct recording_header header;
	struct table processes;
	void *files;			/* a tree, by name */
	const struct image *first_image;
	uint64_t code_addr;		/* of the last LIVE_RECORD_CODE */
	uint8_t code[LIVE_CODE_BYTES];
	size_t nr_without_dump;
};

void recording_open(struct recording *recording);
bool recording_next(struct recording *recording, struct sample *sample);
uint64_t recording_number(const struct recording *recording, const uint8_t *bytes, size_t size);

void mapping_add(struct recording *recording, struct mapping mapping);
void mapping_fork(struct recording *recording, uint32_t parent, uint32_t child);
void mapping_exec(struct recording *recording, uint32_t pid);
struct process *mapping_process(const struct recording *recording, uint32_t pid);
/* The result lasts until the next record is read. */
const struct mapping *mapping_find(const struct recording *recording, uint32_t pid, uint64_t pc);
/* The file that holds @pc, and in @addr the address that it has there. */
const struct image *mapping_resolve(const struct recording *recording, uint32_t pid,
				    uint64_t pc, uint64_t *addr);
/* A file that tells the process's ABI, or NULL. */
const struct image *mapping_typical_image(const struct recording *recording, uint32_t pid);

void dwarf_write(struct recording *recording, const char *path);
void dwarf_read_chain(const struct recording *recording, FILE *script, struct sample *sample);
size_t dwarf_sample_bytes(const struct recording *recording);

#endif /* _LIVE_SAMPLE_H */
