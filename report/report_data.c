// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for programs: the same rows as JSON and as CSV. */
#include "report/report.h"

#include "lib/csv.h"
#include "report/gate.h"

#include <math.h>

#define JSON_SCHEMA 1

static json_t *bounds(double low, double high)
{
	return isnan(low) || isnan(high) ? json_null() :
					   json_pack("[oo]", json_figure(low), json_figure(high));
}

static json_t *row_to_json(const struct row *row)
{
	const struct estimate *estimate = &row->estimate;

	return json_pack("{so so ss so si si so so so so so so ss? ss? ss? so}", "cell",
			 json_text(row->cell), "metric", json_text(row->metric), "unit",
			 row->about.unit, "variant", json_text(row->variant), "n", estimate->n,
			 "baseline_n", estimate->baseline_n, "baseline_value",
			 json_figure(estimate->baseline), "value", json_figure(estimate->value),
			 "change_pct", json_figure(estimate_change_pct(estimate)), "ci_pct",
			 bounds(row->interval.low_pct, row->interval.high_pct), "change_abs",
			 json_figure(estimate->value - estimate->baseline), "ci_abs",
			 bounds(row->interval.low, row->interval.high), "method",
			 method_name(estimate->method), "verdict", verdict_name(row->verdict),
			 "gate", vote_name(row->vote), "reason",
			 json_text(row->missing				   ?:
					   row->caveat			   ?:
					   estimate_has_interval(estimate) ? NULL :
									     "a side has only one "
									     "sample"));
}

static bool is_wanted(const struct row *row, const char *const *metrics)
{
	return !metrics || g_strv_contains(metrics, row->metric);
}

static json_t *observations_to_json(const struct run *run)
{
	json_t *list = json_array();

	FOR_EACH(struct measurement, measurement, run->measurements)
		FOR_EACH(struct observation, seen, measurement->observations)
			json_array_append_new(list,
					      json_pack("{so so si so so so}", "variant",
							json_text(measurement->variant), "cell",
							json_text(measurement->cell), "round",
							measurement->round, "subject",
							json_text(seen->subject), "asked",
							json_text(seen->asked), "observed",
							json_text(seen->observed)));
	return list;
}

static json_t *invalid_to_json(const struct run *run)
{
	json_t *list = json_array();

	FOR_EACH(struct measurement, measurement, run->measurements)
		if (measurement->invalid)
			json_array_append_new(list, json_pack("{so so si so}", "variant",
							      json_text(measurement->variant),
							      "cell", json_text(measurement->cell),
							      "round", measurement->round, "reason",
							      json_text(measurement->invalid)));
	return list;
}

char *report_json(const struct comparison *comparison, const char *const *metrics)
{
	const struct run *run = comparison->run;
	g_autofree char *summary = gate_summary(comparison);
	g_autoptr(json_t) rows = json_array();
	g_autoptr(json_t) report = NULL;
	g_autofree char *text = NULL;

	FOR_EACH(struct row, row, comparison->rows) {
		json_t *object = is_wanted(row, metrics) ? row_to_json(row) : NULL;

		if (object && json_get_bool(run->setup, "measures_noise"))
			json_object_update_new(
				object,
				json_pack("{so so}", "noise_pct",
					  json_figure(estimate_noise_pct(&row->estimate)),
					  "detectable_pct",
					  json_figure(estimate_detectable_pct(&row->estimate))));
		if (object)
			json_array_append_new(rows, object);
	}
	report = json_pack("{si sI so so so sO s{ss so so} sO so so}", "schema", JSON_SCHEMA, "run",
			   (json_int_t)run->id, "started", json_text(run->started), "state",
			   json_text(run->state), "baseline", json_text(run->baseline), "setup",
			   run->setup, "gate", "result", vote_name(comparison->vote), "more_rounds",
			   comparison->more_rounds ? json_integer(comparison->more_rounds) :
						     json_null(),
			   "summary", json_text(summary), "rows", rows, "invalid",
			   invalid_to_json(run), "observations", observations_to_json(run));
	text = json_to_text(report, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	return g_strconcat(text, "\n", NULL);
}

static void add_csv_field(GString *out, const char *key, const json_t *value)
{
	if (g_str_has_prefix(key, "ci_")) {
		for (size_t i = 0; i < 2; i++)
			csv_add_number(out,
				       json_is_number(json_array_get(value, i)) ?
					       json_number_value(json_array_get(value, i)) :
					       NAN,
				       ',');
	} else if (json_is_number(value)) {
		csv_add_number(out, json_number_value(value), ',');
	} else {
		csv_add_text(out, json_string_value(value), ',');
	}
}

char *report_csv(const struct comparison *comparison, const char *const *metrics)
{
	GString *out = g_string_new("cell,metric,unit,variant,n,baseline_n,baseline_value,value,"
				    "change_pct,ci_pct_low,ci_pct_high,"
				    "change_abs,ci_abs_low,ci_abs_high,method,verdict,gate,"
				    "reason\n");

	FOR_EACH(struct row, row, comparison->rows) {
		g_autoptr(json_t) object = is_wanted(row, metrics) ? row_to_json(row) : NULL;

		JSON_FOR_EACH_KEY(key, object)
			add_csv_field(out, key, json_object_get(object, key));
		out->str[out->len - 1] = '\n';
	}
	return g_string_free(out, FALSE);
}
