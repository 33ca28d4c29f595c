/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Go's data for a thread that is on its system stack, which is the scene's.
 */
#ifndef _UNWIND_GO_SCENE_H
#define _UNWIND_GO_SCENE_H

#include "scene.h"

#define GO_G0		HEAP(0x100)
#define GO_THREAD	HEAP(0x200)
#define GO_ROUTINE	HEAP(0x400)
#define GO_STACK	HEAP(0x1000)

static unsigned int go_word;

static inline void go_scene_put(unsigned long base, unsigned int index, unsigned long value)
{
	scene_put(base + index * go_word, value);
}

static inline void go_scene_start(unsigned int reg, unsigned int word_size)
{
	go_word = word_size;
	scene_set(reg, GO_G0);
	go_scene_put(GO_G0, 0, STACK(0));
	go_scene_put(GO_G0, 1, STACK(SZ_4K));
	go_scene_put(GO_G0, 6, GO_THREAD);
	go_scene_put(GO_THREAD, 0, GO_G0);
	go_scene_put(GO_THREAD, 24, GO_ROUTINE);
	go_scene_put(GO_ROUTINE, 0, GO_STACK);
	go_scene_put(GO_ROUTINE, 1, GO_STACK + SZ_4K);
	go_scene_put(GO_ROUTINE, 6, GO_THREAD);
	go_scene_put(GO_ROUTINE, 9, GO_ROUTINE);
}

static inline void go_scene_save(unsigned long pc, unsigned long sp, unsigned long link)
{
	go_scene_put(GO_ROUTINE, 7, sp);
	go_scene_put(GO_ROUTINE, 8, pc);
	go_scene_put(GO_ROUTINE, 12, link);
}

/* The scheduler takes the goroutine off the thread. */
static inline void go_scene_park(void)
{
	go_scene_put(GO_THREAD, 24, 0);
	go_scene_put(GO_ROUTINE, 6, 0);
}

#endif /* _UNWIND_GO_SCENE_H */
