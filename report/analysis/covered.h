/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a run covered: its cells, its check of the data, and the code that its variants change. */
#include "report/analysis/comparison.h"

/* Why a variant's change to storage code cannot have been measured; NULL if it can. */
char *coverage_gap(const struct run *run, const char *variant);
/* A few sentences for the verdict, which start with "Covered:". */
char *coverage_summary(const struct comparison *comparison);
