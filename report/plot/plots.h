/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/layout/report.h"
#include "report/layout/history.h"

struct plot {
	char *name, *title, *svg;
};
DEFINE_LIST(Plots, struct plot)

/*
 * What report/plot/plot.py draws for a report. @latencies is NULL, or gives for each cell and
 * variant the pooled histogram of completion latency, as pairs of nanoseconds and count.
 */
json_t *plots_describe(const struct comparison *comparison, const struct report_options *options,
		       json_t *latencies);

json_t *plots_describe_history(const History *history);
/* Draws them as @type, "svg" or "png", into @dir. Gives the names of the files. */
Strings *plots_save(const json_t *description, const char *dir, const char *type, GError **error);
/* Draws them for a page. */
Plots *plots_draw(const json_t *description, GError **error);
