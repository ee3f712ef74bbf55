// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for people: baseline and variant side by side. */
#include "report/report.h"

#include "lib/process.h"
#include "report/cell_keys.h"
#include "report/figures.h"
#include "report/gate.h"
#include "report/sections.h"

#include <math.h>

#define USUAL_METRICS \
	ARGV("insns_per_io", "iops", "lat_mean_us", "clat_p9999_us", "fio_ctx_per_io", \
	     "load_loops_per_s")
#define MOST_PROBLEMS_LISTED 6

static GPtrArray *choose_metrics(const struct comparison *comparison,
				 const struct report_options *options)
{
	const json_t *own = json_object_get(comparison->run->setup, "metrics");
	GPtrArray *metrics = strings_new();

	if (options->metrics) {
		strings_add_all(metrics, options->metrics);
		return metrics;
	}
	JSON_FOR_EACH(name, own)
		strings_add(metrics, "%s", json_string_value(name) ?: "");
	for (const char *const *name = USUAL_METRICS; !own && *name; name++)
		if (strings_have(comparison->metrics, *name))
			strings_add(metrics, "%s", *name);
	/* Samples that were imported are few, and all are meant to be seen, unless they are a run
	 * of ours. */
	FOR_EACH(char, name, comparison->metrics)
		if (!own &&
		    (!strings_have(comparison->metrics, "ios") || g_str_has_prefix(name, "user.")))
			strings_add_once(metrics, name);
	JSON_FOR_EACH(name, json_object_get(comparison->run->setup, "extra_metrics"))
		strings_add_once(metrics, json_string_value(name) ?: "");
	FOR_EACH(struct row, row, comparison->rows)
		if (options->gate && row->vote)
			strings_add_once(metrics, row->metric);
	return metrics;
}

/* The rows of one variant, by cell and then in the order of @metrics. */
static GPtrArray *rows_to_show(const struct comparison *comparison, const char *variant,
			       const GPtrArray *metrics)
{
	const GPtrArray *all = comparison->rows;
	GPtrArray *rows = g_ptr_array_new();

	for (guint first = 0, end = 0; first < all->len; first = end) {
		struct row *const *row = (struct row *const *)all->pdata;

		while (end < all->len && row[end]->cell == row[first]->cell &&
		       row[end]->variant == row[first]->variant)
			end++;
		FOR_EACH(char, metric, metrics)
			for (guint i = first; i < end; i++)
				if (streq(row[i]->variant, variant) &&
				    streq(row[i]->metric, metric))
					g_ptr_array_add(rows, row[i]);
	}
	return rows;
}

/* Returns the mark for a note: "*", then "*2" and so on. */
static char *add_note(GPtrArray *notes, const char *text)
{
	guint index = 0;

	strings_add_once(notes, text);
	g_ptr_array_find_with_equal_func(notes, text, g_str_equal, &index);
	return index ? g_strdup_printf("*%u", index + 1) : g_strdup("*");
}

static void add_row(struct block *table, const struct row *row, GPtrArray *notes, bool gate)
{
	g_auto(Figures) figures = figures_of(row);
	GPtrArray *texts = cell_keys_add_row(table, row->cell);
	g_autofree char *partly = row->missing && row->estimate.method != METHOD_NONE ?
					  g_strconcat("some samples are missing: ", row->missing,
						      NULL) :
					  NULL;
	const char *note = partly ?: row->missing ?: row->caveat;
	g_autofree char *mark = note ? add_note(notes, note) : NULL;
	const char *vote = !gate || row->vote == VOTE_NONE ? "" :
			   row->vote == VOTE_FAIL	   ? "FAIL" :
			   row->vote == VOTE_PASS	   ? "pass" :
							     "open";

	strings_add(texts, "%s%s", figures.heading, mark ?: "");
	strings_add_all(texts, ARGV(figures.baseline, figures.value, figures.change,
				    row->verdict == VERDICT_NEUTRAL ? "" :
				    verdict_name(row->verdict)	    ?:
								      "",
				    vote));
}

