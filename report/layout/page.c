// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for a browser. It opens as the letter does, and folds the details away. */
#include "report/layout/report.h"

#include "report/analysis/gate.h"
#include "report/analysis/reached.h"
#include "report/layout/cell_names.h"
#include "report/layout/coverage.h"
#include "report/layout/culprits.h"
#include "report/layout/layouts.h"
#include "report/layout/letter.h"
#include "report/layout/sections.h"

static void add_verdict(Document *document, const struct selection *selection)
{
	static const enum tone tones[] = { [VOTE_PASS] = TONE_GOOD,
					   [VOTE_INCONCLUSIVE] = TONE_DOUBTFUL,
					   [VOTE_FAIL] = TONE_BAD,
					   [VOTE_BROKEN] = TONE_BAD };
	const struct comparison *comparison = selection->comparison;
	const struct setup *setup = comparison->run->setup;
	g_autofree char *verdict = gate_summary(comparison);

	if (selection->gate || (setup->request && setup->request->gate))
		document_add(document, ROLE_HEADING, verdict)->tone = tones[comparison->vote];
	else
		document_add(document, ROLE_HEADING, setup->title ?: "Untitled run");
}

/* A heading that nothing has followed goes again. */
static void drop_if_last(Document *document, const struct block *heading)
{
	document_end(document);
	if (document->pdata[document->len - 1] == heading)
		g_ptr_array_remove_index(document, document->len - 1);
}

static void add_diff(Document *document, const struct comparison *comparison)
{
	const struct block *heading = document_add(document, ROLE_HEADING,
						   "The diff, and which lines ran");

	coverage_in_full(document, comparison);
	drop_if_last(document, heading);
}

static void add_culprits(Document *document, const struct selection *selection, const char *variant,
			 const char *cell)
{
	struct tally_pair pair = { selection->options->tallies, cell,
				   selection->comparison->run->baseline, variant };

	if (pair.all)
		culprits_in_cell(document, selection->comparison, &pair);
}

static void add_functions(Document *document, const struct selection *selection)
{
	const struct block *heading = document_add(document, ROLE_HEADING,
						   "The functions that changed");

	FOR_EACH(char, variant, selection->comparison->variants) {
		g_auto(RowFindings) findings = findings_of(selection, variant);
		const struct row *gain = leading_row(findings.gains),
				 *loss = leading_row(findings.losses);
		g_autofree char *reached = reached_summary(selection->comparison->run, variant);

		if (reached)
			document_say(document, "%s", reached);
		if (loss)
			add_culprits(document, selection, variant, loss->cell);
		if (gain && (!loss || gain->cell != loss->cell))
			add_culprits(document, selection, variant, gain->cell);
	}
	drop_if_last(document, heading);
}

static void add_cell(Document *document, struct selection *selection, const char *cell)
{
	const struct comparison *comparison = selection->comparison;
	const struct cell_facts *facts = setup_find_cell(comparison->run->setup, cell);
	g_autofree char *name = cell_in_words(comparison, cell);

	document_add(document, ROLE_FOLD, *name ? name : "The one cell");
	if (facts && facts->device)
		document_say(document, "%s", facts->device);
	strings_clear(selection->notes);
	layout_cell(document, selection, cell);
	selection_add_notes(selection, document);
	FOR_EACH(char, variant, comparison->variants)
		add_culprits(document, selection, variant, cell);
	if (facts && facts->command->len)
		document_command(document, strings_vector(facts->command));
	document_add(document, ROLE_FOLD_END, "");
}

static void add_whole_run(Document *document, struct selection *selection)
{
	const struct comparison *comparison = selection->comparison;

	document_add(document, ROLE_HEADING, "The whole run");
	document_add(document, ROLE_FOLD, "All figures");
	strings_clear(selection->notes);
	section_tables(document, selection);
	section_invalid(document, comparison->run);
	document_add(document, ROLE_FOLD_END, "");
	document_add(document, ROLE_FOLD, "The set-up, and how to repeat it");
	section_setup(document, comparison, true);
	section_observed(document, comparison);
	section_commands(document, comparison);
	section_hardware(document, comparison);
	document_add(document, ROLE_FOLD_END, "");
}

Document *page_document(const struct comparison *comparison, const struct report_options *options)
{
	g_auto(Selection) selection = selection_make(comparison, options);
	Document *document = document_new();

	add_verdict(document, &selection);
	section_opening(document, &selection);
	letter_summary(document, &selection, MOST_LETTER_ROWS);
	document_add(document, ROLE_PLOT, "changes");
	add_diff(document, comparison);
	add_functions(document, &selection);
	if (comparison->cells->len)
		document_add(document, ROLE_HEADING, "Each cell");
	FOR_EACH(char, cell, comparison->cells)
		add_cell(document, &selection, cell);
	add_whole_run(document, &selection);
	return document;
}
