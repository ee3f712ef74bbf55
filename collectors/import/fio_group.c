// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/import/fio_group.h"

#include "collectors/collector.h"
#include "collectors/import/fio_output.h"
#include "collectors/t_io_uring.h"
#include "lib/process.h"
#include "lib/units.h"
#include "collectors/import/fio_doubts.h"
#include "collectors/import/fio_phases.h"

#include <math.h>

#define LEAST_RUNTIME_SHARE 0.95
#define SIZE_SLACK 0.05
/* These say where things go, or repeat what is said otherwise. */
#define INCIDENTAL_OPTIONS \
	"name|description|output.*|write_.*log|log_.*|per_job_logs|directory|filename_format|" \
	"randseed|stonewall|new_group|" \
	"wait_for_previous|group_reporting|numjobs|eta.*|status-interval|percentile_list|unlink|" \
	"clientname|startdelay|wait_for"

static const char *const main_names[][2] = {
	{ "readwrite", "rw" },
	{ "blocksize", "bs" },
	{ "bsrange", "bs" },
	{ "blocksize_range", "bs" },
	{ "bssplit", "bs" },
	{ "iodepth", "qd" },
	{ "timeout", "runtime" },
	{ "iodepth_batch", "iodepth_batch_submit" },
	{ "iodepth_batch_complete", "iodepth_batch_complete_min" },
};

void fio_group_free(void *pointer)
{
	struct fio_group *group = pointer;

	g_clear_pointer(&group->measurement, measurement_free);
	json_decref(group->options);
	g_free(group->name);
	g_free(group->version);
	g_free(group->shape);
	g_free(group->trouble);
	g_ptr_array_unref(group->doubts);
	g_free(group->fingerprint);
	g_free(group->stamp);
	g_free(group);
}

static char *plain_size(gint64 bytes)
{
	if (bytes % (1 << 20) == 0)
		return g_strdup_printf("%" G_GINT64_FORMAT "m", bytes >> 20);
	if (bytes % (1 << 10) == 0)
		return g_strdup_printf("%" G_GINT64_FORMAT "k", bytes >> 10);
	return g_strdup_printf("%" G_GINT64_FORMAT, bytes);
}

/* 4096, 4K and 4KiB are one size; 60 and 1m are one time; and a bare option is 1. */
static char *plain_value(const char *key, const char *value)
{
	gint64 amount;

	if (matches("bs|size", key) && parse_size(value, &amount) && amount)
		return plain_size(amount);
	if (matches("runtime|ramp_time", key) && parse_duration(value, &amount))
		return g_strdup_printf("%gs", (double)amount / G_TIME_SPAN_SECOND);
	if (!*value)
		return g_strdup("1");
	if (streq(key, "rw") && streq(value, "readwrite"))
		return g_strdup("rw");
	return g_strdelimit(g_strdup(value), ";", ',');
}

static void take_options(json_t *options, json_t *given)
{
	JSON_FOR_EACH_KEY(key, given) {
		const char *name = key, *value = json_get_text(given, key);
		g_autofree char *plain = NULL;

		for (size_t i = 0; i < G_N_ELEMENTS(main_names); i++)
			name = streq(key, main_names[i][0]) ? main_names[i][1] : name;
		/* Two drives are two things; two scratch files are not. */
		if (!value || matches(INCIDENTAL_OPTIONS, name) ||
		    (streq(name, "filename") && !g_str_has_prefix(value, "/dev/")))
			continue;
		plain = plain_value(name, value);
		json_set_text(options, name, plain);
	}
}

/* Where the jobs of a group differ, the value is all of theirs: "read+write". */
static void join_options(json_t *all, json_t *more)
{
	JSON_FOR_EACH_KEY(key, more) {
		const char *known = json_get_text(all, key), *value = json_get_text(more, key);
		g_auto(GStrv) parts = split_on(known, "+");

		if (!g_strv_contains((const char *const *)parts, value) && !streq(known, value))
			json_object_set_new(all, key,
					    known ? json_sprintf("%s+%s", known, value) :
						    json_string(value));
	}
}

