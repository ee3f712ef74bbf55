// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/device/types.h"

#include "lib/units.h"

static const struct device_type {
	const char *name;
	bool (*set_up)(struct device *device, GError **error);
	const char *description;
} types[] = {
	{ "null_blk", null_blk_set_up, "null_blk" },
	{ "nvme-tcp", nvme_tcp_set_up, "loopback nvme-tcp" },
	{ "nvme-loop", nvme_loop_set_up, "nvme-loop" },
	{ "nvme-pci", nvme_pci_set_up, "emulated nvme-pci drive" },
};

/* The plan has refused any other name. */
static const struct device_type *type_of(const struct cell *cell)
{
	const struct device_type *type = types;

	while (type + 1 < types + G_N_ELEMENTS(types) && !device_is(&cell->device, type->name))
		type++;
	return type;
}

struct device *device_set_up(struct boot *boot, const struct cell *cell,
			     const struct machine_spec *machine, const GPtrArray *tuning,
			     GError **error)
{
	g_autoptr(Device) device = g_new(struct device, 1);

	*device = (struct device){ boot,	  cell,		 machine,
				   ini_new(),	  strings_new(), strings_new(),
				   strings_new(), .node = -1,	 .log = g_string_new(NULL) };
	ini_overlay(device->tuning, tuning, NULL);
	return type_of(cell)->set_up(device, error) ? g_steal_pointer(&device) : NULL;
}

void device_free(struct device *device)
{
	g_ptr_array_unref(device->tuning);
	g_ptr_array_unref(device->paths);
	g_ptr_array_unref(device->disks);
	g_ptr_array_unref(device->granted);
	g_free(device->interrupts);
	g_string_free(device->log, TRUE);
	g_free(device);
}

char *device_describe(const struct cell *cell, const struct machine_spec *machine)
{
	const struct device_spec *spec = &cell->device;
	GString *text = g_string_new(type_of(cell)->description);

	if (device_is(spec, "nvme-tcp") || device_is(spec, "nvme-loop"))
		g_string_append_printf(text, " to %s",
				       streq(spec->backend, "ram") ? "a RAM disk" : "null_blk");
	if (machine->nodes > 1 && device_is(spec, "nvme-tcp"))
		g_string_append_printf(text, " (idle NIC on node %d)", spec->node);
	if (machine->nodes > 1 && device_is(spec, "nvme-pci"))
		g_string_append_printf(text, " on node %d", spec->node);
	return g_string_free(text, FALSE);
}

void device_need_parameter(struct device *device, const char *key, gint64 value)
{
	g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);

	if (!ini_find(device->tuning, "module", key))
		ini_set(device->tuning, "module", key, text, "[device]");
}

bool device_load(struct device *device, const char *module, GError **error)
{
	return boot_load_module(device->boot, module, device->tuning, error);
}

bool device_add_disk(struct device *device, const char *node, const char *disk, const char *granted,
		     GError **error)
{
	g_autofree char *path = g_strconcat("/dev/", node, NULL);
	/* Opening it also sees the partition scan out, whose reads would pass for fio's first. */
	g_autofree char *opened = agent_await(device->boot->agent, path, true, error);

	strings_add(device->paths, "%s", path);
	strings_add(device->disks, "%s", disk);
	strings_add(device->granted, "%s", granted);
	return opened;
}

bool device_read_node(struct device *device, const char *pci_dir, GError **error)
{
	g_autofree char *text = NULL;
	gint64 node = -1;

	if (device->machine->nodes == 1)
		return true;
	text = agent_read_value(device->boot->agent, pci_dir, "numa_node", error);
	if (text && parse_integer(text, &node))
		device->node = (int)node;
	return text;
}
