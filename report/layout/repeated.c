// SPDX-License-Identifier: GPL-2.0-or-later
/* A run that repeats a packed one: the two sets of figures, and what differed in the set-up. */
#include "report/layout/layouts.h"

#include "lib/process.h"
#include "report/analysis/across.h"
#include "report/analysis/ranking.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "report/layout/findings.h"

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

void layout_repeated(Document *document, const struct selection *selection)
{
	const struct report_options *options = selection->options;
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

static bool have_opposite_verdicts(const struct row *a, const struct row *b)
{
	return (a->verdict == VERDICT_BETTER && b->verdict == VERDICT_WORSE) ||
	       (a->verdict == VERDICT_WORSE && b->verdict == VERDICT_BETTER);
}

/* How many thresholds lie between their intervals, or between their changes if they have none. */
static double distance_between(const struct row *packed, const struct row *row)
{
	bool is_absolute = row->threshold.absolute || !packed->estimate.baseline ||
			   !row->estimate.baseline;
	const struct interval *a = &packed->interval, *b = &row->interval;
	double apart = is_absolute ? fmax(a->low - b->high, b->low - a->high) :
				     fmax(a->low_pct - b->high_pct, b->low_pct - a->high_pct);
	double difference = is_absolute ?
				    (row->estimate.value - row->estimate.baseline) -
					    (packed->estimate.value - packed->estimate.baseline) :
				    estimate_change_pct(&row->estimate) -
					    estimate_change_pct(&packed->estimate);

	if (apart <= 0)
		return 0;
	/* A gain against a loss is no agreement, however small both are. */
	return fabs(difference) / row->threshold.amount + have_opposite_verdicts(packed, row);
}

struct agreement {
	int compared, lacking, differing, unconfirmed;
	const struct row *packed, *row; /* the pair that differs most */
};

static void weigh(struct agreement *agreement, const struct row *packed, const struct row *row)
{
	if (packed->estimate.method == METHOD_NONE)
		return;
	/* --percent-only has taken this run's absolute figures away. */
	if (!row || row->estimate.method == METHOD_NONE ||
	    (row->is_relative && (row->threshold.absolute || !packed->estimate.baseline))) {
		agreement->lacking++;
		return;
	}
	agreement->compared++;
	if (!(distance_between(packed, row) > 1)) {
		agreement->unconfirmed += row_shown_change(packed) &&
					  row->verdict != packed->verdict;
		return;
	}
	if (!agreement->differing++ ||
	    distance_between(packed, row) > distance_between(agreement->packed, agreement->row)) {
		agreement->packed = packed;
		agreement->row = row;
	}
}

static void say_difference(Document *document, const struct comparison *comparison,
			   const struct agreement *agreement)
{
	g_autofree char *metric = metric_in_words(agreement->row);
	g_autofree char *cell = cell_in_words(comparison, agreement->row->cell);
	g_autofree char *packed = format_change_alone(agreement->packed);
	g_autofree char *now = format_change_alone(agreement->row);

	document_say(document,
		     "This run does not agree with the pack in %d of %d figures. The farthest is "
		     "%s%s%s: %s in the pack, and %s here.",
		     agreement->differing, agreement->compared, metric, *cell ? " in " : "", cell,
		     packed, now);
}

/* Percentiles stray too far between boots to confirm or refute anything. */
void say_whether_pack_agrees(Document *document, const struct selection *selection)
{
	g_autoptr(Comparison) packed = comparison_make(selection->options->packed, NULL);
	g_auto(Selection) earlier = selection_make(packed, selection->options);
	struct agreement agreement = { 0 };

	FOR_EACH(char, variant, packed->variants) {
		g_auto(RowFindings) findings = findings_of(&earlier, variant);

		FOR_EACH(struct row, row, findings.all)
			if (!row->about.percentile)
				weigh(&agreement, row,
				      selection_any_row(selection, variant, row->cell,
							row->metric));
	}
	if (!agreement.compared)
		document_say(document, "This run has no figure that the pack has, so it neither "
				       "confirms nor refutes that.");
	else if (agreement.differing)
		say_difference(document, selection->comparison, &agreement);
	else if (agreement.unconfirmed)
		document_say(document,
			     "This run does not contradict the pack, but is too noisy to confirm "
			     "%d of its changes; give more --rounds.",
			     agreement.unconfirmed);
	else
		document_say(document,
			     "This run agrees with the pack in %d figures, within their "
			     "intervals or thresholds.",
			     agreement.compared);
	if (agreement.compared && agreement.lacking)
		document_say(document, "Another %d of the pack's figures could not be compared.",
			     agreement.lacking);
}
