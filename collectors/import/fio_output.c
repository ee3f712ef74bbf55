// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/import/fio_output.h"

#include "collectors/t_io_uring.h"

#include <math.h>

#define JSON_MARK "\"fio version\""
#define TERSE_LINE "^\\W{0,4}((?:[3-5];fio-|2;)[^\\n]*?%=)"
#define TEXT_LINE "(\\(groupid=\\d+, jobs=\\d+\\))"

/* What fio or the shell prints in place of a result. */
#define FAILURE_LINE \
	"^[> \t]*(fio: (?:pid=\\d+, err=|io_u error|.*appears to be stuck|failed (?:parsing|to " \
	"(?:open|load))).*|" \
	".*: \\(groupid=\\d+, jobs=\\d+\\): err= *-?[1-9].*|.*(?:Segmentation fault|core " \
	"dumped).*|" \
	"(?:.*: line \\d+: +\\d+ )?Killed\\b.*)$"
/* They bound the memory that a small file can take. fio's own output within its size has fewer. */
#define MAX_JSON_VALUES 12000000
#define MAX_JSON_OBJECTS 1500000

static int line_of(const char *text, const char *at)
{
	int line = 1;

	for (; (text = memchr(text, '\n', at - text)); text++)
		line++;
	return line;
}

static bool has_line_of_figures(const char *text)
{
	g_autofree char *line =
		first_match(FIO_QUOTING "(" FIO_DIRECTION_LINE "|" FIO_GROUP_LINE ")", text);

	return line;
}

bool is_fio_output(const char *text)
{
	g_autofree char *sign = NULL;

	if (strstr(text, JSON_MARK) || is_t_io_uring_output(text))
		return true;
	sign = first_match(TEXT_LINE, text) ?: first_match(TERSE_LINE, text);
	return sign || has_line_of_figures(text);
}

static guint count_starts(const char *text)
{
	guint count = 0;

	for (const char *at = text; (at = strstr(at, "\nStarting ")); at++) {
		g_autofree char *line = g_strndup(at + 1, strcspn(at + 1, "\n"));

		count += matches("Starting \\d+ (process|thread).*", line);
	}
	return count;
}

/* The pattern is slow over much JSON, and each of its lines has one of these words. */
static char *find_failure_line(const char *text)
{
	const char *const words[] = { "fio: ", "(groupid=", "Segmentation fault", "core dumped",
				      "Killed" };

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (strstr(text, words[i]))
			return first_match(FAILURE_LINE, text);
	return NULL;
}

char *fio_output_find_failure(const char *text, guint runs)
{
	g_autofree char *line = find_failure_line(text);
	guint starts = count_starts(text);

	if (line)
		return g_strdup_printf("it says \"%.100s\"", line);
	if (starts > runs)
		return g_strdup_printf("fio started %u time%s in it, and gave %u result%s", starts,
				       plural(starts), runs, plural(runs));
	return NULL;
}

static bool check_json_size(const char *text, GError **error)
{
	size_t values = 0, objects = 0;

	for (const char *at = text; (at = strpbrk(at, ",{[")); at++) {
		values++;
		objects += *at != ',';
	}
	return (values <= MAX_JSON_VALUES && objects <= MAX_JSON_OBJECTS) ||
	       fail_input(error,
			  "1: past the limit of %d values or %d objects of JSON in one file; give "
			  "each run of fio a file of its own",
			  MAX_JSON_VALUES, MAX_JSON_OBJECTS);
}

/* fio prints what printf makes of a division by 0, which is no JSON. The length stays the same. */
static char *without_nans(const char *text)
{
	char *copy = g_strdup(text);

	for (char *at = copy; (at = strstr(at, "\" : ")); at += 4) {
		size_t length = at[4] == '-' ? 4 : 3;

		if (g_str_has_prefix(at + 1 + length, "nan") ||
		    g_str_has_prefix(at + 1 + length, "inf"))
			memcpy(at + 4, "[]  ", length);
	}
	return copy;
}

static json_t *read_json(const char *original, GError **error)
{
	g_autofree char *text = without_nans(original);
	g_autoptr(json_t) documents = json_array();
	const char *end = text + strlen(text), *done = text;

	for (const char *mark; (mark = strstr(done, JSON_MARK));) {
		/* jq and Python may have sorted the keys, but leave the first brace at a line's
		 * start. */
		const char *start = memrchr(done, '{', mark - done),
			   *outer = g_strrstr_len(done, mark - done, "\n{");
		json_error_t problem = { .line = 1, .text = "it has no opening brace" };
		json_t *document;

		if (start && start + 1 + strspn(start + 1, " \t\n") != mark)
			start = outer ? outer + 1 : memchr(done, '{', mark - done);
		document = start ? json_loadb(start, end - start,
					      JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL,
					      &problem) :
				   NULL;
		if (!document || start + problem.position <= mark) {
			json_decref(document);
			fail_input(error, "%d: fio's JSON is cut off or damaged: %s",
				   line_of(text, start ?: mark) + MAX(problem.line, 1) - 1,
				   problem.text);
			return NULL;
		}
		if (g_strstr_len(done, start - done, FIO_INTERRUPTED))
			json_set_text(document, "trouble", "fio was interrupted");
		json_array_append_new(documents, document);
		done = start + problem.position;
	}
	/* Standard error may have been saved after the output. */
	if (strstr(done, FIO_INTERRUPTED))
		json_set_text(json_array_get(documents, json_array_size(documents) - 1), "trouble",
			      "fio was interrupted");
	return g_steal_pointer(&documents);
}

