// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/collector.h"
#include "lib/interrupt.h"
#include "report/gate.h"
#include "runner/bench/setup.h"
#include "runner/cmd/dry_run.h"
#include "runner/cmd/output.h"

static struct {
	char *baseline, *experiment, *machine, *kernel, *config, *rounds, *max_rounds;
	char **overrides;
	gboolean dry_run, gate;
} flags;

/* A run that is under way. */
struct recording {
	struct db *db;
	struct run *run;
	struct bench bench;
};

static bool save_run(struct recording *recording, GError **error)
{
	bench_describe(&recording->bench, recording->run->setup);
	return db_update_run(recording->db, recording->run, error);
}

static bool store(struct measurement *measurement, void *data, GError **error)
{
	struct recording *recording = data;
	bool stored = db_add_measurement(recording->db, recording->run->id, measurement,
					 PARSER_VERSION, error);

	g_ptr_array_add(recording->run->measurements, measurement);
	json_object_clear(measurement->evidence);
	if (measurement->invalid && !strchr(measurement->invalid, '\n'))
		progress_note(console_progress(), "invalid: %s, round %d, %s: %s",
			      measurement->variant, measurement->round, measurement->cell,
			      measurement->invalid);
	/* The first measurement has told us about the machine. */
	return stored && (recording->run->measurements->len > 1 || save_run(recording, error));
}

static bool is_undecided(struct run *run)
{
	g_autoptr(Comparison) comparison = NULL;

	run_set_state(run, RUN_FINISHED);
	comparison = comparison_make(run, NULL);
	run_set_state(run, RUN_UNFINISHED);
	return comparison->vote == VOTE_INCONCLUSIVE;
}

static bool measure(struct recording *recording, GError **error)
{
	const struct plan *plan = recording->bench.plan;
	int done = 0, wanted = plan->rounds;

	while (bench_rounds(&recording->bench, done + 1, wanted, error)) {
		done = wanted;
		wanted = gate_next_look(done, plan->max_rounds);
		if (recording->bench.invalid_count)
			return fail_broken(error,
					   "%d of %u measurements are invalid; the report says why",
					   recording->bench.invalid_count,
					   recording->run->measurements->len);
		if (wanted == done || !is_undecided(recording->run))
			return true;
		progress_note(console_progress(),
			      "the gate is undecided after %d rounds; going on to %d", done,
			      wanted);
	}
	return false;
}

static bool has_valid_measurement(const struct run *run)
{
	FOR_EACH(struct measurement, measurement, run->measurements)
		if (!measurement->invalid)
			return true;
	return false;
}

/* Whatever breaks, the run keeps what it has, and that is printed before the reason. */
static enum exit_status record(struct recording *recording, GError **error)
{
	struct run *run = recording->run;
	g_autoptr(GError) breakage = NULL;
	enum exit_status status = STATUS_BROKEN;

	bench_describe(&recording->bench, run->setup);
	if (!db_add_run(recording->db, run, error))
		return STATUS_BROKEN;
	progress_note(console_progress(), "measuring, as run %" G_GINT64_FORMAT, run->id);
	measure(recording, &breakage);
	if (!interrupt_signal())
		run_set_state(run, breakage ? RUN_BROKEN : RUN_FINISHED);
	if (save_run(recording, breakage ? NULL : error) && !interrupt_signal() &&
	    (has_valid_measurement(run) || output_options.junit))
		status = output_report(run, flags.gate, breakage ? NULL : error);
	if (breakage)
		g_propagate_error(error, g_steal_pointer(&breakage));
	return status;
}

static enum exit_status carry_out(const struct plan *plan, const struct builder *builder,
				  struct run *run, GError **error)
{
	g_autoptr(GPtrArray) programs = bench_programs(plan);
	g_autoptr(Db) db = open_database(true, error);
	g_autoptr(Machine) machine =
		db ? machine_new(plan, strings_vector(programs), console_progress(), error) : NULL;
	g_autoptr(GPtrArray) kernels = machine ? builder_build(builder, plan->variants, error) :
						 NULL;
	g_autoptr(json_t) environments = json_object();
	struct recording recording = { db,
				       run,
				       { plan, kernels, machine, console_progress(), store,
					 &recording, environments } };

