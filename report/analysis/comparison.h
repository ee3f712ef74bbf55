/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/cell_kind.h"
#include "model/metric.h"
#include "report/analysis/rules.h"
#include "report/analysis/stats.h"

enum verdict {
	VERDICT_NONE,
	VERDICT_BETTER,
	VERDICT_WORSE,
	VERDICT_SAME,
	VERDICT_UNCLEAR,
	VERDICT_NEUTRAL,
	VERDICT_MISSING
};

/* In rising order of what decides the whole gate. */
enum vote { VOTE_NONE, VOTE_PASS, VOTE_INCONCLUSIVE, VOTE_FAIL, VOTE_BROKEN };

/* One metric in one cell: a variant against the baseline. */
struct row {
	const char *cell, *metric, *variant;
	struct metric about;
	enum cell_kind kind;
	struct estimate estimate;
	struct interval interval; /* 95% */
	GArray *baseline_values, *values; /* every sample that is not missing */
	double baseline_mean, mean; /* for a table of its own: over all of those, paired or not */
	bool is_relative; /* the baseline has been made 100 */
	struct threshold threshold;
	double scatter_allowance; /* the part of it that is there because boots stray */
	enum verdict verdict;
	const char *missing; /* why some sample is; NULL if none is */
	bool is_untimed; /* all that are missing are so by design */
	const char *caveat; /* why the figures are weaker than they look; or NULL */
	/* Percentiles at the top of fio's range, which are only lower bounds. */
	bool baseline_is_bound, value_is_bound;
	int unpartnered; /* rounds that are paired, and have only one side */
	bool in_mixed_cell; /* it is of one direction, and says more than the total */
	bool stands_for_iops; /* its cell has none by design, so it votes in their place */
	const struct row *traded_for; /* a gain of like size, for which its loss is inconclusive */
	bool measured; /* a side has a sample, if only a missing one */
	enum vote vote;
};
DEFINE_LIST(Rows, struct row)

/* Every variant against the baseline. It points into the run. */
struct comparison {
	const struct run *run;
	Strings *cells, *metrics; /* in order */
	Strings *variants; /* without the baseline */
	Rows *rows; /* by variant, then cell, then metric */
	GHashTable *keys, *kinds; /* of each cell */
	VoteTable *votes;
	bool is_relative; /* so is each row */
	enum vote vote; /* the gate's */
	Strings *undecided; /* the variants that more rounds could decide */
	char *broken; /* with VOTE_BROKEN: why */
	char *unseen; /* with VOTE_INCONCLUSIVE: what a pass lacks, if not just narrower intervals
		       */
	int more_rounds; /* with VOTE_INCONCLUSIVE: about how many would decide; 0 if no number is
			    in sight */
};

/* Refuses a run whose comparison would take gigabytes. */
bool comparison_check_size(const struct run *run, GError **error);
/* With the gate's votes. A metric in @also gets rows even if the run lacks it. */
struct comparison *comparison_make(const struct run *run, const char *const *also);
const CellKeys *comparison_keys(const struct comparison *comparison, const char *cell);
void comparison_free(struct comparison *comparison);
typedef struct comparison Comparison;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* NULL for VERDICT_NONE and VOTE_NONE. */
const char *verdict_name(enum verdict verdict);
const char *vote_name(enum vote vote);
const char *method_name(enum method method);
