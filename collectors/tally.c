// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The counts of the QEMU plugin. Each line of the evidence "tally.functions" is a function, its
 * binary, and its counts in the window. Each of "tally.lines" is a function, a variable, the moves
 * of its cache lines, and how many of those were false sharing. Where a line of the patch causes
 * them, that follows.
 */
#include "collectors/tally.h"

#include "collectors/collector.h"
#include "collectors/proc_text.h"
#include "collectors/tally_sums.h"

#include <math.h>

/* For each I/O. Less is what timers and the like cause. */
#define LEAST_MOVES_KEPT 0.005

static void read_counts(struct tally_counts *counts, char **words)
{
	for (int count = 0; count < TALLY_COUNTS; count++)
		counts->of[count] = nth_number(words[count], 0);
}

static guint64 address_in(const char *word)
{
	return g_ascii_strtoull(word, NULL, 16);
}

bool tally_output_parse(struct tally_output *output, const char *text)
{
	g_auto(GStrv) lines = split_lines(text);

	output->code = g_array_new(FALSE, FALSE, sizeof(struct counted_code));
	output->moves = g_array_new(FALSE, FALSE, sizeof(struct counted_moves));
	output->sums = json_object();
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = split_words(*line);
		guint length = g_strv_length(words);

		if (streq(words[0], "code") && length == 4 + TALLY_COUNTS) {
			struct counted_code code = { address_in(words[1]),
						     address_in(words[length - 2]),
						     nth_number(words[length - 1], 0) };

			read_counts(&code.counts, words + 2);
			g_array_append_val(output->code, code);
		} else if (streq(words[0], "move") && length == 7) {
			struct counted_moves moves = {
				address_in(words[1]),	 address_in(words[2]),
				address_in(words[3]),	 address_in(words[4]),
				nth_number(words[5], 0), nth_number(words[6], 0)
			};

			g_array_append_val(output->moves, moves);
		} else if (streq(words[0], "sum") && length == 3) {
			json_object_set_new(output->sums, words[1],
					    json_figure(nth_number(words[2], 0)));
		} else if (streq(words[0], "lap")) {
			output->insns_at_lap = nth_number(words[1], 0);
		} else {
			return streq(*line, "end");
		}
	}
	return false;
}

void tally_output_clear(struct tally_output *output)
{
	g_clear_pointer(&output->code, g_array_unref);
	g_clear_pointer(&output->moves, g_array_unref);
	g_clear_pointer(&output->sums, json_decref);
}

void tally_keep(struct measurement *measurement, const struct tally *tally,
		const struct tally_output *output)
{
	g_autofree char *lap = output->insns_at_lap ?
				       g_strdup_printf("%.0f\n", output->insns_at_lap) :
				       NULL;
	g_autofree char *sums = json_to_text(output->sums, JSON_COMPACT);
	g_autoptr(GString) functions = g_string_new(NULL);
	g_autoptr(GString) lines = g_string_new(NULL);

	FOR_EACH(struct tally_function, function, tally->functions) {
		g_string_append_printf(functions, "%s %s", function->name, function->binary);
		for (int count = 0; count < TALLY_COUNTS; count++)
			g_string_append_printf(functions, " %.0f", function->counts.of[count]);
		g_string_append_c(functions, '\n');
	}
	FOR_EACH(struct tally_line, line, tally->lines) {
		g_string_append_printf(lines, "%s %s %.0f %.0f", line->function, line->variable,
				       line->moves, line->false_moves);
		if (line->source_line)
			g_string_append_printf(lines, " %s", line->source_line);
		g_string_append_c(lines, '\n');
	}
	measurement_keep(measurement, TALLY_COLLECTOR, "functions", functions->str);
	measurement_keep(measurement, TALLY_COLLECTOR, "lines", lines->str);
	measurement_keep(measurement, TALLY_COLLECTOR, "lap", lap);
	measurement_keep(measurement, TALLY_COLLECTOR, "sums", sums);
}

static struct tally *read_evidence(const struct measurement *measurement)
{
	g_auto(GStrv) functions =
		split_lines(evidence_text(measurement, TALLY_COLLECTOR, "functions"));
	g_auto(GStrv) lines = split_lines(evidence_text(measurement, TALLY_COLLECTOR, "lines"));
	struct tally *tally = tally_new();

