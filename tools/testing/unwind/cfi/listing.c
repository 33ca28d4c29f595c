// SPDX-License-Identifier: GPL-2.0
/* Running objdump and parsing what it prints. */
#include <ctype.h>
#include <err.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "listing.h"

#define MAX_MNEMONICS	8192

static unsigned int classify(const struct syntax *syntax, char *mnemonic)
{
	/* In the order of the LINE_* flags. */
	const char *const lists[] = {
		syntax->calls, syntax->delayed, syntax->ends, syntax->loads, syntax->stores,
		syntax->copies, syntax->from_link, syntax->to_link, syntax->no_result,
		syntax->moves_sp, syntax->ignored, syntax->prefixes, syntax->pops,
	};
	ENTRY *seen = hsearch((ENTRY){ mnemonic }, FIND);
	uintptr_t flags = strcmp(mnemonic, "nop") ? 0 : LINE_NOP;

	if (seen)
		return (uintptr_t)seen->data;
	for (size_t i = 0; i < sizeof(lists) / sizeof(*lists); i++)
		if (lists[i] && !fnmatch(lists[i], mnemonic, FNM_EXTMATCH))
			flags |= 1 << i;
	if (!isdigit(*mnemonic))
		hsearch((ENTRY){ strdup(mnemonic), (void *)flags }, ENTER);
	return flags;
}

static int parse_reg(const struct syntax *syntax, const struct image *image, const char *word)
{
	const char *const *names = syntax->reg_names[image_is_64bit(image)];
	const char *prefix = syntax->reg_prefix;
	int reg = NO_REG;

	if (prefix && *word == *prefix && isdigit(word[1]) && atoi(word + 1) < CFI_RA)
		reg = atoi(word + 1);
	for (int i = 0; reg == NO_REG && i < CFI_RA; i++)
		if (names[i] && !strcmp(word, names[i]))
			reg = i;
	return reg != NO_REG && reg == syntax->link ? CFI_RA : reg;
}

static void parse_instruction(const struct syntax *syntax, const struct image *image,
			      char *text, struct line *line)
{
	static const char separators[] = " \t,()";
	char *label = strstr(text, " <"), *word;
	/* The nop that ends a dispatch group, with which POWER code is padded. */
	bool group_nop = strstr(text, "ori     r2,r2,0");
	int nr = 0;

	if (label && !strchr(text, '#')) {
		for (word = label; word > text && isxdigit(word[-1]); word--)
			;
		line->target = strtoull(word, NULL, 16);
	}
	do {
		word = strtok(nr++ ? NULL : text, separators);
		line->flags = word ? classify(syntax, word) : LINE_IGNORED;
	} while (line->flags & LINE_PREFIX);
	if (group_nop)
		line->flags = LINE_NOP;
	if (word && !strchr("bjc", *word))
		line->target = 0;

	for (nr = 0; nr < 3 && (word = strtok(NULL, separators)); nr++) {
		int reg = parse_reg(syntax, image, word);

		if (!nr)
			line->first = reg;
		else if (reg == NO_REG)
			line->offset = strtol(word, NULL, 0);
		else if (line->second == NO_REG)
			line->second = reg;
	}

	if (line->flags & LINE_FROM_LINK) {
		line->flags = LINE_COPY;
		line->second = CFI_RA;
	} else if (line->flags & LINE_TO_LINK) {
		line->flags = LINE_COPY;
		line->second = line->first;
		line->first = CFI_RA;
	}
}

/* "  4fe:\t64c4      \tsave\t32,$31" */
static bool parse_line(const struct syntax *syntax, const struct image *image, char *input,
		       struct line *line)
{
	unsigned int digits = 0;
	char *raw, *text;

	*line = (struct line){ .first = NO_REG, .second = NO_REG };
	line->addr = strtoull(input, &raw, 16);
	if (raw == input || strncmp(raw, ":\t", 2))
		return false;
	raw += 2;
	text = strchr(raw, '\t');
	if (!text)
		return false;
	for (char *c = raw; c < text; c++)
		digits += !!isxdigit(*c);
	line->len = digits / 2;
	text[strcspn(text, "\n")] = '\0';
	line->text = strdup(++text);
	parse_instruction(syntax, image, text, line);
	if (syntax->refine)
		syntax->refine(image, raw, line);
	return true;
}

