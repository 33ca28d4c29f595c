// SPDX-License-Identifier: GPL-2.0
/* Reading a recording, and writing it again with other chains. */
#include <endian.h>
#include <err.h>
#include <linux/perf_event.h>
#include <string.h>

#include "replay.h"

/* The header, the ip and the ids. */
#define BYTES_BEFORE_CHAIN	24

/* The record last read, as it was in the file. A dump grows by its flags. */
static u8 raw[2 * MAX_RECORD];
static size_t raw_size, chain_end;

static void __noreturn refuse(const struct stream *stream)
{
	errx(2, "%s: truncated or damaged", stream->path);
}

static const u8 *get_bytes(struct stream *stream, size_t size)
{
	u8 *bytes = raw + raw_size;

	if (size >= sizeof(raw) - raw_size || fread_unlocked(bytes, 1, size, stream->in) != size)
		refuse(stream);
	raw_size += size;
	return bytes;
}

static u64 number(const struct stream *stream, const u8 *bytes, size_t size)
{
	u64 value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[stream->big_endian ? i : size - 1 - i];
	return value;
}

static u64 get(struct stream *stream, size_t size)
{
	return number(stream, get_bytes(stream, size), size);
}

static void put(struct stream *stream, const void *bytes, size_t size)
{
	if (stream->out && fwrite_unlocked(bytes, 1, size, stream->out) != size)
		err(2, "cannot write the recording");
}

static void put_word(struct stream *stream, u64 value)
{
	value = stream->big_endian ? htobe64(value) : htole64(value);
	put(stream, &value, sizeof(value));
}

void stream_open(struct stream *stream)
{
	struct recording_header *header = &stream->header;

	stream->in = strcmp(stream->path, "-") ? fopen(stream->path, "re") : stdin;
	if (!stream->in)
		err(2, "%s", stream->path);
	raw_size = fread(raw, 1, sizeof(*header), stream->in);
	stream->big_endian = number(stream, raw, sizeof(u64)) != RECORDING_MAGIC;
	for (size_t at = 0; at < sizeof(*header); at += sizeof(u64))
		((u64 *)header)[at / sizeof(u64)] = number(stream, raw + at, sizeof(u64));

	if (header->magic != RECORDING_MAGIC)
		errx(2, "%s: not a recording", stream->path);
	if (raw_size < sizeof(*header) || header->sp_index >= LIVE_NR_REGS)
		refuse(stream);
	if (!header->regs_mask)
		errx(2, "%s: only user chains can be replayed", stream->path);
	put(stream, raw, raw_size);
}

static void get_dump(struct stream *stream, struct sample *sample)
{
	static u8 last[DELTA_WINDOW], dump[MAX_RECORD];
	u64 sp = sample->regs[stream->header.sp_index], size = get(stream, 8);

	if (size > sizeof(dump))
		refuse(stream);
	for (u64 at = 0, len; at < size; at += len) {
		u8 *block = last + (sp + at) % DELTA_WINDOW;

		len = delta_block_size(sp + at, sp + size);
		if (get(stream, 1))
			memcpy(block, get_bytes(stream, len), len);
		memcpy(dump + at, block, len);
	}
	sample->stack = (struct unwind_region){ sp, size, dump };
	sample->fills_dump = size >= LIVE_DUMP_BYTES;
}

static void get_sample(struct stream *stream, struct sample *sample)
{
	const struct recording_header *header = &stream->header;

	get(stream, 8);		/* ip */
	sample->pid = get(stream, 4);
	get(stream, 4);		/* tid */
	sample->chain.nr = get(stream, 8);
	if (sample->chain.nr > MAX_ENTRIES)
		refuse(stream);
	for (u64 i = 0; i < sample->chain.nr; i++)
		sample->chain.ip[i] = get(stream, 8);
	chain_end = raw_size;

	get(stream, 8);		/* ABI */
	for (int bit = 0; bit < 64; bit++)
		sample->perf_regs[bit] = header->regs_mask >> bit & 1 ? get(stream, 8) : 0;
	for (int reg = 0; reg < LIVE_NR_REGS; reg++)
		sample->regs[reg] = header->perf_reg[reg] < 64 ?
				    sample->perf_regs[header->perf_reg[reg]] : 0;
	get_dump(stream, sample);
}

/* The body of a record, which must have at least @least of its @size bytes. */
static const u8 *get_body(struct stream *stream, size_t size, size_t least)
{
	const u8 *body = get_bytes(stream, size);

	if (size < least)
		refuse(stream);
	raw[raw_size] = '\0';
	return body;
}

static void get_side_band(struct stream *stream, unsigned int type, unsigned int misc, size_t size)
{
	const u8 *body;

	if (type == PERF_RECORD_MMAP) {
		body = get_body(stream, size, 32);
		space_map(number(stream, body, 4), number(stream, body + 8, 8),
			  number(stream, body + 16, 8), number(stream, body + 24, 8),
			  (const char *)body + 32, misc & LIVE_MISC_MUTABLE);
	} else if (type == LIVE_RECORD_MEMORY) {
		body = get_body(stream, size, sizeof(struct live_memory));
		space_set_data(number(stream, body, 8), number(stream, body + 8, 8),
			       body + sizeof(struct live_memory),
			       size - sizeof(struct live_memory));
	} else if (type == PERF_RECORD_FORK) {
		body = get_body(stream, size, 8);
		space_fork(number(stream, body + 4, 4), number(stream, body, 4));
	} else if (type == PERF_RECORD_EXIT) {
		space_exit(number(stream, get_body(stream, size, 4), 4));
	} else if (type == PERF_RECORD_COMM && misc & PERF_RECORD_MISC_COMM_EXEC) {
		space_exec(number(stream, get_body(stream, size, 4), 4));
	} else {
		get_body(stream, size, 0);
	}
}

bool stream_next(struct stream *stream, struct sample *sample)
{
	while (ungetc(getc(stream->in), stream->in) != EOF) {
		unsigned int type, misc;
		size_t size;

		raw_size = 0;
		type = get(stream, 4);
		misc = get(stream, 2);
		size = get(stream, 2) - sizeof(struct perf_event_header);
		if (type == PERF_RECORD_SAMPLE) {
			sample->in_kernel =
				(misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
			get_sample(stream, sample);
			return true;
		}
		get_side_band(stream, type, misc, size);
		put(stream, raw, raw_size);
	}
	return false;
}

void stream_put_sample(struct stream *stream, const struct perf_callchain_entry *chain)
{
	put(stream, raw, BYTES_BEFORE_CHAIN);
	put_word(stream, chain->nr);
	for (u64 i = 0; i < chain->nr; i++)
		put_word(stream, chain->ip[i]);
	put(stream, raw + chain_end, raw_size - chain_end);
}
