// SPDX-License-Identifier: GPL-2.0-or-later
/* For a cover letter: the rows that matter, all that got worse, and a count of the rest. */
#include "report/layout/layouts.h"

#include "lib/process.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "report/layout/sections.h"

#include <math.h>

#define MOST_GAINS 6
/* Where nothing changed, these show what was measured. */
#define LEAST_ROWS 2

static bool has_metric(const Rows *rows, const char *metric)
{
	FOR_EACH(struct row, row, rows)
		if (streq(row->metric, metric))
			return true;
	return false;
}

/* Whatever the metrics that are shown, throughput and latency can get worse. */
static Rows *watched_rows(const struct selection *selection, const char *variant)
{
	g_autoptr(Strings) metrics = selection_watched_metrics(selection);
	Rows *rows = g_ptr_array_new();

	FOR_EACH(char, metric, metrics) {
		FOR_EACH(char, cell, selection->comparison->cells) {
			const struct row *row = selection_row(selection, variant, cell, metric);

			if (row && row->measured && !row->is_untimed &&
			    (strings_have(selection->metrics, metric) || row_is_loss(row)))
				g_ptr_array_add(rows, (void *)row);
		}
	}
	return rows;
}

/* Each metric's largest gain comes before the second largest of any. */
static Rows *choose_rows(const Rows *all)
{
	g_autoptr(Rows) gains = g_ptr_array_new();
	Rows *chosen = g_ptr_array_new();

	FOR_EACH(struct row, row, all)
		if (row->verdict == VERDICT_BETTER)
			g_ptr_array_add(gains, row);
	g_ptr_array_sort(gains, largest_change_first);
	FOR_EACH(struct row, row, gains)
		if (chosen->len < MOST_GAINS && !has_metric(chosen, row->metric))
			g_ptr_array_add(chosen, row);
	FOR_EACH(struct row, row, gains)
		if (chosen->len < MOST_GAINS && !g_ptr_array_find(chosen, row, NULL))
			g_ptr_array_add(chosen, row);
	FOR_EACH(struct row, row, all)
		if (row_is_loss(row))
			g_ptr_array_add(chosen, row);
	FOR_EACH(struct row, row, all)
		if (chosen->len < LEAST_ROWS && !g_ptr_array_find(chosen, row, NULL))
			g_ptr_array_add(chosen, row);
	return chosen;
}

static struct scale scale_of_metric(const Rows *chosen, const struct row *first)
{
	double size = INFINITY;

	FOR_EACH(struct row, row, chosen)
		if (streq(row->metric, first->metric))
			size = fmin(size, row_size(row));
	return scale_for(first->about.unit, size);
}

static void add_row(struct block *table, struct selection *selection, const struct row *row,
		    struct scale scale, const char *name)
{
	g_autofree char *mark = selection_mark(selection, row);
	const char *verdict = row->verdict == VERDICT_NEUTRAL ? NULL : verdict_name(row->verdict);
	Strings *texts = table_add_row(table);

	strings_add(texts, "%s%s", name, mark);
	if (!row->is_relative) {
		strings_take(texts, format_side(row->estimate.baseline / scale.divisor,
						row->baseline_is_bound));
		strings_take(texts,
			     format_side(row->estimate.value / scale.divisor, row->value_is_bound));
	}
	strings_take(texts, format_change(row, scale));
	table_add_toned(table, verdict ?: "", row_is_loss(row) ? TONE_BAD : TONE_PLAIN);
}

/* A metric is a row of its own above its cells, since a column for it would not fit. */
static void add_table(Document *document, struct selection *selection, const Rows *all,
		      const Rows *chosen)
{
	const struct comparison *comparison = selection->comparison;
	struct block *table = document_table(document);
	g_autofree char *heading = NULL;
	const char *metric = NULL;
	struct scale scale = { 1 };

	table->keeps_keys = true;
	table_add_column(table, "", ALIGN_LEFT);
	if (!comparison->is_relative) {
		table_add_column(table, "before", ALIGN_RIGHT);
		table_add_column(table, "after", ALIGN_RIGHT);
	}
	table_add_column(table, "change", ALIGN_RIGHT);
	table_add_column(table, "", ALIGN_LEFT);
	FOR_EACH(struct row, row, all) {
		g_autofree char *label = NULL;

		if (!g_ptr_array_find((Rows *)chosen, row, NULL))
			continue;
		if (!streq(metric, row->metric)) {
			metric = row->metric;
			scale = scale_of_metric(chosen, row);
			g_free(heading);
			heading = format_heading(&row->about, row->is_relative ? "" : scale.label);
			if (comparison->cells->len > 1)
				strings_add(table_add_row(table), "%s at", heading);
		}
		label = cell_label_among(comparison, row->cell);
		add_row(table, selection, row, scale, comparison->cells->len > 1 ? label : heading);
	}
}

static void count_rest(Document *document, const Rows *all, const Rows *chosen)
{
	static const char *const words[] = {
		[VERDICT_NONE] = "untested",
		[VERDICT_BETTER] = "better",
		[VERDICT_SAME] = "the same",
		[VERDICT_UNCLEAR] = "unclear",
		[VERDICT_NEUTRAL] = "neither better nor worse",
		[VERDICT_MISSING] = "missing",
	};
	g_autoptr(GString) text = g_string_new(NULL);
	int counts[G_N_ELEMENTS(words)] = { 0 };

	FOR_EACH(struct row, row, all)
		counts[row->verdict] += !g_ptr_array_find((Rows *)chosen, row, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		g_autofree char *part = g_strdup_printf("%d %s", counts[i], words[i] ?: "");

		if (counts[i])
			list_append(text, ", ", part);
	}
	if (text->len)
		document_say(document, "Figures that are not shown: %s", text->str);
}

void layout_brief(Document *document, struct selection *selection)
{
	const struct comparison *comparison = selection->comparison;

	FOR_EACH(char, variant, comparison->variants) {
		g_autoptr(Rows) all = watched_rows(selection, variant);
		g_autoptr(Rows) chosen = choose_rows(all);

		if (comparison->variants->len > 1) {
			document_gap(document);
			document_say(document, "With %s:", variant);
		}
		add_table(document, selection, all, chosen);
		document_gap(document);
		count_rest(document, all, chosen);
		say_doubts(document, selection, variant);
	}
}
