// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/letter.h"

#include "model/coverage.h"
#include "report/analysis/covered.h"
#include "report/analysis/lines.h"
#include "report/analysis/ranking.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "report/layout/layouts.h"
#include "report/layout/sections.h"
#include "report/layout/steps.h"

#include <math.h>

/* Of the variants of a run, or the patches of a series. */
#define MOST_TOLD 4
#define LEAST_TOLD 2

static void append_place(GString *text, const struct comparison *comparison, const struct row *row)
{
	g_autofree char *cell = cell_in_words(comparison, row->cell);

	if (*cell)
		g_string_append_printf(text, " in %s", cell);
}

/* "cuts mean latency by 12% in randread QD1" */
static void append_effect(GString *text, const struct comparison *comparison, const struct row *row)
{
	struct scale scale = scale_for(row->about.unit, row_size(row));
	g_autofree char *metric = metric_in_words(row);
	g_autofree char *percent = format_percent(fabs(estimate_change_pct(&row->estimate)));
	g_autofree char *before = format_figure(row->estimate.baseline / scale.divisor);
	g_autofree char *after = format_figure(row->estimate.value / scale.divisor);

	g_string_append_printf(text, " %s %s",
			       row->estimate.value < row->estimate.baseline ? "cuts" : "raises",
			       metric);
	if (!starts_near_zero(row))
		g_string_append_printf(text, " by %s", percent);
	else if (!row->is_relative)
		g_string_append_printf(text, " from %s to %s%s%s", before, after,
				       *scale.label ? " " : "", scale.label);
	append_place(text, comparison, row);
}

/* A loss within its threshold is left to the line on what got worse, unless it is all there is. */
static void append_effects(GString *text, const struct comparison *comparison,
			   const struct findings *findings)
{
	const struct row *gain = leading_row(findings->gains),
			 *loss = leading_row(findings->losses);

	if (gain)
		append_effect(text, comparison, gain);
	if (!loss || (gain && row_weight(loss) <= 1))
		return;
	g_string_append(text, gain ? ", but" : "");
	append_effect(text, comparison, loss);
}

/* "mean latency +4.2% +- 1.0% in randread QD32" */
static char *describe_figure(const struct comparison *comparison, const struct row *row)
{
	g_autofree char *metric = metric_in_words(row);
	g_autofree char *change = format_change_alone(row);
	GString *text = g_string_new(metric);

	list_append(text, " ", change);
	append_place(text, comparison, row);
	return g_string_free(text, FALSE);
}

static char *name_subject(const struct run *run, const char *variant, bool is_alone)
{
	const struct variant_facts *facts = setup_find_variant(run->setup, variant);
	const struct variant_facts *first = facts ? run->setup->variants->pdata[0] : NULL;

	if (!is_alone || !facts || !facts->patch_ids->len || !streq(first->name, run->baseline))
		return g_strdup(variant);
	return g_strdup(facts->patch_ids->len > 1 ? "This series" : "This patch");
}

static void say_claim(Document *document, const struct selection *selection, const char *variant,
		      bool is_alone)
{
	const struct comparison *comparison = selection->comparison;
	const struct variant_facts *facts = setup_find_variant(comparison->run->setup, variant);
	g_auto(RowFindings) findings = findings_of(selection, variant);
	bool has_change = findings.gains->len || findings.losses->len;
	g_autofree char *subject = name_subject(comparison->run, variant, is_alone);
	g_autoptr(GString) text = g_string_new(subject);

	if (is_same_kernel(comparison->run, variant) && findings.all->len) {
		document_say(document, "Both sides are the same kernel, so every change is noise.");
		return;
	}
	append_effects(text, comparison, &findings);
	if (!findings.compared)
		g_string_append(text, facts && facts->has_same_effect ?
					      " compiles to the same code as its base" :
					      " has no figures");
	else if (!has_change)
		g_string_append(text, " shows no gain and no loss beyond the noise");
	if (findings.is_untested && has_change)
		g_string_append(text, ", on too few samples to test");
	document_say(document, "%s%s.", text->str,
		     findings.compared && findings.missing ? "; some samples are missing" : "");
}

