// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/sql.h"

bool sql_insert_samples(struct db *db, const struct measurement *measurement, GError **error)
{
	gint64 position = 0;

	FOR_EACH(struct sample, sample, measurement->samples)
		if (!sql_do(db, error, "INSERT INTO samples VALUES (?, ?, ?, ?, ?)", "iisds",
			    measurement->id, position++, sample->metric, sample->value,
			    sample->missing))
			return false;
	return true;
}

bool sql_insert_measurement(struct db *db, gint64 run_id, struct measurement *measurement,
			    GError **error)
{
	gint64 id, position = 0;

	if (!sql_do(db, error,
		    "INSERT INTO measurements (run, machine, variant, cell, round, paired, "
		    "invalid, parser_version) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		    "isssiisi", run_id, measurement->machine, measurement->variant,
		    measurement->cell, (gint64)measurement->round, (gint64)measurement->paired,
		    measurement->invalid, (gint64)measurement->parser_version))
		return false;
	id = measurement->id = sqlite3_last_insert_rowid(db->handle);
	if (!sql_insert_samples(db, measurement, error))
		return false;
	FOR_EACH(struct observation, seen, measurement->observations)
		if (!sql_do(db, error, "INSERT INTO observations VALUES (?, ?, ?, ?, ?)", "iisss",
			    id, position++, seen->subject, seen->asked, seen->observed))
			return false;
	return sql_insert_evidence(db, measurement, error);
}

bool db_add_measurement(struct db *db, gint64 run_id, struct measurement *measurement,
			GError **error)
{
	return sql_script(db, "BEGIN IMMEDIATE", error) &&
	       sql_end(db, sql_insert_measurement(db, run_id, measurement, error), error);
}

static bool insert_variants(struct db *db, const struct run *run, GError **error)
{
	gint64 position = 0;

	FOR_EACH(char, name, run->variants)
		if (!sql_do(db, error, "INSERT OR IGNORE INTO variants VALUES (?, ?, ?)", "iis",
			    run->id, position++, name))
			return false;
	return true;
}

bool sql_insert_run(struct db *db, struct run *run, GError **error)
{
	g_autofree char *setup = record_to_text(run->setup, JSON_COMPACT);

	if (!sql_do(db, error,
		    "INSERT INTO runs VALUES (CASE WHEN ?1 > (SELECT coalesce(max(seq), 0) FROM "
		    "sqlite_sequence WHERE name = 'runs') THEN ?1 END, "
		    "coalesce(?5, strftime('%Y-%m-%dT%H:%M:%SZ')), ?2, ?3, ?4)",
		    "issss", run->id, run->state, run->baseline, setup, run->started))
		return false;
	run->id = sqlite3_last_insert_rowid(db->handle);
	if (!insert_variants(db, run, error))
		return false;
	FOR_EACH(struct measurement, measurement, run->measurements)
		if (!sql_insert_measurement(db, run->id, measurement, error))
			return false;
	return true;
}

bool db_add_run(struct db *db, struct run *run, GError **error)
{
	return sql_script(db, "BEGIN IMMEDIATE", error) &&
	       sql_end(db, sql_insert_run(db, run, error), error);
}

bool sql_update_run(struct db *db, const struct run *run, GError **error)
{
	g_autofree char *setup = record_to_text(run->setup, JSON_COMPACT);

	return sql_do(db, error, "UPDATE runs SET state = ?, setup = ? WHERE id = ?", "ssi",
		      run->state, setup, run->id) &&
	       insert_variants(db, run, error);
}

bool db_update_run(struct db *db, const struct run *run, GError **error)
{
	return sql_script(db, "BEGIN IMMEDIATE", error) &&
	       sql_end(db, sql_update_run(db, run, error), error);
}
