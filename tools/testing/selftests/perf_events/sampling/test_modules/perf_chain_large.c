// SPDX-License-Identifier: GPL-2.0
/*
 * The same code with a larger frame, to take the other module's place.
 */
#define FRAME_SIZE 64
#include "perf_chain_small.c"
