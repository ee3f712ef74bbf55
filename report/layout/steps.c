// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/steps.h"

#include "lib/process.h"
#include "report/analysis/percent_only.h"
#include "report/layout/layouts.h"

/* A report may have been given other variants, or another baseline. */
bool comparison_has_steps(const struct comparison *comparison)
{
	const struct run *run = comparison->run;
	const VariantFactsList *measured = run->setup->variants;

	if (!run->setup->steps || run->setup->extended || measured->len != run->variants->len)
		return false;
	for (guint i = 0; i < measured->len; i++)
		if (!streq(((struct variant_facts *)measured->pdata[i])->name,
			   run->variants->pdata[i]))
			return false;
	return true;
}

struct selection *series_step_compare(struct series_step *step, const struct selection *whole,
				      guint index)
{
	const Strings *variants = whole->comparison->run->variants;

	step->run = *whole->comparison->run;
	step->run.baseline = variants->pdata[index - 1];
	step->run.variants = strings_of(ARGV(step->run.baseline, variants->pdata[index]));
	step->comparison = comparison_make(&step->run, whole->options->metrics);
	if (whole->comparison->is_relative)
		percent_only_rescale(step->comparison);
	step->selection = selection_make(step->comparison, whole->options);
	step->selection.gate = false;
	g_ptr_array_unref(step->selection.notes);
	step->selection.notes = g_ptr_array_ref(whole->notes);
	return &step->selection;
}

void series_step_clear(struct series_step *step)
{
	selection_clear(&step->selection);
	comparison_free(step->comparison);
	g_ptr_array_unref(step->run.variants);
}

void layout_steps(Document *document, const struct selection *selection)
{
	const struct run *run = selection->comparison->run;

	for (guint i = 1; i < run->variants->len; i++) {
		const char *name = run->variants->pdata[i];
		const struct variant_facts *facts = setup_find_variant(run->setup, name);
		struct series_step step;

		document_gap(document);
		document_say(document, "What %s adds to %s: %s", name,
			     strings_vector(run->variants)[i - 1],
			     facts && facts->title ? facts->title : name);
		layout_side(document, series_step_compare(&step, selection, i));
		series_step_clear(&step);
	}
}
