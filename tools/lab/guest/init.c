// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's first process.  Runs /jobs/0, /jobs/1, ... between marker lines
 * on the console, then sends the files under /out to the device in argv[1].
 * A job is a directory and a command's arguments, each ending in a NUL.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "system.h"

#define MAX_WORDS 256

static const char *channel_node;
static FILE *channel;

static void mount_at(const char *type, const char *path)
{
	mkdir(path, 0755);
	if (mount(type, path, type, 0, NULL))
		warn("mount %s", path);
}

static void exec_job(FILE *job)
{
	char *words[MAX_WORDS + 1] = {};
	size_t size = 0;
	int count = 0;

	while (getdelim(&words[count], &size, '\0', job) > 0) {
		if (++count == MAX_WORDS)
			errx(126, "too many arguments");
		size = 0;
	}
	words[count] = NULL;
	fclose(job);

	setsid();
	if (getenv("INTERACTIVE"))
		ioctl(STDIN_FILENO, TIOCSCTTY, 1);
	else if (!freopen("/dev/null", "r", stdin))
		err(126, "/dev/null");
	if (chdir(words[0]))
		err(126, "%s", words[0]);
	execvp(words[1], &words[1]);
	err(127, "%s", words[1]);
}

/*
 * A line on the console asks the job to finish. perf waits for its workload before it
 * completes its file, so all else is killed. A second line kills the job too.
 */
static void stop_on_request(pid_t job)
{
	char line[8];
	glob_t found;

	if (!fgets(line, sizeof(line), stdin) || glob("/proc/[0-9]*", 0, NULL, &found))
		return;
	kill(job, SIGINT);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		pid_t pid = atoi(found.gl_pathv[i] + sizeof("/proc"));

		if (pid != job && pid != getpid())
			kill(pid, SIGKILL);
	}
	if (fgets(line, sizeof(line), stdin))
		kill(-1, SIGKILL);
}

/* Returns the job's status as a shell would give it. */
static int run_job(FILE *job)
{
	pid_t child = fork();
	int status;

	if (child < 0)
		err(1, "fork");
	if (!child)
		exec_job(job);
	if (getenv("STOPPABLE") && !fork()) {
		stop_on_request(child);
		_exit(0);
	}
	while (wait(&status) != child)
		;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void open_channel(void)
{
	struct termios mode;

	channel = fopen(channel_node, "w");
	if (!channel)
		err(1, "%s", channel_node);
	if (!tcgetattr(fileno(channel), &mode)) {
		cfmakeraw(&mode);
		mode.c_cflag |= CLOCAL;
		tcsetattr(fileno(channel), TCSANOW, &mode);
	}
}

/* A file goes out as "<size> <path>", a NUL, and its content. */
static int send_file(const char *path, const struct stat *st, int type,
		     struct FTW *position)
{
	static char buffer[32768];
	size_t count, left = st->st_size;
	FILE *file;

	if (!S_ISREG(st->st_mode))
		return 0;
	if (!channel)
		open_channel();
	file = fopen(path, "r");
	if (!file)
		err(1, "%s", path);
	fprintf(channel, "%zu %s%c", left, path, '\0');
	for (; left; left -= count) {
		count = left < sizeof(buffer) ? left : sizeof(buffer);
		if (!fread(buffer, count, 1, file) ||
		    !fwrite(buffer, count, 1, channel))
			err(1, "sending %s", path);
	}
	return fclose(file);
}

int main(int argc, char **argv)
{
	char path[32];
	FILE *job;

	channel_node = argv[argc - 1];
	setvbuf(stdout, NULL, _IOLBF, 0);
	setenv("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:/usr/games", 1);
	setenv("HOME", "/root", 1);
	if (getenv("DISKS"))
		enter_disk_root();
	raise_loopback();
	mount_at("devtmpfs", "/dev");
	mount_at("tmpfs", "/dev/shm");
	mount_at("proc", "/proc");
	mount_at("sysfs", "/sys");
	mount_at("tracefs", "/sys/kernel/tracing");
	mount_at("debugfs", "/sys/kernel/debug");
	if (symlink("/proc/self/fd", "/dev/fd") ||
	    symlink("fd/0", "/dev/stdin") || symlink("fd/1", "/dev/stdout") ||
	    symlink("fd/2", "/dev/stderr"))
		warn("symlink in /dev");

	for (int i = 0; ; i++) {
		snprintf(path, sizeof(path), "/jobs/%d", i);
		job = fopen(path, "r");
		if (!job)
			break;
		printf("\nlab-init: start\n");
		printf("\nlab-init: status %d\n", run_job(job));
		fclose(job);
		/* Whatever it left running would disturb the next. */
		kill(-1, SIGKILL);
	}

	if (nftw("/out", send_file, 16, FTW_PHYS))
		err(1, "/out");
	if (channel && (fputs("lab-end", channel) < 0 || fflush(channel)))
		err(1, "%s", channel_node);
	printf("lab-init: done%s\n", channel ? " with files" : "");

	/* Not every machine can power off: the host ends the emulator. */
	for (;;)
		pause();
}
