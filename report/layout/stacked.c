// SPDX-License-Identifier: GPL-2.0-or-later
/* A table for each variant, with a row for each cell and a column for each metric; then the
 * changes. */
#include "report/layout/layouts.h"

#include "report/layout/cell_names.h"
#include "report/layout/figures.h"

#include <math.h>

enum content { BASELINE_VALUES, VARIANT_VALUES, CHANGES };

/* A column has one unit in all the tables. */
struct metric_column {
	const char *metric;
	struct metric about;
	struct scale scale;
};

struct stack {
	struct selection *selection;
	GArray *columns;
	bool by_pattern;
};

static GArray *choose_columns(const struct selection *selection)
{
	GArray *columns = g_array_new(FALSE, FALSE, sizeof(struct metric_column));

	FOR_EACH(char, metric, selection->metrics) {
		struct metric_column column = { metric, metric_describe(metric) };
		double smallest = NAN;
		bool is_shown = false;

		FOR_EACH(char, variant, selection->comparison->variants) {
			FOR_EACH(char, cell, selection->comparison->cells) {
				const struct row *row = selection_row(selection, variant, cell,
								      metric);

				is_shown |= row != NULL;
				smallest = row ? fmin(smallest, row_size(row)) : smallest;
			}
		}
		column.scale = scale_for(column.about.unit, smallest);
		if (is_shown)
			g_array_append_val(columns, column);
	}
	return columns;
}

static char *format_entry(struct stack *stack, const struct row *row, struct scale scale,
			  enum content content)
{
	g_autofree char *change = NULL;
	g_autofree char *mark = NULL;

	if (!row)
		return g_strdup("");
	if (content == BASELINE_VALUES)
		return format_figure(row->baseline_mean / scale.divisor);
	if (content == VARIANT_VALUES)
		return format_figure(row->mean / scale.divisor);
	change = format_change(row, scale);
	mark = selection_mark(stack->selection, row);
	return g_strconcat(change, mark, NULL);
}

static void add_table(Document *document, struct stack *stack, const char *title,
		      const char *variant, enum content content)
{
	const struct comparison *comparison = stack->selection->comparison;
	const struct metric_column *columns = (const struct metric_column *)stack->columns->data;
	struct block *table = document_table(document);

	table->title = g_strdup(title);
	if (stack->by_pattern)
		table_add_column(table, "pattern", ALIGN_LEFT);
	else
		cell_keys_add_columns(table, comparison, comparison->cells);
	table->key_count = table->columns->len;
	table->keeps_keys = true;
	table_add_column(table, "", ALIGN_LEFT);
	for (guint i = 0; i < stack->columns->len; i++) {
		g_autofree char *heading = format_heading(
			&columns[i].about, content == CHANGES ? "" : columns[i].scale.label);

		table_add_column(table, heading, ALIGN_RIGHT);
	}
	FOR_EACH(char, cell, comparison->cells) {
		Strings *texts = stack->by_pattern ? table_add_row(table) :
						     cell_keys_add_row(table, cell);

		if (stack->by_pattern)
			strings_take(texts, cell_pattern(comparison, cell));
		strings_add(texts, "%s", "");
		for (guint i = 0; i < stack->columns->len; i++) {
			const struct row *row = selection_row(stack->selection, variant, cell,
							      columns[i].metric);

			strings_take(texts, format_entry(stack, row, columns[i].scale, content));
		}
	}
}

static void add_stack(Document *document, struct selection *selection, bool by_pattern)
{
	const struct comparison *comparison = selection->comparison;
	g_autoptr(GArray) columns = choose_columns(selection);
	struct stack stack = { selection, columns, by_pattern };

	if (!columns->len)
		return;
	if (!comparison->is_relative)
		add_table(document, &stack, comparison->run->baseline,
			  comparison->variants->pdata[0], BASELINE_VALUES);
	FOR_EACH(char, variant, comparison->variants) {
		g_autofree char *title = g_strdup_printf("Change with %s", variant);

		if (!comparison->is_relative)
			add_table(document, &stack, variant, variant, VARIANT_VALUES);
		add_table(document, &stack, title, variant, CHANGES);
		document_gap(document);
		say_what_got_worse(document, selection, variant, "");
	}
}

void layout_stacked(Document *document, struct selection *selection)
{
	add_stack(document, selection, false);
}

void layout_pattern(Document *document, struct selection *selection)
{
	add_stack(document, selection, true);
	document_gap(document);
	document_say(document, "A pattern is block size, direction, q for depth, j for jobs and, "
			       "if there are several, s for subsystems");
}
