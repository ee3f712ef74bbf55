// SPDX-License-Identifier: GPL-2.0-or-later
/* Any program, which is timed from its start to its end. */
#include "runner/plan/job.h"

#include "collectors/collector.h"
#include "lib/process.h"

#define SECTION "workload"
#define FIGURE_KEY "user\\.[\\w-]+"

struct keys {
	const char *type;
	const struct ini_entry *command, *programs;
	gint64 deadline;
};

static const struct setting settings[] = {
	SETTING(keys, type, SETTING_TEXT),
	SETTING(keys, command, SETTING_ENTRY),
	SETTING(keys, programs, SETTING_ENTRY),
	SETTING(keys, deadline, SETTING_DURATION, "60s", G_TIME_SPAN_MILLISECOND,
		7 * G_TIME_SPAN_DAY),
	{ 0 },
};

static bool check_figure(const struct ini_entry *figure, GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autoptr(GRegex) pattern = g_regex_new(figure->value, 0, 0, &cause);

	if (pattern && g_regex_get_capture_count(pattern) == 1)
		return true;
	return fail_input(error,
			  "%s: %s takes a regular expression with one group for the number, such "
			  "as \"tps = ([0-9.]+)\"%s%s",
			  figure->origin, figure->key, cause ? ": " : "",
			  cause ? cause->message : "");
}

/* Any other key is a variable of the command's, so that it can be an axis. */
static bool take_keys(struct job *job, const Ini *ini, const struct keys *keys, GError **error)
{
	g_autoptr(Strings) known = strings_new();

	settings_list_keys(settings, known);
	INI_FOR_EACH(entry, ini, SECTION) {
		if (matches(FIGURE_KEY, entry->key)) {
			if (!check_figure(entry, error))
				return false;
			json_set_text(job->figures, entry->key, entry->value);
		} else if (!words_use(ini_words(keys->command), entry->key) &&
			   !streq(entry->key, "command")) {
			continue;
		} else {
			ini_set(job->options, SECTION, entry->key, entry->raw, entry->origin);
		}
		strings_add_once(known, entry->key);
	}
	return settings_check_keys(ini, SECTION, known, error);
}

static bool read_job(struct job *job, const Ini *ini, const struct device_spec *device,
		     const struct machine_spec *machine, GError **error)
{
	const struct ini_entry *memory = ini_find(ini, "placement", "mem");
	struct keys keys = { 0 };

	job->options = ini_new();
	job->figures = json_object();
	if (!settings_read_known(ini, SECTION, settings, &keys, error))
		return false;
	if (!keys.command || !keys.command->raw || !keys.command->words[0])
		return fail_input(error, "%s: there is nothing to run; add command = PROGRAM ...",
				  setting_origin(ini, SECTION, "type"));
	if (words_use(ini_words(keys.command), "mount") && device->top.offer != OFFER_FILE)
		return fail_input(error,
				  "%s: the command has ${mount}, and the cell has no filesystem; "
				  "put one on top of stack in [device]",
				  keys.command->origin);
	if (!ini_check_no_shell(keys.command, error))
		return false;
	if (memory)
		return fail_input(error,
				  "%s: a command's memory is not placed; remove mem, and begin the "
				  "command with numactl",
				  memory->origin);
	/* Nothing says what it does, so it is taken to write. */
	job->writes = true;
	job->deadline = keys.deadline;
	strings_add(job->programs, "%s", keys.command->words[0]);
	strings_add_all(job->programs, ini_words(keys.programs));
	return take_keys(job, ini, &keys, error);
}

static Strings *command(const struct job *job, const struct placement *placement,
			const char *const *paths, int round)
{
	g_autofree char *mount = g_path_get_dirname(paths[0]);
	g_autoptr(Strings) values = strings_of(ARGV("device", paths[0], "mount", mount, "round"));

	strings_add(values, "%d", round);
	INI_FOR_EACH(option, job->options, SECTION)
		if (!streq(option->key, "command"))
			strings_add_all(values, ARGV(option->key, option->value));
	return expand_words(ini_words(ini_find(job->options, SECTION, "command")),
			    strings_vector(values));
}

/* A command that fails is often quick, and must not pass for fast. */
static void check(struct measurement *measurement, const struct job *job)
{

	int status = evidence_exit_status(measurement);

	if (status) {
		g_autofree char *complaint =
			complaint_in(evidence_text(measurement, "command", "output"));

		measurement_invalidate(measurement, "the command exited with status %d: %s", status,
				       complaint);
		return;
	}
	JSON_FOR_EACH_KEY(name, job->figures) {
		const struct sample *figure = measurement_find(measurement, name);

		if (figure && figure->missing && !measurement->invalid &&
		    !evidence_is_disturbed(measurement))
			measurement_invalidate(measurement, "%s: %s", name, figure->missing);
	}
}

static char *version(const struct measurement *measurement)
{
	return g_strdup("timed");
}

const struct workload_kind command_workload = {
	.name = "command",
	.section = SECTION,
	.output_type = "output",
	.collector = "command",
	.runs_to_its_end = true,
	.joins_output = true,
	.is_pinned_by_agent = true,
	.read = read_job,
	.command = command,
	.check = check,
	.version = version,
};
