// SPDX-License-Identifier: GPL-2.0
/*
 * The first samples of a stack that takes far longer to learn than interrupts may be off.
 * They wait for their chains, and must be no different from any others.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>

#include "callchain/stubs.h"
#include "callchain/truth.h"
#include "lib/arch.h"
#include "stress.h"

#define NR_LINKS	80
#define FEW_ENTRIES	60
/* About every other first sample comes just before a switch. */
#define NR_ROUNDS	16
/* Several times what a CPU writes in one go, and half of what the ring takes. */
#define MIN_BACKLOG	(48 << 10)
#define MAX_BACKLOG	(SAMPLER_RING_SIZE / 2)

/* Some come before the chain in a record, and some after it. */
#define FIELDS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |	\
		 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |	\
		 PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN |		\
		 PERF_SAMPLE_REGS_USER)

struct link {
	void (*call)(const struct link *link);
};

static struct sampler sampler;
static unsigned long callers[NR_LINKS];
static unsigned int depth;
static void (*cause)(void);
static int event_cpu = -1;

/* Each is a function of its own, and so needs a search of its own. */
#define LINK(n)							\
static __opaque void link_##n(const struct link *link)		\
{								\
	char locals[n];						\
								\
	escape(locals);						\
	callers[depth++] = RETURN_ADDRESS();			\
	link[1].call(link + 1);					\
	escape(locals);						\
}

#define TEN(f, n)	f(n##0) f(n##1) f(n##2) f(n##3) f(n##4)	\
			f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define ALL_LINKS(f)	TEN(f, 1) TEN(f, 2) TEN(f, 3) TEN(f, 4)	\
			TEN(f, 5) TEN(f, 6) TEN(f, 7) TEN(f, 8)
#define ENTRY(n)	{ link_##n },

ALL_LINKS(LINK)

static __opaque void take_samples(const struct link *link)
{
	sampler_start(&sampler);
	cause();
	sampler_stop(&sampler);
	barrier();
}

static const struct link links[] = { ALL_LINKS(ENTRY) { take_samples } };

static void spin(void)
{
	while (!READ_ONCE(*sampler_head(&sampler)))
		;
}

/* For longer than the walk takes, or there would be no switch. */
static void go_to_sleep(void)
{
	usleep(500000);
}

/* Its tracepoint has interrupts off. */
static void send_signal(void)
{
	kill(getpid(), SIGURG);
}

static void call_kernel(void)
{
	getppid();
}

/* On i386, the call returns into the very code that it has unmapped. */
static void unmap_vdso(void)
{
	const struct text_map *vdso = maps_find(getauxval(AT_SYSINFO_EHDR));

	if (vdso)
		must(!madvise((void *)vdso->start, vdso->end - vdso->start, MADV_DONTNEED));
}

static void sample_links(struct perf_event_attr attr, void (*action)(void))
{
	attr.sample_type = FIELDS;
	attr.sample_regs_user = REG(REG_PC);
	attr.wakeup_events = 1;
	stay_on_this_cpu();
	sampler_open(&sampler, &attr, 0, event_cpu);
	depth = 0;
	cause = action;
	/* Keeps the compiler from knowing what is called. */
	escape(links);
	links[0].call(links);
}

static void check_chain(const struct sample *sample, unsigned int max_entries)
{
	unsigned int first = 0, i;

	while (first < sample->user.nr && sample->user.ip[first] != callers[NR_LINKS - 1])
		first++;
	for (i = 0; i < NR_LINKS && first + i < sample->user.nr; i++)
		if (sample->user.ip[first + i] != callers[NR_LINKS - 1 - i])
			fail("entry %u of the user chain is wrong", first + i);

	if (max_entries ? !i || sample->kernel.nr + sample->user.nr != max_entries : i < NR_LINKS)
		fail("a chain has %u entries, %u of them from the links",
		     sample->kernel.nr + sample->user.nr, i);
}

static void check_samples(void)
{
	struct pollfd wakeup = { sampler.fd, POLLIN };
	struct sample sample;
	__u64 last = 0;

	if (poll(&wakeup, 1, 1000) != 1)
		fail("no sample has woken the reader");
	must(sampler_next(&sampler, &sample));
	do {
		if (sample.time < last)
			fail("the samples are out of order");
		if (sample.tid != (__u32)getpid() || !sample.regs_user.abi)
			fail("a sample's other fields are spoilt");
		last = sample.time;
		check_chain(&sample, sampler.attr.sample_max_stack);
	} while (sampler_next(&sampler, &sample));
}

static void by_clock(const void *max_entries)
{
	struct perf_event_attr attr = clock_event();

	/* A sample in the call that stops the event cannot wait. */
	attr.exclude_kernel = 1;
	attr.sample_max_stack = (unsigned long)max_entries;
	sample_links(attr, spin);
	check_samples();
}

