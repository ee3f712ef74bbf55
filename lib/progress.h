/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <glib.h>

/* How long work tells the command that started it what is going on. */
struct progress {
	/* A line worth keeping. */
	void (*note)(struct progress *progress, const char *text);
	/* What is being done now. @seconds_left is negative where it is not known. */
	void (*status)(struct progress *progress, const char *text, double seconds_left);
};

void progress_note(struct progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);
void progress_status(struct progress *progress, double seconds_left, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

static inline double seconds_since(gint64 start)
{
	return (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND;
}
