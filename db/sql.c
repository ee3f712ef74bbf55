// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/sql.h"

#include "lib/file.h"

#include <unistd.h>

#define BUSY_TIMEOUT_MS 60000

bool sql_fail(const struct db *db, GError **error)
{
	int code = sqlite3_errcode(db->handle);
	bool bad_file = code == SQLITE_NOTADB || code == SQLITE_CORRUPT ||
			code == SQLITE_CANTOPEN || code == SQLITE_READONLY;

	if (sqlite3_extended_errcode(db->handle) == SQLITE_CONSTRAINT_FOREIGNKEY)
		return fail_broken(error, "%s: the run has been deleted meanwhile; start a new one",
				   db->path);
	return fail_with(error, bad_file ? PB_ERROR_INPUT : PB_ERROR_BROKEN, "%s: %s", db->path,
			 sqlite3_errmsg(db->handle));
}

static void bind_bytes(Query *query, int number, const GByteArray *bytes)
{
	sqlite3_bind_blob(query, number, bytes->data, (int)bytes->len, SQLITE_TRANSIENT);
}

Query *sql_query(struct db *db, GError **error, const char *sql, const char *types, ...)
{
	Query *query = g_hash_table_lookup(db->statements, sql);
	va_list arguments;

	if (!query && sqlite3_prepare_v2(db->handle, sql, -1, &query, NULL) != SQLITE_OK) {
		sql_fail(db, error);
		return NULL;
	}
	g_hash_table_steal(db->statements, sql);
	g_hash_table_insert(db->statements, (void *)sql, query);
	va_start(arguments, types);
	for (int i = 0; types[i]; i++) {
		if (types[i] == 's')
			sqlite3_bind_text(query, i + 1, va_arg(arguments, const char *), -1,
					  SQLITE_TRANSIENT);
		else if (types[i] == 'b')
			bind_bytes(query, i + 1, va_arg(arguments, GByteArray *));
		else if (types[i] == 'i')
			sqlite3_bind_int64(query, i + 1, va_arg(arguments, gint64));
		else
			sqlite3_bind_double(query, i + 1, va_arg(arguments, double));
	}
	va_end(arguments);
	return query;
}

bool sql_next(struct db *db, Query *query, GError **error)
{
	int status = query ? sqlite3_step(query) : SQLITE_DONE;

	return status == SQLITE_ROW || (status != SQLITE_DONE && sql_fail(db, error));
}

bool sql_finish(struct db *db, Query *query, GError **error)
{
	g_autoptr(Query) owned = query;

	return owned && (sqlite3_step(owned) == SQLITE_DONE || sql_fail(db, error));
}

bool sql_script(struct db *db, const char *sql, GError **error)
{
	return sqlite3_exec(db->handle, sql, NULL, NULL, NULL) == SQLITE_OK || sql_fail(db, error);
}

bool sql_end(struct db *db, bool ok, GError **error)
{
	if (ok && sql_script(db, "COMMIT", error))
		return true;
	sql_script(db, "ROLLBACK", NULL);
	return false;
}

static void finalize(void *query)
{
	sqlite3_finalize(query);
}

struct db *db_open(const char *path, bool create, GError **error)
{
	g_autoptr(Db) db = g_new0(struct db, 1);
	/* Absolute, so that SQLite takes no name for a URI or for memory. */
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);

	db->path = g_strdup(path);
	db->folder = -1;
	db->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
	if (!create && !file_exists(path)) {
		fail_input(error,
			   "there is no database %s; \"patchbench run\" makes one, and --db names "
			   "another",
			   path);
		return NULL;
	}
	if (sqlite3_open_v2(absolute, &db->handle,
			    SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0),
			    NULL) != SQLITE_OK) {
		sql_fail(db, error);
		return NULL;
	}
	if (create && sqlite3_db_readonly(db->handle, "main")) {
		fail_input(error,
			   "%s: the database is read-only; make it writable, or name another with "
			   "--db",
			   path);
		return NULL;
	}
	sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
	return sql_script(db, "PRAGMA foreign_keys = ON", error) &&
			       schema_upgrade(db, create, error) ?
		       g_steal_pointer(&db) :
		       NULL;
}

void db_close(struct db *db)
{
	g_hash_table_unref(db->statements);
	sqlite3_close(db->handle);
	if (db->folder >= 0)
		close(db->folder);
	g_free(db->path);
	g_free(db);
}
