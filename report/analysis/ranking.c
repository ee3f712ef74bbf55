// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/ranking.h"

#include <math.h>

#include "lib/text.h"

double comparison_change_in(const struct comparison *comparison, const char *cell)
{
	double most = 0;

	FOR_EACH(struct row, row, comparison->rows)
		if (row->vote && streq(row->cell, cell))
			most = fmax(most, row_shown_change(row));
	return most;
}

double row_weight(const struct row *row)
{
	double change = row->threshold.absolute ? row->estimate.value - row->estimate.baseline :
						  estimate_change_pct(&row->estimate);
	double size = fabs(change) / row->threshold.amount;

	/* A rate that falls by 99% has cost a hundredfold. */
	if (row->about.better == BETTER_HIGHER && row->estimate.value > 0 &&
	    row->estimate.value < row->estimate.baseline && size > 1)
		size *= row->estimate.baseline / row->estimate.value;
	return size;
}

double row_shown_change(const struct row *row)
{
	double size = row_weight(row);

	return (row->verdict == VERDICT_BETTER || row->verdict == VERDICT_WORSE) && size > 1 ?
		       size :
		       0;
}

struct ranking {
	const struct comparison *comparison;
	double by_kind[CELL_KINDS];
};

static enum cell_kind kind_of(const struct comparison *comparison, const char *cell)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(comparison->kinds, cell));
}

static int compare_changes(const void *a, const void *b, void *data)
{
	const struct ranking *ranking = data;
	const char *first = *(char *const *)a, *second = *(char *const *)b;
	enum cell_kind kinds[] = { kind_of(ranking->comparison, first),
				   kind_of(ranking->comparison, second) };
	double lead = kinds[0] == kinds[1] ?
			      comparison_change_in(ranking->comparison, second) -
				      comparison_change_in(ranking->comparison, first) :
			      ranking->by_kind[kinds[1]] - ranking->by_kind[kinds[0]];

	return (lead > 0) - (lead < 0) ?:
		       (kinds[1] == CELL_COUNTED_OPERATIONS) - (kinds[0] == CELL_COUNTED_OPERATIONS) ?:
		       (int)kinds[0] - (int)kinds[1];
}

/* Cells of one kind share a table, so they stay together. */
void put_largest_changes_first(struct comparison *comparison)
{
	struct ranking ranking = { comparison };

	FOR_EACH(char, cell, comparison->cells)
		ranking.by_kind[kind_of(comparison, cell)] =
			fmax(ranking.by_kind[kind_of(comparison, cell)],
			     comparison_change_in(comparison, cell));
	g_ptr_array_sort_with_data(comparison->cells, compare_changes, &ranking);
}

const struct row *comparison_worst_failure(const struct comparison *comparison, const char *variant)
{
	const struct row *worst = NULL;

	FOR_EACH(struct row, row, comparison->rows)
		if (row->vote == VOTE_FAIL && streq(row->variant, variant) &&
		    (!worst || row_shown_change(row) > row_shown_change(worst)))
			worst = row;
	return worst;
}