static void append_losses(GString *text, const struct comparison *comparison,
			  const struct findings *findings)
{
	const Rows *losses = findings->losses;
	const struct row *largest = losses->len ? losses->pdata[0] : NULL,
			 *leading = leading_row(losses);
	g_autofree char *worst =
		largest ? describe_figure(comparison,
					  leading->cell == largest->cell ? leading : largest) :
			  NULL;

	g_string_append_printf(text, "%u of %d figure%s", losses->len, findings->compared,
			       plural(findings->compared));
	if (worst)
		g_string_append_printf(text, "%s %s", losses->len > 1 ? "; the worst is" : ",",
				       worst);
	g_string_append_c(text, '.');
}

static void say_worse(Document *document, const struct selection *selection, const char *variant,
		      bool is_alone)
{
	const struct comparison *comparison = selection->comparison;
	g_auto(RowFindings) findings = findings_of(selection, variant);
	const Rows *possible = findings.possible_losses;
	g_autofree char *largest = possible->len ? describe_figure(comparison, possible->pdata[0]) :
						   NULL;
	g_autoptr(GString) text = g_string_new(NULL);

	if (!findings.compared || is_same_kernel(comparison->run, variant))
		return;
	g_string_printf(text, "Worse%s%s: ", is_alone ? "" : " with ", is_alone ? "" : variant);
	append_losses(text, comparison, &findings);
	if (largest)
		g_string_append_printf(text, " Too noisy to tell: %u, %s %s.", possible->len,
				       possible->len > 1 ? "such as" : "namely", largest);
	if (findings.missing)
		g_string_append_printf(text, " Samples are missing in %d.", findings.missing);
	document_say(document, "%s", text->str);
}

enum outcome { LOSES, HAS_NO_FIGURES, GAINS, SHOWS_NOTHING, OUTCOMES };

static enum outcome outcome_of(const struct findings *findings)
{
	if (!findings->compared)
		return HAS_NO_FIGURES;
	if (findings->losses->len)
		return LOSES;
	return findings->gains->len ? GAINS : SHOWS_NOTHING;
}

/* Adds what the patch does to @effects. */
static enum outcome describe_step(const struct selection *whole, guint index, Strings *effects)
{
	struct series_step step = { 0 };
	g_auto(RowFindings) findings = findings_of(series_step_compare(&step, whole, index),
						   whole->comparison->run->variants->pdata[index]);
	GString *text = g_string_new(NULL);

	append_effects(text, step.comparison, &findings);
	strings_take(effects, g_string_free(text, FALSE));
	series_step_clear(&step);
	return outcome_of(&findings);
}

/* Where not all fit, those that lose are told first. The others are only numbered. */
static void say_steps(Document *document, const struct selection *selection, guint most_told)
{
	static const char *const remarks[] = { [LOSES] = "some loss",
					       [HAS_NO_FIGURES] = "no figures",
					       [GAINS] = "some gain",
					       [SHOWS_NOTHING] = "no change beyond the noise" };
	guint count = selection->comparison->variants->len, first = document->len, losing = 0;
	g_autofree enum outcome *outcomes = g_new(enum outcome, count);
	g_autoptr(Strings) effects = strings_new();
	guint room[OUTCOMES] = { 0 };

	for (guint i = 0; i < count; i++) {
		outcomes[i] = describe_step(selection, i + 1, effects);
		losing += outcomes[i] == LOSES;
	}
	room[LOSES] = MIN(losing, most_told);
	room[GAINS] = most_told - room[LOSES];
	for (guint i = 0; i < count; i++) {
		if (!room[outcomes[i]])
			continue;
		room[outcomes[i]]--;
		outcomes[i] = OUTCOMES;
		document_say(document, "Patch %u%s", i + 1, strings_vector(effects)[i]);
	}
	for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++) {
		g_autoptr(GString) numbers = g_string_new(NULL);

		for (guint i = 0; i < count; i++)
			if (outcomes[i] == outcome)
				g_string_append_printf(numbers, "%s%u", numbers->len ? ", " : "",
						       i + 1);
		if (numbers->len)
			document_say(document, "Patch%s %s: %s",
				     strchr(numbers->str, ',') ? "es" : "", numbers->str,
				     remarks[outcome]);
	}
	document_make_list(document, first);
}

