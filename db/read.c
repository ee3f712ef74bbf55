// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/sql.h"
#include "model/setup_json.h"

#define RUN_COLUMNS "SELECT id, started, state, baseline, setup FROM runs "

/* Ends a loop over rows, which stops both at their end and at an error. */
static bool passed(GError *cause, GError **error)
{
	if (cause)
		g_propagate_error(error, cause);
	return !cause;
}

static struct run *read_run(struct db *db, Query *row, GError **error)
{
	g_autoptr(Run) run = run_new();
	g_autoptr(Query) query = NULL;
	GError *cause = NULL;

	run->id = sqlite3_column_int64(row, 0);
	run->started = g_strdup(sql_text(row, 1));
	run_set_state(run, sql_text(row, 2));
	run->baseline = g_strdup(sql_text(row, 3));
	record_free(run->setup);
	run->setup = setup_from_text(sql_text(row, 4));
	query = sql_query(db, &cause, "SELECT name FROM variants WHERE run = ? ORDER BY position",
			  "i", run->id);
	while (sql_next(db, query, &cause))
		strings_add(run->variants, "%s", sql_text(query, 0));
	return passed(cause, error) ? g_steal_pointer(&run) : NULL;
}

static bool read_findings(struct db *db, struct measurement *measurement, GError **error)
{
	GError *cause = NULL;
	g_autoptr(Query) samples = sql_query(db, &cause,
					     "SELECT metric, value, missing FROM samples WHERE "
					     "measurement = ? ORDER BY position",
					     "i", measurement->id);
	g_autoptr(Query) seen = NULL;

	while (sql_next(db, samples, &cause))
		measurement_add(measurement, sql_text(samples, 0),
				sqlite3_column_double(samples, 1), sql_text(samples, 2));
	if (!cause)
		seen = sql_query(db, &cause,
				 "SELECT subject, asked, observed FROM observations WHERE "
				 "measurement = ? ORDER BY position",
				 "i", measurement->id);
	while (sql_next(db, seen, &cause))
		measurement_observe(measurement, sql_text(seen, 0), sql_text(seen, 1),
				    sql_text(seen, 2));
	return passed(cause, error);
}

static bool read_measurements(struct db *db, struct run *run, GError **error)
{
	GError *cause = NULL;
	g_autoptr(Query) query =
		sql_query(db, &cause,
			  "SELECT machine, variant, cell, round, paired, invalid, "
			  "id, parser_version FROM measurements WHERE run = ? ORDER BY id",
			  "i", run->id);

	while (!cause && sql_next(db, query, &cause)) {
		struct measurement *measurement =
			measurement_new(sql_text(query, 0), sql_text(query, 1), sql_text(query, 2),
					sqlite3_column_int(query, 3), sqlite3_column_int(query, 4));

		measurement->invalid = g_strdup(sql_text(query, 5));
		measurement->id = sqlite3_column_int64(query, 6);
		measurement->parser_version = sqlite3_column_int(query, 7);
		g_ptr_array_add(run->measurements, measurement);
		read_findings(db, measurement, &cause);
	}
	return passed(cause, error);
}

/* The first query stays open meanwhile, so all is read from one state of the database. */
struct run *db_load_run(struct db *db, gint64 id, GError **error)
{
	GError *cause = NULL;
	g_autoptr(Query) query = sql_query(
		db, &cause,
		RUN_COLUMNS "WHERE id = coalesce(nullif(?, 0), (SELECT max(id) FROM runs))", "i",
		id);
	g_autoptr(Run) run = NULL;

	if (sql_next(db, query, &cause)) {
		run = read_run(db, query, error);
		return run && read_measurements(db, run, error) ? g_steal_pointer(&run) : NULL;
	}
	if (!passed(cause, error))
		return NULL;
	if (id)
		fail_input(error,
			   "%s has no run %" G_GINT64_FORMAT
			   "; \"patchbench list\" shows those that it has",
			   db->path, id);
	else
		fail_input(
			error,
			"%s has no runs yet; \"patchbench run\" or \"patchbench import\" adds one",
			db->path);
	return NULL;
}

Runs *db_list_runs(struct db *db, GError **error)
{
	g_autoptr(Runs) runs = g_ptr_array_new_with_free_func(run_free);
	GError *cause = NULL;
	g_autoptr(Query) query = sql_query(db, &cause, RUN_COLUMNS "ORDER BY id", "");

	while (!cause && sql_next(db, query, &cause)) {
		struct run *run = read_run(db, query, &cause);

		if (run)
			g_ptr_array_add(runs, run);
	}
	return passed(cause, error) ? g_steal_pointer(&runs) : NULL;
}
