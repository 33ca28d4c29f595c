// SPDX-License-Identifier: GPL-2.0
/* Keeps the kernel busy with files, pipes, faults, signals and forks, for ever. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define BYTES	32768

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void on_signal(int number)
{
}

static void use_files(char *buffer)
{
	int file = must(open("/tmp/syscalls", O_RDWR | O_CREAT, 0600), "open");
	struct stat status;

	must(write(file, buffer, BYTES), "write");
	must(stat("/tmp/syscalls", &status), "stat");
	close(file);
	unlink("/tmp/syscalls");

	file = must(open("/proc/self/maps", O_RDONLY), "open");
	must(read(file, buffer, BYTES), "read");
	close(file);
}

/* The reader's buffer is untouched, so the kernel faults while it copies. */
static void use_pipe(char *untouched)
{
	static char message[BYTES];
	int ends[2];

	must(pipe(ends), "pipe");
	if (!must(fork(), "fork"))
		_exit(write(ends[1], message, BYTES) != BYTES);
	must(read(ends[0], untouched, BYTES), "read");
	wait(NULL);
	close(ends[0]);
	close(ends[1]);
}

int main(void)
{
	signal(SIGUSR1, on_signal);
	for (;;) {
		char *buffer = mmap(NULL, 2 * BYTES, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (buffer == MAP_FAILED)
			err(1, "mmap");
		use_pipe(buffer);
		memset(buffer + BYTES, 1, BYTES);
		use_files(buffer);
		raise(SIGUSR1);
		munmap(buffer, 2 * BYTES);
	}
}
