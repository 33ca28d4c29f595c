// SPDX-License-Identifier: GPL-2.0
/*
 * A child process that holds chosen values in all of its registers.
 */
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "holder.h"
#include "runner.h"

extern const char spin_start[], spin_end[], syscall_start[], syscall_end[];

#define LABEL(name)	".globl " #name "; .hidden " #name "; " #name ":\n"

static __opaque __makes_syscalls void __noreturn
hold_registers(const reg_t *values, bool spin)
{
	register const reg_t *table asm(TABLE_REGISTER) = values;

	if (spin)
		asm volatile(LOAD_REGISTERS
			     LABEL(spin_start) "1:" STORE_INSN
			     LABEL(spin_end) LOOP_INSN : : "r"(table) : "memory");
	else
		asm volatile("1:" LOAD_REGISTERS
			     LABEL(syscall_start) SYSCALL_INSN
			     LABEL(syscall_end) LOOP_INSN : : "r"(table) : "memory");
	__builtin_unreachable();
}

void holder_init(struct holder *holder, enum holder_action action)
{
	/* The layout of the old system call, whatever libc's time_t is. */
	static const long nap[2] = { 0, 500000 };
	static char stack[256] __aligned(16);

	holder->action = action;
	for (int set = 0; set < 2; set++) {
		reg_t *values = holder->values[set];

		/* Half of them are negative. */
		for (int reg = 0; reg < 64; reg++)
			values[reg] = (2 * reg + set + 1) * 0x9e3779b97f4a7c15ULL;
		values[REG_TABLE] = (long)holder->values[!set];
		values[REG_SP] = (long)&stack[64 + 16 * set];
		if (action == HOLDER_KILL) {
			values[REG_NR] = __NR_kill;
			values[REG_ARG1] = SIGURG;
		} else if (action == HOLDER_SLEEP) {
			values[REG_NR] = __NR_nanosleep;
			values[REG_ARG0] = (long)nap;
			values[REG_ARG1] = 0;
		}
	}
	if (action == HOLDER_SPIN) {
		void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		must(page != MAP_FAILED);
		holder->values[0][REG_ARG0] = (long)page;
	}
}

static void aim_signals(struct holder *holder, pid_t pid)
{
	if (holder->action != HOLDER_KILL)
		return;
	holder->values[0][REG_ARG0] = pid;
	holder->values[1][REG_ARG0] = pid;
}

void holder_start(struct holder *holder, struct perf_event_attr attr)
{
	int status;

	holder->pid = fork();
	must(holder->pid >= 0);
	aim_signals(holder, holder->pid ?: getpid());
	if (!holder->pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		raise(SIGSTOP);
		hold_registers(holder->values[0], holder->action == HOLDER_SPIN);
	}
	must(waitpid(holder->pid, &status, WUNTRACED) == holder->pid);

	attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user |= LOADED_REGISTERS | REG(REG_PC);
	sampler_open(&holder->sampler, &attr, holder->pid, -1);
	sampler_start(&holder->sampler);
	must(!kill(holder->pid, SIGCONT));
}

void holder_stop(struct holder *holder)
{
	must(!kill(holder->pid, SIGKILL));
	must(waitpid(holder->pid, NULL, 0) == holder->pid);
	sampler_close(&holder->sampler);
}

static bool is_between(__u64 pc, const char *start, const char *end)
{
	pc |= ISA_MODE_BITS;
	return pc >= ((unsigned long)start | ISA_MODE_BITS) &&
	       pc <= ((unsigned long)end | ISA_MODE_BITS);
}

const reg_t *holder_next(struct holder *holder, struct sample *sample)
{
	const __u64 *regs = sample->regs_user.value;

	for (;;) {
		while (!sampler_next(&holder->sampler, sample)) {
			if (waitpid(holder->pid, NULL, WNOHANG))
				fail("the child that holds the registers died");
			usleep(1000);
		}
		if (sample->regs_user.abi == PERF_SAMPLE_REGS_ABI_NONE)
			fail("a user task's sample has no user registers");
		if (is_between(regs[REG_PC], spin_start, spin_end))
			return holder->values[0];
		/* If sp is wrong, it will not match the first set either. */
		if (is_between(regs[REG_PC], syscall_start, syscall_end))
			return holder->values[(reg_t)regs[REG_SP] ==
					      holder->values[1][REG_SP]];
	}
}
