/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SAMPLING_ARCH_X86_H
#define SAMPLING_ARCH_X86_H

static __always_inline void raw_syscall(long nr, long arg0, long arg1, long arg2)
{
#ifdef __x86_64__
	asm volatile("syscall" : "+a"(nr) : "D"(arg0), "S"(arg1), "d"(arg2)
		     : "rcx", "r11", "memory");
#else
	asm volatile("int $0x80" : "+a"(nr) : "b"(arg0), "c"(arg1), "d"(arg2)
		     : "memory");
#endif
}

typedef unsigned long reg_t;

#ifdef __x86_64__
#define LOAD_REGISTERS								\
	".irp n, 8,9,10,11,12,13,14,15\n"					\
	"mov 8 * (8 + \\n)(%%rdx), %%r\\n\n"					\
	".endr\n"								\
	"mov 0(%%rdx), %%rax; mov 8(%%rdx), %%rbx; mov 16(%%rdx), %%rcx\n"	\
	"mov 32(%%rdx), %%rsi; mov 40(%%rdx), %%rdi; mov 48(%%rdx), %%rbp\n"	\
	"mov 56(%%rdx), %%rsp; mov 24(%%rdx), %%rdx\n"
#define SYSCALL_INSN		"syscall\n"
#define STORE_INSN		"movb $0, (%%rdi)\n"
#define REG_ARG0		PERF_REG_X86_DI
#define REG_ARG1		PERF_REG_X86_SI
#define LOADED_REGISTERS	(REGS(PERF_REG_X86_AX, PERF_REG_X86_SP) |	\
				 REGS(PERF_REG_X86_R8, PERF_REG_X86_R15))
#define SYSCALL_CLOBBERS	(REG(PERF_REG_X86_AX) | REG(PERF_REG_X86_CX) |	\
				 REG(PERF_REG_X86_R11))
#else
#define LOAD_REGISTERS								\
	"mov 0(%%edx), %%eax; mov 4(%%edx), %%ebx; mov 8(%%edx), %%ecx\n"	\
	"mov 16(%%edx), %%esi; mov 20(%%edx), %%edi; mov 24(%%edx), %%ebp\n"	\
	"mov 28(%%edx), %%esp; mov 12(%%edx), %%edx\n"
#define SYSCALL_INSN		"int $0x80\n"
#define STORE_INSN		"movb $0, (%%ebx)\n"
#define REG_ARG0		PERF_REG_X86_BX
#define REG_ARG1		PERF_REG_X86_CX
#define LOADED_REGISTERS	REGS(PERF_REG_X86_AX, PERF_REG_X86_SP)
#define SYSCALL_CLOBBERS	REG(PERF_REG_X86_AX)
#endif

#define TABLE_REGISTER		"dx"
#define LOOP_INSN		"jmp 1b\n"

#define REG_PC			PERF_REG_X86_IP
#define REG_SP			PERF_REG_X86_SP
#define REG_UNKNOWN		31
#define REG_NR			PERF_REG_X86_AX
#define REG_TABLE		PERF_REG_X86_DX

/* A data breakpoint that the kernel hits is handled in NMI context. */
#define BREAKPOINT_IS_NMI
#define KERNEL_READS_CAN_BE_WATCHED	1

typedef __u8 breakpoint_t;

#define BREAKPOINT		0xcc
#define CALL_SIZE		5

#define SYSCALL_ENTRY		"entry_*", "asm_int80_emulation", "int80_emulation"
/* Only ORC has it. The frame-pointer unwinder loses callers in prologues. */
#define EXACT_KERNEL_SYMBOL	"unwind_init"

#endif