static void by_switch(const void *unused)
{
	sample_links(software_event(PERF_COUNT_SW_CONTEXT_SWITCHES), go_to_sleep);
	check_samples();
}

static void with_interrupts_off(const void *unused)
{
	sample_links(tracepoint_event("signal/signal_generate"), send_signal);
	check_samples();
}

static void with_interrupts_on(const void *unused)
{
	sample_links(tracepoint_event("raw_syscalls/sys_enter"), call_kernel);
	check_samples();
}

static void with_vdso_unmapped(const void *unused)
{
	maps_read();
	sample_links(tracepoint_event("raw_syscalls/sys_exit"), unmap_vdso);
	check_samples();
}

static void keep_cpu_until_yield(void)
{
	struct sched_param param = { .sched_priority = 1 };

	if (sched_setscheduler(0, SCHED_FIFO, &param))
		skip("no real-time priority");
}

/* In this mode the scheduler does not search, and this event's samples cannot be parked. */
static void by_clock_unpreempted(const void *unused)
{
	keep_cpu_until_yield();
	by_clock(NULL);
}

static void by_look_up(const void *unused)
{
	with_sysctl(LOOK_AHEAD, "0", by_clock_unpreempted, NULL);
}

/* Another thread, which is not sampled, does this each time that the CPU is yielded to it. */
static void (*meanwhile)(void);
static bool is_yielding;
static __u32 head_when_stopped;
static int sibling;
static cpu_set_t this_cpu, other_cpus;

static void *take_turns(void *unused)
{
	for (;; sched_yield()) {
		if (!READ_ONCE(is_yielding))
			continue;
		/* A second move would race with the way back, and make the task sleep there. */
		WRITE_ONCE(is_yielding, false);
		meanwhile();
	}
	return NULL;
}

static void do_nothing(void)
{
}

static void move_away(void)
{
	must(!sched_setaffinity(getpid(), sizeof(other_cpus), &other_cpus));
}

static void note_stop(void)
{
	WRITE_ONCE(head_when_stopped, READ_ONCE(*sampler_head(&sampler)));
}

static void stop_event(void)
{
	sampler_stop(&sampler);
	note_stop();
}

static int open_counter(int leader)
{
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_DUMMY);
	int fd;

	attr.sample_period = 0;
	fd = event_open_in_group(&attr, getpid(), event_cpu, leader);
	must(fd >= 0);
	return fd;
}

static void stop_group(void)
{
	must(!ioctl(sibling, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP));
	note_stop();
}

static bool stops_meanwhile(void)
{
	return meanwhile == stop_event || meanwhile == stop_group;
}

static void start_again(void)
{
	sampler_start(&sampler);
}

