// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/progress.h"

/* The start of a step says little of the rest. */
#define LEAST_SHARE_TO_GO_BY 0.1

struct forecast forecast_at_even_pace(gint64 start, double share_done)
{
	return (struct forecast){ share_done,
				  share_done < LEAST_SHARE_TO_GO_BY || share_done >= 1 ?
					  -1 :
					  seconds_since(start) * (1 - share_done) / share_done };
}

void progress_note(struct progress *progress, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	progress->note(progress, text);
}

void progress_status(struct progress *progress, struct forecast forecast, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	progress->status(progress, text, forecast);
}
