// SPDX-License-Identifier: GPL-2.0
/*
 * Workloads with known stacks. Each stops itself when it is ready to be
 * profiled, and then runs until it is killed.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define USAGE "usage: load chain FRAMES | wide FUNCTIONS | tasks COUNT | maze | kernel | idle"

/* Besides the links: the leaf, main(), and three frames of the C library's. */
#ifdef __powerpc__
#define OTHER_FRAMES	4	/* _start makes no call */
#else
#define OTHER_FRAMES	5
#endif
#define USUAL_LINKS	(20 - OTHER_FRAMES)
#define MAX_LINKS	1024
#define LEAF_SPINS	20000

struct link {
	unsigned long (*call)(const struct link *link, unsigned long x);
};

/* Three or four instructions that no compiler can fold. */
#define MIX(x, n)	({ x += x >> ((n) % 7 + 1); x ^= (n); asm volatile("" : "+r"(x)); })
#define MIX4(x, n)	do { MIX(x, n); MIX(x, n + 1); MIX(x, n + 2); MIX(x, n + 3); } while (0)

/*
 * Some 40 instructions from the call to the return. A link refers to no data of
 * its own, so it runs wherever it is copied to.
 */
#define LINK(n)									\
static unsigned long link_##n(const struct link *link, unsigned long x)	\
{										\
	volatile unsigned long locals[n % 8 + 1];				\
										\
	locals[0] = x;								\
	x += link[1].call(link + 1, x + n);					\
	MIX4(x, n);								\
	if (x & 1)								\
		MIX4(x, n + 4);							\
	MIX4(x, n + 8);								\
	return x + locals[0];							\
}

#define EIGHT(f, n)	f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define ALL_LINKS(f)	EIGHT(f, 1) EIGHT(f, 2) EIGHT(f, 3) EIGHT(f, 4)
#define ENTRY(n)	{ link_##n },

ALL_LINKS(LINK)

static const struct link originals[] = { ALL_LINKS(ENTRY) };

#define NR_ORIGINALS	(sizeof(originals) / sizeof(originals[0]))

/* More than the last link takes, and the alignment of each copy. */
#define MAX_LINK_BYTES	1024

static unsigned long entry_of(struct link link)
{
#if defined(__powerpc64__) && _CALL_ELF == 1
	return *(unsigned long *)link.call;
#else
	return (unsigned long)link.call;
#endif
}

static struct link relocate(struct link link, unsigned long shift)
{
#if defined(__powerpc64__) && _CALL_ELF == 1
	unsigned long *descriptor = memcpy(malloc(24), link.call, 24);

	descriptor[0] += shift;
	return (struct link) { (void *)descriptor };
#else
	return (struct link) { (void *)((unsigned long)link.call + shift) };
#endif
}

