// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/t_io_uring.h"

#include "lib/file.h"

#include <math.h>

/* A mail may quote it. */
#define LINE_START "^[> \\t]*"
#define RATE_LINE \
	LINE_START "IOPS=(\\d+(?:\\.(\\d+))?)([KM]?), (?:BW=(\\d+(?:\\.\\d+)?)([MG])iB/s, " \
		   ")?IOS/call=(\\d+)?"
#define FAILURE_LINE LINE_START "(io: unexpected ret=.*|queue setup failed.*|io_submit: .*)"

/* From fio 3.37 on, it counts them and goes on, and says so only after its last line. */
#define ERRORS_LINE LINE_START "\\d+: (\\d+ IO errors)"
#define ELISION LINE_START "[[(<{]? *(\\.{2,}|…|(?i:snip|cut|trimmed)[^])>}]*)? *[])>}]?"
#define COMMAND_LINE "\\bio_uring( +-.*)"
/* It divides in whole numbers, by how many blocks make a MiB. */
#define SIZE_SLACK 0.03

struct second {
	double ios, bytes;
	double bytes_step; /* up to which those were cut off */
	double batch;
	double step; /* the share of @ios to which that was rounded */
};

struct reading {
	json_t *documents;
	guint wanted_seconds;
	int block_bytes; /* 0 where only the output can tell */
	/* Of the run in hand. */
	GArray *seconds;
	json_t *options;
	int threads;
	char *failure;
};

bool is_t_io_uring_output(const char *text)
{
	g_autofree char *rate = strstr(text, "IOS/call=") ? first_match(RATE_LINE, text) : NULL;

	return rate;
}

static struct second read_second(const GMatchInfo *match)
{
	g_auto(GStrv) parts = g_match_info_fetch_all(match);
	guint count = g_strv_length(parts);
	double printed = g_ascii_strtod(parts[1], NULL), unit = 1;
	struct second second = { .bytes = NAN };

	if (count > 3 && *parts[3]) {
		unit = *parts[3] == 'K' ? 1e3 : 1e6;
		second.step = pow(10, -(double)strlen(parts[2])) / printed;
	}
	second.ios = printed * unit;
	/* Its GiB has 1000 MiB. */
	if (count > 5 && *parts[5]) {
		second.bytes = g_ascii_strtod(parts[4], NULL) * MIB * (*parts[5] == 'G' ? 1000 : 1);
		second.bytes_step = MIB * (*parts[5] == 'G' ? 10 : 1);
	}
	second.batch = count > 6 ? g_ascii_strtod(parts[6], NULL) : 0;
	return second;
}

/* Its header does not say these. */
static void read_command(struct reading *reading, const char *line)
{
	const char *const names[][2] = { { "b", "bs" },
					 { "s", "iodepth_batch_submit" },
					 { "c", "iodepth_batch_complete_min" },
					 { "d", "iodepth" },
					 { "n", "numjobs" },
					 { "u", "passthrough" },
					 { "O", "direct" } };
	g_autofree char *flags = first_match(COMMAND_LINE, line);

	for (size_t i = 0; flags && i < G_N_ELEMENTS(names); i++) {
		g_autofree char *pattern = g_strdup_printf(" -%s ?(\\d+)\\b", names[i][0]);
		g_autofree char *value = first_match(pattern, flags);

		if (value)
			json_set_text(reading->options, names[i][1], value);
	}
	if (strstr(flags ?: "", " -R0"))
		json_set_text(reading->options, "rw", "read");
}

static void read_header(struct reading *reading, const char *line)
{
	const char *const names[][2] = { { "polled", "hipri" },
					 { "fixedbufs", "fixedbufs" },
					 { "register_files", "registerfiles" },
					 { "buffered", "buffered" },
					 { "QD", "iodepth" },
					 { "Engine", "ioengine" } };

	reading->threads += matches(LINE_START "submitter=\\d.*", line);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *pattern = g_strdup_printf("\\b%s=(\\w+)", names[i][0]);
		g_autofree char *value = first_match(pattern, line);

		if (value)
			json_set_text(reading->options, names[i][1], value);
	}
}

/* From the few digits of its bandwidth: the roundest size that fits, if just one of its kind does.
 */
static double block_size(struct second sum)
{
	double low = (1 - SIZE_SLACK) * sum.bytes / sum.ios,
	       high = (1 + SIZE_SLACK) * (sum.bytes + sum.bytes_step) / sum.ios;
	double power = exp2(ceil(log2(fmax(low, 512)))), pages = 4096 * ceil(low / 4096),
	       sectors = 512 * ceil(low / 512);

	if (power <= high)
		return 2 * power > high ? power : NAN;
	if (pages <= high)
		return 4096 * round((low + high) / 2 / 4096);
	return sectors <= high && sectors + 512 > high ? sectors : NAN;
}

