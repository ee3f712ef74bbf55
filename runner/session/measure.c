// SPDX-License-Identifier: GPL-2.0-or-later
/* A session's rounds: measured until they are done or the gate is decided, and stored as they come.
 */
#include "runner/session/session.h"

#include "lib/interrupt.h"
#include "report/analysis/gate.h"
#include "report/layout/so_far.h"
#include "runner/bench/kernel_warnings.h"
#include "runner/facts/changes.h"
#include "runner/facts/describe.h"
#include "runner/pack/recipes.h"
#include "runner/session/prepare.h"
#include "runner/session/reuse.h"
#include "runner/stored/latencies.h"
#include "runner/stored/tallies.h"

#define SECONDS_BETWEEN_FIGURES 1.0

static bool save_run(struct session *session, GError **error)
{
	struct run *run = session->run;

	describe_environment(run->setup, &session->bench);
	if (session->machine->array_identity)
		text_set(&run->setup->array, session->machine->array_identity);
	return run->id ? db_update_run(session->db, run, error) :
			 db_add_run(session->db, run, error);
}

/* The comparison points into @seen. A resumed run may have later rounds already, which a look must
 * not see. */
static struct comparison *compare_so_far(const struct session *session, struct run *seen,
					 Measurements *so_far, int rounds)
{
	FOR_EACH(struct measurement, measurement, session->run->measurements)
		if (measurement->round <= rounds)
			g_ptr_array_add(so_far, measurement);
	*seen = *session->run;
	seen->measurements = so_far;
	seen->state = (char *)RUN_FINISHED;
	return comparison_make(seen, NULL);
}

static void show_figures(struct session *session)
{
	struct progress *progress = session->options.progress;
	g_autoptr(Measurements) so_far = g_ptr_array_new();
	g_autoptr(Comparison) comparison = NULL;
	g_autofree char *lines = NULL;
	struct run seen;

	if (!progress->figures || seconds_since(session->figures_shown) < SECONDS_BETWEEN_FIGURES)
		return;
	comparison = compare_so_far(session, &seen, so_far, G_MAXINT);
	lines = figures_so_far(comparison);
	progress->figures(progress, lines);
	session->figures_shown = g_get_monotonic_time();
}

static bool store(struct measurement *measurement, void *data, GError **error)
{
	struct session *session = data;
	bool stored;

	recipe_keep(measurement, session->unstored_recipe);
	g_clear_pointer(&session->unstored_recipe, record_free);
	latency_add_named(measurement, session->run);
	tally_add_changed_moves(measurement, session->run);
	observe_lines(measurement, session->plan, session->watches);
	stored = db_add_measurement(session->db, session->run->id, measurement, error);
	g_ptr_array_add(session->run->measurements, measurement);
	json_object_clear(measurement->evidence);
	if (measurement->invalid && !strchr(measurement->invalid, '\n'))
		progress_note(session->options.progress, "invalid: %s, round %d, %s: %s",
			      measurement->variant, measurement->round, measurement->cell,
			      measurement->invalid);
	show_figures(session);
	/* The first measurement has told us about the machine. */
	return stored && (session->run->measurements->len > 1 || save_run(session, error));
}

/* A variant stops when its own verdict is in, whatever the others need. */
static bool note_decisions(struct bench *bench, const struct comparison *comparison,
			   bool decides_each_cell)
{
	g_autoptr(Strings) open_on_any = strings_new();

	FOR_EACH(char, variant, comparison->variants) {
		g_autoptr(Strings) open = decides_each_cell ?
						  gate_undecided_cells(comparison, variant) :
						  gate_open_cells(comparison, variant);

		FOR_EACH(char, cell, comparison->cells) {
			if (strings_have(open, cell) && !bench_is_decided(bench, variant, cell))
				strings_add_once(open_on_any, cell);
			else
				bench_decide(bench, variant, cell);
		}
	}
	FOR_EACH(char, cell, comparison->cells)
		if (!strings_have(open_on_any, cell))
			bench_decide(bench, comparison->run->baseline, cell);
	return open_on_any->len;
}

