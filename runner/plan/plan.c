// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/plan.h"

#include "collectors/collector.h"
#include "lib/process.h"
#include "lib/settings.h"
#include "lib/units.h"
#include "model/metric.h"
#include "runner/plan/config_file.h"
#include "runner/plan/given_job.h"
#include "runner/plan/lineup.h"
#include "runner/plan/misplaced.h"
#include "runner/plan/modes.h"
#include "runner/plan/pasted.h"
#include "runner/plan/robot_job.h"
#include "runner/plan/searching.h"
#include "runner/plan/stack_spec.h"
#include "runner/plan/tuning.h"
#include "runner/plan/unused_layers.h"
#include "runner/plan/writes.h"

#define DEFAULT_EXPERIMENT "nvme-tcp-poll"
#define MAX_ROUNDS 10000
#define MAX_ROUNDS_FACTOR 4

#define CELL_OVERHEAD_SECONDS 0.8

#define EXPERIMENT_SECTIONS \
	"experiment", "device", "workload", "matrix", (FURTHER_MATRIX_PREFIX "*"), "placement", \
		"placement *", (CASE_SECTION_PREFIX "*"), TUNING_SECTIONS, "counters", "gate", \
		"hooks", "precondition", "full", "counted", "kernel log", "kconfig"

static const struct setting experiment_settings[] = {
	SETTING(plan, title, SETTING_TEXT),
	{ "machine", offsetof(struct plan, default_machine), SETTING_TEXT },
	SETTING(plan, rounds, SETTING_INT, "5", 1, MAX_ROUNDS),
	SETTING(plan, max_rounds, SETTING_INT, NULL, 1, MAX_ROUNDS),
	SETTING(plan, metrics, SETTING_ENTRY),
	SETTING(plan, layout, SETTING_TEXT, NULL,
		.choices = "side stacked pattern columns summary brief"),
	SETTING(plan, full, SETTING_BOOL, "no"),
	SETTING(plan, search, SETTING_BOOL, "no"),
	SETTING(plan, all_stacks, SETTING_BOOL, "no"),
	{ "cells", offsetof(struct plan, only_cells), SETTING_ENTRY },
	SETTING(plan, symbols, SETTING_ENTRY),
	{ 0 },
};

static const struct setting counter_settings[] = {
	SETTING(plan, collect, SETTING_ENTRY),
	SETTING(plan, perf_events, SETTING_ENTRY),
	SETTING(plan, threads, SETTING_ENTRY),
	{ 0 },
};

/* The baseline's choice counts last. */
static const char *experiment_of_variants(const struct plan *plan)
{
	for (guint i = 1; i <= plan->variants->len; i++) {
		const struct variant *variant = plan->variants->pdata[i % plan->variants->len];
		const char *own = plan->request->gate ? variant->gate : variant->experiment;

		if (own)
			return own;
	}
	return NULL;
}

/* With no patch, there is nothing to choose by. */
static const char *name_of_experiment(const struct plan *plan, const Strings *files)
{
	const char *named = plan->request->experiment ?: experiment_of_variants(plan);

	if (named || files->len || plan->pasted->len)
		return named ?: AUTO_EXPERIMENT;
	return plan->request->gate ? GATE_EXPERIMENT : DEFAULT_EXPERIMENT;
}

static bool is_chosen(const struct plan *plan)
{
	return streq(plan->experiment_reference, AUTO_EXPERIMENT);
}

static bool load_experiment(struct plan *plan, const Strings *files, GError **error)
{
	const char *reference = name_of_experiment(plan, files);

	plan->experiment_reference = g_strdup(reference);
	if (is_chosen(plan)) {
		plan->experiment = g_strdup(AUTO_EXPERIMENT);
		plan->file = plan->pasted->len ? experiment_without_cells(error) :
						 choose_experiment(files, plan->reasons, error);
	} else if (is_robot_job(reference)) {
		plan->experiment = g_path_get_basename(reference);
		plan->file = experiment_without_cells(error);
	} else {
		plan->file = config_file_load("experiment", reference, &plan->experiment, error);
	}
	return plan->file;
}

static bool check_words(const struct ini_entry *list,
			bool (*check)(const char *word, GError **error), GError **error)
{
	for (char **word = list ? list->words : NULL; word && *word; word++)
		if (!check(*word, error))
			return fail_within(error, "%s: ", list->origin);
	return true;
}

