// SPDX-License-Identifier: GPL-2.0-or-later
/* Each disk has a host of its own, since the disks of one host share their data. */
#include "runner/device/helpers.h"

#include "lib/file.h"

#define ADAPTERS "/sys/bus/pseudo/drivers/scsi_debug/adapter"

struct keys {
	bool discard, integrity;
};

static const struct setting settings[] = {
	SETTING(keys, discard, SETTING_BOOL, "no"),
	SETTING(keys, integrity, SETTING_BOOL, "no"),
	{ 0 },
};

static const struct needs integrity_needs = { .kconfig = "CONFIG_BLK_DEV_INTEGRITY=y" };

static bool fit(struct device_spec *spec, const Ini *ini, const struct machine_spec *machine,
		GError **error)
{
	const struct keys *keys = spec->keys;

	/* The driver offers neither on a disk that keeps no data. */
	spec->discards_data = !keys->integrity && !keys->discard;
	spec->more_needs = keys->integrity ? &integrity_needs : NULL;
	if (spec->latency >= G_TIME_SPAN_SECOND)
		return fail_device_key(ini, "latency", error, "scsi_debug takes less than 1s");
	/* Its store is not sparse, and the data check needs one. */
	return spec->size * spec->count <= machine->memory / 2 ||
	       fail_device_key(ini, "size", error,
			       "the disks would take more than half of the machine's memory; make "
			       "them smaller or fewer");
}

static bool load(const struct device_end *end, const struct device_spec *spec, GError **error)
{
	const struct keys *keys = spec->keys;
	g_autoptr(json_t) present = agent_read_files(end->boot->agent, ADAPTERS "*/uevent", error);

	if (!present)
		return false;
	if (json_object_size(present))
		return fail_broken(
			error,
			"machine '%s' has scsi_debug disks that are not ours; unload the "
			"module, or build it as one",
			end->boot->machine->spec->name);
	end_need_parameter(end, "scsi_debug.add_host", spec->count);
	end_need_parameter(end, "scsi_debug.per_host_store", 1);
	end_need_parameter(end, "scsi_debug.dev_size_mb", spec->size / MIB);
	end_need_parameter(end, "scsi_debug.fake_rw", spec->discards_data);
	end_need_parameter(end, "scsi_debug.submit_queues", spec->io_queues);
	if (keys->discard) {
		end_need_parameter(end, "scsi_debug.lbpu", 1);
		end_need_parameter(end, "scsi_debug.lbpws", 1);
	}
	if (keys->integrity) {
		end_need_parameter(end, "scsi_debug.dif", 1);
		end_need_parameter(end, "scsi_debug.dix", 1);
	}
	if (spec->latency)
		end_need_parameter(end, "scsi_debug.ndelay", spec->latency * 1000);
	else
		end_need_parameter(end, "scsi_debug.delay", 0);
	return end_load(end, "sd_mod", error) && end_load(end, "scsi_debug", error);
}

static bool set_up(struct device *device, GError **error)
{
	if (!load(&device->host, device->spec, error))
		return false;
	for (int i = 0; i < device->spec->count; i++) {
		g_autofree char *pattern =
			g_strdup_printf(ADAPTERS "%d/host*/target*/*/block/*/dev", i);
		g_autofree char *found = agent_await(device->host.boot->agent, pattern, false,
						     error);
		g_autofree char *disk = first_match("/block/(\\w+)/dev", found);

		if (!found || !device_add_disk(device, disk, disk, NULL, error))
			return false;
	}
	return true;
}

const struct device_kind scsi_debug_device = {
	.name = "scsi_debug",
	.description = "scsi_debug",
	.typical_path = "/dev/sdX",
	.shared_keys = KEY_LATENCY | KEY_IO_QUEUES | KEY_COUNT,
	.own_keys = { settings, sizeof(struct keys) },
	.needs.kconfig =
		"CONFIG_SCSI=m CONFIG_SCSI_LOWLEVEL=y CONFIG_BLK_DEV_SD=m CONFIG_SCSI_DEBUG=m",
	.needs.modules = "sd_mod scsi_debug",
	.fit = fit,
	.set_up = set_up,
};
