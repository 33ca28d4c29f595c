// SPDX-License-Identifier: GPL-2.0
/*
 * User callchains must be the true call stack, frame for frame, wherever the
 * sample lands. This file runs the cases and judges their samples.
 */
#include <stdlib.h>

#include "cold.h"
#include "lib/maps.h"
#include "window.h"

#define MIN_SAMPLES		8
#define MAX_EXPLAINED		2
#define MAX_PCS			1024

struct source_info {
	const char *name;
	enum source source;
	unsigned int samples;
	const char *tracepoint;
	bool deferred;
};

static const struct source_info sources[] = {
	{ "user", IN_USER, 1000 },
	{ "syscall", IN_SYSCALL, 40 },
	{ "tracepoint", AT_TRACEPOINT, 16, "signal/signal_generate" },
	{ "sys_enter", AT_SYS_ENTER, 16, "raw_syscalls/sys_enter" },
	{ "switch", AT_SWITCH, 16, "sched/sched_switch" },
	{ "event", AT_OWN_EVENT, 16 },
	{ "cold", WHEN_COLD, 16, "raw_syscalls/sys_exit" },
#if defined(__x86_64__) || defined(__i386__)
	{ "user_deferred", IN_USER, 500, NULL, true },
	{ "tracepoint_deferred", AT_TRACEPOINT, 16, "signal/signal_generate", true },
	{ "sys_enter_deferred", AT_SYS_ENTER, 16, "raw_syscalls/sys_enter", true },
	{ "event_deferred", AT_OWN_EVENT, 16, NULL, true },
#endif
};

struct run {
	void (*path)(void);
	const struct source_info *source;
	const char *cpu_feature;
};

struct tally {
	unsigned int samples, on_target, explained, deferred;
	unsigned int verdicts[NR_VERDICTS];
	unsigned int nr_pcs;
	__u64 pcs[MAX_PCS];	/* hashed */
};

struct window window;
static struct sampler sampler;
static unsigned int wanted_samples;
static bool deferred;

static bool is_wanted(const struct source_info *source, unsigned int wanted)
{
	/* The clock in user mode finds these sources' stacks too, and many more. */
	bool repeats = wanted & IN_USER && source->source & EVERYWHERE & ~IN_USER;

	return wanted & source->source && (wanted & EVERY_WAY || !(repeats || source->deferred));
}

void add_case(const char *name, void (*path)(void), unsigned int wanted,
	      const char *cpu_feature)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		struct test *test;
		struct run *run;

		if (!is_wanted(&sources[i], wanted))
			continue;
		run = malloc(sizeof(*run));
		must(run);
		*run = (struct run){ path, &sources[i], cpu_feature };
		test = add_test(NULL, run, "%s.%s", name, sources[i].name);
		test->needs_no_clock = !(sources[i].source & (IN_USER | IN_SYSCALL));
	}
}

static void window_reset(void)
{
	struct sample sample;

	while (sampler_next(&sampler, &sample))
		;
	window.head = sampler_head(&sampler);
	window.seen = *window.head - 1;
	window.samples_left = wanted_samples;
	window.begun = false;
	window.open = true;
	sampler_start(&sampler);
}

void window_use(struct perf_event_attr attr)
{
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	attr.sample_max_stack = window.path.max_entries;
	if (deferred)
		defer_callchains(&attr);
	maps_populate();
	sampler_open(&sampler, &attr, 0, -1);
	if (window.source == WHEN_COLD)
		cold_prepare(&sampler);
	window_reset();
}

void window_follow_me(void)
{
	window.pid = getpid();
	window_use(sampler.attr);
}

void window_keep_event(void)
{
	/* A clock in step with the next event's could keep that one in the kernel. */
	sampler_stop(&sampler);
	must(dup(sampler.fd) >= 0);
}

static void count_pc(struct tally *tally, __u64 pc)
{
	unsigned int slot = pc / 2 % MAX_PCS;

	while (tally->pcs[slot] && tally->pcs[slot] != pc)
		slot = (slot + 1) % MAX_PCS;
	if (!tally->pcs[slot] && tally->nr_pcs < MAX_PCS / 2) {
		tally->pcs[slot] = pc;
		tally->nr_pcs++;
	}
}

