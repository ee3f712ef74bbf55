// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/session/search.h"

#include "runner/bench/probe.h"
#include "runner/plan/catalogue.h"
#include "runner/plan/needs.h"
#include "runner/session/candidates.h"
#include "runner/session/identify.h"

#define TAKES_NO_TURNS \
	".*(read|lookup|stat|open-close|sendfile).*|(direct|aio|uring)-write(-4k|-64k|-1m|-batch)" \
	"?"

/* For one variant. */
struct search {
	struct session *session;
	const struct variant *variant;
	const struct watch *watch;
	Candidates *candidates;
	GHashTable *of_cell; /* each cell's candidate */
	GHashTable *paths; /* and where it is remembered */
	GHashTable *told_faults;
	bool stops_once_seen;
	bool has_fault;
	bool has_twins_on_files;
};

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
	files = kernel_module_files(search->session->machine->kernels->pdata[0], module);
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
	modules = cell_modules(search->session->plan, cell);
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
	return probe_cells(&(struct probing){ search->session->machine, variant, cells, text, take,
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
		remember(g_hash_table_lookup(search->paths, cell), measurement);
	else if (g_hash_table_add(search->told_faults, g_strdup(measurement->invalid)))
		progress_note(search->session->options.progress,
			      "warning: %s is left out, as is any other that fails so on the "
			      "baseline: %.*s",
			      cell->name, (int)strcspn(measurement->invalid, "\n"),
			      measurement->invalid);
	return true;
}

/* Makes candidates of the plan's cells from @first on, and finds out what each does on the
 * baseline. */
static bool add_candidates(struct search *search, guint first, GError **error)
{
	const struct machine *machine = search->session->machine;
	const Cells *cells = machine->plan->cells;
	g_autoptr(Candidates) unknown = g_ptr_array_new();
	g_autoptr(json_t) known_modules = json_object();
	struct setup *identity = identify_cells(machine, first);

	for (guint i = first; i < cells->len; i++) {
		struct candidate *candidate;
		g_auto(Glimpse) glimpse = { 0 };
		char *path;

		if (!could_run_change(search, cells->pdata[i], known_modules))
			continue;
		candidate = candidate_new(cells->pdata[i]);
		path = remembered_path(machine->kernels->pdata[0], identity,
				       identity->cells->pdata[i - first]);
		g_ptr_array_add(search->candidates, candidate);
		g_hash_table_insert(search->of_cell, cells->pdata[i], candidate);
		g_hash_table_insert(search->paths, cells->pdata[i], path);
		if (recall(path, &glimpse))
			candidate_take_baseline(candidate, search->watch, &glimpse);
		else
			g_ptr_array_add(unknown, candidate);
	}
	record_free(identity);
	if (unknown->len && !first)
		progress_note(machine->progress,
			      "running %u workloads once on the baseline, to see which code each "
			      "runs; that is remembered",
			      unknown->len);
	return probe(search, machine->plan->variants->pdata[0], unknown, "seeing what runs",
		     take_of_baseline, error);
}

static bool take_of_variant(const struct cell *cell, const struct measurement *measurement,
			    bool may_be_chance, void *data)
{
	struct search *search = data;
	struct candidate *candidate = g_hash_table_lookup(search->of_cell, cell);
	g_auto(Glimpse) glimpse = glimpse_of(measurement);

	candidate_take_variant(candidate, search->watch, &glimpse);
	if (candidate->fault && !search->has_fault)
		strings_add(search->session->run->setup->lacks,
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

	search->stops_once_seen = stops_once_seen;
	if (!stops_once_seen)
		g_ptr_array_sort(owned, compare_stacks);
	return search->has_fault || probe(search, search->variant, owned,
					  "looking for the changed lines", take_of_variant, error);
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
	struct session *session = search->session;
	g_autofree char *section = catalogue_add_twin(choice, cell->keys,
						      files_for_twins(search, cell, !names));
	g_autoptr(Cells) twins = plan_add_matrix(session->plan, choice, section,
						 &session->machine->survey, error);

	for (guint i = 0; twins && names && i < twins->len; i++)
		strings_add_once(names, ((struct cell *)twins->pdata[i])->name);
	return twins;
}

/* The heaviest is measured there in any case, since one CPU shows no contention. The others only if
 * it runs a line. */
static bool try_two_cpus(struct search *search, Ini *choice, Strings *chosen, GError **error)
{
	g_autoptr(Candidates) doubled = candidates_to_double(search->candidates, search->watch);
	guint cells = search->session->plan->cells->len, candidates = search->candidates->len;
	bool weighs_lines = doubled->len && candidate_runs_lines(doubled->pdata[0]);

	if (search->session->machine->survey.no_turns)
		return true;
	search->has_twins_on_files =
		doubled->len &&
		((struct candidate *)doubled->pdata[0])->cell->device.top.offer == OFFER_FILE;
	for (guint i = 0; i < doubled->len; i++)
		if (!add_twins(search, ((struct candidate *)doubled->pdata[i])->cell, choice,
			       i || !weighs_lines ? NULL : chosen, error))
			return false;
	if (doubled->len == weighs_lines &&
	    !candidates_leave_lines_unseen(search->candidates, search->watch))
		return true;
	return add_candidates(search, cells, error) &&
	       try_on_variant(search, untried(search, candidates), false, error);
}

static bool search_variant(struct session *session, guint index, Ini *choice, Strings *chosen,
			   GError **error)
{
	g_autoptr(Candidates) all = g_ptr_array_new_with_free_func(candidate_free);
	g_autoptr(GHashTable) of_cell = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) told_faults = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
								  NULL);
	struct search search = { session,
				 session->plan->variants->pdata[index],
				 session->watches->pdata[index],
				 all,
				 of_cell,
				 paths,
				 told_faults };

	if (!add_candidates(&search, 0, error) ||
	    !try_on_variant(&search, candidates_to_try_first(all), false, error) ||
	    !try_on_variant(&search, candidates_for_unseen(all, search.watch), true, error))
		return false;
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

bool search_cells(struct session *session, Ini *choice, GError **error)
{
	g_autoptr(Strings) chosen = strings_new();
	g_autofree char *names = NULL;
	g_autofree char *quoted = NULL;

	for (guint i = 1; i < session->plan->variants->len && !session->machine->survey.no_tally;
	     i++)
		if (!search_variant(session, i, choice, chosen, error))
			return false;
	add_fio_cells(session->plan, chosen);
	names = strings_join(chosen, "\" \"");
	quoted = g_strconcat("\"", names, "\"", NULL);
	ini_set(choice, "experiment", "cells", quoted, "the search");
	return true;
}
