/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What each patch of a series adds: every step against the one before it. */
#include "report/layout/selection.h"

struct series_step {
	struct run run;
	struct comparison *comparison;
	struct selection selection;
};

/* Whether each variant is the one before it with a patch more. */
bool comparison_has_steps(const struct comparison *comparison);
/* Fills @step in for the run's variant at @index, and gives its selection. */
struct selection *series_step_compare(struct series_step *step, const struct selection *whole,
				      guint index);
void series_step_clear(struct series_step *step);

void layout_steps(Document *document, const struct selection *selection);