static json_t *options_of(const json_t *document)
{
	g_autoptr(json_t) all = json_object();
	double count = 0;
	gint64 clones = 1;
	bool knows_count = true;

	JSON_FOR_EACH(job, json_object_get(document, "jobs")) {
		g_autoptr(json_t) own = json_pack("{ss ss ss}", "rw", "read", "bs", "4k", "qd",
						  "1");
		gint64 asked = 1;

		if (!json_is_object(json_object_get(job, "job options")))
			return NULL;
		take_options(own, json_object_get(document, "global options"));
		take_options(own, json_object_get(job, "job options"));
		join_options(all, own);
		parse_integer(fio_job_option(document, job, "numjobs") ?: "1", &asked);
		knows_count &= !streq(fio_job_option(document, job, "numjobs"), OPTION_UNKNOWN);
		clones = MAX(clones, asked);
		count += MAX(json_get_int(job, "jobs"), 1);
	}
	json_object_set_new(all, "jobs",
			    knows_count ? json_sprintf("%.0f", fmax(count, (double)clones)) :
					  json_string(OPTION_UNKNOWN));
	return g_steal_pointer(&all);
}

static char *trouble_of(const json_t *document, const json_t *job)
{
	const char *timed = fio_job_option(document, job, "time_based");
	int code = json_get_int(job, "error") ?: json_get_int(job, "first_error");
	gint64 asked_us = 0;

	if (code || json_get_int(job, "total_err"))
		return g_strdup_printf("a job failed with error %d (%s)", code, g_strerror(code));
	if (timed && !streq(timed, "0") &&
	    parse_duration(fio_job_option(document, job, "runtime") ?: "", &asked_us) &&
	    !fio_job_option(document, job, "exitall") &&
	    !fio_job_option(document, job, "steadystate") && !fio_job_option(document, job, "ss") &&
	    1000 * fio_job_runtime_ms(job) < LEAST_RUNTIME_SHARE * (double)asked_us)
		return g_strdup_printf("a job stopped after %.0f ms of %.0f",
				       fio_job_runtime_ms(job), (double)asked_us / 1000);
	return NULL;
}

static enum fio_format format_of(const struct fio_result *result)
{
	const char *source = json_get_text(result->document, "source");

	if (source)
		return streq(source, FIO_SOURCE_TERSE) ? FIO_TERSE : FIO_TEXT;
	return result->all.lacks_bins ? FIO_JSON : FIO_JSON_WITH_BINS;
}

static void identify(struct fio_group *group, const struct fio_result *result)
{
	GString *fingerprint = g_string_new(NULL);
	double moment = json_get_figure(result->document, "timestamp_ms");
	int pid = json_get_int(json_array_get(result->jobs, 0), "pid");

	JSON_FOR_EACH(job, result->jobs)
		g_string_append_printf(fingerprint, "%.0f/%.0f ", fio_job_runtime_ms(job),
				       json_get_figure(job, "ctx"));
	group->fingerprint = g_string_free(fingerprint, FALSE);
	group->jobs = (int)json_array_size(result->jobs);
	group->format = format_of(result);
	if (!isnan(moment) || pid)
		group->stamp = g_strdup_printf("%.0f %d", moment, pid);
}

static char *why_left_out(const struct fio_result *result)
{
	if (json_get_text(result->document, "trouble"))
		return g_strdup(json_get_text(result->document, "trouble"));
	JSON_FOR_EACH(job, result->jobs) {
		char *trouble = trouble_of(result->document, job);

		if (trouble)
			return trouble;
	}
	/* The line of a group has no IOPS. */
	if ((result->all.iops >= 0 || format_of(result) == FIO_TEXT) &&
	    result->all.bytes_per_s >= 0 && result->all.bytes > 0)
		return NULL;
	/* Older ones print no bandwidth. */
	if (result->all.iops > 0 && streq(json_get_text(result->document, "source"), T_IO_URING))
		return NULL;
	return g_strdup(result->all.parts ? "its figures are not understood" : "it did no I/O");
}

