// SPDX-License-Identifier: GPL-2.0
/*
 * Samples that wait for the rest of their user callchain.
 *
 * With interrupts off, the code unwinder has no time for a stack that it has not seen.
 * But that stack stays as it is until the task returns to user space. So the sample's
 * record is built at once and held on its CPU, and the chain is put into it when the
 * task has walked the stack. User space sees an ordinary sample.
 *
 * The task's later samples queue behind it, to keep their order. All are written before
 * the task leaves the CPU, and before any event does, so they need no reference to either.
 * The exception is in parked.c.
 *
 * Reclaim can keep a task in one page fault for hundreds of samples, while the code that
 * its walk needs is not in memory. Samples that can be parked may then build up a backlog,
 * which is written out a batch at a time.
 */
#include <linux/circ_buf.h>
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/perf_held.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "held.h"
#include "internal.h"

/* The most that is written with interrupts off. A queue that holds more has a backlog. */
#define BATCH_BYTES	SZ_16K
/* With interrupts on, they are let in after this many. */
#define STEP_BYTES	SZ_1K
/* Samples of the walk itself leave the rest of a batch for those that come before the next. */
#define WALKING_BYTES	(BATCH_BYTES / 4 * 3)
#define MAX_QUEUE_BYTES	SZ_256K
/* All queues together take no more of RAM than this part, unless each is a single batch. */
#define RAM_SHARE	256
#define NO_SAMPLE	UINT_MAX
#define QUEUE_GFP	(GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
/* The fields that come before the callchain and take one word each. */
#define LEADING_FIELDS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |	\
			 PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |		\
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/**
 * struct held_sample - a record that is not yet in its ring buffer
 * @task: whose it is, only to be compared; NULL once it has been written
 * @event: the parent, which outlasts an inherited event
 * @state: the task's, at the time
 * @can_park: it may stay while the task is away
 * @nr_futile: in a task's oldest, how many walks for it have got nowhere
 * @size: the bytes that it takes in the queue
 * @chain: the word of @record with the length of the callchain
 * @user: the word with its first user address
 * @nr_user: how many of those there are
 * @room: how many the event allows
 * @record: the record, from its header on
 */
struct held_sample {
	struct task_struct *task;
	struct perf_event *event;
	struct user_state state;
	bool can_park;
	u8 nr_futile;
	u16 size;
	u16 chain;
	u16 user;
	u16 nr_user;
	u16 room;
	u64 record[];
};

/**
 * struct held_queue - one CPU's samples
 * @bytes: their memory, or NULL if there was none
 * @tasks: task_bit() of each task that has samples here
 * @first: the offset of the oldest that has not been written
 * @last_chain: the offset of the newest that has a user chain, or %NO_SAMPLE
 * @end: the offset after the newest; 0 if there is none
 * @waiting: the bytes of those that have not been written
 * @has_asked: the task has been asked to walk its stack, and to ask again would not help
 * @busy: it is being changed. A sample that interrupts that goes past the queue.
 * @lost: scratch space for a record of lost samples
 */
struct held_queue {
	void *bytes;
	u32 tasks;
	unsigned int first;
	unsigned int last_chain;
	unsigned int end;
	unsigned int waiting;
	bool has_asked;
	bool busy;
	struct perf_sample_data lost;
};

static DEFINE_PER_CPU(struct held_queue, held_queues);
static unsigned int queue_bytes __read_mostly;

/* Return: the sample after @last, or the first if that is NULL; or NULL at the end. */
static struct held_sample *next_held(struct held_queue *queue, struct held_sample *last)
{
	void *next = last ? (void *)last + last->size : queue->bytes + queue->first;

	return next < queue->bytes + queue->end ? next : NULL;
}

