/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What the samples have to be for a pass; docs/verdict.md has the rule. Each gives a reason, or
 * NULL.
 */
#include "report/analysis/comparison.h"

/* Results that were lost, or that show no I/O. */
char *gaps_that_break(const struct run *run, const Rows *voters);
/* Shards or rounds that are not here. */
char *gaps_in_samples(const struct run *run, const Rows *voters);
/* Code or cells that the variant was not seen in. */
char *gaps_in_coverage(const struct run *run, const char *variant);

/* What rules a pass out although the samples alone do not show it; NULL if nothing does. */
char *gaps_beyond_samples(const struct run *run);
