/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Which cells changed most. */

#include "report/analysis/comparison.h"

/* The largest that is shown among the figures of a cell that vote, in thresholds; 0 if none is
 * beyond its own. */
double comparison_change_in(const struct comparison *comparison, const char *cell);
double row_shown_change(const struct row *row);
void put_largest_changes_first(struct comparison *comparison);

/* NULL if no figure of the variant fails. */
const struct row *comparison_worst_failure(const struct comparison *comparison,
					   const char *variant);

/* The size of its change in thresholds, whether or not that is shown. */
double row_weight(const struct row *row);