static bool choose_workload(struct plan *plan, GError **error)
{
	const char *type = plan->kinds->workloads[0]->name;
	g_autoptr(Strings) known = strings_new();
	g_autofree char *choices = NULL;
	struct setting table[] = { { "type", 0, SETTING_TEXT }, { 0 } };

	FOR_EACH_KIND(workload_kind, kind, plan->kinds->workloads)
		strings_add(known, "%s", kind->name);
	choices = strings_join(known, " ");
	table[0].choices = choices;
	if (!settings_read_known(plan->settings, "workload", table, &type, error))
		return false;
	FOR_EACH_KIND(workload_kind, kind, plan->kinds->workloads)
		if (streq(kind->name, type))
			plan->workload = kind;
	/* A kind that has its keys there checks them for each cell. */
	return streq(plan->workload->section, "workload") ||
	       settings_read(plan->settings, "workload", table, &type, error);
}

static bool check_sections(const struct plan *plan, GError **error)
{
	g_autoptr(Strings) known = strings_of(ARGV(EXPERIMENT_SECTIONS, plan->workload->section));

	FOR_EACH_KIND(layer_kind, layer, plan->kinds->layers)
		strings_add(known, LAYER_SECTION_PREFIX "%s", layer->name);
	if (!ini_check_sections(plan->file, strings_vector(known), error))
		return false;
	strings_add_all(known, ARGV("machine", "target", "target *"));
	return ini_check_sections(plan->overrides, strings_vector(known), error);
}

/* The flags beat the experiment. Only a gate goes past its first rounds. */
static bool settle_rounds(struct plan *plan, GError **error)
{
	const struct request *request = plan->request;

	if (request->rounds > MAX_ROUNDS || request->max_rounds > MAX_ROUNDS)
		return fail_input(error, "a run has at most %d rounds; ask for fewer", MAX_ROUNDS);
	if (request->max_rounds && request->rounds > request->max_rounds)
		return fail_input(error, "--rounds is more than --max-rounds; make it at most %d",
				  request->max_rounds);
	if (request->max_rounds) {
		plan->max_rounds = request->max_rounds;
		plan->rounds = MIN(plan->rounds, request->max_rounds);
	}
	if (request->rounds)
		plan->rounds = request->rounds;
	if (!plan->max_rounds)
		plan->max_rounds = MAX_ROUNDS_FACTOR * plan->rounds;
	if (!request->gate || plan->max_rounds < plan->rounds)
		plan->max_rounds = plan->rounds;
	return true;
}

static void lay_flags_over_file(struct plan *plan)
{
	g_ptr_array_set_size(plan->settings, 0);
	ini_overlay(plan->settings, plan->file, NULL);
	ini_overlay(plan->settings, plan->overrides, NULL);
	if (plan->request->profile) {
		ini_remove(plan->settings, "counters", "perf_events");
		ini_set(plan->settings, "counters", "collect", "profile", "explain");
	}
}

/* The file is complete only once the machine and the job file are known. */
static bool complete_file(struct plan *plan, const Strings *files, GError **error)
{
	bool is_of_robot = is_robot_job(plan->experiment_reference);

	pasted_choose_kinds(plan);
	lay_flags_over_file(plan);
	if (!choose_workload(plan, error) || !check_sections(plan, error) ||
	    !choose_machine(plan, error))
		return false;
	pasted_fit(plan);
	if (is_chosen(plan) && plan->pasted->len)
		pasted_add_devices(plan, files);
	if (is_of_robot && !robot_job_add_cells(plan, error))
		return false;
	if (is_chosen(plan) || is_of_robot)
		fit_chosen_experiment(plan->file, plan->machine, plan->kinds);
	if (!apply_modes(plan, error))
		return false;
	lay_flags_over_file(plan);
	if (!given_job_load(plan, error) || !searching_add_microbenchmarks(plan, error) ||
	    !searching_add_stored_choice(plan, error))
		return false;
	lay_flags_over_file(plan);
	return check_sections(plan, error);
}

static bool read_experiment(struct plan *plan, GError **error)
{
	g_autoptr(Strings) files = changed_files(plan->variants);

	strings_add_all(files, strings_vector(plan->request->chosen_by));
	if (!pasted_read(plan, error) || !load_experiment(plan, files, error) ||
	    !complete_file(plan, files, error))
		return false;
	plan->title = plan->experiment;
	return settings_read(plan->settings, "experiment", experiment_settings, plan, error) &&
	       searching_check(plan, error) &&
	       settings_read(plan->settings, "counters", counter_settings, plan, error) &&
	       hooks_read(&plan->hooks, plan->kinds, plan->settings, error) &&
	       check_words(plan->metrics, metric_check_name, error) &&
	       check_words(plan->collect, collector_check_name, error) &&
	       settle_rounds(plan, error);
}

