/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A child process that holds chosen values in all of its registers.
 */
#ifndef SAMPLING_HOLDER_H
#define SAMPLING_HOLDER_H

#include "arch.h"
#include "sampler.h"

enum holder_action {
	HOLDER_SPIN,	/* take one page fault, then stay in user mode */
	HOLDER_KILL,	/* send itself an ignored signal, again and again */
	HOLDER_SLEEP,	/* nap, again and again */
};

/**
 * struct holder - the child
 * @values: by perf's register numbers. Each system call has the other set, so
 *	what an earlier trap left in the kernel is not right by chance.
 * @action: what it does
 * @pid: its process id
 * @sampler: the event on it
 */
struct holder {
	reg_t values[2][64];
	enum holder_action action;
	pid_t pid;
	struct sampler sampler;
};

/* Chooses the values; the caller may change them before it starts the child. */
void holder_init(struct holder *holder, enum holder_action action);

/* Adds the registers to what @attr samples. The child dies with the test. */
void holder_start(struct holder *holder, struct perf_event_attr attr);
void holder_stop(struct holder *holder);

/* Waits for a sample taken with all registers loaded; returns their values. */
const reg_t *holder_next(struct holder *holder, struct sample *sample);

#endif