	return kernels ? record(&recording, error) : STATUS_BROKEN;
}

static struct run *start_run(const struct plan *plan, GError **error)
{
	g_autoptr(Run) run = run_new();
	json_t *rules = rules_from_ini(plan->settings, error);

	if (!rules)
		return NULL;
	FOR_EACH(struct variant, variant, plan->variants)
		strings_add(run->variants, "%s", variant->name);
	run->baseline = g_strdup(run->variants->pdata[0]);
	json_set_text(run->setup, "command", command_line());
	json_set_text(run->setup, "patchbench", PATCHBENCH_VERSION);
	json_set_text(run->setup, "clock", plan->machine->clock);
	json_object_set_new(run->setup, "overrides",
			    json_texts((const char *const *)flags.overrides));
	json_object_set_new(run->setup, "gate", rules);
	rules_set_looks(run, gate_count_looks(plan->rounds, plan->max_rounds));
	return output_prepare(run, flags.gate, error) ? g_steal_pointer(&run) : NULL;
}

static struct plan *plan_from_flags(const char *const *variants, GError **error)
{
	struct plan_request request = { variants,
					flags.baseline,
					flags.experiment,
					flags.machine,
					(const char *const *)flags.overrides,
					.gate = flags.gate };

	if (flags.max_rounds && !flags.gate) {
		fail_input(error, "--max-rounds needs --gate");
		return NULL;
	}
	if (!parse_count("--rounds", flags.rounds, &request.rounds, error) ||
	    !parse_count("--max-rounds", flags.max_rounds, &request.max_rounds, error))
		return NULL;
	return plan_make(&request, error);
}

static enum exit_status run_variants(const char *const *arguments, GError **error)
{
	g_autoptr(Plan) plan = plan_from_flags(arguments, error);
	g_autoptr(Run) run = plan ? start_run(plan, error) : NULL;
	g_autoptr(Builder) builder =
		run ? builder_new(flags.kernel, flags.config, console_progress(), error) : NULL;

	if (!builder)
		return STATUS_BAD_INPUT;
	if (flags.dry_run) {
		print_plan(plan, builder);
		return STATUS_DONE;
	}
	interrupt_catch();
	return carry_out(plan, builder, run, error);
}

static const GOptionEntry options[] = {
	OPTION_TEXT("baseline", &flags.baseline, "VARIANT",
		    "what to compare with (the variant's compare_to, else baseline)"),
	OPTION_TEXT("experiment", &flags.experiment, "NAME",
		    "a name in configs/experiments, or a file"),
	OPTION_TEXT("machine", &flags.machine, "NAME", "a name in configs/machines, or a file"),
	OPTION_TEXT("kernel", &flags.kernel, "SOURCE", "a tarball, or a git tree as DIR[@REF]"),
	OPTION_TEXT("config", &flags.config, "FILE", "your own kernel config"),
	OPTION_TEXT("rounds", &flags.rounds, "N", "how many times to boot each variant"),
	OPTION_TEXTS("set", &flags.overrides, "SECTION.KEY=VALUE",
		     "change a key of the experiment or the machine"),
	OPTION_FLAG("dry-run", &flags.dry_run,
		    "print the plan, the fio commands and a time estimate"),
	OPTION_FLAG("gate", &flags.gate,
		    "add rounds until the gate is decided, and exit with its status"),
	OPTION_TEXT("max-rounds", &flags.max_rounds, "N", "where --gate gives up"),
	OPTION_THRESHOLD,
	OPTION_JUNIT,
	OPTION_FORMAT,
	OPTION_TEXT("metrics", &output_options.metrics, "LIST",
		    "the metrics to show; with --gate, those that vote"),
	OPTION_DATABASE,
	{ 0 },
};

const struct command run_command = {
	.name = "run",
	.arguments = "[NAME=]VARIANT...",
	.summary = "build, boot and measure variants, and print the table",
	.example = "patchbench run my-fix.patch --rounds 8 --set fio.runtime=2s",
	.options = options,
	.least_arguments = 1,
	.most_arguments = 64,
	.run = run_variants,
};
