/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Finding runs in a database, and taking them further. */
#include "db/db.h"
#include "lib/progress.h"

/* The run that @name numbers, or the latest with that label; the latest of all if it is NULL. */
struct run *find_run(struct db *db, const char *name, GError **error);
/* The same for several, joined into one as by runs_join(). */
struct run *find_runs(struct db *db, const char *const *names, bool force, GError **error);
/* Narrows a run to some of its variants. NULL keeps its baseline, and all of them. */
bool run_choose_variants(struct run *run, const char *baseline, const char *list, GError **error);

/* The request that finishes @run. */
struct request *request_to_resume(const struct run *run, GError **error);
/* The request that adds @variants to @run, in rounds of their own. Notes that in its set-up. */
struct request *request_to_extend(struct run *run, const char *const *variants, GError **error);

/* All are looked up first, so that a slip deletes nothing, and "latest" twice only one. */
bool delete_runs(struct db *db, const char *const *names, struct progress *progress,
		 GError **error);
/* Takes the samples of @run from its evidence again. */
bool derive_run(struct db *db, struct run *run, struct progress *progress, GError **error);
