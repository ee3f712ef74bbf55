// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for people: the set-up, a layout's tables, and what is needed to check them. */
#include "report/layout/report.h"

#include "report/analysis/gate.h"
#include "report/analysis/reached.h"
#include "report/layout/culprits.h"
#include "report/layout/layouts.h"
#include "report/layout/sections.h"
#include "report/analysis/covered.h"
#include "report/layout/coverage.h"
#include "report/analysis/lines.h"

#define MOST_PROBLEMS_LISTED 6

/* In the order of REPORT_LAYOUTS. */
static void (*const layouts[])(Document *document, struct selection *selection) = {
	layout_side, layout_stacked, layout_pattern, layout_columns, layout_summary, layout_brief
};

static void add_problems(Document *document, const struct run *run)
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

static enum setup_detail detail_for(size_t layout)
{
	if (layouts[layout] == layout_summary)
		return SETUP_LEAST;
	return layouts[layout] == layout_brief ? SETUP_PARAGRAPH : SETUP_FULL;
}

Document *report_document(const struct comparison *comparison, const struct report_options *options)
{
	g_auto(Selection) selection = selection_make(comparison, options);
	size_t layout = choose_layout(comparison->run, options);
	enum setup_detail detail = detail_for(layout);
	g_auto(GStrv) conclusion = split_lines(comparison->run->setup->conclusion);
	Document *document = document_new();

	for (char **line = conclusion; *line; line++)
		document_say(document, "%s", *line);
	if (detail == SETUP_PARAGRAPH)
		say_claims(document, &selection);
	document_gap(document);
	section_setup(document, comparison, detail);
	if (!options->gate)
		say_what_was_measured(document, comparison);
	if (comparison->variants->len)
		layouts[layout](document, &selection);
	else
		document_say(document, "There is no variant to compare with the baseline");
	if (detail == SETUP_FULL && comparison->run->setup->steps &&
	    !comparison->run->setup->extended)
		layout_steps(document, &selection, options);
	selection_add_notes(&selection, document);
	if (options->packed)
		layout_repeated(document, &selection, options);
	if (options->tallies)
		culprits_of_failure(document, comparison, options->tallies);
	add_problems(document, comparison->run);
	if (detail == SETUP_FULL) {
		section_observed(document, comparison);
		section_commands(document, comparison);
		section_hardware(document, comparison);
	}
	if (detail == SETUP_PARAGRAPH)
		section_reproduce(document, comparison, true);
	if (options->gate)
		add_verdict(document, comparison);
	if (options->has_diff)
		coverage_in_full(document, comparison);
	document_end(document);
	return document;
}
