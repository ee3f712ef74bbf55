// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/search/trials.h"

#include "runner/bench/probe.h"

const struct kernel *baseline_kernel(const struct search *search)
{
	return search->site->machine->kernels->pdata[0];
}

static Cells *cells_of(const Candidates *candidates)
{
	Cells *cells = g_ptr_array_new();

	FOR_EACH(struct candidate, candidate, candidates)
		g_ptr_array_add(cells, (void *)candidate->cell);
	return cells;
}

static bool take_of_baseline(const struct cell *cell, const struct measurement *measurement,
			     bool may_be_chance, void *data)
{
	struct search *search = data;
	struct candidate *candidate = g_hash_table_lookup(search->of_cell, cell);
	const char *name_in_course = g_hash_table_lookup(search->names_in_course, cell);
	g_auto(Glimpse) glimpse = glimpse_of(measurement);
	bool was_tried = candidate->is_tried_on_baseline;

	/* The cells after a fault get a new guest. */
	search->has_broken_course |= measurement->invalid || may_be_chance;
	if (name_in_course && !search->has_broken_course)
		remember(baseline_kernel(search), name_in_course, measurement);
	if (was_tried)
		candidate_take_figures(candidate, &glimpse);
	else
		candidate_take_baseline(candidate, search->watch, &glimpse);
	if (!was_tried && !may_be_chance)
		remember(baseline_kernel(search), g_hash_table_lookup(search->names, cell),
			 measurement);
	else if (measurement->invalid &&
		 g_hash_table_add(search->told_faults, g_strdup(measurement->invalid)))
		progress_note(search->site->progress,
			      "warning: %s is left out, as is any other that fails so on the "
			      "baseline: %.*s",
			      cell->name, (int)strcspn(measurement->invalid, "\n"),
			      measurement->invalid);
	return true;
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

/* With @ends, as in struct probing. */
static bool probe(struct search *search, enum side_name side, const Candidates *candidates,
		  const GArray *ends, GError **error)
{
	bool is_baseline = side == BASELINE_SIDE;
	const struct variant *variant = is_baseline ? search->site->plan->variants->pdata[0] :
						      search->variant;
	g_autoptr(Cells) cells = cells_of(candidates);
	g_autofree char *purpose = g_strdup_printf("%s: %s", variant->name,
						   is_baseline ? "seeing what runs" :
								 "looking for the changed lines");

	return probe_cells(&(struct probing){ search->site->machine, variant, cells, purpose,
					      is_baseline ? take_of_baseline : take_of_variant,
					      search, ends },
			   error);
}

static Candidates *untried_on_baseline(const Candidates *among, bool also_guided)
{
	Candidates *found = g_ptr_array_new();

	FOR_EACH(struct candidate, candidate, among)
		if (!candidate->is_tried_on_baseline && (also_guided || !candidate->figures))
			g_ptr_array_add(found, candidate);
	return found;
}

bool survey_baseline(struct search *search, bool also_guided, GError **error)
{
	g_autoptr(Candidates) unknown = untried_on_baseline(search->candidates, also_guided);

	if (2 * unknown->len > search->candidates->len) {
		progress_note(search->site->progress,
			      "running %u workloads once on the baseline, to see which code each "
			      "runs; that is remembered",
			      unknown->len);
		make_guide(baseline_kernel(search));
	}
	return probe(search, BASELINE_SIDE, unknown, NULL, error);
}

static int compare_stacks(const void *a, const void *b)
{
	const struct cell *first = (*(struct candidate *const *)a)->cell,
			  *second = (*(struct candidate *const *)b)->cell;

	return g_strcmp0(cell_keys_value(first->keys, CASE_AXIS),
			 cell_keys_value(second->keys, CASE_AXIS));
}

static void drop_needless(Candidates *candidates)
{
	for (guint i = candidates->len; i--;) {
		const struct candidate *candidate = candidates->pdata[i];

		if (!candidate->figures || candidate->runs[VARIANT_SIDE])
			g_ptr_array_remove_index(candidates, i);
	}
}

static GArray *cut_courses(const struct search *search, const Candidates *candidates)
{
	g_autoptr(Cells) cells = cells_of(candidates);

	return probe_cut_courses(search->site->machine, cells);
}

/* Takes the baseline's figures for a course. False if some are not remembered. */
static bool recall_course(struct search *search, const Candidates *candidates, guint first,
			  guint end)
{
	const char *before = "course";
	bool is_whole = true;

	for (guint i = first; i < end; i++) {
		struct candidate *candidate = candidates->pdata[i];
		g_autofree char *way = g_strconcat(
			before, " ", g_hash_table_lookup(search->names, candidate->cell), NULL);
		char *name = hash_of_text(way);
		g_auto(Glimpse) glimpse = { 0 };

		g_hash_table_insert(search->names_in_course, (void *)candidate->cell, name);
		if (candidate->is_tried_on_baseline &&
		    recall(baseline_kernel(search), name, &glimpse))
			candidate_take_figures(candidate, &glimpse);
		else
			is_whole = false;
		before = name;
	}
	return is_whole;
}

/*
 * After other cells than in the survey, a workload can be a fifth dearer on the same kernel. Such
 * losses would be measured in place of the real ones.
 */
static bool try_like_with_like(struct search *search, Candidates *candidates, GError **error)
{
	g_autoptr(GArray) ends = cut_courses(search, candidates);
	guint count = candidates->len;
	bool is_remembered = true, has_run;

	for (guint i = 0; i < ends->len; i++)
		is_remembered &= recall_course(search, candidates,
					       i ? g_array_index(ends, guint, i - 1) : 0,
					       g_array_index(ends, guint, i));
	search->has_broken_course = false;
	has_run = is_remembered || probe(search, BASELINE_SIDE, candidates, ends, error);
	g_hash_table_remove_all(search->names_in_course);
	drop_needless(candidates);
	if (has_run && candidates->len < count)
		return try_like_with_like(search, candidates, error);
	FOR_EACH(struct candidate, candidate, candidates)
		candidate->has_like_course = true;
	return has_run && probe(search, VARIANT_SIDE, candidates, ends, error);
}

bool try_on_variant(struct search *search, Candidates *candidates, enum trial how, GError **error)
{
	g_autoptr(Candidates) owned = candidates;
	g_autoptr(Candidates) guided = NULL;

	if (search->has_fault)
		return true;
	search->stops_once_seen = how == TRY_UNTIL_SEEN;
	drop_needless(owned);
	if (how != TRY_UNTIL_SEEN)
		g_ptr_array_sort(owned, compare_stacks);
	if (how == TRY_LIKE_WITH_LIKE)
		return try_like_with_like(search, owned, error);
	guided = untried_on_baseline(owned, true);
	/* Where it is only about a line, most would be tried there in vain. */
	if (how == TRY_ALL && !probe(search, BASELINE_SIDE, guided, NULL, error))
		return false;
	drop_needless(owned);
	return probe(search, VARIANT_SIDE, owned, NULL, error);
}
