/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/scan/step.h"

/* What a step that was measured says of its commits. Nothing here measures. */

/* The commit's verdict, but for losses. NULL if others in the step keep it from being seen as it
 * is. */
struct commit_verdict *step_vouch_for(const struct step *step, const struct commit *commit,
				      bool is_alone);
/* Why the figures that bear on the commit neither pass nor fail; or NULL. */
char *step_doubt_about(const struct step *step, const struct commit *commit, bool is_alone);
/* The figure that fails most, with its workload and function; NULL if none fails. */
char *step_describe_failure(const struct step *step);
void step_list_failed_cells(const struct step *step, Strings *cells);

/* Those that fail, or in which one commit's gain may hide another's loss. Adds the likeliest cause
 * of each to @suspects. */
Strings *step_troubled_cells(const struct step *step, Commits *suspects);
bool step_ran_lines_of(const struct step *step, const struct commit *commit, const char *cell);
/* Adds what the step shows in that cell, however small. */
void step_list_changes(const struct step *step, const char *cell, JointChanges *changes);
