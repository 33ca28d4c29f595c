// SPDX-License-Identifier: GPL-2.0
/*
 * Run the kernel's decoder and follower over an ELF file, and compare each rule
 * with the compiler's call frame information.
 */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cached.h"
#include "follow.h"
#include "frame.h"
#include "instructions.h"
#include "verdict.h"

static const char usage[] =
	"usage: cfi-check [OPTION]... FILE\n"
	"  -n N        judge only every Nth instruction and return address\n"
	"  -c          also judge the rules that a sample at each caches for other code\n"
	"  -l CLASS    list the addresses that are wrong, gave-up or undecided\n"
	"  -x ADDRESS  explain one address: the path followed, the rule, the CFI\n"
	"  -i          compare lengths and branch targets with objdump's instead\n"
	"  -r ROOT     look for a detached debug file in ROOT/usr/lib/debug\n"
	"  -d OBJDUMP  the disassembler to use\n"
	"  -w PERCENT  exit with 1 if more than this is wrong (default 0.1)\n"
	"  -g PERCENT  exit with 1 if it gave up on more than this (default 100)\n";

static const char *const verdict_names[] = { "right", "undecided", "wrong", "gave-up" };
static const char *const kind_names[] = { "top frame", "return address", "cached" };

enum { KIND_TOP_FRAME, KIND_RETURN, KIND_CACHED, NR_KINDS };

struct tally {
	size_t seen, total, counts[NR_VERDICTS];
	unsigned int *decoded;
};

/* The worst rule that has been cached for an instruction. */
struct cached {
	uint64_t source;
	enum verdict verdict;
	struct unwind_rule rule;
};

static struct image image;
static struct judge judge;
static struct unwind_search search;
static struct unwind_walk walk;
/* Where a call pushes the return address: one for each line. Else NULL. */
static struct caller *callers;
/* With -c: one for each line. Else NULL. */
static struct cached *cached;
static struct tally tallies[NR_KINDS];
static unsigned int decoded, listed;
static unsigned long every = 1;
static bool explaining;

static void trace(void *context, unsigned long pc, const struct unwind_insn *insn)
{
	const struct line *line;

	decoded++;
	if (!explaining)
		return;
	line = listing_find(&judge.listing, pc) ?: listing_find(&judge.listing, pc - 1);
	printf("  %8lx  %s", pc, line ? line->text : "(not an instruction)");
	if (line && (line->flags & LINE_DELAYED))
		printf(" ; %s", line[1].text);
	printf("\n");
}

static void map_image(struct unwind_reader *reader, bool with_frame)
{
	struct unwind_region *regions;
	unsigned int nr = 0;

	regions = calloc(image.nr_segments + FRAME_NR_REGIONS, sizeof(*regions));
	if (!regions)
		err(2, "out of memory");
	for (size_t i = 0; i < image.nr_segments; i++) {
		const GElf_Phdr *segment = &image.segments[i];
		bool is_code = segment->p_flags & PF_X;

		/* A walk looks through the GOT, which no dynamic linker has filled in. */
		if (with_frame && !is_code)
			continue;
		regions[nr++] = (struct unwind_region){
			.start = segment->p_vaddr,
			.size = segment->p_filesz,
			.data = image.bytes + segment->p_offset,
			.kind = is_code ? UNWIND_TEXT_FIXED : UNWIND_TEXT_NONE,
		};
	}
	if (with_frame) {
		frame_map(&image, regions + nr);
		nr += FRAME_NR_REGIONS;
	}
	reader->regions = regions;
	reader->nr_regions = nr;
	reader->big_endian = image_is_big_endian(&image);
	reader->user = true;
}

static void attach_unwinder(const char *objdump)
{
	static const struct unwind_walk_ops no_ops;
	bool pushes = unwind_call_pushes(judge.abi->isa);

	map_image(&walk.reader, pushes);
	search.isa = judge.abi->isa;
	search.budget = UINT_MAX / 2;
	search.mapping.kind = UNWIND_TEXT_FIXED;
	search.trace = trace;
	unwind_text_init(&search.text, &walk.reader);
	walk.isa = search.isa;
	walk.ops = &no_ops;
	if (!pushes)
		return;

	callers = find_callers(&judge.listing, objdump, image.path);
	search.walk = &walk;
}

/* As for a walk with empty tables. With a link register, it has no live frame. */
static bool find_rule(const struct line *line, unsigned long pc, bool in_call,
		      struct unwind_rule *rule)
{
	unsigned long callee;

	decoded = 0;
	if (callers) {
		if (!line->row || !line->row->cfa_known)
			errx(2, "%s: no frame can be built from the CFI at %#lx", image.path, pc);
		frame_build(&walk, &judge, line, in_call, callers[line - judge.listing.lines]);
	}
	unwind_text_init(&search.text, search.text.reader);
	if (in_call && !search.isa->follows_call(search.isa, &search.text, pc, &callee))
		return false;
	return unwind_find_rule(&search, pc, !in_call, rule) == UNWIND_END_NONE;
}

