// SPDX-License-Identifier: GPL-2.0
/*
 * Sample each workload from every kind of source at once. The kernel must not
 * hang, warn or write a malformed record, and the program must not notice.
 */
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/holder.h"
#include "stress.h"

#define MAX_CPUS	4
#define MAX_CONTEXTS	"/proc/sys/kernel/perf_event_max_contexts_per_stack"
#define HOTPLUG_CPU	"/sys/devices/system/cpu/cpu1/online"

static const char *const source_names[] = {
	"the clock", "page faults", "context switches", "the page allocator",
};

#define NR_SOURCES	ARRAY_SIZE(source_names)

struct load {
	pid_t pid;
	cpu_set_t cpus;
	unsigned int nr_samplers, max_stack, nr_drains;
	struct sampler samplers[MAX_CPUS * NR_SOURCES];
	unsigned long samples[NR_SOURCES], total;
};

void check_user_chain(const struct sample *sample)
{
	unsigned long top = top_of_user_space();

	/* The pc is what it is; in execve() it is not yet the new program's. */
	for (unsigned int i = 1; i < sample->user.nr; i++)
		if (!sample->user.ip[i] || sample->user.ip[i] >= top)
			fail("entry %u of a user chain is %#llx", i,
			     (unsigned long long)sample->user.ip[i]);
}

static struct perf_event_attr with_everything(struct perf_event_attr attr)
{
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN |
			   PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
			   field_after_stack(&attr) | PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_user = LOADED_REGISTERS;
	attr.sample_regs_intr = REG(REG_PC) | REG(REG_SP);
	attr.sample_stack_user = 512;
	return attr;
}

static void open_samplers(struct load *load)
{
	struct perf_event_attr sources[NR_SOURCES] = {
		clock_event(),
		software_event(PERF_COUNT_SW_PAGE_FAULTS),
		software_event(PERF_COUNT_SW_CONTEXT_SWITCHES),
		/* It fires with mmap_lock held. */
		tracepoint_event("kmem/mm_page_alloc"),
	};

	load->nr_samplers = 0;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		for (size_t i = 0; CPU_ISSET(cpu, &load->cpus) && i < NR_SOURCES; i++) {
			struct sampler *sampler = &load->samplers[load->nr_samplers++];
			struct perf_event_attr attr = with_everything(sources[i]);

			attr.inherit = 1;
			sampler_open(sampler, &attr, load->pid, cpu);
			sampler_start(sampler);
		}
	}
}

static void close_samplers(struct load *load)
{
	while (load->nr_samplers)
		sampler_close(&load->samplers[--load->nr_samplers]);
}

static void start_load(struct load *load, void (*workload)(void))
{
	*load = (struct load){ .max_stack = read_number(MAX_STACK) };
	must(!sched_getaffinity(0, sizeof(load->cpus), &load->cpus));
	for (int cpu = CPU_SETSIZE - 1; CPU_COUNT(&load->cpus) > MAX_CPUS; cpu--)
		CPU_CLR(cpu, &load->cpus);

	load->pid = fork();
	must(load->pid >= 0);
	if (!load->pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sched_setaffinity(0, sizeof(load->cpus), &load->cpus);
		raise(SIGSTOP);
		workload();
		fail("the workload returned");
	}
	must(waitpid(load->pid, NULL, WUNTRACED) == load->pid);
	open_samplers(load);
	must(!kill(load->pid, SIGCONT));
}

/*
 * If a sample takes just as long as the period, each is due as the last one ends, and the
 * workload never runs. Under an emulator's exact clock that lasts, so sample faster at times.
 */
static void vary_period(struct load *load)
{
	__u64 period = clock_event().sample_period;

	period -= ++load->nr_drains % 2 * period / 8;
	for (unsigned int i = 0; i < load->nr_samplers; i += NR_SOURCES)
		must(!ioctl(load->samplers[i].fd, PERF_EVENT_IOC_PERIOD, &period));
}

static void drain(struct load *load)
{
	struct sample sample;
	int status;

	vary_period(load);
	usleep(10000);
	for (unsigned int i = 0; i < load->nr_samplers; i++) {
		while (sampler_next(&load->samplers[i], &sample)) {
			if (sample.kernel.nr + sample.user.nr > load->max_stack)
				fail("a chain has %u entries; the limit is %u",
				     sample.kernel.nr + sample.user.nr, load->max_stack);
			check_user_chain(&sample);
			load->samples[i % NR_SOURCES]++;
			load->total++;
		}
	}
	if (waitpid(load->pid, &status, WNOHANG))
		fail("the sampled program ended, with status %#x", status);
}

static bool has_enough(const struct load *load)
{
	for (size_t i = 0; i < NR_SOURCES; i++)
		if (load->samples[i] < 8)
			return false;
	return load->total >= (option_samples ?: 400);
}

