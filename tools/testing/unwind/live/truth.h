/* SPDX-License-Identifier: GPL-2.0 */
/* The true chain of a sample, as far as it can be known, and the verdict on the recorded one. */
#ifndef _LIVE_TRUTH_H
#define _LIVE_TRUTH_H

#include "sample.h"

enum judge { JUDGE_CFI, JUDGE_GO, JUDGE_RECORDS, JUDGE_CALLS, NR_JUDGES };
enum class { EXACT, CUT, WRONG, NO_TRUTH, NR_CLASSES };

enum ending {
	ENDS_AT_ROOT,
	ENDS_AT_RUNTIME,	/* at the runtime's root, which may have callers */
	ENDS_OUT_OF_SIGHT,	/* where the judge's method stops, as at a change of stack */
	ENDS_LOST,
};

struct truth {
	struct chain chain;
	enum ending ending;
	unsigned int by_tables;	/* how many entries come before the first guess */
};

struct verdict {
	enum class class;
	unsigned int good;	/* how many entries of the recorded chain passed */
	bool by_calls;		/* some of it had no truth, and was checked against the code */
};

void find_truth(const struct recording *recording, const struct sample *sample, enum judge judge,
		struct truth *truth);
/* Leaves in @truth the part of it that was relied on, or where the trail was lost. */
struct verdict judge_sample(const struct recording *recording, const struct sample *sample,
			    enum judge judge, struct truth *truth);

#endif /* _LIVE_TRUTH_H */
