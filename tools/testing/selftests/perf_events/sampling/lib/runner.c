// SPDX-License-Identifier: GPL-2.0
/*
 * Run each test in a process of its own, and report it in TAP.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "runner.h"
#include "sampler.h"

#define MAX_TESTS	512
#define REASON_SIZE	160
#define PF_KTHREAD	0x00200000
#define TAINT_WARN	0x200
#define EXEC_VARIABLE	"SAMPLING_EXEC_TEST"

unsigned long option_samples;
bool option_verbose;

static struct test tests[MAX_TESTS];
static unsigned int nr_tests;
static const struct test *current_test;
static unsigned long timeout = 15;
static char **arguments;
static const char *excluded = "";
static char *skip_reason;	/* shared with the children */

struct test *add_test(void (*run)(const void *arg), const void *arg,
		      const char *fmt, ...)
{
	va_list args;
	char *name;

	va_start(args, fmt);
	must(nr_tests < MAX_TESTS && vasprintf(&name, fmt, args) > 0);
	va_end(args);
	tests[nr_tests] = (struct test){ name, run, arg };
	return &tests[nr_tests++];
}

static void vnote(const char *fmt, va_list args)
{
	printf("# ");
	vprintf(fmt, args);
	printf("\n");
	fflush(stdout);
}

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vnote(fmt, args);
	va_end(args);
}

void note_figure(unsigned long figure)
{
	note("figure: %lu", figure);
}

void pass(void)
{
	_exit(KSFT_PASS);
}

void fail(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vnote(fmt, args);
	va_end(args);
	_exit(KSFT_FAIL);
}

void skip(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (skip_reason)
		vsnprintf(skip_reason, REASON_SIZE, fmt, args);
	else
		vnote(fmt, args);
	va_end(args);
	_exit(KSFT_SKIP);
}

pid_t fork_with_deadline(void)
{
	pid_t pid;

	fflush(stdout);
	pid = fork();
	must(pid >= 0);
	alarm(pid ? 0 : timeout);
	return pid;
}

int wait_for_result(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) != pid)
		must(errno == EINTR);
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	if (WTERMSIG(status) == SIGALRM)
		note("too few samples: not done after %lu seconds", timeout);
	else
		note("killed: %s", strsignal(WTERMSIG(status)));
	return KSFT_FAIL;
}

void join_process(pid_t pid)
{
	int result = wait_for_result(pid);

	if (result != KSFT_PASS)
		_exit(result);
}

void require_root(void)
{
	if (geteuid())
		skip("it needs root");
}

static void __noreturn cannot_open(const char *path)
{
	if (errno == EACCES || errno == EPERM)
		require_root();
	fail("%s: %s", path, strerror(errno));
}

void require_file(const char *path, const char *reason)
{
	if (!access(path, F_OK))
		return;
	if (errno == ENOENT)
		skip("%s", reason);
	cannot_open(path);
}

static void require_perf_events(void)
{
	require_file("/proc/sys/kernel/perf_event_paranoid", "the kernel has no perf events");
}

bool file_has(const char *path, const char *text)
{
	FILE *file = fopen(path, "r");
	bool found = false;
	char line[1024];

	if (!file)
		cannot_open(path);
	while (!found && fgets(line, sizeof(line), file))
		found = strstr(line, text);
	fclose(file);
	return found;
}

long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	long number;

	if (!file)
		cannot_open(path);
	must(fscanf(file, "%ld", &number) == 1);
	fclose(file);
	return number;
}

bool write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_TRUNC);
	bool written;

	if (fd < 0)
		cannot_open(path);
	written = write(fd, text, strlen(text)) == (ssize_t)strlen(text);
	close(fd);
	return written;
}

int run_apart(void (*run)(const void *arg), const void *arg)
{
	pid_t pid = fork_with_deadline();

	if (!pid) {
		run(arg);
		pass();
	}
	return wait_for_result(pid);
}

/* A callchain limit is busy until the last callchain event has gone. */
static bool set_sysctl(const char *path, const char *value)
{
	for (int i = 0; i < 100; i++, usleep(10000))
		if (write_text(path, value))
			return true;
	return false;
}

void with_sysctl(const char *path, const char *value, void (*run)(const void *arg),
		 const void *arg)
{
	char before[32];
	int result;

	if (!strcmp(path, UNWIND_CODE))
		require_file(path, "the kernel has no code unwinder");
	snprintf(before, sizeof(before), "%ld", read_number(path));
	must(set_sysctl(path, value));
	result = run_apart(run, arg);
	must(set_sysctl(path, before));
	if (result != KSFT_PASS)
		_exit(result);
}

bool cpu_has(const char *feature)
{
	return file_has("/proc/cpuinfo", feature);
}

int stay_on_this_cpu(void)
{
	int cpu = sched_getcpu();
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	must(!sched_setaffinity(0, sizeof(cpus), &cpus));
	return cpu;
}

