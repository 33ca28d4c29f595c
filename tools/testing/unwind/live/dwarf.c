// SPDX-License-Identifier: GPL-2.0
/*
 * Put perf's off-line unwinder to the same test: write the samples out as
 * "perf record --call-graph dwarf" would have, and read back what "perf script"
 * makes of them. Only for little-endian targets, whose dumps need no swapping.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "sample.h"

#define RECORD_HEADER_ATTR	64
#define RECORD_HEADER_FEATURE	80
#define FEATURE_E_MACHINE	33
#define MAX_NAME		512
#define MAX_LINE		65536

static void put_word(FILE *file, uint64_t value)
{
	fwrite(&value, sizeof(value), 1, file);
}

static void put_header(FILE *file, unsigned int type, size_t body_size)
{
	struct perf_event_header header = {
		type, PERF_RECORD_MISC_USER, sizeof(header) + body_size
	};

	fwrite(&header, sizeof(header), 1, file);
}

/* In pipe mode, where the event is described by a record. */
static void put_preamble(FILE *file, const struct recording *recording)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
			       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
			       PERF_SAMPLE_DATA_SRC,
		.sample_regs_user = recording->header.regs_mask,
		.sample_stack_user = recording->dump_bytes,
		.exclude_callchain_user = 1,
	};

	fputs("PERFILE2", file);
	put_word(file, 2 * sizeof(uint64_t));
	put_header(file, RECORD_HEADER_ATTR, sizeof(attr));
	fwrite(&attr, sizeof(attr), 1, file);
}

static void put_machine(FILE *file, const GElf_Ehdr *elf)
{
	put_header(file, RECORD_HEADER_FEATURE, 2 * sizeof(uint64_t));
	put_word(file, FEATURE_E_MACHINE);
	put_word(file, (uint64_t)elf->e_flags << 32 | elf->e_machine);
}

static uint64_t ids(uint32_t pid)
{
	return (uint64_t)pid << 32 | pid;
}

static void put_mapping(FILE *file, const struct mapping *mapping)
{
	char name[MAX_NAME] = {};

	/* perf would take "[vdso]" for the host's. */
	snprintf(name, sizeof(name), "%s",
		 strcmp(mapping->name, "[vdso]") ? mapping->name : "/vdso");
	put_header(file, PERF_RECORD_MMAP, 4 * sizeof(uint64_t) + sizeof(name));
	put_word(file, ids(mapping->pid));
	put_word(file, mapping->start);
	put_word(file, mapping->size);
	put_word(file, mapping->offset);
	fwrite(name, sizeof(name), 1, file);
}

static void put_mappings(FILE *file, struct process *process)
{
	if (!process || !process->changed)
		return;
	for (size_t i = 0; i < process->nr_mappings; i++)
		put_mapping(file, &process->mappings[i]);
	process->changed = false;
}

size_t dwarf_sample_bytes(const struct recording *recording)
{
	/* The header, six words up to the chain, the ABI, two sizes, the data source. */
	return (11 + __builtin_popcountll(recording->header.regs_mask)) * sizeof(uint64_t) +
	       recording->dump_bytes;
}

static void put_sample(FILE *file, const struct recording *recording, const struct sample *sample)
{
	const struct memory *stack = &sample->memory[0];
	size_t valid = stack->size < recording->dump_bytes ? stack->size : recording->dump_bytes;
	uint8_t dump[LIVE_DUMP_BYTES] = {};

	put_header(file, PERF_RECORD_SAMPLE, dwarf_sample_bytes(recording) - sizeof(uint64_t));
	put_word(file, sample->frame.regs[LIVE_PC]);
	put_word(file, ids(sample->pid));
	put_word(file, 0);	/* time */
	put_word(file, 0);	/* address */
	put_word(file, 1);	/* period */
	put_word(file, 0);	/* entries in the chain */
	put_word(file, sample->abi);
	for (int bit = 0; bit < 64; bit++)
		if (recording->header.regs_mask >> bit & 1)
			put_word(file, sample->perf_regs[bit]);
	put_word(file, recording->dump_bytes);
	fwrite(memcpy(dump, stack->bytes, valid), recording->dump_bytes, 1, file);
	put_word(file, valid);
	put_word(file, 0);	/* data source */
}

void dwarf_write(struct recording *recording, const char *path)
{
	FILE *file = fopen(path, "we");
	static struct sample sample;
	bool has_machine = false;

	if (!file)
		err(2, "%s", path);
	if (recording->big_endian || recording->vmlinux)
		errx(2, "%s: not of little-endian user chains", recording->path);
	put_preamble(file, recording);
	while (recording_next(recording, &sample)) {
		/* The first samples are in the exec, before any file is mapped. */
		if (!recording->first_image)
			continue;
		if (!has_machine)
			put_machine(file, &recording->first_image->header);
		has_machine = true;
		put_mappings(file, mapping_process(recording, sample.pid));
		put_sample(file, recording, &sample);
	}
	if (ferror(file) || fclose(file))
		err(2, "%s", path);
}

/* A line with the pid, a line for each frame, an empty line. */
void dwarf_read_chain(const struct recording *recording, FILE *script, struct sample *sample)
{
	struct chain *chain = &sample->chain;
	static char line[MAX_LINE];

	chain->nr = 0;
	sample->room = PERF_MAX_STACK_DEPTH;
	if (!recording->first_image)
		return;
	if (!fgets(line, sizeof(line), script) || strtoul(line, NULL, 10) != sample->pid)
		errx(2, "the output of perf script does not match %s", recording->path);
	while (fgets(line, sizeof(line), script) && *line != '\n') {
		uint64_t pc = strtoull(line, NULL, 16);

		/* perf marks a cut with -1, and takes one off a return address. */
		if (pc != UINT64_MAX && chain->nr < MAX_CHAIN) {
			chain->pcs[chain->nr] = pc + (chain->nr > 0);
			chain->nr++;
		}
	}
}
