// SPDX-License-Identifier: GPL-2.0
/* Reading what the recorder wrote. */
#include <endian.h>
#include <err.h>
#include <linux/perf_event.h>
#include <string.h>

#include "sample.h"

#define MAX_RECORD	65536
#define READ_AHEAD	65536

uint64_t recording_number(const struct recording *recording, const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	if (size == sizeof(value)) {
		memcpy(&value, bytes, sizeof(value));
		return recording->big_endian ? be64toh(value) : le64toh(value);
	}
	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[recording->big_endian ? i : size - 1 - i];
	return value;
}

static void get_bytes(struct recording *recording, void *buf, size_t size)
{
	if (size > MAX_RECORD || fread_unlocked(buf, 1, size, recording->file) != size)
		errx(2, "%s: truncated or damaged", recording->path);
}

static uint64_t get(struct recording *recording, size_t size)
{
	uint8_t bytes[8];

	get_bytes(recording, bytes, size);
	return recording_number(recording, bytes, size);
}

static bool get_flag(struct recording *recording)
{
	int byte = getc_unlocked(recording->file);

	if (byte == EOF)
		errx(2, "%s: truncated or damaged", recording->path);
	return byte;
}

/* For a structure that is made of u64s. */
static void get_words(struct recording *recording, void *buf, size_t size)
{
	for (size_t i = 0; i < size / 8; i++)
		((__u64 *)buf)[i] = get(recording, 8);
}

void recording_open(struct recording *recording)
{
	uint64_t magic = 0;

	recording->file = strcmp(recording->path, "-") ? fopen(recording->path, "re") : stdin;
	if (!recording->file)
		err(2, "%s", recording->path);
	setvbuf(recording->file, zeroed(READ_AHEAD), _IOFBF, READ_AHEAD);
	if (fread(&magic, sizeof(magic), 1, recording->file) != 1 ||
	    (magic != RECORDING_MAGIC && magic != __builtin_bswap64(RECORDING_MAGIC)))
		errx(2, "%s: not a recording", recording->path);
	recording->big_endian = magic != RECORDING_MAGIC;
	recording->header.magic = RECORDING_MAGIC;
	get_words(recording, (char *)&recording->header + sizeof(magic),
		  sizeof(recording->header) - sizeof(magic));
	if (!recording->header.regs_mask != !!recording->vmlinux)
		errx(2, "%s: kernel chains need a vmlinux, and user chains take none",
		     recording->path);
	if (recording->header.sp_index >= LIVE_NR_REGS)
		errx(2, "%s: truncated or damaged", recording->path);
}

static void get_chain(struct recording *recording, struct sample *sample)
{
	uint64_t wanted = recording->vmlinux ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	unsigned int others = 0;
	uint64_t context = 0;

	sample->nr_entries = get(recording, 8);
	sample->chain.nr = 0;
	for (unsigned int i = 0; i < sample->nr_entries; i++) {
		uint64_t entry = get(recording, 8);

		if (entry >= PERF_CONTEXT_MAX)
			context = entry;
		else if (context != wanted)
			others++;
		else if (sample->chain.nr < MAX_CHAIN)
			sample->chain.pcs[sample->chain.nr++] = entry;
	}
	/* The kernel's frames and the user's share the limit. */
	sample->room = others < recording->max_frames ? recording->max_frames - others : 0;
}

static void get_user_state(struct recording *recording, struct sample *sample)
{
	static uint8_t last[DELTA_WINDOW], dump[MAX_RECORD];
	const struct recording_header *header = &recording->header;
	struct frame *frame = &sample->frame;
	uint64_t sp, size;

	sample->abi = get(recording, 8);
	for (int bit = 0; bit < 64; bit++)
		if (header->regs_mask >> bit & 1)
			sample->perf_regs[bit] = get(recording, 8);
	*frame = (struct frame){ .interrupted = true };
	for (int reg = 0; reg < LIVE_NR_REGS; reg++) {
		if (header->perf_reg[reg] >= 64)
			continue;
		frame->regs[reg] = sample->perf_regs[header->perf_reg[reg]];
		frame->known |= 1ULL << reg;
	}

	sp = frame->regs[header->sp_index];
	size = get(recording, 8);
	if (size > sizeof(dump))
		errx(2, "%s: truncated or damaged", recording->path);
	for (uint64_t at = 0, len; at < size; at += len) {
		uint8_t *block = last + (sp + at) % DELTA_WINDOW;

		len = delta_block_size(sp + at, sp + size);
		if (get_flag(recording))
			get_bytes(recording, block, len);
		memcpy(dump + at, block, len);
	}
	sample->memory[0] = (struct memory){ sp, size, dump };
}

