// SPDX-License-Identifier: GPL-2.0-or-later
/* In a guest, the emulated drive that it was started with for this cell; on a box, the given one.
 */
#include "runner/device/types.h"

#include "lib/file.h"

#define PARAMETERS "/sys/module/nvme/parameters"

static bool set_up_emulated(struct device *device, GError **error)
{
	g_autofree char *serial = cell_drive_serial(device->cell);
	g_autofree char *controller = end_load(&device->host, "nvme", error) ?
					      nvme_add_namespace(device, "serial", serial, 1,
								 error) :
					      NULL;
	g_autofree char *pci_dir = NULL;

	if (!controller)
		return false;
	/* Queue 0 is for admin commands. */
	device->interrupts = g_strdup_printf("\\b%sq[1-9]", controller);
	pci_dir = g_strdup_printf("/sys/class/nvme/%s/device", controller);
	return device_read_node(device, pci_dir, error);
}

static bool set_parameter(struct agent *agent, const char *name, int value, GError **error)
{
	g_autofree char *path = path_join(PARAMETERS, name);
	g_autofree char *text = g_strdup_printf("%d", value);

	return agent_change(agent, "set", path, text, error);
}

/* The root file system may hang on this driver, so it is not reloaded. A reset takes the counts
 * too. */
static bool give_queues(struct device *device, const char *controller_dir, GError **error)
{
	const struct device_spec *spec = &device->cell->device;
	struct agent *agent = device->host.boot->agent;
	g_autofree char *reset = path_join(controller_dir, "reset_controller");

	return agent_journal(agent,
			     json_pack("{ss ss ss}", "action", "write", "path", reset, "value",
				       "1"),
			     error) &&
	       set_parameter(agent, "write_queues", spec->write_queues, error) &&
	       set_parameter(agent, "poll_queues", spec->poll_queues, error) &&
	       (!spec->queue_size ||
		set_parameter(agent, "io_queue_depth", spec->queue_size, error)) &&
	       agent_change(agent, "write", reset, "1", error);
}

static bool set_up_real(struct device *device, GError **error)
{
	struct agent *agent = device->host.boot->agent;
	g_autofree char *dir = NULL;
	g_autofree char *transport = NULL;
	g_autofree char *event = NULL;
	g_autofree char *controller = NULL;
	g_autofree char *granted = NULL;

	if (!given_set_up(device, error))
		return false;
	dir = path_join(device->disks->len ? device->disks->pdata[0] : "/none", "device");
	transport = agent_read_value(agent, dir, "transport", NULL);
	event = agent_read_value(agent, dir, "uevent", NULL);
	controller = first_match("^DEVNAME=(nvme\\d+)$", event);
	if (!streq(transport, "pcie") || !controller)
		return fail_input(error,
				  "the experiment is for nvme-pci, and %s is on no PCIe NVMe drive",
				  device->machine->path);
	granted = give_queues(device, dir, error) ? nvme_granted_queues(device, controller, error) :
						    NULL;
	if (granted)
		strings_add(device->granted, "%s", granted);
	return granted;
}

bool nvme_pci_set_up(struct device *device, GError **error)
{
	const struct device_spec *spec = &device->cell->device;

	if (spec->is_given)
		return set_up_real(device, error);
	end_need_parameter(&device->host, "nvme.write_queues", spec->write_queues);
	end_need_parameter(&device->host, "nvme.poll_queues", spec->poll_queues);
	if (spec->queue_size)
		end_need_parameter(&device->host, "nvme.io_queue_depth", spec->queue_size);
	return set_up_emulated(device, error);
}
