/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a search knows of one cell, for one variant. */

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
	double size; /* of all that it ran there */
	double loss, gain; /* the largest that its figures seem to show, as logarithms */
	bool has_like_course; /* those are against the baseline after the same cells */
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
/* Those of the baseline after the same cells as the variant will have before it. */
void candidate_take_figures(struct candidate *candidate, const struct glimpse *glimpse);
void candidate_take_variant(struct candidate *candidate, const struct watch *watch,
			    const struct glimpse *glimpse);

double candidate_share_of(const struct candidate *candidate, const char *function);
