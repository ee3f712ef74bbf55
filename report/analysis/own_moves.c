// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/own_moves.h"

#include "model/tally.h"

#define LEAST_ADDED_MOVES 0.25

static const struct row *row_beside(const struct comparison *comparison, const struct row *own,
				    const char *metric)
{
	FOR_EACH(struct row, row, comparison->rows)
		if (streq(row->metric, metric) && streq(row->cell, own->cell) &&
		    streq(row->variant, own->variant))
			return row;
	return NULL;
}

/* True if it stays in doubt, whatever the number of rounds. */
static bool settle(const struct comparison *comparison, struct row *own)
{
	const struct row *added = row_beside(comparison, own, ADDED_MOVES_METRIC);
	const struct row *all = row_beside(comparison, own, tally_metrics[COUNT_MOVES]);

	if (!added || !(added->mean < LEAST_ADDED_MOVES))
		return false;
	if (all && all->vote) {
		own->vote = VOTE_NONE;
		return false;
	}
	if (own->verdict == VERDICT_UNCLEAR) {
		own->vote = VOTE_PASS;
		own->caveat = "no rise is shown, and the lines that the patch adds move nothing";
	}
	if (own->vote != VOTE_FAIL)
		return false;
	own->vote = VOTE_INCONCLUSIVE;
	own->is_beyond_rounds = true;
	return true;
}

char *own_moves_settle(const struct comparison *comparison, Rows *voters)
{
	char *first = NULL;

	for (guint i = voters->len; i--;) {
		struct row *row = voters->pdata[i];

		if (!streq(row->metric, CHANGED_MOVES_METRIC) || row->vote == VOTE_PASS ||
		    row->missing)
			continue;
		if (settle(comparison, row)) {
			g_free(first);
			first = g_strdup_printf(
				"more lines move in the functions that %s changes%s%s, but not "
				"where it adds to a C file; \"patchbench explain\" shows where",
				row->variant, *row->cell ? ", in " : "", row->cell);
		}
		if (!row->vote)
			g_ptr_array_remove_index(voters, i);
	}
	return first;
}
