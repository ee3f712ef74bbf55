// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/percent_only.h"

#include "lib/process.h"

#include <math.h>

#define HIDDEN_REASON "the reason is left out, as it may hold figures"
/* fio's options that fix or bound a rate, a latency or the device's size. */
#define REVEALING_OPTION \
	"(--|fio\\.|matrix\\.|full\\.fio\\.)?(rate\\w*|latency_\\w+|max_latency|thinktime\\w*|(" \
	"io_|file)?size|number_ios|offset\\w*)=.*"
#define REVEALING_OVERRIDE "(gate|device\\.(size|latency)|machine|target|hooks|sysfs).*"

static void drop_revealing(Strings *words)
{
	for (guint i = words->len; i--;)
		if (matches(REVEALING_OPTION "|" REVEALING_OVERRIDE, words->pdata[i]))
			strings_remove(words, i);
}

static void redact_setup(struct setup *setup)
{
	if (setup->warnings->len)
		strings_set(
			setup->warnings,
			ARGV("there are warnings, which are left out as they may hold figures"));
	/* The gate has to judge as it would with the figures. */
	if (setup->lost->len)
		strings_set(setup->lost, ARGV(HIDDEN_REASON));
	setup->missing_shards = setup_missing_shards(setup);
	record_keep_only(setup, PUBLIC);
	drop_revealing(setup->overrides);
	FOR_EACH(struct cell_facts, cell, setup->cells) {
		drop_revealing(cell->options);
		drop_revealing(cell->command);
	}
}

static void drop_observations(Observations *observations)
{
	for (guint i = observations->len; i--;)
		if (!observation_is_of_coverage(observations->pdata[i]))
			g_ptr_array_remove_index(observations, i);
}

void percent_only_redact(struct run *run)
{
	g_autoptr(Strings) machines = strings_new();

	redact_setup(run->setup);
	FOR_EACH(struct measurement, measurement, run->measurements) {
		guint index = 0;

		strings_add_once(machines, measurement->machine);
		g_ptr_array_find_with_equal_func(machines, measurement->machine, g_str_equal,
						 &index);
		g_free(measurement->machine);
		measurement->machine = g_strdup_printf("%u", index + 1);
		drop_observations(measurement->observations);
		if (measurement->invalid)
			text_set(&measurement->invalid, HIDDEN_REASON);
		FOR_EACH(struct sample, sample, measurement->samples)
			if (sample->missing && !sample->absence)
				text_set(&sample->missing, HIDDEN_REASON);
	}
}

void percent_only_rescale(struct comparison *comparison)
{
	comparison->is_relative = true;
	/* A threshold may be absolute, and the votes are cast. */
	g_clear_pointer(&comparison->run->setup->gate, record_free);
	FOR_EACH(struct row, row, comparison->rows) {
		/* Against a baseline of 0, only the direction of a change can be told. */
		double factor = row->estimate.baseline ? 100 / fabs(row->estimate.baseline) : NAN;

		row->is_relative = true;
		row->estimate.baseline *= factor;
		row->estimate.value *= factor;
		row->estimate.of_difference.error *= factor;
		row->interval.low *= factor;
		row->interval.high *= factor;
		row->baseline_mean = row->mean = NAN;
		for (guint i = 0; i < row->values->len; i++)
			g_array_index(row->values, double, i) *= factor;
		for (guint i = 0; i < row->baseline_values->len; i++)
			g_array_index(row->baseline_values, double, i) *= factor;
		/* How few I/Os lie beyond a percentile bounds the rate. */
		if (row->about.percentile > 0)
			row->caveat = NULL;
	}
}
