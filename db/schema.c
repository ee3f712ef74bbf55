// SPDX-License-Identifier: GPL-2.0-or-later
/* Migration N takes a database from format N - 1 to N. Add to the list; never edit a released one.
 */
#include "db/sql.h"

#define APPLICATION_ID 1885496936 /* "pbnh" */

static const char *const migrations[] = {
	/* 1 */
	"PRAGMA application_id = " G_STRINGIFY(
		APPLICATION_ID) ";\n"
				"CREATE TABLE runs (\n"
				"  id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
				"  started TEXT NOT NULL,\n"
				"  state TEXT NOT NULL,\n"
				"  baseline TEXT NOT NULL,\n"
				"  setup TEXT NOT NULL);\n"
				"CREATE TABLE variants (\n"
				"  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
				"  position INTEGER NOT NULL,\n"
				"  name TEXT NOT NULL,\n"
				"  PRIMARY KEY (run, name));\n"
				"CREATE TABLE measurements (\n"
				"  id INTEGER PRIMARY KEY,\n"
				"  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
				"  machine TEXT NOT NULL,\n"
				"  variant TEXT NOT NULL,\n"
				"  cell TEXT NOT NULL,\n"
				"  round INTEGER NOT NULL,\n"
				"  paired INTEGER NOT NULL,\n"
				"  invalid TEXT,\n"
				"  parser_version INTEGER NOT NULL);\n"
				"CREATE INDEX measurements_by_run ON measurements (run);\n"
				"CREATE TABLE samples (\n"
				"  measurement INTEGER NOT NULL REFERENCES measurements ON DELETE "
				"CASCADE,\n"
				"  position INTEGER NOT NULL,\n"
				"  metric TEXT NOT NULL,\n"
				"  value REAL,\n"
				"  missing TEXT,\n"
				"  CHECK ((value IS NULL) != (missing IS NULL)),\n"
				"  PRIMARY KEY (measurement, position)) WITHOUT ROWID;\n"
				"CREATE TABLE observations (\n"
				"  measurement INTEGER NOT NULL REFERENCES measurements ON DELETE "
				"CASCADE,\n"
				"  position INTEGER NOT NULL,\n"
				"  subject TEXT NOT NULL,\n"
				"  asked TEXT,\n"
				"  observed TEXT NOT NULL,\n"
				"  PRIMARY KEY (measurement, position)) WITHOUT ROWID;\n"
				"CREATE TABLE evidence (\n"
				"  measurement INTEGER NOT NULL REFERENCES measurements ON DELETE "
				"CASCADE,\n"
				"  name TEXT NOT NULL,\n"
				"  text TEXT NOT NULL,\n"
				"  UNIQUE (measurement, name));\n"
				"CREATE VIEW samples_v1 AS\n"
				"  SELECT m.run, m.machine, m.variant, m.variant = r.baseline AS "
				"is_baseline, m.cell,\n"
				"         m.round, m.paired, s.metric, s.value, s.missing\n"
				"  FROM runs r JOIN measurements m ON m.run = r.id JOIN samples s "
				"ON s.measurement = m.id;\n",
	/* 2: new evidence is compressed, which an earlier release could not read. */
	"",
};

#define NEWEST_FORMAT ((int)G_N_ELEMENTS(migrations))
#define OLDEST_READ_AS_IT_IS 1

static bool read_format(struct db *db, int *format, GError **error)
{
	g_autoptr(Query) query = sql_query(db, error,
					   "SELECT user_version, application_id, (SELECT count(*) "
					   "FROM sqlite_master) "
					   "FROM pragma_user_version, pragma_application_id",
					   "");

	if (!sql_next(db, query, error))
		return false;
	*format = sqlite3_column_int(query, 0);
	if (*format < 0 || (sqlite3_column_int(query, 1) != APPLICATION_ID &&
			    (*format || sqlite3_column_int(query, 2))))
		return fail_input(
			error, "%s: this database is not patchbench's; name another file with --db",
			db->path);
	if (*format > NEWEST_FORMAT)
		return fail_input(error,
				  "%s: a newer patchbench wrote it (format %d; this one knows up "
				  "to %d); upgrade patchbench to read it",
				  db->path, *format, NEWEST_FORMAT);
	return true;
}

static bool migrate(struct db *db, GError **error)
{
	int format;

	/* Another run may have done it while we waited for the lock. */
	if (!read_format(db, &format, error))
		return false;
	for (; format < NEWEST_FORMAT; format++) {
		g_autofree char *stamp = g_strdup_printf("PRAGMA user_version = %d", format + 1);

		if (!sql_script(db, migrations[format], error) || !sql_script(db, stamp, error))
			return false;
	}
	return true;
}

bool schema_upgrade(struct db *db, bool adds_runs, GError **error)
{
	int format;

	if (!read_format(db, &format, error))
		return false;
	return format >= (adds_runs ? NEWEST_FORMAT : OLDEST_READ_AS_IT_IS) ||
	       (sql_script(db, "BEGIN IMMEDIATE", error) && sql_end(db, migrate(db, error), error));
}
