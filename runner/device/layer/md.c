// SPDX-License-Identifier: GPL-2.0-or-later
/* The RAID levels of md. Each kind's name is mdadm's for its level. */
#include "runner/device/layer/helpers.h"

/* Clear of the numbers that people choose, and of those from 127 down that mdadm does. */
#define FIRST_NUMBER 64
#define LAST_NUMBER 95
#define DATA_OFFSET_MIB 1
#define USUAL_DISK_SIZE (32 * MIB)
#define PARITY_LAYOUTS \
	"(left|right)-a?symmetric|[lr][as]|default|parity-(first|last)|ddf-(zero|N)-restart|ddf-" \
	"N-continue"

struct keys {
	gint64 chunk;
	const char *bitmap, *layout;
};

#define CHUNK SETTING(keys, chunk, SETTING_SIZE, "64k", 4096, 16 * MIB)
#define BITMAP SETTING(keys, bitmap, SETTING_TEXT, "none", .choices = "none internal")
#define LAYOUT SETTING(keys, layout, SETTING_TEXT)

static const struct setting stripe_settings[] = { CHUNK, { 0 } };
static const struct setting mirror_settings[] = { BITMAP, { 0 } };
static const struct setting all_settings[] = { CHUNK, BITMAP, LAYOUT, { 0 } };

/* Of the disks' room, @data_disks' worth is left. */
static bool fit_to(struct device_spec *spec, const struct layer_spec *layer, int data_disks,
		   const Ini *ini, GError **error)
{
	const struct keys *keys = layer->keys;
	g_autofree char *section = g_strconcat("layer ", layer->kind->name, NULL);

	if (keys->chunk & (keys->chunk - 1))
		return fail_input(error, "%s: chunk has to be a power of two, such as 64k",
				  setting_origin(ini, section, "chunk"));
	if (spec->top.bytes < DATA_OFFSET_MIB * MIB + MAX(keys->chunk, MIB))
		return fail_device_key(ini, "size", error,
				       "the disks are too small for %s; raise it",
				       layer->kind->name);
	spec->top.bytes = (spec->top.bytes - DATA_OFFSET_MIB * MIB) * data_disks;
	return true;
}

static bool fit_raid0(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		      GError **error)
{
	return fit_to(spec, layer, spec->top.paths, ini, error);
}

static bool fit_raid1(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		      GError **error)
{
	return fit_to(spec, layer, 1, ini, error);
}

/* mdadm would refuse it only once the kernel is built. */
static bool check_layout(const struct layer_spec *layer, const char *pattern, const char *examples,
			 const Ini *ini, GError **error)
{
	const struct keys *keys = layer->keys;
	g_autofree char *section = g_strconcat("layer ", layer->kind->name, NULL);

	return !keys->layout || matches(pattern, keys->layout) ||
	       fail_input(error, "%s: %s has no layout %s; expected one such as %s",
			  setting_origin(ini, section, "layout"), layer->kind->name, keys->layout,
			  examples);
}

static bool fit_raid10(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		       GError **error)
{
	const struct keys *keys = layer->keys;
	int copies = matches("[nfo][1-9]", keys->layout) ? keys->layout[1] - '0' : 2;

	if (!check_layout(layer, "[nfo][1-9]", "n2, f2 or o2", ini, error))
		return false;
	if (copies > spec->top.paths)
		return fail_device_key(ini, "stack", error,
				       "%d copies take as many disks; raise count", copies);
	return fit_to(spec, layer, spec->top.paths / copies, ini, error);
}

/* The fewest disks that a level with parity takes have two of data. */
static bool fit_parity(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		       GError **error)
{
	bool has_two_parities = layer->kind->least_disks > 3;

	return check_layout(layer,
			    has_two_parities ? PARITY_LAYOUTS
				    "|((left|right)-a?symmetric|parity-first)-6" :
					       PARITY_LAYOUTS,
			    "left-symmetric", ini, error) &&
	       fit_to(spec, layer, spec->top.paths - layer->kind->least_disks + 2, ini, error);
}