/* Calls to these two are serialised. Nothing is held unless an event wants callchains. */
void perf_held_alloc(void)
{
	unsigned long share = totalram_pages() / RAM_SHARE / num_possible_cpus() * PAGE_SIZE;
	struct held_queue *queue;
	int cpu;

	if (!queue_bytes)
		queue_bytes = clamp(share, BATCH_BYTES, MAX_QUEUE_BYTES);
	for_each_possible_cpu(cpu) {
		queue = per_cpu_ptr(&held_queues, cpu);
		if (!queue->bytes)
			WRITE_ONCE(queue->bytes,
				   kvmalloc_node(queue_bytes, QUEUE_GFP, cpu_to_node(cpu)));
	}
}

void perf_held_free(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		kvfree(xchg(&per_cpu_ptr(&held_queues, cpu)->bytes, NULL));
}

static u32 task_bit(const struct task_struct *task)
{
	return BIT(hash_ptr(task, 5));
}

/* Return: false if @cpu holds no sample of the current task's. */
bool perf_may_hold_on(int cpu)
{
	return READ_ONCE(per_cpu(held_queues, cpu).tasks) & task_bit(current);
}

/* If so, the next sample may have to write a whole batch. */
bool perf_holds_many_samples(void)
{
	return this_cpu_read(held_queues.waiting) > BATCH_BYTES / 2 && perf_may_hold_samples();
}

/* A walk has got further, but not to the end. The next sample is to ask for another. */
void perf_held_ask_again(void)
{
	this_cpu_write(held_queues.has_asked, false);
}

/* Interrupts are off. Return: NULL if the queue is busy. */
static struct held_queue *get_queue(void)
{
	struct held_queue *queue = this_cpu_ptr(&held_queues);

	if (READ_ONCE(queue->busy))
		return NULL;
	WRITE_ONCE(queue->busy, true);
	barrier();
	return queue;
}

static void put_queue(struct held_queue *queue)
{
	barrier();
	WRITE_ONCE(queue->busy, false);
}

/* A @task of NULL stands for any. */
static bool is_of_task(const struct held_sample *sample, const struct task_struct *task)
{
	return task ? sample->task == task : !!sample->task;
}

static struct held_sample *oldest_own(struct held_queue *queue)
{
	struct held_sample *sample;

	for (sample = NULL; (sample = next_held(queue, sample));)
		if (sample->task == current)
			return sample;
	return NULL;
}

/* Return: what this CPU holds for the current task. Context: Any. */
enum perf_held perf_held_samples(void)
{
	enum perf_held held = PERF_HELD_NONE;
	struct held_sample *sample;
	struct held_queue *queue;

	guard(irqsave)();
	queue = get_queue();
	if (!queue)
		return held;
	for (sample = NULL; (sample = next_held(queue, sample));)
		if (sample->task == current)
			held = max(held, sample->can_park ? PERF_HELD_CAN_PARK : PERF_HELD_MUST_GO);
	put_queue(queue);
	return held;
}

/* Add @more to the walks that have got nowhere for the task's samples. Return: the sum. */
unsigned int perf_held_futile_walks(unsigned int more)
{
	struct held_sample *sample;
	struct held_queue *queue;
	unsigned int nr = 0;

	guard(irqsave)();
	queue = get_queue();
	if (!queue)
		return nr;
	sample = oldest_own(queue);
	if (sample) {
		nr = min_t(unsigned int, sample->nr_futile + more, U8_MAX);
		sample->nr_futile = nr;
	}
	put_queue(queue);
	return nr;
}

static bool is_same_stack(const struct held_sample *sample, const struct user_state *now,
			  u64 first_ip)
{
	return sample->nr_user && sample->record[sample->user] == first_ip &&
	       sample->state.exec_id == now->exec_id && sample->state.pc == now->pc &&
	       sample->state.sp == now->sp;
}

static struct perf_event_header *header_of(struct held_sample *sample)
{
	return (struct perf_event_header *)sample->record;
}

