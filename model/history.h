/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/list.h"
#include "model/cell_keys.h"

/* One run's mean of a metric, in one cell. */
struct history_point {
	char *machine, *experiment, *cell, *variant;
	CellKeys *keys;
	gint64 run;
	char *started, *label;
	double value;
	int samples;
};
DEFINE_LIST(HistoryPoints, struct history_point)

void history_point_free(void *point);
