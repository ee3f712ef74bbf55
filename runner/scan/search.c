// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Commits are gated together, and a pass holds for each whose lines it saw as the commit wrote
 * them. Where a cell is in trouble, the likely cause is gated alone, and the others again in
 * smaller groups, in that cell only.
 */
#include "runner/scan/reading.h"

/* More would take more cells than a guest holds comfortably, and more files than coverage reads. */
#define LONGEST_CHAIN 64

static const struct scope by_their_lines;

static bool examine(struct scan *scan, const Commits *span, struct scope scope, GError **error);

/* Whether a step of that scope has something to find out about it. */
static bool is_open(const struct commit *commit, struct scope scope)
{
	return !commit->verdict && !commit->is_of_other_shard && (scope.wider || !commit->so_far);
}

static Commits *open_among(const Commits *span, struct scope scope)
{
	Commits *open = g_ptr_array_new();

	FOR_EACH(struct commit, commit, span)
		if (is_open(commit, scope))
			g_ptr_array_add(open, commit);
	return open;
}

static Commits *trimmed(const Commits *span, struct scope scope)
{
	guint first = 0, end = span->len;

	while (first < end && !is_open(span->pdata[first], scope))
		first++;
	while (first < end && !is_open(span->pdata[end - 1], scope))
		end--;
	return commits_slice(span, first, end);
}

static void conclude(const struct scan *scan, struct commit *commit, const char *verdict,
		     char *detail, const struct step *step)
{
	commit->verdict = commit_verdict_new(commit, verdict, detail, step_uid(step));
	/* Another commit may be the cause, so after a rebase it is looked at again. */
	if (step->outcome != STEP_MEASURED || step->span->len > 1)
		text_set(&commit->verdict->patch_id, commit->id);
	progress_note(scan->options.progress, "%.12s: %s: %s", commit->id, verdict, detail);
}

static bool examine_part(struct scan *scan, const Commits *span, guint first, guint end,
			 struct scope scope, GError **error)
{
	g_autoptr(Commits) part = commits_slice(span, first, end);

	return examine(scan, part, scope, error);
}

/* Each half gets as many of @among. */
static bool examine_halves(struct scan *scan, const Commits *span, const Commits *among,
			   struct scope scope, GError **error)
{
	guint middle = 0;

	g_ptr_array_find((Commits *)span, among->pdata[among->len / 2], &middle);
	return examine_part(scan, span, 0, middle, scope, error) &&
	       examine_part(scan, span, middle, span->len, scope, error);
}

/* Each of @cuts is a part of its own. */
static bool examine_around(struct scan *scan, const Commits *span, const Commits *cuts,
			   struct scope scope, GError **error)
{
	guint first = 0;

	for (guint i = 0; i < span->len; i++) {
		if (!g_ptr_array_find((Commits *)cuts, span->pdata[i], NULL))
			continue;
		if (!examine_part(scan, span, first, i, scope, error) ||
		    !examine_part(scan, span, i, i + 1, scope, error))
			return false;
		first = i + 1;
	}
	return examine_part(scan, span, first, span->len, scope, error);
}

static bool clashes_within(const Commits *span, guint first, guint next)
{
	for (guint i = first; i < next; i++)
		if ((is_open(span->pdata[i], by_their_lines) ||
		     is_open(span->pdata[next], by_their_lines)) &&
		    commits_undo_each_other(span->pdata[i], span->pdata[next]))
			return true;
	return false;
}

/* For those that the step could not see as they are: in groups in which none undoes another. */
static bool examine_overwritten(struct scan *scan, const Commits *whole, guint were_open,
				GError **error)
{
	g_autoptr(Commits) span = trimmed(whole, by_their_lines);
	g_autoptr(Commits) open = open_among(span, by_their_lines);
	guint first = 0;

	for (guint i = 1; i < span->len; i++) {
		if (!clashes_within(span, first, i))
			continue;
		if (!examine_part(scan, span, first, i, by_their_lines, error))
			return false;
		first = i;
	}
	if (!first && open->len == were_open)
		return examine_halves(scan, span, open, by_their_lines, error);
	return examine_part(scan, span, first, span->len, by_their_lines, error);
}

