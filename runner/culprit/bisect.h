/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/session/session.h"

struct bisect_request {
	const struct request *request; /* all but the variants */
	const char *good, *bad; /* as git names them */
	const char *metric;
	int max_rounds; /* where an unclear step is skipped; 0 for the usual number */
};

/*
 * Gives the last comparison, whose run has the conclusion. Sets @is_certain if that names one
 * commit, and the change showed again between that commit and its parent.
 */
struct session *bisect_commits(const struct bisect_request *asked,
			       const struct session_options *options, bool *is_certain,
			       GError **error);
/* Plans the comparison of the ends, and sets how many there are if no commit is skipped. */
struct session *bisect_plan(const struct bisect_request *asked,
			    const struct session_options *options, int *comparisons,
			    GError **error);
