// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/robot_job.h"

#include "runner/plan/pasted.h"
#include "runner/posted/lkp_job.h"

#define CASE_NAME "robot"

static void fit_point(struct plan *plan, Ini *point)
{
	const struct ini_entry *jobs = ini_find(point, LKP_POINT, "jobs");
	gint64 count = g_ascii_strtoll(jobs->value, NULL, 10);
	int cpus = plan->machine->cpus;
	g_autofree char *text = NULL;
	g_autofree char *note = NULL;

	if (plan->machine->path)
		ini_remove(point, LKP_POINT, "device.type");
	if (!plan->machine->is_guest || !count)
		return;
	count = g_str_has_suffix(jobs->value, "%") ? MIN(count, 1000) * cpus / 100 : count;
	text = g_strdup_printf("%d", (int)CLAMP(count, 1, MOST_JOBS_FOR_CPU * cpus));
	note = g_strdup_printf("%s: nr_task: %s is %s on this guest", jobs->origin, jobs->value,
			       text);
	if (!streq(text, jobs->value))
		strings_add_once(plan->notes, note);
	ini_set(point, LKP_POINT, "jobs", text, jobs->origin);
}

static bool varies(const Inis *points, const char *key)
{
	FOR_EACH(Ini, point, points)
		if (!streq(ini_value(point, LKP_POINT, key),
			   ini_value(points->pdata[0], LKP_POINT, key)))
			return true;
	return false;
}

static bool all_have(const Inis *points, const char *key)
{
	FOR_EACH(Ini, point, points)
		if (!ini_find(point, LKP_POINT, key))
			return false;
	return true;
}

/* The keys that tell the points apart make an axis, and the others a case that is in no name. */
static void add_point(Ini *file, const Inis *points, const Ini *point, guint number)
{
	g_autofree char *name = g_strdup_printf(CASE_NAME "-%u", number);
	g_autofree char *of_case = g_strconcat(CASE_SECTION_PREFIX, name, NULL);
	g_autofree char *matrix = number > 1 ? g_strconcat(FURTHER_MATRIX_PREFIX, name, NULL) :
					       g_strdup("matrix");

	ini_set(file, matrix, COMMON_KEY, name, CASE_NAME);
	INI_FOR_EACH(entry, point, LKP_POINT) {
		bool is_in_name = varies(points, entry->key) &&
				  (all_have(points, entry->key) ||
				   !matches("fallocate|files|total_size", entry->key));

		ini_set(file, is_in_name ? matrix : of_case, entry->key, entry->raw, entry->origin);
	}
}

bool robot_job_add_cells(struct plan *plan, GError **error)
{
	const char *path = plan->experiment_reference;
	g_autoptr(Inis) points = lkp_job_load(path, plan->notes, error);
	g_autoptr(Strings) added = strings_new();

	if (!points)
		return false;
	FOR_EACH(Ini, point, points)
		fit_point(plan, point);
	FOR_EACH(Ini, point, points) {
		g_autofree char *text = ini_to_text(point);

		if (strings_have(added, text))
			continue;
		strings_add(added, "%s", text);
		add_point(plan->file, points, point, added->len);
	}
	ini_set(plan->file, "experiment", "title",
		"A fio-basic job of the kernel test robot, scaled to the machine", path);
	ini_set(plan->file, "fio", "runtime", "100ms", path);
	strings_add(plan->notes,
		    "%s makes %u cell%s, on %s; each is time_based, with a runtime that suits the "
		    "machine",
		    path, added->len, plural(added->len),
		    plan->machine->path ? "the machine's drive" : "a disk in memory");
	return true;
}
