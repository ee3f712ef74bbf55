// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/device/helpers.h"

#include "lib/units.h"
#include "runner/machine/modules.h"

void end_need_parameter(const struct device_end *end, const char *key, gint64 value)
{
	g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);

	if (!ini_find(end->tuning, "module", key))
		ini_set(end->tuning, "module", key, text, "[device]");
}

bool end_load(const struct device_end *end, const char *module, GError **error)
{
	return boot_load_module(end->boot, module, end->tuning, error);
}

bool end_check_absent(const struct device_end *end, const char *disk, GError **error)
{
	const struct machine_spec *machine = end->boot->machine->spec;
	g_autofree char *name = g_strconcat(disk, "/dev", NULL);
	g_autofree char *number = NULL;

	if (!machine->is_guest)
		number = agent_read_value(end->boot->agent, "/sys/block", name, NULL);
	if (number)
		return fail_broken(error,
				   "machine '%s' has a /dev/%s that is not ours; remove it, or "
				   "unload its module",
				   machine->name, disk);
	return true;
}

bool end_check_node(const struct device_end *end, const char *node, GError **error)
{
	g_autofree char *path = g_strconcat("/dev/", node, NULL);
	g_autofree char *disk = NULL;
	g_autoptr(json_t) facts = NULL;

	if (end->boot->machine->spec->is_guest)
		return true;
	facts = agent_inspect(end->boot->agent, path, error);
	if (!facts)
		return false;
	disk = g_path_get_basename(json_get_text(facts, "sysfs") ?: "");
	return (json_get_bool(facts, "block") && streq(disk, node)) ||
	       fail_broken(error,
			   "%s on machine '%s' is not the disk that we made, but a file or link "
			   "that was there before; remove it",
			   path, end->boot->machine->spec->name);
}

/* Opening it also sees the partition scan out, whose reads would pass for fio's first. */
bool end_await_disk(const struct device_end *end, const char *node, GError **error)
{
	g_autofree char *path = g_strconcat("/dev/", node, NULL);
	g_autofree char *opened = agent_await(end->boot->agent, path, true, error);

	return opened && end_check_node(end, node, error);
}

bool device_add_disk(struct device *device, const char *node, const char *disk, const char *granted,
		     GError **error)
{
	strings_add(device->paths, "/dev/%s", node);
	strings_add(device->counters, "/sys/block/%s", disk);
	strings_add(device->disks, "/sys/block/%s", disk);
	if (granted)
		strings_add(device->granted, "%s", granted);
	return end_await_disk(&device->host, node, error);
}

bool device_add_numbered_disks(struct device *device, const char *stem, const char *granted,
			       GError **error)
{
	for (int i = 0; i < device->spec->count; i++) {
		g_autofree char *disk = g_strdup_printf("%s%d", stem, i);

		if (!device_add_disk(device, disk, disk, i ? NULL : granted, error))
			return false;
	}
	return true;
}

bool device_read_node(struct device *device, const char *pci_dir, GError **error)
{
	g_autofree char *text = NULL;
	gint64 node = -1;

	if (device->machine->nodes == 1)
		return true;
	text = agent_read_value(device->host.boot->agent, pci_dir, "numa_node", error);
	if (text && parse_integer(text, &node))
		device->node = (int)node;
	return text;
}
