// SPDX-License-Identifier: GPL-2.0-or-later
/* A RAM disk, which takes bios as they come and has no queues. */
#include "runner/device/helpers.h"

static bool fit(struct device_spec *spec, const Ini *ini, const struct machine_spec *machine,
		GError **error)
{
	return ram_disks_fit(spec, ini, machine, error);
}

static bool set_up(struct device *device, GError **error)
{
	return ram_disks_create(&device->host, device->spec, error) &&
	       device_add_numbered_disks(device, "ram", NULL, error);
}

const struct device_kind brd_device = {
	.name = "brd",
	.description = "brd RAM disk",
	.typical_path = "/dev/ram%d",
	.shared_keys = KEY_COUNT,
	.needs.modules = "brd",
	.keeps_no_statistics = true,
	.takes_bios = true,
	.fit = fit,
	.set_up = set_up,
};