static char *free_name(const struct device *device, GError **error)
{
	g_autoptr(json_t) taken = agent_read_files(device->host.boot->agent, "/sys/block/md*/dev",
						   error);

	for (int number = FIRST_NUMBER; taken && number <= LAST_NUMBER; number++) {
		g_autofree char *file = g_strdup_printf("/sys/block/md%d/dev", number);

		if (!json_object_get(taken, file))
			return g_strdup_printf("md%d", number);
	}
	if (taken)
		fail_broken(error, "md%d to md%d are all in use; stop one of those arrays",
			    FIRST_NUMBER, LAST_NUMBER);
	return NULL;
}

/* The disks are ours and hold only zeros, so the array is in step without a resync. */
static Strings *create_command(const struct device *device, const struct layer_spec *layer,
			       const char *node)
{
	const struct keys *keys = layer->keys;
	Strings *argv = strings_of(ARGV("mdadm", "--create", node, "--run", "--config=none",
					"--metadata=1.2", "--homehost=patchbench",
					"--assume-clean"));

	strings_add(argv, "--level=%s", layer->kind->name);
	strings_add(argv, "--raid-devices=%u", device->paths->len);
	strings_add(argv, "--data-offset=%dM", DATA_OFFSET_MIB);
	if (keys->chunk)
		strings_add(argv, "--chunk=%" G_GINT64_FORMAT, keys->chunk / 1024);
	if (keys->bitmap)
		strings_add(argv, "--bitmap=%s", keys->bitmap);
	if (keys->layout)
		strings_add(argv, "--layout=%s", keys->layout);
	strings_add_all(argv, strings_vector(device->paths));
	return argv;
}

static bool set_up(struct device *device, const struct layer_spec *layer, GError **error)
{
	g_autofree char *name = free_name(device, error);
	g_autofree char *node = g_strconcat("/dev/", name, NULL);
	g_autofree char *dir = g_strconcat("/sys/block/", name, NULL);
	g_autoptr(Strings) argv = create_command(device, layer, node);
	g_autoptr(Strings) names = strings_of(ARGV(name));

	return name &&
	       layer_journal(device, node, ARGV("mdadm", "--stop", node),
			     json_pack("{ss}", "if_exists", dir), error) &&
	       layer_run(device, strings_vector(argv), error) &&
	       stack_add_level(device, layer, names, error);
}

static bool check(const struct device *device, const struct layer_spec *layer,
		  const struct job *job, struct measurement *measurement, GError **error)
{
	const char *dir = stack_level_of(device, layer)->disks->pdata[0];
	struct agent *agent = device->host.boot->agent;
	g_autofree char *degraded = agent_read_value(agent, dir, "md/degraded", error);
	g_autofree char *action = NULL;
	const char *seen;

	if (degraded)
		action = agent_read_value(agent, dir, "md/sync_action", error);
	if (!action)
		return false;
	seen = streq(action, "idle") ? "clean" : action;
	if (!streq(degraded, "0"))
		seen = "degraded";
	measurement_compare(measurement, layer->kind->name, "clean", seen, streq(seen, "clean"));
	return true;
}

#define MD_LAYER(level, settings, symbol, module, disks) \
	.name = level, .own_keys = { settings, sizeof(struct keys) }, \
	.needs = { "CONFIG_MD=y CONFIG_BLK_DEV_MD=m CONFIG_" symbol "=m", module, "mdadm dd", \
		   "mdadm" }, \
	.takes = OFFER_DISK, .gives = OFFER_DISK, \
	.typical_path = "/dev/md" G_STRINGIFY(FIRST_NUMBER), .least_disks = disks, \
	.usual_size = USUAL_DISK_SIZE, .keeps_data = true, .set_up = set_up

const struct layer_kind raid0_layer = {
	MD_LAYER("raid0", stripe_settings, "MD_RAID0", "raid0", 2),
	.fit = fit_raid0,
};

const struct layer_kind raid1_layer = {
	MD_LAYER("raid1", mirror_settings, "MD_RAID1", "raid1", 2),
	.fit = fit_raid1,
	.check = check,
};

const struct layer_kind raid10_layer = {
	MD_LAYER("raid10", all_settings, "MD_RAID10", "raid10", 4),
	.fit = fit_raid10,
	.check = check,
};

const struct layer_kind raid5_layer = {
	MD_LAYER("raid5", all_settings, "MD_RAID456", "raid456", 3),
	.fit = fit_parity,
	.check = check,
};

const struct layer_kind raid6_layer = {
	MD_LAYER("raid6", all_settings, "MD_RAID456", "raid456", 4),
	.fit = fit_parity,
	.check = check,
};