/* One machine file can stand for many machines, and only some are the same everywhere. */
static bool read_shard(struct plan *plan, const char *text, GError **error)
{
	plan->machine_label = g_strdup(plan->machine->name);
	if (!text)
		return true;
	if (matches("\\d{1,5}/\\d{1,5}", text)) {
		plan->shard = (int)g_ascii_strtoll(text, NULL, 10);
		plan->shards = (int)g_ascii_strtoll(strchr(text, '/') + 1, NULL, 10);
	}
	if (plan->shard < 1 || plan->shard > plan->shards)
		return fail_input(error, "--shard %s: expected I/N, such as 1/4", text);
	if (plan->shards > plan->rounds)
		return fail_input(error, "--shard %s: there are only %d rounds to share", text,
				  plan->rounds);
	if (!plan->machine->counts_instructions) {
		g_free(plan->machine_label);
		plan->machine_label = g_strdup_printf("%s#%d", plan->machine->name, plan->shard);
	}
	return true;
}

static bool check_one_cell(const struct plan *plan, GError **error)
{
	const struct cell *first = plan->cells->pdata[0];

	if (!plan->request->one_cell || plan->cells->len == 1)
		return true;
	return fail_input(error, "there are %u cells; choose one, such as --cell '%s'",
			  plan->cells->len, first->name);
}

static void allowance_free(void *allowance)
{
	g_regex_unref(((struct allowance *)allowance)->pattern);
	g_free(allowance);
}

static bool read_allowed_warnings(struct plan *plan, const Ini *ini, GError **error)
{
	struct log_keys {
		const struct ini_entry *allow;
		const char *on;
	} keys = { 0 };
	const struct setting table[] = { SETTING(log_keys, allow, SETTING_ENTRY),
					 SETTING(log_keys, on, SETTING_TEXT),
					 { 0 } };
	const struct ini_entry *allow;
	g_autoptr(GError) cause = NULL;
	GRegex *pattern;

	if (!settings_read(ini, "kernel log", table, &keys, error))
		return false;
	allow = keys.allow;
	if (!allow)
		return true;
	pattern = g_regex_new(allow->value, 0, 0, &cause);
	if (!pattern)
		return fail_input(error, "%s: allow takes a regular expression: %s", allow->origin,
				  cause->message);
	g_ptr_array_add(plan->allowed_warnings, g_memdup2(&(struct allowance){ pattern, keys.on },
							  sizeof(struct allowance)));
	if (!allow->raw || g_regex_match(pattern, "", 0, NULL))
		return fail_input(error,
				  "%s: this would allow every warning; give words of the one that "
				  "you mean, such as allow = rcu_sched_clock_irq",
				  allow->origin);
	return true;
}

/* The experiment's lines go under each variant's own, and those of --set over them. */
static bool add_common_kconfig(const struct plan *plan, GError **error)
{
	const struct ini_entry *first = ini_first(plan->settings, "kconfig");

	if (first && plan->machine->keeps_kernel)
		return fail_input(error,
				  "%s: machine '%s' is not rebooted, so the config of all its "
				  "kernels cannot change; put the line in one variant's [kconfig]",
				  first->origin, plan->machine->name);
	FOR_EACH(struct variant, variant, plan->variants)
		if (!variant_add_kconfig(variant, plan->file, false, error) ||
		    !variant_add_kconfig(variant, plan->overrides, true, error))
			return false;
	return true;
}

struct plan *plan_read(const struct request *request, const struct kinds *kinds,
		       struct intake intake, GError **error)
{
	g_autoptr(Plan) plan = g_new0(struct plan, 1);

	plan->request = request;
	plan->kinds = kinds;
	plan->intake = intake;
	plan->variants = g_ptr_array_new_with_free_func(variant_free);
	plan->arguments = strings_new();
	plan->reasons = strings_new();
	plan->lacks = strings_new();
	plan->notes = strings_new();
	plan->implied_flags = strings_new();
	plan->settings = ini_new();
	plan->allowed_warnings = g_ptr_array_new_with_free_func(allowance_free);
	plan->overrides = config_overrides(strings_vector(request->overrides), error);
	if (!plan->overrides || !lineup_make(plan, request, error))
		return NULL;
	if (read_experiment(plan, error) && read_allowed_warnings(plan, plan->file, error) &&
	    read_allowed_warnings(plan, plan->overrides, error) &&
	    read_allowed_warnings(plan, plan->machine->ini, error) &&
	    read_shard(plan, request->shard, error) && add_common_kconfig(plan, error))
		return g_steal_pointer(&plan);
	if (error)
		hint_at_right_section(plan, *error);
	return NULL;
}