static void append_lines(GString *text, const struct run *run, const char *variant)
{
	g_autoptr(LineCoverages) lines = lines_of(run, variant, NULL);
	const struct diff_line *first_unseen = NULL;
	int ran = 0, unseen = 0, cold = 0, outside = 0;

	FOR_EACH(struct line_coverage, coverage, lines) {
		ran += streq(coverage->state, LINE_RAN);
		cold += streq(coverage->state, LINE_COLD);
		outside += streq(coverage->state, LINE_OUTSIDE);
		if (line_is_unseen(coverage) && !unseen++)
			first_unseen = coverage->line;
	}
	if (!lines->len)
		g_string_append(text, "the changed lines are not known");
	else if (ran + unseen + cold + outside)
		g_string_append_printf(text, "%d of %d changed lines with code ran", ran,
				       ran + unseen + cold + outside);
	else
		g_string_append(text, "no changed line changes the code");
	if (cold)
		g_string_append_printf(text, "; %d only %s for errors or at start-up", cold,
				       cold == 1 ? "runs" : "run");
	if (outside)
		g_string_append_printf(text, "; %d %s no storage code", outside,
				       outside == 1 ? "is" : "are");
	if (first_unseen)
		g_string_append_printf(text, "; not seen: %s:%d%s", first_unseen->file,
				       first_unseen->line,
				       first_unseen->is_removed ? " (removed)" : "");
	if (unseen > 1)
		g_string_append_printf(text, " and %d more", unseen - 1);
}

static void say_coverage(Document *document, const struct run *run, const char *variant,
			 bool is_alone)
{
	const struct variant_facts *facts = setup_find_variant(run->setup, variant);
	g_autofree char *gap = coverage_gap(run, variant);
	g_autoptr(GString) text = g_string_new(NULL);

	if (!facts || !(facts->lines->len || facts->no_lines || facts->changes->len))
		return;
	if (lines_were_watched(run, variant))
		append_lines(text, run, variant);
	else
		g_string_append(text,
				gap ? "none, since the changed code was not built or not loaded" :
				      "this machine cannot tell which changed lines ran");
	document_say(document, "Coverage%s%s: %s.", is_alone ? "" : " of ", is_alone ? "" : variant,
		     text->str);
}

/* Of a series that was measured patch by patch, the whole. Of too many, those that lose. */
static Strings *variants_to_tell(const struct selection *selection, guint most,
				 guint *untold_losing)
{
	const Strings *all = selection->comparison->variants;
	Strings *told = strings_new();

	if (comparison_has_steps(selection->comparison) && all->len) {
		strings_add(told, "%s", strings_vector(all)[all->len - 1]);
		return told;
	}
	FOR_EACH(char, variant, all) {
		g_auto(RowFindings) findings = findings_of(selection, variant);
		bool loses = outcome_of(&findings) < GAINS;

		if (told->len < most && (loses || all->len <= most))
			strings_add(told, "%s", variant);
		else
			*untold_losing += loses;
	}
	FOR_EACH(char, variant, all)
		if (told->len < most)
			strings_add_once(told, variant);
	return told;
}

void letter_summary(Document *document, struct selection *selection, int most_rows)
{
	const struct comparison *comparison = selection->comparison;
	guint most_told = most_rows > LEAST_LETTER_ROWS ? MOST_TOLD : LEAST_TOLD, untold_losing = 0;
	g_autoptr(Strings) variants = variants_to_tell(selection, most_told, &untold_losing);
	bool is_alone = variants->len == 1;

	FOR_EACH(char, variant, variants)
		say_claim(document, selection, variant, is_alone);
	if (!variants->len)
		document_say(document, "There is no variant to compare with the baseline.");
	if (!comparison_has_steps(comparison) && comparison->variants->len > variants->len)
		document_say(document,
			     "Variants that are left out here: %u, of which %u with a loss or no "
			     "figures.",
			     comparison->variants->len - variants->len, untold_losing);
	document_gap(document);
	section_setup_list(document, comparison, !is_alone);
	letter_table(document, selection, variants, most_rows);
	for (guint i = 0; i < selection->notes->len; i++)
		selection_say_note(selection, document, i);
	document_gap(document);
	if (comparison_has_steps(comparison) && comparison->variants->len > 1)
		say_steps(document, selection, most_told);
	FOR_EACH(char, variant, variants)
		say_worse(document, selection, variant, is_alone);
	FOR_EACH(char, variant, variants)
		say_coverage(document, comparison->run, variant, is_alone);
}
