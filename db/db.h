/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The results database. Each call that writes is one transaction. */
#include "model/run.h"
#include "model/history.h"

struct db;

/* With @create, runs can be added, so an older format is brought up to date. Without, the file has
 * to exist. */
struct db *db_open(const char *path, bool create, GError **error);
void db_close(struct db *db);
typedef struct db Db;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)

/* Stores a run with the measurements that it has, and sets its id. An id that it has is kept if
 * that makes it the latest. */
bool db_add_run(struct db *db, struct run *run, GError **error);
/* Its state, its set-up, and variants that it has gained. */
bool db_update_run(struct db *db, const struct run *run, GError **error);
/* Sets its id. */
bool db_add_measurement(struct db *db, gint64 run_id, struct measurement *measurement,
			GError **error);

/* An @id of 0 means the latest. Evidence is left out. */
struct run *db_load_run(struct db *db, gint64 id, GError **error);
bool db_load_evidence(struct db *db, struct measurement *measurement, GError **error);
/* Every run, oldest first, without measurements. */
Runs *db_list_runs(struct db *db, GError **error);
/* Each run's mean of a metric in each cell, oldest first; for @variant, or if NULL the run's
 * baseline. */
HistoryPoints *db_history(struct db *db, const char *metric, const char *variant, GError **error);

/* All of them or none. One that is claimed is refused. */
bool db_delete_runs(struct db *db, const GArray *ids, GError **error);
/* Says, until the database is closed, that this process is measuring the run. */
void db_claim_run(struct db *db, gint64 id);
bool db_run_is_claimed(struct db *db, gint64 id);
/* Its samples, and with them its parser version and its reason for being invalid. */
bool db_replace_samples(struct db *db, const struct measurement *measurement, GError **error);
/*
 * Sets *@divergence, to a text by which that shows, if @from in @source and @run are copies that
 * have each gone on in their own way. The times in a measurement's evidence tell it from any other.
 */
bool db_find_divergence(struct db *db, const struct run *run, struct db *source,
			const struct run *from, char **divergence, GError **error);
/* Stores or updates @run, and adds the measurements of @from in @source that it lacks. All or
 * nothing. */
bool db_copy_run(struct db *db, struct run *run, struct db *source, const struct run *from,
		 int *count, GError **error);
