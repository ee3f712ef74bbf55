// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/stored/history.h"

#include "model/metric.h"

static bool is_wanted(const struct history_point *point, const struct history_filter *filter)
{
	g_autoptr(CellKeys) wanted = cell_keys_wanted(filter->cell ?: "");

	return cell_keys_match(point->keys, wanted) &&
	       (!filter->machine || streq(point->machine, filter->machine)) &&
	       (!filter->experiment || streq(point->experiment, filter->experiment));
}

static bool check_any_wanted(const HistoryPoints *points, const struct history_filter *filter,
			     GError **error)
{
	const struct history_point *example;

	FOR_EACH(struct history_point, point, points)
		if (is_wanted(point, filter))
			return true;
	if (!points->len)
		return metric_check_name(filter->metric, error) &&
		       fail_input(error,
				  "no run has %s for %s; \"patchbench list\" shows the runs and "
				  "their variants",
				  filter->metric, filter->variant ?: "its baseline");
	example = points->pdata[0];
	return fail_input(error,
			  "no run has that; there is, for example, the cell '%s' on machine '%s'",
			  example->cell, example->machine);
}

HistoryPoints *history_select(struct db *db, const struct history_filter *filter, GError **error)
{
	g_autoptr(HistoryPoints) points = db_history(db, filter->metric, filter->variant, error);
	HistoryPoints *wanted;

	if (!points || !check_any_wanted(points, filter, error))
		return NULL;
	wanted = g_ptr_array_new_with_free_func(history_point_free);
	g_ptr_array_set_free_func(points, NULL);
	FOR_EACH(struct history_point, point, points) {
		if (is_wanted(point, filter))
			g_ptr_array_add(wanted, point);
		else
			history_point_free(point);
	}
	return wanted;
}
