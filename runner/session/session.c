// SPDX-License-Identifier: GPL-2.0-or-later
/* From a request to a plan, and to the run that will hold its results. */
#include "runner/session/session.h"

#include "model/cache.h"
#include "model/metric.h"
#include "report/analysis/gate.h"
#include "report/analysis/vote_table.h"
#include "runner/facts/identify.h"
#include "runner/facts/repetition.h"
#include "runner/facts/reproduce.h"
#include "runner/plan/chooser.h"
#include "runner/plan/config_file.h"
#include "runner/plan/misplaced.h"
#include "runner/plan/modes.h"
#include "runner/plan/needs.h"
#include "runner/session/kinds.h"
#include "runner/session/repeat.h"

void session_free(struct session *session)
{
	bench_clear(&session->bench);
	g_clear_pointer(&session->watches, g_ptr_array_unref);
	g_clear_pointer(&session->machine, machine_free);
	g_clear_pointer(&session->plan, plan_free);
	g_clear_pointer(&session->run, run_free);
	g_clear_pointer(&session->db, db_close);
	record_free(session->request);
	record_free(session->identity);
	record_free(session->unstored_recipe);
	g_free(session);
}

/* The one that was named: the last, unless that is only the baseline under another name. */
static void keep_one_variant(struct plan *plan)
{
	g_ptr_array_remove_range(plan->variants, plan->measures_noise ? 1 : 0,
				 plan->variants->len - 1);
}

static bool open_machine_and_make_cells(struct session *session, GError **error)
{
	const struct session_options *options = &session->options;

	session->machine = machine_open(session->plan->machine, options->dry_run, options->progress,
					error);
	return session->machine && plan_complete(session->plan, &session->machine->survey, error);
}

/* Only one counted CPU gives times, so a second comes in only if the experiment cannot do without.
 */
static bool complete_plan(struct session *session, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (open_machine_and_make_cells(session, &cause))
		return true;
	g_clear_pointer(&session->machine, machine_free);
	if (error_is(cause, PB_ERROR_INPUT) && choose_larger_machine(session->plan))
		return open_machine_and_make_cells(session, error);
	g_propagate_error(error, g_steal_pointer(&cause));
	return false;
}

/* The files say which machine it is, and only a survey of that can complete the plan. */
static bool make_plan(struct session *session, GError **error)
{
	const struct session_options *options = &session->options;
	struct intake intake = { .progress = options->progress,
				 .kernel = g_strdup(session->request->kernel),
				 .find_version = source_version_of };

	session->plan = plan_read(session->request, &all_kinds, intake, error);
	if (!session->plan)
		return false;
	/* The others only help to choose the experiment. */
	if (session->request->gives_shell)
		keep_one_variant(session->plan);
	if (!complete_plan(session, error))
		return false;
	/* So that a host with KVM repeats the same. */
	if (session->plan->is_counted_by_default)
		text_set(&session->request->machine, session->plan->machine_reference);
	strings_add_all(session->request->overrides, strings_vector(session->plan->implied_flags));
	if (session->plan->search)
		plan_drop_untriable(session->plan, session->machine->ops->has_program,
				    session->machine);
	if (session->plan->search && session->machine->survey.no_drive)
		plan_drop_counted_drives(session->plan, session->machine->survey.no_drive);
	return true;
}

/* A workload that is timed as a whole has no IOPS, so its own figures vote. */
static void choose_voters(struct gate_rules *rules, const struct plan *plan)
{
	if (!plan->workload->runs_to_its_end || plan->workload->counts_operations ||
	    rules->metrics->len)
		return;
	strings_add(rules->metrics, "elapsed_s");
	FOR_EACH(struct cell, cell, plan->cells)
		JSON_FOR_EACH_KEY(name, cell->job.figures)
			if (metric_describe(name).better != BETTER_NEITHER)
				strings_add_once(rules->metrics, name);
}

static bool start_new_run(struct session *session, GError **error)
{
	const struct plan *plan = session->plan;
	const struct variant *baseline = plan->variants->pdata[0];
	g_autoptr(Strings) overrides = request_public_overrides(session->request);
	struct run *run = run_new();
	struct setup *setup = run->setup;
	struct run_part *part = run_add_own_part(run);

	session->run = run;
	run->baseline = g_strdup(baseline->name);
	setup->command = g_strdup(session->options.command_line);
	setup->version = g_strdup(PATCHBENCH_VERSION);
	setup->clock = g_strdup(plan->machine->counts_instructions ? CLOCK_COUNTED : CLOCK_REAL);
	strings_set(setup->overrides, strings_vector(overrides));
	if (plan->shards) {
		setup->shards = plan->shards;
		part->shard = plan->shard;
		part->machine = g_strdup(plan->machine_label);
	}
	setup->gate = rules_from_ini(plan->settings, error);
	if (!setup->gate) {
		hint_at_right_section(plan, *error);
		return false;
	}
	vote_table_fill(setup->gate->votes);
	choose_voters(setup->gate, plan);
	rules_set_looks(run, gate_count_looks(plan->rounds, plan->max_rounds));
	return run_set_label(run, session->options.label, error);
}

static void set_reference(char **field, const char *reference, bool is_path)
{
	g_autofree char *absolute = NULL;

	if (reference && is_path)
		absolute = g_canonicalize_filename(reference, NULL);
	text_set(field, absolute ?: reference);
}

