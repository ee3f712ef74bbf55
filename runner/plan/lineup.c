// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/lineup.h"

#include "runner/intake/git.h"

#define MAX_STEPS 63

static bool same_content(const struct variant *a, const struct variant *b)
{
	g_autofree char *first = variant_identity(a);
	g_autofree char *second = variant_identity(b);

	return streq(first, second);
}

static struct variant *load_baseline(struct intake *intake, const Variants *variants,
				     const char *flag, GError **error)
{
	const char *reference = flag ?: BASELINE_VARIANT;
	const struct variant *chooser = NULL;
	struct variant *baseline;

	FOR_EACH(struct variant, variant, variants) {
		if (flag || !variant->compare_to)
			continue;
		if (chooser && !streq(chooser->compare_to, variant->compare_to)) {
			fail_input(error,
				   "'%s' and '%s' are compared to different variants; choose one "
				   "with --baseline",
				   chooser->name, variant->name);
			return NULL;
		}
		chooser = variant;
	}
	baseline = variant_load(intake, chooser ? chooser->compare_to : reference, error);
	if (!baseline && chooser)
		fail_within(error, "compare_to of '%s': ", chooser->name);
	return baseline;
}

/* Puts the baseline first. It may be one of the variants that were named. */
static bool add_baseline(struct plan *plan, const char *flag, GError **error)
{
	Variants *variants = plan->variants;
	struct variant *baseline = NULL;

	for (guint i = 0; !baseline && variants->len > 1 && i < variants->len; i++)
		if (streq(((struct variant *)variants->pdata[i])->name, flag))
			baseline = g_ptr_array_steal_index(variants, i);
	baseline = baseline ?: load_baseline(&plan->intake, variants, flag, error);
	if (!baseline)
		return false;
	g_ptr_array_insert(variants, 0, baseline);
	for (guint i = 1; i < variants->len; i++) {
		struct variant *twin = variants->pdata[i];

		if (!streq(twin->name, baseline->name) || !same_content(twin, baseline))
			continue;
		if (variants->len > 2) {
			g_ptr_array_remove_index(variants, i);
		} else {
			g_free(twin->name);
			twin->name = g_strconcat(baseline->name, "-again", NULL);
		}
		break;
	}
	plan->measures_noise = variants->len == 2 && same_content(baseline, variants->pdata[1]);
	return true;
}

static bool add_companion(struct intake *intake, Variants *variants, GError **error)
{
	const struct variant *named = variants->pdata[0];
	struct variant *companion;

	if (!named->alongside)
		return true;
	companion = variant_load(intake, named->alongside, error);
	if (!companion)
		return fail_within(error, "alongside of '%s': ", named->name);
	g_ptr_array_add(variants, companion);
	return true;
}

static bool starts_with(const struct variant *whole, const struct variant *start)
{
	if (!streq(whole->base, start->base) || start->patches->len >= whole->patches->len)
		return false;
	for (guint i = 0; i < start->patches->len; i++)
		if (!streq(((struct patch *)whole->patches->pdata[i])->text,
			   ((struct patch *)start->patches->pdata[i])->text))
			return false;
	return true;
}

static char *step_name(guint step)
{
	const char *const names[] = { "+1", "+1+2", "+1+2+3" };

	return step <= G_N_ELEMENTS(names) ? g_strdup(names[step - 1]) :
					     g_strdup_printf("+1..%u", step);
}

