// SPDX-License-Identifier: GPL-2.0-or-later
/* What the layers that mount something share. */
#include "runner/device/layer/helpers.h"

char *layer_make_mount_point(const struct device *device, const char *name, GError **error)
{
	struct agent *agent = device->host.boot->agent;
	g_autofree char *dir = g_strdup_printf("/run/patchbench-%s-%u", name, device->files->len);

	if (!agent_change(agent, "mkdir", dir, NULL, error) ||
	    !layer_journal(device, dir, ARGV("umount", "--no-mtab", "--internal-only", dir),
			   json_pack("{ss}", "if_mounted", dir), error))
		return NULL;
	return g_steal_pointer(&dir);
}

char *layer_mount(const struct device *device, const char *type, const char *options,
		  const char *source, GError **error)
{
	g_autofree char *dir = layer_make_mount_point(device, type, error);

	if (!dir || !layer_run(device,
			       ARGV("mount", "--no-mtab", "--internal-only", "-t", type, "-o",
				    options, source, dir),
			       error))
		return NULL;
	return g_steal_pointer(&dir);
}

void layer_add_file(struct device *device, guint index, const char *file)
{
	strings_add(device->files, "%s", file);
	text_set((char **)&device->paths->pdata[index], file);
}

static bool is_topmost_filesystem(const struct device_spec *spec, const struct layer_spec *layer)
{
	const struct layer_spec *topmost = NULL;

	FOR_EACH(struct layer_spec, other, spec->layers)
		if (other->kind->gives == OFFER_FILE)
			topmost = other;
	return layer == topmost;
}

bool layer_empty_cache(const struct device *device, const struct layer_spec *layer, GError **error)
{
	if (!is_topmost_filesystem(device->spec, layer) ||
	    device->cell->job.kind->counts_operations)
		return true;
	for (guint i = device->files->len; i--;) {
		const char *file = device->files->pdata[i];
		g_autofree char *input = g_strconcat("if=", file, NULL);

		if (!layer_run(device, ARGV("sync", "--file-system", file), error) ||
		    !layer_run(device, ARGV("dd", input, "iflag=nocache", "count=0"), error))
			return false;
	}
	return true;
}
