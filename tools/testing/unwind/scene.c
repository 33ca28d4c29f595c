// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "scene.h"

struct scene scene;

static u8 memory[ARRAY_SIZE(scene.regions)][SZ_512K];
static struct unwind_walk_ops scene_ops;
static const struct unwind_isa *scene_isa;

static bool begin(struct unwind_walk *walk, struct pt_regs *regs)
{
	walk->isa = scene_isa;
	walk->frame = scene.frame;
	return true;
}

void scene_start(const struct unwind_isa *isa, const struct unwind_walk_ops *ops,
		 const void *code, unsigned int size)
{
	engine_reset();
	memset(memory, 0, sizeof(memory));
	scene = (struct scene) {
		.frame = { .known = isa->tracked, .interrupted = true },
		.regions = {
			{ TEXT(0), sizeof(memory[0]), memory[0], UNWIND_TEXT_FIXED },
			{ GENERATED(0), SZ_8K, memory[1], UNWIND_TEXT_MUTABLE },
			{ HEAP(0), SZ_16K, memory[2] },
			{ STACK(0), SZ_32K, memory[3] },
		},
	};
	scene_isa = isa;
	scene_ops = *ops;
	scene_ops.begin = begin;
	scene_set(isa->sp, STACK(0));
	scene_copy(TEXT(0), code, size);
}

void scene_copy(unsigned long addr, const void *bytes, unsigned int size)
{
	unsigned int i = 0;

	while (addr - scene.regions[i].start >= scene.regions[i].size)
		i++;
	memcpy(memory[i] + (addr - scene.regions[i].start), bytes, size);
}

void scene_put(unsigned long addr, unsigned long word)
{
	scene_copy(addr, &word, scene_isa->word_size);
}

void scene_set(unsigned int reg, unsigned long value)
{
	unwind_frame_set(&scene.frame, reg, value);
}

static unsigned int sample_at(unsigned long pc)
{
	scene.frame.pc = pc;
	scene.walk = (struct unwind_walk) {
		.reader = { scene.regions, ARRAY_SIZE(scene.regions), .user = true },
	};
	engine_prepare(&scene.walk, UNWIND_LEARN);
	return unwind_sample(&scene.walk, scene.ips, SCENE_MAX_FRAMES, NULL, &scene_ops, true);
}

void scene_flood(unsigned long pc)
{
	sample_at(pc);
	unwind_flood(&scene.walk, &engine_flood, pc);
}

bool scene_covers(unsigned long pc)
{
	return unwind_open_table(&scene.walk, pc) && unwind_find_line(&engine_search.mapping, pc);
}

bool scene_has_chain(const unsigned long *chain, unsigned int nr)
{
	unsigned int got = sample_at(chain[0]), i;

	for (i = 0; i < got && i < nr && scene.ips[i] == chain[i]; i++)
		;
	if (i == got && i == nr)
		return true;
	printf("# end %d after", scene.walk.end);
	for (i = 0; i < got; i++)
		printf(" %#llx", (unsigned long long)scene.ips[i]);
	printf("\n");
	return false;
}
