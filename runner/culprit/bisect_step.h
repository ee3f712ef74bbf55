/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/analysis/comparison.h"
#include "runner/session/session.h"

/* One comparison of a bisection: a commit against an earlier one, in one cell and metric. */
struct bisect_step {
	struct session *session;
	struct comparison *comparison;
	const struct row *row;
};

/*
 * Measures only what the database lacks, which is how a bisection resumes. So it takes at least the
 * rounds of @request, and more if an earlier try of the same step had more.
 */
bool bisect_step_measure(struct bisect_step *step, const struct request *request,
			 const char *metric, const struct session_options *options, GError **error);
void bisect_step_clear(struct bisect_step *step);