static bool is_accounted_for(const struct scan *scan, const struct step *step, const char *cell,
			     guint earlier_changes)
{
	FOR_EACH(struct commit, commit, scan->commits) {
		const struct commit *in_step = g_ptr_array_find(step->span, commit, NULL) ?
						       commit :
						       commit->brought_by;

		if (commit_is(commit, COMMIT_FAILED) &&
		    g_ptr_array_find(step->span, in_step, NULL) &&
		    (strings_have(commit->failed_cells, cell) ||
		     step_ran_lines_of(step, in_step, cell)))
			return true;
	}
	for (guint i = earlier_changes; i < scan->changes->len; i++) {
		const struct joint_change *change = scan->changes->pdata[i];

		if (change->fails && streq(change->cell, cell))
			return true;
	}
	return false;
}

/* A loss that no commit has by itself. */
static void note_joint_losses(struct scan *scan, const struct step *step, guint earlier_changes)
{
	g_autoptr(Strings) failed = strings_new();

	step_list_failed_cells(step, failed);
	FOR_EACH(char, cell, failed)
		if (!is_accounted_for(scan, step, cell, earlier_changes))
			step_list_changes(step, cell, scan->changes);
}

static Commits *open_that_ran_in(const struct step *step, const Strings *cells, struct scope scope)
{
	g_autoptr(Commits) open = open_among(step->span, scope);
	g_autoptr(Commits) ran = g_ptr_array_new();

	FOR_EACH(struct commit, commit, open) {
		bool has_run = false;

		FOR_EACH(char, cell, cells)
			has_run = has_run || step_ran_lines_of(step, commit, cell);
		if (has_run)
			g_ptr_array_add(ran, commit);
	}
	return ran->len > 1 ? g_steal_pointer(&ran) : g_steal_pointer(&open);
}

static bool trace_trouble(struct scan *scan, const struct step *step, const Strings *cells,
			  Commits *suspects, GError **error)
{
	struct scope scope = { step, cells };
	g_autoptr(Commits) running = NULL;
	g_autoptr(Commits) separable = trimmed(step->span, scope);

	/* One that is only there so that the others build would come back with them. */
	for (guint i = suspects->len; i--;)
		if (!g_ptr_array_find(separable, suspects->pdata[i], NULL))
			g_ptr_array_remove_index(suspects, i);
	FOR_EACH(struct commit, suspect, suspects) {
		g_autoptr(Commits) alone = commits_slice(suspects, 0, 0);

		g_ptr_array_add(alone, suspect);
		g_clear_pointer(&suspect->so_far, record_free);
		if (!examine(scan, alone, by_their_lines, error))
			return false;
	}
	FOR_EACH(struct commit, commit, separable)
		if (commit_is(commit, COMMIT_FAILED))
			g_ptr_array_add(suspects, commit);
	if (suspects->len)
		return examine_around(scan, step->span, suspects, scope, error);
	running = open_that_ran_in(step, cells, scope);
	if (running->len > 1)
		return examine_halves(scan, step->span, running, scope, error);
	return examine_around(scan, step->span, running, scope, error);
}

static void take_doubt(struct commit *commit, const struct step *step, bool is_alone)
{
	char *doubt = commit->so_far && streq(commit->so_far->verdict, COMMIT_PASSED) ?
			      step_doubt_about(step, commit, is_alone) :
			      NULL;

	if (!doubt)
		return;
	record_free(commit->so_far);
	commit->so_far = commit_verdict_new(commit, COMMIT_UNDECIDED, doubt, step_uid(step));
}

static bool judge_together(struct scan *scan, const struct step *step, const Commits *open,
			   struct scope scope, GError **error)
{
	g_autoptr(Commits) suspects = g_ptr_array_new();
	g_autoptr(Strings) troubled = step_troubled_cells(step, suspects);
	guint earlier_changes = scan->changes->len;

