// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing that a sampled program does may hang, crash or confuse the kernel.
 * For a long run, raise -n and -t.
 */
#include "stressors/stress.h"

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], EXIT_OPTION))
		return 0;
	add_load_tests();
	add_isolation_tests();
	add_atomic_tests();
	add_residue_tests();
	add_device_tests();
	add_no_memory_tests();
	add_table_tests();
	add_counter_tests();
	add_first_sample_tests();
	add_swap_tests();
	return run_tests(argc, argv);
}