/* Write @sample with @nr addresses from @ips in place of its own user addresses. */
static void write_sample(struct held_queue *queue, struct held_sample *sample, const u64 *ips,
			 unsigned int nr)
{
	struct perf_event_header *header = header_of(sample);
	unsigned int rest = sample->user + sample->nr_user;
	unsigned int rest_bytes = header->size - rest * sizeof(u64);
	struct perf_output_handle handle;

	if (sample->nr_user)
		sample->record[sample->chain] += (int)(nr - sample->nr_user);
	header->size = (sample->user + nr) * sizeof(u64) + rest_bytes;

	if (perf_output_begin_forward(&handle, &queue->lost, sample->event, header->size))
		return;
	__output_copy(&handle, sample->record, sample->user * sizeof(u64));
	__output_copy(&handle, ips, nr * sizeof(u64));
	__output_copy(&handle, sample->record + rest, rest_bytes);
	perf_output_count_sample(&handle, sample->event);
	perf_output_end(&handle);
}

/* Return: the bytes that @event's ring buffer can take and leave some for samples to come. */
static long ring_room(const struct perf_event *event)
{
	struct perf_buffer *rb;
	unsigned long size;

	guard(rcu)();
	rb = READ_ONCE(event->rb);
	if (!rb)
		return 0;
	size = perf_data_size(rb);
	if (rb->overwrite)
		return size;
	return CIRC_SPACE(local_read(&rb->head), READ_ONCE(rb->user_page->data_tail), size) -
	       size / 16;
}

/* A backlog reaches its ring buffer all at once. A cut chain is better than a lost sample. */
static bool has_room_for_chain(const struct held_queue *queue, const struct held_sample *sample,
			       unsigned int nr)
{
	return queue->end <= BATCH_BYTES ||
	       ring_room(sample->event) >= (long)(queue->waiting + nr * sizeof(u64));
}

/* Return: true if @sample has got another chain. It is written either way. */
static bool finish_sample(struct held_queue *queue, struct held_sample *sample,
			  const struct user_chain *chain)
{
	const u64 *own = &sample->record[sample->user];
	unsigned int nr = chain ? min(chain->nr, sample->room) : 0;
	bool changes = nr && is_same_stack(sample, &chain->state, chain->ips[0]);

	/* A sample in a hurry may have left a caller out, so even a shorter chain corrects it. */
	changes = changes && (nr > sample->nr_user || (chain->is_final && nr != sample->nr_user) ||
			      memcmp(chain->ips, own, nr * sizeof(u64)));
	if (changes && !has_room_for_chain(queue, sample, nr))
		nr = min(nr, sample->nr_user);
	write_sample(queue, sample, changes ? chain->ips : own, changes ? nr : sample->nr_user);
	sample->task = NULL;
	WRITE_ONCE(queue->waiting, queue->waiting - sample->size);
	if (sample == queue->bytes + queue->first)
		queue->first += sample->size;
	return changes;
}

/* A task's samples have been written. Move those of the others to the front. */
static void close_gaps(struct held_queue *queue)
{
	unsigned int from, to = 0, size;
	struct held_sample *sample;
	u32 tasks = 0;

	queue->last_chain = NO_SAMPLE;
	queue->has_asked = false;
	/* To move another task's backlog would keep interrupts off for too long. */
	if (queue->waiting > BATCH_BYTES)
		return;

	for (from = queue->first; to < queue->waiting; from += size) {
		sample = queue->bytes + from;
		size = sample->size;
		if (!sample->task)
			continue;
		tasks |= task_bit(sample->task);
		if (to != from)
			memmove(queue->bytes + to, sample, size);
		to += size;
	}
	queue->first = 0;
	WRITE_ONCE(queue->end, to);
	WRITE_ONCE(queue->tasks, tasks);
	if (!to)
		perf_unmark_parked();
}

/* A group may be breaking up, so even one event's leader may read differently twice. */
static bool is_same_group(const struct perf_event *a, const struct perf_event *b)
{
	return a == b || READ_ONCE(a->group_leader) == READ_ONCE(b->group_leader);
}

