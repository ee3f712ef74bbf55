// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/stored/tallies.h"

#include "collectors/tally.h"
#include "report/analysis/changed_moves.h"

#include <math.h>

Tallies *load_tallies(struct run *run, struct db *db, GError **error)
{
	g_autoptr(Tallies) tallies = g_ptr_array_new_with_free_func(tally_free);

	FOR_EACH(struct measurement, measurement, run->measurements) {
		struct tally *tally;

		if (!tally_insns_of(measurement))
			continue;
		if (!db_load_evidence(db, measurement, error))
			return NULL;
		tally = tally_of(measurement);
		if (tally)
			g_ptr_array_add(tallies, tally);
		json_object_clear(measurement->evidence);
	}
	return g_steal_pointer(&tallies);
}

/* A measurement that is reused has one from another comparison. */
static void replace_sample(struct measurement *measurement, const char *metric, double value,
			   const char *missing)
{
	g_ptr_array_remove(measurement->samples, measurement_find(measurement, metric));
	measurement_add(measurement, metric, value, missing);
}

/* For a CSV, which has no functions. The baseline's is that of the first comparison. */
void tally_add_changed_moves(struct measurement *measurement, const struct run *run)
{
	const struct sample *all = measurement_find(measurement, tally_metrics[COUNT_MOVES]);
	g_autoptr(Tally) tally = all ? tally_of(measurement) : NULL;
	bool is_baseline = streq(measurement->variant, run->baseline);
	const char *variant = is_baseline ? strings_vector(run->variants)[1] : measurement->variant;
	g_autoptr(GHashTable) names = all ? changed_functions(run, variant) : NULL;
	double added = 0;

	if (!all)
		return;
	if (!tally) {
		replace_sample(measurement, CHANGED_MOVES_METRIC, NAN, all->missing);
		return;
	}
	FOR_EACH(struct tally_line, line, tally->lines)
		if (line->source_line && !is_baseline)
			added += line->moves / tally->ios;
	replace_sample(measurement, CHANGED_MOVES_METRIC,
		       names ? moves_in(measurement, names, 0) : 0, all->missing);
	replace_sample(measurement, ADDED_MOVES_METRIC, added, all->missing);
}
