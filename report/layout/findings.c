// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/findings.h"

#include "model/tally.h"
#include "report/analysis/ranking.h"
#include "report/layout/figures.h"

#include <math.h>

/* On each side, for all figures together. */
#define TAIL 0.025
/* The instructions lead if they are no more than so many times less, or so many thresholds. */
#define LIKE_SIZE 3
#define LARGE_ANYWAY 10

bool is_of_instructions(const struct row *row)
{
	return streq(row->metric, tally_metrics[COUNT_INSNS]);
}

bool row_is_no_worse(const struct row *row)
{
	const struct interval *interval = &row->interval;
	bool wants_more = row->about.better == BETTER_HIGHER;

	if (row->threshold.absolute)
		return (wants_more ? -interval->low : interval->high) <= row->threshold.amount;
	return (wants_more ? -interval->low_pct : interval->high_pct) <= row->threshold.amount;
}

/* The kernel's instructions come first, and take the place of those that have fio's own in them. */
static Rows *watched_rows(const struct selection *selection, const char *variant)
{
	const struct comparison *comparison = selection->comparison;
	g_autoptr(Strings) metrics = selection_watched_metrics(selection);
	Rows *rows = g_ptr_array_new();
	bool has_instructions;

	FOR_EACH(struct row, row, comparison->rows)
		if (row->vote)
			strings_add_once(metrics, row->metric);
	FOR_EACH(char, cell, comparison->cells) {
		const struct row *row = selection_any_row(selection, variant, cell,
							  tally_metrics[COUNT_INSNS]);

		if (row && row->values->len)
			g_ptr_array_add(rows, (void *)row);
	}
	has_instructions = rows->len;
	FOR_EACH(char, metric, metrics) {
		if (has_instructions && matches("(kernel_)?insns_per_io", metric))
			continue;
		FOR_EACH(char, cell, comparison->cells) {
			const struct row *row = selection_any_row(selection, variant, cell, metric);

			if (row && row->measured && !row->is_untimed &&
			    (row->vote || selection_row(selection, variant, cell, metric)))
				g_ptr_array_add(rows, (void *)row);
		}
	}
	return rows;
}

static double gain_of(const struct row *row)
{
	return (row->estimate.value - row->estimate.baseline) *
	       (row->about.better == BETTER_HIGHER ? 1 : -1);
}

static bool stands_out(const struct row *row, guint figures)
{
	struct interval interval = estimate_interval(&row->estimate, TAIL / figures);

	return row->vote == VOTE_FAIL || row->traded_for ||
	       ((row->verdict == VERDICT_BETTER || row->verdict == VERDICT_WORSE) &&
		(interval.low * interval.high > 0 || interval.low_pct * interval.high_pct > 0));
}

/* NULL if it says nothing either way. */
static Rows *list_for(const struct findings *findings, const struct row *row)
{
	if (row->about.better == BETTER_NEITHER || row->estimate.method == METHOD_NONE ||
	    (stays_near_zero(row) && row->vote != VOTE_FAIL))
		return NULL;
	if (findings->is_untested ? gain_of(row) != 0 : stands_out(row, findings->all->len))
		return gain_of(row) > 0 ? findings->gains : findings->losses;
	if (row->vote == VOTE_PASS || row_is_no_worse(row) || (!row->vote && row->about.percentile))
		return NULL;
	/* Some figure that does not vote is always unclear. */
	return row->vote || row->verdict == VERDICT_WORSE ||
			       (row->verdict != VERDICT_UNCLEAR && gain_of(row) < 0) ?
		       findings->possible_losses :
		       NULL;
}

/* A change from 0 has no percentage, and is larger than any other. */
static double weight_of(const struct row *row)
{
	return isnan(row_weight(row)) ? INFINITY : row_weight(row);
}

/* A percentile strays most. Among possible losses, only that would ever be named. */
static int comes_last(const struct row *row)
{
	return row->about.percentile > 0 && row->verdict != VERDICT_WORSE;
}

static int heaviest_first(const void *a, const void *b)
{
	const struct row *first = *(const struct row *const *)a,
			 *second = *(const struct row *const *)b;
	double lead = weight_of(second) - weight_of(first);

	return comes_last(first) - comes_last(second) ?: (lead > 0) - (lead < 0);
}

static int worst_first(const void *a, const void *b)
{
	const struct row *first = *(const struct row *const *)a,
			 *second = *(const struct row *const *)b;

	return (gain_of(second) < 0) - (gain_of(first) < 0) ?: heaviest_first(a, b);
}

struct findings findings_of(const struct selection *selection, const char *variant)
{
	struct findings findings = { watched_rows(selection, variant), g_ptr_array_new(),
				     g_ptr_array_new(), g_ptr_array_new(), .is_untested = true };

	FOR_EACH(struct row, row, findings.all)
		findings.is_untested &= !estimate_has_interval(&row->estimate);
	FOR_EACH(struct row, row, findings.all) {
		Rows *list = list_for(&findings, row);

		findings.compared += row->estimate.method != METHOD_NONE;
		findings.missing += row->missing != NULL;
		if (list)
			g_ptr_array_add(list, row);
	}
	g_ptr_array_sort(findings.gains, heaviest_first);
	g_ptr_array_sort(findings.losses, heaviest_first);
	g_ptr_array_sort(findings.possible_losses, worst_first);
	return findings;
}

void findings_clear(struct findings *findings)
{
	g_ptr_array_unref(findings->all);
	g_ptr_array_unref(findings->gains);
	g_ptr_array_unref(findings->losses);
	g_ptr_array_unref(findings->possible_losses);
}

const struct row *leading_row(const Rows *rows)
{
	const struct row *first = rows->len ? rows->pdata[0] : NULL;

	FOR_EACH(struct row, row, rows)
		if (is_of_instructions(row) &&
		    weight_of(row) >= fmin(weight_of(first) / LIKE_SIZE, LARGE_ANYWAY))
			return row;
	return first;
}