/* Write the oldest @bytes of what @request names. Return: true if more of that is left. */
static bool write_batch(struct held_queue *queue, struct held_request *request, unsigned int bytes)
{
	struct held_sample *sample;
	unsigned int written = 0;

	for (sample = NULL; (sample = next_held(queue, sample));) {
		if (!is_of_task(sample, request->task))
			continue;
		if (request->group_of && !is_same_group(sample->event, request->group_of))
			continue;
		if (written >= bytes)
			return true;
		written += sample->size;
		request->nr_changed += finish_sample(queue, sample, request->chain);
	}
	if (written)
		close_gaps(queue);
	return false;
}

/**
 * perf_write_held - write out samples that this CPU holds
 * @request: which, and with what chain
 *
 * Context: Any. With interrupts off, a backlog is left for further calls.
 */
void perf_write_held(struct held_request *request)
{
	bool is_one_batch = irqs_disabled();
	struct held_queue *queue;

	do {
		request->has_more = false;
		if (!this_cpu_read(held_queues.end))
			return;
		guard(irqsave)();
		queue = get_queue();
		if (!queue)
			return;
		request->has_more = write_batch(queue, request,
						is_one_batch ? BATCH_BYTES : STEP_BYTES);
		put_queue(queue);
	} while (request->has_more && !is_one_batch);
}

/**
 * perf_finish_samples - write out the samples that this CPU holds for the current task
 * @ips: its user callchain, as it is now
 * @nr: the length of that, at most %PERF_HELD_MAX_FRAMES; 0 to leave the samples as they are
 * @is_final: more work would not lengthen it, so a sample that goes on from there has guessed
 *
 * Context: Any.
 * Return: the number of samples that have got another chain.
 */
unsigned int perf_finish_samples(const u64 *ips, unsigned int nr, bool is_final)
{
	struct user_chain chain = { user_state(), ips, nr, is_final };
	struct held_request request = { current, &chain };

	perf_write_held(&request);
	return request.nr_changed;
}

/**
 * perf_copy_held_chain - spare a sample the walk that a held one has made
 * @ips: where the addresses go
 * @room: how many may
 * @pc: the sample's user pc
 *
 * Context: Interrupts off.
 * Return: their number, or 0 if no sample of the same user stack is held.
 */
unsigned int perf_copy_held_chain(u64 *ips, unsigned int room, unsigned long pc)
{
	struct held_queue *queue = get_queue();
	struct user_state now = user_state();
	struct held_sample *sample;
	unsigned int nr = 0;

	if (!queue)
		return 0;
	sample = queue->bytes + queue->last_chain;
	if (queue->last_chain < queue->end && sample->task == current &&
	    is_same_stack(sample, &now, pc)) {
		nr = min(sample->nr_user, room);
		memcpy(ips, &sample->record[sample->user], nr * sizeof(u64));
	}
	put_queue(queue);
	return nr;
}

static void find_user_part(struct held_sample *sample, const struct perf_sample_data *data)
{
	const struct perf_callchain_entry *chain = data->callchain;
	const struct perf_event *event = sample->event;
	unsigned int i = 0;

	if (!(data->type & PERF_SAMPLE_CALLCHAIN))
		return;
	sample->room = event->attr.sample_max_stack;
	for (; i < chain->nr && chain->ip[i] != PERF_CONTEXT_USER; i++)
		sample->room -= sample->room && chain->ip[i] < PERF_CONTEXT_MAX;
	while (i < chain->nr && chain->ip[i] == PERF_CONTEXT_USER)
		i++;

	sample->chain = 1 + hweight32(data->type & LEADING_FIELDS) +
			(data->type & PERF_SAMPLE_READ ? event->read_size / sizeof(u64) : 0);
	sample->user = sample->chain + 1 + i;
	sample->nr_user = chain->nr - i;
}

static const void *buffer_of(const struct perf_event *event)
{
	return READ_ONCE((event->parent ?: event)->rb);
}

