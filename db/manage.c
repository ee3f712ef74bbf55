// SPDX-License-Identifier: GPL-2.0-or-later
/* Changing runs that are stored: deleting, deriving again, and joining databases. */
#include "db/sql.h"

static bool delete_each(struct db *db, const GArray *ids, GError **error)
{
	for (guint i = 0; i < ids->len; i++) {
		gint64 id = g_array_index(ids, gint64, i);

		if (db_run_is_claimed(db, id))
			return fail_input(error,
					  "run %" G_GINT64_FORMAT
					  " is still being measured; stop it first",
					  id);
		if (!sql_do(db, error, "DELETE FROM runs WHERE id = ?", "i", id))
			return false;
	}
	return true;
}

bool db_delete_runs(struct db *db, const GArray *ids, GError **error)
{
	return sql_script(db, "BEGIN IMMEDIATE", error) &&
	       sql_end(db, delete_each(db, ids, error), error);
}

static char *measurement_key(const struct measurement *measurement)
{
	return g_strdup_printf("%s\x1f%s\x1f%s\x1f%d", measurement->machine, measurement->variant,
			       measurement->cell, measurement->round);
}

static bool copy_measurements(struct db *db, const struct run *run, struct db *source,
			      const struct run *from, int *count, GError **error)
{
	g_autoptr(GHashTable) present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      NULL);

	FOR_EACH(struct measurement, measurement, run->measurements)
		g_hash_table_add(present, measurement_key(measurement));
	FOR_EACH(struct measurement, measurement, from->measurements) {
		g_autofree char *key = measurement_key(measurement);

		if (g_hash_table_contains(present, key))
			continue;
		if (!db_load_evidence(source, measurement, error) ||
		    !sql_insert_measurement(db, run->id, measurement, error))
			return false;
		json_object_clear(measurement->evidence);
		++*count;
	}
	return true;
}

static char *taken_with(struct db *db, struct measurement *measurement, GError **error)
{
	char *text = NULL;

	if (db_load_evidence(db, measurement, error))
		text = g_strdup(json_get_text(measurement->evidence, "window.json") ?: "");
	json_object_clear(measurement->evidence);
	return text;
}

bool db_find_divergence(struct db *db, const struct run *run, struct db *source,
			const struct run *from, char **divergence, GError **error)
{
	g_autoptr(GHashTable) present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      NULL);
	char *only_there = NULL;
	guint shared = 0;

	FOR_EACH(struct measurement, measurement, run->measurements)
		g_hash_table_insert(present, measurement_key(measurement), measurement);
	FOR_EACH(struct measurement, measurement, from->measurements) {
		g_autofree char *key = measurement_key(measurement);
		struct measurement *twin = g_hash_table_lookup(present, key);
		g_autofree char *ours = twin ? taken_with(db, twin, error) : NULL;
		g_autofree char *theirs = ours ? taken_with(source, measurement, error) : NULL;

		if (twin && !theirs)
			return false;
		if (!streq(ours, theirs)) {
			*divergence = g_steal_pointer(&theirs);
			return true;
		}
		shared += twin != NULL;
		only_there = only_there ?: twin ? NULL : measurement->variant;
	}
	/* Shards are meant to have what the others lack. */
	if (only_there && shared < run->measurements->len && !run->setup->shards)
		*divergence = g_strdup(only_there);
	return true;
}

bool db_copy_run(struct db *db, struct run *run, struct db *source, const struct run *from,
		 int *count, GError **error)
{
	return sql_script(db, "BEGIN IMMEDIATE", error) &&
	       sql_end(db,
		       (run->id ? sql_update_run(db, run, error) :
				  sql_insert_run(db, run, error)) &&
			       copy_measurements(db, run, source, from, count, error),
		       error);
}

bool db_replace_samples(struct db *db, const struct measurement *measurement, GError **error)
{
	return sql_script(db, "BEGIN IMMEDIATE", error) &&
	       sql_end(db,
		       sql_do(db, error, "DELETE FROM samples WHERE measurement = ?", "i",
			      measurement->id) &&
			       sql_do(db, error,
				      "UPDATE measurements SET parser_version = ?, invalid = ? "
				      "WHERE id = ?",
				      "isi", (gint64)measurement->parser_version,
				      measurement->invalid, measurement->id) &&
			       sql_insert_samples(db, measurement, error),
		       error);
}
