// SPDX-License-Identifier: GPL-2.0-or-later
/* fio's normal output, of 2.x and 3.x. */
#include "collectors/import/fio_output.h"

#include "collectors/fio_result.h"
#include "lib/units.h"

#include <math.h>
#include <time.h>

#define NUMBER "[0-9.]+(?:e[-+]?\\d+)?"

/* fio prints all jobs of a run at once, each under the time of day. */
#define MOST_SECONDS_TO_PRINT 5
#define MOST_WRAPS 3
/* What stands for a job of which only a line of figures is left. */
#define NAMELESS_JOB "fio"

struct reading {
	json_t *documents;
	json_t *document; /* NULL before the first line of a run */
	json_t *announced; /* job name to the options of its opening line */
	json_t *job, *direction;
	json_t *percentiles; /* where the "|" lines go; NULL to pass over them */
	double percentile_ns;
	bool has_summary; /* the run's closing lines have been seen */
	bool is_interrupted;
	bool has_job_lines, has_direction_lines;
	gint64 printed_at; /* that of the last job; 0 if it is cut off */
};

static double ns_per(const char *unit)
{
	const char *const units[] = { "nsec", "usec", "msec", "sec" };

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (streq(unit, units[i]))
			return pow(1000, (double)i);
	return NAN;
}

/* "396k" or "1545MiB/s". 2.x says KB and MB for powers of 1024; 3.x has an i in those. */
static double amount_in(const char *pattern, const char *line, bool bytes_are_binary)
{
	g_autofree char *text = first_match(pattern, line);
	const char *prefixes = "KMGTP", *prefix;
	char *unit = NULL;
	double value = text ? g_ascii_strtod(text, &unit) : NAN;

	if (!text || unit == text || !matches("(?i)([kmgtp]i?)?(b(/s)?)?", unit))
		return NAN;
	prefix = *unit ? strchr(prefixes, g_ascii_toupper(*unit)) : NULL;
	return value * (prefix ? pow(unit[1] == 'i' || (bytes_are_binary && unit[1]) ? 1024 : 1000,
				     (double)(prefix - prefixes + 1)) :
				 1);
}

static void open_document(struct reading *reading)
{
	if (reading->document && !reading->has_summary)
		return;
	reading->document = json_pack("{s[] ss}", "jobs", "source", FIO_SOURCE_TEXT);
	json_array_append_new(reading->documents, reading->document);
	reading->has_summary = false;
	reading->job = reading->direction = reading->percentiles = NULL;
}

/* "bs=(R) 4096B-4096B, (W) ..." or "bs=4K-4K/4K-4K/4K-4K": the first range of the job's own
 * direction. */
static char *block_size(const char *line, const char *rw)
{
	bool only_writes = matches("(rand)?write", rw);
	g_autofree char *range =
		first_match(only_writes ? "bs=(?|\\(R\\) \\S+ \\(W\\) ([^,]+)|[^/,]+/([^/,]+))" :
					  "bs=(?:\\(R\\) )?([^/,]+)",
			    line);
	double low = amount_in("^([^-]+)-", range, true), high = amount_in("-(.+)$", range, true);

	if (range && !strchr(range, 'B')) {
		g_auto(GStrv) ends = g_strsplit(range, "-", 2);

		return g_strdup(streq(ends[0], ends[1]) ? ends[0] : range);
	}
	if (isnan(low + high))
		return NULL;
	if (low == high)
		return g_strdup_printf("%.0f", low);
	return g_strdup_printf("%.0f-%.0f", low, high);
}

static void read_opening(struct reading *reading, const char *line)
{
	g_autofree char *name = first_match("^(.*): \\(g=\\d+\\): ", line);
	g_autofree char *rw = first_match(" rw=([^,]+)", line);
	g_autofree char *engine = first_match(" ioengine=([^,]+)", line);
	g_autofree char *depth = first_match(" iodepth=(\\d+)", line);
	g_autofree char *size = block_size(line, rw);
	g_autofree char *group = first_match("\\(g=(\\d+)\\)", line);
	g_autofree char *key = g_strconcat(group ?: "", " ", name, NULL);

	if (name && rw && size && depth)
		json_object_set_new_nocheck(reading->announced, key,
					    json_pack("{so so so so}", "rw", json_text(rw), "bs",
						      json_text(size), "iodepth", json_text(depth),
						      "ioengine", json_text(engine)));
}

