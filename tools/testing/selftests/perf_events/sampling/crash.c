// SPDX-License-Identifier: GPL-2.0
/*
 * The user stack that print-fatal-signals puts in the kernel's log.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <time.h>

#include "tracers/path.h"

#define FATAL_SIGNALS	"/proc/sys/kernel/print-fatal-signals"
#define LIMIT_SECONDS	5
#define LIMIT_BURST	10
#define HEAD_FRAMES	96
#define STACK_SIZE	(1024 * 1024)
/* How many frames the C library may have from abort() on. */
#define LIBC_FRAMES	6

struct report {
	struct stack stack;
	unsigned int nr_hidden;
	bool is_cut;
	char first_file[256];
};

/* What the dying child writes down, besides its path. */
static struct {
	unsigned long call_site;
	unsigned int depth;
} *truth;

static int *nowhere;
static char *thread_stack;

static void parse_line(struct report *report, const char *text)
{
	unsigned int index;
	unsigned long ip;
	char file[256] = "";

	if (!strncmp(text, "cut short\n", 10)) {
		report->is_cut = true;
	} else if (sscanf(text, "#%u 0x%lx", &index, &ip) == 2 ||
		   sscanf(text, "#%u %255[^+]+0x%lx", &index, file, &ip) == 3) {
		if (index != report->stack.nr + report->nr_hidden)
			fail("a frame is out of turn: %s", text);
		if (!index)
			strcpy(report->first_file, file);
		/* This program is not a PIE, so that is its address. */
		stack_add(&report->stack, ip);
	} else if (sscanf(text, "%u frames not shown", &report->nr_hidden) != 1) {
		fail("a line makes no sense: %s", text);
	}
}

static struct report crash_once(void (*start)(void (*action)(void)), void (*action)(void))
{
	int status, pid, len, log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	struct report report = {};
	char record[2048];
	pid_t child;

	must(log >= 0 && lseek(log, 0, SEEK_END) >= 0);
	child = fork();
	must(child >= 0);
	if (!child) {
		must(!setrlimit(RLIMIT_CORE, &(struct rlimit){}));
		must(!setrlimit(RLIMIT_STACK, &(struct rlimit){ STACK_SIZE, STACK_SIZE }));
		start(action);
		_exit(0);
	}
	must(waitpid(child, &status, 0) == child && WIFSIGNALED(status));

	/* C-SKY prints its whole TLB first. That can overrun the log, and one read then fails. */
	while ((len = read(log, record, sizeof(record) - 1)) > 0 || (len < 0 && errno == EPIPE)) {
		if (len < 0)
			continue;
		record[len] = '\0';
		/* A thread's id comes after its leader's. */
		if (sscanf(record, "%*[^;];stack[%d]: %n", &pid, &len) == 1 && pid >= child)
			parse_line(&report, record + len);
	}
	close(log);
	return report;
}

static struct report crash(void (*start)(void (*action)(void)), void (*action)(void))
{
	struct report report = crash_once(start, action);

	/* Earlier tests may have used up the rate limit. */
	if (!report.stack.nr) {
		sleep(LIMIT_SECONDS + 1);
		report = crash_once(start, action);
	}
	if (!report.stack.nr)
		fail("the log has no stack");
	return report;
}

static unsigned int expect_whole(const struct report *report, unsigned int first,
				 unsigned int last)
{
	unsigned int at = expect_path(&report->stack, first, last);

	if (report->is_cut || report->stack.nr == at + PATH_FRAMES)
		stack_fail(&report->stack, "the stack is cut short");
	return at;
}

static void *run_thread(void *action)
{
	path_follow(action);
	return NULL;
}

static void in_thread(void (*action)(void))
{
	pthread_attr_t attr;
	pthread_t thread;

	must(!pthread_attr_init(&attr));
	must(!(thread_stack ? pthread_attr_setstack(&attr, thread_stack, STACK_SIZE) :
			      pthread_attr_setstacksize(&attr, STACK_SIZE)));
	must(!pthread_create(&thread, &attr, run_thread, action));
	pthread_join(thread, NULL);
}

