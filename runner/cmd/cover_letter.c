// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/cover_letter.h"

#include "lib/file.h"
#include "lib/text.h"

#define BLURB "*** BLURB HERE ***"
/* The next report goes between these. */
#define FIRST_LINE "  [figures by patchbench]"
#define LAST_LINE "  [end of figures, %.6s]"
#define ANY_LAST_LINE "  \\[end of figures, \\w+\\]\\s*"
/* What follows the author's text: b4's trailers and marker, or git's shortlog, diffstat, base and
 * signature. */
#define B4_TAIL "(---|Signed-off-by: .*)\\r?"
#define SHORTLOG_HEAD "\\S.* \\(\\d+\\):\\r?"
#define DIFFSTAT_END " \\d+ files? changed.*"
#define GIT_TAIL "(base-commit: .*|-- )\\r?"
#define TRAILER "[A-Z][\\w-]*: \\S.*"
#define ENCODED "(?i)Content-(Transfer-Encoding: *(base64|quoted-printable)|Type: *multipart/).*"
#define MAX_LETTER_BYTES (16 * MIB)

static int find_line(GStrv lines, int from, const char *pattern)
{
	for (int i = from; lines[i]; i++)
		if (matches(pattern, lines[i]))
			return i;
	return -1;
}

/* It has a hash of the report's words, by which an edit of the author's shows. */
static char *last_line_for(const char *report)
{
	g_auto(GStrv) words = split_words(report);
	g_autofree char *text = g_strjoinv(" ", words);
	g_autofree char *hash = hash_of_text(text);

	return g_strdup_printf(LAST_LINE, hash);
}

static bool is_untouched(GStrv lines, int first, int last)
{
	g_autoptr(GString) report = g_string_new(NULL);
	g_autofree char *expected = NULL;

	for (int i = first + 1; i < last; i++)
		list_append(report, "\n", lines[i]);
	expected = last_line_for(report->str);
	return g_str_has_prefix(lines[last], expected);
}

static bool is_blank(const char *line)
{
	return matches("\\s*", line);
}

/* The first line of the paragraph that ends before @end. */
static int paragraph_before(GStrv lines, int end)
{
	while (end && is_blank(lines[end - 1]))
		end--;
	while (end && !is_blank(lines[end - 1]))
		end--;
	return end;
}

/* The line before which a report goes in a letter that has no blurb. -1 if nothing marks one. */
static int find_end_of_text(GStrv lines, int body)
{
	int place = find_line(lines, body, B4_TAIL), summary = find_line(lines, body, DIFFSTAT_END);

	if (place >= 0 && (summary < 0 || place < summary)) {
		while (place > body && matches(TRAILER, lines[place - 1]))
			place--;
		return place;
	}
	if (summary < 0)
		return find_line(lines, body, GIT_TAIL);
	for (place = paragraph_before(lines, summary + 1);
	     place > body && matches(SHORTLOG_HEAD, lines[paragraph_before(lines, place)]);)
		place = paragraph_before(lines, place);
	return MAX(place, body);
}

/* 0 for a text that has no headers. */
static int find_body(GStrv lines)
{
	int end = find_line(lines, 0, "\\r?"), subject = find_line(lines, 0, "(?i)Subject: .*");

	return subject >= 0 && subject < end ? end + 1 : 0;
}

/* Sets @first and @last to the lines that the report replaces. If those are none, @last is the
 * less. */
static bool find_place(GStrv lines, const char *path, int *first, int *last, GError **error)
{
	int body = find_body(lines), encoded = find_line(lines, 0, ENCODED);

	if (encoded >= 0 && encoded < body)
		return fail_input(
			error,
			"%s:%d: its text is encoded; fill the letter in before it is made a mail",
			path, encoded + 1);
	*first = find_line(lines, 0, "\\Q" FIRST_LINE "\\E\\s*");
	if (*first >= 0) {
		*last = find_line(lines, *first, ANY_LAST_LINE);
		if (*last >= 0 && is_untouched(lines, *first, *last))
			return true;
		return fail_input(
			error,
			"%s:%d: the report that starts here has been edited, and that would be "
			"lost; keep your words outside it, and put a line \"" BLURB
			"\" in its place",
			path, *first + 1);
	}
	*first = *last = find_line(lines, 0, "\\Q" BLURB "\\E\\s*");
	if (*first >= 0)
		return true;
	*first = find_end_of_text(lines, body);
	if (!body && (*first < 0 || find_line(lines, 0, "@@ -.*") >= 0))
		return fail_input(error,
				  "%s is no cover letter of git or b4; put a line \"" BLURB
				  "\" where the report should go",
				  path);
	if (*first < 0)
		*first = (int)g_strv_length(lines) - 1;
	*last = *first - 1;
	return true;
}

bool cover_letter_fill(const char *path, const char *report, GError **error)
{
	g_autoptr(GString) letter = read_input(path, MAX_LETTER_BYTES, error);
	g_autoptr(GString) block = g_string_new(FIRST_LINE "\n");
	g_autofree char *last_line = last_line_for(report);
	g_auto(GStrv) lines = NULL;
	int first, last;
	size_t start = 0, end = 0;

	if (!letter)
		return false;
	if (!g_str_has_suffix(letter->str, "\n"))
		g_string_append_c(letter, '\n');
	lines = g_strsplit(letter->str, "\n", -1);
	if (!find_place(lines, path, &first, &last, error))
		return false;
	for (int i = 0; i <= last; i++) {
		end += strlen(lines[i]) + strlen("\n");
		start = i < first ? end : start;
	}
	g_string_append_printf(block, "%s%s\n%s", report, last_line, last < first ? "\n" : "");
	if (last < first && first && !is_blank(lines[first - 1]))
		g_string_prepend_c(block, '\n');
	if (g_str_has_suffix(lines[0], "\r"))
		g_string_replace(block, "\n", "\r\n", 0);
	g_string_erase(letter, (gssize)start, (gssize)(MIN(end, letter->len) - start));
	g_string_insert(letter, (gssize)start, block->str);
	return rewrite_users_file(path, letter->str, (gssize)letter->len, error);
}
