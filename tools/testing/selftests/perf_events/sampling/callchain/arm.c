// SPDX-License-Identifier: GPL-2.0
/*
 * Cases for Arm: calls between A32 and Thumb, the helpers in the vector page, and the
 * ways back from a signal handler that the C library does not use.
 */
#include "window.h"

#define __a32		__attribute__((__target__("arm")))
#define __thumb		__attribute__((__target__("thumb")))

SAMPLED(thumb_inner) __thumb static void thumb_inner(void)
{
	RECORD(thumb_inner);
	CALL(work());
}

SAMPLED(a32_inner) __a32 static void a32_inner(void (*next)(void))
{
	RECORD(a32_inner);
	CALL(next());
}

SAMPLED(thumb_outer) __thumb static void thumb_outer(void)
{
	RECORD(thumb_outer);
	CALL(a32_inner(thumb_inner));
}

SAMPLED(a32_outer) __a32 static void a32_outer(void)
{
	RECORD(a32_outer);
	CALL(thumb_outer());
}

CASE(mixed_modes, EVERYWHERE)
{
	RECORD(mixed_modes);
	CALLED_BY(work, thumb_inner);
	WHILE_SAMPLING(mixed_modes)
		a32_outer();
}

#ifdef __ARM_FP
SAMPLED(saves_vfp) static void saves_vfp(void)
{
	RECORD(saves_vfp);
	asm volatile("" : : : "d8", "d9", "d10");
	CALL(work());
}

CASE(vfp_frame, EVERYWHERE)
{
	RECORD(vfp_frame);
	CALLED_BY(work, saves_vfp);
	WHILE_SAMPLING(vfp_frame)
		saves_vfp();
}
#endif

/* Each of these takes up to three words, and is content with pointers to zeros. */
#define KUSER_CMPXCHG64		0xffff0f60
#define KUSER_MEMORY_BARRIER	0xffff0fa0
#define KUSER_CMPXCHG		0xffff0fc0
#define KUSER_GET_TLS		0xffff0fe0
#define KUSER_VERSION		0xffff0ffc

static struct function kuser_info = {
	"a kuser helper", (char *)KUSER_CMPXCHG64, (char *)KUSER_VERSION
};

static bool in_kuser(__u64 pc)
{
	return function_holds(&kuser_info, pc);
}

SAMPLED(keep_helping) static void keep_helping(unsigned long address)
{
	void (*helper)(void *, void *, void *) = (void *)address;
	static long long zero;

	RECORD(keep_helping);
	if (!file_has("/proc/self/maps", "[vectors]"))
		skip("the kernel has no kuser helpers");
	function_add(&kuser_info);
	CALLED_BY(kuser, keep_helping);
	window.target = in_kuser;
	WHILE_SAMPLING(keep_helping)
		helper(&zero, &zero, &zero);
}

#define KUSER_CASE(name, address)						\
	CASE(name, IN_USER)							\
	{									\
		RECORD(name);							\
		CALL(keep_helping(address));					\
	}

KUSER_CASE(kuser_cmpxchg64, KUSER_CMPXCHG64)
KUSER_CASE(kuser_memory_barrier, KUSER_MEMORY_BARRIER)
KUSER_CASE(kuser_cmpxchg, KUSER_CMPXCHG)
KUSER_CASE(kuser_get_tls, KUSER_GET_TLS)

#define TEXT(x)		#x
#define NUMBER(x)	TEXT(x)

/* As in musl, a function comes right after the system call. */
#define RESTORER(name, isa, move, nr)						\
static __attribute__((naked, target(isa))) void name(void)			\
{										\
	asm(".syntax unified; " move " r7, #" NUMBER(nr) "; svc 0; bx lr");	\
}

RESTORER(a32_restorer, "arm", "mov", __NR_sigreturn)
RESTORER(a32_rt_restorer, "arm", "mov", __NR_rt_sigreturn)
RESTORER(thumb_restorer, "thumb", "movs", __NR_sigreturn)
RESTORER(thumb_rt_restorer, "thumb", "movs", __NR_rt_sigreturn)

#define KERNEL_SA_RESTORER	0x04000000

/* With no @restorer the kernel uses its own, in the handler's instruction set. */
static void handle(int signal, void *handler, unsigned long flags, void (*restorer)(void))
{
	struct {
		void *handler;
		unsigned long flags;
		void (*restorer)(void);
		unsigned long mask[2];
	} action = { handler, flags | (restorer ? KERNEL_SA_RESTORER : 0), restorer };

	must(!syscall(__NR_rt_sigaction, signal, &action, NULL, sizeof(action.mask)));
}

SAMPLED(sends_signal) static void sends_signal(void)
{
	raw_syscall(__NR_kill, window.pid, SIGUSR1, 0);
}

SAMPLED(returns_soon) static void returns_soon(int signal)
{
	RECORD(returns_soon);
	CALL(work());
}

SAMPLED(keep_signalling) static void keep_signalling(int flags, void (*restorer)(void))
{
	RECORD(keep_signalling);
	CALLED_BY(sends_signal, keep_signalling);
	CALLED_BY(work, returns_soon);
	returns_soon_info.interrupted = &sends_signal_info;
	handle(SIGUSR1, returns_soon, flags, restorer);
	if (window.source == AT_SYS_ENTER)
		window.target = in_signal_trampoline;
	else
		window.samples_left /= 8;	/* most of the time is the kernel's */
	WHILE_SAMPLING(keep_signalling)
		sends_signal();
}

#define RESTORER_CASE(name, flags, restorer)					\
	CASE(name, IN_USER | AT_SYS_ENTER)					\
	{									\
		RECORD(name);							\
		CALL(keep_signalling(flags, restorer));				\
	}

RESTORER_CASE(sigpage_plain, 0, NULL)
RESTORER_CASE(sigpage_siginfo, SA_SIGINFO, NULL)
RESTORER_CASE(restorer_a32_plain, 0, a32_restorer)
RESTORER_CASE(restorer_a32_siginfo, SA_SIGINFO, a32_rt_restorer)
RESTORER_CASE(restorer_thumb_plain, 0, thumb_restorer)
RESTORER_CASE(restorer_thumb_siginfo, SA_SIGINFO, thumb_rt_restorer)

SAMPLED(stays_in_handler) static void stays_in_handler(int signal)
{
	RECORD(stays_in_handler);
	CALLED_BY(work, stays_in_handler);
	WHILE_SAMPLING(stays_in_handler)
		work();
	window_check();
	pass();
}

/* The helper faults with its frame built, and the handler never returns to it. */
CASE(signal_in_kuser, IN_USER)
{
	void (*helper)(void *, void *, void *) = (void *)KUSER_CMPXCHG64;

	RECORD(signal_in_kuser);
	if (!file_has("/proc/self/maps", "[vectors]"))
		skip("the kernel has no kuser helpers");
	function_add(&kuser_info);
	CALLED_BY(kuser, signal_in_kuser);
	stays_in_handler_info.interrupted = &kuser_info;
	handle(SIGSEGV, stays_in_handler, 0, NULL);
	CALL(helper(NULL, NULL, NULL));
}
