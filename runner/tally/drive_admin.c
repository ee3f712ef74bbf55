// SPDX-License-Identifier: GPL-2.0-or-later
/* Learns of the queues from the admin commands on their way to QEMU. */
#include "runner/tally/drive.h"

#define PAGE_BYTES 4096
#define CQ_HAS_INTERRUPTS 2
#define OF_CONTROLLER 1
/* In the data of Identify, the byte and the bit of OACS that offer shadow doorbells. */
#define SHADOW_DOORBELLS_AT 257
#define SHADOW_DOORBELLS 1

enum { DELETE_SQ = 0, CREATE_SQ = 1, DELETE_CQ = 4, CREATE_CQ = 5, IDENTIFY = 6 };

struct admin_command {
	uint8_t opcode, unused[23];
	uint64_t first_page, second_page;
	uint16_t subject; /* a queue, or what to identify */
	uint16_t last_slot, flags;
	uint16_t partner; /* an SQ's CQ, or a CQ's vector */
	uint8_t rest[16];
};
G_STATIC_ASSERT(sizeof(struct admin_command) == SQ_ENTRY_BYTES);

/* We send the interrupts, to keep the gap between them. From 10.0 on, QEMU drops those of a vector
 * that nobody uses. */
static void create_cq(struct drive *drive, struct admin_command *command)
{
	struct cq *cq = &drive->cqs[command->subject];

	*cq = (struct cq){ { command->first_page, command->last_slot + 1 },
			   .phase = true,
			   .vector = command->partner };
	cq->interrupts = command->flags & CQ_HAS_INTERRUPTS && msix_enabled(drive->device);
	if (!cq->interrupts)
		return;
	msix_vector_use(drive->device, cq->vector);
	command->flags &= ~CQ_HAS_INTERRUPTS;
}

static void follow_queues(struct drive *drive, struct admin_command *command)
{
	unsigned int queue = command->subject;

	if (!queue || queue >= MOST_QUEUES)
		return;
	if (command->opcode == DELETE_SQ)
		drive_forget_sq(drive, queue);
	else if (command->opcode == DELETE_CQ)
		drive->cqs[queue] = (struct cq){ 0 };
	else if (command->opcode == CREATE_CQ && !drive->cqs[queue].ring.slots)
		create_cq(drive, command);
	else if (command->opcode == CREATE_SQ && !drive->sqs[queue].ring.slots &&
		 command->partner < MOST_QUEUES)
		drive->sqs[queue] = (struct sq){ { command->first_page, command->last_slot + 1 },
						 command->partner };
}

/* Hardware has none, and through them QEMU would see the commands that are held back. */
static void hide_shadow_doorbells(const struct admin_command *identify)
{
	uint64_t at = identify->first_page % PAGE_BYTES + SHADOW_DOORBELLS_AT;
	uint64_t address = at < PAGE_BYTES ? identify->first_page + SHADOW_DOORBELLS_AT :
					     identify->second_page + at - PAGE_BYTES;
	uint8_t offers;

	guest_read(address, &offers, 1);
	offers &= ~SHADOW_DOORBELLS;
	guest_write(address, &offers, 1);
}

void drive_administer(struct drive *drive, unsigned int tail)
{
	struct ring *ring = &drive->sqs[0].ring;

	ring->slots = (drive_read_register(drive, AQA) & 0xfff) + 1;
	ring->base = drive_read_register(drive, ASQ) | (uint64_t)drive_read_register(drive, ASQ + 4)
							       << 32;
	while (tail < ring->slots && ring->head != tail) {
		uint64_t address = ring->base + (uint64_t)ring->head * SQ_ENTRY_BYTES;
		struct admin_command command;

		guest_read(address, &command, sizeof(command));
		follow_queues(drive, &command);
		guest_write(address, &command, sizeof(command));
		ring->head = (ring->head + 1) % ring->slots;
		drive_write_register(drive, sq_doorbell(0), ring->head);
		if (command.opcode == IDENTIFY && (uint8_t)command.subject == OF_CONTROLLER)
			hide_shadow_doorbells(&command);
	}
}
