// SPDX-License-Identifier: GPL-2.0
/* Make each user chain of a recording again, by the kernel's own code. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../engine.h"
#include "replay.h"

#define MAX_ROOTS	16
/* Leaves room for the markers. */
#define MAX_FRAMES	(MAX_ENTRIES - 8)

static const char usage[] =
	"usage: live-replay [-l | -o OUTPUT] [-r ROOT]... [-v VDSO] [-m FRAMES]\n"
	"                   [-b WORK] [-s] RECORDING\n"
	"  -o  write the recording with the replayed chains, for live-judge;\n"
	"      without it, count those that equal the recorded ones\n"
	"  -l  list the chains that differ\n"
	"  -r  look for the sampled files here, in order\n"
	"  -v  the copy of the vDSO; RECORDING.vdso by default\n"
	"  -m  the limit on a chain's frames; 127 by default\n"
	"  -b  the budget of a sample, in place of the kernel's\n"
	"  -s  print the work done and the size of the tables to the standard error\n"
	"RECORDING and OUTPUT may be - for the standard input and output.\n";

enum class { SAME, SHORTER, LONGER, OTHER, UNRECORDED, NR_CLASSES };

static const char *const class_names[] = { "same", "shorter", "longer", "other", "unrecorded" };

/* Whether the kernel's walk came to code, such as a JIT's, that the recording lacks. */
static bool lacks_code(const struct perf_callchain_entry *chain, u64 nr)
{
	u8 byte;

	for (u64 i = 0; i <= nr && i < chain->nr; i++)
		if (unwind_text_kind(&replay_memory, chain->ip[i]) == UNWIND_TEXT_MUTABLE &&
		    !unwind_read_block(&replay_memory, chain->ip[i], &byte, 1))
			return true;
	return false;
}

static void print_entry(const char *label, const struct perf_callchain_entry *chain, u64 index)
{
	if (index < chain->nr)
		printf(" %s %llx", label, (unsigned long long)chain->ip[index]);
}

static enum class compare(const struct sample *sample, const struct perf_callchain_entry *replayed,
			  bool had_stack, bool list)
{
	const struct perf_callchain_entry *recorded = &sample->chain;
	enum class class;
	u64 same = 0;

	while (same < recorded->nr && same < replayed->nr &&
	       recorded->ip[same] == replayed->ip[same])
		same++;
	if (same == recorded->nr && same == replayed->nr)
		return SAME;

	class = same == replayed->nr ? SHORTER : same == recorded->nr ? LONGER : OTHER;
	if (lacks_code(recorded, same) || (class == SHORTER && !had_stack))
		return UNRECORDED;
	if (list) {
		printf("%s%s", class_names[class], sample->in_kernel ? " in-kernel" : "");
		print_entry("after", recorded, same - 1);
		print_entry("replayed", replayed, same);
		print_entry("recorded", recorded, same);
		printf("\n");
	}
	return class;
}

static unsigned int parse_count(int option, const char *text, unsigned int most)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (*end || !value || value > most)
		errx(2, "-%c %s: not a number from 1 to %u", option, text, most);
	return value;
}

static void print_totals(size_t samples)
{
	const struct replay_totals *totals = &replay_totals;

	fprintf(stderr, "samples=%zu misses=%zu work=%zu out_of_budget=%zu ", samples,
		totals->misses, totals->work, totals->out_of_budget);
	fprintf(stderr, "learner_walks=%zu learner_work=%zu floods=%zu flood_work=%zu ",
		totals->learner_walks, totals->learner_work, totals->floods, totals->flood_work);
	fprintf(stderr, "table_bytes=%zu\n", unwind_store_bytes(&engine_store, false));
}

int main(int argc, char **argv)
{
	size_t counts[NR_CLASSES] = {}, samples = 0, nr_roots = 0;
	unsigned int max_frames = PERF_MAX_STACK_DEPTH;
	static struct perf_callchain_entry chain;
	static const char *roots[MAX_ROOTS + 1];
	char *vdso = NULL, *output = NULL;
	struct stream stream = {};
	static struct sample sample;
	bool list = false, totals = false;
	int option;

	while ((option = getopt(argc, argv, "lo:r:v:m:b:s")) != -1) {
		if (option == 'l')
			list = true;
		else if (option == 'o')
			output = optarg;
		else if (option == 'r' && nr_roots < MAX_ROOTS)
			roots[nr_roots++] = optarg;
		else if (option == 'v')
			vdso = optarg;
		else if (option == 'm')
			max_frames = parse_count(option, optarg, MAX_FRAMES);
		else if (option == 'b')
			replay_budget = parse_count(option, optarg, UNWIND_TASK_BUDGET);
		else if (option == 's')
			totals = true;
		else
			errx(2, "%s", usage);
	}
	if (optind != argc - 1 || (list && output))
		errx(2, "%s", usage);

	stream.path = argv[optind];
	if (!vdso && asprintf(&vdso, "%s.vdso", stream.path) < 0)
		err(2, "out of memory");
	file_search_in(roots, vdso);
	if (output) {
		/* It must be new, lest it be the recording itself. */
		stream.out = strcmp(output, "-") ? fopen(output, "wxe") : stdout;
		if (!stream.out)
			err(2, "%s", output);
	}

	for (stream_open(&stream); stream_next(&stream, &sample); samples++) {
		bool had_stack = replay_sample(&sample, stream.big_endian, max_frames, &chain);

		if (output)
			stream_put_sample(&stream, &chain);
		else
			counts[compare(&sample, &chain, had_stack, list)]++;
	}
	if (!samples)
		errx(2, "%s: no samples", stream.path);
	if (totals)
		print_totals(samples);
	if (output) {
		if (fclose(stream.out))
			err(2, "%s", output);
		return 0;
	}

	printf("total");
	for (int class = 0; class < NR_CLASSES; class++)
		printf(" %s=%zu", class_names[class], counts[class]);
	printf("\n");
	return 0;
}
