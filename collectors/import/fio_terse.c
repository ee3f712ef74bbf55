// SPDX-License-Identifier: GPL-2.0-or-later
/* fio's terse output, versions 2 to 5. Fields are found from each direction's percentiles, not by
 * number. */
#include "collectors/import/fio_output.h"

#include "collectors/fio_result.h"
#include "lib/units.h"

#include <math.h>

#define PERCENTILE_FIELDS 20
/* From the first percentile. Before it: these four, then slat and clat with four fields each. */
enum {
	KIB = -12,
	KIB_PER_S,
	IOPS,
	RUNTIME_MS,
	LATENCY_MEAN_US = PERCENTILE_FIELDS + 2,
	GROUP_SHARE = PERCENTILE_FIELDS + 6,
	END = PERCENTILE_FIELDS + 9
};
#define VERSION_5_EXTRA_FIELDS 6
/* After the directions: five of CPU use, seven of depths, twenty-two of latencies; then the disks.
 */
#define CTX_FIELD 2
#define DISKS_FIELD 34
#define ALONE_PERCENT 90

struct line {
	GStrv fields;
	int count;
	bool is_sound;
};

static double number_at(struct line *line, int index)
{
	double value = NAN;

	if (index >= 0 && index < line->count)
		line->fields[index][strcspn(line->fields[index], "%")] = '\0';
	line->is_sound &= index >= 0 && index < line->count &&
			  parse_number(line->fields[index], &value) && value >= 0;
	return value;
}

static json_t *read_direction(struct line *line, int first)
{
	json_t *percentiles = json_object();
	const struct json_member members[] = {
		{ "io_bytes", json_figure(1024 * number_at(line, first + KIB)) },
		{ "bw_bytes", json_figure(1024 * number_at(line, first + KIB_PER_S)) },
		{ "iops", json_figure(number_at(line, first + IOPS)) },
		{ FIO_RATE_STEP, json_figure(1 / fmax(number_at(line, first + IOPS), 1)) },
		{ "runtime", json_figure(number_at(line, first + RUNTIME_MS)) },
		{ "lat_ns",
		  json_pack("{so}", "mean",
			    json_figure(1000 * number_at(line, first + LATENCY_MEAN_US))) },
		{ "clat_ns", json_pack("{so}", "percentile", percentiles) },
		{ "bw_agg", json_figure(number_at(line, first + GROUP_SHARE)) },
	};

	for (int i = first; line->is_sound && i < first + PERCENTILE_FIELDS; i++) {
		const char *equals = strstr(line->fields[i], "%=");
		g_autofree char *key = g_strdup_printf("%f", g_ascii_strtod(line->fields[i], NULL));
		double value = NAN;

		line->is_sound &= equals && parse_number(equals + 2, &value);
		json_object_set_new(percentiles, key, json_figure(1000 * value));
	}
	return JSON_FROM(members);
}

static json_t *read_job(const char *text, char **version, char **disks)
{
	g_auto(GStrv) fields = g_strsplit(text, ";", -1);
	struct line line = { fields, (int)g_strv_length(fields), true };
	int name = *text == '2' ? 1 : 2, first = name, directions = *text == '3' ? 2 : 3;
	int stride = END - KIB + (*text == '5' ? VERSION_5_EXTRA_FIELDS : 0);
	g_autoptr(json_t) job = json_object();
	g_autoptr(GString) jobname = g_string_new(NULL);

	while (first < line.count && !strstr(fields[first], "%="))
		first++;
	/* A name may have semicolons of its own. */
	for (int i = name; i < first + KIB - 2; i++)
		list_append(jobname, ";", fields[i]);
	json_set_text(job, "jobname", jobname->str);
	json_object_set_new(job, "groupid", json_figure(number_at(&line, first + KIB - 2)));
	json_object_set_new(job, "error", json_figure(number_at(&line, first + KIB - 1)));
	/* The oldest version 2 has no trims. */
	if (*text == '2' &&
	    !(first + 2 * stride < line.count && strstr(fields[first + 2 * stride], "%=")))
		directions = 2;
	for (int i = 0; i < directions; i++, first += stride)
		json_object_set_new(job, fio_direction_names[i], read_direction(&line, first));
	json_object_set_new(job, "ctx", json_figure(number_at(&line, first + KIB + CTX_FIELD)));
	number_at(&line, first + KIB + DISKS_FIELD - 1);
	if (!line.is_sound)
		return NULL;
	*version = name == 2 ? g_strdup(fields[1]) : NULL;
	*disks = g_strjoinv(";", fields + first + KIB + DISKS_FIELD);
	return g_steal_pointer(&job);
}