/* In client/server mode the jobs have another name, and their sum is among them. */
static void settle_jobs(json_t *document)
{
	json_t *clients = json_object_get(document, "client_stats"), *jobs;

	if (clients)
		json_object_set(document, "jobs", clients);
	json_object_del(document, "client_stats");
	jobs = json_object_get(document, "jobs");
	for (size_t i = json_array_size(jobs); i-- && json_array_size(jobs) > 1;)
		if (streq(json_get_text(json_array_get(jobs, i), "jobname"), "All clients"))
			json_array_remove(jobs, i);
}

static double longest_runtime(const json_t *document)
{
	double longest = 0;

	JSON_FOR_EACH(job, json_object_get(document, "jobs"))
		longest = fmax(longest, fio_job_runtime_ms(job));
	return longest;
}

static bool has_only_grown(const json_t *earlier, const json_t *later)
{
	const json_t *before = json_object_get(earlier, "jobs"),
		     *after = json_object_get(later, "jobs");

	JSON_FOR_EACH(job, before) {
		const json_t *same = json_array_get(after, job_index);

		if (!json_equal(json_object_get(job, "jobname"),
				json_object_get(same, "jobname")) ||
		    fio_job_runtime_ms(same) < fio_job_runtime_ms(job) ||
		    fio_job_total(same, "io_bytes") < fio_job_total(job, "io_bytes"))
			return false;
	}
	return json_array_size(before) == json_array_size(after);
}

/* Whether @later is --status-interval's next report of the same run, rather than another run. */
static bool continues(const json_t *earlier, const json_t *later, bool has_continued)
{
	const json_t *job = json_array_get(json_object_get(earlier, "jobs"), 0),
		     *same = json_array_get(json_object_get(later, "jobs"), 0);
	double apart_ms = json_get_figure(later, "timestamp_ms") -
			  json_get_figure(earlier, "timestamp_ms");

	if (!has_only_grown(earlier, later) || streq(json_get_text(later, "source"), T_IO_URING))
		return false;
	if (json_get_int(job, "pid") && json_get_int(same, "pid"))
		return json_get_int(job, "pid") == json_get_int(same, "pid");
	if (isnan(apart_ms))
		apart_ms = 1000 * (json_get_figure(later, "timestamp") -
				   json_get_figure(earlier, "timestamp"));
	/* Another run would have had to begin after the earlier report. Old versions count whole
	 * seconds. */
	if (!isnan(apart_ms) && (longest_runtime(earlier) >= 2000 || fmod(apart_ms, 1000) != 0))
		return !longest_runtime(earlier) ||
		       apart_ms + longest_runtime(earlier) / 2 < longest_runtime(later);
	return has_continued || longest_runtime(later) > 1.5 * longest_runtime(earlier);
}

static void keep_last_of_each_run(json_t *documents)
{
	bool has_continued = false;

	for (size_t i = 1; i < json_array_size(documents);) {
		json_t *earlier = json_array_get(documents, i - 1),
		       *later = json_array_get(documents, i);

		has_continued = continues(earlier, later, has_continued);
		if (has_continued && json_object_get(earlier, "trouble"))
			json_object_set(later, "trouble", json_object_get(earlier, "trouble"));
		if (has_continued)
			json_array_remove(documents, i - 1);
		else
			i++;
	}
}

/* Where a run was saved in several formats, the most exact is taken. */
static json_t *read_any_format(const char *text, GError **error)
{
	if (strstr(text, JSON_MARK))
		return check_json_size(text, error) ? read_json(text, error) : NULL;
	if (strstr(text, "(groupid="))
		return fio_text_read(text, error);
	if (is_t_io_uring_output(text))
		return t_io_uring_read(text, 0, 0);
	return has_line_of_figures(text) ? fio_text_read(text, error) : fio_terse_read(text, error);
}

json_t *fio_output_read(const char *text, GError **error)
{
	g_autoptr(json_t) documents = read_any_format(text, error);

	JSON_FOR_EACH(document, documents) {
		settle_jobs(document);
		if (!json_array_size(json_object_get(document, "jobs")) &&
		    !json_object_get(document, "trouble"))
			json_set_text(document, "trouble", "fio ran no job");
	}
	if (documents && !json_array_size(documents)) {
		fail_input(error, "1: there is no result of fio in it; save fio's standard output, "
				  "or the file that its --output names");
		return NULL;
	}
	keep_last_of_each_run(documents);
	return g_steal_pointer(&documents);
}
