// SPDX-License-Identifier: GPL-2.0-or-later
/* Baseline and variant side by side, with a verdict on each row. */
#include "report/layout/layouts.h"

#include "lib/process.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "report/layout/sections.h"

static const enum tone verdict_tones[] = {
	[VERDICT_BETTER] = TONE_GOOD,
	[VERDICT_WORSE] = TONE_BAD,
	[VERDICT_UNCLEAR] = TONE_DOUBTFUL,
	[VERDICT_MISSING] = TONE_DOUBTFUL,
};

static void add_vote(struct block *table, enum vote vote)
{
	if (vote == VOTE_NONE)
		table_add_toned(table, "", TONE_PLAIN);
	else if (vote == VOTE_FAIL)
		table_add_toned(table, "FAIL", TONE_BAD);
	else if (vote == VOTE_PASS)
		table_add_toned(table, "pass", TONE_GOOD);
	else
		table_add_toned(table, "open", TONE_PLAIN);
}

static void add_row(struct block *table, struct selection *selection, const struct row *row)
{
	g_auto(Figures) figures = figures_of(row);
	Strings *texts = cell_keys_add_row(table, row->cell);
	g_autofree char *mark = selection_mark(selection, row);
	const char *verdict = row->verdict == VERDICT_NEUTRAL ? NULL : verdict_name(row->verdict);

	strings_add(texts, "%s%s", figures.heading, mark);
	if (!row->is_relative)
		strings_add_all(texts, ARGV(figures.baseline, figures.value));
	strings_add(texts, "%s", figures.change);
	table_add_toned(table, verdict ?: "", verdict_tones[row->verdict]);
	add_vote(table, selection->gate ? row->vote : VOTE_NONE);
}

/* Without @cells, it has no columns for their keys. */
static void add_figures(Document *document, struct selection *selection, const Strings *cells,
			const Rows *rows, const char *variant)
{
	const struct comparison *comparison = selection->comparison;
	g_autofree char *heading = variant_heading(comparison, variant);
	struct block *table = document_table(document);

	if (cells)
		cell_keys_add_columns(table, comparison, cells);
	table_add_column(table, "metric", ALIGN_LEFT);
	if (!comparison->is_relative) {
		table_add_column(table, "baseline", ALIGN_RIGHT);
		table_add_column(table, heading, ALIGN_RIGHT);
	}
	table_add_column(table,
			 comparison->is_relative && comparison->variants->len > 1 ? heading :
										    "change",
			 ALIGN_RIGHT);
	table_add_column(table, "", ALIGN_LEFT);
	table_add_column(table, selection->gate ? "gate" : "", ALIGN_LEFT);
	FOR_EACH(struct row, row, rows)
		add_row(table, selection, row);
}

static void add_noise(Document *document, const struct comparison *comparison, const Rows *rows)
{
	struct block *table;

	document_gap(document);
	document_say(document,
		     "Both sides are the same kernel. Noise is how far one boot strays; "
		     "the smallest detectable change would show in 4 of 5 runs of this size");
	table = document_table(document);
	cell_keys_add_columns(table, comparison, comparison->cells);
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

static Rows *rows_of(const struct selection *selection, const char *variant, const Strings *cells)
{
	Rows *rows = g_ptr_array_new();

	FOR_EACH(char, cell, cells) {
		FOR_EACH(char, metric, selection->metrics) {
			const struct row *row = selection_row(selection, variant, cell, metric);

			if (row)
				g_ptr_array_add(rows, (void *)row);
		}
	}
	return rows;
}

void layout_side(Document *document, struct selection *selection)
{
	const struct comparison *comparison = selection->comparison;
	g_autoptr(StringLists) matrices = cells_by_matrix(comparison);

	FOR_EACH(char, variant, comparison->variants) {
		g_autoptr(Rows) all = rows_of(selection, variant, comparison->cells);

		FOR_EACH(Strings, cells, matrices) {
			g_autoptr(Rows) rows = rows_of(selection, variant, cells);

			if (rows->len)
				add_figures(document, selection, cells, rows, variant);
		}
		if (all->len && comparison->run->setup->measures_noise)
			add_noise(document, comparison, all);
	}
}

void layout_cell(Document *document, struct selection *selection, const char *cell)
{
	g_autoptr(Strings) cells = strings_of(ARGV(cell));

	FOR_EACH(char, variant, selection->comparison->variants) {
		g_autoptr(Rows) rows = rows_of(selection, variant, cells);

		if (rows->len)
			add_figures(document, selection, NULL, rows, variant);
	}
}