	FOR_EACH(struct commit, commit, open) {
		if (scope.wider)
			take_doubt(commit, step, false);
		else
			commit->so_far = step_vouch_for(step, commit, false);
	}
	FOR_EACH(char, cell, step->comparison->cells)
		if (!strings_have(troubled, cell))
			step_list_changes(step, cell, scan->changes);
	if ((!scope.wider && !examine_overwritten(scan, step->span, open->len, error)) ||
	    (troubled->len && !trace_trouble(scan, step, troubled, suspects, error)))
		return false;
	note_joint_losses(scan, step, earlier_changes);
	return true;
}

static bool brings_failure(const struct scan *scan, const struct commit *merge)
{
	FOR_EACH(struct commit, commit, scan->commits)
		if (commit->brought_by == merge && commit_is(commit, COMMIT_FAILED))
			return true;
	return false;
}

static void blame(const struct scan *scan, struct commit *commit, const char *fault,
		  const struct step *step)
{
	if (brings_failure(scan, commit))
		conclude(scan, commit, COMMIT_UNDECIDED,
			 g_strdup("its own lines cannot be told from a loss that it merges"), step);
	else if (step->span->len > 1)
		conclude(
			scan, commit, COMMIT_FAILED,
			g_strdup_printf("%s; measured with the %u before it, which cannot be built",
					fault, step->span->len - 1),
			step);
	else
		conclude(scan, commit, COMMIT_FAILED, g_strdup(fault), step);
}

static bool judge_alone(struct scan *scan, const struct step *step, struct commit *commit,
			struct scope scope, GError **error)
{
	g_autofree char *failure = step_describe_failure(step);

	step_list_failed_cells(step, commit->failed_cells);
	/* The plain gate is what its author will run, so that gets the first word. */
	if (failure && scope.wider) {
		g_clear_pointer(&commit->so_far, record_free);
		if (!examine(scan, step->span, by_their_lines, error))
			return false;
	}
	if (failure && !commit->verdict)
		blame(scan, commit, failure, step);
	if (failure)
		return true;
	if (scope.wider)
		take_doubt(commit, step, true);
	else
		commit->so_far = step_vouch_for(step, commit, true);
	FOR_EACH(char, cell, step->comparison->cells)
		step_list_changes(step, cell, scan->changes);
	return true;
}

/* Moves the ends of @span back past what does not build. No commit may be left of it. */
static bool take_buildable_step(struct step *step, struct scan *scan, Commits *span,
				struct scope scope, GError **error)
{
	for (;;) {
		g_autoptr(Commits) open = open_among(span, scope);
		struct commit *unbuilt;

		if (!open->len) {
			step_clear(step);
			return true;
		}
		while (!is_open(span->pdata[span->len - 1], scope))
			g_ptr_array_remove_index(span, span->len - 1);
		if (!step_take(step, scan, commits_slice(span, 0, span->len), scope, open->len == 1,
			       error))
			return false;
		if (step->outcome != STEP_BASE_UNBUILT && step->outcome != STEP_END_UNBUILT)
			return true;
		unbuilt = step->outcome == STEP_END_UNBUILT ?
				  span->pdata[span->len - 1] :
				  commits_find(scan->commits, commit_parent(span->pdata[0]));
		if (!unbuilt)
			return fail_with(
				error, PB_ERROR_UNBUILDABLE,
				"%.12s, on which commits of the range stand, cannot be built: %s",
				commit_parent(span->pdata[0]), step->trouble);
		if (step->outcome == STEP_BASE_UNBUILT)
			g_ptr_array_insert(span, 0, unbuilt);
		if (!unbuilt->verdict && !unbuilt->is_of_other_shard)
			conclude(scan, unbuilt, COMMIT_UNBUILT, g_strdup(step->trouble), step);
	}
}

