// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/stored/latencies.h"

#include "collectors/collector.h"
#include "collectors/latency.h"
#include "report/analysis/rules.h"

static int compare_bins(const void *a, const void *b)
{
	return (int)CLAMP(g_ascii_strtod(*(char *const *)a, NULL) -
				  g_ascii_strtod(*(char *const *)b, NULL),
			  -1, 1);
}

static void add_bins(json_t *counts, const struct measurement *measurement)
{
	g_autoptr(FioResult) result = fio_result_parse(evidence_text(measurement, "fio", "json"),
						       NULL);

	for (guint i = 0; result && !result->all.lacks_bins && i < result->all.bins->len; i++) {
		const struct fio_bin *bin = &g_array_index(result->all.bins, struct fio_bin, i);
		g_autofree char *key = g_strdup_printf("%.0f", bin->nanoseconds);

		json_object_set_new(
			counts, key,
			json_real(json_number_value(json_object_get(counts, key)) + bin->count));
	}
}

static json_t *in_order(json_t *counts)
{
	g_autoptr(Strings) keys = strings_new();
	json_t *bins = json_array();

	JSON_FOR_EACH_KEY(key, counts)
		strings_add(keys, "%s", key);
	g_ptr_array_sort(keys, compare_bins);
	FOR_EACH(char, key, keys)
		json_array_append_new(bins, json_pack("[fO]", g_ascii_strtod(key, NULL),
						      json_object_get(counts, key)));
	return bins;
}

json_t *pool_latencies(struct run *run, struct db *db, GError **error)
{
	g_autoptr(json_t) cells = json_object();

	FOR_EACH(struct measurement, measurement, run->measurements) {
		/* Machines are never pooled. */
		if (measurement->invalid || !strings_have(run->variants, measurement->variant) ||
		    !streq(measurement->machine,
			   ((struct measurement *)run->measurements->pdata[0])->machine))
			continue;
		if (db && !db_load_evidence(db, measurement, error))
			return NULL;
		add_bins(json_member_object(json_member_object(cells, measurement->cell),
					    measurement->variant),
			 measurement);
		json_object_clear(measurement->evidence);
	}
	JSON_FOR_EACH_KEY(cell, cells)
		JSON_FOR_EACH_KEY(variant, json_object_get(cells, cell))
			json_object_set_new_nocheck(
				json_object_get(cells, cell), variant,
				in_order(json_object_get(json_object_get(cells, cell), variant)));
	return g_steal_pointer(&cells);
}

static Strings *on_demand_metrics(const struct run *run, const char *const *also)
{
	g_autoptr(Strings) named = rules_named_metrics(run);
	Strings *metrics = strings_new();

	strings_add_all(named, strings_vector(run->setup->metrics));
	strings_add_all(named, strings_vector(run->setup->extra_metrics));
	strings_add_all(named, also);
	FOR_EACH(char, metric, named)
		if (latency_is_on_demand(metric))
			strings_add_once(metrics, metric);
	return metrics;
}

void latency_add_named(struct measurement *measurement, const struct run *run)
{
	g_autoptr(Strings) metrics = on_demand_metrics(run, NULL);

	latency_add_samples(measurement, metrics);
}

bool derive_latencies(struct run *run, struct db *db, const char *const *metrics, GError **error)
{
	g_autoptr(Strings) wanted = on_demand_metrics(run, metrics);

	if (!wanted->len)
		return true;
	FOR_EACH(struct measurement, measurement, run->measurements) {
		if (db && !db_load_evidence(db, measurement, error))
			return false;
		latency_add_samples(measurement, wanted);
		if (db)
			json_object_clear(measurement->evidence);
	}
	return true;
}
