// SPDX-License-Identifier: GPL-2.0
/*
 * Samples taken in the kernel: caller-regs snapshots, and kernel callchains.
 */
#include "kernel/trace.h"

int main(int argc, char **argv)
{
	add_snapshot_tests();
	add_chain_tests();
	add_module_tests();
	add_pmu_tests();
	add_bpf_tests();
	kallsyms_read();
	return run_tests(argc, argv);
}
