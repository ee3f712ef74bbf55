// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/pace.h"

struct work {
	double seconds; /* negative until it is known */
	int expected, done;
};

Pace *pace_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void pace_begin_step(Pace *pace)
{
	GHashTableIter walk;
	struct work *work;

	for (g_hash_table_iter_init(&walk, pace);
	     g_hash_table_iter_next(&walk, NULL, (void **)&work);)
		work->expected = work->done = 0;
}

static void expect(Pace *pace, const void *key, double seconds)
{
	if (!g_hash_table_contains(pace, key))
		g_hash_table_insert(pace, (void *)key,
				    g_memdup2(&(struct work){ seconds }, sizeof(struct work)));
	((struct work *)g_hash_table_lookup(pace, key))->expected++;
}

/* Only a runtime on the real clock says beforehand how long it takes. */
static double known_length(const struct cell *cell)
{
	const struct job *job = &cell->job;

	if (cell->machine->counts_instructions || job->kind->runs_to_its_end)
		return -1;
	return (double)(job->delay + job->ramp + job->runtime) / G_TIME_SPAN_SECOND;
}

void pace_expect_boot(Pace *pace, const Cells *cells)
{
	FOR_EACH(struct cell, cell, cells) {
		if (cell == cells->pdata[0])
			expect(pace, cell->machine, cell->machine->boot_seconds);
		expect(pace, cell, known_length(cell));
	}
}

void pace_note(Pace *pace, const void *key, gint64 start)
{
	struct work *work = g_hash_table_lookup(pace, key);

	work->seconds = seconds_since(start);
	work->done++;
}

struct forecast pace_forecast(Pace *pace, int guests)
{
	double past = 0, left = 0;
	int expected = 0, done = 0;
	bool is_known = true;
	GHashTableIter walk;
	struct work *work;

	for (g_hash_table_iter_init(&walk, pace);
	     g_hash_table_iter_next(&walk, NULL, (void **)&work);) {
		is_known &= !work->expected || work->seconds >= 0;
		past += work->seconds * work->done;
		left += work->seconds * (work->expected - work->done);
		expected += work->expected;
		done += work->done;
	}
	if (!is_known || past + left <= 0)
		return (struct forecast){ (double)done / MAX(expected, 1), -1 };
	return (struct forecast){ past / (past + left), left / guests };
}
