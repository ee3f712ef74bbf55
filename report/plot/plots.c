// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A plot is panels, and a panel is series of points; plot.py only draws them. A panel's "kind" is
 * "intervals", "lines", "history", "steps" or "bars". Where it has "labels", a point's x is an
 * index into those.
 */
#include "report/plot/plots.h"

#include "lib/process.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "report/layout/selection.h"

#include <math.h>

#define MOST_PANELS 24
/* In one panel. More could not be read, and matplotlib's time grows faster than their number. */
#define MOST_CELLS 64

static json_t *add_plot(json_t *plots, const char *name, const char *title)
{
	json_t *panels = json_array();

	json_array_append_new(plots, json_pack("{ss ss so}", "name", name, "title", title, "panels",
					       panels));
	return panels;
}

static json_t *add_panel(json_t *panels, const char *kind, const char *title, const char *x,
			 const char *y)
{
	json_t *panel = json_pack("{ss so so so s{}}", "kind", kind, "title", json_text(title), "x",
				  json_text(x), "y", json_text(y), "series");

	json_array_append_new(panels, panel);
	return panel;
}

static json_t *series_of(json_t *panel, const char *name)
{
	json_t *all = json_object_get(panel, "series");
	g_autofree char *valid = g_utf8_make_valid(name, -1);

	if (!json_object_get(all, valid))
		json_object_set_new(all, valid, json_array());
	return json_object_get(all, valid);
}

static void add_point(json_t *panel, const char *series, double x, double y)
{
	if (isfinite(x) && isfinite(y))
		json_array_append_new(series_of(panel, series), json_pack("[ff]", x, y));
}

/* False if it has no such change. */
static bool add_change(json_t *panel, const struct row *row, bool is_absolute)
{
	const struct interval *interval = &row->interval;
	double change = is_absolute ? row->estimate.value - row->estimate.baseline :
				      estimate_change_pct(&row->estimate);

	if (starts_near_zero(row) != is_absolute || !isfinite(change) || (is_absolute && !change))
		return false;
	json_array_append_new(
		series_of(panel, row->variant),
		json_pack("[Ifoo]", (json_int_t)json_array_size(json_object_get(panel, "labels")),
			  change, json_figure(is_absolute ? interval->low : interval->low_pct),
			  json_figure(is_absolute ? interval->high : interval->high_pct)));
	return true;
}

/* Changes from a baseline near 0 get a panel of their own, in the metric's unit. */
static void describe_changes_of(json_t *panels, const struct selection *selection,
				const char *metric, bool is_absolute)
{
	const struct comparison *comparison = selection->comparison;
	struct metric about = metric_describe_on(metric, run_is_counted(comparison->run));
	g_autofree char *absolute = *about.unit ? g_strdup_printf("change [%s]", about.unit) :
						  g_strdup("change");
	json_t *panel = add_panel(panels, "intervals", about.heading,
				  is_absolute ? absolute : "change [%]", "");
	json_t *labels = json_array();

	json_object_set_new(panel, "labels", labels);
	for (guint i = 0; i < MIN(comparison->cells->len, MOST_CELLS); i++) {
		const char *cell = comparison->cells->pdata[i];
		g_autofree char *label = cell_in_words(comparison, cell);
		bool has_change = false;

		FOR_EACH(char, variant, comparison->variants) {
			const struct row *row = selection_row(selection, variant, cell, metric);

			has_change |= row && add_change(panel, row, is_absolute);
		}
		if (has_change)
			json_array_append_new(labels, json_text(label));
	}
}

static void describe_changes(json_t *panels, const struct selection *selection)
{
	FOR_EACH(char, metric, selection->metrics) {
		describe_changes_of(panels, selection, metric, false);
		describe_changes_of(panels, selection, metric, true);
	}
}

static void add_values(json_t *panel, const char *series, const GArray *values)
{
	for (guint i = 0; i < values->len; i++)
		add_point(panel, series, i + 1, g_array_index(values, double, i));
}

static char *axis_heading(const struct row *row)
{
	if (row->is_relative)
		return format_heading(&row->about, "% of baseline");
	return format_heading(&row->about, streq(row->about.unit, "1/s") ? "" : row->about.unit);
}

