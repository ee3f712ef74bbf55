// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/searching.h"

#include "runner/plan/catalogue.h"
#include "runner/plan/chooser.h"

/* Flags that say what to measure, and on what, leave nothing to search for. */
static bool leaves_choice_open(const struct plan *plan)
{
	const struct request *request = plan->request;

	FOR_EACH(struct ini_entry, flag, plan->overrides)
		if (matches("device|placement.*|workload|queue|module|(matrix|layer|case).*",
			    flag->section))
			return false;
	return plan->machine->counts_instructions && plan->machine->cpus == 1 &&
	       !request->one_cell && !request->shard && !request->profile &&
	       (request->gate || !plan->job_groups);
}

bool searching_add_microbenchmarks(struct plan *plan, GError **error)
{
	const char *cell = plan->request->cell;
	bool is_open = leaves_choice_open(plan);

	if (!streq(plan->experiment_reference, AUTO_EXPERIMENT) || plan->pasted->len ||
	    (cell ? !catalogue_is_wanted(cell) : !is_open))
		return true;
	if (is_open && !catalogue_is_named(cell))
		ini_set(plan->file, "experiment", "search", "yes", AUTO_EXPERIMENT);
	if (!cell)
		ini_set(plan->file, "experiment", "all_stacks", "yes", AUTO_EXPERIMENT);
	ini_set(plan->file, "experiment", "title", "The workloads that the changed lines chose",
		AUTO_EXPERIMENT);
	return catalogue_add_to(plan->file, error);
}

bool searching_add_stored_choice(struct plan *plan, GError **error)
{
	g_autoptr(Ini) choice = ini_parse(plan->request->choice ?: "", "the run's choice", error);

	if (choice)
		ini_overlay(plan->file, choice, NULL);
	return choice;
}

bool searching_check(struct plan *plan, GError **error)
{
	plan->search &= !plan->only_cells;
	for (const char *const *symbol = ini_words(plan->symbols); symbol && *symbol; symbol++)
		if (!matches("\\w+=[ym]", *symbol))
			return fail_input(error, "%s: expected NAME=y or NAME=m, found '%s'",
					  plan->symbols->origin, *symbol);
	if (!plan->search || (plan->machine->counts_instructions && !plan->request->shard))
		return true;
	return fail_input(error,
			  "%s: a search takes a counted guest, and no --shard; remove the key",
			  setting_origin(plan->settings, "experiment", "search"));
}
