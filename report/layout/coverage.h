/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/analysis/comparison.h"
#include "report/layout/document.h"

/* The lines that a pass lacks, and what would reach them. */
void say_unseen_lines(Document *document, const struct comparison *comparison);
/* The changed lines that ran most often in one cell. */
void say_lines_in_cell(Document *document, const struct comparison *comparison, const char *variant,
		       const char *cell);
/* Each variant's whole diff, with each changed line's state, runs and cells. */
void coverage_in_full(Document *document, const struct comparison *comparison);
