/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Which cells a search tries next, and which it measures. Nothing here runs one. */

#include "runner/search/candidate.h"

bool candidate_runs_lines(const struct candidate *candidate);

/* These lists borrow their candidates, none of which has run on the variant yet. */

/* Those that run the changed functions in all the ways that any does, the heaviest, and everyday
 * operations beside them. */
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
