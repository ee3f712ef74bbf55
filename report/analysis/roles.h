/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a row is to the others of its cell: one direction of a mix, or a stand-in for IOPS. */
#include "report/analysis/comparison.h"

/* The rows from @first on are those of one variant in one cell. */
void roles_mark(const struct run *run, Rows *rows, guint first);
