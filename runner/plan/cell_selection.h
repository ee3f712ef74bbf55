/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/matrix.h"

/*
 * Leaves the cells that --cell asks for, which have their keys and settings and are not yet
 * checked. A key that is no axis is looked up in the settings.
 */
bool cells_select(Cells *cells, const char *option, const struct workload_kind *workload,
		  GError **error);
