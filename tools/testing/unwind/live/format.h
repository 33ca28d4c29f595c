/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the recorder and the stack tap hand to the judge, in the target's byte
 * order. A recording is a struct recording_header, then perf's own records.
 *
 * In a sample with a user stack, the dump is replaced by the number of valid
 * bytes (a u64) and then, for each DELTA_BLOCK of them, a byte that says whether
 * the block follows. If not, it is as it last was at that address, modulo
 * DELTA_WINDOW.
 *
 * Each PERF_RECORD_MMAP2 is cut down to a PERF_RECORD_MMAP.
 */
#ifndef _LIVE_FORMAT_H
#define _LIVE_FORMAT_H

#include <linux/types.h>

#define RECORDING_MAGIC	0x3145564c444e5755ULL

/* Leaves room in a record for the longest chain and the registers. */
#define LIVE_DUMP_BYTES	(65536 - 2048)

#define DELTA_BLOCK	64
#define DELTA_WINDOW	65536

/* Registers go by their DWARF numbers, and then these. */
#define LIVE_LINK	32
#define LIVE_PC		33
#define LIVE_NR_REGS	34
#define LIVE_ABSENT	0xffff

/* perf's number for powerpc's trap register, which tells what a system call has lost. */
#define LIVE_POWERPC_TRAP	40

/* In the misc field of a PERF_RECORD_MMAP: it is writable or shared. */
#define LIVE_MISC_MUTABLE	0x800

/* A type of record: a struct live_memory, then what the process had there a little later. */
#define LIVE_RECORD_MEMORY	0x1000

/* The same, of the code at the next sample's pc. */
#define LIVE_RECORD_CODE	0x1001
#define LIVE_CODE_BYTES		8

/* A type of record with no body: a sample has been left out, as its dump was lost. */
#define LIVE_RECORD_NO_DUMP	0x1002

struct live_memory {
	__u64 pid, addr;
};

struct recording_header {
	__u64 magic;
	__u64 sample_type;
	__u64 regs_mask;
	__u64 sp_index;
	__u64 perf_reg[LIVE_NR_REGS];	/* each register's bit in @regs_mask */
};

/* The raw data of a kernel sample: this, then the bytes of each segment. */
struct tap_header {
	__u64 regs_offset[LIVE_NR_REGS];	/* in a struct pt_regs */
	__u64 regs_above_sp;	/* how far entry code keeps its sp below one */
	__u64 irq_stack_gap;	/* the old sp is this far below an IRQ stack's end */
	__u64 user_regs;	/* address of the task's outermost struct pt_regs */
	/* For a tracepoint, the frame that called the tap; else @pc is 0. */
	__u64 pc, sp, fp;
	struct {
		__u64 addr, size;
	} segments[3];
};

enum { TAP_REGS, TAP_TASK_STACK, TAP_IRQ_STACK, TAP_NR_SEGMENTS };

/* The length of the block that starts at @addr, of a dump that ends at @end. */
static inline unsigned int delta_block_size(__u64 addr, __u64 end)
{
	unsigned int size = DELTA_BLOCK - addr % DELTA_BLOCK;

	return end - addr < size ? end - addr : size;
}

#endif /* _LIVE_FORMAT_H */
