// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/scan/step.h"

#include "lib/interrupt.h"
#include "model/cache.h"
#include "model/setup_json.h"
#include "runner/kernel/build.h"
#include "runner/stored/tallies.h"

void step_clear(struct step *step)
{
	g_clear_pointer(&step->tallies, g_ptr_array_unref);
	g_clear_pointer(&step->comparison, comparison_free);
	g_clear_pointer(&step->run, run_free);
	g_clear_pointer(&step->span, g_ptr_array_unref);
	g_clear_pointer(&step->trouble, g_free);
}

const char *step_uid(const struct step *step)
{
	return step->run && step->run->setup->parts->len ?
		       ((struct run_part *)step->run->setup->parts->pdata[0])->uid :
		       NULL;
}

/* As a series, so that each changed line is known by its commit. */
static void name_sides(struct request *request, const struct scan *scan, const Commits *span)
{
	const char *base = commit_parent(span->pdata[0]),
		   *end = ((struct commit *)span->pdata[span->len - 1])->id;

	g_clear_pointer(&request->baseline, g_free);
	strings_clear(request->variants);
	strings_add(request->variants, "git:%.12s..%.12s",
		    scan->is_on_fixed_source ? scan->good : base, end);
	if (scan->is_on_fixed_source && !streq(base, scan->good))
		request->baseline = g_strdup_printf("git:%.12s..%.12s", scan->good, base);
}

static void narrow(struct request *request, const Strings *cells)
{
	g_autoptr(Ini) choice = ini_parse(request->choice ?: "", "the run's choice", NULL) ?:
					ini_new();
	g_autofree char *names = strings_join(cells, "\" \"");
	g_autofree char *quoted = g_strconcat("\"", names, "\"", NULL);

	ini_set(choice, "experiment", "cells", quoted, "the scan");
	g_free(request->choice);
	request->choice = ini_to_text(choice);
}

/* A step that another patchbench began could not be taken further. */
static char *key_of(const struct scan *scan, const struct request *request, int attempt)
{
	g_autofree char *program = cached_file_hash("/proc/self/exe", NULL);
	g_autofree char *text = record_to_text(request, JSON_SORT_KEYS);
	g_autofree char *both = g_strdup_printf("%s %s %d %s", program ?: "", scan->settings,
						attempt, text);

	return hash_of_text(both);
}

static bool find_earlier(struct step *step, const struct scan *scan, const char *key,
			 GError **error)
{
	g_autoptr(Runs) runs = db_list_runs(scan->db, error);
	gint64 id = 0;

	if (!runs)
		return false;
	FOR_EACH(struct run, run, runs)
		if (run->setup->scan && streq(run->setup->scan->step, key) &&
		    !scan->request->no_reuse)
			id = run->id;
	if (id)
		step->run = db_load_run(scan->db, id, error);
	return !id || step->run;
}

static void note_trouble(struct step *step, enum step_outcome outcome, const char *message)
{
	step->outcome = outcome;
	g_free(step->trouble);
	step->trouble = first_match("^\\s*(\\S+: (?:fatal )?error: .*)$", message) ?:
				g_strndup(message, strcspn(message, "\n"));
}

/* False unless a kernel is to blame. The baseline's fault is no fault of the commits. */
static bool blame_kernel(struct step *step)
{
	FOR_EACH(struct measurement, measurement, step->run->measurements)
		if (measurement->invalid && step->outcome != STEP_BASE_BROKEN)
			note_trouble(step,
				     streq(measurement->variant, step->run->baseline) ?
					     STEP_BASE_BROKEN :
					     STEP_END_BROKEN,
				     measurement->invalid);
	return step->outcome != STEP_MEASURED;
}

/* Patches are tried before any kernel is built, so the baseline may not have had its turn. */
static bool blame_build(struct step *step, const struct session *session, const GError *failure,
			GError **error)
{
	g_autoptr(Variants) baseline = g_ptr_array_new();
	g_autoptr(GError) cause = NULL;
	g_autoptr(Kernels) built = NULL;

	g_ptr_array_add(baseline, session->plan->variants->pdata[0]);
	built = builder_build(session->machine->builder, baseline, &cause);
	if (built || error_is(cause, PB_ERROR_UNBUILDABLE)) {
		note_trouble(step, built ? STEP_END_UNBUILT : STEP_BASE_UNBUILT,
			     (cause ?: failure)->message);
		return true;
	}
	g_propagate_error(error, g_steal_pointer(&cause));
	return false;
}