/* Whether more than @rounds could decide the gate. Cells that are decided get no more. */
static bool look_at_gate(struct session *session, int rounds)
{
	g_autoptr(Measurements) so_far = g_ptr_array_new();
	struct run seen;
	g_autoptr(Comparison) comparison = compare_so_far(session, &seen, so_far, rounds);

	return note_decisions(&session->bench, comparison, session->request->decides_each_cell);
}

static bool all_variants_fail(const struct session *session, int rounds)
{
	g_autoptr(Measurements) so_far = g_ptr_array_new();
	g_autoptr(Strings) failed = strings_new();
	struct run seen;
	g_autoptr(Comparison) comparison = compare_so_far(session, &seen, so_far, rounds);

	FOR_EACH(struct row, row, comparison->rows)
		if (row->vote == VOTE_FAIL)
			strings_add_once(failed, row->variant);
	return failed->len + 1 == seen.variants->len;
}

static bool store_reused(struct session *session, int first, int last, GError **error)
{
	g_autoptr(Measurements) reused = reuse_baseline(session, first, last, error);

	if (!reused)
		return false;
	if (!reused->len)
		return true;
	progress_note(
		session->options.progress,
		"%s is as an earlier run measured it, so that is reused; --no-reuse measures it",
		session->run->baseline);
	/* The run says that it reuses them before it has any. */
	if (!save_run(session, error))
		return false;
	while (reused->len)
		if (!store(g_ptr_array_steal_index(reused, 0), session, error))
			return false;
	return true;
}

static bool check_all_valid(const struct run *run, int after_round, GError **error)
{
	const char *first = NULL;
	int invalid = 0, all = 0;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		all += measurement->round > after_round;
		if (measurement->round > after_round && measurement->invalid && !invalid++)
			first = measurement->invalid;
	}
	return !invalid || fail_broken(error, "%d of %d measurements are invalid; the first: %s",
				       invalid, all, first);
}

/* Rounds count from the end of the run that is extended. All of their measurements have to be
 * valid. */
static bool measure_rounds(struct session *session, int first, int last, GError **error)
{
	int offset = session->request->after_round;
	g_autoptr(Measurements) blamed = NULL;

	if (!store_reused(session, first, last, error) ||
	    !bench_rounds(&session->bench, offset + first, offset + last, error))
		return false;
	blamed = kernel_warnings_blame(session->run);
	FOR_EACH(struct measurement, measurement, blamed)
		if (!db_replace_samples(session->db, measurement, error))
			return false;
	return check_all_valid(session->run, offset, error);
}

/* A shard is a block of rounds: every N-th would always start its variants in the same order. */
static int rounds_before_shard(const struct plan *plan)
{
	return plan->shards ? (plan->shard - 1) * plan->rounds / plan->shards : 0;
}

static void give_up_several_cpus(struct setup *setup)
{
	for (guint i = setup->cells->len; i--;)
		if (((struct cell_facts *)setup->cells->pdata[i])->cpus > 1)
			g_ptr_array_remove_index(setup->cells, i);
	strings_add_once(setup->lacks, "two CPUs were not measured, since the gate failed on one");
}

/* Two CPUs take as long as all the rest, and a delay loop there many times that. */
static bool try_one_cpu_first(struct session *session, bool *is_decided, GError **error)
{
	const struct plan *plan = session->plan;
	bool measured;

	if (!session->request->gate || !plan->only_cells || plan->machines->len < 2 ||
	    session->request->after_round || session->request->decides_each_cell)
		return true;
	session->bench.leaves_out_several_cpus = true;
	measured = measure_rounds(session, 1, plan->rounds, error);
	session->bench.leaves_out_several_cpus = false;
	*is_decided = measured && all_variants_fail(session, plan->rounds);
	if (*is_decided)
		give_up_several_cpus(session->run->setup);
	return measured;
}

