// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/device/layer/helpers.h"

struct keys {
	bool direct;
};

static const struct setting settings[] = {
	SETTING(keys, direct, SETTING_BOOL, "yes"),
	{ 0 },
};

/* Someone else may take the free number first, so the undo goes by what lies under it. */
static char *attach(const struct device *device, const struct keys *keys, const char *path,
		    GError **error)
{
	g_autofree char *found = agent_run(device->host.boot->agent, ARGV("losetup", "--find"), 0,
					   error);
	g_autofree char *name = first_match("\\A/dev/(loop\\d+)\\s*\\z", found);
	g_autofree char *node = g_strconcat("/dev/", name, NULL);
	g_autofree char *backing = g_strdup_printf("/sys/block/%s/loop/backing_file", name ?: "");
	g_autoptr(Strings) argv = strings_of(ARGV("losetup"));

	if (!found)
		return NULL;
	if (!name) {
		fail_broken(error, "losetup names no free loop device, but '%s'", found);
		return NULL;
	}
	strings_add(argv, "--direct-io=%s", keys->direct ? "on" : "off");
	if (device->spec->is_given && !device->machine->disposable)
		strings_add(argv, "--read-only");
	strings_add_all(argv, ARGV(node, path));
	if (!layer_journal(device, node, ARGV("losetup", "--detach", node),
			   json_pack("{s{ss ss}}", "if_any", "files", backing, "holding", path),
			   error) ||
	    !layer_run(device, strings_vector(argv), error))
		return NULL;
	return g_steal_pointer(&name);
}

static bool set_up(struct device *device, const struct layer_spec *layer, GError **error)
{
	const struct keys *keys = layer->keys;
	g_autoptr(Strings) names = strings_new();
	struct level *level;

	FOR_EACH(char, path, device->paths) {
		char *name;

		if (!g_str_is_ascii(path) || strchr(path, '\n'))
			return fail_input(error,
					  "the loop could not be told from others by the name %s; "
					  "give the file one of plain ASCII",
					  path);
		name = attach(device, keys, path, error);
		if (!name)
			return false;
		strings_take(names, name);
	}
	level = stack_add_level(device, layer, names, error);
	if (level)
		level->caches = !keys->direct;
	return level;
}

/* A loop device makes no claim on what lies under it, so a given drive may have been mounted since.
 */
static bool settle(const struct device *device, const struct layer_spec *layer, GError **error)
{
	struct agent *agent = device->host.boot->agent;
	const char *dir = stack_level_of(device, layer)->disks->pdata[0];
	g_autofree char *below = NULL;
	g_autoptr(json_t) facts = NULL;

	if (!device->spec->is_given || layer != device->spec->layers->pdata[0])
		return true;
	below = agent_read_value(agent, dir, "loop/backing_file", error);
	if (below)
		facts = agent_inspect(agent, below, error);
	if (!facts)
		return false;
	return !json_get_bool(facts, "busy") ||
	       fail_input(error,
			  "refusing the device: %s has been mounted or claimed since the run "
			  "began; free it, and resume the run",
			  below);
}

/* The kernel falls back on the page cache without a word where the block sizes do not fit. */
static bool check(const struct device *device, const struct layer_spec *layer,
		  const struct job *job, struct measurement *measurement, GError **error)
{
	const struct keys *keys = layer->keys;
	const char *asked = keys->direct ? "direct" : "buffered";
	const char *dir = stack_level_of(device, layer)->disks->pdata[0];
	g_autofree char *dio = agent_read_value(device->host.boot->agent, dir, "loop/dio", error);
	const char *seen = streq(dio, "1") ? "direct" : "buffered";

	if (dio)
		measurement_compare(measurement, "loop", asked, seen, streq(asked, seen));
	return dio;
}

const struct layer_kind loop_layer = {
	.name = "loop",
	.own_keys = { settings, sizeof(struct keys) },
	.needs = { "CONFIG_BLK_DEV_LOOP=m", "loop", "losetup", "mount" },
	.takes = OFFER_DISK | OFFER_FILE,
	.gives = OFFER_DISK,
	.typical_path = "/dev/loop%d",
	.wakes_worker = true,
	.set_up = set_up,
	.settle = settle,
	.check = check,
};
