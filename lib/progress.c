// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/progress.h"

void progress_note(struct progress *progress, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	progress->note(progress, text);
}

void progress_status(struct progress *progress, double seconds_left, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	progress->status(progress, text, seconds_left);
}
