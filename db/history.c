// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/sql.h"

json_t *db_history(struct db *db, const char *metric, const char *variant, GError **error)
{
	g_autoptr(json_t) rows = json_array();
	GError *cause = NULL;
	g_autoptr(Query) query =
		sql_query(db, &cause,
			  "SELECT m.machine, coalesce(json_extract(r.setup, '$.experiment'), ''), "
			  "m.cell, m.variant, r.id, r.started, "
			  "json_extract(r.setup, '$.label'), avg(s.value), count(*) "
			  "FROM runs r JOIN measurements m ON m.run = r.id JOIN samples s ON "
			  "s.measurement = m.id "
			  "WHERE s.metric = ?1 AND s.value IS NOT NULL AND m.variant = "
			  "coalesce(?2, r.baseline) "
			  "AND NOT coalesce(json_extract(r.setup, '$.profiled'), 0) AND "
			  "json_extract(r.setup, '$.bisection') IS NULL "
			  "GROUP BY r.id, m.machine, m.cell ORDER BY r.started, r.id, min(m.id)",
			  "ss", metric, variant);

	while (sql_next(db, query, &cause)) {
		const struct json_member members[] = {
			{ "machine", json_text(sql_text(query, 0)) },
			{ "experiment", json_text(sql_text(query, 1)) },
			{ "cell", json_text(sql_text(query, 2)) },
			{ "variant", json_text(sql_text(query, 3)) },
			{ "run", json_integer(sqlite3_column_int64(query, 4)) },
			{ "started", json_text(sql_text(query, 5)) },
			{ "label", json_text(sql_text(query, 6)) },
			{ "value", json_figure(sqlite3_column_double(query, 7)) },
			{ "n", json_integer(sqlite3_column_int64(query, 8)) },
		};

		json_array_append_new(rows, JSON_FROM(members));
	}
	if (!cause)
		return g_steal_pointer(&rows);
	g_propagate_error(error, cause);
	return NULL;
}
