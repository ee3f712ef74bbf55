/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/tally.h"
#include "report/analysis/comparison.h"
#include "runner/scan/scan.h"

enum step_outcome {
	STEP_MEASURED,
	STEP_BASE_UNBUILT,
	STEP_END_UNBUILT,
	STEP_BASE_BROKEN,
	STEP_END_BROKEN
};

/* One gate of a scan: some commits in a row against the parent of the first. */
struct step {
	Commits *span;
	const Commits *range; /* all of the scan */
	enum step_outcome outcome;
	char *trouble; /* in a line, unless it was measured */
	struct run *run; /* NULL if a side does not build */
	/* Only if it was measured. */
	struct comparison *comparison;
	Tallies *tallies;
	const char *variant;
};

/* What a step measures. Without a @wider one, the changed lines choose. */
struct scope {
	const struct step *wider;
	const Strings *cells; /* of that */
};

/* Measures only what the database lacks, which is how a scan goes on. It takes @span over. */
bool step_take(struct step *step, struct scan *scan, Commits *span, struct scope scope,
	       bool is_alone, GError **error);
/* NULL if it has no run. */
const char *step_uid(const struct step *step);
void step_clear(struct step *step);
typedef struct step Step;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Step, step_clear)
