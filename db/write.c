// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/sql.h"

static bool insert_measurement(struct db *db, gint64 run_id, struct measurement *measurement,
			       int parser_version, GError **error)
{
	gint64 id, position = 0;

	if (!sql_do(db, error,
		    "INSERT INTO measurements (run, machine, variant, cell, round, paired, "
		    "invalid, parser_version) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		    "isssiisi", run_id, measurement->machine, measurement->variant,
		    measurement->cell, (gint64)measurement->round, (gint64)measurement->paired,
		    measurement->invalid, (gint64)parser_version))
		return false;
	id = measurement->id = sqlite3_last_insert_rowid(db->handle);
	FOR_EACH(struct sample, sample, measurement->samples)
		if (!sql_do(db, error, "INSERT INTO samples VALUES (?, ?, ?, ?, ?)", "iisds", id,
			    position++, sample->metric, sample->value, sample->missing))
			return false;
	FOR_EACH(struct observation, seen, measurement->observations)
		if (!sql_do(db, error, "INSERT INTO observations VALUES (?, ?, ?, ?, ?)", "iisss",
			    id, position++, seen->subject, seen->asked, seen->observed))
			return false;
	JSON_FOR_EACH_KEY(name, measurement->evidence)
		if (!sql_do(db, error, "INSERT INTO evidence VALUES (?, ?, ?)", "iss", id, name,
			    json_get_text(measurement->evidence, name)))
			return false;
	return true;
}

bool db_add_measurement(struct db *db, gint64 run_id, struct measurement *measurement,
			int parser_version, GError **error)
{
	return sql_script(db, "BEGIN IMMEDIATE", error) &&
	       sql_end(db, insert_measurement(db, run_id, measurement, parser_version, error),
		       error);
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

static bool insert_run(struct db *db, struct run *run, GError **error)
{
	g_autofree char *setup = json_to_text(run->setup, JSON_COMPACT);

	if (!sql_do(db, error,
		    "INSERT INTO runs VALUES (CASE WHEN ?1 > (SELECT coalesce(max(seq), 0) FROM "
		    "sqlite_sequence WHERE name = 'runs') THEN ?1 END, "
		    "strftime('%Y-%m-%dT%H:%M:%SZ'), ?2, ?3, ?4)",
		    "isss", run->id, run->state, run->baseline, setup))
		return false;
	run->id = sqlite3_last_insert_rowid(db->handle);
	if (!insert_variants(db, run, error))
		return false;
	FOR_EACH(struct measurement, measurement, run->measurements)
		if (!insert_measurement(db, run->id, measurement, 0, error))
			return false;
	return true;
}

bool db_add_run(struct db *db, struct run *run, GError **error)
{
	return sql_script(db, "BEGIN IMMEDIATE", error) &&
	       sql_end(db, insert_run(db, run, error), error);
}

bool db_update_run(struct db *db, const struct run *run, GError **error)
{
	g_autofree char *setup = json_to_text(run->setup, JSON_COMPACT);

	return sql_script(db, "BEGIN IMMEDIATE", error) &&
	       sql_end(db,
		       sql_do(db, error, "UPDATE runs SET state = ?, setup = ? WHERE id = ?", "ssi",
			      run->state, setup, run->id) &&
			       insert_variants(db, run, error),
		       error);
}