static gint64 time_of_job(const char *line)
{
	g_autofree char *date = first_match("pid=\\d+: (.*)", line);
	struct tm parts = { 0 };

	return date && strptime(date, "%a %b %d %T %Y", &parts) ? timegm(&parts) : 0;
}

static bool has_job(const json_t *document, const char *name)
{
	JSON_FOR_EACH(job, json_object_get(document, "jobs"))
		if (streq(json_get_text(job, "jobname"), name))
			return true;
	return false;
}

/* Whoever trims the output takes away the lines that part two runs. */
static void tell_runs_apart(struct reading *reading, const char *line, const char *name,
			    bool is_announced)
{
	gint64 earlier = reading->printed_at;

	reading->printed_at = time_of_job(line);
	if (earlier && reading->printed_at)
		reading->has_summary |= ABS(reading->printed_at - earlier) > MOST_SECONDS_TO_PRINT;
	else if (!reading->has_summary && !is_announced && has_job(reading->document, name))
		json_set_text(
			reading->document, "trouble",
			"it is there twice with no date, so clones cannot be told from repeats");
}

static void read_job_line(struct reading *reading, const char *line)
{
	g_autofree char *name = first_match("^(.*): \\(groupid=", line);
	g_autofree char *group = first_match("\\(groupid=(\\d+)", line);
	g_autofree char *key = g_strconcat(group ?: "", " ", name, NULL);
	const struct json_member members[] = {
		{ "jobname", json_text(name ?: "") },
		{ "groupid", json_figure(amount_in("groupid=(\\d+)", line, false)) },
		{ "jobs", json_figure(amount_in("jobs=(\\d+)", line, false)) },
		{ "error", json_figure(amount_in("err= *-?(\\d+)", line, false)) },
		{ "pid", json_figure(amount_in("pid=(\\d+)", line, false)) },
		{ "job options", json_deep_copy(json_object_get(reading->announced, key)) },
	};

	tell_runs_apart(reading, line, name, json_object_get(reading->announced, key));
	open_document(reading);
	reading->job = JSON_FROM(members);
	reading->direction = reading->percentiles = NULL;
	json_array_append_new(json_object_get(reading->document, "jobs"), reading->job);
	if (reading->is_interrupted)
		json_set_text(reading->document, "trouble", "fio was interrupted");
}

/* What one step in its last digit is of a number: 0.004 for both "250" and "25.0". */
static double last_digit_share(const char *pattern, const char *line)
{
	g_autofree char *number = first_match(pattern, line);
	g_auto(GStrv) parts = split_on(number, ".");
	g_autofree char *digits = g_strjoinv("", parts);

	return 1 / fmax(g_ascii_strtod(digits, NULL), 1);
}

static bool read_direction(struct reading *reading, const char *line, const char *name,
			   GError **error)
{
	bool is_old = strstr(line, "iops=");
	double iops = amount_in("(?i)iops= *([^, ]+)", line, false),
	       rate = amount_in("(?i)bw= *([^, (]+)", line, is_old);
	double bytes = amount_in(is_old ? "io= *([^, ]+)" : "\\)\\(([^/]+)/\\d+msec", line, is_old);
	double runtime = amount_in("(\\d+)msec", line, false);

	if (isnan(iops + rate + bytes + runtime))
		return fail_input(error,
				  "the line of %s figures is not understood; give the text as fio "
				  "printed it, or its JSON",
				  name);
	reading->direction = json_pack("{so so so so}", "iops", json_figure(iops), "bw_bytes",
				       json_figure(rate), "io_bytes", json_figure(bytes), "runtime",
				       json_figure(runtime));
	json_object_update_new(reading->direction, json_pack("{s{} s{}}", "lat_ns", "clat_ns"));
	json_object_set_new(reading->job, name, reading->direction);
	json_object_set_new(reading->direction, FIO_RATE_STEP,
			    json_figure(fmax(last_digit_share("(?i)iops= *([0-9.]+)", line),
					     last_digit_share("(?i)bw= *([0-9.]+)", line))));
	reading->percentiles = NULL;
	return true;
}