static void describe_rounds(json_t *panels, const struct selection *selection, const char *cell,
			    const char *metric)
{
	g_autofree char *label = cell_in_brief(comparison_keys(selection->comparison, cell));
	json_t *panel = NULL;

	FOR_EACH(char, variant, selection->comparison->variants) {
		const struct row *row = selection_row(selection, variant, cell, metric);
		g_autofree char *heading = row ? axis_heading(row) : NULL;

		if (row && !panel) {
			panel = add_panel(panels, "lines", label, "round", heading);
			add_values(panel, selection->comparison->run->baseline,
				   row->baseline_values);
		}
		if (row)
			add_values(panel, variant, row->values);
	}
}

static const struct row *any_row(const struct comparison *comparison, guint *from,
				 const char *metric)
{
	while (*from < comparison->rows->len) {
		const struct row *row = comparison->rows->pdata[(*from)++];

		if (matches(metric, row->metric))
			return row;
	}
	return NULL;
}

/* Both sides of a row. Where only changes may be shown, the baseline is 100. */
static void add_sides(json_t *panel, const struct comparison *comparison, const struct row *row,
		      double x, double divisor)
{
	if (row->variant == comparison->variants->pdata[0])
		add_point(panel, comparison->run->baseline, x,
			  (row->is_relative ? row->estimate.baseline : row->baseline_mean) /
				  divisor);
	add_point(panel, row->variant, x,
		  (row->is_relative ? row->estimate.value : row->mean) / divisor);
}

/* The panels of one plot, which are found again by what they show. */
struct named_panels {
	json_t *panels, *by_name;
};

static json_t *panel_named(struct named_panels named, const char *kind, const char *title,
			   const char *x, const char *y)
{
	g_autofree char *name = g_strconcat(title, "\n", y, NULL);

	if (!json_object_get(named.by_name, name))
		json_object_set_nocheck(named.by_name, name,
					add_panel(named.panels, kind, title, x, y));
	return json_object_get(named.by_name, name);
}

static char *title_without_depth(const CellKeys *keys)
{
	g_autoptr(CellKeys) rest = cell_keys_new();

	FOR_EACH(struct cell_key, key, keys)
		if (!matches("qd|iodepth\\w*|batch|gtod_reduce", key->name))
			cell_keys_add(rest, key->name, key->value);
	return cell_in_brief(rest);
}

/* Cells that differ only in their depth, and what goes with that, share a panel. */
static void describe_depths(json_t *panels, const struct comparison *comparison)
{
	g_autoptr(json_t) by_name = json_object();
	struct named_panels named = { panels, by_name };
	const struct row *row;

	for (guint at = 0; (row = any_row(comparison, &at, "iops|lat_mean_us"));) {
		const CellKeys *keys = comparison_keys(comparison, row->cell);
		const char *depth = cell_keys_value(keys, "qd") ?: cell_keys_value(keys, "iodepth");
		g_autofree char *title = title_without_depth(keys);
		g_autofree char *heading = axis_heading(row);

		if (matches("\\d+", depth))
			add_sides(panel_named(named, "lines", title, "depth", heading), comparison,
				  row, g_ascii_strtod(depth, NULL), 1);
	}
}

static void describe_cpus(json_t *panels, const struct comparison *comparison)
{
	g_autoptr(json_t) by_name = json_object();
	struct named_panels named = { panels, by_name };
	const struct row *row;

	for (guint at = 0; (row = any_row(comparison, &at, "cpu\\d+_us_per_s"));) {
		g_autofree char *title = cell_in_brief(comparison_keys(comparison, row->cell));

		add_sides(panel_named(named, "bars", title, "CPU", "busy [%]"), comparison, row,
			  g_ascii_strtod(row->metric + strlen("cpu"), NULL), 1e4);
	}
}