	for (char **text = functions; *text; text++) {
		g_auto(GStrv) words = split_words(*text);

		if (g_strv_length(words) >= 2 + TALLY_COUNTS)
			read_counts(&tally_add_function(tally, words[0], words[1])->counts,
				    words + 2);
	}
	for (char **text = lines; *text; text++) {
		g_auto(GStrv) words = g_strsplit(*text, " ", 5);
		struct tally_line *line;

		if (g_strv_length(words) < 4)
			continue;
		line = tally_add_line(tally, words[0], words[1]);
		line->moves = nth_number(words[2], 0);
		line->false_moves = nth_number(words[3], 0);
		line->source_line = g_strdup(words[4]);
	}
	return tally;
}

struct tally *tally_of(const struct measurement *measurement)
{
	const struct sample *insns = tally_insns_of(measurement);
	g_autoptr(Tally) tally = read_evidence(measurement);

	if (!insns || !tally->functions->len)
		return NULL;
	tally->variant = measurement->variant;
	tally->cell = measurement->cell;
	tally->ios = tally_total(tally).of[COUNT_INSNS] / insns->value;
	return g_steal_pointer(&tally);
}

/* Where idle time gave no count, or on several CPUs could give none. */
static void add_all_insns(const struct derivation *from, const struct tally *tally,
			  const char *missing)
{
	struct sample *by_idle_time = measurement_find(from->measurement, "insns_per_io");
	double insns = 0;

	if (by_idle_time && (!by_idle_time->missing || missing))
		return;
	if (by_idle_time)
		g_ptr_array_remove(from->measurement->samples, by_idle_time);
	FOR_EACH(struct tally_function, function, tally->functions) {
		insns += function->counts.of[COUNT_INSNS];
		/* One CPU has no other to wait for, so there a delay loop is the patch's own cost.
		 */
		if (!json_get_bool(from->context, "shared_clock"))
			insns += function->counts.of[COUNT_WAITING];
	}
	measurement_add(from->measurement, "insns_per_io", insns / from->ios, missing);
}

/* With one CPU no line can move, and with one node none can move far; a 0 would claim too much. */
static bool can_happen(enum tally_count count, const json_t *context)
{
	if (count == COUNT_FAR_MOVES)
		return json_object_size(json_object_get(context, "nodes")) > 1;
	if (count == COUNT_MOVES || count == COUNT_IPIS)
		return json_get_bool(context, "shared_clock");
	return true;
}

static void add_moves_by_function(const struct derivation *from, const struct tally *tally)
{
	g_autoptr(json_t) sums = json_object();

	FOR_EACH(struct tally_line, line, tally->lines)
		json_object_set_new(
			sums, line->function,
			json_real(json_number_value(json_object_get(sums, line->function)) +
				  line->moves));
	JSON_FOR_EACH_KEY(function, sums) {
		g_autofree char *metric = g_strconcat(MOVES_IN_PREFIX, function, NULL);
		double per_io = json_get_figure(sums, function) / from->ios;

		if (per_io >= LEAST_MOVES_KEPT)
			measurement_add(from->measurement, metric, per_io, NULL);
	}
}

/* A nanosecond in which no instruction ran is one in which the CPU was idle. */
static void add_waiting(const struct derivation *from)
{
	const char *lap = evidence_text(from->measurement, TALLY_COLLECTOR, "lap");

	if (lap && !json_get_bool(from->context, "shared_clock"))
		measurement_add(
			from->measurement, "wait_us_per_io",
			fmax(from->seconds * 1e9 - nth_number(lap, 0), 0) / 1000 / from->ios, NULL);
}

static void derive(const struct derivation *from)
{
	g_autoptr(Tally) tally = read_evidence(from->measurement);
	struct tally_counts total = tally_total(tally);
	const char *missing = json_get_text(from->context, "no_tally");

	if (!missing && !tally->functions->len)
		missing = from->no_window ?: "the plugin gave no counts";
	if (json_get_bool(from->context, "has_no_operations")) {
		measurement_add(from->measurement, WHOLE_INSNS_METRIC, total.of[COUNT_INSNS],
				missing);
		return;
	}
	missing = missing ?: from->no_window;
	for (int count = 0; count < TALLY_COUNTS; count++)
		if (can_happen(count, from->context))
			measurement_add(from->measurement, tally_metrics[count],
					total.of[count] / from->ios, missing);
	if (json_get_bool(from->context, "counted"))
		add_all_insns(from, tally, missing);
	if (missing)
		return;
	add_moves_by_function(from, tally);
	add_waiting(from);
	tally_derive_sums(from);
}

const struct collector tally_collector = { TALLY_COLLECTOR, NULL, derive, .only_by_name = true };
