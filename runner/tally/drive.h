/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes QEMU's nvme device complete in the guest's time. Regions of ours lie over its doorbells and
 * hold each command back. When one is due, QEMU gets it, and the guest's clock stands still until
 * its completion is in memory. All this runs on the CPUs' thread.
 */
#pragma once

#include <glib.h>

#include "runner/tally/qemu_devices.h"

#define MOST_QUEUES 64
#define SQ_ENTRY_BYTES 64
#define CQ_ENTRY_BYTES 16

/* The registers, by the names of the NVMe specification. */
enum { CC = 0x14, CSTS = 0x1c, AQA = 0x24, ASQ = 0x28, DOORBELLS = 0x1000 };

/* A queue with no slots does not exist. */
struct ring {
	uint64_t base;
	unsigned int slots, head, tail;
};

struct sq {
	struct ring ring; /* its head is QEMU's tail */
	unsigned int cq;
};

struct cq {
	struct ring ring;
	bool phase;
	bool interrupts, owes_interrupt;
	unsigned int vector;
	int64_t quiet_until;
};

struct drive {
	char *id;
	int node;
	int64_t latency, gap, irq_gap; /* in nanoseconds; gap is that between two completions */

	struct qemu_object *device, *registers;
	struct qemu_opaque doorbells, control, timer;

	struct sq sqs[MOST_QUEUES];
	struct cq cqs[MOST_QUEUES];
	GQueue commands; /* in the order in which they are due */
	int64_t last_due;
};

/* drive_device.c: the way to QEMU's device. */

uint32_t drive_read_register(const struct drive *drive, unsigned int offset);

/* And lets QEMU do all that follows from it. */
void drive_write_register(const struct drive *drive, unsigned int offset, uint32_t value);
void guest_read(uint64_t address, void *bytes, size_t length);
void guest_write(uint64_t address, const void *bytes, size_t length);

static inline unsigned int sq_doorbell(unsigned int queue)
{
	return DOORBELLS + 8 * queue;
}

/* drive_admin.c */

/* Admin commands take no time. */
void drive_administer(struct drive *drive, unsigned int tail);

/* drive_io.c */

void drive_submit(struct drive *drive, unsigned int queue, unsigned int tail);
void drive_note_reaped(struct drive *drive, unsigned int queue, unsigned int head);

/* Completes what is due, and sends the interrupts that are. */
void drive_work(void *drive);

/* Drops the commands that wait in an SQ, and the SQ. */
void drive_forget_sq(struct drive *drive, unsigned int queue);