/* Rules belong to a file and an offset, so each copy must have its own place in a file. */
static char *map_copies(const void *code, size_t size, size_t count)
{
	char path[] = "/tmp/load.XXXXXX", *copies;
	int fd = mkstemp(path);
	size_t i;

	for (i = 0; i < count; i++)
		if (write(fd, code, size) != size)
			err(1, "%s", path);
	close(fd);
	fd = open(path, O_RDONLY);
	copies = mmap(NULL, count * size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	if (copies == MAP_FAILED || unlink(path))
		err(1, "%s", path);
	return copies;
}

/* Any number of distinct functions in read-only, file-backed text. */
static struct link *distinct_links(size_t count)
{
	struct link *links = calloc(count, sizeof(*links));
	unsigned long low = ~0UL, high = 0, shift = 0;
	size_t i, size;

	if (!links)
		err(1, "setting up");
	for (i = 0; i < NR_ORIGINALS; i++) {
		low = MIN(low, entry_of(originals[i]) & -MAX_LINK_BYTES);
		high = MAX(high, entry_of(originals[i]) & -MAX_LINK_BYTES);
	}
	size = high - low + 2 * MAX_LINK_BYTES;

	if (count > NR_ORIGINALS)
		shift = (unsigned long)map_copies((void *)low, size,
						  count / NR_ORIGINALS + 1) - low;
	for (i = 0; i < count; i++)
		links[i] = relocate(originals[i % NR_ORIGINALS], shift + i / NR_ORIGINALS * size);
	return links;
}

static unsigned long spin(const struct link *link, unsigned long x)
{
	unsigned int i;

	for (i = 0; i < LEAF_SPINS; i++)
		MIX(x, 1);
	return x;
}

static unsigned long return_at_once(const struct link *link, unsigned long x)
{
	return x;
}

/*
 * The worst case: in every other frame of a deep stack, more ways on than any budget
 * covers, and no return at the end of any.
 */
#define FORK(n)		if (x >> (n) % 31 & 1) { MIX4(x, n); sink = x; }

static volatile unsigned long sink;

static unsigned long maze(const struct link *link, unsigned long x)
{
	for (;;) {
		x += link[1].call(link + 1, x);
		ALL_LINKS(FORK) ALL_LINKS(FORK) ALL_LINKS(FORK) ALL_LINKS(FORK)
	}
	return x;
}

static void make_system_calls(void)
{
	int fd = open("/dev/zero", O_RDONLY);
	struct stat status;
	char buffer[512];

	raise(SIGSTOP);
	while (read(fd, buffer, sizeof(buffer)) > 0 && !stat("/dev/zero", &status))
		;
	err(1, "/dev/zero");
}

static void get_parent(void)
{
	syscall(SYS_getppid);
}

static void map_code(void)
{
	munmap(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
}

/* The fastest batch is one that no interrupt fell in. */
static void print_time(const char *name, void (*action)(void))
{
	const int calls = 20;
	long ns, best = 0;
	int batch, i;

	for (batch = 0; batch < 100; batch++) {
		struct timespec start, end;

		clock_gettime(CLOCK_MONOTONIC_RAW, &start);
		for (i = 0; i < calls; i++)
			action();
		clock_gettime(CLOCK_MONOTONIC_RAW, &end);
		ns = (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
		if (!batch || ns < best)
			best = ns;
	}
	printf("%s %ld\n", name, best / calls);
}

int main(int argc, char **argv)
{
	/* So that a stack dump has its full 8 KiB to copy. */
	struct link chain[MAX_LINKS * 2 + 1], *pool;
	const char *name = argc > 1 ? argv[1] : "";
	long number = argc > 2 ? atol(argv[2]) : 0;
	long depth = USUAL_LINKS, choices = depth, tasks = 1, i;

	if (!strcmp(name, "idle")) {
		print_time("getppid", get_parent);
		print_time("mmap", map_code);
		return 0;
	}
	if (!strcmp(name, "kernel"))
		make_system_calls();

	if (!strcmp(name, "chain") && number > OTHER_FRAMES && number <= MAX_LINKS)
		choices = depth = number - OTHER_FRAMES;
	else if (!strcmp(name, "wide") && number > depth)
		choices = number;
	else if (!strcmp(name, "tasks") && number > 0)
		tasks = number;
	else if (!strcmp(name, "maze"))
		choices = depth = MAX_LINKS - OTHER_FRAMES;
	else
		errx(2, USAGE);

	/* Run everything once, so that its pages are there. */
	pool = distinct_links(choices);
	chain[1].call = return_at_once;
	for (i = 0; i < choices; i++)
		pool[i].call(chain, i);

	memcpy(chain, pool, depth * sizeof(*pool));
	chain[depth].call = spin;
	for (i = 0; !strcmp(name, "maze") && i < depth; i += 2)
		chain[i].call = maze;

	raise(SIGSTOP);
	for (i = 1; i < tasks && fork() > 0; i++)
		;
	for (;;) {
		for (i = 0; choices > depth && i < depth; i++)
			chain[i] = pool[random() % choices];
		sink = chain[0].call(chain, sink);
		if (tasks > 1)
			sched_yield();
	}
}