static bool has_usable_row(const struct line *line)
{
	return line->row && line->row->cfa_known &&
	       !(line->row->ra_undefined && judge.abi->isa->ra == UNWIND_REG_NONE);
}

static void note_cached(uint64_t addr, const struct unwind_rule *rule)
{
	const struct line *line = listing_find(&judge.listing, addr);
	struct cached *worst;
	enum verdict verdict;

	if (!line || line->is_padding || (line->flags & (LINE_IGNORED | LINE_IN_SLOT)) ||
	    line->has_false_row || !has_usable_row(line))
		return;
	worst = &cached[line - judge.listing.lines];
	if (worst->source && unwind_same_rule(&worst->rule, rule))
		return;
	verdict = judge_rule(&judge, line, false, rule);
	if (!worst->source || verdict > worst->verdict)
		*worst = (struct cached){ walk.frame.pc, verdict, *rule };
}

static void tally_cached(void)
{
	struct tally *tally = &tallies[KIND_CACHED];

	for (size_t i = 0; i < judge.listing.nr; i++) {
		const struct line *line = &judge.listing.lines[i];

		if (!cached[i].source)
			continue;
		tally->total++;
		tally->counts[cached[i].verdict]++;
		if (!(listed & 1 << cached[i].verdict))
			continue;
		printf("%s cached ", verdict_names[cached[i].verdict]);
		image_print_address(&image, line->addr);
		printf(" | rule (from %" PRIx64 "): ", cached[i].source);
		print_rule(&judge, &cached[i].rule);
		printf(" | CFI: ");
		print_row(&judge, line->row);
		printf("\n");
	}
}

static void judge_line(const struct line *line, bool in_call)
{
	uint64_t addr = line->addr + (in_call ? line->len : 0);
	unsigned long pc = addr | !!(line->flags & LINE_COMPACT);
	struct tally *tally = &tallies[in_call];
	enum verdict verdict = VERDICT_GAVE_UP;
	struct unwind_rule rule;

	if (tally->seen++ % every)
		return;
	if (find_rule(line, pc, in_call, &rule))
		verdict = line->row && line->row->cfa_known ?
			  judge_rule(&judge, line, in_call, &rule) : VERDICT_UNDECIDED;
	tally->counts[verdict]++;
	tally->decoded = grow(tally->decoded, tally->total, sizeof(*tally->decoded));
	tally->decoded[tally->total++] = decoded;
	/* A no-op may be padding after a call that never returns, where no sample falls. */
	if (cached && verdict == VERDICT_RIGHT && (in_call || !(line->flags & LINE_NOP))) {
		walk.frame.pc = pc;
		walk.frame.interrupted = !in_call;
		visit_cached_rules(&walk, note_cached);
	}

	if (!explaining && !(listed & 1 << verdict))
		return;
	printf("%s %s ", verdict_names[verdict], kind_names[in_call]);
	image_print_address(&image, addr);
	if (verdict != VERDICT_GAVE_UP) {
		printf(" | rule (method %d): ", search.method);
		print_rule(&judge, &rule);
	}
	printf(" | CFI: ");
	print_row(&judge, line->row);
	printf("\n");
}

static bool ends_call(const struct line *line)
{
	const struct line *control = line_control(line);

	/* A call to the next instruction only fetches the pc. */
	return (control->flags & LINE_CALL) && !(line->flags & LINE_DELAYED) &&
	       control->target != line->addr + line->len;
}

static void judge_all(void)
{
	const struct listing *listing = &judge.listing;
	size_t no_cfi = 0, false_cfi = 0;

	for (size_t i = 0; i < listing->nr; i++) {
		const struct line *line = &listing->lines[i];
		const struct row *row = line->row;

		if (line->is_padding || (line->flags & LINE_IGNORED))
			continue;
		if (line->has_false_row) {
			false_cfi++;
			continue;
		}
		if (!has_usable_row(line)) {
			no_cfi++;
			continue;
		}
		/* An exception in a delay slot reports the address of the branch. */
		if (!(line->flags & LINE_IN_SLOT))
			judge_line(line, false);
		if (ends_call(line) && !row->ra_undefined)
			judge_line(line, true);
	}
	if (cached)
		tally_cached();
	if (!tallies[KIND_TOP_FRAME].total)
		errx(2, "%s: no call frame information; build it with -g, or give -r",
		     image.path);
	printf("%s: %s, %zu instructions, %zu of them without CFI\n", image.path,
	       judge.abi->name, listing->nr, no_cfi);
	if (false_cfi)
		printf("%zu more are not judged: the code refutes their CFI\n", false_cfi);
}

