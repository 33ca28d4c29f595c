// SPDX-License-Identifier: GPL-2.0
/*
 * Cases for uprobes, which hide an instruction and run it elsewhere, and for
 * uretprobes, which hide a return address.
 */
#include <sys/mman.h>

#include "window.h"

#define uprobe(fn)	uprobe_at((unsigned long)fn##_start, false)
#define uretprobe(fn)	uprobe_at((unsigned long)fn##_start, true)

static int plant(struct perf_event_attr attr)
{
	window.runs_out_of_line = true;
	attr.sample_period = 0;
	return must_open_event(&attr, 0, -1);
}

/* Through a pointer, so that the call enters at the function's very start. */
#define call_at_start(fn, ...) do {						\
	typeof(fn) *__fn = fn;							\
										\
	asm volatile("" : "+r"(__fn));						\
	CALL(__fn(__VA_ARGS__));						\
} while (0)

SAMPLED(unprobed) static void unprobed(bool loop)
{
	RECORD(unprobed);
	CALLED_BY(work, unprobed);
	if (!loop)
		return;
	WHILE_SAMPLING(unprobed)
		work();
}

/* These cannot RECORD(): they would see the uretprobe's trampoline. */
SAMPLED(probed_inner) __probed static void probed_inner(bool loop)
{
	CALL(unprobed(loop));
}

SAMPLED(probed_outer) __probed static void probed_outer(bool loop)
{
	CALLED_BY(probed_inner, probed_outer);
	call_at_start(probed_inner, loop);
}

SAMPLED(pass_probes) __probed __makes_syscalls static void pass_probes(void)
{
	__u32 noise = 0;

	RECORD(pass_probes);
	CALLED_BY(probed_outer, pass_probes);
	window.samples_left = window.samples_left / 16 + 16;	/* mostly kernel time */
	WHILE_SAMPLING(pass_probes) {
		call_at_start(probed_outer, false);
		/*
		 * A coarse timer can fall into step with this loop, and never
		 * find it in user mode. Varying the user time would draw the
		 * samples away from the probes.
		 */
		noise = next_noise(noise);
		if (noise >> 31)
			raw_syscall(__NR_getppid, 0, 0, 0);
	}
}

CASE(uprobe_hit, AT_OWN_EVENT)
{
	RECORD(uprobe_hit);
	window_use(uprobe(probed_inner));
	CALL(pass_probes());
}

/* On the breakpoint, and in the slot where the hidden instruction runs. */
CASE(uprobe_slot, IN_USER)
{
	RECORD(uprobe_slot);
	plant(uprobe(probed_inner));
	CALL(pass_probes());
}

/* The breakpoint is in the way of whoever follows the caller's code. */
CASE(uprobe_after_call, IN_USER | AT_TRACEPOINT)
{
	RECORD(uprobe_after_call);
	call_at_start(probed_outer, false);
	plant(uprobe_at(unprobed_info.return_address, false));
	CALLED_BY(probed_outer, uprobe_after_call);
	call_at_start(probed_outer, true);
}

static int probe_fd;

static void toggle_uprobe(unsigned long call, bool on)
{
	if (on && IS_COMPACT_CALL(call))
		skip("a compact branch cannot have a uprobe");
	if (on)
		probe_fd = plant(uprobe_at(call, false));
	else
		close(probe_fd);
}

/* As a debugger does, it writes to a private copy of the page. */
static void toggle_breakpoint(unsigned long call, bool on)
{
	static const breakpoint_t breakpoint = BREAKPOINT;
	static breakpoint_t original;
	void *page = (void *)(call & -(unsigned long)getpagesize());

	must(!mprotect(page, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC));
	if (on)
		memcpy(&original, (void *)call, sizeof(original));
	memcpy((void *)call, on ? &breakpoint : &original, sizeof(original));
	must(!mprotect(page, getpagesize(), PROT_READ | PROT_EXEC));
}

SAMPLED(under_probed_call) static void under_probed_call(void (*toggle)(unsigned long, bool))
{
	unsigned long call = (RETURN_ADDRESS() & ~ISA_MODE_BITS) - CALL_SIZE;

	RECORD(under_probed_call);
	CALLED_BY(work, under_probed_call);
	for (int on = 1; on >= 0; on--) {
		toggle(call, on);
		/* New code makes the kernel forget what it knew from before the probe. */
		if (on)
			must(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
			     MAP_FAILED);
		WHILE_SAMPLING(under_probed_call)
			work();
		if (on)
			window_check();
	}
}

static __probed void uprobe_on_call(void);

/* A call that is under way is hidden from the check on its return address. */
CASE(uprobe_on_call, AT_TRACEPOINT)
{
	RECORD(uprobe_on_call);
	CALL(under_probed_call(toggle_uprobe));
}

CASE(breakpoint_on_call, AT_TRACEPOINT)
{
	RECORD(breakpoint_on_call);
	CALL(under_probed_call(toggle_breakpoint));
}

CASE(uretprobe_hit, AT_OWN_EVENT)
{
	RECORD(uretprobe_hit);
	plant(uretprobe(probed_outer));
	window_use(uretprobe(probed_inner));
	CALL(pass_probes());
}

static __probed void uretprobe_pending(void);

/* To unmap the code would take the probes out of it. */
CASE(uretprobe_pending, WHILE_MAPPED)
{
	RECORD(uretprobe_pending);
	plant(uretprobe(probed_outer));
	plant(uretprobe(probed_inner));
	CALLED_BY(probed_outer, uretprobe_pending);
	call_at_start(probed_outer, true);
}

/* Also while a return address is being hidden, and in the trampoline. */
CASE(uretprobe_passing, IN_USER)
{
	RECORD(uretprobe_passing);
	plant(uretprobe(probed_outer));
	plant(uretprobe(probed_inner));
	window.path.may_be_cut = true;
	CALL(pass_probes());
}
