// SPDX-License-Identifier: GPL-2.0
/* Compare each chain of a recording, frame for frame, with the true one. */
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "go_table.h"
#include "truth.h"

#define MAX_ROOTS	16
/* Of "perf record -g": the header, ip, ids, time, period and the chain's length. */
#define SAMPLE_BYTES	48

static const char usage[] =
	"usage: live-judge [-l] [-p] [-j JUDGE] [-r ROOT]... [-v VDSO] [-m FRAMES]\n"
	"                  [-k VMLINUX | -w DATA | -s SCRIPT] [-d BYTES] RECORDING\n"
	"  RECORDING may be a pipe, or - for the standard input\n"
	"  -j  cfi (the default), go, records or calls\n"
	"  -v  the copy of the vDSO; RECORDING.vdso by default\n"
	"  -m  the limit on a chain's frames when it was recorded; 127 by default\n"
	"  -r  look for the sampled files and their debug files here, in order\n"
	"  -p  the chains were replayed, and so had no stack but the sample's\n"
	"  -k  judge kernel chains\n"
	"  -w  only write the samples as --call-graph dwarf would have\n"
	"  -d  with so many bytes of stack; 8192 by default\n"
	"  -s  judge what \"perf script -F pid,ip\" made of those\n"
	"  -l  list where each chain that is not exact leaves the truth\n";

static const char *const judge_names[] = { "cfi", "go", "records", "calls" };
static const char *const class_names[] = { "exact", "cut", "wrong", "no-truth" };

static void print_frame(const struct recording *recording, const struct sample *sample,
			const char *label, const struct chain *chain, unsigned int index)
{
	struct go_function function;
	const struct image *image;
	uint64_t addr;

	if (index >= chain->nr)
		return;
	printf(" %s ", label);
	image = mapping_resolve(recording, sample->pid, chain->pcs[index], &addr);
	if (!image) {
		printf("%s:%" PRIx64, mapping_find(recording, sample->pid, chain->pcs[index]) ?
				      "no-file" : "unknown", chain->pcs[index]);
		return;
	}
	printf("%s:", basename(image->path));
	if (go_function_at(image, addr, &function))
		printf("%" PRIx64 " %s+%#" PRIx64, addr, function.name, addr - function.start);
	else
		image_print_address(image, addr);
}

static void print_fault(const struct recording *recording, const struct sample *sample,
			const struct verdict *verdict, const struct chain *truth)
{
	const struct chain *chain = &sample->chain;
	unsigned int good = verdict->good;

	printf("%s", class_names[verdict->class]);
	if (verdict->class != NO_TRUTH) {
		print_frame(recording, sample, good == 1 ? "after top" : "after", chain, good - 1);
	} else if (verdict->by_calls || !truth->nr) {
		print_frame(recording, sample, "at", chain, good);
		print_frame(recording, sample, "from", chain, good - 1);
	} else {
		print_frame(recording, sample, "at", truth, truth->nr - 1);
		print_frame(recording, sample, "from", truth, truth->nr - 2);
	}
	if (verdict->class == WRONG) {
		print_frame(recording, sample, "got", chain, good);
		print_frame(recording, sample, "want", truth, good);
	}
	printf("\n");
}

static enum judge judge_named(const char *name)
{
	for (enum judge judge = 0; judge < NR_JUDGES; judge++)
		if (!strcmp(name, judge_names[judge]))
			return judge;
	errx(2, "%s: no such judge; there are cfi, go, records and calls", name);
}

static unsigned int frame_limit(const char *text)
{
	char *end;
	unsigned long limit = strtoul(text, &end, 10);

	if (*end || !limit || limit >= MAX_CHAIN)
		errx(2, "-m %s: not a number from 1 to %d", text, MAX_CHAIN - 1);
	return limit;
}

static unsigned int dump_size(const char *text)
{
	char *end;
	unsigned long size = strtoul(text, &end, 10);

	if (*end || !size || size % 8 || size > LIVE_DUMP_BYTES)
		errx(2, "-d %s: not a multiple of 8 up to %d", text, LIVE_DUMP_BYTES);
	return size;
}

int main(int argc, char **argv)
{
	size_t counts[NR_CLASSES] = {}, samples = 0, entries = 0, nr_roots = 0;
	size_t by_calls = 0, in_exec = 0;
	static const char *roots[MAX_ROOTS + 1];
	struct recording recording = {
		.roots = roots, .max_frames = PERF_MAX_STACK_DEPTH, .dump_bytes = 8192
	};
	static struct sample sample;
	static struct image vmlinux;
	static struct truth truth;
	enum judge judge = JUDGE_CFI;
	const char *problem, *data = NULL;
	FILE *script = NULL;
	bool list = false, replayed = false;
	int option;

	while ((option = getopt(argc, argv, "lpj:r:v:m:k:w:d:s:")) != -1) {
		if (option == 'l') {
			list = true;
		} else if (option == 'p') {
			replayed = true;
		} else if (option == 'j') {
			judge = judge_named(optarg);
		} else if (option == 'r' && nr_roots < MAX_ROOTS) {
			roots[nr_roots++] = optarg;
		} else if (option == 'v') {
			recording.vdso = optarg;
		} else if (option == 'm') {
			recording.max_frames = frame_limit(optarg);
		} else if (option == 'k') {
			problem = image_open(&vmlinux, optarg, roots);
			if (problem)
				errx(2, "%s: %s", optarg, problem);
			recording.vmlinux = &vmlinux;
		} else if (option == 'w') {
			data = optarg;
		} else if (option == 'd') {
			recording.dump_bytes = dump_size(optarg);
		} else if (option == 's') {
			script = fopen(optarg, "re");
			if (!script)
				err(2, "%s", optarg);
		} else {
			errx(2, "%s", usage);
		}
	}
	if (optind != argc - 1)
		errx(2, "%s", usage);

	if (recording.vmlinux && judge != JUDGE_CFI)
		errx(2, "only cfi can judge kernel chains");

	recording.path = argv[optind];
	if (!recording.vdso && asprintf((char **)&recording.vdso, "%s.vdso", recording.path) < 0)
		err(2, "out of memory");
	recording_open(&recording);
	if (data) {
		dwarf_write(&recording, data);
		return 0;
	}
	while (recording_next(&recording, &sample)) {
		struct verdict verdict;

		if (script)
			dwarf_read_chain(&recording, script, &sample);
		verdict = judge_sample(&recording, &sample, judge, &truth);
		/* Both stop where the recording does, so what a kernel finds is not known. */
		if (replayed && verdict.class == CUT && truth.ending == ENDS_OUT_OF_SIGHT &&
		    verdict.good >= truth.chain.nr)
			verdict.class = NO_TRUTH;
		if (list && verdict.class != EXACT)
			print_fault(&recording, &sample, &verdict, &truth.chain);
		counts[verdict.class]++;
		by_calls += verdict.by_calls && verdict.class != NO_TRUTH;
		in_exec += sample.in_exec;
		entries += sample.nr_entries;
		samples++;
	}
	if (!samples)
		errx(2, "%s: no samples", recording.path);
	counts[NO_TRUTH] += recording.nr_without_dump;

	printf("judge %s by-calls=%zu in-exec=%zu\n", judge_names[judge], by_calls, in_exec);
	printf("total");
	for (int class = 0; class < NR_CLASSES; class++)
		printf(" %s=%zu", class_names[class], counts[class]);
	printf(" bytes=%zu\n", script ? dwarf_sample_bytes(&recording) :
				SAMPLE_BYTES + entries * sizeof(uint64_t) / samples);
	return 0;
}