static void explain(uint64_t addr)
{
	const struct line *line = listing_find(&judge.listing, addr);

	if (!line)
		errx(2, "%s: no instruction starts at %#" PRIx64, image.path, addr);
	explaining = true;
	every = 1;
	judge_line(line_control(line), false);
	if (line > judge.listing.lines && ends_call(line - 1))
		judge_line(line - 1, true);
}

static int by_value(const void *left, const void *right)
{
	unsigned int a = *(const unsigned int *)left, b = *(const unsigned int *)right;

	return (a > b) - (a < b);
}

static double percent(const struct tally *tally, enum verdict verdict)
{
	return tally->total ? 100.0 * tally->counts[verdict] / tally->total : 0;
}

static void print_tallies(void)
{
	printf("%-15s %8s %9s %9s %9s %9s  %s\n", "", "judged", "right", "undecided", "wrong",
	       "gave up", "decoded, median / p99");
	for (int kind = 0; kind < NR_KINDS; kind++) {
		struct tally *tally = &tallies[kind];

		if (!tally->total)
			continue;
		printf("%-15s %8zu", kind_names[kind], tally->total);
		for (int verdict = 0; verdict < NR_VERDICTS; verdict++)
			printf(" %8.3f%%", percent(tally, verdict));
		if (tally->decoded) {
			qsort(tally->decoded, tally->total, sizeof(*tally->decoded), by_value);
			printf("  %u / %u", tally->decoded[tally->total / 2],
			       tally->decoded[tally->total * 99 / 100]);
		}
		printf("\n");
	}
}

static uint64_t parse_number(const char *text, int base)
{
	char *end;
	uint64_t value = strtoull(text, &end, base);

	if (*end || !value || *text == '-')
		errx(2, "\"%s\" is not a positive %s number", text, base == 16 ? "hex" : "whole");
	return value;
}

static double parse_percent(const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (*end || end == text || !(value >= 0 && value <= 100))
		errx(2, "\"%s\" is not a percentage", text);
	return value;
}

static enum verdict parse_verdict(const char *text)
{
	for (int verdict = 0; verdict < NR_VERDICTS; verdict++)
		if (!strcmp(text, verdict_names[verdict]))
			return verdict;
	errx(2, "\"%s\" is not one of wrong, gave-up and undecided", text);
}

static void load(const char *path, const char *root, const char *objdump)
{
	const char *problem = image_open(&image, path, (const char *const []){ root, NULL });
	const struct syntax *syntax;

	if (problem)
		errx(2, "%s: %s", path, problem);
	judge.abi = abi_for(&image);
	syntax = syntax_for(&image);
	if (!judge.abi || !syntax)
		errx(2, "%s: no decoder for %d-bit ELF machine %u", path,
		     image_is_64bit(&image) ? 64 : 32, image.header.e_machine);
	listing_read(&judge.listing, &image, syntax, objdump ?: syntax->objdump);
	find_false_rows(&judge.listing);
	judge_init(&judge);
	attach_unwinder(objdump ?: syntax->objdump);
}

int main(int argc, char **argv)
{
	double max_wrong = 0.1, max_gave_up = 100;
	const char *root = "", *objdump = NULL;
	bool instructions = false, with_cached = false;
	uint64_t address = 0;
	int option;

	while ((option = getopt(argc, argv, "cin:l:x:r:d:w:g:h")) != -1) {
		switch (option) {
		case 'c':
			with_cached = true;
			break;
		case 'i':
			instructions = true;
			break;
		case 'n':
			every = parse_number(optarg, 10);
			break;
		case 'l':
			listed |= 1 << parse_verdict(optarg);
			break;
		case 'x':
			address = parse_number(optarg, 16);
			break;
		case 'r':
			root = optarg;
			break;
		case 'd':
			objdump = optarg;
			break;
		case 'w':
			max_wrong = parse_percent(optarg);
			break;
		case 'g':
			max_gave_up = parse_percent(optarg);
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? 0 : 2;
		}
	}
	if (optind != argc - 1) {
		fputs(usage, stderr);
		return 2;
	}

	load(argv[optind], root, objdump);
	if (instructions)
		return !check_instructions(&image, &judge.listing, search.isa, &search.text);
	if (address) {
		explain(address);
		return 0;
	}
	if (with_cached) {
		cached = calloc(judge.listing.nr, sizeof(*cached));
		if (!cached)
			err(2, "out of memory");
	}
	judge_all();
	print_tallies();
	for (int kind = 0; kind < NR_KINDS; kind++)
		if (percent(&tallies[kind], VERDICT_WRONG) > max_wrong ||
		    percent(&tallies[kind], VERDICT_GAVE_UP) > max_gave_up)
			return 1;
	return 0;
}
