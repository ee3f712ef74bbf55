/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <glib.h>

/* Of one step. Each is negative where it is not known. */
struct forecast {
	double share_done, seconds_left;
};
#define NO_FORECAST ((struct forecast){ -1, -1 })

/* For a step that has gone at an even pace since @start. */
struct forecast forecast_at_even_pace(gint64 start, double share_done);

/* How long work tells the command that started it what is going on. */
struct progress {
	/* A line worth keeping. */
	void (*note)(struct progress *progress, const char *text);
	/* The step that is being done now. */
	void (*status)(struct progress *progress, const char *text, struct forecast forecast);
	/* The figures so far, in place of the earlier ones. NULL where nobody is watching. */
	void (*figures)(struct progress *progress, const char *lines);
};

void progress_note(struct progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);
void progress_status(struct progress *progress, struct forecast forecast, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

static inline double seconds_since(gint64 start)
{
	return (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND;
}
