// SPDX-License-Identifier: GPL-2.0
/*
 * Each sampled process's address space.
 */
#include <elf.h>
#include <stddef.h>
#include <string.h>

#include "../live/table.h"
#include "replay.h"

static struct table processes;

static void *resized(void *array, size_t nr, size_t size)
{
	array = reallocarray(array, nr, size);
	if (!array)
		err(2, "out of memory");
	return array;
}

static struct space **slot_of(u32 pid)
{
	return table_find(&processes, pid, 0) ?: table_add(&processes, pid, 0, sizeof(void *));
}

static void replace(u32 pid, struct space *space)
{
	struct space **slot = slot_of(pid);

	if (*slot)
		free((*slot)->regions);
	free(*slot);
	*slot = space;
}

static struct space *copy(const struct space *from)
{
	struct space *space = resized(NULL, 1, sizeof(*space));

	*space = *from;
	space->regions = resized(NULL, from->nr_regions, sizeof(*from->regions));
	memcpy(space->regions, from->regions, from->nr_regions * sizeof(*from->regions));
	space->nr_threads = 1;
	return space;
}

void space_exec(u32 pid)
{
	replace(pid, copy(&(struct space){
		.regions = &(struct unwind_region){},
		.nr_regions = 1,
		.in_exec = true,
	}));
}

struct space *space_of(u32 pid)
{
	if (!*slot_of(pid))
		space_exec(pid);
	return *slot_of(pid);
}

void space_fork(u32 parent, u32 child)
{
	if (parent == child)
		space_of(parent)->nr_threads++;
	else
		replace(child, copy(space_of(parent)));
}

void space_exit(u32 pid)
{
	if (!--space_of(pid)->nr_threads)
		replace(pid, NULL);
}

/* What @region has from @start to @end. */
static struct unwind_region part(struct unwind_region region, u64 start, u64 end)
{
	if (region.data)
		region.data += start - region.start;
	region.offset += start - region.start;
	region.start = start;
	region.size = end - start;
	return region;
}

/* perf reports no munmap(), so a region lasts until another one covers it. */
static void add(struct space *space, struct unwind_region new)
{
	struct unwind_region *all = resized(NULL, space->nr_regions + 2, sizeof(*all));
	u64 end = new.start + new.size;
	unsigned int nr = 1;

	for (unsigned int i = 1; i < space->nr_regions; i++) {
		struct unwind_region old = space->regions[i];
		u64 old_end = old.start + old.size;

		if (old.start < new.start)
			all[nr++] = part(old, old.start, old_end < new.start ? old_end : new.start);
		if (old_end > end)
			all[nr++] = part(old, old.start > end ? old.start : end, old_end);
	}
	all[0] = (struct unwind_region){};
	all[nr++] = new;
	free(space->regions);
	space->regions = all;
	space->nr_regions = nr;
}

static bool is_range(u64 start, u64 size)
{
	return start + size > start;
}

static u32 elf_field(const struct file *file, size_t offset, size_t size)
{
	bool big_endian = file->bytes[EI_DATA] == ELFDATA2MSB;
	u32 value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | file->bytes[offset + (big_endian ? i : size - 1 - i)];
	return value;
}

static void identify(struct program *program, const struct file *file)
{
	if (file->size < sizeof(Elf64_Ehdr) || memcmp(file->bytes, ELFMAG, SELFMAG))
		return;
	program->is_64bit = file->bytes[EI_CLASS] == ELFCLASS64;
	program->machine = elf_field(file, offsetof(Elf32_Ehdr, e_machine), 2);
	program->flags = elf_field(file, program->is_64bit ? offsetof(Elf64_Ehdr, e_flags) :
					 offsetof(Elf32_Ehdr, e_flags), 4);
}

static bool is_anonymous(const char *name)
{
	return !strcmp(name, "//anon") || !strcmp(name, "[heap]") || !strcmp(name, "[stack]");
}

void space_map(u32 pid, u64 start, u64 size, u64 offset, const char *name, bool mutable)
{
	struct unwind_region region = { start, size, NULL, UNWIND_TEXT_FIXED };
	const struct file *file = file_find(name);
	struct space *space = space_of(pid);

	if (!is_range(start, size))
		return;
	if (mutable || is_anonymous(name))
		region.kind = UNWIND_TEXT_MUTABLE;
	else if (!strcmp(name, "[vdso]") || offset + size > UNWIND_MAX_OBJECT_SIZE)
		region.kind = UNWIND_TEXT_PRIVATE;
	region.object.owner = file;
	region.offset = offset;
	add(space, region);
	if (!space->program.machine)
		identify(&space->program, file);

	/* A mapping may reach past the end of its file. */
	if (offset < file->size) {
		region.data = file->bytes + offset;
		region.size = size < file->size - offset ? size : file->size - offset;
		add(space, region);
	}
	if (!strcmp(name, "[vdso]"))
		space->vdso = region;
}

/* The copy is never freed, since the children of the process share it. */
void space_set_data(u32 pid, u64 addr, const void *data, size_t size)
{
	if (is_range(addr, size))
		add(space_of(pid),
		    (struct unwind_region){ addr, size, memcpy(zeroed(size), data, size) });
}