static void finish_load(struct load *load)
{
	while (!has_enough(load))
		drain(load);
	must(!kill(load->pid, SIGKILL));
	must(waitpid(load->pid, NULL, 0) == load->pid);
	close_samplers(load);
	for (size_t i = 0; option_verbose && i < NR_SOURCES; i++)
		note("%lu samples from %s", load->samples[i], source_names[i]);
}

static void sample_workload(const void *workload)
{
	struct load load;

	start_load(&load, ((const struct workload *)workload)->run);
	finish_load(&load);
}

/* With every other register garbage as well. */
static void garbage_sp(const void *unused)
{
	unsigned long top = top_of_user_space();
	unsigned long hole = (unsigned long)map_pages(1, PROT_NONE);
	unsigned long values[] = {
		0, 1, hole, hole - 2, (unsigned long)&top + 1, top - 4, top, -8UL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		struct perf_event_attr attr = with_everything(clock_event());
		struct holder holder;
		struct sample sample;

		holder_init(&holder, HOLDER_SPIN);
		holder.values[0][REG_SP] = values[i];
		holder_start(&holder, attr);
		for (size_t n = 0; n < (option_samples ?: 128) / ARRAY_SIZE(values); n++) {
			holder_next(&holder, &sample);
			check_user_chain(&sample);
		}
		holder_stop(&holder);
	}
}

/* The last close frees what the walks use, and the next open allocates it. */
static void reopening(const void *unused)
{
	struct load load;

	/* A round waits for RCU, and takes few samples. */
	option_samples = 0;
	start_load(&load, process_churn);
	for (int i = 0; i < 8 || !has_enough(&load); i++) {
		drain(&load);
		close_samplers(&load);
		open_samplers(&load);
	}
	finish_load(&load);
}

static void cpu_hotplug(const void *unused)
{
	struct load load;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		skip("there is one CPU");
	require_file(HOTPLUG_CPU, "the kernel cannot take CPU 1 offline");
	if (!read_number(HOTPLUG_CPU))
		skip("CPU 1 is offline");
	start_load(&load, process_churn);
	for (int i = 0; i < 4; i++) {
		must(write_text(HOTPLUG_CPU, "0"));
		usleep(10000);
		must(write_text(HOTPLUG_CPU, "1"));
		drain(&load);
	}
	finish_load(&load);
}

struct limit {
	const char *name, *path, *value;
	struct workload workload;
};

static const struct limit limits[] = {
	{ "max_stack", MAX_STACK, "0", { .run = deep_recursion } },
	{ "max_stack", MAX_STACK, "1", { .run = deep_recursion } },
	{ "max_stack", MAX_STACK, "8000", { .run = deep_recursion } },
	{ "max_contexts", MAX_CONTEXTS, "0", { .run = nested_signals } },
	{ "max_contexts", MAX_CONTEXTS, "1", { .run = nested_signals } },
	{ "max_contexts", MAX_CONTEXTS, "1000", { .run = nested_signals } },
	{ "look_ahead", LOOK_AHEAD, "0", { .run = process_churn } },
};

static void with_limit(const void *arg)
{
	const struct limit *limit = arg;

	with_sysctl(limit->path, limit->value, sample_workload, &limit->workload);
}

/* One deferred record serves every event, so the limit of the one it goes to must not cut it. */
static __maybe_unused void deferred_for_others(const void *unused)
{
	struct perf_event_attr attr = tracepoint_event("signal/signal_generate");
	struct sampler sampler;
	struct sample sample;

	require_deferral();
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	attr.sample_max_stack = 1;
	defer_callchains(&attr);
	sampler_open(&sampler, &attr, 0, -1);
	sampler_start(&sampler);
	kill(getpid(), SIGURG);
	must(sampler_next(&sampler, &sample));
	if (!sample.cookie)
		fail("the chain was not deferred");
	if (sample.user.nr <= attr.sample_max_stack)
		fail("the deferred chain was cut to the limit of the event that carries it");
}

void add_load_tests(void)
{
	for (const struct workload *w = workloads; w->name; w++)
		add_test(sample_workload, w, "load.%s", w->name);
	add_test(garbage_sp, NULL, "load.garbage_sp");
	add_test(reopening, NULL, "load.reopening");
	add_test(cpu_hotplug, NULL, "load.cpu_hotplug");
	for (const struct limit *l = limits; l < limits + ARRAY_SIZE(limits); l++)
		add_test(with_limit, l, "limit.%s_%s", l->name, l->value);
#if defined(__x86_64__) || defined(__i386__)
	add_test(deferred_for_others, NULL, "limit.deferred_for_others");
#endif
}
