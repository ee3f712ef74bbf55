// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/collector.h"

#include "collectors/t_io_uring.h"
#include "collectors/table.h"
#include "collectors/window.h"
#include "model/cell_kind.h"
#include "collectors/micro.h"

#include <math.h>

#define DECLARE(name) extern const struct collector name##_collector;
#define LIST(name) &name##_collector,

FOR_EACH_COLLECTOR(DECLARE)
static const struct collector *const collectors[] = { FOR_EACH_COLLECTOR(LIST) NULL };

bool collector_check_name(const char *name, GError **error)
{
	g_autoptr(Strings) known = strings_new();
	g_autofree char *advice = NULL;

	for (int i = 0; collectors[i]; i++)
		strings_add(known, "%s", collectors[i]->name);
	advice = suggest_name(name, strings_vector(known));
	return strings_have(known, name) ||
	       fail_input(error, "unknown collector '%s'; %s", name, advice);
}

json_t *collectors_choose(const char *const *wanted, bool has_window)
{
	json_t *chosen = json_object();

	for (int i = 0; collectors[i]; i++) {
		const struct collector *collector = collectors[i];
		bool is_wanted = wanted ? g_strv_contains(wanted, collector->name) :
					  !collector->only_by_name;

		if ((collector->always || is_wanted) && (has_window || collector->needs_no_window))
			json_object_set_new(chosen, collector->name, json_true());
	}
	return chosen;
}

Strings *collectors_programs(const json_t *chosen)
{
	Strings *programs = strings_new();

	for (int i = 0; collectors[i]; i++)
		if (collectors[i]->program && json_get_bool(chosen, collectors[i]->name))
			strings_add(programs, "%s", collectors[i]->program);
	return programs;
}

static bool is_chosen(const json_t *context, const struct collector *collector)
{
	return json_get_bool(json_object_get(context, "collectors"), collector->name);
}

json_t *collectors_capture(const json_t *context)
{
	json_t *probes = json_array();

	for (int i = 0; collectors[i]; i++)
		if (collectors[i]->capture && is_chosen(context, collectors[i]))
			collectors[i]->capture(context, probes);
	window_capture(context, probes);
	/* Inside even the window's own snapshots, so that it counts nothing of ours. */
	if (is_chosen(context, &tally_collector) && !json_get_text(context, "no_tally"))
		json_array_append_new(probes, json_pack("{ss sb}", "name", tally_collector.name,
							"marks", true));
	return probes;
}

static void withhold_times(struct measurement *measurement, enum cell_kind kind, const char *reason)
{
	FOR_EACH(struct sample, sample, measurement->samples)
		if (cell_kind_lacks(kind, sample->metric))
			sample_withhold(sample, reason);
}

void collectors_derive(struct measurement *measurement)
{
	g_autoptr(json_t) context = json_loads(evidence_text(measurement, "context", "json") ?: "",
					       0, NULL);
	g_autoptr(json_t) window = json_loads(evidence_text(measurement, "window", "json") ?: "", 0,
					      NULL);
	struct derivation from = { measurement, context, json_object_get(window, "probes"),
				   json_get_text(window, "no_window") };

	measurement->parser_version = PARSER_VERSION;
	from.elapsed_ns = json_get_figure(window, "elapsed_ns");
	if (is_chosen(context, &micro_collector))
		micro_take_window(&from);
	else
		window_measure(&from, window);
	for (int i = 0; collectors[i]; i++)
		if (is_chosen(context, collectors[i]))
			collectors[i]->derive(&from);
	/* A CPU's clock also runs during the turns of the others. Only a drive's pace can show in
	 * that. */
	if (json_get_bool(context, "shared_clock") && !json_get_bool(context, "counted_drive"))
		withhold_times(measurement, CELL_SEVERAL_CPUS, MISSING_SHARED_CLOCK);
	else if (json_get_bool(context, "host_time") && !from.no_window) /* in cd18599's evidence */
		withhold_times(measurement, CELL_INSTRUCTIONS, MISSING_HOST_TIME);
	else if (json_get_bool(context, "disturbed"))
		FOR_EACH(struct sample, sample, measurement->samples)
			sample_withhold(sample, "other programs used the host's cores");
}

void capture_files(json_t *probes, const char *name, const char *files)
{
	json_array_append_new(probes, json_pack("{ss ss}", "name", name, "files", files));
}

json_t *capture_program(json_t *probes, const char *name, const char *const *argv)
{
	json_t *probe = json_pack("{ss so}", "name", name, "argv", json_texts(argv));

	json_array_append_new(probes, probe);
	return probe;
}

