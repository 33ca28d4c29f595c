// SPDX-License-Identifier: GPL-2.0
/*
 * Count the time for which the CPU is busy while a command runs:
 *
 *	stopwatch fill [PROFILER...] stopwatch time COMMAND...
 *
 * When a guest waits for its disk, QEMU's -icount moves the clock on by chance
 * amounts. So "fill" starts a task that takes all idle time, outside the
 * profiler, and "time" prints the nanoseconds that passed less that task's.
 * All the rest counts: the profiler, interrupts and kernel threads.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FILLER	"STOPWATCH_FILLER"

static pid_t must_fork(void)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	return child;
}

static void fill(char **command)
{
	const struct sched_param lowest = {};
	char text[16];
	pid_t filler;

	/* What an earlier command wrote must not be written back on this one's time. */
	sync();
	filler = must_fork();
	while (!filler)
		;
	if (sched_setscheduler(filler, SCHED_IDLE, &lowest))
		err(1, "SCHED_IDLE");
	snprintf(text, sizeof(text), "%d", filler);
	setenv(FILLER, text, 1);
	execvp(command[0], command);
	err(127, "%s", command[0]);
}

static long long read_clock(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		err(1, "clock_gettime");
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long busy_ns(void)
{
	clockid_t idle;

	if (!getenv(FILLER) || clock_getcpuclockid(atoi(getenv(FILLER)), &idle))
		errx(1, "no task fills the idle time");
	return read_clock(CLOCK_MONOTONIC) - read_clock(idle);
}

static void time_command(char **command)
{
	long long start = busy_ns();
	pid_t child = must_fork();
	int status;

	if (!child) {
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	if (waitpid(child, &status, 0) < 0 || status)
		errx(1, "%s failed with status %#x", command[0], status);
	printf("busy %lld\n", busy_ns() - start);
}

int main(int argc, char **argv)
{
	if (argc > 2 && !strcmp(argv[1], "fill"))
		fill(argv + 2);
	else if (argc > 2 && !strcmp(argv[1], "time"))
		time_command(argv + 2);
	else
		errx(2, "usage: stopwatch fill|time COMMAND...");
	return 0;
}
