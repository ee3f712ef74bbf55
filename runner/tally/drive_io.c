// SPDX-License-Identifier: GPL-2.0-or-later
/* When the commands of the I/O queues complete, and when their interrupts come. */
#include "runner/tally/drive.h"
#include "runner/tally/tally.h"

#define IS_READY 1
#define PHASE_AT 14

struct command {
	int64_t due;
	unsigned int queue;
};

static unsigned int after(const struct ring *ring, unsigned int slot)
{
	return (slot + 1) % ring->slots;
}

void drive_submit(struct drive *drive, unsigned int queue, unsigned int tail)
{
	struct ring *ring = &drive->sqs[queue].ring;
	int64_t now = qemu_clock_get_ns(GUEST_CLOCK);

	for (; tail < ring->slots && ring->tail != tail; ring->tail = after(ring, ring->tail)) {
		struct command command = { MAX(now + drive->latency, drive->last_due + drive->gap),
					   queue };

		drive->last_due = command.due;
		g_queue_push_tail(&drive->commands, g_memdup2(&command, sizeof(command)));
		timer_mod_anticipate_ns(&drive->timer, command.due);
	}
}

static bool is_full(const struct ring *ring)
{
	return ring->slots && after(ring, ring->tail) == ring->head;
}

void drive_note_reaped(struct drive *drive, unsigned int queue, unsigned int head)
{
	struct ring *ring = &drive->cqs[queue].ring;

	if (head >= ring->slots)
		return;
	if (!runs_interrupt_handler())
		sums[SUM_POLLED] += (head + ring->slots - ring->head) % ring->slots;
	if (is_full(ring))
		timer_mod_anticipate_ns(&drive->timer, qemu_clock_get_ns(GUEST_CLOCK));
	ring->head = head;
}

static bool is_posted(uint64_t entry, bool phase)
{
	uint8_t status;

	guest_read(entry + PHASE_AT, &status, 1);
	return (status & 1) == phase;
}

static void complete(struct drive *drive, unsigned int queue)
{
	struct ring *sq = &drive->sqs[queue].ring;
	struct cq *cq = &drive->cqs[drive->sqs[queue].cq];
	uint64_t entry = cq->ring.base + (uint64_t)cq->ring.tail * CQ_ENTRY_BYTES;

	if (!cq->ring.slots || drive_read_register(drive, CSTS) != IS_READY)
		return;
	count_dma(drive->node, sq->base + (uint64_t)sq->head * SQ_ENTRY_BYTES, SQ_ENTRY_BYTES,
		  false);
	count_dma(drive->node, entry, CQ_ENTRY_BYTES, true);
	sq->head = after(sq, sq->head);
	drive_write_register(drive, sq_doorbell(queue), sq->head);
	/* Only a namespace that keeps its data takes the host a while. */
	while (!is_posted(entry, cq->phase) && drive_read_register(drive, CSTS) == IS_READY)
		aio_poll(qemu_get_aio_context(), true);
	cq->ring.tail = after(&cq->ring, cq->ring.tail);
	cq->phase ^= !cq->ring.tail;
	cq->owes_interrupt = cq->interrupts;
}

static void interrupt(struct drive *drive, struct cq *cq, int64_t now)
{
	cq->owes_interrupt &= cq->ring.head != cq->ring.tail;
	if (!cq->owes_interrupt)
		return;
	if (now < cq->quiet_until) {
		timer_mod_anticipate_ns(&drive->timer, cq->quiet_until);
		return;
	}
	cq->owes_interrupt = false;
	cq->quiet_until = now + drive->irq_gap;
	sums[SUM_INTERRUPTS]++;
	msix_notify(drive->device, cq->vector);
}

void drive_work(void *data)
{
	struct drive *drive = data;
	int64_t now = qemu_clock_get_ns(GUEST_CLOCK);
	struct command *next;

	while ((next = g_queue_peek_head(&drive->commands)) && next->due <= now &&
	       !is_full(&drive->cqs[drive->sqs[next->queue].cq].ring)) {
		complete(drive, next->queue);
		g_free(g_queue_pop_head(&drive->commands));
	}
	if (next && next->due > now)
		timer_mod_anticipate_ns(&drive->timer, next->due);
	for (struct cq *cq = drive->cqs; cq < drive->cqs + MOST_QUEUES; cq++)
		interrupt(drive, cq, now);
}

void drive_forget_sq(struct drive *drive, unsigned int queue)
{
	for (guint left = drive->commands.length; left; left--) {
		struct command *command = g_queue_pop_head(&drive->commands);

		if (command->queue == queue)
			g_free(command);
		else
			g_queue_push_tail(&drive->commands, command);
	}
	drive->sqs[queue] = (struct sq){ 0 };
}
