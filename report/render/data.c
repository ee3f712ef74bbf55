// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for programs: the same rows as JSON and as CSV. */
#include "report/render/render.h"

#include "lib/csv.h"
#include "report/analysis/gate.h"
#include "report/analysis/covered.h"
#include "report/analysis/reached.h"
#include "report/analysis/lines.h"

#include <math.h>

#define JSON_SCHEMA 1

static json_t *bounds(double low, double high)
{
	return isnan(low) || isnan(high) ? json_null() :
					   json_pack("[oo]", json_figure(low), json_figure(high));
}

static const char *reason_of(const struct row *row)
{
	if (row->missing || row->caveat)
		return row->missing ?: row->caveat;
	return estimate_has_interval(&row->estimate) ? NULL : "a side has only one sample";
}

static json_t *row_to_json(const struct row *row)
{
	const struct estimate *estimate = &row->estimate;
	double shown = row->is_relative ? NAN : 1;
	const struct json_member members[] = {
		{ "cell", json_text(row->cell) },
		{ "metric", json_text(row->metric) },
		{ "unit", json_text(row->about.unit) },
		{ "variant", json_text(row->variant) },
		{ "n", json_integer(estimate->n) },
		{ "baseline_n", json_integer(estimate->baseline_n) },
		{ "baseline_value", json_figure(shown * estimate->baseline) },
		{ "value", json_figure(shown * estimate->value) },
		{ "change_pct", json_figure(estimate_change_pct(estimate)) },
		{ "ci_pct", bounds(row->interval.low_pct, row->interval.high_pct) },
		{ "change_abs", json_figure(shown * (estimate->value - estimate->baseline)) },
		{ "ci_abs", bounds(shown * row->interval.low, shown * row->interval.high) },
		{ "method", json_text(method_name(estimate->method)) },
		{ "verdict", json_text(verdict_name(row->verdict)) },
		{ "gate", json_text(vote_name(row->vote)) },
		{ "reason", json_text(reason_of(row)) },
	};

	return JSON_FROM(members);
}

static bool is_wanted(const struct row *row, const char *const *metrics)
{
	return !metrics || g_strv_contains(metrics, row->metric);
}

static json_t *rows_to_json(const struct comparison *comparison, const char *const *metrics)
{
	json_t *rows = json_array();

	FOR_EACH(struct row, row, comparison->rows) {
		json_t *object;

		if (!is_wanted(row, metrics))
			continue;
		object = row_to_json(row);
		json_array_append_new(rows, object);
		if (!comparison->run->setup->measures_noise)
			continue;
		json_object_set_new(object, "noise_pct",
				    json_figure(estimate_noise_pct(&row->estimate)));
		json_object_set_new(object, "detectable_pct",
				    json_figure(estimate_detectable_pct(&row->estimate)));
	}
	return rows;
}

/* Appends an object that names the measurement, for the caller to add to. */
static json_t *add_entry(json_t *list, const struct measurement *measurement)
{
	const struct json_member members[] = {
		{ "variant", json_text(measurement->variant) },
		{ "cell", json_text(measurement->cell) },
		{ "round", json_integer(measurement->round) },
	};
	json_t *entry = JSON_FROM(members);

	json_array_append_new(list, entry);
	return entry;
}

static json_t *observations_to_json(const struct run *run)
{
	json_t *list = json_array();

	FOR_EACH(struct measurement, measurement, run->measurements) {
		FOR_EACH(struct observation, seen, measurement->observations) {
			json_t *entry = add_entry(list, measurement);

			json_set_text(entry, "subject", seen->subject);
			json_set_text(entry, "asked", seen->asked);
			json_set_text(entry, "observed", seen->observed);
		}
	}
	return list;
}

static json_t *invalid_to_json(const struct run *run)
{
	json_t *list = json_array();

	FOR_EACH(struct measurement, measurement, run->measurements)
		if (measurement->invalid)
			json_set_text(add_entry(list, measurement), "reason", measurement->invalid);
	return list;
}

