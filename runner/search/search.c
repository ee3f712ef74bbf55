// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/search/search.h"

#include "runner/bench/bench.h"
#include "runner/facts/identify.h"
#include "runner/plan/catalogue.h"
#include "runner/plan/needs.h"
#include "runner/search/trials.h"

#define TAKES_NO_TURNS \
	".*(read|lookup|stat|open-close|sendfile).*|(direct|aio|uring)-write(-4k|-64k|-1m|-batch)" \
	"?"

#define MOST_LINES_NAMED 4

static bool is_changed(const struct search *search, const char *binary)
{
	for (int side = 0; side < SIDES; side++)
		for (guint i = 0; i < search->watch->functions[side]->len; i++)
			if (streq(g_array_index(search->watch->functions[side], struct site, i)
					  .binary,
				  binary))
				return true;
	return false;
}

static bool loads_changed_module(const struct search *search, const char *module, json_t *known)
{
	g_autoptr(Strings) files = NULL;
	bool loads = false;

	if (json_object_get(known, module))
		return json_get_bool(known, module);
	files = kernel_module_files(baseline_kernel(search), module);
	FOR_EACH(char, file, files) {
		g_autofree char *name = module_name_of(file);

		loads |= is_changed(search, name);
	}
	json_object_set_new(known, module, json_boolean(loads));
	return loads;
}

static bool could_run_change(const struct search *search, const struct cell *cell, json_t *known)
{
	g_autoptr(Strings) modules = NULL;

	if (is_changed(search, BINARY_OF_IMAGE))
		return true;
	modules = cell_modules(search->site->plan, cell);
	FOR_EACH(char, module, modules)
		if (loads_changed_module(search, module, known))
			return true;
	return false;
}

/* Makes candidates of the plan's cells from @first on, with what the baseline remembers of them. */
static void add_candidates(struct search *search, guint first)
{
	const struct machine *machine = search->site->machine;
	const Cells *cells = machine->plan->cells;
	g_autoptr(json_t) known_modules = json_object();
	struct setup *identity = identify_cells(machine, first);

	for (guint i = first; i < cells->len; i++) {
		struct candidate *candidate;
		g_auto(Glimpse) glimpse = { 0 };
		char *name;

		if (!could_run_change(search, cells->pdata[i], known_modules))
			continue;
		candidate = candidate_new(cells->pdata[i]);
		name = remembered_name(identity, identity->cells->pdata[i - first]);
		g_ptr_array_add(search->candidates, candidate);
		g_hash_table_insert(search->of_cell, cells->pdata[i], candidate);
		g_hash_table_insert(search->names, cells->pdata[i], name);
		if (recall(baseline_kernel(search), name, &glimpse))
			candidate_take_baseline(candidate, search->watch, &glimpse);
	}
	record_free(identity);
}

static void follow_guide(struct search *search, const struct kernel *guide)
{
	g_autoptr(GArray) functions = NULL;

	FOR_EACH(struct candidate, candidate, search->candidates) {
		g_auto(Glimpse) glimpse = { 0 };

		if (candidate->is_tried_on_baseline || candidate->figures ||
		    !recall(guide, g_hash_table_lookup(search->names, candidate->cell), &glimpse))
			continue;
		functions = functions ?:
					functions_in_guide(guide,
							   search->watch->functions[BASELINE_SIDE],
							   &search->guide_lacks_function);
		candidate_take_guide(candidate, functions, &glimpse);
	}
}

static Candidates *untried(const struct search *search, guint first)
{
	Candidates *found = g_ptr_array_new();

	for (guint i = first; i < search->candidates->len; i++) {
		struct candidate *candidate = search->candidates->pdata[i];

		if (candidate->figures && !candidate->runs[VARIANT_SIDE] &&
		    candidate->cell->job.kind->counts_operations)
			g_ptr_array_add(found, candidate);
	}
	return found;
}

/*
 * Jobs that change one file take turns at its lock. That hides all other sharing, and whether the
 * waiter spins or sleeps is chance. So they share a file only to reach a line, or for a patch to
 * locks.
 */
static const char *files_for_twins(const struct search *search, const struct cell *cell,
				   bool seeks_line)
{
	bool shares = seeks_line ||
		      matches(TAKES_NO_TURNS, cell_keys_value(cell->keys, MICRO_NAME_AXIS));

	FOR_EACH(char, callee, search->watch->other_callees)
		shares |= matches("(.*_)?i?(un|try)?lock.*|(down|up)(_.*)?", callee);
	return cell->device.top.offer != OFFER_FILE ? "shared" : shares ? "shared each" : "each";
}

static bool add_twins(struct search *search, const struct cell *cell, Ini *choice, Strings *names,
		      GError **error)
{
	const struct search_site *site = search->site;
	g_autofree char *section = catalogue_add_twin(choice, cell->keys,
						      files_for_twins(search, cell, !names));
	g_autoptr(Cells) twins = plan_add_matrix(site->plan, choice, section,
						 &site->machine->survey, error);

	for (guint i = 0; twins && names && i < twins->len; i++)
		strings_add_once(names, ((struct cell *)twins->pdata[i])->name);
	return twins;
}

/* The heaviest is measured there in any case, since one CPU shows no contention. The others only if
 * it runs a line. */