static bool is_execve(const struct recording *recording, uint32_t pid, uint64_t pc)
{
	uint64_t addr;
	const struct image *image = mapping_resolve(recording, pid, pc, &addr);
	const struct symbol *symbol = image ? image_symbol(image, addr) : NULL;

	return symbol && addr - symbol->addr < symbol->size && strstr(symbol->name, "execve");
}

/*
 * The recorder's own files are never reported. Its pc may lie in the command's
 * program, where nothing runs until the dynamic loader has.
 */
static bool was_execve(const struct recording *recording, uint32_t pid, uint64_t pc)
{
	if (mapping_process(recording, pid | BEFORE_EXEC)->nr_mappings)
		return is_execve(recording, pid | BEFORE_EXEC, pc);
	return recording->first_image &&
	       mapping_find(recording, pid, pc)->image == recording->first_image;
}

/*
 * execve() drops the old memory some time before perf reports it, and keeps the old
 * pc until the new files are mapped, perhaps over it. The stack is gone throughout.
 */
static bool is_in_exec(const struct recording *recording, const struct sample *sample)
{
	struct process *process = mapping_process(recording, sample->pid);
	bool lost_stack = sample->in_kernel && !sample->memory[0].size;
	uint64_t pc = sample->frame.regs[LIVE_PC];

	if (!process)
		return false;
	if (!mapping_find(recording, sample->pid, pc))
		return sample->in_kernel && process->after_exec;
	if (process->after_exec && lost_stack && was_execve(recording, sample->pid, pc))
		return true;
	process->after_exec = false;
	return lost_stack && is_execve(recording, sample->pid, pc);
}

static void get_kernel_state(struct recording *recording, struct sample *sample)
{
	static uint8_t bytes[MAX_RECORD];
	size_t size = get(recording, 4) - sizeof(sample->tap), at = 0;

	get_words(recording, &sample->tap, sizeof(sample->tap));
	get_bytes(recording, bytes, size);
	for (int i = 0; i < TAP_NR_SEGMENTS; i++) {
		sample->memory[i] = (struct memory){
			sample->tap.segments[i].addr, sample->tap.segments[i].size, bytes + at
		};
		if (sample->memory[i].size > size - at)
			errx(2, "%s: truncated or damaged", recording->path);
		at += sample->memory[i].size;
	}
}

static void note_code(struct recording *recording, const uint8_t *body)
{
	recording->code_addr = recording_number(recording, body + 8, 8);
	memcpy(recording->code, body + sizeof(struct live_memory), sizeof(recording->code));
}

static void note_side_band(struct recording *recording, unsigned int type, unsigned int misc,
			   size_t size)
{
	static uint8_t body[MAX_RECORD + 1];
	uint32_t pid;

	get_bytes(recording, body, size);
	body[size] = '\0';
	pid = recording_number(recording, body, 4);
	if (type == PERF_RECORD_FORK)
		mapping_fork(recording, recording_number(recording, body + 4, 4), pid);
	else if (type == PERF_RECORD_COMM && (misc & PERF_RECORD_MISC_COMM_EXEC))
		mapping_exec(recording, pid);
	else if (type == LIVE_RECORD_CODE)
		note_code(recording, body);
	else if (type == LIVE_RECORD_NO_DUMP)
		recording->nr_without_dump++;
	else if (type == PERF_RECORD_MMAP && size > 32)
		mapping_add(recording, (struct mapping){
			.pid = pid,
			.start = recording_number(recording, body + 8, 8),
			.size = recording_number(recording, body + 16, 8),
			.offset = recording_number(recording, body + 24, 8),
			.name = (char *)body + 32,
		});
}

bool recording_next(struct recording *recording, struct sample *sample)
{
	while (ungetc(getc(recording->file), recording->file) != EOF) {
		unsigned int type = get(recording, 4);
		unsigned int misc = get(recording, 2);
		size_t size = get(recording, 2) - sizeof(struct perf_event_header);

		if (type != PERF_RECORD_SAMPLE) {
			note_side_band(recording, type, misc, size);
			continue;
		}
		sample->in_kernel =
			(misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
		sample->ip = get(recording, 8);
		sample->pid = get(recording, 4);
		get(recording, 4);
		get_chain(recording, sample);
		if (recording->vmlinux)
			get_kernel_state(recording, sample);
		else
			get_user_state(recording, sample);
		sample->in_exec = !recording->vmlinux && is_in_exec(recording, sample);
		return true;
	}
	return false;
}