static bool has_group_to_itself(const json_t *job, const char *direction)
{
	return json_get_figure(json_object_get(job, direction), "bw_agg") >= ALONE_PERCENT;
}

/* Nothing marks where one run ends, and repeats that were taken for clones would be added up. */
static bool starts_another_run(json_t *document, const json_t *job, const char *disks)
{
	const json_t *jobs = json_object_get(document, "jobs"),
		     *last = json_array_get(jobs, json_array_size(jobs) - 1);
	bool same_group = json_get_int(job, "groupid") == json_get_int(last, "groupid");

	if (!last || json_get_int(job, "groupid") < json_get_int(last, "groupid") ||
	    !streq(disks, json_get_text(document, "disks")))
		return true;
	for (int i = 0; same_group && i < FIO_DIRECTIONS; i++)
		if (has_group_to_itself(job, fio_direction_names[i]) &&
		    has_group_to_itself(last, fio_direction_names[i]))
			return true;
	return false;
}

/* It has neither a share of its group's bandwidth nor statistics of disks to tell by. */
static bool could_be_repeat(const json_t *document, const json_t *job)
{
	JSON_FOR_EACH(earlier, json_object_get(document, "jobs"))
		if (json_get_int(earlier, "groupid") == json_get_int(job, "groupid") &&
		    streq(json_get_text(earlier, "jobname"), json_get_text(job, "jobname")))
			return !*json_get_text(document, "disks") &&
			       !(fio_job_total(job, "bw_agg") > 0);
	return false;
}

json_t *fio_terse_read(const char *text, GError **error)
{
	g_autoptr(json_t) documents = json_array();
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	bool is_interrupted = false;
	json_t *document = NULL;

	for (int i = 0; lines[i]; i++) {
		const char *line = g_strchomp(lines[i] + strspn(lines[i], "> \t"));
		g_autofree char *version = NULL;
		g_autofree char *disks = NULL;
		json_t *job;

		if (strstr(line, FIO_INTERRUPTED))
			is_interrupted = true;
		if (!matches("[2-5];.*;.*;.*;.*", line))
			continue;
		job = read_job(line, &version, &disks);
		if (!job) {
			fail_input(error,
				   "%d: this line of terse output is cut off, wrapped or of an "
				   "unknown version; give the line as fio printed it, in terse "
				   "version 2 to 5",
				   i + 1);
			return NULL;
		}
		if (starts_another_run(document, job, disks)) {
			document = json_pack("{s[] so so so*}", "jobs", "disks", json_text(disks),
					     "fio version", json_text(version), "trouble",
					     is_interrupted ? json_string("fio was interrupted") :
							      NULL);
			json_set_text(document, "source", FIO_SOURCE_TERSE);
			json_array_append_new(documents, document);
			is_interrupted = false;
		}
		if (could_be_repeat(document, job)) {
			json_decref(job);
			fail_input(error,
				   "%d: nothing shows whether this job ran with the one above or "
				   "after it; give each "
				   "repeat its own file, and run jobs that belong together with "
				   "group_reporting",
				   i + 1);
			return NULL;
		}
		json_array_append_new(json_object_get(document, "jobs"), job);
	}
	return g_steal_pointer(&documents);
}
