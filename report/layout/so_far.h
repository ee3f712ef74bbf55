/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/analysis/comparison.h"

/* For a run that is still going: a line for each of the cells that have changed most. It gives no
 * verdict. */
char *figures_so_far(const struct comparison *comparison);