/* The share of the I/Os that took at least so long: on a log scale, that shows the tail. */
static void describe_latencies(json_t *panels, const struct comparison *comparison,
			       json_t *latencies)
{
	JSON_FOR_EACH_KEY(cell, latencies) {
		const CellKeys *keys = comparison_keys(comparison, cell);
		g_autofree char *title = keys ? cell_in_brief(keys) : g_strdup(cell);
		json_t *panel = add_panel(panels, "steps", title, "completion latency [us]",
					  "share of I/Os this slow or slower");

		JSON_FOR_EACH_KEY(variant, json_object_get(latencies, cell)) {
			const json_t *bins = json_object_get(json_object_get(latencies, cell),
							     variant);
			double total = 0, left;

			JSON_FOR_EACH(bin, bins)
				total += json_number_value(json_array_get(bin, 1));
			left = total;
			JSON_FOR_EACH(bin, bins) {
				add_point(panel, variant,
					  json_number_value(json_array_get(bin, 0)) / 1000,
					  left / total);
				left -= json_number_value(json_array_get(bin, 1));
			}
		}
	}
}

static void drop_what_is_empty(json_t *plots, const struct run *run)
{
	for (size_t i = json_array_size(plots); i--;) {
		json_t *plot = json_array_get(plots, i), *panels = json_object_get(plot, "panels");

		for (size_t j = json_array_size(panels); j--;)
			if (!json_object_size(json_object_get(json_array_get(panels, j), "series")))
				json_array_remove(panels, j);
		if (json_array_size(panels) > MOST_PANELS)
			json_object_set_new(plot, "title",
					    json_sprintf("%s (the first %d of %zu)",
							 json_get_text(plot, "title"), MOST_PANELS,
							 json_array_size(panels)));
		while (json_array_size(panels) > MOST_PANELS)
			json_array_remove(panels, MOST_PANELS);
		json_object_set_new(plot, "order", json_texts(strings_vector(run->variants)));
		if (!json_array_size(panels))
			json_array_remove(plots, i);
	}
}

json_t *plots_describe(const struct comparison *comparison, const struct report_options *options,
		       json_t *latencies)
{
	g_auto(Selection) selection = selection_make(comparison, options);
	g_autoptr(GString) title = g_string_new("Changes, with their 95% intervals");
	json_t *plots = json_array(), *rounds;

	if (comparison->cells->len > MOST_CELLS)
		g_string_append_printf(title, ", in the first %d of %u cells", MOST_CELLS,
				       comparison->cells->len);
	describe_changes(add_plot(plots, "changes", title->str), &selection);
	describe_depths(add_plot(plots, "depth", "Throughput and latency against depth"),
			comparison);
	if (!comparison->is_relative) {
		describe_latencies(add_plot(plots, "latency", "Latency distributions"), comparison,
				   latencies);
		describe_cpus(add_plot(plots, "cpus", "Load on each CPU"), comparison);
	}
	rounds = add_plot(plots, "rounds", "Each round's value");
	FOR_EACH(char, cell, comparison->cells)
		FOR_EACH(char, metric, selection.metrics)
			describe_rounds(rounds, &selection, cell, metric);
	drop_what_is_empty(plots, comparison->run);
	return plots;
}

static void describe_series(json_t *panels, const struct history_series *series)
{
	struct metric about = metric_describe(series->metric);
	g_autofree char *title = history_title(series);
	g_autofree char *heading = format_heading(&about,
						  streq(about.unit, "1/s") ? "" : about.unit);
	json_t *panel = add_panel(panels, "history", title, "runs, oldest first", heading);
	json_t *marks = json_array();
	int position = 0;

	FOR_EACH(struct history_point, point, series->points)
		add_point(panel, "mean of the run", ++position, point->value);
	for (guint i = 0; i < series->changes->len; i++)
		json_array_append_new(
			marks,
			json_real(g_array_index(series->changes, struct level_change, i).index +
				  0.5));
	json_object_set_new(panel, "marks", marks);
}

json_t *plots_describe_history(const History *history)
{
	json_t *plots = json_array();
	json_t *panels = add_plot(plots, "history", "History");

	for (guint i = 0; i < MIN(history->len, MOST_PANELS); i++)
		describe_series(panels, history->pdata[i]);
	json_object_set_new(json_array_get(plots, 0), "order", json_pack("[s]", ""));
	return plots;
}
