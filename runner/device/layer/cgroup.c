// SPDX-License-Identifier: GPL-2.0-or-later
/* The workload runs in a cgroup of its own, under the I/O controllers that the keys turn on. */
#include "runner/device/layer/helpers.h"

#define GROUP "patchbench"

struct keys {
	const struct ini_entry *max;
	gint64 latency;
	bool cost;
};

static const struct setting settings[] = {
	SETTING(keys, max, SETTING_ENTRY),
	SETTING(keys, latency, SETTING_DURATION, "0", 0, 60 * G_TIME_SPAN_SECOND),
	SETTING(keys, cost, SETTING_BOOL, "no"),
	{ 0 },
};

static bool fit(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		GError **error)
{
	const struct keys *keys = layer->keys;

	for (const char *const *limit = ini_words(keys->max); limit && *limit; limit++)
		if (!matches("[rw](bps|iops)=[1-9]\\d*", *limit))
			return fail_input(
				error,
				"%s: '%s' is no limit; max takes those of io.max, such as "
				"riops=1000 wbps=1048576",
				keys->max->origin, *limit);
	if ((keys->latency || keys->cost) && spec->kind->takes_bios)
		return fail_device_key(ini, "stack", error,
				       "io.latency and io.cost act on requests, and %s has none; "
				       "choose another type",
				       device_spec_name(spec));
	return true;
}

/* Mounting would reset the options of a hierarchy that is in use, so there it is taken as it is. */
static char *find_hierarchy(const struct device *device, GError **error)
{
	g_autofree char *mounts = agent_read_value(device->host.boot->agent, "/proc", "mounts",
						   error);

	if (!mounts)
		return NULL;
	return first_match("^\\S+ (\\S+) cgroup2 ", mounts) ?:
		       layer_mount(device, "cgroup2", "rw", "cgroup2", error);
}

static bool write_undone_by(struct agent *agent, const char *dir, const char *name,
			    const char *value, const char *undo, GError **error)
{
	g_autofree char *path = path_join(dir, name);
	g_autofree char *answer = agent_change_undone_by(
		agent, "write", path, value,
		json_pack("{ss ss ss}", "action", "write", "path", path, "value", undo), error);

	return answer;
}

static bool enable_controller(struct agent *agent, const char *root, GError **error)
{
	g_autofree char *enabled = agent_read_value(agent, root, "cgroup.subtree_control", error);

	if (!enabled)
		return false;
	return matches("(.* )?io( .*)?", enabled) ||
	       write_undone_by(agent, root, "cgroup.subtree_control", "+io", "-io", error);
}

/* The kernel's own model is of a slow disk, and would hold back one that is in memory. */
#define MODEL_OF_MEMORY \
	"ctrl=user model=linear rbps=100000000000 rseqiops=100000000 rrandiops=100000000 " \
	"wbps=100000000000 wseqiops=100000000 wrandiops=100000000"

static bool set_cost_model(struct agent *agent, const char *root, const char *number,
			   GError **error)
{
	g_autofree char *model = g_strconcat(number, " " MODEL_OF_MEMORY, NULL);
	g_autofree char *usual = g_strconcat(number, " ctrl=auto", NULL);

	return write_undone_by(agent, root, "io.cost.model", model, usual, error);
}

static bool enable_cost(struct agent *agent, const char *root, const char *number, GError **error)
{
	g_autofree char *on = g_strconcat(number, " enable=1", NULL);
	g_autofree char *off = g_strconcat(number, " enable=0", NULL);
	g_autofree char *present = agent_read_value(agent, root, "io.cost.qos", error);
	g_autofree char *pattern = g_strdup_printf("^(%s)", on);
	g_autofree char *is_on = first_match(pattern, present);

	return present && (is_on || write_undone_by(agent, root, "io.cost.qos", on, off, error));
}

static bool write_for_disk(const struct device *device, const char *name, const char *number,
			   const char *value, GError **error)
{
	g_autofree char *path = path_join(device->cgroup, name);
	g_autofree char *line = g_strjoin(" ", number, value, NULL);

	return agent_change(device->host.boot->agent, "write", path, line, error);
}

/* The controllers act on queues, which only the disks at the bottom are sure to have. */
static bool control_disk(const struct device *device, const struct keys *keys, const char *root,
			 const char *disk, GError **error)
{
	struct agent *agent = device->host.boot->agent;
	g_autofree char *number = agent_read_value(agent, disk, "dev", error);
	g_autofree char *target = g_strdup_printf("target=%" G_GINT64_FORMAT, keys->latency);

	if (!number)
		return false;
	if (keys->max && !write_for_disk(device, "io.max", number, keys->max->value, error))
		return false;
	if (keys->latency && !write_for_disk(device, "io.latency", number, target, error))
		return false;
	if (keys->cost && !device->spec->is_given && !set_cost_model(agent, root, number, error))
		return false;
	return !keys->cost || enable_cost(agent, root, number, error);
}

static bool set_up(struct device *device, const struct layer_spec *layer, GError **error)
{
	struct agent *agent = device->host.boot->agent;
	g_autofree char *root = find_hierarchy(device, error);

	if (!root || !enable_controller(agent, root, error))
		return false;
	device->cgroup = path_join(root, GROUP);
	if (!agent_change(agent, "mkdir", device->cgroup, NULL, error))
		return false;
	FOR_EACH(char, disk, device->disks)
		if (!control_disk(device, layer->keys, root, disk, error))
			return false;
	return true;
}

static bool settle(const struct device *device, const struct layer_spec *layer, GError **error)
{
	g_autofree char *counts = agent_read_value(device->host.boot->agent, device->cgroup,
						   "io.stat", error);

	g_string_assign(device->cgroup_counts, counts ?: "");
	return counts;
}

/* Over all disks, for the keys of io.stat that fit @keys. */
static double sum_of(const char *counts, const char *keys)
{
	g_auto(GStrv) words = split_words(counts);
	double sum = 0;

	for (char **word = words; *word; word++)
		if (matches(keys, *word))
			sum += g_ascii_strtod(strchr(*word, '=') + 1, NULL);
	return sum;
}

static bool check(const struct device *device, const struct layer_spec *layer,
		  const struct job *job, struct measurement *measurement, GError **error)
{
	const char *before = device->cgroup_counts->str;
	g_autofree char *after = agent_read_value(device->host.boot->agent, device->cgroup,
						  "io.stat", error);
	bool must_write = job->writes && !job->kind->runs_to_its_end;
	const char *keys = must_write ? "[wd]ios=\\d+" : "[rwd]ios=\\d+";

	if (!after)
		return false;
	measurement_keep(measurement, "cgroup", "before", before);
	measurement_keep(measurement, "cgroup", "after", after);
	if (sum_of(after, keys) <= sum_of(before, keys) && !job->kind->counts_operations)
		measurement_invalidate(measurement, "no I/O was charged to the cgroup; buffered "
						    "writes also take --set kconfig.MEMCG=y");
	return true;
}

const struct layer_kind cgroup_layer = {
	.name = "cgroup",
	.own_keys = { settings, sizeof(struct keys) },
	.needs = { "CONFIG_CGROUPS=y CONFIG_BLK_CGROUP=y CONFIG_BLK_DEV_THROTTLING=y "
		   "CONFIG_BLK_CGROUP_IOLATENCY=y CONFIG_BLK_CGROUP_IOCOST=y",
		   NULL, "mount umount", "mount" },
	.takes = OFFER_DISK | OFFER_ZONED_DISK | OFFER_FILE,
	.passes_polling = true,
	.fit = fit,
	.set_up = set_up,
	.settle = settle,
	.check = check,
};