static double mean_ns(const char *line)
{
	g_autofree char *unit = first_match("\\((\\w+)\\)", line);

	return amount_in("avg= *(" NUMBER "[kKM]?)", line, false) * ns_per(unit);
}

static bool read_mean(struct reading *reading, const char *line, GError **error)
{
	double mean = mean_ns(line);

	json_object_set_new(json_object_get(reading->direction, "lat_ns"), "mean",
			    json_figure(mean));
	return !isnan(mean) || fail_input(error, "the mean latency is not understood; give the "
						 "text as fio printed it, or its JSON");
}

static bool read_percentiles(struct reading *reading, const char *line, GError **error)
{
	g_auto(GStrv) items = split_on(line, "|,");

	for (char **item = items; *item; item++) {
		double percent = amount_in("(" NUMBER ")th=", *item, false),
		       value = amount_in("=\\[ *(\\d+)\\]", *item, false);
		g_autofree char *key = g_strdup_printf("%f", percent);

		if (*g_strstrip(*item) && isnan(percent + value * reading->percentile_ns))
			return fail_input(error, "the percentiles are not understood; give the "
						 "text as fio printed it, or its JSON");
		if (**item)
			json_object_set_new(reading->percentiles, key,
					    json_figure(value * reading->percentile_ns));
	}
	return true;
}

/* "issued rwts: total=1,2,3,0" or "issued : total=r=1/w=2/d=3". */
static void read_counts(struct reading *reading, const char *line)
{
	g_autofree char *totals = first_match("total=(\\S+)", line);
	g_auto(GStrv) counts = split_on(totals, ",/rwd=");

	for (guint i = 0; i < MIN(g_strv_length(counts), 3); i++)
		json_object_set_new(json_object_get(reading->job, fio_direction_names[i]),
				    "total_ios",
				    json_figure(amount_in("^(\\d+)$", counts[i], false)));
}

/* "IO depths : 1=100.0%, 2=0.0%, ..., >=64=0.0%". */
static void read_depths(struct reading *reading, const char *line)
{
	g_auto(GStrv) items = split_on(line, " ,");
	json_t *levels = json_member_object(reading->job, "iodepth_level");

	for (char **item = items; *item; item++) {
		g_autofree char *depth = first_match("^((?:>=)?\\d+)=", *item);

		if (depth)
			json_object_set_new(levels, depth,
					    json_figure(amount_in("=([0-9.]+)%", *item, false)));
	}
}

static bool read_detail(struct reading *reading, const char *line, GError **error)
{
	g_autofree char *direction = first_match("^(read|write|trim|mixed) *: .*(?:IOPS|iops)=",
						 line);
	g_autofree char *unit = first_match("^clat percentiles \\((\\w+)\\)", line);

	if (direction)
		return read_direction(reading, line, direction, error);
	if (*line == '|')
		return !reading->percentiles || read_percentiles(reading, line, error);
	reading->percentiles =
		unit && reading->direction ?
			json_member_object(json_object_get(reading->direction, "clat_ns"),
					   "percentile") :
			NULL;
	reading->percentile_ns = ns_per(unit);
	if (g_str_has_prefix(line, "cpu ") && strstr(line, "ctx="))
		json_object_set_new(reading->job, "ctx",
				    json_figure(amount_in("ctx=(\\d+)", line, false)));
	if (g_str_has_prefix(line, "issued"))
		read_counts(reading, line);
	if (g_str_has_prefix(line, "IO depths"))
		read_depths(reading, line);
	if (matches("sync \\(\\w+\\): *min=.*", line))
		json_object_set_new(reading->job, "sync",
				    json_pack("{s{so}}", "lat_ns", "mean",
					      json_figure(mean_ns(line))));
	if (g_str_has_prefix(line, "errors"))
		json_object_set_new(reading->job, "total_err",
				    json_figure(amount_in("total=(\\d+)", line, false)));
	return !reading->direction || !matches("lat \\(\\w+\\): *min=.*", line) ||
	       read_mean(reading, line, error);
}

