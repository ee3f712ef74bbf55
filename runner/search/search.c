// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/search/search.h"

#include "runner/bench/bench.h"
#include "runner/bench/probe.h"
#include "runner/facts/identify.h"
#include "runner/plan/catalogue.h"
#include "runner/plan/needs.h"
#include "runner/search/candidates.h"

#define TAKES_NO_TURNS \
	".*(read|lookup|stat|open-close|sendfile).*|(direct|aio|uring)-write(-4k|-64k|-1m|-batch)" \
	"?"

#define MOST_LINES_NAMED 4

/* For one variant. */
struct search {
	const struct search_site *site;
	const struct variant *variant;
	const struct watch *watch;
	Candidates *candidates;
	GHashTable *of_cell; /* each cell's candidate */
	GHashTable *names; /* and under which it is remembered */
	GHashTable *told_faults;
	bool guide_lacks_function;
	bool stops_once_seen;
	bool has_fault;
	bool has_twins_on_files;
};

static const struct kernel *baseline_kernel(const struct search *search)
{
	return search->site->machine->kernels->pdata[0];
}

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

static bool probe(struct search *search, const struct variant *variant,
		  const Candidates *candidates, const char *purpose,
		  bool (*take)(const struct cell *, const struct measurement *, bool, void *),
		  GError **error)
{
	g_autoptr(Cells) cells = g_ptr_array_new();
	g_autofree char *text = g_strdup_printf("%s: %s", variant->name, purpose);

	FOR_EACH(struct candidate, candidate, candidates)
		g_ptr_array_add(cells, (void *)candidate->cell);
	return probe_cells(&(struct probing){ search->site->machine, variant, cells, text, take,
					      search },
			   error);
}

static bool take_of_baseline(const struct cell *cell, const struct measurement *measurement,
			     bool may_be_chance, void *data)
{
	struct search *search = data;
	g_auto(Glimpse) glimpse = glimpse_of(measurement);

	candidate_take_baseline(g_hash_table_lookup(search->of_cell, cell), search->watch,
				&glimpse);
	if (!may_be_chance)
		remember(baseline_kernel(search), g_hash_table_lookup(search->names, cell),
			 measurement);
	else if (g_hash_table_add(search->told_faults, g_strdup(measurement->invalid)))
		progress_note(search->site->progress,
			      "warning: %s is left out, as is any other that fails so on the "
			      "baseline: %.*s",
			      cell->name, (int)strcspn(measurement->invalid, "\n"),
			      measurement->invalid);
	return true;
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

static Candidates *untried_on_baseline(const Candidates *among, bool also_guided)
{
	Candidates *found = g_ptr_array_new();

	FOR_EACH(struct candidate, candidate, among)
		if (!candidate->is_tried_on_baseline && (also_guided || !candidate->figures))
			g_ptr_array_add(found, candidate);
	return found;
}

static bool try_on_baseline(struct search *search, const Candidates *candidates, GError **error)
{
	return probe(search, search->site->plan->variants->pdata[0], candidates, "seeing what runs",
		     take_of_baseline, error);
}

static bool survey_baseline(struct search *search, bool also_guided, GError **error)
{
	g_autoptr(Candidates) unknown = untried_on_baseline(search->candidates, also_guided);

	if (2 * unknown->len > search->candidates->len) {
		progress_note(search->site->progress,
			      "running %u workloads once on the baseline, to see which code each "
			      "runs; that is remembered",
			      unknown->len);
		make_guide(baseline_kernel(search));
	}
	return try_on_baseline(search, unknown, error);
}

static bool take_of_variant(const struct cell *cell, const struct measurement *measurement,
			    bool may_be_chance, void *data)
{
	struct search *search = data;
	struct candidate *candidate = g_hash_table_lookup(search->of_cell, cell);
	g_auto(Glimpse) glimpse = glimpse_of(measurement);

	candidate_take_variant(candidate, search->watch, &glimpse);
	if (candidate->fault && !search->has_fault)
		strings_add(search->site->lacks,
			    "%s failed where the baseline did not, when %s was tried: %.*s",
			    search->variant->name, cell->name, (int)strcspn(candidate->fault, "\n"),
			    candidate->fault);
	search->has_fault |= candidate->fault != NULL;
	return !search->has_fault &&
	       (!search->stops_once_seen ||
		candidates_leave_lines_unseen(search->candidates, search->watch));
}

static int compare_stacks(const void *a, const void *b)
{
	const struct cell *first = (*(struct candidate *const *)a)->cell,
			  *second = (*(struct candidate *const *)b)->cell;

	return g_strcmp0(cell_keys_value(first->keys, CASE_AXIS),
			 cell_keys_value(second->keys, CASE_AXIS));
}

/* It takes @candidates over. */
static bool try_on_variant(struct search *search, Candidates *candidates, bool stops_once_seen,
			   GError **error)
{
	g_autoptr(Candidates) owned = candidates;
	g_autoptr(Candidates) guided = NULL;

	search->stops_once_seen = stops_once_seen;
	if (!stops_once_seen)
		g_ptr_array_sort(owned, compare_stacks);
	guided = untried_on_baseline(owned, true);
	if (search->has_fault)
		return true;
	/* Where it is only about a line, most would be tried there in vain. */
	if (!stops_once_seen && !try_on_baseline(search, guided, error))
		return false;
	for (guint i = owned->len; i--;)
		if (!((struct candidate *)owned->pdata[i])->figures ||
		    ((struct candidate *)owned->pdata[i])->runs[VARIANT_SIDE])
			g_ptr_array_remove_index(owned, i);
	return probe(search, search->variant, owned, "looking for the changed lines",
		     take_of_variant, error);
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
	       try_on_variant(search, untried(search, candidates), false, error);
}

static bool look_for_lines(struct search *search, GError **error)
{
	return try_on_variant(search, candidates_to_try_first(search->candidates, search->watch),
			      false, error) &&
	       try_on_variant(search, candidates_for_unseen(search->candidates, search->watch),
			      true, error);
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
	g_autoptr(GHashTable) told_faults = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
								  NULL);
	struct search search = { site,
				 site->plan->variants->pdata[index],
				 site->watches->pdata[index],
				 all,
				 of_cell,
				 names,
				 told_faults };

	progress_note(site->progress, "looking for the workloads that run the lines of %s",
		      search.variant->name);
	if (!look_with_guides(&search, error))
		return false;
	say_unseen_lines(&search);
	if (!try_on_variant(&search,
			    candidates_show_set_up_line(all, search.watch) ?
				    untried(&search, 0) :
				    candidates_for_side_effects(all),
			    false, error))
		return false;
	if (!try_two_cpus(&search, choice, chosen, error))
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