static bool take_rounds(struct session *session, GError **error)
{
	const struct plan *plan = session->plan;
	int done = 0, wanted = plan->rounds;
	bool is_decided = false;

	if (plan->shards)
		return measure_rounds(session, rounds_before_shard(plan) + 1,
				      plan->shard * plan->rounds / plan->shards, error);
	if (!try_one_cpu_first(session, &is_decided, error) || is_decided)
		return is_decided;
	while (measure_rounds(session, done + 1, wanted, error)) {
		done = wanted;
		wanted = gate_next_look(done, plan->max_rounds);
		if (wanted == done || !look_at_gate(session, done))
			return true;
		progress_note(session->options.progress,
			      "the gate is undecided after %d rounds; going on to %d", done,
			      wanted);
	}
	return false;
}

static void add_warnings(const struct session *session)
{
	Strings *warnings = session->run->setup->warnings;
	g_autoptr(Strings) from_kernel = kernel_warnings_describe(session->run);
	int disturbed = session->bench.disturbed;

	/* When the run stopped before, it could not tell yet whose these were. */
	for (guint i = warnings->len; i--;)
		if (strings_have(session->run->setup->kernel_warnings, warnings->pdata[i]))
			strings_remove(warnings, i);
	if (disturbed)
		strings_add(
			warnings,
			"%d measurement%s no figures, since other programs used the host's cores; "
			"stop those, or use --machine counted",
			disturbed, disturbed == 1 ? " has" : "s have");
	strings_set(session->run->setup->kernel_warnings, strings_vector(from_kernel));
	FOR_EACH(char, sentence, from_kernel)
		strings_add_once(warnings, sentence);
}

static bool begin_run(struct session *session, GError **error)
{
	struct run *run = session->run;

	session->bench = (struct bench){ .plan = session->plan,
					 .machine = session->machine,
					 .progress = session->options.progress,
					 .store = store,
					 .data = session,
					 .setup = run->setup,
					 .watches = session->watches,
					 .first_round = session->request->after_round +
							rounds_before_shard(session->plan) + 1,
					 .measurements = run->measurements };
	bench_init(&session->bench);
	describe_run(run->setup, session->machine, session->identity, session->watches);
	session->unstored_recipe = recipe_of_plan(session->machine);
	FOR_EACH(struct variant, variant, session->plan->variants)
		strings_add_once(run->variants, variant->name);
	text_set(&run->setup->stopped, NULL);
	run_set_state(run, RUN_UNFINISHED);
	return save_run(session, error);
}

static bool measure_run(struct session *session, GError **error)
{
	struct run *run = session->run;
	g_autoptr(GError) failure = NULL;

	db_claim_run(session->db, run->id);
	if (session_has_nothing_to_measure(session)) {
		g_ptr_array_set_size(run->setup->cells, 0);
		session->bench.has_begun = true;
	} else {
		progress_note(session->options.progress, "measuring, as run %" G_GINT64_FORMAT,
			      run->id);
		take_rounds(session, &failure);
		if (session->options.progress->figures)
			session->options.progress->figures(session->options.progress, NULL);
	}
	if (!interrupt_signal())
		run_set_state(run, failure ? RUN_BROKEN : RUN_FINISHED);
	add_warnings(session);
	if (!failure)
		return save_run(session, error);
	if (session->bench.was_cut)
		run->setup->stopped = first_match("\\A(.*)$", failure->message);
	save_run(session, NULL);
	g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}

bool session_restore(struct session *session, bool succeeded, GError **error)
{
	g_autoptr(GError) unrestored = NULL;

	if (machine_restore(session->machine, &unrestored))
		return succeeded;
	if (succeeded)
		g_propagate_error(error, g_steal_pointer(&unrestored));
	else
		progress_note(session->options.progress, "%s", unrestored->message);
	return false;
}

bool session_measure(struct session *session, GError **error)
{
	bool measured;

	interrupt_catch();
	session->db = db_open(session->options.db_path, true, error);
	measured = session->db && session_prepare(session, error) && begin_run(session, error) &&
		   measure_run(session, error);
	return session_restore(session, measured, error);
}

/* A box goes on after a crash, so there the report also says which variant was lost, and how. */
bool session_has_results(const struct session *session)
{
	FOR_EACH(struct measurement, measurement, session->run->measurements)
		if (!measurement->invalid || !session->plan->machine->is_guest)
			return true;
	return streq(session->run->state, RUN_FINISHED);
}
