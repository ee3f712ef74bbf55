// SPDX-License-Identifier: GPL-2.0-or-later
/* A run that repeats a packed one: the two sets of figures, and what differed in the set-up. */
#include "report/layout/layouts.h"

#include "lib/process.h"
#include "report/analysis/across.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"

#include <math.h>

/* How far the figures of one side moved from the packed run to this one. */
static char *format_drift(double packed, double now)
{
	double drift = 100 * (now - packed) / fabs(packed);

	if (packed == now)
		return g_strdup("0");
	return isfinite(drift) ? g_strdup_printf("%+.2f%%", drift) : g_strdup("n/a");
}

static void add_row(struct block *table, const struct row *packed, const struct row *row)
{
	g_auto(Figures) before = figures_of(packed);
	g_auto(Figures) now = figures_of(row);
	Strings *texts = cell_keys_add_row(table, row->cell);

	strings_add_all(texts, ARGV(row->about.heading, before.change, now.change));
	if (!row->is_relative)
		strings_take(texts, format_drift(packed->estimate.value, row->estimate.value));
}

static void add_table(Document *document, const struct selection *selection,
		      const struct selection *packed, const char *variant)
{
	const struct comparison *comparison = selection->comparison;
	struct block *table = document_table(document);

	table->title = g_strdup_printf("The change with %s, beside the packed one", variant);
	cell_keys_add_columns(table, comparison, comparison->cells);
	table_add_column(table, "metric", ALIGN_LEFT);
	table_add_column(table, "packed", ALIGN_RIGHT);
	table_add_column(table, "now", ALIGN_RIGHT);
	if (!comparison->is_relative)
		table_add_column(table, "drift", ALIGN_RIGHT);
	FOR_EACH(char, cell, comparison->cells) {
		FOR_EACH(char, metric, selection->metrics) {
			const struct row *row = selection_row(selection, variant, cell, metric);
			const struct row *earlier = selection_row(packed, variant, cell, metric);

			if (row && earlier)
				add_row(table, earlier, row);
		}
	}
	if (table->rows->len)
		return;
	g_ptr_array_remove(document, table);
	document_say(document, "The pack has no figure of %s that this run shows", variant);
}

void layout_repeated(Document *document, const struct selection *selection,
		     const struct report_options *options)
{
	const struct comparison *comparison = selection->comparison;
	g_autoptr(Comparison) packed = comparison_make(options->packed, NULL);
	g_auto(Selection) earlier = selection_make(packed, options);
	g_autoptr(Strings) differences = setups_differences(options->packed->setup,
							    comparison->run->setup);

	FOR_EACH(char, variant, comparison->variants)
		add_table(document, selection, &earlier, variant);
	document_gap(document);
	if (!comparison->is_relative)
		document_say(document, "Drift is how far the variant's own figure, not its change, "
				       "lies from the packed one");
	if (!differences->len)
		document_say(document, "The set-up is that of the packed run");
	FOR_EACH(char, difference, differences)
		document_say(document, "The packed run and this one differ in %s", difference);
}