static bool examine(struct scan *scan, const Commits *given, struct scope scope, GError **error)
{
	g_autoptr(Commits) span = trimmed(given, scope);
	g_autoptr(Commits) failed = g_ptr_array_new();
	g_autoptr(Commits) open = NULL;
	g_auto(Step) step = { 0 };

	FOR_EACH(struct commit, commit, span)
		if (commit_is(commit, COMMIT_FAILED))
			g_ptr_array_add(failed, commit);
	if (failed->len)
		return examine_around(scan, span, failed, scope, error);
	if (!take_buildable_step(&step, scan, span, scope, error))
		return false;
	if (!step.span)
		return true;
	open = open_among(span, scope);
	if (step.outcome == STEP_MEASURED)
		return open->len == 1 ? judge_alone(scan, &step, open->pdata[0], scope, error) :
					judge_together(scan, &step, open, scope, error);
	if (step.outcome == STEP_END_BROKEN && open->len > 1)
		return examine_halves(scan, span, open, scope, error);
	FOR_EACH(struct commit, commit, open) {
		if (step.outcome == STEP_END_BROKEN)
			blame(scan, commit, step.trouble, &step);
		else
			conclude(scan, commit, COMMIT_UNDECIDED,
				 g_strconcat("the kernel before it is broken: ", step.trouble,
					     NULL),
				 &step);
	}
	return true;
}

/* The first parents that bring in what is open or newly merged. Empty where one chain has it all,
 * or other hosts a part. */
static Commits *ends_to_compare(const struct scan *scan, const Chains *chains)
{
	g_autoptr(Commits) open = open_among(scan->commits, by_their_lines);
	g_autoptr(Commits) bringing = g_ptr_array_new();
	Commits *ends = g_ptr_array_new();
	bool is_one_chain = false, is_shared = false;

	FOR_EACH(struct commit, commit, open)
		g_ptr_array_add(bringing, (void *)commit->brought_by);
	FOR_EACH(struct commit, commit, scan->commits)
		if (commit->patch_id && commit->brought_by != commit &&
		    !commit->brought_by->was_in_ends)
			g_ptr_array_add(bringing, (void *)commit->brought_by);
	FOR_EACH(struct commit, commit, scan->commits) {
		is_shared |= commit->is_of_other_shard;
		if (commit->brought_by == commit &&
		    (ends->len || g_ptr_array_find(bringing, commit, NULL)))
			g_ptr_array_add(ends, commit);
	}
	FOR_EACH(Commits, chain, chains)
		is_one_chain |= ends->len && open->len &&
				g_ptr_array_find(chain, ends->pdata[0], NULL) &&
				g_ptr_array_find(chain, ends->pdata[ends->len - 1], NULL) &&
				g_ptr_array_find(chain, open->pdata[0], NULL);
	if (is_one_chain || is_shared)
		g_ptr_array_set_size(ends, 0);
	return ends;
}

static void note_compared_merges(const Commits *ends)
{
	FOR_EACH(struct commit, commit, ends) {
		if (commit->parents->len < 2 || commit->was_in_ends)
			continue;
		commit->was_in_ends = true;
		commit->is_new_in_ends = true;
	}
}

bool scan_measure(struct scan *scan, GError **error)
{
	g_autoptr(Chains) chains = commits_in_chains(scan->commits, LONGEST_CHAIN);
	g_autoptr(Commits) ends = ends_to_compare(scan, chains);
	guint earlier_changes = scan->changes->len;
	g_auto(Step) whole = { 0 };

	if (ends->len &&
	    !step_take(&whole, scan, g_ptr_array_ref(ends), by_their_lines, false, error))
		return false;
	FOR_EACH(Commits, chain, chains) {
		if (!scan_store(scan, error) || !examine(scan, chain, by_their_lines, error))
			return false;
		FOR_EACH(struct commit, commit, chain)
			commit->verdict = commit->verdict ?: g_steal_pointer(&commit->so_far);
	}
	/* Branches may each be harmless, and not so together. */
	if (whole.comparison) {
		note_joint_losses(scan, &whole, earlier_changes);
		note_compared_merges(ends);
	} else if (ends->len) {
		progress_note(scan->options.progress, "warning: the ends could not be compared: %s",
			      whole.trouble);
	}
	return scan_store(scan, error);
}
