/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SAMPLING_ARCH_ARM_H
#define SAMPLING_ARCH_ARM_H

#define ISA_MODE_BITS		1UL
#define STOCK_WALK_MOVES_DOWN	0
/* write() never returns if fewer bytes than this are left before a hole. */
#define USER_COPY_GRAIN		32

/* The kernel has no uprobes for Thumb, and a uretprobe would return to it as A32. */
#define __probed		__attribute__((__target__("arm")))

/* r7 cannot be an operand, since it may be Thumb's frame pointer. */
static __always_inline void raw_syscall(long nr, long arg0, long arg1, long arg2)
{
	register long r0 asm("r0") = arg0;
	register long r1 asm("r1") = arg1;
	register long r2 asm("r2") = arg2;
	register long r3 asm("r3") = nr;

	asm volatile("mov ip, r7; mov r7, r3; svc 0; mov r7, ip"
		     : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3) : "ip", "memory");
}

typedef unsigned long reg_t;

#define LOAD_REGISTERS		"ldr sp, [r3, #52]; ldr lr, [r3, #56]; ldm r3, {r0-r12}\n"
#define TABLE_REGISTER		"r3"
#define SYSCALL_INSN		"svc 0\n"
#define STORE_INSN		"strb r1, [r0]\n"
#define LOOP_INSN		"b 1b\n"

#define REG_PC			PERF_REG_ARM_PC
#define REG_SP			PERF_REG_ARM_SP
#define REG_UNKNOWN		PERF_REG_ARM_MAX
#define REG_NR			PERF_REG_ARM_R7
#define REG_ARG0		PERF_REG_ARM_R0
#define REG_ARG1		PERF_REG_ARM_R1
#define REG_TABLE		PERF_REG_ARM_R3
#define LOADED_REGISTERS	REGS(PERF_REG_ARM_R0, PERF_REG_ARM_LR)
#define SYSCALL_CLOBBERS	REG(PERF_REG_ARM_R0)

typedef __u32 breakpoint_t;

#ifdef __thumb__
#define BREAKPOINT		0xa000f7f0
#else
#define BREAKPOINT		0xe7f001f0
#endif
#define CALL_SIZE		4

#define SYSCALL_ENTRY		"*ret_fast_syscall", "__sys_trace*"

#endif
