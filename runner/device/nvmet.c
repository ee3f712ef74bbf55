// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's NVMe target, over null_blk or RAM disks. */
#include "runner/device/types.h"

#include "lib/file.h"

#define CONFIGFS_DIR "/sys/kernel/config/nvmet"
#define PORT_DIR CONFIGFS_DIR "/ports/1"

char *nvmet_nqn(int subsystem)
{
	return g_strdup_printf("nqn.2014-08.org.example.patchbench:%d", subsystem + 1);
}

static char *create_backend(struct device *device, int index, GError **error)
{
	const struct device_spec *spec = &device->cell->device;

	if (streq(spec->backend, "null_blk"))
		return null_blk_create(device, index, device->machine->cpus, 0, error) ?
			       g_strdup_printf("/dev/nullb%d", index) :
			       NULL;
	device_need_parameter(device, "brd.rd_nr", spec->subsystems);
	device_need_parameter(device, "brd.rd_size", spec->size / 1024);
	return device_load(device, "brd", error) ? g_strdup_printf("/dev/ram%d", index) : NULL;
}

static bool export_subsystem(struct device *device, int index, GError **error)
{
	struct agent *agent = device->boot->agent;
	int limit = device->cell->device.limits[index];
	g_autofree char *backend = create_backend(device, index, error);
	g_autofree char *limit_text = g_strdup_printf("%d", limit);
	g_autofree char *nqn = nvmet_nqn(index);
	g_autofree char *dir = path_join(CONFIGFS_DIR "/subsystems", nqn);
	g_autofree char *namespace = path_join(dir, "namespaces/1");
	g_autofree char *link = path_join(PORT_DIR "/subsystems", nqn);

	return backend &&
	       agent_make_item(agent, dir,
			       ARGV("attr_allow_any_host", "1", limit ? "attr_qid_max" : NULL,
				    limit_text),
			       error) &&
	       agent_make_item(agent, namespace, ARGV("device_path", backend, "enable", "1"),
			       error) &&
	       agent_change(agent, "link", link, dir, error);
}

bool nvmet_export(struct device *device, const char *const *port_attributes, GError **error)
{
	if (!agent_make_item(device->boot->agent, PORT_DIR, port_attributes, error))
		return false;
	for (int i = 0; i < device->cell->device.subsystems; i++)
		if (!export_subsystem(device, i, error))
			return false;
	return true;
}