static struct matrix_source source_of(const struct plan *plan, const struct survey *survey)
{
	return (struct matrix_source){ .kinds = plan->kinds,
				       .workload = plan->workload,
				       .machine = plan->machine,
				       .experiment = plan->file,
				       .overrides = plan->overrides,
				       .no_turns = survey->no_turns,
				       .lacks = plan->lacks,
				       .groups = plan->job_groups,
				       .wanted = plan->request->cell,
				       .names = ini_words(plan->only_cells) };
}

static bool make_cells(struct plan *plan, const struct survey *survey, GError **error)
{
	struct matrix_source source = source_of(plan, survey);

	g_clear_pointer(&plan->cells, g_ptr_array_unref);
	g_clear_pointer(&plan->machines, g_ptr_array_unref);
	plan->cells = matrix_expand(&source, error);
	if (!plan->cells && error)
		hint_at_right_section(plan, *error);
	if (!plan->cells)
		return false;
	plan->machines = g_ptr_array_new();
	FOR_EACH(struct cell, cell, plan->cells)
		if (!g_ptr_array_find(plan->machines, cell->machine, NULL))
			g_ptr_array_add(plan->machines, (void *)cell->machine);
	return check_one_cell(plan, error) && plan_check_layer_keys(plan, error) &&
	       plan_check_writes(plan, error) && plan_check_tuning(plan, error);
}

bool plan_complete(struct plan *plan, struct survey *survey, GError **error)
{
	machine_spec_take_survey(plan->machine, survey);
	if (survey->no_tally)
		strings_add(plan->lacks, "there is no tally, since %s", survey->no_tally);
	return make_cells(plan, survey, error);
}

/* The plan points into its settings, so those only gain keys. */
bool plan_take_choice(struct plan *plan, const Ini *choice, struct survey *survey, GError **error)
{
	ini_overlay(plan->file, choice, NULL);
	ini_overlay(plan->settings, choice, NULL);
	plan->only_cells = ini_find(plan->settings, "experiment", "cells");
	plan->symbols = ini_find(plan->settings, "experiment", "symbols");
	plan->search = false;
	return make_cells(plan, survey, error);
}

Cells *plan_add_matrix(struct plan *plan, const Ini *more, const char *section,
		       const struct survey *survey, GError **error)
{
	struct matrix_source source = source_of(plan, survey);
	g_autoptr(Ini) experiment = ini_new();
	Cells *cells, *borrowed;

	ini_overlay(experiment, plan->file, NULL);
	ini_overlay(experiment, more, section);
	source.experiment = experiment;
	source.matrix = section;
	source.wanted = NULL;
	cells = matrix_expand(&source, error);
	if (!cells)
		return NULL;
	borrowed = g_ptr_array_new();
	g_ptr_array_extend(borrowed, cells, NULL, NULL);
	g_ptr_array_extend_and_steal(plan->cells, cells);
	return borrowed;
}

void plan_free(struct plan *plan)
{
	g_free(plan->experiment);
	g_free(plan->machine_label);
	g_free(plan->intake.kernel);
	g_free(plan->patchwork_patch);
	g_ptr_array_unref(plan->arguments);
	g_ptr_array_unref(plan->reasons);
	g_ptr_array_unref(plan->lacks);
	g_ptr_array_unref(plan->notes);
	g_ptr_array_unref(plan->implied_flags);
	g_clear_pointer(&plan->counted_keys, g_ptr_array_unref);
	g_clear_pointer(&plan->uncounted_file, g_ptr_array_unref);
	g_clear_pointer(&plan->job_groups, g_ptr_array_unref);
	g_free(plan->job_text);
	g_clear_pointer(&plan->pasted, g_ptr_array_unref);
	g_clear_pointer(&plan->of_modprobe, g_ptr_array_unref);
	g_free(plan->experiment_reference);
	hooks_clear(&plan->hooks);
	g_clear_pointer(&plan->cells, g_ptr_array_unref);
	g_clear_pointer(&plan->machines, g_ptr_array_unref);
	machine_spec_free(plan->machine);
	g_ptr_array_unref(plan->variants);
	g_ptr_array_unref(plan->settings);
	g_ptr_array_unref(plan->allowed_warnings);
	g_clear_pointer(&plan->file, g_ptr_array_unref);
	g_clear_pointer(&plan->overrides, g_ptr_array_unref);
	g_free(plan);
}

double plan_seconds_per_boot(const struct plan *plan)
{
	double seconds = 0;

	FOR_EACH(struct machine_spec, machine, plan->machines)
		seconds += machine->boot_seconds;
	FOR_EACH(struct cell, cell, plan->cells) {
		gint64 length = cell->job.delay + cell->job.ramp + cell->job.runtime;

		seconds += CELL_OVERHEAD_SECONDS +
			   cell->machine->usual_slowdown * (double)length / G_TIME_SPAN_SECOND;
	}
	return seconds;
}
