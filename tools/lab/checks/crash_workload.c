// SPDX-License-Identifier: GPL-2.0
/* Crash in the way that is named, in a child, and print what the kernel logged. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/wait.h>
#include <unistd.h>

#define __opaque	__attribute__((__noipa__))
#define barrier()	({ __asm__("" : : : "memory"); })
#define READ_AND_CLEAR	4

static const char *how;
/* Not static, or the compiler would know that they are null. */
char *nowhere;
void (*nothing)(void);

static __opaque void recurse(void)
{
	if (!nowhere)
		recurse();
	barrier();
}

static __opaque void handle(void)
{
	if (!strcmp(how, "abort"))
		abort();
	else if (!strcmp(how, "null"))
		nothing();
	else if (!strcmp(how, "overflow"))
		recurse();
	else
		nowhere = strchr(nowhere, '/');
	barrier();
}

static __opaque void parse(size_t size)
{
	char request[size];

	handle();
	__asm__ volatile("" : : "r"(request) : "memory");
}

static __opaque void serve(void)
{
	parse(strlen(how));
	barrier();
}

int main(int argc, char **argv)
{
	static char log[1 << 16];

	how = argv[argc - 1];
	if (!fork()) {
		serve();
		return 1;
	}
	wait(NULL);
	return klogctl(READ_AND_CLEAR, log, sizeof(log) - 1) < 0 || puts(log) < 0;
}
