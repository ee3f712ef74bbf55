/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Which of a patch's changed lines ran in a measured window. */

#include "model/measurement.h"

/* Runs store these, and JSON has them. */
#define LINE_RAN "ran"
#define LINE_SAME_CODE "same code" /* it compiles to what was there, or to nothing */
#define LINE_COLD "cold" /* it only handles an error, or starts or ends a module or the kernel */
#define LINE_OUTSIDE "outside" /* it is no part of the storage stack */
#define LINE_NOT_RUN "not run"
#define LINE_NOT_BUILT "not built"

/* How often one part of a line ran in one measurement. The line is an index into a variant's. */
struct line_runs {
	guint line, part;
	guint64 runs;
};

/* The baseline's measurements have the lines that each variant removes. */
void measurement_set_line_runs(struct measurement *measurement, const char *variant,
			       const GArray *runs);
/* NULL if nothing could tell. */
GArray *measurement_line_runs(const struct measurement *measurement, const char *variant);