static struct session *plan_step(struct step *step, const struct scan *scan,
				 const struct request *request, const char *key, GError **error)
{
	g_autoptr(Request) stored = step->run ? record_copy(step->run->setup->request) : NULL;
	struct session *session = stored ? session_plan(stored, g_steal_pointer(&step->run),
							&scan->options, NULL) :
					   NULL;

	g_clear_pointer(&step->run, run_free);
	if (session)
		return session;
	session = session_plan(request, NULL, &scan->options, error);
	if (!session)
		return NULL;
	session->run->setup->scan = record_new(&scan_facts_type);
	session->run->setup->scan->settings = g_strdup(scan->settings);
	session->run->setup->scan->step = g_strdup(key);
	return session;
}

/* Of each gate's many notes, a scan's log needs only those that call for something. */
struct filter {
	struct progress progress, *outer;
};

static void pass_on_note(struct progress *progress, const char *text)
{
	struct progress *outer = ((struct filter *)progress)->outer;

	if (matches("(?s)(warning:|waiting|running|built) .*", text))
		outer->note(outer, text);
}

static bool measure(struct step *step, struct scan *scan, const struct request *request,
		    const char *key, GError **error)
{
	struct progress *outer = scan->options.progress;
	struct filter filter = { { pass_on_note, outer->status, outer->figures }, outer };
	g_autoptr(GError) failure = NULL;
	g_autoptr(Session) session = NULL;

	cache_begin_use();
	scan->options.progress = &filter.progress;
	session = plan_step(step, scan, request, key, error);
	scan->options.progress = outer;
	if (!session)
		return false;

	session_measure(session, &failure);
	if (error_is(failure, PB_ERROR_UNBUILDABLE) && session->machine->builder)
		return blame_build(step, session, failure, error);
	step->run = g_steal_pointer(&session->run);
	if (!failure || (!interrupt_signal() && blame_kernel(step)))
		return true;
	g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}

static bool compare(struct step *step, const struct scan *scan, struct scope scope, GError **error)
{
	step->comparison = comparison_make(step->run, NULL);
	step->variant = strings_vector(step->comparison->variants)[0];
	if (step->comparison->broken)
		return fail_broken(error, "the gate cannot judge run %" G_GINT64_FORMAT ": %s",
				   step->run->id, step->comparison->broken);
	if (scope.cells && step->run->setup->cells->len < scope.cells->len)
		return fail_broken(error,
				   "run %" G_GINT64_FORMAT " lacks a cell of run %" G_GINT64_FORMAT
				   "; put back what has changed on this host",
				   step->run->id, scope.wider->run->id);
	step->tallies = load_tallies(step->run, scan->db, error);
	return step->tallies;
}

static void announce(const struct scan *scan, const Commits *span, struct scope scope)
{
	const struct commit *first = span->pdata[0], *last = span->pdata[span->len - 1];
	g_autofree char *where = scope.cells ? g_strdup_printf(", in %u cell%s", scope.cells->len,
							       plural(scope.cells->len)) :
					       g_strdup("");

	if (first == last)
		progress_note(scan->options.progress, "measuring %.12s (\"%s\")%s", first->id,
			      first->subject, where);
	else
		progress_note(scan->options.progress,
			      "measuring %u commits together, %.12s to %.12s%s", span->len,
			      first->id, last->id, where);
}

static bool attempt_step(struct step *step, struct scan *scan, const struct request *request,
			 struct scope scope, int attempt, GError **error)
{
	g_autofree char *key = key_of(scan, request, attempt);

	if (!find_earlier(step, scan, key, error))
		return false;
	if (!step->run || !(blame_kernel(step) || streq(step->run->state, RUN_FINISHED))) {
		announce(scan, step->span, scope);
		if (!measure(step, scan, request, key, error))
			return false;
	}
	if (step->run) {
		scan->latest_run = MAX(scan->latest_run, step->run->id);
		json_object_set_new(scan->run_numbers, step_uid(step), json_integer(step->run->id));
	}
	return true;
}

bool step_take(struct step *step, struct scan *scan, Commits *span, struct scope scope,
	       bool is_alone, GError **error)
{
	g_autoptr(Request) request = record_copy(scope.wider ? scope.wider->run->setup->request :
							       scan->request);

	step_clear(step);
	*step = (struct step){ span, scan->commits };
	name_sides(request, scan, span);
	request->decides_each_cell = !is_alone || scope.wider;
	if (scope.wider)
		narrow(request, scope.cells);
	if (!attempt_step(step, scan, request, scope, 1, error))
		return false;
	/* One boot that went wrong blames nobody. */
	if (step->outcome == STEP_BASE_BROKEN || step->outcome == STEP_END_BROKEN) {
		g_clear_pointer(&step->run, run_free);
		step->outcome = STEP_MEASURED;
		if (!attempt_step(step, scan, request, scope, 2, error))
			return false;
	}
	return step->outcome != STEP_MEASURED || compare(step, scan, scope, error);
}
