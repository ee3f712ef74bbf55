// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/device/layer/stack.h"

#include "runner/device/layer/helpers.h"
#include "runner/plan/stack_spec.h"

static void level_free(void *pointer)
{
	struct level *level = pointer;

	g_ptr_array_unref(level->disks);
	g_free(level);
}

Levels *levels_new(void)
{
	return g_ptr_array_new_with_free_func(level_free);
}

/* The tools get the name with every link resolved, as one word, straight after the check. */
static bool take_given_drive(struct device *device, GError **error)
{
	const struct layer_spec *lowest = device->spec->layers->pdata[0];
	g_autoptr(Drive) drive = NULL;

	device_await_udev(device);
	drive = device_open_given(device, error);
	if (!drive)
		return false;
	if (!drive->is_block && !(lowest->kind->takes & OFFER_FILE))
		return fail_input(error,
				  "%s is a file, and %s takes a disk; begin the stack with loop",
				  drive->path, lowest->kind->name);
	strings_set(device->paths, ARGV(drive->path));
	return true;
}

/* A disk in memory takes its pages at the first write, and reads faster until then. */
static bool fill_disks(const struct device *device, GError **error)
{
	FOR_EACH(char, path, device->paths)
		if (!layer_write_zeros(device, path, device->spec->size, false, error))
			return false;
	return true;
}

static bool load_modules(const struct device *device, const struct layer_kind *kind, GError **error)
{
	g_auto(GStrv) modules = split_words(kind->needs.modules);

	for (char **module = modules; *module; module++)
		if (!end_load(&device->host, *module, error))
			return false;
	return true;
}

bool stack_set_up(struct device *device, GError **error)
{
	const struct device_spec *spec = device->spec;
	bool holds_data = stack_first_keeping_data(spec) && !stack_has_filesystem(spec) &&
			  !device->cell->job.kind->counts_operations;

	if (!spec->layers->len)
		return true;
	if (spec->is_given && !take_given_drive(device, error))
		return false;
	if (!spec->is_given && holds_data && !fill_disks(device, error))
		return false;
	FOR_EACH(struct layer_spec, layer, spec->layers) {
		device_await_udev(device);
		if (!load_modules(device, layer->kind, error) ||
		    !layer->kind->set_up(device, layer, error))
			return fail_within(error, "the layer %s: ", layer->kind->name);
	}
	return true;
}

bool stack_settle(const struct device *device, GError **error)
{
	for (guint i = device->spec->layers->len; i--;) {
		const struct layer_spec *layer = device->spec->layers->pdata[i];

		if (layer->kind->settle && !layer->kind->settle(device, layer, error))
			return fail_within(error, "the layer %s: ", layer->kind->name);
	}
	return true;
}

bool stack_check(const struct device *device, const struct job *job,
		 struct measurement *measurement, GError **error)
{
	FOR_EACH(struct layer_spec, layer, device->spec->layers)
		if (layer->kind->check &&
		    !layer->kind->check(device, layer, job, measurement, error))
			return fail_within(error, "the layer %s: ", layer->kind->name);
	return true;
}

static char *stack_mount_point(const struct device *device)
{
	if (!device->files->len)
		return g_strdup("");
	if (device->spec->top.offer == OFFER_FILE)
		return g_path_get_dirname(device->paths->pdata[0]);
	return g_path_get_dirname(device->files->pdata[device->files->len - 1]);
}

Strings *stack_expand_command(const struct device *device, const char *const *words,
			      const char *const *values, GError **error)
{
	g_autofree char *mount = stack_mount_point(device);
	const char *sysfs = device->disks->len ? device->disks->pdata[0] : "";
	g_autoptr(Strings) all =
		strings_of(ARGV("device", device->paths->pdata[0], "mount", mount, "sysfs", sysfs));

	/* As the empty string, either would lead to the machine's own root. */
	if (!*mount && words_use(words, "mount"))
		fail_input(error,
			   "there is no filesystem for ${mount}; put one in stack in [device]");
	else if (!*sysfs && words_use(words, "sysfs"))
		fail_input(error, "the file is on no disk, so there is nothing for ${sysfs}");
	else {
		strings_add_all(all, values);
		return expand_words(words, strings_vector(all));
	}
	return NULL;
}
