// SPDX-License-Identifier: GPL-2.0
/* Compare each chain of a recording, frame for frame, with the true one. */
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sample.h"

#define MAX_ROOTS	16
/* Of "perf record -g": the header, ip, ids, time, period and the chain's length. */
#define SAMPLE_BYTES	48

static const char usage[] =
	"usage: live-judge [-l] [-j JUDGE] [-r ROOT]... [-v VDSO] [-m FRAMES]\n"
	"                  [-k VMLINUX | -w DATA | -s SCRIPT] RECORDING\n"
	"  RECORDING may be a pipe, or - for the standard input\n"
	"  -j  the judge: cfi\n"
	"  -v  the copy of the vDSO; RECORDING.vdso by default\n"
	"  -m  the limit on a chain's frames when it was recorded; 127 by default\n"
	"  -r  look for the sampled files and their debug files here, in order\n"
	"  -k  judge kernel chains\n"
	"  -w  only write the samples as --call-graph dwarf would have\n"
	"  -s  judge what \"perf script -F pid,ip\" made of those\n"
	"  -l  list where each chain that is not exact leaves the truth\n";

enum class { EXACT, CUT, WRONG, NO_TRUTH, NR_CLASSES };

static const char *const class_names[] = { "exact", "cut", "wrong", "no-truth" };

static void print_frame(const struct recording *recording, const struct sample *sample,
			const char *label, const struct chain *chain, unsigned int index)
{
	const struct image *image;
	uint64_t addr;

	if (index >= chain->nr)
		return;
	printf(" %s ", label);
	image = mapping_resolve(recording, sample->pid, chain->pcs[index], &addr);
	if (image) {
		printf("%s:", basename(image->path));
		image_print_address(image, addr);
	} else {
		printf("unknown:%" PRIx64, chain->pcs[index]);
	}
}

static enum class compare(const struct recording *recording, const struct sample *sample,
			  bool list)
{
	const struct chain *chain = &sample->chain;
	static struct chain truth;
	bool has_truth = find_truth(recording, sample, &truth);
	unsigned int same = 0;
	enum class class;

	/* What lies beyond perf's limit is not asked of a chain, so it need not be known. */
	if (truth.nr > sample->room && chain->nr <= sample->room) {
		truth.nr = sample->room;
		has_truth = true;
	}
	while (same < chain->nr && same < truth.nr && chain->pcs[same] == truth.pcs[same])
		same++;
	class = !has_truth ? NO_TRUTH : same < chain->nr ? WRONG : same < truth.nr ? CUT : EXACT;
	if (sample->in_exec)
		class = chain->nr > 1 ? WRONG : EXACT;
	if (!list || class == EXACT)
		return class;

	printf("%s", class_names[class]);
	if (class == NO_TRUTH) {
		print_frame(recording, sample, "at", &truth, truth.nr - 1);
		print_frame(recording, sample, "from", &truth, truth.nr - 2);
		if (!truth.nr)
			print_frame(recording, sample, "at", chain, 0);
	} else {
		print_frame(recording, sample, same == 1 ? "after top" : "after", &truth, same - 1);
		if (class == WRONG) {
			print_frame(recording, sample, "got", chain, same);
			print_frame(recording, sample, "want", &truth, same);
		}
	}
	printf("\n");
	return class;
}

static void check_judge(const char *name)
{
	if (strcmp(name, "cfi"))
		errx(2, "%s: no such judge", name);
}

static unsigned int frame_limit(const char *text)
{
	char *end;
	unsigned long limit = strtoul(text, &end, 10);

	if (*end || !limit || limit >= MAX_CHAIN)
		errx(2, "-m %s: not a number from 1 to %d", text, MAX_CHAIN - 1);
	return limit;
}

int main(int argc, char **argv)
{
	size_t counts[NR_CLASSES] = {}, samples = 0, entries = 0, nr_roots = 0;
	static const char *roots[MAX_ROOTS + 1];
	struct recording recording = { .roots = roots, .max_frames = PERF_MAX_STACK_DEPTH };
	static struct sample sample;
	static struct image vmlinux;
	const char *problem, *data = NULL;
	FILE *script = NULL;
	bool list = false;
	int option;

	while ((option = getopt(argc, argv, "lj:r:v:m:k:w:s:")) != -1) {
		if (option == 'l') {
			list = true;
		} else if (option == 'j') {
			check_judge(optarg);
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

	recording.path = argv[optind];
	if (!recording.vdso && asprintf((char **)&recording.vdso, "%s.vdso", recording.path) < 0)
		err(2, "out of memory");
	recording_open(&recording);
	if (data) {
		dwarf_write(&recording, data);
		return 0;
	}
	while (recording_next(&recording, &sample)) {
		if (script)
			dwarf_read_chain(&recording, script, &sample);
		counts[compare(&recording, &sample, list)]++;
		entries += sample.nr_entries;
		samples++;
	}
	if (!samples)
		errx(2, "%s: no samples", recording.path);

	printf("total");
	for (int class = 0; class < NR_CLASSES; class++)
		printf(" %s=%zu", class_names[class], counts[class]);
	printf(" bytes=%zu\n", script ? dwarf_sample_bytes(&recording) :
				SAMPLE_BYTES + entries * sizeof(uint64_t) / samples);
	return 0;
}
