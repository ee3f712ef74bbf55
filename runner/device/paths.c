// SPDX-License-Identifier: GPL-2.0-or-later
/* What the workload opens. A device that we were given is checked again each time. */
#include "runner/device/helpers.h"

/* Only a connection shows which namespace an array has behind a name. */
static bool check_same_array(struct machine *machine, const struct drive *drive, GError **error)
{
	g_autofree char *identity = hash_of_text(drive->identity);

	if (!machine->array_identity)
		machine->array_identity = g_strdup(identity);
	return streq(identity, machine->array_identity) ||
	       fail_input(error, "refusing the device: the array's namespace is not the one that "
				 "this run began with; start a new run");
}

/* nvmet makes no claim on what it exports, so that may have been mounted since. */
static bool check_exported(const struct boot *target, GError **error)
{
	g_autoptr(Drive) drive = drive_open(target->agent, target->machine->spec->path, false,
					    error);

	return drive;
}

/* The initiator's end of a fabric to the given drive. */
static struct drive *open_over_fabric(const struct device *device, GError **error)
{
	struct boot *boot = device->host.boot;
	g_autoptr(Drive) drive = drive_open(boot->agent, device->paths->pdata[0],
					    device->machine->disposable, error);
	bool is_sound;

	if (!drive)
		return NULL;
	if (device->spec->exports_path)
		is_sound = check_exported(device->target.boot, error);
	else
		is_sound = check_same_array(boot->machine, drive, error);
	return is_sound ? g_steal_pointer(&drive) : NULL;
}

struct drive *device_open_given(const struct device *device, GError **error)
{
	if (device->spec->opens_path)
		return given_open(device->host.boot, error);
	return open_over_fabric(device, error);
}

void device_await_udev(const struct device *device)
{
	if (!device->machine->is_guest)
		agent_do(device->host.boot->agent, ARGV("udevadm", "settle", "--timeout=30"), 0,
			 NULL);
}

Strings *device_paths_to_open(const struct device *device, GError **error)
{
	struct boot *boot = device->host.boot;
	g_autoptr(Drive) drive = NULL;

	/* udev reads a disk that is new or has been written, and that would pass for fio's first
	 * I/O. */
	device_await_udev(device);
	/* A stack has held on to the drive since it was checked. */
	if (!device->spec->is_given || device->levels->len || device->files->len)
		return g_ptr_array_ref(device->paths);
	drive = device_open_given(device, error);
	if (!drive || !drive_hold(boot->agent, drive, error))
		return NULL;
	return strings_of(ARGV(HELD_PATH));
}
