// SPDX-License-Identifier: GPL-2.0
/* Which file each sampled process had at each address. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "sample.h"

static const struct image *try_image(const struct recording *recording, const char *first,
				     const char *second)
{
	struct image *image = grow(NULL, 0, sizeof(*image));
	char *path;

	if (asprintf(&path, "%s%s", first, second) < 0)
		err(2, "out of memory");
	if (!image_open(image, path, recording->roots))
		return image;
	free(path);
	free(image);
	return NULL;
}

static const struct image *find_image(const struct recording *recording, const char *name)
{
	const struct image *image = NULL;

	for (size_t i = 0; i < recording->nr_mappings; i++)
		if (!strcmp(recording->mappings[i].name, name))
			return recording->mappings[i].image;
	if (!strcmp(name, "[vdso]"))
		return try_image(recording, recording->path, ".vdso");
	for (const char *const *root = recording->roots; *root && !image; root++)
		image = try_image(recording, *root, name);
	return image;
}

void mapping_add(struct recording *recording, struct mapping mapping)
{
	mapping.image = mapping.image ?: find_image(recording, mapping.name);
	recording->mappings = grow(recording->mappings, recording->nr_mappings, sizeof(mapping));
	recording->mappings[recording->nr_mappings++] = mapping;
}

void mapping_fork(struct recording *recording, uint32_t parent, uint32_t child)
{
	for (size_t i = 0, nr = recording->nr_mappings; i < nr && parent != child; i++) {
		struct mapping copy = recording->mappings[i];

		if (copy.pid != parent)
			continue;
		copy.pid = child;
		mapping_add(recording, copy);
	}
}

const struct mapping *mapping_find(const struct recording *recording, uint32_t pid, uint64_t pc)
{
	for (size_t i = recording->nr_mappings; i--;) {
		const struct mapping *mapping = &recording->mappings[i];

		if (mapping->pid == pid && pc - mapping->start < mapping->size)
			return mapping;
	}
	return NULL;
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