static void use_other_event(void)
{
	int fd = open_counter(-1);

	must(!ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	close(fd);
}

static void yield_until_sampled(void)
{
	/* Opening and closing may sleep, and the other thread must not give up its turn. */
	if (meanwhile == stop_group)
		sibling = open_counter(sampler.fd);
	for (unsigned int turn = 0; !READ_ONCE(*sampler_head(&sampler)); turn++) {
		/* A coarse timer never fires in a short turn, so make them longer in time. */
		for (unsigned int i = 0; i < turn; i++)
			barrier();
		WRITE_ONCE(is_yielding, true);
		sched_yield();
		WRITE_ONCE(is_yielding, false);
		if (meanwhile == move_away)
			must(!sched_setaffinity(0, sizeof(this_cpu), &this_cpu));
		if (!stops_meanwhile())
			continue;
		if (READ_ONCE(*sampler_head(&sampler)) != READ_ONCE(head_when_stopped))
			fail("a sample has come after its event was stopped");
		sampler_start(&sampler);
	}
	if (meanwhile == stop_group)
		close(sibling);
}

static void by_yields(const void *action)
{
	struct sample sample;
	pthread_t thread;

	must(!sched_getaffinity(0, sizeof(other_cpus), &other_cpus));
	event_cpu = stay_on_this_cpu();
	CPU_SET(event_cpu, &this_cpu);
	CPU_CLR(event_cpu, &other_cpus);
	meanwhile = action;
	if (meanwhile == move_away && !CPU_COUNT(&other_cpus))
		skip("there is one CPU");
	keep_cpu_until_yield();
	must(!pthread_create(&thread, NULL, take_turns, NULL));

	/* The rules go with the last event, so each round starts cold. */
	for (unsigned int round = 0; round < NR_ROUNDS; round++) {
		sample_links(clock_event(), yield_until_sampled);
		must(sampler_next(&sampler, &sample));
		if (!stops_meanwhile())
			check_chain(&sample, 0);
		sampler_close(&sampler);
	}
}

/* Only the learner searches in this mode, so a sample must outlast the switch. */
static void while_away(const void *action)
{
	with_sysctl(LOOK_AHEAD, "0", by_yields, action);
}

static char *stub_copy;
static pthread_t reading_thread;
static useconds_t absence_us;
static bool is_reading;

static void restore_stub(void)
{
	memcpy(stub_copy, stub_code(&small_stub_info), stub_size(&small_stub_info));
	__builtin___clear_cache(stub_copy, stub_copy + stub_size(&small_stub_info));
}

static void *hide_stub_for_a_while(void *unused)
{
	/* While it is restored, the page is there but holds no code. Let no walk see that. */
	keep_cpu_until_yield();
	do
		usleep(10000);
	while (!READ_ONCE(is_reading));
	must(!madvise(stub_copy, getpagesize(), MADV_DONTNEED));
	sampler_start(&sampler);
	usleep(absence_us);
	restore_stub();
	must(!pthread_kill(reading_thread, SIGURG));
	return NULL;
}

static void end_read(int signal)
{
}

static void read_until_signal(void)
{
	static struct iovec parts[UIO_MAXIOV];
	static char buffer[1 << 20];
	int fd = open("/dev/urandom", O_RDONLY);

	for (int i = 0; i < UIO_MAXIOV; i++)
		parts[i] = (struct iovec) { buffer, sizeof(buffer) };
	WRITE_ONCE(is_reading, true);
	must(readv(fd, parts, UIO_MAXIOV) > 0);
	WRITE_ONCE(is_reading, false);
	close(fd);
}

static __opaque void read_below_stub(void)
{
	callers[0] = RETURN_ADDRESS();
	stub_at(stub_copy)(read_until_signal);
	barrier();
}

/* Returns the bytes of the samples in the system call, and counts those that are cut. */
static size_t sample_long_read(unsigned int *nr_cut)
{
	struct perf_event_attr attr = clock_event();
	struct sample sample;
	size_t bytes = 0;
	pthread_t thread;
	__u64 pc = 0, caller = 0;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	sampler_open(&sampler, &attr, 0, event_cpu);
	must(!pthread_create(&thread, NULL, hide_stub_for_a_while, NULL));
	read_below_stub();
	sampler_stop(&sampler);
	must(!pthread_join(thread, NULL));

	for (*nr_cut = 0; sampler_next(&sampler, &sample);) {
		unsigned int i = 0;

		pc = pc ?: sample.user.ip[0];
		if (!sample.user.nr || sample.user.ip[0] != pc)
			continue;
		/* On i386 every system call has the same pc, in the vDSO. */
		if (sample.user.nr > 1) {
			caller = caller ?: sample.user.ip[1];
			if (sample.user.ip[1] != caller)
				continue;
		}
		while (i < sample.user.nr && sample.user.ip[i] != callers[0])
			i++;
		*nr_cut += i == sample.user.nr;
		bytes += sample.size;
	}
	sampler_close(&sampler);
	return bytes;
}

/* As in reclaim, the task stays in the kernel for long, and a caller's code is not in memory. */
static void with_code_absent(const void *unused)
{
	unsigned int nr_cut;
	size_t bytes;

	if (get_phys_pages() / 256 / get_nprocs_conf() * getpagesize() < MAX_BACKLOG)
		skip("the kernel has too little memory for a backlog");
	stub_copy = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(stub_copy != MAP_FAILED && signal(SIGURG, end_read) != SIG_ERR);
	restore_stub();
	reading_thread = pthread_self();
	event_cpu = stay_on_this_cpu();

	for (absence_us = 10000;; absence_us = bytes < MIN_BACKLOG ? absence_us * 3 / 2 :
								     absence_us / 2) {
		bytes = sample_long_read(&nr_cut);
		if (bytes >= MIN_BACKLOG && bytes <= MAX_BACKLOG)
			break;
	}
	if (nr_cut)
		fail("%u chains are cut, in %zu bytes of samples", nr_cut, bytes);
}

void add_first_sample_tests(void)
{
	add_test(by_clock, NULL, "first.clock");
	add_test(by_clock, (void *)FEW_ENTRIES, "first.max_stack");
	add_test(by_look_up, NULL, "first.look_up_only");
	add_test(while_away, do_nothing, "first.preempted");
	add_test(while_away, move_away, "first.moved");
	add_test(while_away, stop_event, "first.stopped_while_away");
	add_test(while_away, stop_group, "first.group_stopped_while_away");
	add_test(while_away, start_again, "first.started_while_away");
	add_test(while_away, use_other_event, "first.other_event_stopped");
	add_test(with_code_absent, NULL, "first.code_absent_for_long");
	add_test(by_switch, NULL, "first.context_switch");
	add_test(with_interrupts_off, NULL, "first.interrupts_off");
	add_test(with_interrupts_on, NULL, "first.interrupts_on");
	add_test(with_vdso_unmapped, NULL, "first.vdso_unmapped");
}
