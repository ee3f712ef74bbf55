// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/settings.h"

#include "collectors/proc_text.h"
#include "lib/file.h"
#include "runner/machine/modules.h"
#include "runner/plan/scheduler.h"

static char *files_of(const struct ini_entry *entry, const struct device *device)
{
	g_auto(GStrv) parts = g_strsplit(entry->key, ".", -1);
	g_autofree char *name = g_strjoinv("/", parts);
	g_autofree char *disks = device ? strings_join(device->disks, ",") : NULL;

	if (streq(entry->section, "module"))
		return path_join("/sys/module", parts[0], "parameters", parts[1]);
	if (streq(entry->section, "queue"))
		return g_strdup_printf("{%s}/queue/%s", disks ?: "", entry->key);
	return streq(entry->section, "sysctl") ? path_join("/proc/sys", name) :
						 g_strdup(entry->key);
}

/* Where the files of a key have to lie, whatever its pattern and the links on the way make of it.
 */
static const char *folder_of(const struct ini_entry *entry)
{
	if (streq(entry->section, "module"))
		return "/sys/module";
	if (streq(entry->section, "queue"))
		return "/sys/devices";
	return streq(entry->section, "sysctl") ? "/proc/sys" : "/sys";
}

/* A new scheduler starts with its own depth and its own tunables. */
static bool journal_scheduler_tunables(struct agent *agent, const char *path, GError **error)
{
	g_autofree char *queue = g_path_get_dirname(path);
	g_autofree char *pattern = path_join(queue, "{nr_requests,iosched/*}");
	g_autoptr(json_t) files = agent_read_files(agent, pattern, error);

	JSON_FOR_EACH_KEY(file, files)
		if (!agent_journal(agent,
				   json_pack("{ss ss sO sb}", "action", "write", "path", file,
					     "value", json_object_get(files, file), "may_fail",
					     true),
				   error))
			return false;
	return files;
}

