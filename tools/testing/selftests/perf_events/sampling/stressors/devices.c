// SPDX-License-Identifier: GPL-2.0
/*
 * A read of a device can have side effects, so no walk may make one, wherever a false
 * return address or frame pointer leads. Some memory is mapped as a device is, and a
 * breakpoint counts the kernel's reads of it.
 */
#include "stress.h"

static unsigned long *device;

/* A ring buffer on newer kernels, and the vDSO's data on older ones. */
static unsigned long *find_pfn_mapping(void)
{
	FILE *file = fopen("/proc/self/smaps", "r");
	unsigned long start = 0, first, end;
	char line[4096];

	must(file);
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%lx-%lx", &first, &end) == 2)
			start = strstr(line, "[perf_event]") || strstr(line, "[vvar]") ? first : 0;
		else if (start && !strncmp(line, "VmFlags:", 8) && strstr(line, " pf "))
			return (unsigned long *)start;
	}
	skip("nothing is mapped as a device is");
}

/* For one system call, every saved word of the caller's frame points into the device. */
static __opaque __makes_syscalls void call_on_false_stack(void)
{
	unsigned long *frame = __builtin_frame_address(0), saved[2] = { frame[0], frame[1] };

	WRITE_ONCE(frame[0], (unsigned long)device);
	WRITE_ONCE(frame[1], (unsigned long)device);
	raw_syscall(__NR_getppid, 0, 0, 0);
	WRITE_ONCE(frame[1], saved[1]);
	raw_syscall(__NR_getppid, 0, 0, 0);
	WRITE_ONCE(frame[0], saved[0]);
}

static __opaque void call_with_frame_pointer(void)
{
	escape(__builtin_frame_address(0));
	call_on_false_stack();
	barrier();
}

static __u64 count_of(int fd)
{
	__u64 count;

	must(read(fd, &count, sizeof(count)) == sizeof(count));
	return count;
}

static void not_read(const void *unused)
{
	struct perf_event_attr attr = tracepoint_event("raw_syscalls/sys_enter"), watch;
	struct sampler sampler;
	int reads, pipes[2];
	__u64 before;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	sampler_open(&sampler, &attr, 0, -1);
	device = find_pfn_mapping() + 64;
	READ_ONCE(*device);
	watch = kernel_access_event(device);
	watch.sample_period = 0;
	reads = must_open_event(&watch, 0, -1);
	must(!pipe(pipes) && write(pipes[1], device, 1) == 1);
	before = count_of(reads);
	if (!before)
		fail("the breakpoint does not count the kernel's reads");

	sampler_start(&sampler);
	call_with_frame_pointer();
	sampler_stop(&sampler);
	if (count_of(reads) != before)
		fail("a walk has read the device");
}

void add_device_tests(void)
{
	if (KERNEL_READS_CAN_BE_WATCHED)
		add_test(not_read, NULL, "device.not_read");
}
