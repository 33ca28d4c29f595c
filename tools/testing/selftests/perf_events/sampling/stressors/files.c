// SPDX-License-Identifier: GPL-2.0
/*
 * Programs whose code is in files that change, or go away, while its rules are learnt.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>

#include "stress.h"

static const char path[] = "/tmp/stub";
static char *code;

/* Nothing is left behind when the workload is killed. */
static void mount_tmp(void)
{
	must(!unshare(CLONE_NEWNS));
	must(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) || errno == EINVAL);
	must(!mount("none", "/tmp", "tmpfs", 0, NULL));
}

static void write_stub(const struct function *stub, int flags)
{
	int fd = open(path, O_WRONLY | O_CREAT | flags, 0700);

	must(fd >= 0 && write(fd, stub_code(stub), stub_size(stub)) > 0 && !close(fd));
}

static void map_stub(void)
{
	int fd = open(path, O_RDONLY);

	code = mmap(code, getpagesize(), PROT_READ | PROT_EXEC,
		    MAP_PRIVATE | (code ? MAP_FIXED : 0), fd, 0);
	must(code != MAP_FAILED && !close(fd));
}

static void *change_file(void *unused)
{
	for (unsigned int round = 0;; round++, usleep(300)) {
		const struct function *stub = round & 1 ? &small_stub_info : &large_stub_info;

		switch (round % 5) {
		case 0:
			must(!truncate(path, 0));
			break;
		case 1:
			must(!unlink(path));
			write_stub(stub, O_EXCL);
			map_stub();
			break;
		case 2:
			must(!mprotect(code, 1, PROT_NONE));
			must(!mprotect(code, 1, PROT_READ | PROT_EXEC));
			break;
		default:
			write_stub(stub, round & 2 ? O_TRUNC : 0);
		}
	}
	return NULL;
}

static void stir_under_changes(void)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, change_file, NULL));
	for (;;)
		stir();
}

/* The file of a caller is overwritten, truncated and replaced. It is never returned to. */
void changing_file(void)
{
	mount_tmp();
	write_stub(&small_stub_info, O_EXCL);
	map_stub();
	stub_at(code)(stir_under_changes);
}

/* The tables must hold no reference, or umount() would fail. */
void unmounted_files(void)
{
	for (unsigned int round = 0;; round++) {
		mount_tmp();
		write_stub(round & 1 ? &small_stub_info : &large_stub_info, O_EXCL);
		map_stub();
		__builtin___clear_cache(code, code + getpagesize());
		stub_at(code)(stir);
		must(!munmap(code, 1) && !umount("/tmp"));
		code = NULL;
	}
}
