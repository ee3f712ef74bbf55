// SPDX-License-Identifier: GPL-2.0-or-later
/* Which jobs of a job file run together, and so make one measurement. */
#include "runner/workload/fio.h"

#include "lib/process.h"
#include "lib/units.h"

/* Jobs without a runtime are taken to end together, after all that have one. */
#define AN_AGE (1000 * G_TIME_SPAN_DAY)

/* -1 if it is not set, or is no plain duration. */
static gint64 duration_of(const Ini *job, const char *key)
{
	gint64 microseconds;

	return parse_duration(ini_value(job, "fio", key) ?: "", &microseconds) ? microseconds : -1;
}

/* When a job would run, from the start of the jobs that no stonewall keeps from it. */
struct span {
	const char *name;
	const Ini *job;
	gint64 start, end;
};

/* Of a range, the least. */
static gint64 delay_of(const Ini *job)
{
	g_auto(GStrv) ends = split_on(ini_value(job, "fio", "startdelay"), "-:");
	gint64 microseconds;

	return ends[0] && parse_duration(ends[0], &microseconds) ? microseconds : 0;
}

static gint64 end_of(const Ini *job, gint64 start)
{
	gint64 runtime = duration_of(job, "runtime");

	if (runtime <= 0)
		return (start / AN_AGE + 1) * AN_AGE;
	return start + CLAMP(duration_of(job, "ramp_time"), 0, AN_AGE) + MIN(runtime, AN_AGE);
}

static bool take_barrier(Ini *job)
{
	bool waits = false;

	for (const char *const *key = ARGV("stonewall", "wait_for_previous"); *key; key++) {
		waits |= !streq(ini_value(job, "fio", *key) ?: "0", "0");
		ini_remove(job, "fio", *key);
	}
	return waits;
}

/* @stage has the jobs since the last stonewall, and @above the names of all earlier jobs. */
static bool add_span(GArray *stage, const char *name, Ini *job, const Strings *above,
		     GError **error)
{
	const struct ini_entry *waits_for = ini_find(job, "fio", "wait_for");
	struct span span = { name, job, MIN(delay_of(job), AN_AGE) };

	if (waits_for && !strings_have(above, waits_for->value))
		return fail_input(error, "%s: wait_for = %s: there is no such job above; name one",
				  waits_for->origin, waits_for->value);
	for (guint i = 0; waits_for && i < stage->len; i++) {
		const struct span *other = &g_array_index(stage, struct span, i);

		if (streq(other->name, waits_for->value))
			span.start = MAX(span.start, other->end);
	}
	ini_remove(job, "fio", "wait_for");
	span.end = end_of(job, span.start);
	g_array_append_val(stage, span);
	return true;
}

static void add_member(struct job_group *group, const struct span *span)
{
	Ini *copy = ini_new();

	ini_overlay(copy, span->job, NULL);
	strings_add(group->names, "%s", span->name);
	g_ptr_array_add(group->jobs, copy);
}

/*
 * A group is all that run just before one of them ends, if some have begun since the last group.
 * Those come first, and give it its name. A job in the background is in several groups.
 */
static void add_groups(JobGroups *groups, const GArray *stage)
{
	const struct span *spans = (const struct span *)stage->data;

	for (gint64 since = 0;;) {
		gint64 next_start = G_MAXINT64, until = G_MAXINT64;
		struct job_group *group;

		for (guint i = 0; i < stage->len; i++)
			if (spans[i].start >= since)
				next_start = MIN(next_start, spans[i].start);
		if (next_start == G_MAXINT64)
			return;
		for (guint i = 0; i < stage->len; i++)
			if (spans[i].end > next_start)
				until = MIN(until, spans[i].end);
		group = job_groups_add(groups);
		for (guint i = 0; i < stage->len; i++)
			if (spans[i].start >= since && spans[i].start < until)
				add_member(group, &spans[i]);
		for (guint i = 0; i < stage->len; i++)
			if (spans[i].start < since && spans[i].end >= until)
				add_member(group, &spans[i]);
		since = until;
	}
}

/* The shortest or the longest that a job of the group has; NULL if none has the key. */
static const struct ini_entry *find_extreme(const struct job_group *group, const char *key,
					    bool longest)
{
	const Ini *chosen = NULL;

	FOR_EACH(Ini, job, group->jobs)
		if (duration_of(job, key) >= 0 &&
		    (!chosen || (duration_of(job, key) > duration_of(chosen, key)) == longest))
			chosen = job;
	return chosen ? ini_find(chosen, "fio", key) : NULL;
}

static void share_duration(struct job_group *group, const char *key, bool longest)
{
	const struct ini_entry *extreme = find_extreme(group, key, longest);
	g_autofree char *value = extreme ? g_strdup(extreme->value) : NULL;
	g_autofree char *origin = extreme ? g_strdup(extreme->origin) : NULL;
	bool differs = false;

	FOR_EACH(Ini, job, group->jobs) {
		if (!value || streq(ini_value(job, "fio", key), value) ||
		    (ini_find(job, "fio", key) && duration_of(job, key) < 0))
			continue;
		ini_set(job, "fio", key, value, origin);
		differs = true;
	}
	if (differs)
		strings_add(group->notes,
			    "%s: %s = %s is taken for all the jobs that run with this one", origin,
			    key, value);
}

/* Rates can be added only over a time in which all the jobs run, so that is what is measured. */
static void share_timing(struct job_group *group, bool keeps_delay)
{
	bool is_noted = false;

	share_duration(group, "runtime", false);
	share_duration(group, "ramp_time", true);
	FOR_EACH(Ini, job, group->jobs) {
		const struct ini_entry *delay = ini_find(job, "fio", "startdelay");

		if (!delay || keeps_delay)
			continue;
		if (!is_noted)
			strings_add(group->notes,
				    "%s: startdelay is left out: jobs that overlap are measured "
				    "while all of them run, and the others as cells of their own",
				    delay->origin);
		is_noted = true;
		ini_remove(job, "fio", "startdelay");
	}
}

static bool have_one_delay(const Inis *jobs)
{
	const char *first = ini_value(jobs->pdata[0], "fio", "startdelay");

	FOR_EACH(Ini, job, jobs)
		if (!streq(ini_value(job, "fio", "startdelay"), first) ||
		    (first && duration_of(job, "startdelay") < 0))
			return false;
	return true;
}

JobGroups *fio_group_jobs(const Strings *names, const Inis *jobs, GError **error)
{
	g_autoptr(JobGroups) groups = job_groups_new();
	bool keeps_delay = have_one_delay(jobs);
	g_autoptr(GArray) stage = g_array_new(FALSE, FALSE, sizeof(struct span));
	g_autoptr(Strings) above = strings_new();

	for (guint i = 0; i < jobs->len; i++) {
		const char *name = strings_vector(names)[i];

		if (take_barrier(jobs->pdata[i])) {
			add_groups(groups, stage);
			g_array_set_size(stage, 0);
		}
		if (!add_span(stage, name, jobs->pdata[i], above, error))
			return NULL;
		strings_add(above, "%s", name);
	}
	add_groups(groups, stage);
	FOR_EACH(struct job_group, group, groups) {
		g_autofree char *count = g_strdup_printf("%u", group->jobs->len);

		share_timing(group, keeps_delay);
		FOR_EACH(Ini, job, group->jobs)
			ini_set(job, JOB_FILE_SECTION, JOBS_TOGETHER, count, "");
	}
	return g_steal_pointer(&groups);
}
