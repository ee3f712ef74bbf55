// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/given_job.h"

#include "lib/file.h"
#include "lib/units.h"
#include "runner/plan/config_file.h"
#include "runner/posted/line.h"

/* A counted second takes a minute or more, and shows no more than a tenth of it does. */
#define LONGEST_COUNTED_US G_TIME_SPAN_SECOND
#define LENGTHS "runtime|ramp_time"
/* These give each CPU of a case its job. */
#define SPREAD "numjobs|cpus_allowed_policy"

/* Its main name, if @key of an axis or a case is one of the workload's; else NULL. */
static char *workload_key(const struct workload_kind *workload, const char *key)
{
	g_auto(GStrv) parts = config_split_key(key);
	g_autoptr(Ini) spelt = ini_new();
	const struct ini_entry *entry;

	if (parts[1] ? !streq(parts[0], workload->section) :
		       matches(CASE_AXIS "|" EXCEPT_KEY "|" COMMON_KEY "|placement", key))
		return NULL;
	job_set_key(workload, spelt, parts[1] ?: key, NULL, "");
	entry = spelt->pdata[0];
	return g_strdup(entry->key);
}

/* That of the first job that has it. */
static const struct ini_entry *find_in_jobs(const struct plan *plan, const char *key)
{
	FOR_EACH(struct job_group, group, plan->job_groups)
		FOR_EACH(Ini, job, group->jobs)
			if (ini_find(job, plan->workload->section, key))
				return ini_find(job, plan->workload->section, key);
	return NULL;
}

static bool is_too_long(const struct plan *plan, const struct ini_entry *length)
{
	gint64 microseconds;

	return plan->machine->counts_instructions && parse_duration(length->value, &microseconds) &&
	       microseconds > LONGEST_COUNTED_US;
}

static bool gives_way(const struct plan *plan, const char *key, bool is_of_case)
{
	const struct ini_entry *own = find_in_jobs(plan, key);
	g_autofree char *note = NULL;

	if (!matches(LENGTHS, key))
		return own || !is_of_case || !matches(SPREAD, key);
	if (!own || !is_too_long(plan, own) ||
	    ini_find(plan->overrides, plan->workload->section, key))
		return own;
	note = g_strdup_printf(
		"%s: %s = %s is shortened to the experiment's, since the clock is counted; "
		"--set %s.%s sets it",
		own->origin, key, own->value, plan->workload->section, key);
	strings_add_once(plan->notes, note);
	return false;
}

static bool is_replaced(const struct plan *plan, const struct ini_entry *entry)
{
	bool is_of_case = g_str_has_prefix(entry->section, CASE_SECTION_PREFIX);
	bool is_of_length = streq(entry->section, "full");
	g_auto(GStrv) keys = NULL;

	if (!entry->key || is_of_length ||
	    !(is_of_case || g_str_has_prefix(entry->section, "matrix") ||
	      streq(entry->section, plan->workload->section)))
		return false;
	keys = g_strsplit(entry->key, "/", -1);
	for (char **key = keys; *key; key++) {
		g_autofree char *name = workload_key(plan->workload, *key);

		if (name && gives_way(plan, name, is_of_case))
			return true;
	}
	return false;
}

static bool is_replaced_when_counted(const struct plan *plan, const struct ini_entry *line)
{
	g_auto(GStrv) parts = ini_in(line, "counted") ? config_split_key(line->key) : NULL;

	return parts && parts[1] && is_replaced(plan, &(struct ini_entry){ parts[0], parts[1] });
}

/* Cases that differed only in their jobs would be measured twice, once under a false name. */
static char *without_repeats(const Ini *experiment, const struct ini_entry *axis)
{
	g_autoptr(Strings) seen = strings_new();
	GString *names = g_string_new(NULL);

	for (char **name = axis->words; *name; name++) {
		g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, *name, NULL);
		g_autoptr(Strings) lines = ini_assignments(experiment, section);
		g_autofree char *text = strings_join(lines, "\n");

		if (!strings_have(seen, text))
			list_append(names, " ", *name);
		strings_add_once(seen, text);
	}
	return g_string_free(names, FALSE);
}

static void put_job_first(struct plan *plan)
{
	g_autoptr(Ini) axes = ini_new();

	for (guint i = plan->file->len; i--;)
		if (is_replaced(plan, plan->file->pdata[i]) ||
		    is_replaced_when_counted(plan, plan->file->pdata[i]))
			g_ptr_array_remove_index(plan->file, i);
	FOR_EACH(struct ini_entry, entry, plan->file) {
		g_autofree char *names = NULL;

		if (!streq(entry->key, CASE_AXIS))
			continue;
		names = without_repeats(plan->file, entry);
		ini_set(axes, entry->section, entry->key, names, entry->origin);
	}
	ini_overlay(plan->file, axes, NULL);
}

bool given_job_load(struct plan *plan, GError **error)
{
	const char *section = plan->workload->section;
	const struct ini_entry *file = ini_find(plan->settings, section, JOB_FILE_KEY);
	bool is_pasted = plan->job_text;
	g_autofree char *path = NULL;

	if (is_pasted &&
	    (!plan->workload->read_jobs || ini_find(plan->overrides, section, JOB_FILE_KEY)))
		return fail_input(error, PASTED_FLAG " gives the jobs, so it goes with no job "
						     "file, and with no workload but fio");
	if (!is_pasted && (!file || !plan->workload->read_jobs))
		return true;
	path = is_pasted ? g_strdup(PASTED_FLAG) : ini_path(file);
	plan->job_text = plan->job_text ?: read_text_input(path, MIB, error);
	if (plan->job_text)
		plan->job_groups = plan->workload->read_jobs(plan->job_text, path, !is_pasted,
							     error);
	if (!plan->job_groups)
		return false;
	if (!is_pasted && (!ini_find(plan->overrides, section, JOB_FILE_KEY) ||
			   config_file_is_path(plan->experiment_reference)))
		return true;
	put_job_first(plan);
	if (!is_pasted)
		ini_set(plan->file, section, JOB_FILE_KEY, path, path);
	if (!is_pasted || !streq(plan->experiment_reference, AUTO_EXPERIMENT))
		strings_add(plan->notes, "%s takes the place of the experiment's own jobs", path);
	return true;
}