static bool may_be_cut(const struct sample *sample)
{
	/* A PMU's interrupt can skid into the kernel, despite exclude_kernel. */
	bool skidded = window.source == IN_USER && sample->cpumode != PERF_RECORD_MISC_USER;

	return window.path.may_be_cut || (skidded && window.delivers_signals);
}

static void judge_sample(struct tally *tally, const struct sample *sample)
{
	enum verdict verdict = judge_chain(&window.path, &sample->user, false);
	__u64 pc = sample->user.nr ? sample->user.ip[0] : 0;
	__u64 ip = sample->cpumode == PERF_RECORD_MISC_USER ? sample->ip : pc;

	if (!pc)
		fail("a sample at %#llx has no user chain", (unsigned long long)sample->ip);
	if (pc != ip && !(window.runs_out_of_line && !function_at(ip)))
		fail("the chain starts at %#llx, the sample's ip is %#llx",
		     (unsigned long long)pc, (unsigned long long)ip);

	tally->samples++;
	tally->verdicts[verdict]++;
	tally->deferred += !!sample->cookie;
	tally->on_target += !window.target || window.target(ip);
	count_pc(tally, pc);
	if (verdict == CHAIN_CUT && may_be_cut(sample))
		return;
	if (verdict != CHAIN_EXACT && tally->explained++ < MAX_EXPLAINED) {
		note("sample %u, from %s mode, is %s:", tally->samples,
		     sample->cpumode == PERF_RECORD_MISC_USER ? "user" : "kernel",
		     verdict == CHAIN_CUT ? "cut short" : "wrong");
		judge_chain(&window.path, &sample->user, true);
	}
}

void window_check(void)
{
	struct tally tally = {};
	struct sample sample;
	bool inexact;

	sampler_stop(&sampler);
	if (window.open)
		fail("the case did not finish its loop");
	maps_read();
	while (sampler_next(&sampler, &sample))
		if (sampler.tail - window.start - 1 < window.end - window.start)
			judge_sample(&tally, &sample);

	inexact = tally.explained;
	if (inexact || option_verbose)
		note("%u exact, %u cut short, %u wrong, at %u different pcs",
		     tally.verdicts[CHAIN_EXACT], tally.verdicts[CHAIN_CUT],
		     tally.verdicts[CHAIN_WRONG], tally.nr_pcs);
	if (inexact) {
		/* A wrong chain has no figure, as no number of them is tolerable. */
		if (!tally.verdicts[CHAIN_WRONG])
			note_figure(tally.explained);
		_exit(KSFT_FAIL);
	}
	if (tally.samples < MIN_SAMPLES)
		fail("too few samples: %u", tally.samples);
	if (window.source == WHEN_COLD)
		cold_check(tally.samples);
	/* A kernel that cannot defer takes the flag all the same. */
	if (deferred && window.source & EVERYWHERE && !tally.deferred)
		fail("no chain was deferred");
	if (!tally.on_target)
		fail("none of %u samples is in the code that this case is for",
		     tally.samples);
	window_reset();
}

static void prepare(const struct run *run)
{
	const struct source_info *source = run->source;
	struct perf_event_attr attr = clock_event();

	if (run->cpu_feature && !cpu_has(run->cpu_feature))
		skip("the CPU lacks %s", run->cpu_feature);
	deferred = source->deferred;
	if (deferred)
		require_deferral();
	stay_on_this_cpu();
	window.source = source->source;
	window.pid = getpid();
	window.path.max_entries = read_number(MAX_STACK);
	wanted_samples = option_samples ?: source->samples;
	if (source->source == AT_OWN_EVENT)
		return;

	if (source->tracepoint)
		attr = tracepoint_event(source->tracepoint);
	attr.exclude_kernel = source->source == IN_USER;
	attr.exclude_user = source->source == IN_SYSCALL;
	window_use(attr);
}

SAMPLED(main) int main(int argc, char **argv)
{
	const struct run *run = fork_tests(argc, argv)->arg;

	RECORD(main);
	main_info.root = ROOT_PROCESS;
	prepare(run);
	run->path();
	window_check();
	pass();
}
