// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/letter.h"

#include "lib/process.h"
#include "report/analysis/lines.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "report/layout/sections.h"

#include <math.h>

/* Where little changed, so many rows show what was measured. */
#define USUAL_ROWS 3

struct choice {
	Rows *rows;
	guint room;
};

static void take(struct choice *choice, const struct row *row)
{
	if (row && choice->rows->len < choice->room && !g_ptr_array_find(choice->rows, row, NULL))
		g_ptr_array_add(choice->rows, (void *)row);
}

static bool has_metric(const Rows *rows, const char *metric)
{
	FOR_EACH(struct row, row, rows)
		if (streq(row->metric, metric))
			return true;
	return false;
}

static const struct row *instructions_beside(const struct findings *findings,
					     const struct row *other)
{
	FOR_EACH(struct row, row, findings->all)
		if (other && row->cell == other->cell && is_of_instructions(row))
			return row;
	return NULL;
}

/* Gains and losses take turns. */
static void take_changes(struct choice *choice, const struct findings *findings,
			 bool is_of_instructions_only)
{
	for (guint i = 0; i < MAX(findings->gains->len, findings->losses->len); i++) {
		const Rows *lists[] = { findings->losses, findings->gains };

		for (size_t side = 0; side < G_N_ELEMENTS(lists); side++)
			if (i < lists[side]->len &&
			    (!is_of_instructions_only || is_of_instructions(lists[side]->pdata[i])))
				take(choice, lists[side]->pdata[i]);
	}
}

static Rows *choose_rows(const struct findings *findings, const Strings *with_lines, guint room)
{
	const struct row *gain = leading_row(findings->gains),
			 *loss = leading_row(findings->losses);
	struct choice choice = { g_ptr_array_new(), room };

	take(&choice, gain);
	take(&choice, loss);
	take(&choice, findings->losses->len ? findings->losses->pdata[0] : NULL);
	take(&choice, instructions_beside(findings, gain ?: loss));
	choice.room = (2 * room + 2) / 3;
	take_changes(&choice, findings, true);
	choice.room = room;
	FOR_EACH(struct row, row, findings->gains)
		if (!has_metric(choice.rows, row->metric))
			take(&choice, row);
	take_changes(&choice, findings, false);
	choice.room = MIN(room, USUAL_ROWS);
	FOR_EACH(struct row, row, findings->all)
		if (is_of_instructions(row) && strings_have(with_lines, row->cell))
			take(&choice, row);
	if (choice.rows->len >= LEAST_LETTER_ROWS && with_lines->len)
		return choice.rows;
	FOR_EACH(struct row, row, findings->all)
		take(&choice, row);
	return choice.rows;
}

/* Those of each metric together, in the order in which the metrics come. */
static Rows *rows_of_all(const struct selection *selection, const Strings *variants, int most_rows)
{
	g_autoptr(Strings) metrics = strings_new();
	g_autoptr(Strings) with_lines = cells_with_lines(selection->comparison->run);
	g_autoptr(Rows) chosen = g_ptr_array_new();
	Rows *sorted = g_ptr_array_new();

	FOR_EACH(char, variant, variants) {
		g_auto(RowFindings) findings = findings_of(selection, variant);
		g_autoptr(Rows) own = choose_rows(&findings, with_lines,
						  MAX(most_rows / variants->len, 1));

		FOR_EACH(struct row, row, findings.all) {
			strings_add_once(metrics, row->metric);
			if (g_ptr_array_find(own, row, NULL))
				g_ptr_array_add(chosen, row);
		}
	}
	FOR_EACH(char, metric, metrics)
		FOR_EACH(struct row, row, chosen)
			if (streq(row->metric, metric))
				g_ptr_array_add(sorted, row);
	return sorted;
}

static struct scale scale_of_metric(const Rows *chosen, const struct row *first)
{
	double size = INFINITY;

	FOR_EACH(struct row, row, chosen)
		if (streq(row->metric, first->metric))
			size = fmin(size, row_size(row));
	return scale_for(first->about.unit, size);
}

static char *heading_of(const struct comparison *comparison, const struct row *row,
			struct scale scale)
{
	g_autofree char *plain = format_heading(&row->about, row->is_relative ? "" : scale.label);
	bool is_counted_time = run_is_counted(comparison->run) && streq(row->about.unit, "us");
	GString *heading = g_string_new(is_counted_time ? "counted " : "");

	g_string_append(heading, plain);
	g_string_replace(heading, "insns", "instructions", 1);
	g_string_replace(heading, "/IO", "/op", 1);
	return g_string_free(heading, FALSE);
}

static void add_row(struct block *table, struct selection *selection, const struct row *row,
		    struct scale scale, const char *name)
{
	g_autofree char *mark = selection_mark(selection, row);
	Strings *texts = table_add_row(table);

	strings_add(texts, "%s%s", name, mark);
	if (!row->is_relative) {
		strings_take(texts, format_side(row->estimate.baseline / scale.divisor,
						row->baseline_is_bound));
		strings_take(texts,
			     format_side(row->estimate.value / scale.divisor, row->value_is_bound));
	}
	strings_take(texts, format_change(row, scale));
}

/* Empty where the heading is enough. */
static char *label_of(const struct comparison *comparison, const struct row *row,
		      bool names_variant)
{
	g_autofree char *variant = variant_heading(comparison, row->variant);
	g_autofree char *cell = comparison->cells->len > 1 ? cell_in_words(comparison, row->cell) :
							     g_strdup("");

	return names_variant ? g_strconcat(variant, *cell ? ", " : "", cell, NULL) :
			       g_steal_pointer(&cell);
}

/* A metric is a row of its own above its cells, since a column for it would not fit. */
void letter_table(Document *document, struct selection *selection, const Strings *variants,
		  int most_rows)
{
	const struct comparison *comparison = selection->comparison;
	g_autoptr(Rows) rows = rows_of_all(selection, variants, most_rows);
	const struct row *earlier = NULL;
	struct block *table = NULL;

	FOR_EACH(struct row, row, rows) {
		struct scale scale = scale_of_metric(rows, row);
		g_autofree char *heading = heading_of(comparison, row, scale);
		g_autofree char *label = label_of(comparison, row, variants->len > 1);
		g_autofree char *indented = g_strconcat(" ", label, NULL);

		if (!table) {
			table = document_table(document);
			table->stays_whole = true;
			table_add_column(table, *label ? heading : "", ALIGN_LEFT);
			for (const char *const *side = ARGV("before", "after");
			     *side && !comparison->is_relative; side++)
				table_add_column(table, *side, ALIGN_RIGHT);
			table_add_column(table, "change", ALIGN_RIGHT);
		} else if (*label && !streq(earlier->metric, row->metric)) {
			strings_add(table_add_row(table), "%s", heading);
		}
		add_row(table, selection, row, scale, *label ? indented : heading);
		earlier = row;
	}
}
