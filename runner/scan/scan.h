/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/scan/commits.h"
#include "runner/session/session.h"

/* A verdict for each commit of a range. */
struct scan {
	struct request *request; /* all but the variants */
	struct session_options options;
	char *repository, *good, *tip;
	bool is_on_fixed_source; /* --kernel stands for the good commit */
	char *settings; /* a hash of the request; only what was found under the same counts */
	struct db *db;
	json_t *run_numbers; /* by uid */
	Commits *commits;
	JointChanges *changes; /* among the range's commits, the oldest first */
	guint stored_changes;
	gint64 latest_run;
};

/* Reads the range, and what the database knows of it. request->shard is a share of the commits. */
struct scan *scan_open(const char *range, const struct request *request,
		       const struct session_options *options, GError **error);
/* Stores the verdicts and changes that are new. */
bool scan_store(struct scan *scan, GError **error);
/* The number of the run with that uid; 0 if it is gone. */
gint64 scan_find_run(const struct scan *scan, const char *uid);
void scan_free(struct scan *scan);
typedef struct scan Scan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

/* search.c. Measures until each commit has its verdict. */
bool scan_measure(struct scan *scan, GError **error);
