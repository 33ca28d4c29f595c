// SPDX-License-Identifier: GPL-2.0
/* Whether a recorded chain is exact, cut or wrong. */
#include "calls.h"
#include "truth.h"

static unsigned int in_common(const struct chain *a, const struct chain *b)
{
	unsigned int same = 0;

	while (same < a->nr && same < b->nr && a->pcs[same] == b->pcs[same])
		same++;
	return same;
}

static struct verdict by_truth(const struct sample *sample, const struct chain *truth)
{
	unsigned int same = in_common(&sample->chain, truth);

	if (same < sample->chain.nr)
		return (struct verdict){ WRONG, same };
	return (struct verdict){ same < truth->nr && same < sample->room ? CUT : EXACT, same };
}

/* No root confirms this part of the truth, so keep only what the code agrees with. */
static void keep_sound_part(const struct recording *recording, const struct sample *sample,
			    struct truth *truth)
{
	const struct mapping *stack = mapping_find(recording, sample->pid, sample->memory[0].addr);

	truth->chain.nr = truth->by_tables;
	/* A stack may be executable, but a pointer into it is no return address. */
	for (unsigned int i = 1; stack && i < truth->chain.nr; i++)
		if (truth->chain.pcs[i] - stack->start < stack->size)
			truth->chain.nr = i;
	truth->chain.nr = check_calls(recording, sample, &truth->chain, 1, false).sound;
}

/* The chain must begin with @known. The rest of it is checked against the code. */
static struct verdict by_calls(const struct recording *recording, const struct sample *sample,
			       const struct chain *known, bool keeps_records)
{
	const struct chain *chain = &sample->chain;
	unsigned int same = in_common(chain, known);
	struct call_check check;

	if (same < known->nr)
		return by_truth(sample, known);
	check = check_calls(recording, sample, chain, known->nr, keeps_records);
	if (check.sound < chain->nr)
		return (struct verdict){ WRONG, check.sound, true };
	if (check.checked < chain->nr)
		return (struct verdict){ NO_TRUTH, check.checked, true };
	return (struct verdict){
		check.is_whole || chain->nr >= sample->room ? EXACT : CUT, chain->nr, true
	};
}

static bool falls_back_on_calls(enum judge judge, enum ending ending)
{
	return judge == JUDGE_CALLS || (judge != JUDGE_CFI && ending != ENDS_LOST);
}

struct verdict judge_sample(const struct recording *recording, const struct sample *sample,
			    enum judge judge, struct truth *truth)
{
	const struct chain *chain = &sample->chain;

	/* The old program's stack is gone, and the new one has not begun. */
	if (sample->in_exec) {
		truth->chain.nr = 0;
		return (struct verdict){ chain->nr > 1 ? WRONG : EXACT, 1 };
	}

	find_truth(recording, sample, judge, truth);
	/* What lies beyond perf's limit is not asked of a chain, so it need not be known. */
	if (truth->ending == ENDS_AT_ROOT || truth->chain.nr > sample->room)
		return by_truth(sample, &truth->chain);
	if (truth->ending == ENDS_AT_RUNTIME && chain->nr <= truth->chain.nr)
		return by_truth(sample, &truth->chain);
	if (!truth->chain.nr || !falls_back_on_calls(judge, truth->ending))
		return (struct verdict){ NO_TRUTH };
	if (truth->ending != ENDS_AT_RUNTIME)
		keep_sound_part(recording, sample, truth);
	return by_calls(recording, sample, &truth->chain, judge == JUDGE_RECORDS);
}
