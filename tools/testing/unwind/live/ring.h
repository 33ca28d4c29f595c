/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event of the recorder's, and its ring buffer.
 */
#ifndef _LIVE_RING_H
#define _LIVE_RING_H

#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_RING_BYTES	(16 << 20)
#define MIN_RING_BYTES	(2 << 20)
#define MAX_RECORD	65536

struct ring {
	int fd;
	struct perf_event_mmap_page *page;
	size_t bytes;
	/* For a record that wraps. */
	uint64_t joined[MAX_RECORD / 8];
};

static const char *why_refused(int error)
{
	if (error == EACCES || error == EPERM)
		return "kernel.perf_event_paranoid is too high, or a sandbox forbids perf";
	if (error == ENOSYS)
		return "the kernel has no CONFIG_PERF_EVENTS, or a sandbox hides perf_event_open";
	return "the kernel cannot sample this event";
}

static void ring_open(struct ring *ring, struct perf_event_attr *attr, pid_t pid, int cpu,
		      size_t bytes)
{
	ring->fd = syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (ring->fd < 0)
		errx(1, "cannot open the event: %s: %s", strerror(errno), why_refused(errno));

	/* Without privilege, only so much memory may be locked. */
	for (ring->bytes = bytes;; ring->bytes /= 2) {
		ring->page = mmap(NULL, getpagesize() + ring->bytes, PROT_READ | PROT_WRITE,
				  MAP_SHARED, ring->fd, 0);
		if (ring->page != MAP_FAILED)
			return;
		if (errno != EPERM || ring->bytes <= MIN_RING_BYTES)
			err(1, "cannot map the event");
	}
}

static void ring_close(struct ring *ring)
{
	munmap(ring->page, getpagesize() + ring->bytes);
	close(ring->fd);
}

/* Return: the oldest record, which stays until ring_drop(); or NULL. */
static const struct perf_event_header *ring_peek(struct ring *ring)
{
	const uint8_t *data = (uint8_t *)ring->page + ring->page->data_offset;
	size_t at = ring->page->data_tail % ring->bytes, room = ring->bytes - at;
	const struct perf_event_header *record = (const void *)(data + at);

	/* The kernel moves the head only while the command runs, on this CPU. */
	__sync_synchronize();
	if (ring->page->data_tail == ring->page->data_head)
		return NULL;
	__sync_synchronize();
	if (record->size <= room)
		return record;
	memcpy(ring->joined, record, room);
	memcpy((uint8_t *)ring->joined + room, data, record->size - room);
	return (const void *)ring->joined;
}

static void ring_drop(struct ring *ring, const struct perf_event_header *record)
{
	size_t size = record->size;

	__sync_synchronize();
	ring->page->data_tail += size;
}

#endif /* _LIVE_RING_H */
