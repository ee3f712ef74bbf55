// SPDX-License-Identifier: GPL-2.0-or-later
/* The emulated drive that the guest was started with for this cell. */
#include "runner/device/types.h"

bool nvme_pci_set_up(struct device *device, GError **error)
{
	const struct device_spec *spec = &device->cell->device;
	g_autofree char *serial = cell_drive_serial(device->cell);
	g_autofree char *controller = NULL;
	g_autofree char *pci_dir = NULL;

	device_need_parameter(device, "nvme.write_queues", spec->write_queues);
	device_need_parameter(device, "nvme.poll_queues", spec->poll_queues);
	if (spec->queue_size)
		device_need_parameter(device, "nvme.io_queue_depth", spec->queue_size);
	controller = device_load(device, "nvme", error) ?
			     nvme_add_namespace(device, "serial", serial, error) :
			     NULL;
	if (!controller)
		return false;
	/* Queue 0 is for admin commands. */
	device->interrupts = g_strdup_printf("\\b%sq[1-9]", controller);
	pci_dir = g_strdup_printf("/sys/class/nvme/%s/device", controller);
	return device_read_node(device, pci_dir, error);
}
