// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/diff.h"

#include "lib/file.h"
#include "lib/process.h"
#include "lib/text.h"
#include "model/coverage.h"

#define CONTEXT_LINES 3

static char *run_git_in(const char *dir, const struct file_diff *diff, GError **error)
{
	g_autofree char *old = path_join(dir, "old");
	g_autofree char *new = path_join(dir, "new");
	g_auto(Process) git = { .argv = ARGV("git", "diff", "--no-index", "--no-ext-diff",
					     "--no-color", "--text", "--histogram", "--unified=3",
					     "old", "new"),
				.env = ARGV("GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
					    "GIT_DIFF_OPTS"),
				.dir = dir };

	if (!write_file(old, diff->texts[BASELINE_SIDE], -1, error) ||
	    !write_file(new, diff->texts[VARIANT_SIDE], -1, error) || !process_run(&git, error))
		return NULL;
	if (git.status > 1)
		fail_broken(error, "git cannot compare the two %s: %s", diff->path,
			    git.output->str);
	return git.status > 1 ? NULL : g_utf8_make_valid(git.output->str, -1);
}

static char *unified_diff(const struct file_diff *diff, GError **error)
{
	g_autofree char *dir = make_scratch_dir(error);
	char *text = dir ? run_git_in(dir, diff, error) : NULL;

	if (dir)
		remove_tree(dir);
	return text;
}

/* Their signs may differ, since a line of one patch is context to the next. */
static bool is_same_line(const char *in_patch, const char *line)
{
	return *in_patch && *in_patch != '\n' && *line &&
	       g_str_has_prefix(in_patch + 1, line + 1) && in_patch[strlen(line)] == '\n';
}

/* How many of the lines around @line are those around @at in @text. */
static int count_neighbours(const char *text, const char *at, char *const *lines, char *const *line)
{
	const char *earlier = at, *later = at;
	int count = 0;

	for (int i = 1; i <= CONTEXT_LINES && line - i >= lines && earlier > text + 1; i++) {
		const char *end = memrchr(text, '\n', earlier - 1 - text);

		earlier = end ? end + 1 : text;
		count += is_same_line(earlier, line[-i]);
	}
	for (int i = 1; i <= CONTEXT_LINES && line[i] && (later = strchr(later, '\n')); i++)
		count += is_same_line(++later, line[i]);
	return count;
}

/* 0 if the patch has no such line. */
static int fit_of(struct patch *patch, const char *path, char *const *lines, char *const *line)
{
	g_autofree char *whole = g_strconcat("\n", *line, "\n", NULL);
	const Strings *files = patch_files(patch, NULL);
	const char *text = patch_diff(patch);
	int best = 0;

	for (const char *at = text; files && strings_have(files, path) && (at = strstr(at, whole));
	     at++)
		best = MAX(best, 1 + count_neighbours(text, at + 1, lines, line));
	return best;
}

/* Several may add the same text. Then its neighbours decide, and failing that the line before. */
static struct patch *patch_with(const Patches *patches, struct patch *earlier, const char *path,
				char *const *lines, char *const *line)
{
	struct patch *found = earlier;
	int best = 0;

	if (patches->len == 1)
		return patches->pdata[0];
	FOR_EACH(struct patch, patch, patches) {
		int fit = 2 * fit_of(patch, path, lines, line) + (patch == earlier);

		if (!found || (fit > 1 && fit >= best)) {
			found = patch;
			best = fit;
		}
	}
	return found;
}

static void number_up_to(struct file_diff *diff, int old_line, int shift)
{
	while ((int)diff->new_numbers->len < old_line) {
		int number = (int)diff->new_numbers->len + shift;

		g_array_append_val(diff->new_numbers, number);
	}
}

static void read_hunks(struct file_diff *diff, const char *text, const Patches *patches)
{
	g_auto(GStrv) lines = g_strsplit(strstr(text, "\n@@ ") ?: "", "\n", -1);
	int old = 1, new = 1, last = 1;
	struct patch *patch = NULL;

	for (char **line = lines; *line; line++) {
		struct diff_line *facts;

		if (**line == '@') {
			/* An empty file begins at 0. */
			old = MAX((int)g_ascii_strtoll(*line + strlen("@@ -"), NULL, 10), 1);
			new = MAX((int)g_ascii_strtoll(strchr(*line, '+'), NULL, 10), 1);
			number_up_to(diff, old, new - old);
			patch = NULL;
		}
		if (!**line || !strchr(" +-", **line))
			continue;
		facts = diff_line_new();
		facts->file = g_strdup(diff->path);
		facts->text = g_strdup(*line + 1);
		facts->is_removed = **line == '-';
		facts->line = facts->is_removed ? old : new;
		g_ptr_array_add(diff->lines, facts);
		if (**line != '+') {
			number_up_to(diff, old + 1, facts->is_removed ? -old : new - old);
			old++;
		}
		new += !facts->is_removed;
		if (**line == ' ')
			continue;
		patch = patch_with(patches, patch, diff->path, lines, line);
		facts->patch = patch ? g_path_get_basename(patch->path) : NULL;
		facts->state = g_strdup(LINE_NOT_RUN);
	}
	for (const char *at = diff->texts[BASELINE_SIDE]; (at = strchr(at, '\n')); at++)
		last++;
	number_up_to(diff, last + 1, new - old);
}

struct file_diff *file_diff_new(const char *path, char *baseline, char *variant,
				const Patches *patches, GError **error)
{
	struct file_diff *diff = g_new(struct file_diff, 1);
	g_autofree char *text = NULL;

	*diff = (struct file_diff){ g_intern_string(path),
				    { baseline ?: g_strdup(""), variant ?: g_strdup("") },
				    g_ptr_array_new_with_free_func(record_free),
				    g_array_new(FALSE, FALSE, sizeof(int)) };
	text = unified_diff(diff, error);
	if (!text) {
		file_diff_free(diff);
		return NULL;
	}
	read_hunks(diff, text, patches);
	return diff;
}

void file_diff_free(void *pointer)
{
	struct file_diff *diff = pointer;

	g_free(diff->texts[BASELINE_SIDE]);
	g_free(diff->texts[VARIANT_SIDE]);
	g_ptr_array_unref(diff->lines);
	g_array_unref(diff->new_numbers);
	g_free(diff);
}

int file_diff_new_number(const struct file_diff *diff, int line)
{
	return line > 0 && line < (int)diff->new_numbers->len ?
		       g_array_index(diff->new_numbers, int, line) :
		       0;
}