static __opaque void store_to_null(void)
{
	NOTE_RETURN();
	WRITE_ONCE(*READ_ONCE(nowhere), 0);
}

static void test_fault(void)
{
	struct report report = crash(path_follow, store_to_null);

	expect_whole(&report, 1, 1);
}

static __opaque void note_call_site(void)
{
	truth->call_site = RETURN_ADDRESS();
}

static __opaque void call(void (*function)(void))
{
	function();
	barrier();
}

static __opaque void call_null(void)
{
	/* Where a pointer is to a descriptor, a null one would fault before the call. */
	static unsigned long null_descriptor[3];

	NOTE_RETURN();
	call(note_call_site);
	call(FUNCTION_DESCRIPTORS ? (void *)null_descriptor : NULL);
	barrier();
}

static void test_null_call(void)
{
	struct report report = crash(path_follow, call_null);

	if (report.stack.ips[0] || report.stack.ips[1] != truth->call_site)
		stack_fail(&report.stack, "it should begin with 0, and then the call");
	expect_whole(&report, 3, 3);
}

static __opaque void call_abort(void)
{
	NOTE_RETURN();
	abort();
}

static void test_abort(void)
{
	struct report report = crash(path_follow, call_abort);

	expect_whole(&report, 2, LIBC_FRAMES);
}

static void fault_in_handler(int signal)
{
	WRITE_ONCE(*READ_ONCE(nowhere), 0);
}

static __opaque void take_signal(void)
{
	NOTE_RETURN();
	signal(SIGUSR1, fault_in_handler);
	raw_syscall(__NR_kill, getpid(), SIGUSR1, 0);
}

static void test_handler(void)
{
	struct report report = crash(path_follow, take_signal);

	/* The handler, the trampoline, and the interrupted function. */
	expect_whole(&report, 3, 3);
}

static __opaque void recurse(void)
{
	truth->call_site = RETURN_ADDRESS();
	if (++truth->depth)
		recurse();
	barrier();
}

static __opaque void overflow(void)
{
	NOTE_RETURN();
	truth->depth = 0;
	recurse();
	barrier();
}

static void expect_overflow(struct report report)
{
	/* The last call may have faulted before it was counted. */
	unsigned int first = truth->depth + 1 - report.nr_hidden;
	unsigned int at = expect_whole(&report, first, first + 1);

	if (at < HEAD_FRAMES)
		stack_fail(&report.stack, "the recursion is not there");
	for (unsigned int i = 1; i < at - 1; i++)
		if (report.stack.ips[i] != truth->call_site)
			stack_fail(&report.stack, "a frame of the recursion is wrong");
}

static void test_overflow(void)
{
	expect_overflow(crash(path_follow, overflow));
}

static void test_thread_overflow(void)
{
	expect_overflow(crash(in_thread, overflow));
}

/* As if it were swapped out: shared memory keeps its contents. */
static __opaque void unmap_callers(void)
{
	NOTE_RETURN();
	raw_syscall(__NR_madvise, (long)thread_stack, STACK_SIZE, MADV_DONTNEED);
	WRITE_ONCE(*READ_ONCE(nowhere), 0);
}

static struct report crash_on_shared_stack(void (*action)(void))
{
	thread_stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(thread_stack != MAP_FAILED);
	return crash(in_thread, action);
}

static void test_unmapped_stack(void)
{
	struct report report = crash_on_shared_stack(unmap_callers);

	expect_whole(&report, 1, 1);
}

static __opaque void unmap_and_fault(long size)
{
	raw_syscall(__NR_madvise, (long)thread_stack, size, MADV_DONTNEED);
	WRITE_ONCE(*READ_ONCE(nowhere), 0);
}

/* This frame's record stays readable. A step by it from the callee would skip this function. */
static __opaque void unmap_callee(void)
{
	long page = getpagesize();
	char locals[2 * page];

	NOTE_RETURN();
	escape(locals);
	unmap_and_fault(((long)locals + page - (long)thread_stack) & -page);
	barrier();
}