static bool try_two_cpus(struct search *search, Ini *choice, Strings *chosen, GError **error)
{
	guint cells = search->site->plan->cells->len, candidates = search->candidates->len,
	      heaviest;
	g_autoptr(Candidates) doubled = candidates_to_double(search->candidates, search->watch,
							     &heaviest);

	if (search->site->machine->survey.no_turns)
		return true;
	search->has_twins_on_files =
		doubled->len &&
		((struct candidate *)doubled->pdata[0])->cell->device.top.offer == OFFER_FILE;
	for (guint i = 0; i < doubled->len; i++)
		if (!add_twins(search, ((struct candidate *)doubled->pdata[i])->cell, choice,
			       i < heaviest ? chosen : NULL, error))
			return false;
	if (doubled->len == heaviest &&
	    !candidates_leave_lines_unseen(search->candidates, search->watch))
		return true;
	add_candidates(search, cells);
	return survey_baseline(search, false, error) &&
	       try_on_variant(search, untried(search, candidates), TRY_ALL, error);
}

static bool look_for_lines(struct search *search, GError **error)
{
	return try_on_variant(search, candidates_to_try_first(search->candidates, search->watch),
			      TRY_LIKE_WITH_LIKE, error) &&
	       try_on_variant(search, candidates_for_unseen(search->candidates, search->watch),
			      TRY_UNTIL_SEEN, error);
}

/* Of a function that is newer than the guide, only the baseline itself can tell. */
static bool look_with_guides(struct search *search, GError **error)
{
	g_autoptr(Kernels) guides = guides_for(baseline_kernel(search));
	g_autoptr(Strings) unseen = NULL;

	add_candidates(search, 0);
	FOR_EACH(struct kernel, guide, guides)
		follow_guide(search, guide);
	if (!survey_baseline(search, false, error) || !look_for_lines(search, error))
		return false;
	unseen = candidates_unseen_lines(search->candidates, search->watch);
	return !unseen->len || !search->guide_lacks_function || search->has_fault ||
	       (survey_baseline(search, true, error) && look_for_lines(search, error));
}

static bool look_for_side_effects(struct search *search, GError **error)
{
	if (candidates_show_set_up_line(search->candidates, search->watch))
		return try_on_variant(search, untried(search, 0), TRY_ALL, error);
	return try_on_variant(search, candidates_for_side_effects(search->candidates),
			      TRY_LIKE_WITH_LIKE, error);
}

static void say_unseen_lines(const struct search *search)
{
	g_autoptr(Strings) unseen = candidates_unseen_lines(search->candidates, search->watch);
	guint count = unseen->len;
	g_autofree char *list = NULL;

	while (unseen->len > MOST_LINES_NAMED)
		strings_remove(unseen, MOST_LINES_NAMED);
	if (count > MOST_LINES_NAMED)
		strings_add(unseen, "and %u more", count - MOST_LINES_NAMED);
	list = strings_join(unseen, ", ");
	if (count && !search->has_fault)
		progress_note(search->site->progress,
			      "so far no workload runs these lines of %s: %s",
			      search->variant->name, list);
}

static bool search_variant(const struct search_site *site, guint index, Ini *choice,
			   Strings *chosen, GError **error)
{
	g_autoptr(Candidates) all = g_ptr_array_new_with_free_func(candidate_free);
	g_autoptr(GHashTable) of_cell = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) names_in_course = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) told_faults = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
								  NULL);
	struct search search = { site,
				 site->plan->variants->pdata[index],
				 site->watches->pdata[index],
				 all,
				 of_cell,
				 names,
				 names_in_course,
				 told_faults };

	progress_note(site->progress, "looking for the workloads that run the lines of %s",
		      search.variant->name);
	if (!look_with_guides(&search, error))
		return false;
	say_unseen_lines(&search);
	if (!look_for_side_effects(&search, error) || !try_two_cpus(&search, choice, chosen, error))
		return false;
	candidates_choose(all, search.watch, !search.has_twins_on_files, chosen);
	return true;
}

/* Whoever sets a key of fio's wants to see fio's cells. A table has one in any case. */
static void add_fio_cells(const struct plan *plan, Strings *chosen)
{
	bool wants_all = ini_first(plan->overrides, plan->workload->section);
	const struct cell *first = NULL;
	bool has_one = false;

	FOR_EACH(struct cell, cell, plan->cells) {
		if (cell->job.kind->counts_operations)
			continue;
		first = first ?: cell;
		has_one |= strings_have(chosen, cell->name) && !cell->machine->shares_clock;
		if (wants_all)
			strings_add_once(chosen, cell->name);
	}
	if (!has_one && (first || !chosen->len))
		strings_add_once(chosen, (first ?: (struct cell *)plan->cells->pdata[0])->name);
}

bool search_cells(const struct search_site *site, Ini *choice, GError **error)
{
	g_autoptr(Strings) chosen = strings_new();
	g_autofree char *names = NULL;
	g_autofree char *quoted = NULL;

	for (guint i = 1; i < site->plan->variants->len && !site->machine->survey.no_tally; i++)
		if (!search_variant(site, i, choice, chosen, error))
			return false;
	add_fio_cells(site->plan, chosen);
	names = strings_join(chosen, "\" \"");
	quoted = g_strconcat("\"", names, "\"", NULL);
	ini_set(choice, "experiment", "cells", quoted, "the search");
	return true;
}
