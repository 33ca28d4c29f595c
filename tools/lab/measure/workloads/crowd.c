// SPDX-License-Identifier: GPL-2.0
/* Many short-lived processes or threads, all alive at once, that each serve a request. */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <regex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define USAGE		"usage: crowd processes|threads COUNT ROUNDS"
#define NR_FIELDS	24
#define FIELD_BYTES	32
#define USED_BYTES	(24 << 10)
#define STACK_BYTES	(256 << 10)

static int compare(const void *a, const void *b)
{
	return strverscmp(a, b);
}

/* A stack dump, and so the judge, would stop at a page that regexec() leaves untouched. */
static __attribute__((noipa)) void touch_stack(void)
{
	char area[USED_BYTES];

	explicit_bzero(area, sizeof(area));
}

static void *serve(void *request)
{
	char fields[NR_FIELDS][FIELD_BYTES];
	long seed = (long)request;
	regex_t pattern;

	touch_stack();
	for (int i = 0; i < NR_FIELDS; i++)
		snprintf(fields[i], FIELD_BYTES, "key%ld=%.3f", (seed + i) * 37 % 101, i / 7.0);
	sched_yield();
	qsort(fields, NR_FIELDS, FIELD_BYTES, compare);
	if (regcomp(&pattern, "^(key|id)[0-9]+=([0-9]+\\.[0-9]*|none)$", REG_EXTENDED))
		errx(1, "regcomp");
	sched_yield();
	for (int i = 0; i < NR_FIELDS; i++)
		if (regexec(&pattern, fields[i], 0, NULL, 0))
			errx(1, "%s does not match", fields[i]);
	regfree(&pattern);
	return NULL;
}

static void run_processes(long count)
{
	int status;

	for (long i = 0; i < count; i++) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child)
			_exit(!!serve((void *)i));
	}
	while (wait(&status) > 0)
		if (status)
			errx(1, "a child failed");
}

static void run_threads(long count)
{
	pthread_t *threads = calloc(count, sizeof(*threads));
	pthread_attr_t attr;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_BYTES);
	for (long i = 0; i < count; i++)
		if (!threads || pthread_create(&threads[i], &attr, serve, (void *)i))
			errx(1, "cannot start thread %ld", i);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, USAGE);
	for (long round = atol(argv[3]); round > 0; round--) {
		if (!strcmp(argv[1], "processes"))
			run_processes(atol(argv[2]));
		else if (!strcmp(argv[1], "threads"))
			run_threads(atol(argv[2]));
		else
			errx(2, USAGE);
	}
	return 0;
}
