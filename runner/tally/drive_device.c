// SPDX-License-Identifier: GPL-2.0-or-later
/* Lays our doorbells over those of QEMU's devices. */
#include "runner/tally/drive.h"

#include <stdio.h>
#include <stdlib.h>

#include "runner/tally/tally.h"

#define IS_ENABLED 1

static GSList *drives;

uint32_t drive_read_register(const struct drive *drive, unsigned int offset)
{
	uint64_t value = 0;

	memory_region_dispatch_read(drive->registers, offset, &value, FOUR_BYTES, NO_ATTRIBUTES);
	return value;
}

void drive_write_register(const struct drive *drive, unsigned int offset, uint32_t value)
{
	memory_region_dispatch_write(drive->registers, offset, value, FOUR_BYTES, NO_ATTRIBUTES);
	while (aio_bh_poll(qemu_get_aio_context()))
		continue;
}

void guest_read(uint64_t address, void *bytes, size_t length)
{
	address_space_rw(&address_space_memory, address, NO_ATTRIBUTES, bytes, length, false);
}

void guest_write(uint64_t address, const void *bytes, size_t length)
{
	address_space_rw(&address_space_memory, address, NO_ATTRIBUTES, (void *)bytes, length,
			 true);
}

static uint64_t read_doorbell(void *drive, uint64_t offset, unsigned int size)
{
	return 0;
}

static void write_doorbell(void *drive, uint64_t offset, uint64_t value, unsigned int size)
{
	unsigned int queue = offset / 8;

	if (queue)
		sums[SUM_DOORBELLS]++;
	if (offset % 8) {
		drive_write_register(drive, DOORBELLS + offset, value);
		drive_note_reaped(drive, queue, value);
	} else if (queue) {
		drive_submit(drive, queue, value);
	} else {
		drive_administer(drive, value);
	}
}

static uint64_t read_control(void *drive, uint64_t offset, unsigned int size)
{
	return drive_read_register(drive, CC);
}

/* A controller has no queues when it is turned on or off. */
static void write_control(void *data, uint64_t offset, uint64_t value, unsigned int size)
{
	struct drive *drive = data;

	if (!(value & drive_read_register(drive, CC) & IS_ENABLED)) {
		for (unsigned int queue = 0; queue < MOST_QUEUES; queue++)
			drive_forget_sq(drive, queue);
		memset(drive->cqs, 0, sizeof(drive->cqs));
		drive->last_due = 0;
	}
	drive_write_register(drive, CC, value);
}

static void attach(void *data, void *unused)
{
	static const struct qemu_region_ops doorbells = { .read = read_doorbell,
							  .write = write_doorbell };
	static const struct qemu_region_ops control = { .read = read_control,
							.write = write_control };
	struct drive *drive = data;
	g_autofree char *path = g_strconcat("/machine/peripheral/", drive->id, NULL);
	struct qemu_object *bar;

	drive->device = object_resolve_path(path, NULL);
	drive->registers = drive->device ? object_resolve_path_component(drive->device, "nvme[0]") :
					   NULL;
	bar = drive->registers ? object_resolve_path_component(drive->device, "nvme-bar0[0]") :
				 NULL;
	if (!bar)
		g_error("the registers of %s are not where they are looked for", path);
	memory_region_init_io(&drive->doorbells, NULL, &doorbells, drive, "doorbells",
			      sq_doorbell(MOST_QUEUES) - DOORBELLS);
	memory_region_add_subregion_overlap(bar, DOORBELLS, &drive->doorbells, 1);
	memory_region_init_io(&drive->control, NULL, &control, drive, "control", sizeof(uint32_t));
	memory_region_add_subregion_overlap(bar, CC, &drive->control, 1);
	timer_init_full(&drive->timer, NULL, GUEST_CLOCK, 1, 0, drive_work, drive);
}

static void attach_all(struct qemu_notifier *self, void *unused)
{
	g_slist_foreach(drives, attach, NULL);
}

bool drive_add(const char *description)
{
	static struct qemu_notifier machine_is_built = { .notify = attach_all };
	g_auto(GStrv) parts = g_strsplit(description, ":", -1);
	struct drive *drive;

	if (!qemu_add_machine_init_done_notifier || !aio_bh_poll || !msix_notify) {
		fputs("this QEMU does not export its devices' functions; one that is built with "
		      "modules does\n",
		      stderr);
		return false;
	}
	if (g_strv_length(parts) != 5)
		return false;
	drive = g_new0(struct drive, 1);
	drive->id = g_strdup(parts[0]);
	drive->node = (int)strtol(parts[1], NULL, 10);
	drive->latency = strtoll(parts[2], NULL, 10);
	drive->gap = strtoll(parts[3], NULL, 10);
	drive->irq_gap = strtoll(parts[4], NULL, 10);
	if (!drives)
		qemu_add_machine_init_done_notifier(&machine_is_built);
	drives = g_slist_append(drives, drive);
	return true;
}

void drives_hold_their_sqs(void)
{
	for (const GSList *item = drives; item; item = item->next) {
		const struct drive *drive = item->data;

		for (const struct sq *sq = drive->sqs + 1; sq < drive->sqs + MOST_QUEUES; sq++)
			for (uint64_t slot = 0; slot < sq->ring.slots; slot++)
				caches_access(&(struct access){
					THE_DRIVE,
					place_of_address(sq->ring.base + slot * SQ_ENTRY_BYTES),
					SQ_ENTRY_BYTES });
	}
}
