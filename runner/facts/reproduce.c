// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/facts/reproduce.h"

#include "model/cache.h"

/* Stands for edits that have no name yet. By the time that a report is read, they are its patch. */
#define POSTED_PATCH "this.patch"
/* And this, for a variant of a stored run. */
#define STORED_PATCH "earlier.patch"

/* NULL where the argument will do as it is. */
static const char *lasting_name(const struct variant *variant)
{
	if (variant->is_uncommitted)
		return POSTED_PATCH;
	if (g_str_has_prefix(variant->reference, cache_dir()))
		return STORED_PATCH;
	return matches("(git|revert):.*", variant->reference) ? variant->reference : NULL;
}

static void name_by_content(char **argument, const struct plan *plan)
{
	FOR_EACH(struct variant, variant, plan->variants) {
		g_autofree char *name = NULL;

		if (!*argument || !streq(*argument, variant->argument) || !lasting_name(variant))
			continue;
		name = variant_given_name(*argument);
		g_free(*argument);
		*argument = g_strconcat(name ?: "", name ? "=" : "", lasting_name(variant), NULL);
		return;
	}
}

/* The commit that --kernel has to name, or NULL where the variants name their own. */
static const char *commit_of_kernel(const struct machine *machine)
{
	const char *commit = machine->builder ? machine->builder->source->commit : NULL;

	FOR_EACH(struct variant, variant, machine->plan->variants)
		if (variant->is_uncommitted)
			return variant->base;
	FOR_EACH(struct variant, variant, machine->plan->variants)
		if (variant->base)
			return NULL;
	return commit;
}

Strings *command_to_reproduce(const struct machine *machine)
{
	const struct plan *plan = machine->plan;
	g_autoptr(Request) request = record_copy(plan->request);
	const char *commit = commit_of_kernel(machine);
	g_autofree char *tree = request->kernel ? intake_repository(&plan->intake) : g_strdup(".");

	for (guint i = 0; i < request->variants->len; i++)
		name_by_content((char **)&request->variants->pdata[i], plan);
	name_by_content(&request->baseline, plan);
	if (commit) {
		g_free(request->kernel);
		request->kernel = g_strdup_printf("%s@%.12s", tree, commit);
	}
	return request_as_command(request);
}