/* Replaces the one variant with a step for each patch that it adds to the baseline. */
static bool split_into_steps(Variants *variants, GError **error)
{
	const struct variant *baseline = variants->pdata[0];
	g_autoptr(Variant) whole = g_ptr_array_steal_index(variants, variants->len - 1);

	if (variants->len != 1 || !starts_with(whole, baseline) ||
	    whole->patches->len - baseline->patches->len > MAX_STEPS)
		return fail_input(
			error,
			"--each takes one variant that is its baseline with 1 to %d more patches",
			MAX_STEPS);
	for (guint count = baseline->patches->len + 1; count <= whole->patches->len; count++) {
		const struct patch *last = whole->patches->pdata[count - 1];
		struct variant *step = variant_prefix(whole, count);

		step->reference = g_strdup(count == whole->patches->len ? whole->reference : NULL);
		/* Settings may need a later patch, so they come with the last. */
		if (count < whole->patches->len) {
			g_ptr_array_set_size(step->settings, 0);
			ini_overlay(step->settings, baseline->settings, NULL);
		}
		step->name = step_name(count - baseline->patches->len);
		step->title = g_strdup(last->subject) ?: g_path_get_basename(last->path);
		g_ptr_array_add(variants, step);
	}
	return true;
}

/* What a profile's changes are held against. */
static void add_twin(Variants *variants)
{
	const struct variant *baseline = variants->pdata[0];
	struct variant *twin = variant_prefix(baseline, baseline->patches->len);

	twin->name = g_strconcat(baseline->name, "-control", NULL);
	g_ptr_array_add(variants, twin);
}

static bool load_variants(struct plan *plan, const struct request *request, GError **error)
{
	g_autoptr(Strings) names = strings_new();

	FOR_EACH(char, argument, request->variants) {
		struct variant *variant = variant_load(&plan->intake, argument, error);

		if (!variant)
			return false;
		g_ptr_array_add(plan->variants, variant);
	}
	if (plan->variants->len == 1 && !request->baseline && !request->experiment &&
	    !request->gate && !request->each &&
	    !add_companion(&plan->intake, plan->variants, error))
		return false;
	/* The running kernel is measured alone: the other side needs a reboot by hand. */
	if (plan->variants->len == 1 && ((struct variant *)plan->variants->pdata[0])->is_running)
		return true;
	if (!add_baseline(plan, request->baseline, error))
		return false;
	FOR_EACH(struct variant, variant, plan->variants) {
		if (variant->is_running)
			return fail_input(
				error,
				"'%s' is measured alone; add it to an earlier run with --extend",
				variant->name);
		if (strings_have(names, variant->name))
			return fail_input(
				error,
				"two variants are called '%s'; tell them apart with NAME=VARIANT",
				variant->name);
		strings_add(names, "%s", variant->name);
	}
	return true;
}

static void find_commits(struct plan *plan)
{
	const struct variant *baseline = plan->variants->pdata[0];
	g_autofree char *repository = intake_repository(&plan->intake);

	FOR_EACH(struct variant, variant, plan->variants)
		if (variant->base && baseline->base && !streq(variant->base, baseline->base))
			variant->commits = git_difference(repository, baseline->base,
							  variant->base);
}

bool lineup_make(struct plan *plan, const struct request *request, GError **error)
{
	if (!load_variants(plan, request, error))
		return false;
	/* A later variant has made its git tree the kernel, so an earlier one chose by the wrong
	 * one. */
	if (plan->intake.assumed_default_kernel && plan->intake.kernel) {
		g_ptr_array_set_size(plan->variants, 0);
		if (!load_variants(plan, request, error))
			return false;
	}
	find_commits(plan);
	FOR_EACH(struct variant, variant, plan->variants) {
		strings_add(plan->arguments, "%s=%s", variant->name, variant->reference);
		if (plan->variants->len == 2 && variant != plan->variants->pdata[0])
			plan->patchwork_patch = g_strdup(variant->patchwork_patch);
	}
	if (request->profile && plan->variants->len == 1)
		return fail_input(error, "'" RUNNING_VARIANT
					 "' is measured alone, so there is no change to explain; "
					 "name a variant that patchbench builds");
	if (request->profile)
		add_twin(plan->variants);
	plan->has_steps = request->each;
	plan->measures_noise &= !request->profile;
	return !request->each || split_into_steps(plan->variants, error);
}
