// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/history.h"

#include "lib/process.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"

#include <math.h>

char *history_title(const struct history_series *series)
{
	const struct history_point *first = series->first;
	g_autofree char *cell = cell_in_brief(first->keys);
	GString *title = g_string_new(first->variant);

	for (const char *const *part = ARGV(first->experiment, first->machine, cell); *part; part++)
		if (**part && !streq(*part, "default"))
			list_append(title, ", ", *part);
	return g_string_free(title, FALSE);
}

static char *mark_change(const struct history_series *series, guint index)
{
	for (guint i = 0; i < series->changes->len; i++) {
		const struct level_change *change = &g_array_index(series->changes,
								   struct level_change, i);

		if (change->index == index)
			return g_strdup_printf("<- %+.1f%%", change->change_pct);
	}
	return g_strdup("");
}

static void add_table(Document *document, const struct history_series *series)
{
	struct metric about = metric_describe(series->metric);
	struct scale scale = scale_for(about.unit, fabs(series->first->value));
	g_autofree char *heading = format_heading(&about, scale.label);
	struct block *table = document_table(document);

	table->title = history_title(series);
	table_add_column(table, "run", ALIGN_RIGHT);
	table_add_column(table, "date", ALIGN_LEFT);
	table_add_column(table, heading, ALIGN_RIGHT);
	table_add_column(table, "", ALIGN_LEFT);
	table_add_column(table, "", ALIGN_LEFT);
	for (guint i = 0; i < series->points->len; i++) {
		const struct history_point *point = series->points->pdata[i];
		Strings *row = table_add_row(table);

		strings_add(row, "%" G_GINT64_FORMAT, point->run);
		strings_add(row, "%.10s", point->started ?: "");
		strings_take(row, format_figure(point->value / scale.divisor));
		strings_take(row, mark_change(series, i));
		strings_add(row, "%s", point->label ?: "");
	}
}

static void say_changes(Document *document, const struct history_series *series)
{
	document_gap(document);
	for (guint i = 0; i < series->changes->len; i++) {
		const struct level_change *change = &g_array_index(series->changes,
								   struct level_change, i);
		const struct history_point *point = series->points->pdata[change->index];

		document_say(document, "The level changed by %+.1f%% at run %" G_GINT64_FORMAT,
			     change->change_pct, point->run);
	}
	if (!series->changes->len)
		document_say(document, "No change of level is seen in %u run%s",
			     series->points->len, plural(series->points->len));
}

Document *history_document(const History *history)
{
	const struct history_series *first = history->pdata[0];
	Document *document = document_new();

	document_say(document, "%s over the runs", metric_describe(first->metric).heading);
	FOR_EACH(struct history_series, series, history) {
		add_table(document, series);
		say_changes(document, series);
	}
	return document;
}
