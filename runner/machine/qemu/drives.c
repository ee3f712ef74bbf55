// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/drives.h"

#include "lib/text.h"

#define NS_PER_US 1000
#define NS_PER_S 1000000000
/* Each takes a slot of the board's PCIe bus. */
#define MOST_DRIVES 24

static void drive_free(void *pointer)
{
	struct guest_drive *drive = pointer;

	g_free(drive->id);
	g_free(drive->serial);
	g_free(drive);
}

static void add_once(GuestDrives *drives, const struct cell *cell, int index, bool keeps_data)
{
	g_autofree char *serial = cell_drive_serial(cell, index, keeps_data);
	struct guest_drive *drive;

	FOR_EACH(struct guest_drive, known, drives)
		if (streq(known->serial, serial))
			return;
	drive = g_new(struct guest_drive, 1);
	*drive = (struct guest_drive){ cell, g_strdup_printf("drive%u", drives->len + 1),
				       g_steal_pointer(&serial), keeps_data };
	g_ptr_array_add(drives, drive);
}

GuestDrives *guest_drives(const struct plan *plan, const struct machine_spec *machine)
{
	GuestDrives *drives = g_ptr_array_new_with_free_func(drive_free);

	FOR_EACH(struct cell, cell, plan->cells) {
		if (cell->machine != machine || !cell->device.is_emulated_drive)
			continue;
		for (int index = 0; index < cell->device.count; index++) {
			add_once(drives, cell, index, !cell->device.discards_data);
			/* Not a second namespace: those share their tags, which changes the path of
			 * each I/O. */
			if (!plan->request->no_verify)
				add_once(drives, cell, index, true);
		}
	}
	return drives;
}

void drive_add_options(Strings *argv, const struct guest_drive *drive, const char *port)
{
	const struct device_spec *device = &drive->cell->device;
	int queues = device->io_queues + device->write_queues;

	/* With a snapshot, QEMU keeps what is written in a temporary file that has no name. */
	strings_add(argv, "-drive");
	strings_add(argv,
		    "if=none,id=%s-disk,driver=null-co,size=%" G_GINT64_FORMAT ",read-zeroes=on%s",
		    drive->id, device->size, drive->keeps_data ? ",snapshot=on" : "");
	/* With a single vector the kernel does not manage its affinity, so a placement can. */
	strings_add(argv, "-device");
	strings_add(argv, "nvme,id=%s,bus=%s,drive=%s-disk,serial=%s,max_ioqpairs=%d,msix_qsize=%d",
		    drive->id, port, drive->id, drive->serial, queues + device->poll_queues,
		    drive->cell->placement.irq ? 1 : 1 + queues);
}

char *drive_timing(const struct guest_drive *drive)
{
	const struct device_spec *device = &drive->cell->device;

	return g_strdup_printf(
		"%s:%d:%" G_GINT64_FORMAT ":%d:%" G_GINT64_FORMAT, drive->id, device->node,
		device->latency * NS_PER_US,
		device->max_iops ? (NS_PER_S + device->max_iops - 1) / device->max_iops : 0,
		device->irq_gap * NS_PER_US);
}

bool check_drives_fit(const struct plan *plan, GError **error)
{
	FOR_EACH(struct machine_spec, machine, plan->machines) {
		g_autoptr(GuestDrives) drives = guest_drives(plan, machine);

		if (drives->len > MOST_DRIVES)
			return fail_input(
				error,
				"the cells take %u different nvme-pci drives with those for the "
				"check of the data, "
				"and a guest has at most %d; measure a part of them with --cell",
				drives->len, MOST_DRIVES);
	}
	return true;
}

bool guest_has_passed_drive(const struct plan *plan, const struct machine_spec *machine)
{
	FOR_EACH(struct cell, cell, plan->cells)
		if (cell->machine == machine && cell->device.is_given)
			return true;
	return false;
}
