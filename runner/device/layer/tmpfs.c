// SPDX-License-Identifier: GPL-2.0-or-later
/* A filesystem in memory. The disks below it stay idle. */
#include "runner/device/layer/helpers.h"

struct keys {
	const char *huge;
	gint64 file_size;
};

static const struct setting settings[] = {
	SETTING(keys, huge, SETTING_TEXT, "never", .choices = "never always within_size"),
	SETTING(keys, file_size, SETTING_SIZE, "32M", MIB, 1024LL * 1024 * MIB),
	{ 0 },
};

static bool fit(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		GError **error)
{
	const struct keys *keys = layer->keys;

	spec->top.bytes = keys->file_size;
	return !spec->is_given ||
	       fail_device_key(ini, "stack", error,
			       "tmpfs would not use the drive; add type = null_blk");
}

static bool set_up(struct device *device, const struct layer_spec *layer, GError **error)
{
	const struct keys *keys = layer->keys;
	g_autofree char *options = streq(keys->huge, "never") ?
					   g_strdup("rw") :
					   g_strconcat("huge=", keys->huge, NULL);

	for (guint i = 0; i < device->paths->len; i++) {
		g_autofree char *dir = layer_mount(device, "tmpfs", options, "tmpfs", error);
		g_autofree char *file = dir ? path_join(dir, "data") : NULL;

		if (!dir || !layer_fill_cache(device, file, keys->file_size, error))
			return false;
		layer_add_file(device, i, file);
	}
	return true;
}

const struct layer_kind tmpfs_layer = {
	.name = "tmpfs",
	.own_keys = { settings, sizeof(struct keys) },
	.needs = { "CONFIG_TMPFS=y", NULL, "mount umount dd", "mount" },
	.takes = OFFER_DISK,
	.gives = OFFER_FILE,
	.typical_path = "/run/patchbench-tmpfs-%d/data",
	.fit = fit,
	.set_up = set_up,
};
