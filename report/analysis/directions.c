// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/directions.h"

#include "model/tally.h"

#include <math.h>

static bool shows_io(const struct row *row)
{
	return row->measured && (row->baseline_mean > 0 || row->mean > 0);
}

/* As read_iops does in a cell that only reads. */
static bool repeats_total(const struct row *row, const Rows *rows, guint first)
{
	const char *metric = metric_without_direction(row->metric);

	for (guint i = first; i < rows->len; i++) {
		const struct row *total = rows->pdata[i];

		if (streq(total->metric, metric))
			return !(fabs(total->mean - row->mean) > 0) &&
			       !(fabs(total->baseline_mean - row->baseline_mean) > 0) &&
			       total->measured;
	}
	return false;
}

void directions_mark(Rows *rows, guint first)
{
	g_autoptr(Rows) directions = g_ptr_array_new();
	bool is_mixed = false;

	for (guint i = first; i < rows->len; i++) {
		struct row *row = rows->pdata[i];

		if (row->about.one_direction && shows_io(row))
			g_ptr_array_add(directions, row);
	}
	FOR_EACH(struct row, row, directions) {
		const struct row *one = directions->pdata[0];

		is_mixed |= !streq(row->about.count_metric, one->about.count_metric);
	}
	FOR_EACH(struct row, row, directions)
		row->in_mixed_cell = is_mixed || !repeats_total(row, rows, first);
}
