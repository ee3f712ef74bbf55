// SPDX-License-Identifier: GPL-2.0-or-later
/* The drive, partition or file that the machine file names. */
#include "runner/device/helpers.h"

#include "lib/file.h"

struct drive *given_open(struct boot *boot, GError **error)
{
	const struct machine_spec *spec = boot->machine->spec;
	const char *expected = boot->machine->drive_identity;
	/* After a boot or a reload, the driver may still be probing. */
	g_autofree char *appeared = agent_await(boot->agent, spec->path, true, error);
	g_autoptr(Drive) drive = NULL;

	if (appeared)
		drive = drive_open(boot->agent, spec->path, spec->disposable, error);
	/* A guest can have no other, and its kernel may name this one in another way than the
	 * host's. */
	if (!drive || spec->pci || streq(drive->identity, expected))
		return g_steal_pointer(&drive);
	fail_broken(error, "refusing the device: %s was %s, and now is %s; %s", spec->path,
		    expected, drive->identity,
		    drive->is_block ? "name it by its link in /dev/disk/by-id" :
				      "put the first back, or start a new run");
	return NULL;
}

/* With multipath, what can be opened has no queues of its own, and its hidden paths count the I/O.
 */
static void add_paths(struct device *device, const char *disk_dir)
{
	g_autofree char *subsystem = first_match("/nvme-subsys\\d+/(nvme\\d+)n\\d+$", disk_dir);
	g_autofree char *files = NULL;
	g_autoptr(json_t) found = NULL;

	if (!subsystem)
		return;
	files = g_strdup_printf("/sys/block/%sc*%s/stat", subsystem, strrchr(disk_dir, 'n'));
	found = agent_read_files(device->host.boot->agent, files, NULL);
	JSON_FOR_EACH_KEY(path, found) {
		g_autofree char *dir = g_path_get_dirname(path);

		strings_add(device->counters, "%s", dir);
		strings_add(device->disks, "%s", dir);
	}
}

bool given_set_up(struct device *device, GError **error)
{
	g_autoptr(Drive) drive = given_open(device->host.boot, error);
	g_autofree char *controller = NULL;

	if (!drive)
		return false;
	/* A drive that has been probed again is looked up again. */
	strings_clear(device->paths);
	strings_clear(device->counters);
	strings_clear(device->disks);
	g_clear_pointer(&device->interrupts, g_free);
	strings_add(device->paths, "%s", drive->path);
	if (!drive->dir)
		return true;
	add_paths(device, drive->disk_dir);
	if (!device->disks->len) {
		strings_add(device->counters, "%s", drive->dir);
		strings_add(device->disks, "%s", drive->disk_dir);
	}
	controller = first_match("\\A/sys/devices/pci.*/(nvme\\d+)/[^/]+\\z", drive->disk_dir) ?:
			     first_match("\\A/sys/block/nvme\\d+c(\\d+)n", device->disks->pdata[0]);
	/* Queue 0 is for admin commands. */
	if (controller)
		device->interrupts = g_strdup_printf(
			"\\b%s%sq[1-9]", g_ascii_isdigit(*controller) ? "nvme" : "", controller);
	device->node = device->machine->device_node;
	return true;
}

static bool fit(struct device_spec *spec, const Ini *ini, const struct machine_spec *machine,
		GError **error)
{
	spec->is_given = true;
	spec->opens_path = true;
	spec->chooses_own_queues = true;
	return true;
}

const struct device_kind given_device = {
	.description = "the machine's own device",
	.typical_path = "DEVICE",
	.is_default_for_path = true,
	.needs_no_root = true,
	.keeps_own_queues = true,
	.has_node = true,
	.fit = fit,
	.set_up = given_set_up,
};
