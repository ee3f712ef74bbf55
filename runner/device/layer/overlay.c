// SPDX-License-Identifier: GPL-2.0-or-later
/* overlayfs, with both of its layers on the filesystem below. The file starts in the lower one. */
#include "runner/device/layer/helpers.h"

static bool set_up_one(struct device *device, guint index, GError **error)
{
	const char *path = device->paths->pdata[index];
	g_autofree char *below = g_path_get_dirname(path);
	g_autofree char *lower = path_join(below, "lower");
	g_autofree char *upper = path_join(below, "upper");
	g_autofree char *work = path_join(below, "work");
	g_autofree char *options = g_strdup_printf("lowerdir=%s,upperdir=%s,workdir=%s", lower,
						   upper, work);
	g_autofree char *dir = NULL;
	g_autofree char *file = NULL;

	if (!layer_run(device, ARGV("mkdir", lower, upper, work), error) ||
	    !layer_run(device, ARGV("ln", path, lower), error))
		return false;
	dir = layer_mount(device, "overlay", options, "overlay", error);
	if (!dir)
		return false;
	file = path_join(dir, strrchr(path, '/'));
	layer_add_file(device, index, file);
	return true;
}

static bool set_up(struct device *device, const struct layer_spec *layer, GError **error)
{
	for (guint i = 0; i < device->paths->len; i++)
		if (!set_up_one(device, i, error))
			return false;
	return true;
}

const struct layer_kind overlayfs_layer = {
	.name = "overlayfs",
	.needs = { "CONFIG_OVERLAY_FS=m", "overlay", "mount umount mkdir ln dd sync", "mount" },
	.takes = OFFER_FILE,
	.gives = OFFER_FILE,
	.typical_path = "/run/patchbench-overlay-%d/data",
	.set_up = set_up,
	.settle = layer_empty_cache,
};
