// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/fio_result.h"

#include "lib/units.h"

#include <math.h>

const char *const fio_direction_names[FIO_DIRECTIONS] = { "read", "write", "trim" };

static void add_bins(struct fio_flow *flow, json_t *bins)
{
	flow->lacks_bins |= !json_object_size(bins);
	JSON_FOR_EACH_KEY(key, bins) {
		struct fio_bin bin = { .count = json_get_figure(bins, key) };

		if (parse_number(key, &bin.nanoseconds) && bin.count >= 0)
			g_array_append_val(flow->bins, bin);
		else
			flow->lacks_bins = true;
	}
}

static void add_direction(struct fio_flow *flow, const json_t *direction)
{
	const json_t *latency = json_object_get(direction, "lat_ns");
	double ios = json_get_figure(direction, "total_ios");
	double timed = json_get_figure(latency, "N");

	if (ios == 0)
		return;
	flow->ios += ios;
	flow->bytes += json_get_figure(direction, "io_bytes");
	flow->iops += json_get_figure(direction, "iops");
	flow->bytes_per_s += json_get_figure(direction, "bw_bytes");
	flow->timed_ios += timed;
	flow->latency_sum_ns += timed * json_get_figure(latency, "mean");
	add_bins(flow, json_object_get(json_object_get(direction, "clat_ns"), "bins"));
}

static int compare_bins(const void *a, const void *b)
{
	const struct fio_bin *first = a, *second = b;

	return (first->nanoseconds > second->nanoseconds) -
	       (first->nanoseconds < second->nanoseconds);
}

/* Directions from @first up to, but without, @end. */
static void pool(struct fio_flow *flow, const json_t *jobs, int first, int end)
{
	flow->bins = g_array_new(FALSE, FALSE, sizeof(struct fio_bin));
	JSON_FOR_EACH(job, jobs)
		for (int i = first; i < end; i++)
			add_direction(flow, json_object_get(job, fio_direction_names[i]));
	g_array_sort(flow->bins, compare_bins);
}

struct fio_result *fio_result_parse(const char *text, GError **error)
{
	const char *start = !text || *text == '{' ? text : strstr(text, "\n{");
	g_autoptr(json_t) document = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
	struct fio_result *result;

	if (!json_array_size(json_object_get(document, "jobs"))) {
		fail_broken(error, "fio gave no result");
		return NULL;
	}
	result = g_new0(struct fio_result, 1);
	result->document = json_incref(document);
	result->jobs = json_object_get(document, "jobs");
	pool(&result->all, result->jobs, 0, FIO_DIRECTIONS);
	for (int i = 0; i < FIO_DIRECTIONS; i++)
		pool(&result->by_direction[i], result->jobs, i, i + 1);
	JSON_FOR_EACH(job, result->jobs)
		result->context_switches += json_get_figure(job, "ctx");
	return result;
}

void fio_result_free(struct fio_result *result)
{
	json_decref(result->document);
	g_array_unref(result->all.bins);
	for (int i = 0; i < FIO_DIRECTIONS; i++)
		g_array_unref(result->by_direction[i].bins);
	g_free(result);
}

double fio_percentile_ns(const struct fio_flow *flow, double percent)
{
	const struct fio_bin *bins = (const struct fio_bin *)flow->bins->data;
	double total = 0, seen = 0;

	for (guint i = 0; i < flow->bins->len; i++)
		total += bins[i].count;
	for (guint i = 0; !flow->lacks_bins && i < flow->bins->len; i++) {
		seen += bins[i].count;
		if (seen > 0 && seen >= percent / 100 * total)
			return bins[i].nanoseconds;
	}
	return NAN;
}

double fio_job_total(const json_t *job, const char *key)
{
	double total = 0;

	for (int i = 0; i < FIO_DIRECTIONS; i++)
		total += json_get_figure(json_object_get(job, fio_direction_names[i]), key);
	return total;
}