FILE *objdump_start(const char *objdump, const char *action, const char *options, const char *path)
{
	int ends[2];
	pid_t pid;

	if (pipe(ends))
		err(2, "pipe");
	pid = fork();
	if (pid < 0)
		err(2, "fork");
	if (!pid) {
		dup2(ends[1], STDOUT_FILENO);
		execlp(objdump, objdump, action, options ? "-M" : "-w", options ?: "-w",
		       "--", path, NULL);
		err(2, "cannot run %s", objdump);
	}
	close(ends[1]);
	return fdopen(ends[0], "r");
}

bool objdump_finish(FILE *output)
{
	int status;

	fclose(output);
	return wait(&status) > 0 && !status;
}

static const struct row *find_row(const struct image *image, const struct syntax *syntax,
				  const struct row *last, uint64_t addr)
{
	struct row row, *copy;

	if (last && addr < last->end)
		return last;
	if (!image_row(image, addr, syntax->link, &row))
		return NULL;
	copy = grow(NULL, 0, sizeof(row));
	*copy = row;
	return copy;
}

static int by_address(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return (a->addr > b->addr) - (a->addr < b->addr);
}

static void find_entries(struct listing *listing, const char *objdump, const char *path)
{
	FILE *table = objdump_start(objdump, "--dwarf=frames,no-follow-links", NULL, path);
	const struct line *start;
	uint64_t low, high;
	char text[256];

	while (fgets(text, sizeof(text), table)) {
		if (sscanf(text, "%*x %*x %*x FDE cie=%*x pc=%" SCNx64 "..%" SCNx64,
			   &low, &high) != 2)
			continue;
		start = listing_find(listing, low);
		for (size_t i = start ? start - listing->lines : listing->nr;
		     i < listing->nr && listing->lines[i].addr < high; i++)
			listing->lines[i].first_of_entry = start;
	}
	if (!objdump_finish(table))
		errx(2, "%s: %s cannot list the frame table", path, objdump);
}

static bool is_before_data(const struct listing *listing, const struct line *line)
{
	while (line < listing->lines + listing->nr - 1 && line->flags & LINE_NOP)
		line++;
	return line_is(line, ".word*");
}

void listing_read(struct listing *listing, const struct image *image,
		  const struct syntax *syntax, const char *objdump)
{
	FILE *output = objdump_start(objdump, "-dwz", syntax->options, image->path);
	struct line line, last = {};
	char *input = NULL;
	size_t size;

	*listing = (struct listing){ .syntax = syntax, .word_size = image_is_64bit(image) ? 8 : 4 };
	hcreate(MAX_MNEMONICS);
	while (getline(&input, &size, output) > 0) {
		if (!parse_line(syntax, image, input, &line))
			continue;
		if ((last.flags & LINE_DELAYED) && last.addr + last.len == line.addr)
			line.flags = (line.flags & ~LINE_DELAYED) | LINE_IN_SLOT;
		line.row = find_row(image, syntax, line.addr > last.addr ? last.row : NULL,
				    line.addr);
		listing->lines = grow(listing->lines, listing->nr, sizeof(line));
		listing->lines[listing->nr++] = line;
		last = line;
	}
	free(input);
	if (!objdump_finish(output) || !listing->nr)
		errx(2, "%s: %s found no instructions", image->path, objdump);
	qsort(listing->lines, listing->nr, sizeof(line), by_address);
	for (struct line *at = listing->lines + 1; at < listing->lines + listing->nr; at++)
		at->is_padding = (at->flags & LINE_NOP) && (!line_falls_through(listing, at - 1) ||
							    is_before_data(listing, at));
	find_entries(listing, objdump, image->path);
}

const struct line *listing_find(const struct listing *listing, uint64_t addr)
{
	struct line key = { .addr = addr };

	return bsearch(&key, listing->lines, listing->nr, sizeof(key), by_address);
}

const struct line *listing_branch_target(const struct listing *listing, const struct line *line)
{
	const struct line *control = line_control(line);
	uint64_t mode_bit = !!(line->flags & LINE_COMPACT);

	if (!control->target || (line->flags & LINE_DELAYED) || (control->flags & LINE_CALL))
		return NULL;
	return listing_find(listing, control->target & ~mode_bit);
}
