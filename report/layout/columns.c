// SPDX-License-Identifier: GPL-2.0-or-later
/* One table, with the variants as its columns. */
#include "report/layout/layouts.h"

#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "report/layout/sections.h"

#include <math.h>

static void add_rows(struct block *table, struct selection *selection, const char *cell,
		     const char *metric)
{
	const struct comparison *comparison = selection->comparison;
	g_autoptr(Rows) rows = g_ptr_array_new();
	const struct row *first = NULL;
	g_autofree char *heading = NULL;
	Strings *values, *changes;
	struct scale scale;
	double size = 0;

	FOR_EACH(char, variant, comparison->variants) {
		const struct row *row = selection_row(selection, variant, cell, metric);

		g_ptr_array_add(rows, (void *)row);
		first = first ?: row;
		size = row ? fmax(size, row_size(row)) : size;
	}
	if (!first)
		return;
	scale = scale_for(first->about.unit, size);
	heading = format_heading(&first->about, comparison->is_relative ? "" : scale.label);
	values = comparison->is_relative ? NULL : cell_keys_add_row(table, cell);
	changes = cell_keys_add_row(table, cell);
	strings_add(values ?: changes, "%s", heading);
	if (values) {
		strings_take(values, format_figure(first->baseline_mean / scale.divisor));
		strings_add(changes, "  change");
		strings_add(changes, "%s", "");
	}
	FOR_EACH(struct row, row, rows) {
		g_autofree char *change = row ? format_change(row, scale) : NULL;
		g_autofree char *mark = row ? selection_mark(selection, row) : NULL;

		if (values)
			strings_take(values, format_figure(row ? row->mean / scale.divisor : NAN));
		strings_add(changes, "%s%s", change ?: "n/a", mark ?: "");
	}
}

void layout_columns(Document *document, struct selection *selection)
{
	const struct comparison *comparison = selection->comparison;
	struct block *table = document_table(document);

	cell_keys_add_columns(table, comparison, comparison->cells);
	table_add_column(table, "metric", ALIGN_LEFT);
	if (!comparison->is_relative)
		table_add_column(table, "baseline", ALIGN_RIGHT);
	FOR_EACH(char, variant, comparison->variants) {
		g_autofree char *heading = variant_heading(comparison, variant);

		table_add_column(table, heading, ALIGN_RIGHT);
	}
	FOR_EACH(char, cell, comparison->cells)
		FOR_EACH(char, metric, selection->metrics)
			add_rows(table, selection, cell, metric);
	document_gap(document);
	FOR_EACH(char, variant, comparison->variants) {
		g_autofree char *heading = variant_heading(comparison, variant);
		g_autofree char *lead = comparison->variants->len > 1 ?
						g_strdup_printf(" with %s", heading) :
						NULL;

		say_what_got_worse(document, selection, variant, lead ?: "");
	}
}
