// SPDX-License-Identifier: GPL-2.0-or-later
/* Evidence is a blob: its length in four bytes, then its text through zlib. Format 1 has text. */
#include "db/sql.h"

#include <zlib.h>

#define LENGTH_BYTES sizeof(guint32)
/* zlib packs no better, so a longer length is damage. */
#define BEST_RATIO 1100

static GByteArray *deflated(const char *text)
{
	guint32 length = strlen(text), stored = GUINT32_TO_LE(length);
	uLongf size = compressBound(length);
	GByteArray *blob = g_byte_array_set_size(g_byte_array_new(), LENGTH_BYTES + size);

	memcpy(blob->data, &stored, LENGTH_BYTES);
	compress(blob->data + LENGTH_BYTES, &size, (const Bytef *)text, length);
	return g_byte_array_set_size(blob, LENGTH_BYTES + size);
}

/* NULL if it is damaged. */
static char *inflated(const guint8 *blob, size_t size)
{
	g_autofree char *text = NULL;
	guint32 stored;
	uLongf length;

	if (size < LENGTH_BYTES)
		return NULL;
	memcpy(&stored, blob, LENGTH_BYTES);
	length = MIN(GUINT32_FROM_LE(stored), BEST_RATIO * size);
	text = g_malloc0(length + 1);
	return uncompress((Bytef *)text, &length, blob + LENGTH_BYTES, size - LENGTH_BYTES) ==
			       Z_OK ?
		       g_steal_pointer(&text) :
		       NULL;
}

bool sql_insert_evidence(struct db *db, const struct measurement *measurement, GError **error)
{
	JSON_FOR_EACH_KEY(name, measurement->evidence) {
		g_autoptr(GByteArray) blob = deflated(json_get_text(measurement->evidence, name) ?:
							      "");

		if (!sql_do(db, error, "INSERT INTO evidence VALUES (?, ?, ?)", "isb",
			    measurement->id, name, blob))
			return false;
	}
	return true;
}

bool db_load_evidence(struct db *db, struct measurement *measurement, GError **error)
{
	GError *cause = NULL;
	g_autoptr(Query) query = sql_query(
		db, &cause, "SELECT name, text FROM evidence WHERE measurement = ? ORDER BY rowid",
		"i", measurement->id);

	while (sql_next(db, query, &cause)) {
		g_autofree char *text = sqlite3_column_type(query, 1) == SQLITE_BLOB ?
						inflated(sqlite3_column_blob(query, 1),
							 sqlite3_column_bytes(query, 1)) :
						g_strdup(sql_text(query, 1));

		if (!text)
			return fail_input(
				error,
				"%s: the evidence %s of %s, round %d, is damaged; delete that run",
				db->path, sql_text(query, 0), measurement->variant,
				measurement->round);
		json_set_text(measurement->evidence, sql_text(query, 0), text);
	}
	if (cause)
		g_propagate_error(error, cause);
	return !cause;
}
