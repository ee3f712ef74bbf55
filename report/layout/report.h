/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/tally.h"
#include "report/analysis/comparison.h"
#include "report/layout/document.h"

/* What a report shows. */
struct report_options {
	const char *const *metrics; /* NULL: the usual ones in a table, all in CSV and JSON */
	bool gate; /* show the votes, and end with the gate's */
	const char *layout; /* one of REPORT_LAYOUTS; NULL for the run's own */
	const Tallies *tallies; /* from which to name the functions whose cost changed; or NULL */
	int most_rows; /* of the table of a summary; 0 for as many as it takes by itself */
	bool leaves_files_out; /* of a letter, for want of room */
	const struct run *packed; /* that which the run repeats; or NULL */
};

Document *report_document(const struct comparison *comparison,
			  const struct report_options *options);

/* The same for a browser: the verdict, a summary, and all the rest under headings and folds. */
Document *page_document(const struct comparison *comparison, const struct report_options *options);
bool report_is_brief(const struct run *run, const struct report_options *options);
