// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/cover_letter.h"

#include "lib/file.h"
#include "lib/text.h"

#define BLURB "*** BLURB HERE ***"
/* The next report goes between these. */
#define FIRST_LINE "  [figures by patchbench]"
#define LAST_LINE "  [end of figures, %.6s]"
#define ANY_LAST_LINE "  \\[end of figures, \\w+\\]\\s*"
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

/* Sets @first and @last to the lines that the report replaces. */
static bool find_place(GStrv lines, const char *path, int *first, int *last, GError **error)
{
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
	return *first >= 0 ||
	       fail_input(error,
			  "%s has no line \"" BLURB "\", and no report of ours; put such a "
			  "line where the report should go",
			  path);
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
	lines = g_strsplit(letter->str, "\n", -1);
	if (!find_place(lines, path, &first, &last, error))
		return false;
	for (int i = 0; i <= last; i++) {
		if (i == first)
			start = end;
		end += strlen(lines[i]) + strlen("\n");
	}
	g_string_append_printf(block, "%s%s\n", report, last_line);
	if (g_str_has_suffix(lines[first], "\r"))
		g_string_replace(block, "\n", "\r\n", 0);
	g_string_erase(letter, (gssize)start, (gssize)(MIN(end, letter->len) - start));
	g_string_insert(letter, (gssize)start, block->str);
	return rewrite_users_file(path, letter->str, (gssize)letter->len, error);
}
