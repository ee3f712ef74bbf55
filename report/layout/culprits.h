/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The functions and variables at which the tally changed. */
#include "model/tally.h"
#include "report/analysis/comparison.h"
#include "report/analysis/shifts.h"
#include "report/layout/document.h"

/* For each variant that fails the gate, in brief, where it does so most. */
void culprits_of_failure(Document *document, const struct comparison *comparison,
			 const Tallies *tallies);
/* For every variant in every cell. */
void culprits_in_full(Document *document, const struct comparison *comparison,
		      const Tallies *tallies);

/* For one variant in one cell, if that has a tally. */
void culprits_in_cell(Document *document, const struct comparison *comparison,
		      const struct tally_pair *pair);
