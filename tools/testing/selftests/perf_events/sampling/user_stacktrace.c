// SPDX-License-Identifier: GPL-2.0
/*
 * ftrace's userstacktrace option, with no perf event open.
 *
 * Each test judges its first event, which finds the unwinder's tables empty.
 */
#include <signal.h>
#include <sys/stat.h>

#include "lib/sampler.h"
#include "tracers/path.h"

#define INSTANCE	"instances/user_stacktrace"
#define OPTION		"options/userstacktrace"

struct source {
	const char *event;
	const char *field;
	int value;
	void (*action)(void);
};

static pid_t pid;

static __opaque void make_call(void)
{
	NOTE_RETURN();
	raw_syscall(__NR_getppid, 0, 0, 0);
}

static __opaque void send_signal(void)
{
	NOTE_RETURN();
	raw_syscall(__NR_kill, pid, SIGURG, 0);
}

static __opaque void take_nap(void)
{
	static long time[2] = { 0, 50000000 };

	NOTE_RETURN();
	raw_syscall(__NR_nanosleep, (long)time, 0, 0);
}

/* The first has interrupts on. The others have them off, and the last is in the scheduler. */
static const struct source syscall_entry = { "raw_syscalls/sys_enter", "id", __NR_getppid,
					     make_call };
static const struct source signal_sent = { "signal/signal_generate", "sig", SIGURG, send_signal };
static const struct source task_switch = { "sched/sched_switch", "prev_state", 1, take_nap };

static void set(const char *file, const char *text)
{
	must(write_text(tracefs_path(file), text));
}

static void set_event(const struct source *source, const char *file, const char *text)
{
	char path[128];

	snprintf(path, sizeof(path), INSTANCE "/events/%s/%s", source->event, file);
	set(path, text);
}

static struct stack first_stack(void)
{
	FILE *trace = fopen(tracefs_path(INSTANCE "/trace"), "r");
	struct stack stack = {};
	unsigned long long ip;
	char line[512];

	must(trace);
	while (fgets(line, sizeof(line), trace)) {
		if (sscanf(line, " => <%llx>", &ip) == 1)
			stack_add(&stack, ip);
		else if (stack.nr)
			break;
	}
	fclose(trace);
	return stack;
}

static struct stack trace_child(const struct source *source)
{
	char filter[64];

	pid = fork();
	must(pid >= 0);
	if (!pid) {
		pid = getpid();
		snprintf(filter, sizeof(filter), "common_pid == %d && %s == %d", pid,
			 source->field, source->value);
		set_event(source, "filter", filter);
		set_event(source, "enable", "1");
		set(INSTANCE "/trace", "");
		path_follow(source->action);
		_exit(0);
	}
	join_process(pid);
	return first_stack();
}

static void expect_exact(const void *source)
{
	struct stack stack = trace_child(source);

	expect_path(&stack, 1, 1);
}

static void in_instance(void (*run)(const void *source), const void *source)
{
	int result;

	require_root();
	must(!mkdir(tracefs_path(INSTANCE), 0700));
	result = run_apart(run, source);
	must(!rmdir(tracefs_path(INSTANCE)));
	if (result != KSFT_PASS)
		_exit(result);
}

static void set_and_expect(const void *source)
{
	set(INSTANCE "/" OPTION, "1");
	expect_exact(source);
}

static void test_source(const void *source)
{
	in_instance(set_and_expect, source);
}

static void clear_top_and_expect(const void *source)
{
	set(OPTION, "0");
	expect_exact(source);
}

static void test_inherited(const void *source)
{
	set(OPTION, "1");
	in_instance(clear_top_and_expect, source);
}

/* The limit cannot be written while the callchain buffers, and so the unwinder, are in use. */
static bool is_in_use(void)
{
	char limit[32];

	snprintf(limit, sizeof(limit), "%ld", read_number(MAX_STACK));
	return !write_text(MAX_STACK, limit);
}

static void set_clear_and_set(const void *unused)
{
	for (int i = 1; i <= 3; i++) {
		set(INSTANCE "/" OPTION, i % 2 ? "1" : "0");
		if (is_in_use() != i % 2)
			fail("the unwinder's memory does not follow the option");
	}
}

static void test_released(const void *unused)
{
	in_instance(set_clear_and_set, NULL);
	if (is_in_use())
		fail("the unwinder's memory outlasts the instance");
}

int main(int argc, char **argv)
{
	path_init();
	add_test(test_source, &syscall_entry, "ftrace.syscall");
	add_test(test_source, &signal_sent, "ftrace.irqs_off");
	add_test(test_source, &task_switch, "ftrace.sched_switch");
	add_test(test_inherited, &syscall_entry, "ftrace.inherited");
	add_test(test_released, NULL, "ftrace.released");
	return run_tests(argc, argv);
}
