// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/measurement.h"
#include "runner/device/helpers.h"

#include "lib/file.h"

#define CONFIGFS_DIR "/sys/kernel/config/nullb"
#define COMPLETE_BY_TIMER 2

struct keys {
	bool zoned, shared_tags, discard;
	gint64 zone_size, cache;
};

static const struct setting settings[] = {
	SETTING(keys, zoned, SETTING_BOOL, "no"),
	SETTING(keys, zone_size, SETTING_SIZE, "4M", MIB, 1024 * MIB),
	SETTING(keys, shared_tags, SETTING_BOOL, "no"),
	SETTING(keys, discard, SETTING_BOOL, "no"),
	SETTING(keys, cache, SETTING_SIZE, "0", 0, 1024 * MIB),
	{ 0 },
};

static const struct needs zoned_needs = { .kconfig = "CONFIG_BLK_DEV_ZONED=y" };

static void add_attribute(Strings *attributes, const char *name, gint64 value)
{
	strings_add(attributes, "%s", name);
	strings_add(attributes, "%" G_GINT64_FORMAT, value);
}

bool null_blk_create(const struct device_end *end, const struct device_spec *spec,
		     struct null_disk disk, GError **error)
{
	/* Kernels name the disk after its folder, or by number: this name is right for both. */
	g_autofree char *dir = g_strdup_printf(CONFIGFS_DIR "/nullb%d", disk.index);
	g_autoptr(Strings) attributes = strings_new();

	end_need_parameter(end, "null_blk.nr_devices", 0);
	/* No disk gets more poll queues than the module was loaded with. */
	end_need_parameter(end, "null_blk.poll_queues", disk.poll_queues);
	add_attribute(attributes, "size", spec->size / MIB);
	add_attribute(attributes, "submit_queues", disk.queues);
	add_attribute(attributes, "poll_queues", disk.poll_queues);
	if (disk.depth)
		add_attribute(attributes, "hw_queue_depth", disk.depth);
	if (spec->latency) {
		add_attribute(attributes, "irqmode", COMPLETE_BY_TIMER);
		add_attribute(attributes, "completion_nsec", spec->latency * 1000);
	}
	if (disk.zone_size) {
		add_attribute(attributes, "zoned", 1);
		add_attribute(attributes, "zone_size", disk.zone_size / MIB);
	}
	if (!spec->discards_data)
		add_attribute(attributes, "memory_backed", 1);
	if (disk.discards)
		add_attribute(attributes, "discard", 1);
	if (disk.cache)
		add_attribute(attributes, "cache_size", disk.cache / MIB);
	add_attribute(attributes, "power", 1);
	return end_check_absent(end, strrchr(dir, '/') + 1, error) &&
	       end_load(end, "null_blk", error) &&
	       agent_make_item(end->boot->agent, dir, strings_vector(attributes), error);
}

static bool fit(struct device_spec *spec, const Ini *ini, const struct machine_spec *machine,
		GError **error)
{
	const struct keys *keys = spec->keys;
	bool is_power_of_two = !(keys->zone_size & (keys->zone_size - 1));

	/* The driver ignores both on a disk that keeps no data. */
	spec->discards_data = !keys->discard && !keys->cache;
	if (keys->cache % MIB)
		return fail_device_key(ini, "cache", error, "it has to be a multiple of 1M");
	if (!keys->zoned)
		return true;
	if (keys->discard)
		return fail_device_key(ini, "discard", error,
				       "a zoned disk resets its zones instead; remove the key");
	spec->is_zoned = true;
	spec->more_needs = &zoned_needs;
	return (is_power_of_two && spec->size % keys->zone_size == 0) ||
	       fail_device_key(ini, "zone_size", error,
			       "it has to be a power of two that divides the size of the disk");
}

/* Disks that share their tags have the module's queues, and not their own. */
static void share_tags(const struct device_end *end, struct null_disk disk)
{
	end_need_parameter(end, "null_blk.shared_tags", 1);
	end_need_parameter(end, "null_blk.submit_queues", disk.queues);
	if (disk.depth)
		end_need_parameter(end, "null_blk.hw_queue_depth", disk.depth);
}

static bool set_up(struct device *device, GError **error)
{
	const struct device_spec *spec = device->spec;
	const struct keys *keys = spec->keys;
	struct null_disk disk = { .queues = spec->io_queues,
				  .poll_queues = spec->poll_queues,
				  .depth = spec->queue_size,
				  .zone_size = keys->zoned ? keys->zone_size : 0,
				  .cache = keys->cache,
				  .discards = keys->discard };
	struct agent *agent = device->host.boot->agent;
	g_autofree char *queues = NULL;
	g_autofree char *poll_queues = NULL;
	g_autofree char *granted = NULL;
	g_autofree char *irqmode = NULL;

	if (keys->shared_tags)
		share_tags(&device->host, disk);
	/* A write allocates its pages, and only a disk's own tags learn that it may sleep. */
	if (keys->shared_tags && !spec->discards_data)
		end_need_parameter(&device->host, "null_blk.blocking", 1);
	for (; disk.index < spec->count; disk.index++)
		if (!null_blk_create(&device->host, spec, disk, error))
			return false;
	queues = agent_read_value(agent, CONFIGFS_DIR "/nullb0", "submit_queues", error);
	if (!queues)
		return false;
	poll_queues = agent_read_value(agent, CONFIGFS_DIR "/nullb0", "poll_queues", error);
	if (!poll_queues)
		return false;
	irqmode = agent_read_value(agent, CONFIGFS_DIR "/nullb0", "irqmode", error);
	if (!irqmode)
		return false;
	strings_add(device->attributes, SUBJECT_IRQMODE "=%s", irqmode);
	granted = g_strdup_printf("%s/0/%s", queues, poll_queues);
	return device_add_numbered_disks(device, "nullb", granted, error);
}

static char *describe(const struct device_spec *spec, const struct machine_spec *machine)
{
	const struct keys *keys = spec->keys;

	return g_strconcat(keys->zoned ? "zoned " : "", "null_blk",
			   keys->shared_tags ? " with shared tags" : "", NULL);
}

const struct device_kind null_blk_device = {
	.name = "null_blk",
	.description = "null_blk",
	.typical_path = "/dev/nullb%d",
	.shared_keys = KEY_LATENCY | KEY_IO_QUEUES | KEY_POLL_QUEUES | KEY_QUEUE_SIZE | KEY_COUNT,
	.own_keys = { settings, sizeof(struct keys) },
	.needs.modules = "null_blk",
	.is_remade_without_module = true,
	.fit = fit,
	.set_up = set_up,
	.describe = describe,
};
