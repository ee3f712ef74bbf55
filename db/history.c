// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/sql.h"
#include "model/setup_json.h"

/* A copy is no new measurement. A set-up without conditions does not mark each of its copies. */
#define IS_REUSED \
	"(EXISTS (SELECT 1 FROM observations o WHERE o.measurement = m.id AND o.subject = " \
	"'" SUBJECT_REUSED "') OR " \
	"(json_extract(r.setup, '$.conditions') IS NULL AND m.variant = r.baseline AND m.round " \
	"<= " \
	"coalesce(json_extract(r.setup, '$.variants[0].reused_rounds'), 0)))"

/* The set-up is read once for all the points of its run. */
static CellKeys *keys_of_point(Query *row, struct run *latest)
{
	if (latest->id != sqlite3_column_int64(row, 4)) {
		latest->id = sqlite3_column_int64(row, 4);
		record_free(latest->setup);
		latest->setup = setup_from_text(sql_text(row, 9));
	}
	return setup_cell_keys(latest->setup, sql_text(row, 2));
}

HistoryPoints *db_history(struct db *db, const char *metric, const char *variant, GError **error)
{
	g_autoptr(HistoryPoints) points = g_ptr_array_new_with_free_func(history_point_free);
	g_autoptr(Run) latest = run_new();
	GError *cause = NULL;
	g_autoptr(Query) query =
		sql_query(db, &cause,
			  "SELECT m.machine, coalesce(json_extract(r.setup, '$.experiment'), ''), "
			  "m.cell, m.variant, r.id, r.started, "
			  "json_extract(r.setup, '$.label'), avg(s.value), count(*), r.setup "
			  "FROM runs r JOIN measurements m ON m.run = r.id JOIN samples s ON "
			  "s.measurement = m.id "
			  "WHERE s.metric = ?1 AND s.value IS NOT NULL AND m.variant = "
			  "coalesce(?2, r.baseline) "
			  "AND NOT coalesce(json_extract(r.setup, '$.profiled'), 0) AND "
			  "json_extract(r.setup, '$.bisection') IS NULL "
			  "AND NOT " IS_REUSED " "
			  "GROUP BY r.id, m.machine, m.cell ORDER BY r.started, r.id, min(m.id)",
			  "ss", metric, variant);

	while (sql_next(db, query, &cause)) {
		struct history_point *point = g_new(struct history_point, 1);

		*point = (struct history_point){
			.machine = g_strdup(sql_text(query, 0)),
			.experiment = g_strdup(sql_text(query, 1)),
			.cell = g_strdup(sql_text(query, 2)),
			.keys = keys_of_point(query, latest),
			.variant = g_strdup(sql_text(query, 3)),
			.run = sqlite3_column_int64(query, 4),
			.started = g_strdup(sql_text(query, 5)),
			.label = g_strdup(sql_text(query, 6)),
			.value = sqlite3_column_double(query, 7),
			.samples = sqlite3_column_int(query, 8),
		};
		g_ptr_array_add(points, point);
	}
	if (!cause)
		return g_steal_pointer(&points);
	g_propagate_error(error, cause);
	return NULL;
}
