// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/culprits.h"

#include "report/analysis/shifts.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "report/layout/sections.h"
#include "report/layout/coverage.h"
#include "report/analysis/ranking.h"

/* Of rises, and as many of falls, for each count. */
#define SHOWN_IN_BRIEF 3
#define SHOWN_IN_FULL 8

static const enum tally_count counts_by_function[] = { COUNT_INSNS, COUNT_WAITING, COUNT_LOCKED,
						       COUNT_IPIS, COUNT_MMIO };

static Shifts *largest_shifts(const struct tally_pair *pair, enum tally_count count, int most)
{
	Shifts *shifts = shifts_find(pair, count);
	int rises = 0, falls = 0;

	for (guint i = 0; i < shifts->len;) {
		const struct shift *shift = shifts->pdata[i];
		int *seen = shift->variant > shift->baseline ? &rises : &falls;

		if (++*seen > most)
			g_ptr_array_remove_index(shifts, i);
		else
			i++;
	}
	return shifts;
}

static void say_moves(Document *document, const struct shift *shift)
{
	g_autofree char *before = format_figure(shift->baseline);
	g_autofree char *after = format_figure(shift->variant);
	bool has_name = !streq(shift->variable, UNNAMED_MEMORY);

	document_say(document, "%s sharing of %s in %s: from %s to %s line moves/IO",
		     shift->is_false_sharing ? "False" : "True",
		     has_name ? shift->variable : "allocated memory", shift->function, before,
		     after);
	if (shift->source_line)
		document_say(document, "at %s", shift->source_line);
}

static void add_table(Document *document, const Shifts *shifts, enum tally_count count,
		      const char *variant_name)
{
	struct block *table = document_table(document);

	table_add_column(table, metric_describe(tally_metrics[count]).heading, ALIGN_LEFT);
	table_add_column(table, "baseline", ALIGN_RIGHT);
	table_add_column(table, variant_name, ALIGN_RIGHT);
	table_add_column(table, "change", ALIGN_RIGHT);
	FOR_EACH(struct shift, shift, shifts) {
		g_autofree char *change = format_figure(shift->variant - shift->baseline);
		Strings *row = table_add_row(table);

		strings_add(row, "%s", shift->function);
		strings_take(row, format_figure(shift->baseline));
		strings_take(row, format_figure(shift->variant));
		strings_add(row, "%s%s", shift->variant > shift->baseline ? "+" : "", change);
	}
}

static void add_cell(Document *document, const struct comparison *comparison,
		     const struct tally_pair *pair, int most)
{
	g_autofree char *heading = variant_heading(comparison, pair->variant);
	g_autofree char *cell = cell_in_brief(comparison_keys(comparison, pair->cell));
	g_autoptr(Shifts) moves = largest_shifts(pair, COUNT_MOVES, most);
	guint shown = moves->len;

	document_gap(document);
	if (streq(cell, "default"))
		document_say(document, "Where the tally of %s differs:", pair->variant);
	else
		document_say(document, "Where the tally of %s differs, at %s:", pair->variant,
			     cell);
	FOR_EACH(struct shift, shift, moves)
		say_moves(document, shift);
	for (size_t i = 0; i < G_N_ELEMENTS(counts_by_function); i++) {
		g_autoptr(Shifts) shifts = largest_shifts(pair, counts_by_function[i], most);

		if (shifts->len)
			add_table(document, shifts, counts_by_function[i], heading);
		shown += shifts->len;
	}
	if (!shown)
		document_say(document, "In no function by more than the spread between rounds");
	document_gap(document);
	say_lines_in_cell(document, comparison, pair->variant, pair->cell);
}

static bool has_cell(const Tallies *tallies, const char *cell)
{
	FOR_EACH(struct tally, tally, tallies)
		if (streq(tally->cell, cell))
			return true;
	return false;
}

void culprits_of_failure(Document *document, const struct comparison *comparison,
			 const Tallies *tallies)
{
	FOR_EACH(char, variant, comparison->variants) {
		const struct row *worst = comparison_worst_failure(comparison, variant);
		struct tally_pair pair = { tallies, NULL, comparison->run->baseline, variant };

		if (!worst || !has_cell(tallies, worst->cell))
			continue;
		pair.cell = worst->cell;
		add_cell(document, comparison, &pair, SHOWN_IN_BRIEF);
	}
}

void culprits_in_cell(Document *document, const struct comparison *comparison,
		      const struct tally_pair *pair)
{
	if (has_cell(pair->all, pair->cell))
		add_cell(document, comparison, pair, SHOWN_IN_FULL);
}

void culprits_in_full(Document *document, const struct comparison *comparison,
		      const Tallies *tallies)
{
	FOR_EACH(char, variant, comparison->variants) {
		FOR_EACH(char, cell, comparison->cells) {
			struct tally_pair pair = { tallies, cell, comparison->run->baseline,
						   variant };

			culprits_in_cell(document, comparison, &pair);
		}
	}
}
