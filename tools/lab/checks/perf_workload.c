// SPDX-License-Identifier: GPL-2.0
/* Takes page faults at the end of a known call path, for perf_check.py. */
#include <stddef.h>
#include <sys/mman.h>

#define TOUCHES	32
#define STRIDE	65536	/* no target has larger pages */

static __attribute__((noipa)) int touch(char *memory)
{
	for (int i = 0; i < TOUCHES; i++)
		memory[i * STRIDE] = 1;
	return memory[0];
}

/* Each adds to the result so as not to end in a tail call. */
static __attribute__((noipa)) int inner(char *memory)
{
	return touch(memory) + 1;
}

static __attribute__((noipa)) int outer(char *memory)
{
	return inner(memory) + 1;
}

int main(void)
{
	char *memory = mmap(NULL, TOUCHES * STRIDE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED || outer(memory) != 3;
}
