// SPDX-License-Identifier: GPL-2.0
/* The files that the sampled processes had mapped, each opened once. */
#include <fcntl.h>
#include <search.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../live/table.h"
#include "replay.h"

static const char *const *roots;
static const char *vdso_path;
static void *files;

void file_search_in(const char *const *directories, const char *vdso)
{
	roots = directories;
	vdso_path = vdso;
}

static void try_path(struct file *file, const char *root, const char *name)
{
	struct stat status;
	char *path;
	int fd;

	if (asprintf(&path, "%s%s", root, name) < 0)
		err(2, "out of memory");
	/* To open a device may have side effects. */
	if (!stat(path, &status) && S_ISREG(status.st_mode) && status.st_size) {
		fd = open(path, O_RDONLY | O_CLOEXEC);
		file->size = status.st_size;
		file->bytes = fd < 0 ? MAP_FAILED :
			      mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, fd, 0);
		if (file->bytes == MAP_FAILED)
			err(2, "%s", path);
		close(fd);
	}
	free(path);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct file *)a)->name, ((const struct file *)b)->name);
}

const struct file *file_find(const char *name)
{
	struct file **known = tfind(&(struct file){ (char *)name }, &files, by_name);
	struct file *file;

	if (known)
		return *known;
	file = zeroed(sizeof(*file));
	file->name = strdup(name);
	if (!file->name || !tsearch(file, &files, by_name))
		err(2, "out of memory");
	if (!strcmp(name, "[vdso]"))
		try_path(file, "", vdso_path);
	for (const char *const *root = roots; *root && !file->bytes; root++)
		try_path(file, *root, name);
	return file;
}
