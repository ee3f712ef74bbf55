/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a search knows of each cell for one variant, and what it makes of that. Nothing here runs
 * one. */

#include "runner/coverage/watch.h"
#include "runner/plan/matrix.h"
#include "runner/search/remembered.h"

struct candidate {
	const struct cell *cell;
	json_t *figures; /* on the baseline, or until it has run there on a guide; NULL if it failed
			  */
	bool has_warning; /* there */
	bool is_tried_on_baseline;
	GHashTable *functions, *blocks; /* those of the changed code that it ran there; the first
					   with their shares */
	double share; /* of that code in all that it ran */
	GArray *runs[SIDES]; /* struct line_runs; NULL until it has run on that side */
	double size[SIDES]; /* of all that it ran */
	double loss, gain; /* the largest that its figures seem to show, as logarithms */
	char *fault; /* on the variant alone */
};
DEFINE_LIST(Candidates, struct candidate)

struct candidate *candidate_new(const struct cell *cell);
void candidate_free(void *candidate);
/* @functions are the changed ones, where the guide has them. */
void candidate_take_guide(struct candidate *candidate, const GArray *functions,
			  const struct glimpse *glimpse);
void candidate_take_baseline(struct candidate *candidate, const struct watch *watch,
			     const struct glimpse *glimpse);
void candidate_take_variant(struct candidate *candidate, const struct watch *watch,
			    const struct glimpse *glimpse);

bool candidate_runs_lines(const struct candidate *candidate);

/* These lists borrow their candidates, none of which has run on the variant yet. */

/* Those that run the changed functions in all the ways that any does, and the heaviest. */
Candidates *candidates_to_try_first(const Candidates *all, const struct watch *watch);
/* Those that might run an added line which none has so far; none once all are seen. */
Candidates *candidates_for_unseen(const Candidates *all, const struct watch *watch);
bool candidates_leave_lines_unseen(const Candidates *all, const struct watch *watch);
/* Each as FILE:LINE. */
Strings *candidates_unseen_lines(const Candidates *all, const struct watch *watch);
/* Whether a line runs only as a disk, a mount or a module is set up, and so may set limits for any
 * I/O. */
bool candidates_show_set_up_line(const Candidates *all, const struct watch *watch);
/* The microbenchmarks to try on two CPUs, first the @heaviest, and then those where a line may only
 * run under contention. */
Candidates *candidates_to_double(const Candidates *all, const struct watch *watch, guint *heaviest);

/* Adds the name of each cell to measure to @chosen. */
void candidates_choose(const Candidates *all, const struct watch *watch, bool wants_fio_on_two_cpus,
		       Strings *chosen);

/* A line may set what other code reads, so these are everyday operations on a stack where it runs.
 */
Candidates *candidates_for_side_effects(const Candidates *all);
