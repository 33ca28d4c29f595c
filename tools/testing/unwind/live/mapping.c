// SPDX-License-Identifier: GPL-2.0
/* Which file each sampled process had at each address. */
#include <search.h>
#include <string.h>

#include "sample.h"

struct file {
	char *name;
	const struct image *image;
};

static const struct image *try_image(const struct recording *recording, const char *first,
				     const char *second)
{
	struct image *image = zeroed(sizeof(*image));
	char *path;

	if (asprintf(&path, "%s%s", first, second) < 0)
		err(2, "out of memory");
	if (!image_open(image, path, recording->roots))
		return image;
	free(path);
	free(image);
	return NULL;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct file *)a)->name, ((const struct file *)b)->name);
}

static const struct file *find_file(struct recording *recording, char *name)
{
	struct file **known = tfind(&(struct file){ name }, &recording->files, by_name);
	struct file *file;

	if (known)
		return *known;
	file = zeroed(sizeof(*file));
	file->name = strdup(name);
	if (!file->name || !tsearch(file, &recording->files, by_name))
		err(2, "out of memory");
	if (!strcmp(name, "[vdso]"))
		file->image = try_image(recording, "", recording->vdso);
	for (const char *const *root = recording->roots; *root && !file->image; root++)
		file->image = try_image(recording, *root, name);
	recording->first_image = recording->first_image ?: file->image;
	return file;
}

struct process *mapping_process(const struct recording *recording, uint32_t pid)
{
	return table_find(&recording->processes, pid, 0);
}

/* The process, about to change, with room for @nr mappings. */
static struct process *change_process(struct recording *recording, uint32_t pid, size_t nr)
{
	struct process *process = mapping_process(recording, pid);

	process = process ?: table_add(&recording->processes, pid, 0, sizeof(*process));
	process->mappings = reallocarray(process->mappings, nr + 1, sizeof(*process->mappings));
	if (!process->mappings)
		err(2, "out of memory");
	process->changed = true;
	return process;
}

static uint64_t end_of(const struct mapping *mapping)
{
	return mapping->start + mapping->size;
}

static size_t first_ending_after(const struct process *process, uint64_t addr)
{
	size_t low = 0, high = process->nr_mappings;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (end_of(&process->mappings[middle]) <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* perf reports no munmap(), so a mapping lasts until another one covers it. */
void mapping_add(struct recording *recording, struct mapping mapping)
{
	const struct file *file = find_file(recording, mapping.name);
	struct process *process = mapping_process(recording, mapping.pid);
	size_t nr = process ? process->nr_mappings : 0, first, last, nr_pieces = 0;
	struct mapping pieces[3], *all;

	if (end_of(&mapping) <= mapping.start)
		return;
	mapping.name = file->name;
	mapping.image = mapping.image ?: file->image;
	process = change_process(recording, mapping.pid, nr + 2);
	all = process->mappings;
	first = first_ending_after(process, mapping.start);
	last = first_ending_after(process, end_of(&mapping));

	if (first < nr && all[first].start < mapping.start) {
		pieces[nr_pieces] = all[first];
		pieces[nr_pieces++].size = mapping.start - all[first].start;
	}
	pieces[nr_pieces++] = mapping;
	if (last < nr && all[last].start < end_of(&mapping)) {
		uint64_t covered = end_of(&mapping) - all[last].start;
		struct mapping *rest = &pieces[nr_pieces++];

		*rest = all[last++];
		rest->start += covered;
		rest->offset += covered;
		rest->size -= covered;
	}
	memmove(all + first + nr_pieces, all + last, (nr - last) * sizeof(*all));
	memcpy(all + first, pieces, nr_pieces * sizeof(*all));
	process->nr_mappings = first + nr_pieces + nr - last;
}

/* The child's number may have been another process's. */
void mapping_fork(struct recording *recording, uint32_t parent, uint32_t child)
{
	const struct process *from = mapping_process(recording, parent);
	size_t nr = from ? from->nr_mappings : 0;
	struct process *to;

	if (parent == child)
		return;
	to = change_process(recording, child, nr);
	to->nr_mappings = nr;
	to->after_exec = false;
	for (size_t i = 0; i < nr; i++) {
		to->mappings[i] = from->mappings[i];
		to->mappings[i].pid = child;
	}
}

void mapping_exec(struct recording *recording, uint32_t pid)
{
	struct process *process;

	mapping_fork(recording, pid, pid | BEFORE_EXEC);
	process = change_process(recording, pid, 0);
	process->nr_mappings = 0;
	process->after_exec = true;
}

const struct mapping *mapping_find(const struct recording *recording, uint32_t pid, uint64_t pc)
{
	const struct process *process = mapping_process(recording, pid);
	size_t at = process ? first_ending_after(process, pc) : 0;

	if (!process || at == process->nr_mappings || process->mappings[at].start > pc)
		return NULL;
	return &process->mappings[at];
}

const struct image *mapping_resolve(const struct recording *recording, uint32_t pid,
				    uint64_t pc, uint64_t *addr)
{
	const struct mapping *mapping = mapping_find(recording, pid, pc);
	uint8_t byte;

	*addr = pc;
	if (recording->vmlinux)
		return image_read(recording->vmlinux, pc, &byte, 1) ? recording->vmlinux : NULL;
	if (!mapping || !mapping->image ||
	    !image_address(mapping->image, pc - mapping->start + mapping->offset, addr))
		return NULL;
	return mapping->image;
}

const struct image *mapping_typical_image(const struct recording *recording, uint32_t pid)
{
	const struct process *process = mapping_process(recording, pid);

	for (size_t i = 0; process && i < process->nr_mappings; i++)
		if (process->mappings[i].image)
			return process->mappings[i].image;
	return recording->vmlinux;
}
