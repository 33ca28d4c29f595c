// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU can give a sample an ip that does not go with its other registers, or
 * interrupt the kernel before it has saved the task's. A module stands in for one.
 */
#include <fcntl.h>

#include "trace.h"

#define PARAMETER	"/sys/module/perf_chain_pmu/parameters/sample"

static struct sampler sampler;
static unsigned long sender_return;

static __opaque __makes_syscalls void send(int fd, const char *request, size_t size)
{
	raw_syscall(__NR_write, fd, (long)request, size);
}

static __opaque void send_from_here(int fd, const char *request)
{
	sender_return = (unsigned long)__builtin_return_address(0);
	send(fd, request, strlen(request));
	barrier();
}

static __maybe_unused __opaque struct sample take_sample(const char *kind, __u64 ip)
{
	struct perf_event_attr attr = software_event(PERF_COUNT_SW_DUMMY);
	int fd = open(PARAMETER, O_WRONLY);
	struct sample sample;
	char request[64];

	must(fd >= 0);
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	sampler_open(&sampler, &attr, 0, -1);
	sampler_start(&sampler);
	snprintf(request, sizeof(request), "%s %d %llx", kind, sampler.fd, (unsigned long long)ip);
	send_from_here(fd, request);
	if (!sampler_next(&sampler, &sample))
		fail("the module sent no sample of the kind \"%s\"", kind);
	return sample;
}

static __maybe_unused bool chain_has(const struct chain *chain, __u64 address)
{
	for (unsigned int i = 0; i < chain->nr; i++)
		if (chain->ip[i] == address)
			return true;
	return false;
}

#if defined(__x86_64__) || defined(__i386__)
static void expect_user_chain(const char *kind, const char *symbol, bool expected)
{
	struct sample sample = take_sample(kind, kallsyms_address(symbol));

	if (expected ? !chain_has(&sample.user, sender_return) : sample.user.nr)
		fail("at %s with the registers %s, the user chain has %u entries",
		     symbol, kind, sample.user.nr);
}

static void in_entry_code(const void *unused)
{
	const char *entry = kernel_is_64bit() ? "entry_SYSCALL_64_after_hwframe" : "entry_INT80_32";

	expect_user_chain("saved", entry, true);
	expect_user_chain("half_saved", entry, false);
	if (kernel_is_64bit())
		expect_user_chain("saved", "entry_SYSCALL_64", false);
	expect_user_chain("half_saved", kernel_is_64bit() ? "syscall_return_via_sysret" :
							    "restore_all_switch_stack", true);
}

static __opaque void elsewhere(void)
{
}

/* A rule for that function would take the top of the stack for its return address. */
static void precise_ip(const void *unused)
{
	struct sample plain = take_sample("saved", kallsyms_address("schedule"));
	struct sample sample = take_sample("precise", (unsigned long)elsewhere);

	if (!sample.user.nr || sample.user.ip[0] != (unsigned long)elsewhere)
		fail("the chain does not start at the PMU's ip");
	if (chain_has(&sample.user, plain.user.ip[1]))
		fail("the chain has a caller that never called that ip");
}
#endif

#ifdef __powerpc64__
static void expect_from_siar(__u64 siar, unsigned int callers_before)
{
	struct sample sample = take_sample("siar", siar);

	if (sample.ip != siar)
		skip("SIAR cannot be set");
	if (sample.user.ip[0] != siar)
		fail("the chain starts at %#llx, not at SIAR",
		     (unsigned long long)sample.user.ip[0]);
	if (sample.user.nr <= callers_before + 1 ||
	    sample.user.ip[callers_before + 1] != sender_return)
		fail("the chain does not go on with the callers of SIAR's function");
}

static void from_siar(const void *unused)
{
	struct sample plain = take_sample("siar", 0);
	__u64 nip = plain.user.ip[0], caller = plain.user.ip[1];

	if (!chain_has(&plain.user, sender_return))
		fail("the chain is short even without SIAR");
	expect_from_siar(nip - 8, 1);
	expect_from_siar(caller - 8, 0);
}
#endif

static __maybe_unused void with_pmu_module(const void *test)
{
	with_module("perf_chain_pmu", (void (*)(const void *))test);
}

void add_pmu_tests(void)
{
#if defined(__x86_64__) || defined(__i386__)
	add_test(with_pmu_module, in_entry_code, "pmu.in_entry_code");
	add_test(with_pmu_module, precise_ip, "pmu.precise_ip");
#elif defined(__powerpc64__)
	add_test(with_pmu_module, from_siar, "pmu.from_siar");
#endif
}
