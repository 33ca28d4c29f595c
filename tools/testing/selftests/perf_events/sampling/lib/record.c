// SPDX-License-Identifier: GPL-2.0
/*
 * A strict parser for perf records: every byte must be accounted for.
 */
#include <stddef.h>
#include <string.h>

#include "record.h"

/* Each takes a word, between the time and the callchain. */
#define SKIPPED_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |	\
			PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)
#define KNOWN_FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |	\
		      PERF_SAMPLE_TIME | SKIPPED_FIELDS |			\
		      PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |		\
		      PERF_SAMPLE_STACK_USER | PERF_SAMPLE_DATA_SRC |		\
		      PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR)

struct cursor {
	const __u64 *next, *end;
	const char *error;
};

static void reject(struct cursor *c, const char *why)
{
	if (!c->error)
		c->error = why;
}

static const __u64 *take_words(struct cursor *c, __u64 nr)
{
	const __u64 *words = c->next;

	if (nr > (size_t)(c->end - c->next)) {
		reject(c, "the fields run past header.size");
		return NULL;
	}
	c->next += nr;
	return words;
}

static __u64 take_word(struct cursor *c)
{
	const __u64 *word = take_words(c, 1);

	return word ? *word : 0;
}

/* Split off the part that @marker starts, if it is next in @rest. */
static void take_context(struct chain *rest, __u64 marker, struct chain *part)
{
	/* powerpc says PERF_CONTEXT_USER twice, to keep perf from "repairing". */
	int markers = marker == (__u64)PERF_CONTEXT_USER ? 2 : 1;

	if (!rest->nr || *rest->ip != marker)
		return;
	while (markers-- && rest->nr && *rest->ip == marker) {
		rest->ip++;
		rest->nr--;
	}
	part->ip = rest->ip;
	while (rest->nr && *rest->ip < (__u64)PERF_CONTEXT_MAX) {
		rest->ip++;
		rest->nr--;
		part->nr++;
	}
}

static void take_callchain(struct cursor *c, struct sample *sample)
{
	__u64 nr = take_word(c);
	struct chain rest = { .ip = take_words(c, nr), .nr = nr };

	if (!rest.ip)
		return;
	take_context(&rest, PERF_CONTEXT_KERNEL, &sample->kernel);
	take_context(&rest, PERF_CONTEXT_USER, &sample->user);
	if (rest.nr == 2 && rest.ip[0] == CONTEXT_DEFERRED && !sample->user.nr)
		sample->cookie = rest.ip[1];
	else if (rest.nr)
		reject(c, "a context marker is missing or inside a chain");
}

static void take_deferred(struct cursor *c, struct sample *sample)
{
	__u64 cookie = take_word(c);
	__u64 nr = take_word(c);
	const __u64 *ip = take_words(c, nr);

	if (ip && cookie == sample->cookie)
		sample->user = (struct chain){ ip, nr };
}

static void take_regs(struct cursor *c, __u64 mask, struct sample_regs *regs)
{
	regs->abi = take_word(c);
	if (regs->abi > PERF_SAMPLE_REGS_ABI_64)
		reject(c, "unknown register ABI");
	if (regs->abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	for (; mask; mask &= mask - 1)
		regs->value[__builtin_ctzll(mask)] = take_word(c);
}

static void take_stack(struct cursor *c, __u32 limit, struct sample *sample)
{
	sample->stack_size = take_word(c);
	if (!sample->stack_size)
		return;
	if (sample->stack_size % sizeof(__u64) || sample->stack_size > limit)
		reject(c, "the stack dump is misaligned or larger than asked");
	sample->stack = take_words(c, sample->stack_size / sizeof(__u64));
	sample->stack_copied = take_word(c);
	if (sample->stack_copied > sample->stack_size)
		reject(c, "dyn_size exceeds the stack dump");
}

static void take_sample(struct cursor *c, const struct perf_event_attr *attr,
			struct sample *sample)
{
	__u64 fields = attr->sample_type;

	if (fields & ~KNOWN_FIELDS || (fields & PERF_SAMPLE_READ && attr->read_format))
		reject(c, "sample_type has a field that this parser lacks");
	if (fields & PERF_SAMPLE_IDENTIFIER)
		take_word(c);
	if (fields & PERF_SAMPLE_IP)
		sample->ip = take_word(c);
	if (fields & PERF_SAMPLE_TID) {
		__u64 word = take_word(c);
		__u32 id[2];

		memcpy(id, &word, sizeof(id));
		sample->pid = id[0];
		sample->tid = id[1];
	}
	if (fields & PERF_SAMPLE_TIME)
		sample->time = take_word(c);
	take_words(c, __builtin_popcountll(fields & SKIPPED_FIELDS));
	if (fields & PERF_SAMPLE_CALLCHAIN)
		take_callchain(c, sample);
	if (fields & PERF_SAMPLE_REGS_USER)
		take_regs(c, attr->sample_regs_user, &sample->regs_user);
	if (fields & PERF_SAMPLE_STACK_USER)
		take_stack(c, attr->sample_stack_user, sample);
	if (fields & PERF_SAMPLE_DATA_SRC) {
		/* Only a PMU makes it 0, so it shows when the fields before it overran. */
		sample->data_src = take_word(c);
		if (!sample->data_src && attr->type != PERF_TYPE_HARDWARE)
			reject(c, "data_src is not in its place");
	}
	if (fields & PERF_SAMPLE_TRANSACTION)
		take_word(c);
	if (fields & PERF_SAMPLE_REGS_INTR)
		take_regs(c, attr->sample_regs_intr, &sample->regs_intr);
}

const char *record_parse(const struct perf_event_attr *attr,
			 const struct perf_event_header *record,
			 struct sample *sample)
{
	struct cursor c = {
		.next = (const void *)(record + 1),
		.end = (const void *)record + record->size,
	};

	if (record->size < sizeof(*record) || record->size % sizeof(__u64))
		return "header.size is not a positive multiple of 8";

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		sample->cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
		sample->size = record->size;
		sample->kernel.nr = 0;
		sample->user.nr = 0;
		sample->cookie = 0;
		sample->stack_copied = 0;
		take_sample(&c, attr, sample);
		break;
	case RECORD_DEFERRED:
		take_deferred(&c, sample);
		break;
	case PERF_RECORD_LOST:
		take_words(&c, 2);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		take_words(&c, 3);
		break;
	default:
		return "a record of a type that was not asked for";
	}
	if (c.next != c.end)
		reject(&c, "the fields stop short of header.size");
	return c.error;
}
