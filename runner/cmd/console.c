// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/command.h"

#include "lib/units.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define TERMINAL_SECONDS_APART 0.1
/* Some CI runners end a job that has been silent for ten minutes. */
#define LOG_SECONDS_APART 300.0
#define CLEAR_FROM_THIS_LINE "\r\033[J"
#define BAR_WIDTH 16

G_LOCK_DEFINE_STATIC(console);
/* On a terminal these stand below all else, and the cursor at their start. */
static char *status_line, *figure_lines;
static bool is_drawn;
static gint64 last_output;

static bool is_terminal(void)
{
	return isatty(STDERR_FILENO) && !streq(g_getenv("TERM"), "dumb");
}

static void erase(void)
{
	if (is_drawn)
		fputs(CLEAR_FROM_THIS_LINE, stderr);
	is_drawn = false;
}

/* What wraps or scrolls away could not be erased. */
static void draw(void)
{
	g_autofree char *text = g_strconcat(status_line, "\n", figure_lines, NULL);
	g_autoptr(GString) frame = g_string_new(CLEAR_FROM_THIS_LINE);
	g_auto(GStrv) lines = split_lines(text);
	struct winsize size = { 0 };
	int count = 0;

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	for (; lines[count] && count < (size.ws_row ?: 24) - 1; count++) {
		g_autofree char *plain = to_ascii(lines[count]);

		g_string_append_printf(frame, "%.*s\n", (size.ws_col ?: 80) - 1, plain);
	}
	fprintf(stderr, "%s\033[%dA", frame->str, count);
	is_drawn = true;
}

static void print_note(struct progress *progress, const char *text)
{
	G_LOCK(console);
	erase();
	print_remark("%s\n", text);
	if (!is_terminal())
		last_output = g_get_monotonic_time();
	else if (figure_lines)
		draw();
	G_UNLOCK(console);
}

static char *describe_step(const char *text, struct forecast forecast)
{
	g_autofree char *left = format_duration(MAX(forecast.seconds_left, 1));
	GString *line = g_string_new(NULL);

	if (is_terminal()) {
		for (int i = 0; i < BAR_WIDTH; i++)
			g_string_append_c(line,
					  i + 1 <= forecast.share_done * BAR_WIDTH ? '#' : '.');
		g_string_append(g_string_prepend_c(line, '['), "] ");
	}
	g_string_append(line, text);
	if (forecast.seconds_left >= 0)
		g_string_append_printf(line, ", about %s left", left);
	return g_string_free(line, FALSE);
}

static void print_status(struct progress *progress, const char *text, struct forecast forecast)
{
	G_LOCK(console);
	g_free(status_line);
	status_line = describe_step(text, forecast);
	last_output = last_output ?: g_get_monotonic_time();
	if (is_terminal() && (!is_drawn || seconds_since(last_output) >= TERMINAL_SECONDS_APART)) {
		draw();
		last_output = g_get_monotonic_time();
	} else if (seconds_since(last_output) >= LOG_SECONDS_APART) {
		print_remark("%s\n", status_line);
		last_output = g_get_monotonic_time();
	}
	G_UNLOCK(console);
}

static void print_figures(struct progress *progress, const char *lines)
{
	G_LOCK(console);
	text_set(&figure_lines, status_line ? lines : NULL);
	if (figure_lines)
		draw();
	else
		erase();
	G_UNLOCK(console);
}

struct progress *console_progress(void)
{
	static struct progress progress = { print_note, print_status };

	progress.figures = is_terminal() ? print_figures : NULL;
	return &progress;
}

void console_progress_end(void)
{
	print_figures(NULL, NULL);
}

G_GNUC_PRINTF(2, 0)
static void print_escaped(FILE *stream, const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	g_autofree char *escaped = escape_controls(text);

	fputs(escaped, stream);
}

void print_text(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_escaped(stdout, format, arguments);
	va_end(arguments);
}

void print_remark(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_escaped(stderr, format, arguments);
	va_end(arguments);
}

void print_data(const char *text)
{
	if (isatty(STDOUT_FILENO))
		print_text("%s", text);
	else
		fputs(text, stdout);
}