/* Of each pair, setting one makes the other 0, and 0 cannot always be written back. */
static const char *twin_of(const char *path)
{
	static const char *const pairs[][2] = {
		{ "/proc/sys/vm/dirty_bytes", "/proc/sys/vm/dirty_ratio" },
		{ "/proc/sys/vm/dirty_background_bytes", "/proc/sys/vm/dirty_background_ratio" },
		{ "/proc/sys/vm/overcommit_kbytes", "/proc/sys/vm/overcommit_ratio" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		for (int side = 0; side < 2; side++)
			if (streq(path, pairs[i][side]))
				return pairs[i][!side];
	return NULL;
}

/* Sets one file, so that all that it changes comes back. */
static bool set_file(struct agent *agent, const char *folder, const char *path,
		     const char *old_value, const char *value, GError **error)
{
	const char *twin = kernel_value_is(old_value, "0") ? twin_of(path) : NULL;
	g_autofree char *twin_value = NULL;
	g_autofree char *answer = NULL;

	if (g_str_has_suffix(path, "/queue/scheduler") &&
	    !journal_scheduler_tunables(agent, path, error))
		return false;
	if (!twin)
		return agent_set(agent, folder, path, value, error);
	twin_value = agent_read_value(agent, "/", twin, error);
	if (twin_value)
		answer = agent_change_undone_by(agent, "write", path, value,
						json_pack("{ss ss ss}", "action", "write", "path",
							  twin, "value", twin_value),
						error);
	return answer;
}

bool set_files(struct agent *agent, const char *folder, const char *pattern, const char *value,
	       bool needed, GError **error)
{
	g_autoptr(json_t) files = NULL;

	if (!agent_confine(agent, pattern, folder, error))
		return false;
	files = agent_read_files(agent, pattern, error);
	JSON_FOR_EACH_KEY(path, files)
		if (!kernel_value_is(json_get_text(files, path), value) &&
		    !set_file(agent, folder, path, json_get_text(files, path), value, error))
			return false;
	return files && (json_object_size(files) || !needed ||
			 fail_broken(error,
				     "the machine has no %s; look at its spelling, and at whether "
				     "the kernel's config has it",
				     pattern));
}

static bool set_key(const struct device_end *end, const struct ini_entry *entry,
		    const struct device *device, GError **error)
{
	bool is_of_queue = streq(entry->section, "queue");
	g_autofree char *files = NULL;

	if (is_of_queue && !device)
		return true;
	if (is_of_queue && !device->disks->len)
		return fail_broken(error,
				   "%s: the file is on no disk, so there is no queue to set; "
				   "remove [queue], or name a file on a local disk",
				   entry->origin);
	files = files_of(entry, device);
	return set_files(end->boot->agent, folder_of(entry), files, entry->value, device, error) ||
	       fail_within(error, "%s: ", entry->origin);
}

/* A built-in module had the first cell's values on the command line, if we gave it one. */
static bool needs_writing(const struct device_end *end, const struct cell *cell,
			  const struct ini_entry *entry)
{
	g_autofree char *module = module_name_of(entry->key);
	bool had_command_line = end->boot->kernel && !end->boot->machine->spec->keeps_kernel;

	return (!had_command_line || ini_find(cell->point, "module", entry->key)) &&
	       boot_module_is_built_in(end->boot, module);
}

bool settings_apply_early(const struct device_end *end, const struct cell *cell, GError **error)
{
	FOR_EACH(struct ini_entry, entry, end->tuning)
		if ((!streq(entry->section, "module") || needs_writing(end, cell, entry)) &&
		    !set_key(end, entry, NULL, error))
			return false;
	return true;
}

static bool is_scheduler(const struct ini_entry *entry)
{
	return matches("scheduler|/.*/queue/scheduler", entry->key);
}

bool settings_apply(const struct device_end *end, const struct device *device, GError **error)
{
	const struct scheduler *scheduler =
		scheduler_find(ini_value(end->tuning, "queue", "scheduler"));

	/* A guest has no modprobe with which the kernel could load it. */
	if (scheduler && end->boot->machine->spec->is_guest &&
	    !boot_load_module(end->boot, scheduler->module, end->tuning, error))
		return false;
	/* Those that have parameters, and that the device did not need. */
	INI_FOR_EACH(entry, end->tuning, "module") {
		g_autofree char *module = module_name_of(entry->key);

		if (!boot_load_module(end->boot, module, end->tuning, error))
			return fail_within(error, "%s: ", entry->origin);
	}
	/*
	 * A new scheduler resets the queue's depth and brings its tunables, so it goes first. Other
	 * settings can disturb one another too, so all are gone through twice. What holds is not
	 * written.
	 */
	for (int pass = 0; pass < 3; pass++)
		FOR_EACH(struct ini_entry, entry, end->tuning)
			if (!streq(entry->section, "module") && (pass || is_scheduler(entry)) &&
			    !set_key(end, entry, device, error))
				return false;
	return true;
}

/* A path is too long for a table. */
static char *subject_of(const struct ini_entry *entry, bool on_target)
{
	g_autofree char *tail = streq(entry->section, "sysfs") ?
					first_match("((?:[^/*]+/)?[^/]+)$", entry->key + 1) :
					NULL;

	return g_strconcat(on_target ? "target " : "", tail ? tail + (*tail == '/') : entry->key,
			   NULL);
}

bool settings_check(const struct device_end *end, const struct device *device,
		    struct measurement *measurement, GError **error)
{
	FOR_EACH(struct ini_entry, entry, end->tuning) {
		g_autofree char *pattern = files_of(entry, device);
		g_autoptr(json_t) files = agent_read_files(end->boot->agent, pattern, error);
		g_autofree char *subject = subject_of(entry, end->boot != device->host.boot);
		g_autofree char *observed = NULL;
		bool agrees = false;

		if (!files)
			return false;
		JSON_FOR_EACH_KEY(path, files) {
			if (observed && !agrees)
				break;
			g_free(observed);
			observed = kernel_value(json_get_text(files, path));
			agrees = kernel_value_is(observed, entry->value);
		}
		measurement_compare(measurement, subject, entry->value,
				    observed ?: "no such parameter", agrees);
	}
	return true;
}
