// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/job_file.h"

#include "lib/file.h"
#include "runner/plan/job.h"

#define MAX_JOB_FILE_BYTES MIB
#define MAX_INCLUDE_DEPTH 8
#define MAX_LINES 10000
/* The machine file chooses what fio opens; and a lone job has no use for the rest. */
#define LEFT_OUT "filename|directory|name|description|stonewall|new_group|wait_for_previous"

struct reading {
	GPtrArray *options;
	bool in_section, has_job, is_past_job;
	int lines;
};

/* fio would take a variable that is not set for nothing, and run another job than was meant. */
static char *expand_variables(const char *line, const char *origin, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);

	while (*line) {
		g_autofree char *name = *line == '$' ? first_match("\\A\\$\\{(\\w+)\\}", line) :
						       NULL;

		if (name && !g_getenv(name)) {
			fail_input(error, "%s: the variable %s is not set", origin, name);
			return NULL;
		}
		g_string_append_len(text, name ? g_getenv(name) : line, name ? -1 : 1);
		line += name ? strlen(name) + strlen("${}") : 1;
	}
	return g_strdup(text->str);
}

static bool open_section(struct reading *reading, const char *line, const char *origin,
			 GError **error)
{
	bool is_global = streq(line, "[global]");

	if (!g_str_has_suffix(line, "]"))
		return fail_input(error, "%s: expected a section name in brackets", origin);
	if (reading->has_job && !is_global)
		return fail_input(error,
				  "%s: a second job; a cell runs one, so make the others values of "
				  "the matrix",
				  origin);
	reading->is_past_job = reading->has_job;
	reading->has_job |= !is_global;
	reading->in_section = true;
	return true;
}

static bool read_file(struct reading *reading, const char *path, int depth, GError **error);

static bool read_line(struct reading *reading, const char *line, const char *origin, int depth,
		      GError **error)
{
	g_autofree char *included = first_match("\\Ainclude\\s+(.+)\\z", line);
	g_auto(GStrv) sides = g_strsplit(line, "=", 2);

	if (included) {
		g_autofree char *path = ini_path(
			&(struct ini_entry){ .value = included, .origin = (char *)origin });

		if (depth == MAX_INCLUDE_DEPTH)
			return fail_input(error, "%s: includes nest deeper than the limit of %d",
					  origin, MAX_INCLUDE_DEPTH);
		return read_file(reading, path, depth + 1, error);
	}
	if (*line == '[')
		return open_section(reading, line, origin, error);
	if (!reading->in_section)
		return fail_input(error, "%s: '%.60s' stands before any [section]", origin, line);
	if (!reading->is_past_job && !matches(LEFT_OUT, g_strstrip(sides[0])))
		job_set_option(reading->options, sides[0], sides[1] ? g_strstrip(sides[1]) : NULL,
			       origin);
	return true;
}

static bool read_file(struct reading *reading, const char *path, int depth, GError **error)
{
	g_autofree char *text = read_text_input(path, MAX_JOB_FILE_BYTES, error);
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

	for (int i = 0; lines[i]; i++) {
		g_autofree char *origin = g_strdup_printf("%s:%d", path, i + 1);
		g_autofree char *line = NULL;

		if (++reading->lines > MAX_LINES)
			return fail_input(error, "%s: more than the limit of %d lines", origin,
					  MAX_LINES);
		lines[i][strcspn(lines[i], ";#")] = '\0';
		line = expand_variables(lines[i], origin, error);
		if (!line || (*g_strstrip(line) && !read_line(reading, line, origin, depth, error)))
			return false;
	}
	return text;
}

GPtrArray *job_file_load(const struct ini_entry *entry, GError **error)
{
	g_autofree char *path = ini_path(entry);
	g_autoptr(GPtrArray) options = ini_new();
	struct reading reading = { options };

	/* Where the file is silent, fio's defaults hold rather than ours. */
	for (const char *const *pair = (const char *const[]){ "ioengine", "psync", "rw", "read",
							      "direct", "0", NULL };
	     *pair; pair += 2)
		job_set_option(options, pair[0], pair[1], entry->origin);
	if (!read_file(&reading, path, 0, error))
		return NULL;
	if (!reading.has_job) {
		fail_input(error, "%s: there is no job in it", path);
		return NULL;
	}
	return g_steal_pointer(&options);
}
