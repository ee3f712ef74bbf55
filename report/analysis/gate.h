/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/analysis/comparison.h"

/* Sets each row's vote, and the comparison's. Each variant is judged as if it were alone. */
void gate_judge(struct comparison *comparison);
/* The cells that more rounds could decide. */
Strings *gate_undecided_cells(const struct comparison *comparison, const char *variant);
/* The same, but none once the variant is decided. */
Strings *gate_open_cells(const struct comparison *comparison, const char *variant);

/*
 * A growing run is judged only at a few sizes, fixed in advance, which share the error rates.
 * This is the size after @rounds; it equals @rounds at the last.
 */
int gate_next_look(int rounds, int max_rounds);
int gate_count_looks(int first_rounds, int max_rounds);

/* One sentence: "Gate: FAIL. 2 of 32 ...". */
char *gate_summary(const struct comparison *comparison);