/* Where only the figures were quoted, each line of them is a run. */
static void begin_nameless_job(struct reading *reading)
{
	reading->has_summary = true;
	open_document(reading);
	reading->job = json_pack("{ss}", "jobname", NAMELESS_JOB);
	json_array_append_new(json_object_get(reading->document, "jobs"), reading->job);
}

/* "READ: bw=781MiB/s (819MB/s), ..., io=22.9GiB (24.6GB), run=30001-30001msec", which has no IOPS.
 */
static void read_group_line(struct reading *reading, const char *line)
{
	g_autofree char *name = g_ascii_strdown(line, (gssize)strcspn(line, ":"));

	begin_nameless_job(reading);
	json_object_set_new(
		reading->job, name,
		json_pack("{so so so so}", "bw_bytes",
			  json_figure(amount_in("bw= *([^, (]+)", line, false)), "io_bytes",
			  json_figure(amount_in("io= *([^, (]+)", line, false)), "runtime",
			  json_figure(amount_in("(\\d+)msec", line, false)), FIO_RATE_STEP,
			  json_figure(last_digit_share("bw= *([0-9.]+)", line))));
}

static bool read_line(struct reading *reading, const char *line, GError **error)
{
	g_autofree char *version = first_match("^(fio[- ]\\d[\\w.-]*)$", line);

	if (!reading->has_job_lines && matches(FIO_DIRECTION_LINE ".*", line))
		begin_nameless_job(reading);
	if (!reading->has_job_lines && !reading->has_direction_lines &&
	    matches(FIO_GROUP_LINE ".*", line)) {
		read_group_line(reading, line);
	} else if (strstr(line, "): rw=")) {
		reading->has_summary = true;
		reading->is_interrupted = false;
		reading->job = NULL;
		read_opening(reading, line);
	} else if (version) {
		json_set_text(reading->announced, "version", version);
	} else if (strstr(line, FIO_INTERRUPTED)) {
		reading->is_interrupted = true;
	} else if (strstr(line, ": (groupid=")) {
		read_job_line(reading, line);
		json_object_set(reading->document, "fio version",
				json_object_get(reading->announced, "version"));
	} else if (g_str_has_prefix(line, "Run status group")) {
		reading->has_summary = true;
		reading->job = NULL;
	} else if (reading->job) {
		return read_detail(reading, line, error);
	}
	return true;
}

/* Whether a mailer has broken the line, and @next is more of it. */
static bool is_wrapped(const char *line, const char *next)
{
	if (!*next || strstr(next, "): rw=") || strstr(next, ": (groupid="))
		return false;
	if (strstr(line, "): rw="))
		return !strstr(line, "iodepth=") && !g_str_has_prefix(next, "fio-");
	if (strstr(line, ": (groupid="))
		return !time_of_job(line) && matches("(\\w{3} +)*[\\d: ]*\\d{4}", next);
	return matches(FIO_DIRECTION_LINE ".*|" FIO_GROUP_LINE ".*", line) &&
	       !strstr(line, "msec") && !strchr(next, ':');
}

json_t *fio_text_read(const char *text, GError **error)
{
	g_autoptr(json_t) documents = json_array();
	g_autoptr(json_t) announced = json_object();
	g_autofree char *direction = first_match(FIO_QUOTING "(" FIO_DIRECTION_LINE ")", text);
	struct reading reading = { documents, .announced = announced,
				   .has_job_lines = strstr(text, ": (groupid="),
				   .has_direction_lines = direction };
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	/* It may have been quoted in a mail. */
	for (char **line = lines; *line; line++)
		g_strchomp(g_strchug(memset(*line, ' ', strspn(*line, "> \t"))));
	for (int i = 0; lines[i]; i++) {
		g_autoptr(GString) line = g_string_new(lines[i]);
		int number = i + 1;

		while (lines[i + 1] && i + 1 < number + MOST_WRAPS &&
		       is_wrapped(line->str, lines[i + 1]))
			list_append(line, " ", lines[++i]);
		if (!read_line(&reading, line->str, error)) {
			fail_within(error, "%d: ", number);
			return NULL;
		}
	}
	return g_steal_pointer(&documents);
}
