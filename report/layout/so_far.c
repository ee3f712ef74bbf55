// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/so_far.h"

#include "report/layout/cell_names.h"
#include "report/layout/figures.h"

#define MOST_LINES 8

static int compare_changes(const void *a, const void *b)
{
	const struct row *first = *(const struct row *const *)a,
			 *second = *(const struct row *const *)b;

	/* A count near 0 swings widely. */
	return first->threshold.absolute - second->threshold.absolute ?: largest_change_first(a, b);
}

char *figures_so_far(const struct comparison *comparison)
{
	g_autoptr(Rows) rows = g_ptr_array_new();
	g_autoptr(Strings) shown = strings_new();
	GString *text = g_string_new(NULL);

	FOR_EACH(struct row, row, comparison->rows)
		if (row->vote && row->estimate.method != METHOD_NONE && row_size(row) > 0)
			g_ptr_array_add(rows, row);
	g_ptr_array_sort(rows, compare_changes);
	FOR_EACH(struct row, row, rows) {
		g_autofree char *cell = cell_label_among(comparison, row->cell);
		g_autofree char *label = comparison->variants->len > 1 ?
						 g_strjoin(" ", row->variant, cell, NULL) :
						 g_strdup(cell);
		g_auto(Figures) figures = figures_of(row);

		if (shown->len == MOST_LINES || strings_have(shown, label))
			continue;
		strings_add(shown, "%s", label);
		g_string_append_printf(text, "  %16s  %-18s %s\n", figures.change,
				       row->about.heading, label);
	}
	return g_string_free(text, FALSE);
}