/* The request, with what the files chose written down, and with paths that hold from any folder. */
static struct request *request_to_store(const struct plan *plan)
{
	const struct request *asked = plan->request;
	const char *machine = plan->machine_reference;
	const char *kernel = plan->intake.kernel;
	const char *const *arguments = strings_vector(plan->arguments);
	bool has_baseline = plan->arguments->len > 1;
	struct request *stored = record_copy(asked);
	g_autoptr(Strings) files = changed_files(plan->variants);

	record_show(stored, SHOWN_FOR_RUNS);
	text_set(&stored->baseline, has_baseline ? arguments[0] : NULL);
	strings_set(stored->variants, has_baseline ? arguments + 1 : arguments);
	text_set(&stored->patchwork_patch, plan->patchwork_patch);
	stored->rounds = plan->rounds;
	if (asked->decides_each_cell && !asked->chosen_by->len)
		strings_set(stored->chosen_by, strings_vector(files));
	set_reference(&stored->experiment, plan->experiment_reference,
		      config_file_is_path(plan->experiment_reference));
	set_reference(&stored->machine, machine, config_file_is_path(machine));
	set_reference(&stored->kernel, kernel, kernel && !strstr(kernel, "://"));
	set_reference(&stored->config, asked->config, true);
	set_reference(&stored->cc, asked->cc, asked->cc && strchr(asked->cc, '/'));
	return stored;
}

/* The path may lead to another drive by now, which nobody has given to this run. */
static bool bind_drive(const struct session *session, GError **error)
{
	g_autofree char *identity = machine_drive_identity(session->machine);
	const struct run *run = session->run;
	struct setup *setup = run->setup;

	if (setup->drive && !streq(setup->drive, identity))
		return fail_input(
			error,
			"the device of machine '%s' is not the one that run %" G_GINT64_FORMAT
			" measured; connect that one, or start a new run",
			session->plan->machine->name, run->id);

	text_set(&setup->drive, identity);
	session->machine->array_identity = g_strdup(setup->array);
	return true;
}

static void pass_on_remarks(const struct session *session)
{
	g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
	struct progress *progress = session->options.progress;

	FOR_EACH(char, reason, session->plan->reasons)
		progress_note(progress, "the patch chooses the case %s", reason);
	FOR_EACH(char, note, session->plan->notes)
		progress_note(progress, "note: %s", note);
	FOR_EACH(char, lack, session->plan->lacks) {
		progress_note(progress, "warning: %s", lack);
		strings_add_once(session->run->setup->warnings, lack);
		strings_add_once(session->run->setup->lacks, lack);
	}
	FOR_EACH(struct cell, cell, session->plan->cells) {
		FOR_EACH(char, note, cell->job.notes)
			if (g_hash_table_add(said, note))
				progress_note(progress, "note: %s", note);
		FOR_EACH(char, warning, cell->job.warnings) {
			if (!g_hash_table_add(said, warning))
				continue;
			progress_note(progress, "warning: %s", warning);
			strings_add_once(session->run->setup->warnings, warning);
		}
	}
}

/* A box's own program would take an option that is cut short, and that no refusal of ours knows. */
static bool check_jobs_were_checked(const struct plan *plan, GError **error)
{
	g_autofree char *program = find_program(plan->workload->name);

	return program || !plan->workload->check_jobs ||
	       fail_broken(error,
			   "cannot run %s, which checks the jobs; \"patchbench doctor\" says what "
			   "to install",
			   plan->workload->name);
}

struct session *session_plan(const struct request *request, struct run *earlier,
			     const struct session_options *options, GError **error)
{
	g_autoptr(Session) session = g_new0(struct session, 1);

	session->options = *options;
	session->request = record_copy(request);
	session->run = earlier;
	if (!request_find_stored_variants(session->request, options->db_path, error) ||
	    !make_plan(session, error))
		return NULL;
	if (!earlier && !start_new_run(session, error))
		return NULL;
	if (options->only_reads) {
		pass_on_remarks(session);
		return g_steal_pointer(&session);
	}
	if (!check_jobs_were_checked(session->plan, error) ||
	    !machine_take_plan(session->machine, session->plan, error) ||
	    !bind_drive(session, error))
		return NULL;
	if (earlier || !(options->dry_run || session->plan->search))
		session->identity = identify_plan(session->machine);
	if (earlier && !check_same_identity(earlier, session->identity, error))
		return NULL;
	if (!earlier) {
		g_ptr_array_add(session->run->setup->reproduce,
				command_to_reproduce(session->machine));
		session->run->setup->repetition = repetition_of(session->machine);
	}
	pass_on_remarks(session);
	record_free(session->run->setup->request);
	session->run->setup->request = request_to_store(session->plan);
	return g_steal_pointer(&session);
}

bool session_check_new_names(const struct session *session, GError **error)
{
	const Variants *variants = session->plan->variants;

	FOR_EACH(struct variant, variant, variants) {
		bool is_baseline = variants->len > 1 && variant == variants->pdata[0];

		if (!is_baseline && strings_have(session->run->variants, variant->name))
			return fail_input(error,
					  "the run has a variant '%s' already; give this one a "
					  "name with NAME=VARIANT",
					  variant->name);
	}
	return true;
}
