/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/analysis/comparison.h"

/* Sets in_mixed_cell. The rows from @first on are those of one variant in one cell. */
void directions_mark(Rows *rows, guint first);
