// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/gaps.h"

#include "lib/process.h"
#include "report/analysis/covered.h"
#include "report/analysis/reached.h"
#include "report/analysis/lines.h"

static char *in_cell(const char *cell)
{
	return *cell ? g_strconcat(" in ", cell, NULL) : g_strdup("");
}

static bool did_no_io(const struct measurement *measurement)
{
	for (const char *const *metric = ARGV("iops", "ios", "bw_bytes_per_s"); *metric; metric++) {
		const struct sample *sample = measurement_find(measurement, *metric);

		if (sample && sample->value == 0)
			return true;
	}
	return false;
}

static bool has_zero(const GArray *values)
{
	for (guint i = 0; i < values->len; i++)
		if (g_array_index(values, double, i) == 0)
			return true;
	return false;
}

static char *find_no_io(const struct run *run, const Rows *voters)
{
	g_autofree char *place = NULL;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		if (!did_no_io(measurement) || !strings_have(run->variants, measurement->variant))
			continue;
		place = in_cell(measurement->cell);
		return g_strdup_printf("%s did no I/O%s", measurement->variant, place);
	}
	FOR_EACH(struct row, row, voters) {
		if (!row->about.of_io || !(has_zero(row->baseline_values) || has_zero(row->values)))
			continue;
		place = in_cell(row->cell);
		return g_strdup_printf("%s is 0%s, so there was no I/O to judge", row->metric,
				       place);
	}
	return NULL;
}

char *gaps_that_break(const struct run *run, const Rows *voters)
{
	const Strings *lost = run->setup->lost;

	if (!lost->len)
		return find_no_io(run, voters);
	return g_strdup_printf("not all results could be used, and those may hide a loss (%s); "
			       "measure them again, or take their files away",
			       strings_vector(lost)[0]);
}

static char *find_missing_rounds(const struct run *run, const struct row *row)
{
	guint n = row->values->len, baseline_n = row->baseline_values->len;
	g_autofree char *place = in_cell(row->cell);
	/* Where runs of ours are extended or joined, each side has all the rounds of its own plan.
	 */
	bool may_differ = run->setup->extended && run->setup->variants->len;

	if (row->unpartnered)
		return g_strdup_printf("%s and %s lack each other's %s%s in %d round%s; "
				       "measure both sides of each round",
				       run->baseline, row->variant, row->metric, place,
				       row->unpartnered, plural(row->unpartnered));
	if (may_differ || MIN(n, baseline_n) < 2 || 2 * MIN(n, baseline_n) > MAX(n, baseline_n))
		return NULL;
	return g_strdup_printf("%s has %u samples of %s%s, and %s has %u; measure what the smaller "
			       "side lacks",
			       run->baseline, baseline_n, row->metric, place, row->variant, n);
}

char *gaps_in_samples(const struct run *run, const Rows *voters)
{
	int shards = setup_missing_shards(run->setup);

	if (shards)
		return g_strdup_printf("the run lacks %d shard%s; merge them all, and gate that",
				       shards, plural(shards));
	FOR_EACH(struct row, row, voters) {
		char *reason = find_missing_rounds(run, row);

		if (reason)
			return reason;
	}
	return NULL;
}

static char *find_idle_device(const struct run *run, const char *variant)
{
	FOR_EACH(struct measurement, measurement, run->measurements)
		FOR_EACH(struct observation, seen, measurement->observations)
			if (streq(seen->subject, SUBJECT_NO_IO) &&
			    streq(measurement->variant, variant) && !reached_any(run, variant))
				return g_strdup_printf("the command sent no request to the device "
						       "in %s; give it ${device} or ${mount}",
						       measurement->cell);
	return NULL;
}

char *gaps_in_coverage(const struct run *run, const char *variant)
{
	if (run->setup->lacks->len)
		return g_strdup(strings_vector(run->setup->lacks)[0]);
	if (lines_were_watched(run, variant))
		return find_idle_device(run, variant)  ?:
			       lines_gap(run, variant) ?:
							 required_functions_gap(run, variant);
	return coverage_gap(run, variant)		    ?:
		       find_idle_device(run, variant)	    ?:
		       required_functions_gap(run, variant) ?:
							      reached_gap(run, variant);
}

char *gaps_beyond_samples(const struct run *run)
{
	if (!streq(run->state, RUN_FINISHED))
		return g_strdup_printf("it is %s", run->state);
	if (run->setup->lost->len)
		return g_strdup(strings_vector(run->setup->lost)[0]);
	if (setup_missing_shards(run->setup))
		return g_strdup("it lacks some of its shards");
	FOR_EACH(char, variant, run->variants) {
		char *gap = streq(variant, run->baseline) ? NULL : gaps_in_coverage(run, variant);

		if (gap)
			return gap;
	}
	return NULL;
}
