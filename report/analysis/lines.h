/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Which of a variant's changed lines ran in a measured window. */

#include "model/coverage.h"
#include "model/run.h"

struct line_coverage {
	const struct diff_line *line;
	const char *state; /* NULL for a line of context, and for one with code where nothing could
			      tell */
	double runs; /* in a round */
	Strings *cells;
};
DEFINE_LIST(LineCoverages, struct line_coverage)

/* In the order of the diff. With @cell, only that one counts. */
LineCoverages *lines_of(const struct run *run, const char *variant, const char *cell);
/* Whether the run could tell. */
bool lines_were_watched(const struct run *run, const char *variant);
/* A pass needed it to run, and it did not. */
bool line_is_unseen(const struct line_coverage *coverage);
/* Whether as many of each patch have run as the gate asks. */
bool lines_are_enough(const struct run *run, const LineCoverages *lines);
/* Why they rule a pass out; or NULL. */
char *lines_gap(const struct run *run, const char *variant);
/* A sentence; NULL if it has no lines. */
char *lines_summary(const struct run *run, const char *variant);

/* Those in which a changed line of any variant ran. */
Strings *cells_with_lines(const struct run *run);