static void test_unmapped_top(void)
{
	struct report report = crash_on_shared_stack(unmap_callee);

	expect_whole(&report, 2, 2);
}

static __opaque void overwrite_and_fault(char *buffer)
{
	truth->call_site = RETURN_ADDRESS();
	for (int i = 0; i < 1024; i++)
		WRITE_ONCE(buffer[i], 0x55);
	WRITE_ONCE(*READ_ONCE(nowhere), 0);
}

static __opaque void overrun_buffer(void)
{
	char buffer[16];

	overwrite_and_fault(buffer);
	escape(buffer);
}

static void test_overwritten_stack(void)
{
	struct report report = crash(path_follow, overrun_buffer);

	if (!report.is_cut || report.stack.nr != 2 || report.stack.ips[1] != truth->call_site)
		stack_fail(&report.stack, "it should be cut after two frames");
}

static void exec_with_bad_name(void (*action)(void))
{
	int from = open("/proc/self/exe", O_RDONLY);
	int to = memfd_create("a b\n\033[2J\\%s\x9b", MFD_CLOEXEC);

	must(from >= 0 && to >= 0);
	while (sendfile(to, from, NULL, STACK_SIZE) > 0)
		;
	fexecve(to, (char *[]){ "crash", "--fault", NULL }, (char *[]){ NULL });
}

static void test_file_name(void)
{
	/* /dev/kmsg escapes each backslash again. */
	const char *name = "memfd:a\\x5cx20b\\x5cx0a\\x5cx1b[2J\\x5cx5c%s\\x5cx9b";
	struct report report = crash(exec_with_bad_name, NULL);

	if (strcmp(report.first_file, name))
		fail("the name is %s, not %s", report.first_file, name);
}

static double uptime(void)
{
	struct timespec now;

	must(!clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void test_rate_limit(void)
{
	unsigned int printed = 0, crashes;
	double end;

	sleep(LIMIT_SECONDS + 1);
	end = uptime() + LIMIT_SECONDS;
	for (crashes = 0; crashes < LIMIT_BURST + 3; crashes++) {
		bool has_stack = crash_once(path_follow, store_to_null).stack.nr;

		/* C-SKY logs its whole TLB with each. A late crash may be in the next interval. */
		if (uptime() >= end)
			break;
		printed += has_stack;
	}
	if (crashes <= LIMIT_BURST)
		fail("%u crashes took a whole interval", crashes);
	if (printed != LIMIT_BURST)
		fail("%u stacks were printed, not %u", printed, LIMIT_BURST);
}

static void expect_silence(const void *unused)
{
	if (crash_once(path_follow, store_to_null).stack.nr)
		fail("a stack was printed");
}

static void test_switches(void)
{
	sleep(LIMIT_SECONDS + 1);
	with_sysctl(FATAL_SIGNALS, "0", expect_silence, NULL);
	test_fault();
	with_sysctl(UNWIND_CODE, "0", expect_silence, NULL);
}

static void run(const void *test)
{
	((void (*)(void))test)();
}

static void with_fatal_signals(const void *test)
{
	with_sysctl(FATAL_SIGNALS, "1", run, test);
}

/* On a console, the register dumps would be slow, and could break into a line of TAP. */
static void quietly(const void *test)
{
	require_root();
	with_sysctl("/proc/sys/kernel/printk", "4", with_fatal_signals, test);
}

#define ADD(name)	add_test(quietly, test_##name, "crash." #name)

int main(int argc, char **argv)
{
	path_init();
	if (argc == 2 && !strcmp(argv[1], "--fault"))
		path_follow(store_to_null);
	truth = (void *)(path_returns + PATH_FRAMES);

	ADD(fault);
	ADD(null_call);
	ADD(abort);
	ADD(handler);
	ADD(overflow);
	ADD(thread_overflow);
	ADD(unmapped_stack);
	ADD(unmapped_top);
	ADD(overwritten_stack);
	ADD(file_name);
	ADD(rate_limit);
	ADD(switches);
	return run_tests(argc, argv);
}