static void add_figures(GPtrArray *document, const struct comparison *comparison,
			const GPtrArray *rows, const char *variant, GPtrArray *notes, bool gate)
{
	g_autofree char *heading = variant_heading(comparison, variant);
	struct block *table = document_table(document);

	cell_keys_add_columns(table, comparison->cells);
	table_add_column(table, "metric", ALIGN_LEFT);
	table_add_column(table, "baseline", ALIGN_RIGHT);
	table_add_column(table, heading, ALIGN_RIGHT);
	table_add_column(table, "change", ALIGN_RIGHT);
	table_add_column(table, "", ALIGN_LEFT);
	table_add_column(table, gate ? "gate" : "", ALIGN_LEFT);
	FOR_EACH(struct row, row, rows)
		add_row(table, row, notes, gate);
}

static void add_noise(GPtrArray *document, const struct comparison *comparison,
		      const GPtrArray *rows)
{
	struct block *table;

	document_gap(document);
	document_say(document,
		     "Both sides are the same kernel. Noise is how far one boot strays; the "
		     "smallest detectable change would show in 4 of 5 runs of this size");
	table = document_table(document);
	cell_keys_add_columns(table, comparison->cells);
	table_add_column(table, "metric", ALIGN_LEFT);
	table_add_column(table, "noise", ALIGN_RIGHT);
	table_add_column(table, "detectable", ALIGN_RIGHT);
	FOR_EACH(struct row, row, rows) {
		g_autofree char *noise = format_percent(estimate_noise_pct(&row->estimate));
		g_autofree char *detectable =
			format_percent(estimate_detectable_pct(&row->estimate));

		strings_add_all(cell_keys_add_row(table, row->cell),
				ARGV(row->about.heading, noise, detectable));
	}
}

static void add_notes(GPtrArray *document, GPtrArray *notes)
{
	if (notes->len)
		document_gap(document);
	FOR_EACH(char, note, notes) {
		g_autofree char *mark = add_note(notes, note);

		document_say(document, "%s %s", mark, note);
	}
}

static void add_problems(GPtrArray *document, const struct run *run)
{
	int count = 0;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		if (!measurement->invalid || ++count > MOST_PROBLEMS_LISTED)
			continue;
		if (count == 1)
			document_gap(document);
		document_say(document, "Invalid: %s, round %d, %s: %.*s", measurement->variant,
			     measurement->round, measurement->cell,
			     (int)strcspn(measurement->invalid, "\n"), measurement->invalid);
	}
	if (count > MOST_PROBLEMS_LISTED)
		document_say(document,
			     "%d more measurements are invalid; \"patchbench show\" lists them",
			     count - MOST_PROBLEMS_LISTED);
}

GPtrArray *report_document(const struct comparison *comparison,
			   const struct report_options *options)
{
	g_autoptr(GPtrArray) metrics = choose_metrics(comparison, options);
	g_autoptr(GPtrArray) notes = strings_new();
	GPtrArray *document = document_new();

	section_setup(document, comparison);
	if (!comparison->variants->len)
		document_say(document, "There is no variant to compare with the baseline");
	FOR_EACH(char, variant, comparison->variants) {
		g_autoptr(GPtrArray) rows = rows_to_show(comparison, variant, metrics);

		if (!rows->len)
			continue;
		add_figures(document, comparison, rows, variant, notes, options->gate);
		if (json_get_bool(comparison->run->setup, "measures_noise"))
			add_noise(document, comparison, rows);
	}
	add_notes(document, notes);
	add_problems(document, comparison->run);
	section_observed(document, comparison);
	if (options->gate) {
		g_autofree char *summary = gate_summary(comparison);

		document_gap(document);
		document_say(document, "%s", summary);
	}
	return document;
}

char *report_render(const struct comparison *comparison, const struct report_options *options)
{
	g_autoptr(GPtrArray) document = NULL;

	if (streq(options->format, "json"))
		return report_json(comparison, options->metrics);
	if (streq(options->format, "csv"))
		return report_csv(comparison, options->metrics);
	document = report_document(comparison, options);
	return streq(options->format, "markdown") ? render_markdown(document) :
						    render_mail(document);
}
