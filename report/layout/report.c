// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for people: the set-up, a layout's tables, and what is needed to check them. */
#include "report/layout/report.h"

#include "report/analysis/gate.h"
#include "report/analysis/reached.h"
#include "report/layout/culprits.h"
#include "report/layout/layouts.h"
#include "report/layout/letter.h"
#include "report/layout/sections.h"
#include "report/analysis/covered.h"
#include "report/layout/coverage.h"
#include "report/analysis/lines.h"
#include "report/layout/steps.h"

#define MOST_PROBLEMS_LISTED 6

/* In the order of REPORT_LAYOUTS. The last is a letter, and no table in a report. */
static void (*const layouts[])(Document *document, struct selection *selection) = {
	layout_side, layout_stacked, layout_pattern, layout_columns, layout_summary, NULL
};

void section_invalid(Document *document, const struct run *run)
{
	int count = 0;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		if (!measurement->invalid || ++count > MOST_PROBLEMS_LISTED)
			continue;
		if (count == 1)
			document_gap(document);
		document_say(document, "Invalid: %s, round %d, %s: %.*s", measurement->variant,
			     measurement->round, measurement->cell,
			     (int)strcspn(measurement->invalid, "\n"), measurement->invalid);
	}
	if (count > MOST_PROBLEMS_LISTED)
		document_say(document,
			     "%d more measurements are invalid; \"patchbench show\" lists them",
			     count - MOST_PROBLEMS_LISTED);
}

static void add_verdict(Document *document, const struct comparison *comparison)
{
	g_autofree char *covered = coverage_summary(comparison);
	g_autofree char *summary = gate_summary(comparison);

	document_gap(document);
	document_say(document, "%s", covered);
	say_unseen_lines(document, comparison);
	document_say(document, "%s", summary);
}

static void say_what_was_measured(Document *document, const struct comparison *comparison)
{
	/* A run that stopped may not have come to load its modules. */
	bool is_finished = streq(comparison->run->state, RUN_FINISHED);

	FOR_EACH(char, variant, comparison->variants) {
		g_autofree char *gap = is_finished && !lines_were_watched(comparison->run,
									  variant) ?
					       coverage_gap(comparison->run, variant) :
					       NULL;
		g_autofree char *reached = lines_summary(comparison->run, variant) ?:
						   reached_summary(comparison->run, variant);

		if (gap)
			document_say(document, "Warning: %s", gap);

		if (reached)
			document_say(document, "%s", reached);
	}
	/* An experiment that the user chose was not meant to run every line. */
	if (is_finished && comparison->run->setup->searched)
		say_unseen_lines(document, comparison);
}

/* Only side by side has room for a gate's votes. */
static size_t choose_layout(const struct run *run, const struct report_options *options)
{
	const char *const names[] = { REPORT_LAYOUTS };
	const char *wanted = options->layout;

	G_STATIC_ASSERT(G_N_ELEMENTS(names) == G_N_ELEMENTS(layouts));
	if (!wanted && !options->gate)
		wanted = run->setup->layout;
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (streq(names[i], wanted))
			return i;
	return 0;
}

bool report_is_brief(const struct run *run, const struct report_options *options)
{
	return !layouts[choose_layout(run, options)];
}

void section_opening(Document *document, const struct selection *selection)
{
	g_auto(GStrv) conclusion = split_lines(selection->comparison->run->setup->conclusion);

	for (char **line = conclusion; *line; line++)
		document_say(document, "%s", *line);
	if (selection->options->packed)
		say_whether_pack_agrees(document, selection);
	document_gap(document);
}

static void add_letter(Document *document, struct selection *selection)
{
	const struct comparison *comparison = selection->comparison;
	const struct report_options *options = selection->options;
	g_autofree char *verdict = gate_summary(comparison);

	letter_summary(document, selection, options->most_rows ?: MOST_LETTER_ROWS);
	if (options->gate)
		document_say(document, "%s", verdict);
	if (options->tallies)
		culprits_of_failure(document, comparison, options->tallies);
	section_repetition(document, comparison, options->leaves_files_out);
}

void section_tables(Document *document, struct selection *selection)
{
	const struct comparison *comparison = selection->comparison;
	size_t layout = choose_layout(comparison->run, selection->options);

	if (comparison->variants->len)
		(layouts[layout] ?: layout_side)(document, selection);
	else
		document_say(document, "There is no variant to compare with the baseline");
	if (layouts[layout] != layout_summary && comparison->run->setup->steps &&
	    !comparison->run->setup->extended)
		layout_steps(document, selection);
	selection_add_notes(selection, document);
	if (selection->options->packed)
		layout_repeated(document, selection);
}

static void add_report(Document *document, struct selection *selection)
{
	const struct comparison *comparison = selection->comparison;
	const struct report_options *options = selection->options;
	bool is_whole = layouts[choose_layout(comparison->run, options)] != layout_summary;

	section_setup(document, comparison, is_whole);
	if (!options->gate)
		say_what_was_measured(document, comparison);
	section_tables(document, selection);
	if (options->tallies)
		culprits_of_failure(document, comparison, options->tallies);
	section_invalid(document, comparison->run);
	if (is_whole) {
		section_observed(document, comparison);
		section_commands(document, comparison);
		section_hardware(document, comparison);
	}
	if (options->gate)
		add_verdict(document, comparison);
}

Document *report_document(const struct comparison *comparison, const struct report_options *options)
{
	g_auto(Selection) selection = selection_make(comparison, options);
	Document *document = document_new();

	section_opening(document, &selection);
	if (report_is_brief(comparison->run, options))
		add_letter(document, &selection);
	else
		add_report(document, &selection);
	document_end(document);
	return document;
}
