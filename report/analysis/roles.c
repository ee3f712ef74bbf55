// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/roles.h"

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

static void mark_mixed(Rows *rows, guint first)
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

/* A poll that finds nothing looks like work, so where a job polls, only what the CPUs share votes.
 */
static void mark_count(struct row *row, const struct cell_facts *cell)
{
	bool grows_by_polling = matches("(kernel_)?insns_per_io|locked_ops_per_io", row->metric);
	bool is_count = grows_by_polling || metric_needs_several_cpus(row->metric);

	if (!is_count)
		return;
	if (cell && cell->is_unsteady && !streq(row->metric, CHANGED_MOVES_METRIC))
		row->caveat = "it differs between boots by chance, so it has no vote";
	else if (grows_by_polling && cell && cell->polls_in_turns)
		row->caveat = "it includes polls that found nothing";
	else
		row->stands_for_iops = row->measured && !streq(row->metric, "insns_per_io");
}

/* On several CPUs the tally's counts stand in, and on one the instructions. */
static void mark_stand_in(const struct run *run, Rows *rows, guint first)
{
	bool lacks_iops = false, has_several_cpus = false;

	for (guint i = first; i < rows->len; i++) {
		const struct row *row = rows->pdata[i];

		lacks_iops |= streq(row->metric, "iops") && row->is_untimed;
		has_several_cpus |= streq(row->metric, "line_moves_per_io") && row->measured;
	}
	for (guint i = first; lacks_iops && i < rows->len; i++) {
		struct row *row = rows->pdata[i];

		if (has_several_cpus)
			mark_count(row, setup_find_cell(run->setup, row->cell));
		else
			row->stands_for_iops = streq(row->metric, "insns_per_io");
	}
}

void roles_mark(const struct run *run, Rows *rows, guint first)
{
	mark_mixed(rows, first);
	mark_stand_in(run, rows, first);
}