/* Whether a sample of @event would overtake one of the task's that is held. */
static bool holds_for_buffer(struct held_queue *queue, const struct perf_event *event)
{
	struct held_sample *sample;

	for (sample = NULL; (sample = next_held(queue, sample));)
		if (sample->task == current && buffer_of(sample->event) == buffer_of(event))
			return true;
	return false;
}

/* Such an event also misses what falls due while interrupts are off. */
static bool samples_by_interrupt(struct perf_event *event)
{
	/* A clock's attr.type is changed to its PMU's, and a child inherits that. */
	if ((event->parent ?: event)->orig_type == PERF_TYPE_SOFTWARE)
		return event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		       event->attr.config == PERF_COUNT_SW_TASK_CLOCK;
	return !is_software_event(event);
}

/* Whether @queue can take @size more bytes for @new. */
static bool has_room(const struct held_queue *queue, const struct held_sample *new,
		     unsigned int size)
{
	if (queue->end + size >= queue_bytes)
		return false;
	return queue->waiting + size < BATCH_BYTES ||
	       (new->can_park && cpu_active(smp_processor_id()) &&
		ring_room(new->event) > (long)(queue->waiting + size));
}

static bool hold_in_queue(struct held_queue *queue, struct perf_event_header *header,
			  struct perf_sample_data *data, struct perf_event *event)
{
	struct held_sample new = { current, event->parent ?: event, user_state() }, *sample;
	unsigned int size = sizeof(new) + header->size;
	struct perf_output_handle handle = {};
	/* A wakeup is also reported to the woken task's events, which may be on another CPU. */
	bool can_wait = size < BATCH_BYTES && !(data->type & PERF_SAMPLE_AUX) &&
			READ_ONCE(event->oncpu) == smp_processor_id();

	/* The buffer of an event that follows its task may be in use on another CPU by then. */
	new.can_park = event->cpu >= 0 && samples_by_interrupt(event);

	/* A sample of the walk itself measures only the wait. Drop it, rather than cut others. */
	if (can_wait && queue->end && queue->waiting + size >= WALKING_BYTES &&
	    unwind_code_is_walking() && samples_by_interrupt(event))
		return true;

	if (can_wait ? !has_room(queue, &new, size) : holds_for_buffer(queue, event))
		write_batch(queue, &(struct held_request) { current }, BATCH_BYTES);

	find_user_part(&new, data);
	if (!can_wait || !has_room(queue, &new, size) || !READ_ONCE(queue->bytes) ||
	    (!new.nr_user && !oldest_own(queue)))
		return false;

	new.size = size;
	sample = queue->bytes + queue->end;
	*sample = new;
	handle.addr = sample->record;
	handle.size = queue_bytes - queue->end - sizeof(new);
	perf_output_sample(&handle, header, data, event);
	if (new.nr_user)
		queue->last_chain = queue->end;
	WRITE_ONCE(queue->tasks, queue->tasks | task_bit(current));
	WRITE_ONCE(queue->end, queue->end + size);
	WRITE_ONCE(queue->waiting, queue->waiting + size);

	/* The system call is long. The task walks its stack as soon as it enters the scheduler. */
	if (!queue->has_asked && perf_holds_many_samples() && !unwind_code_is_walking() &&
	    !READ_ONCE(current->unwind_code.is_walk_slow)) {
		queue->has_asked = true;
		set_tsk_need_resched(current);
		set_preempt_need_resched();
	}
	return true;
}

/* Context: Any. Return: false if the caller is to write the sample itself. */
bool __perf_hold_sample(struct perf_event_header *header, struct perf_sample_data *data,
			struct perf_event *event)
{
	struct held_queue *queue;
	bool held;

	guard(irqsave)();
	queue = get_queue();
	if (!queue)
		return false;
	held = hold_in_queue(queue, header, data, event);
	put_queue(queue);
	return held;
}
