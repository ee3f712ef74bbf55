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

#define MOST_VARIANTS 3
#define MOST_STEPS_NAMED 4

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
	if (!findings.all->len)
		g_string_append(text, facts && facts->has_same_effect ?
					      " compiles to the same code as its base" :
					      " has no figures");
	else if (!has_change)
		g_string_append(text, " shows no gain and no loss beyond the noise");
	document_say(document, "%s%s.", text->str,
		     findings.is_untested && has_change ? ", on too few samples to test" : "");
}

static void append_losses(GString *text, const struct comparison *comparison,
			  const struct findings *findings)
{
	const Rows *losses = findings->losses;
	g_autofree char *worst = losses->len ? describe_figure(comparison, losses->pdata[0]) : NULL;

	if (!worst)
		g_string_append_printf(text, "none of %u figures is shown to be.",
				       findings->all->len);
	else
		g_string_append_printf(text, "%u of %u figures%s %s.", losses->len,
				       findings->all->len, losses->len > 1 ? "; the worst is" : ",",
				       worst);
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

	if (!findings.all->len || is_same_kernel(comparison->run, variant))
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

/* NULL if it shows neither a gain nor a loss. */
static char *describe_step(const struct selection *whole, guint index)
{
	struct series_step step = { 0 };
	g_auto(RowFindings) findings = findings_of(series_step_compare(&step, whole, index),
						   whole->comparison->run->variants->pdata[index]);
	GString *text = g_string_new(NULL);

	append_effects(text, step.comparison, &findings);
	series_step_clear(&step);
	return g_string_free(text, !text->len);
}

static void say_steps(Document *document, const struct selection *selection)
{
	guint count = selection->comparison->variants->len, first = document->len, unnamed = 0;
	g_autoptr(GString) idle = g_string_new(NULL);

	for (guint i = 1; i <= count; i++) {
		g_autofree char *effect = describe_step(selection, i);
		g_autofree char *number = g_strdup_printf("%u", i);

		if (!effect)
			list_append(idle, ", ", number);
		else if (document->len - first < MOST_STEPS_NAMED)
			document_say(document, "Patch %u%s", i, effect);
		else
			unnamed++;
	}
	if (unnamed)
		document_say(document, "%u later patches change a figure too", unnamed);
	if (idle->len)
		document_say(document, "Patch%s %s: no change beyond the noise",
			     strchr(idle->str, ',') ? "es" : "", idle->str);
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
		g_string_append_printf(text, "; not seen: %s:%d", first_unseen->file,
				       first_unseen->line);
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

/* Of a series that was measured patch by patch, the whole. */
static Strings *variants_to_tell(const struct comparison *comparison)
{
	const Strings *all = comparison->variants;
	Strings *told = strings_new();

	for (guint i = comparison_has_steps(comparison) ? all->len - 1 : 0;
	     i < all->len && told->len < MOST_VARIANTS; i++)
		strings_add(told, "%s", strings_vector(all)[i]);
	return told;
}

void letter_summary(Document *document, struct selection *selection, int most_rows)
{
	const struct comparison *comparison = selection->comparison;
	g_autoptr(Strings) variants = variants_to_tell(comparison);
	bool is_alone = variants->len == 1;

	FOR_EACH(char, variant, variants)
		say_claim(document, selection, variant, is_alone);
	if (!variants->len)
		document_say(document, "There is no variant to compare with the baseline.");
	if (!comparison_has_steps(comparison) && comparison->variants->len > variants->len)
		document_say(document, "%u more variants were measured.",
			     comparison->variants->len - variants->len);
	document_gap(document);
	section_setup_list(document, comparison, !is_alone);
	letter_table(document, selection, variants, most_rows);
	for (guint i = 0; i < selection->notes->len; i++)
		selection_say_note(selection, document, i);
	document_gap(document);
	if (comparison_has_steps(comparison) && comparison->variants->len > 1)
		say_steps(document, selection);
	FOR_EACH(char, variant, variants)
		say_worse(document, selection, variant, is_alone);
	FOR_EACH(char, variant, variants)
		say_coverage(document, comparison->run, variant, is_alone);
}