const char *evidence_text(const struct measurement *measurement, const char *name, const char *part)
{
	g_autofree char *key = g_strconcat(name, ".", part, NULL);

	return json_get_text(measurement->evidence, key);
}

struct fio_result *result_of_workload(const struct measurement *measurement)
{
	const char *lines = evidence_text(measurement, T_IO_URING, "txt");
	g_autoptr(json_t) context = NULL;
	g_autoptr(json_t) runs = NULL;

	if (!lines)
		return fio_result_parse(evidence_text(measurement, "fio", "json"), NULL);
	context = json_loads(evidence_text(measurement, "context", "json") ?: "", 0, NULL);
	runs = t_io_uring_read(lines, MAX(json_get_int(context, "whole_seconds"), 1),
			       json_get_int(context, "block_bytes"));
	return json_array_size(runs) ? fio_result_new(json_array_get(runs, 0)) : NULL;
}

static json_t *evidence_json(const struct measurement *measurement, const char *name)
{
	return json_loads(evidence_text(measurement, name, "json") ?: "", 0, NULL);
}

int evidence_exit_status(const struct measurement *measurement)
{
	g_autoptr(json_t) window = evidence_json(measurement, "window");

	return json_get_int(window, "status");
}

bool evidence_is_too_long(const struct measurement *measurement)
{
	g_autoptr(json_t) window = evidence_json(measurement, "window");

	return json_get_bool(window, "too_long");
}

bool evidence_is_disturbed(const struct measurement *measurement)
{
	g_autoptr(json_t) context = evidence_json(measurement, "context");

	return json_get_bool(context, "disturbed");
}

const char *probe_problem(const struct derivation *from, const char *name)
{
	if (from->no_window)
		return from->no_window;
	if (json_get_bool(json_object_get(from->probes, name), "late"))
		return "I/O stopped before the last snapshot was taken; a longer runtime leaves "
		       "more room";
	return NULL;
}

const char *snapshots(const struct derivation *from, const char *name, const char *absent,
		      const char **before, const char **after)
{
	const char *problem = probe_problem(from, name);
	const char *first = evidence_text(from->measurement, name, "before");
	const char *second = evidence_text(from->measurement, name, "after");

	*before = first ?: "";
	*after = second ?: "";
	if (!problem && (!first || !second))
		return absent;
	return problem;
}

static double time_of(const struct derivation *from, const char *probe, const char *key)
{
	return json_get_figure(json_object_get(from->probes, probe), key);
}

/* Of the pauses in the opening, those that came after the probe's first snapshot. */
static double pauses_within(const struct derivation *from, const char *name)
{
	double sum = 0;

	JSON_FOR_EACH_KEY(other, (json_t *)from->probes)
		if (time_of(from, other, "before_ns") >= time_of(from, name, "before_ns"))
			sum += fmax(time_of(from, other, "paused_ns"), 0);
	return sum;
}

double probe_stall_ns(const struct derivation *from, const char *name)
{
	double start = from->woke_ns, end = from->woke_ns;

	if (!from->stalls_all)
		return 0;
	JSON_FOR_EACH_KEY(other, (json_t *)from->probes) {
		double opened = time_of(from, other, "before_ns");

		end = fmax(end, opened);
		if (opened < time_of(from, name, "before_ns"))
			start = fmax(start, opened + time_of(from, other, "paused_ns"));
	}
	return end - start - pauses_within(from, name);
}

double probe_seconds(const struct derivation *from, const char *name)
{
	/* The rest of an outer probe's time went into our other snapshots. */
	if (from->stalls_all && from->seconds > 0)
		return from->seconds + pauses_within(from, name) / 1e9;
	return (time_of(from, name, "after_ns") - time_of(from, name, "before_ns")) / 1e9;
}

void add_rates(const struct derivation *from, double amount, const char *missing,
	       const char *stem_format, ...)
{
	g_autofree char *stem = NULL;
	g_autofree char *per_io = NULL;
	g_autofree char *per_second = NULL;
	va_list arguments;

	va_start(arguments, stem_format);
	stem = g_strdup_vprintf(stem_format, arguments);
	va_end(arguments);
	per_io = g_strconcat(stem, "_per_io", NULL);
	per_second = g_strconcat(stem, "_per_s", NULL);
	if (from->no_window)
		missing = from->no_window;
	else if (!missing && amount < 0)
		missing = "the counter went backwards";
	measurement_add(from->measurement, per_io, missing ? NAN : amount / from->ios, missing);
	measurement_add(from->measurement, per_second, missing ? NAN : amount / from->seconds,
			missing);
}