static void keep_document(struct measurement *measurement, const json_t *document)
{
	g_autofree char *text = json_to_text(document, JSON_INDENT(1) | JSON_REAL_PRECISION(15));

	measurement_keep(measurement, "fio", "json", text);
	measurement_keep(measurement, "context", "json", "{\"collectors\": {\"fio\": true}}");
}

/* A size counts only if it is a power of two, since a mix of sizes has another mean in each run. */
static char *shape_of(const struct fio_result *result)
{
	double size = result->all.bytes_per_s / result->all.iops, power = exp2(round(log2(size)));
	g_autofree char *named = fabs(size / power - 1) < SIZE_SLACK && power < G_MAXINT ?
					 plain_size((gint64)power) :
					 NULL;
	g_autoptr(GString) directions = g_string_new(NULL);

	for (int i = 0; i < FIO_MIXED; i++)
		if (result->by_direction[i].parts)
			list_append(directions, "+", fio_direction_names[i]);
	return g_strdup_printf("rw=%s;bs=%s", directions->len ? directions->str : OPTION_UNKNOWN,
			       named ?: OPTION_UNKNOWN);
}

static struct fio_group *make_group(json_t *document, bool keep_evidence)
{
	g_autoptr(FioResult) result = fio_result_new(document);
	struct fio_group *group = g_new0(struct fio_group, 1);

	group->measurement = measurement_new("", "", "", 1, false);
	group->name = g_strdup(json_get_text(json_array_get(result->jobs, 0), "jobname") ?: "");
	g_strdelimit(group->name, ";", ',');
	group->version = g_strdup(json_get_text(document, "fio version"));
	group->options = options_of(document);
	group->shape = shape_of(result);
	group->trouble = why_left_out(result);
	group->doubts = strings_new();
	identify(group, result);
	if (!group->trouble)
		fio_group_doubt(group, result);
	fio_add_samples(group->measurement, result);
	if (keep_evidence)
		keep_document(group->measurement, document);
	return group;
}

static void add_groups(FioGroups *groups, json_t *document, bool keep_evidence)
{
	g_autoptr(json_t) phases = fio_phases(document);
	g_autoptr(json_t) seen = json_object();

	if (!json_array_size(phases))
		json_array_append_new(phases, json_array());
	JSON_FOR_EACH(jobs, phases) {
		g_autoptr(json_t) part = json_copy(document);
		g_autofree char *key = NULL;
		struct fio_group *group;

		json_object_set(part, "jobs", jobs);
		group = make_group(part, keep_evidence);
		group->place = (int)jobs_index;
		key = group->options ? json_to_text(group->options, JSON_SORT_KEYS) :
				       g_strdup(group->name);
		group->twin = json_get_int(seen, key);
		json_object_set_new_nocheck(seen, key, json_integer(group->twin + 1));
		g_ptr_array_add(groups, group);
	}
}

FioGroups *fio_groups_read(const char *text, bool keep_evidence, GError **error)
{
	g_autoptr(json_t) documents = fio_output_read(text, error);
	FioGroups *groups = documents ? g_ptr_array_new_with_free_func(fio_group_free) : NULL;

	JSON_FOR_EACH(document, documents)
		add_groups(groups, document, keep_evidence);
	return groups;
}

FioGroups *fio_groups_of_evidence(const char *text)
{
	g_autoptr(json_t) document = json_loads(text, 0, NULL);
	FioGroups *groups = g_ptr_array_new_with_free_func(fio_group_free);

	if (document)
		add_groups(groups, document, false);
	return groups;
}
