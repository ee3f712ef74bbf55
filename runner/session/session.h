/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "db/db.h"
#include "runner/bench/bench.h"
#include "runner/coverage/watch.h"

/* What a command gives every session, beside its request. */
struct session_options {
	struct progress *progress;
	const char *db_path;
	const char *command_line; /* as it was typed */
	const char *label; /* for a new run; or NULL */
	bool dry_run;
	bool only_reads; /* the experiment is all that is wanted, so nothing has to be installed */
};

/* A run that is under way. */
struct session {
	struct session_options options;
	struct request *request;
	struct plan *plan;
	struct machine *machine;
	struct db *db;
	struct run *run;
	struct setup
		*identity; /* of what the plan measures; NULL where nothing is to be measured */
	Watches *watches; /* one for each of the plan's variants, once they are built */
	struct bench bench;
	gint64 figures_shown; /* when they last were */
	struct recipe *unstored_recipe; /* the next measurement takes it into the database */
};

/*
 * Makes the plan, for a new run or else for @earlier, which it takes over. Unless it is a dry run,
 * it locks the boxes, and clears away what a run that was killed has left on them.
 */
struct session *session_plan(const struct request *request, struct run *earlier,
			     const struct session_options *options, GError **error);
/* Builds, measures and stores, and puts the machines back. Whatever breaks, the run keeps what it
 * has. */
bool session_measure(struct session *session, GError **error);
/* Puts the machines back. False if that failed, or if the work before had not @succeeded. */
bool session_restore(struct session *session, bool succeeded, GError **error);
/* Whether a report of a run that broke would say anything. */
bool session_has_results(const struct session *session);
/* Refuses to extend a run by a variant that it has. */
bool session_check_new_names(const struct session *session, GError **error);
void session_free(struct session *session);

typedef struct session Session;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)
