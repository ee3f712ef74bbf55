/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Runs candidates once, on the baseline or on the variant, and notes in them what was seen. */

#include "runner/search/candidates.h"
#include "runner/search/search.h"

/* For one variant. */
struct search {
	const struct search_site *site;
	const struct variant *variant;
	const struct watch *watch;
	Candidates *candidates;
	GHashTable *of_cell; /* each cell's candidate */
	GHashTable *names; /* and under which it is remembered */
	GHashTable *names_in_course; /* for what it does after certain others */
	GHashTable *told_faults;
	bool has_broken_course;
	bool guide_lacks_function;
	bool stops_once_seen;
	bool has_fault;
	bool has_twins_on_files;
};

const struct kernel *baseline_kernel(const struct search *search);

/* All that have not run on the baseline. One that a guide knows is left out, unless @also_guided.
 */
bool survey_baseline(struct search *search, bool also_guided, GError **error);

enum trial {
	TRY_LIKE_WITH_LIKE, /* the baseline goes through them in the same way, or has done so */
	TRY_ALL, /* they are held against the baseline's survey */
	TRY_UNTIL_SEEN, /* in their order, until every added line has run */
};

/* It takes @candidates over. */
bool try_on_variant(struct search *search, Candidates *candidates, enum trial how, GError **error);
