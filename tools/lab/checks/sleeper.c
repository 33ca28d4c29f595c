// SPDX-License-Identifier: GPL-2.0
/*
 * A program whose stacks and waits are known. In each of ROUNDS, it sleeps
 * once for 300 ms and ten times for 10 ms, and then computes beside a child,
 * so that it is also off the CPU without being asleep.
 *
 *	sleeper ROUNDS
 */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A function of its own, under its own name. The build makes no tail calls. */
#define FRAME	__attribute__((noipa))

static FRAME void nap(void)
{
	nanosleep(&(struct timespec){ .tv_nsec = 300000000 }, NULL);
}

static FRAME void doze(void)
{
	poll(NULL, 0, 10);
}

static FRAME void spin(void)
{
	for (int i = 0; i < 1000000; i++) {
		asm volatile("" : "+m" (i));
		if (i % 64 == 0)
			getppid();
	}
}

static FRAME void compete(void)
{
	pid_t child = fork();

	if (child < 0)
		exit(1);
	do
		spin();
	while (!child);
	kill(child, SIGKILL);
}

static FRAME void one_round(void)
{
	nap();
	for (int i = 0; i < 10; i++)
		doze();
	compete();
}

int main(int argc, char **argv)
{
	for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds > 0; rounds--)
		one_round();
	return 0;
}