static void set_unless_known(json_t *options, const char *key, double value)
{
	if (!json_object_get(options, key))
		json_object_set_new(options, key,
				    value >= 1 ? json_sprintf("%.0f", value) :
						 json_string(OPTION_UNKNOWN));
}

static json_t *make_job(struct reading *reading, guint count)
{
	struct second sum = { 0 };
	json_t *reads = json_object();
	double size;

	for (guint i = reading->seconds->len - count; i < reading->seconds->len; i++) {
		struct second second = g_array_index(reading->seconds, struct second, i);

		sum = (struct second){ sum.ios + second.ios, sum.bytes + second.bytes,
				       sum.bytes_step + second.bytes_step, sum.batch + second.batch,
				       fmax(sum.step, second.step) };
	}
	set_unless_known(reading->options, "bs", reading->block_bytes ?: block_size(sum));
	set_unless_known(reading->options, "numjobs", reading->threads);
	if (sum.batch > 0)
		set_unless_known(reading->options, "iodepth_batch_submit",
				 exp2(round(log2(sum.batch / count))));
	size = g_ascii_strtod(json_get_text(reading->options, "bs"), NULL) ?: NAN;
	json_object_set_new(reads, "iops", json_figure(sum.ios / count));
	json_object_set_new(reads, "total_ios", json_figure(sum.ios));
	json_object_set_new(reads, "bw_bytes", json_figure(sum.ios * size / count));
	json_object_set_new(reads, "io_bytes", json_figure(sum.ios * size));
	json_object_set_new(reads, "runtime", json_figure(1000.0 * count));
	json_object_set_new(reads, FIO_RATE_STEP, json_figure(sum.step));
	return json_pack("{ss sO so}", "jobname", T_IO_URING, "job options", reading->options,
			 "read", reads);
}

static void begin_run(struct reading *reading)
{
	g_array_set_size(reading->seconds, 0);
	json_decref(reading->options);
	reading->options = json_pack("{ss ss}", "rw", "randread", "iodepth", OPTION_UNKNOWN);
	reading->threads = 0;
	g_clear_pointer(&reading->failure, g_free);
}

static void end_run(struct reading *reading)
{
	guint printed = reading->seconds->len;
	guint wanted = reading->wanted_seconds ?: MAX(printed, 2) - 1;
	const char *trouble = reading->failure;

	if (!trouble && printed < wanted)
		trouble = "t/io_uring printed too few seconds";
	if (printed || reading->threads || reading->failure)
		json_array_append_new(reading->documents,
				      json_pack("{ss ss s[o] ss*}", "fio version", "t/io_uring",
						"source", T_IO_URING, "jobs",
						make_job(reading, MIN(wanted, printed)), "trouble",
						trouble));
	begin_run(reading);
}

static void read_line(struct reading *reading, const GRegex *rate_line, const char *line)
{
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *failure = NULL;

	if (g_regex_match(rate_line, line, 0, &match)) {
		struct second second = read_second(match);

		g_array_append_val(reading->seconds, second);
		return;
	}
	failure = first_match(ERRORS_LINE, line);
	if (failure && !reading->seconds->len) {
		json_set_text(json_array_get(reading->documents,
					     json_array_size(reading->documents) - 1),
			      "trouble", failure);
		return;
	}
	failure = failure ?: first_match(FAILURE_LINE, line);
	if (failure) {
		text_set(&reading->failure, reading->failure ?: failure);
		return;
	}
	/* A mail may have only a label between two runs. */
	if (matches(LINE_START "Exiting on .*", line) ||
	    (reading->seconds->len && !matches(ELISION, line)))
		end_run(reading);
	read_command(reading, line);
	read_header(reading, line);
}

json_t *t_io_uring_read(const char *text, int seconds, int block_bytes)
{
	g_autoptr(GRegex) rate_line = g_regex_new(RATE_LINE, G_REGEX_RAW, 0, NULL);
	g_autoptr(GArray) all_seconds = g_array_new(FALSE, FALSE, sizeof(struct second));
	struct reading reading = { json_array(), seconds, block_bytes, all_seconds };
	g_auto(GStrv) lines = split_lines(text);

	begin_run(&reading);
	for (char **line = lines; *line; line++)
		read_line(&reading, rate_line, *line);
	end_run(&reading);
	json_decref(reading.options);
	return reading.documents;
}
