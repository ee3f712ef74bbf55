/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A thin layer over SQLite, for db/ alone. Values are only ever bound, never pasted into SQL. */
#include "db/db.h"

#include <sqlite3.h>

struct db {
	char *path;
	int folder; /* for claims; -1 until one is needed */
	sqlite3 *handle;
	GHashTable *statements; /* prepared once each, by the address of their text */
};

/* A statement in use. Leaving its scope resets it, which lets go of the database. */
typedef sqlite3_stmt Query;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, sqlite3_reset)

/* @types has a letter for each argument: s for text, i for gint64, d for double, b for a
 * GByteArray. NULL and NaN are null. */
Query *sql_query(struct db *db, GError **error, const char *sql, const char *types, ...);
/* True while there is a row. At the end it is false with *@error unset; @query may be NULL. */
bool sql_next(struct db *db, Query *query, GError **error);
/* Runs a query that gives no rows. */
bool sql_finish(struct db *db, Query *query, GError **error);
#define sql_do(db, error, ...) sql_finish(db, sql_query(db, error, __VA_ARGS__), error)
bool sql_script(struct db *db, const char *sql, GError **error);
/* Commits the open transaction if @ok, else rolls it back. */
bool sql_end(struct db *db, bool ok, GError **error);
bool sql_fail(const struct db *db, GError **error);

static inline const char *sql_text(Query *query, int column)
{
	return (const char *)sqlite3_column_text(query, column);
}

/* write.c: steps of a transaction. */
bool sql_insert_run(struct db *db, struct run *run, GError **error);
bool sql_update_run(struct db *db, const struct run *run, GError **error);
bool sql_insert_measurement(struct db *db, gint64 run_id, struct measurement *measurement,
			    GError **error);
bool sql_insert_samples(struct db *db, const struct measurement *measurement, GError **error);

/* evidence.c: the same. */
bool sql_insert_evidence(struct db *db, const struct measurement *measurement, GError **error);

/* schema.c */
bool schema_upgrade(struct db *db, bool adds_runs, GError **error);
