// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/coverage.h"

#include "report/analysis/lines.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "lib/process.h"

#define MOST_STRETCHES 8
#define MOST_LINES_OF_CELL 3
#define MOST_CELLS_NAMED 3
#define TAB_WIDTH 8

static bool continues(const struct line_coverage *earlier, const struct line_coverage *later)
{
	return streq(earlier->line->file, later->line->file) &&
	       earlier->line->is_removed == later->line->is_removed &&
	       streq(earlier->state, later->state) &&
	       streq(earlier->line->remedy, later->line->remedy);
}

static void say_stretch(Document *document, const struct line_coverage *first,
			const struct line_coverage *last)
{
	g_autofree char *end = first == last ? g_strdup("") :
					       g_strdup_printf("-%d", last->line->line);

	document_say(document, "%s: %s:%d%s%s; %s",
		     streq(first->state, LINE_NOT_BUILT) ? "Not built" : "Not run",
		     first->line->file, first->line->line, end,
		     first->line->is_removed ? " of the baseline" : "", first->line->remedy ?: "");
}

static void say_unseen_of(Document *document, const struct run *run, const char *variant)
{
	g_autoptr(LineCoverages) all = lines_of(run, variant, NULL);
	g_autoptr(LineCoverages) unseen = g_ptr_array_new();
	int stretches = 0;

	FOR_EACH(struct line_coverage, coverage, all)
		if (line_is_unseen(coverage))
			g_ptr_array_add(unseen, coverage);
	for (guint first = 0, last = 0; first < unseen->len; first = ++last) {
		while (last + 1 < unseen->len &&
		       continues(unseen->pdata[first], unseen->pdata[last + 1]))
			last++;
		if (++stretches <= MOST_STRETCHES)
			say_stretch(document, unseen->pdata[first], unseen->pdata[last]);
	}
	if (stretches > MOST_STRETCHES)
		document_say(document,
			     "\"patchbench coverage\" shows the other lines that did not run");
}

void say_unseen_lines(Document *document, const struct comparison *comparison)
{
	FOR_EACH(char, variant, comparison->variants)
		if (lines_were_watched(comparison->run, variant))
			say_unseen_of(document, comparison->run, variant);
}

/* Added lines come first, and then those that ran most. */
static int compare_blame(const void *a, const void *b)
{
	const struct line_coverage *first = *(struct line_coverage *const *)a,
				   *second = *(struct line_coverage *const *)b;

	return first->line->is_removed - second->line->is_removed ?:
		       (first->runs < second->runs) - (first->runs > second->runs);
}

void say_lines_in_cell(Document *document, const struct comparison *comparison, const char *variant,
		       const char *cell)
{
	g_autoptr(LineCoverages) all = lines_of(comparison->run, variant, cell);
	g_autoptr(LineCoverages) ran = g_ptr_array_new();

	FOR_EACH(struct line_coverage, coverage, all)
		if (streq(coverage->state, LINE_RAN) && coverage->runs &&
		    !coverage->line->is_continuation)
			g_ptr_array_add(ran, coverage);
	if (!ran->len && lines_were_watched(comparison->run, variant))
		document_say(document, "No changed line ran here");
	g_ptr_array_sort(ran, compare_blame);
	for (guint i = 0; i < MIN(ran->len, MOST_LINES_OF_CELL); i++) {
		const struct diff_line *line = ((struct line_coverage *)ran->pdata[i])->line;

		document_say(document, "%s:%d%s ran %.0f times: %s", line->file, line->line,
			     line->is_removed ? ", which it removes," : "",
			     ((struct line_coverage *)ran->pdata[i])->runs,
			     line->text + strspn(line->text, " \t"));
	}
}

static char *as_in_diff(const struct diff_line *line)
{
	GString *text = g_string_new(!line->state ? " " : line->is_removed ? "-" : "+");

	for (const char *at = line->text ?: ""; *at; at++)
		if (*at == '\t')
			g_string_append_printf(text, "%*s",
					       TAB_WIDTH - (int)(text->len - 1) % TAB_WIDTH, "");
		else
			g_string_append_c(text, *at);
	return g_string_free(text, FALSE);
}

static char *name_cells(const struct comparison *comparison, const Strings *cells)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < MIN(cells->len, MOST_CELLS_NAMED); i++) {
		g_autofree char *label = cell_label_among(comparison, cells->pdata[i]);

		list_append(text, ", ", label);
	}
	if (cells->len > MOST_CELLS_NAMED)
		g_string_append_printf(text, " and %u more", cells->len - MOST_CELLS_NAMED);
	return g_string_free(text, FALSE);
}

static struct block *begin_file(Document *document, const char *file)
{
	struct block *table = document_table(document);

	table->title = g_strdup(file);
	table->is_listing = true;
	table_add_column(table, "state", ALIGN_LEFT);
	table_add_column(table, "runs", ALIGN_RIGHT);
	table_add_column(table, "line", ALIGN_RIGHT);
	table_add_column(table, " ", ALIGN_LEFT);
	table_add_column(table, "cells", ALIGN_LEFT);
	return table;
}

static void add_line(struct block *table, const struct comparison *comparison,
		     const struct line_coverage *coverage)
{
	Strings *row = table_add_row(table);

	table_add_toned(table,
			coverage->state		      ?:
				coverage->line->state ? "unknown" :
							"",
			line_is_unseen(coverage)	 ? TONE_BAD :
			streq(coverage->state, LINE_RAN) ? TONE_GOOD :
							   TONE_DOUBTFUL);
	strings_take(row, coverage->runs && !comparison->is_relative ?
				  g_strdup_printf("%.0f", MAX(coverage->runs, 1)) :
				  g_strdup(""));
	strings_add(row, "%d", coverage->line->line);
	strings_take(row, as_in_diff(coverage->line));
	strings_take(row, name_cells(comparison, coverage->cells));
}

void coverage_in_full(Document *document, const struct comparison *comparison)
{
	FOR_EACH(char, variant, comparison->variants) {
		g_autoptr(LineCoverages) all = lines_of(comparison->run, variant, NULL);
		g_autofree char *summary = lines_summary(comparison->run, variant);
		struct block *table = NULL;
		int next = 0;

		if (!summary)
			continue;
		document_gap(document);
		document_say(document, "%s", summary);
		FOR_EACH(struct line_coverage, coverage, all) {
			const struct diff_line *line = coverage->line;

			if (!table || !streq(table->title, line->file))
				table = begin_file(document, line->file);
			else if (!line->is_removed && line->line > next)
				strings_add_all(table_add_row(table), ARGV("", "", "...", "", ""));
			next = line->is_removed ? G_MAXINT : line->line + 1;
			add_line(table, comparison, coverage);
		}
		document_gap(document);
		if (lines_were_watched(comparison->run, variant))
			say_unseen_of(document, comparison->run, variant);
	}
}