/* The idle task, or one with PF_KTHREAD. */
bool is_kernel_thread(pid_t pid)
{
	char text[256] = "";
	unsigned int flags;
	FILE *file;

	if (!pid)
		return true;
	snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	file = fopen(text, "r");
	if (!file)
		return false;
	if (!fgets(text, sizeof(text), file) || !strrchr(text, ')') ||
	    sscanf(strrchr(text, ')'), ") %*c %*d %*d %*d %*d %*d %u", &flags) != 1)
		flags = 0;
	fclose(file);
	return flags & PF_KTHREAD;
}

void exec_test(void)
{
	must(!setenv(EXEC_VARIABLE, current_test->name, 1));
	execv("/proc/self/exe", arguments);
	fail("execv: %s", strerror(errno));
}

static void __noreturn show_help(FILE *to, int status)
{
	fprintf(to,
		"usage: %s [-clv] [-n samples] [-p period] [-t seconds] [-x pattern] [pattern...]\n"
		"  -c  sample from the PMU's cycle counter, not from cpu-clock\n"
		"  -l  list the tests\n"
		"  -n  samples to take in each test\n"
		"  -p  nanoseconds or cycles between samples (%lu)\n"
		"  -t  time limit of each test (%lu)\n"
		"  -v  print the figures of tests that pass, too\n"
		"  -x  skip the tests that match\n"
		"A pattern is a shell wildcard that selects tests by name.\n",
		arguments[0], sampler_period, timeout);
	exit(status);
}

static unsigned long number_option(int option)
{
	char *end;
	long number = strtol(optarg, &end, 0);

	if (*end || number <= 0)
		fail("-%c wants a positive number, not \"%s\"", option, optarg);
	return number;
}

static void select_tests(char **patterns)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < nr_tests; i++) {
		bool wanted = !*patterns && !(sampler_use_pmu && tests[i].needs_no_clock);

		for (char **pattern = patterns; *pattern; pattern++)
			wanted |= !fnmatch(*pattern, tests[i].name, 0);
		if (wanted)
			tests[kept++] = tests[i];
	}
	if (!kept)
		fail("no test matches; -l lists them");
	nr_tests = kept;
}

static void parse_options(int argc, char **argv)
{
	bool list = false;
	int option;

	arguments = argv;
	while ((option = getopt(argc, argv, "chln:p:t:vx:")) != -1) {
		switch (option) {
		case 'c':
			sampler_use_pmu = true;
			break;
		case 'l':
			list = true;
			break;
		case 'n':
			option_samples = number_option(option);
			break;
		case 'p':
			sampler_period = number_option(option);
			break;
		case 't':
			timeout = number_option(option);
			break;
		case 'v':
			option_verbose = true;
			break;
		case 'x':
			excluded = optarg;
			break;
		case 'h':
			show_help(stdout, KSFT_PASS);
		default:
			show_help(stderr, KSFT_FAIL);
		}
	}
	select_tests(argv + optind);
	if (!list)
		return;
	for (unsigned int i = 0; i < nr_tests; i++)
		puts(tests[i].name);
	exit(KSFT_PASS);
}

static bool kernel_has_warned(void)
{
	return read_number("/proc/sys/kernel/tainted") & TAINT_WARN;
}

/* The kernel says so at a level that seldom reaches a console. Only root can tell. */
static bool nmi_took_too_long(int kernel_log)
{
	bool found = false;
	char record[2048];
	ssize_t len;

	while ((len = read(kernel_log, record, sizeof(record) - 1)) > 0 ||
	       (len < 0 && errno == EPIPE)) {
		record[len > 0 ? len : 0] = '\0';
		found |= !fnmatch("*INFO: NMI handler * took too long*", record, 0);
	}
	return found;
}

static void report(const struct test *test, int result)
{
	if (result == KSFT_SKIP)
		ksft_test_result_code(result, test->name, "%s", skip_reason);
	else
		ksft_test_result(result == KSFT_PASS, "%s\n", test->name);
}

const struct test *fork_tests(int argc, char **argv)
{
	char *name = getenv(EXEC_VARIABLE);
	int kernel_log;

	parse_options(argc, argv);
	current_test = tests;
	if (name) {
		select_tests((char *[]){ name, NULL });
		return current_test;
	}

	ksft_print_header();
	ksft_set_plan(nr_tests);
	skip_reason = mmap(NULL, REASON_SIZE, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(skip_reason != MAP_FAILED);
	kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	lseek(kernel_log, 0, SEEK_END);

	for (; current_test < tests + nr_tests; current_test++) {
		bool warned = kernel_has_warned();
		int result;
		pid_t pid;

		*skip_reason = '\0';
		pid = fork_with_deadline();
		if (!pid && !fnmatch(excluded, current_test->name, 0))
			skip("left out with -x");
		if (!pid) {
			require_perf_events();
			return current_test;
		}
		result = wait_for_result(pid);
		if (!warned && kernel_has_warned()) {
			note("the kernel printed a warning");
			result = KSFT_FAIL;
		}
		if (nmi_took_too_long(kernel_log)) {
			note("the kernel reports that an NMI handler took too long");
			result = KSFT_FAIL;
		}
		report(current_test, result);
	}
	ksft_finished();
}

int run_tests(int argc, char **argv)
{
	const struct test *test = fork_tests(argc, argv);

	test->run(test->arg);
	pass();
}