static json_t *gate_to_json(const struct comparison *comparison)
{
	g_autofree char *summary = gate_summary(comparison);
	g_autofree char *covered = coverage_summary(comparison);
	int rounds = comparison->more_rounds;
	const struct json_member members[] = {
		{ "result", json_text(vote_name(comparison->vote)) },
		{ "more_rounds", rounds ? json_integer(rounds) : NULL },
		{ "summary", json_text(summary) },
		{ "covered", json_text(covered) },
	};

	return JSON_FROM(members);
}

static void add_functions(json_t *list, const FunctionFactsList *functions, json_t *ran)
{
	FOR_EACH(struct function_facts, function, functions)
		json_array_append_new(list,
				      json_pack("{so so sO}", "name", json_text(function->name),
						"file", json_text(function->file), "ran", ran));
}

static json_t *reached_to_json(const struct comparison *comparison)
{
	json_t *by_variant = json_object();

	FOR_EACH(char, variant, comparison->variants) {
		g_auto(Reached) reached = reached_of(comparison->run, variant);
		json_t *list = json_array();

		add_functions(list, reached.ran, json_true());
		add_functions(list, reached.did_not_run, json_false());
		add_functions(list, reached.unknown, json_null());
		json_object_set_new(by_variant, variant, list);
	}
	return by_variant;
}

static json_t *line_to_json(const struct line_coverage *coverage, bool is_relative)
{
	const struct diff_line *line = coverage->line;
	const struct json_member members[] = {
		{ "file", json_text(line->file) },
		{ "line", json_integer(line->line) },
		{ "removed", json_boolean(line->is_removed) },
		{ "patch", json_text(line->patch) },
		{ "state", json_text(coverage->state) },
		{ "runs", is_relative ? NULL : json_figure(coverage->runs) },
		{ "cells", json_texts(strings_vector(coverage->cells)) },
		{ "remedy", json_text(line_is_unseen(coverage) ? line->remedy : NULL) },
	};

	return JSON_FROM(members);
}

static json_t *coverage_to_json(const struct comparison *comparison)
{
	json_t *by_variant = json_object();

	FOR_EACH(char, variant, comparison->variants) {
		g_autoptr(LineCoverages) all = lines_of(comparison->run, variant, NULL);
		json_t *list = json_array();

		FOR_EACH(struct line_coverage, coverage, all)
			if (coverage->line->state)
				json_array_append_new(list, line_to_json(coverage,
									 comparison->is_relative));
		json_object_set_new(by_variant, variant, list);
	}
	return by_variant;
}

char *render_json(const struct comparison *comparison, const char *const *metrics)
{
	const struct run *run = comparison->run;
	const struct json_member members[] = {
		{ "schema", json_integer(JSON_SCHEMA) },
		{ "run", json_integer(run->id) },
		{ "started", json_text(run->started) },
		{ "state", json_text(run->state) },
		{ "baseline", json_text(run->baseline) },
		{ "setup", record_to_json(run->setup) },
		{ "gate", gate_to_json(comparison) },
		{ "coverage", coverage_to_json(comparison) },
		{ "reached", reached_to_json(comparison) },
		{ "rows", rows_to_json(comparison, metrics) },
		{ "invalid", invalid_to_json(run) },
		{ "observations",
		  comparison->is_relative ? json_array() : observations_to_json(run) },
	};
	g_autoptr(json_t) report = JSON_FROM(members);
	g_autofree char *text = json_to_text(report, JSON_INDENT(2) | JSON_REAL_PRECISION(15));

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

char *render_csv(const struct comparison *comparison, const char *const *metrics)
{
	GString *out = g_string_new(
		"cell,metric,unit,variant,n,baseline_n,baseline_value,value,change_pct,ci_pct_low,"
		"ci_pct_high,change_abs,ci_abs_low,ci_abs_high,method,verdict,gate,reason\n");

	FOR_EACH(struct row, row, comparison->rows) {
		g_autoptr(json_t) object = is_wanted(row, metrics) ? row_to_json(row) : NULL;

		JSON_FOR_EACH_KEY(key, object)
			add_csv_field(out, key, json_object_get(object, key));
		out->str[out->len - 1] = '\n';
	}
	return g_string_free(out, FALSE);
}
