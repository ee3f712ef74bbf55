// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/interrupt.h"
#include "runner/cmd/dry_run.h"
#include "runner/cmd/output.h"
#include "runner/cmd/request.h"
#include "runner/plan/modes.h"
#include "runner/session/repeat.h"
#include "runner/stored/stored_runs.h"

static struct {
	char *baseline, *max_rounds, *resume, *extend, *shard, *from;
	gboolean dry_run, print_experiment, gate, each;
} flags;

static bool check_flags(const char *const *variants, GError **error)
{
	if (flags.max_rounds && !flags.gate)
		return fail_input(error, "--max-rounds needs --gate, since only a gate adds "
					 "rounds; add that, or use --rounds");
	if (flags.shard && (flags.gate || flags.resume || flags.extend))
		return fail_input(error, "--shard starts a part of a run; merge the parts, and "
					 "then use \"patchbench gate\"");
	if (flags.resume &&
	    (*variants || flags.extend || flags.baseline || flags.gate || request_options.rounds))
		return fail_input(error, "--resume takes the variants, the rounds and the gate "
					 "from the run; leave those out");
	if (flags.extend && (flags.baseline || flags.gate || flags.each))
		return fail_input(error, "--extend keeps the run's baseline, and is no gate; "
					 "\"patchbench gate\" judges it afterwards");
	if (flags.from &&
	    (*variants || flags.resume || flags.extend || flags.baseline || flags.gate ||
	     flags.each || flags.shard || request_options.experiment || request_options.config ||
	     request_options.fio || request_options.modprobe))
		return fail_input(error,
				  "--from takes the variants, the experiment, the config and "
				  "the gate from the pack; leave those out");
	return *variants || flags.resume || flags.from ||
	       fail_input(error, "usage: patchbench run [OPTIONS] %s", run_command.arguments);
}

static struct session *plan_new_run(const char *const *variants,
				    const struct session_options *options, GError **error)
{
	g_autoptr(Request) request = request_new();

	strings_set(request->variants, variants);
	request->baseline = g_strdup(flags.baseline);
	request->shard = g_strdup(flags.shard);
	request->gate = flags.gate;
	request->each = flags.each;
	if (!parse_count("--max-rounds", flags.max_rounds, &request->max_rounds, error) ||
	    !request_take_options(request, error))
		return NULL;
	return session_plan(request, NULL, options, error);
}

static struct session *plan_stored_run(const char *const *variants,
				       const struct session_options *options, GError **error)
{
	g_autoptr(Db) db = NULL;
	g_autoptr(Run) earlier = open_run(flags.resume ?: flags.extend, &db, error);
	g_autoptr(Request) request = NULL;

	if (!earlier)
		return NULL;
	if (flags.resume)
		request = request_to_resume(earlier, error);
	else
		request = request_to_extend(earlier, variants, error);
	if (!request || !request_restore_files(request, db, earlier, error) ||
	    !request_take_options(request, error))
		return NULL;
	return session_plan(request, g_steal_pointer(&earlier), options, error);
}

static struct session *plan_packed_run(const struct pack *pack,
				       const struct session_options *options, GError **error)
{
	g_autoptr(Request) chosen = request_new();
	struct session *session = NULL;

	if (request_take_options(chosen, error))
		session = session_plan_pack(pack, chosen, options, error);
	if (!session) {
		g_prefix_error(error, "%s: ", flags.from);
		return NULL;
	}
	output_options.packed = pack->run;
	print_what_pack_runs(session->machine, pack->run->setup);
	return session;
}

static enum exit_status print_experiment(const struct plan *plan)
{
	g_autoptr(Ini) file = experiment_for_any_machine(plan);
	g_autofree char *text = ini_to_text(file);

	print_data(text);
	return STATUS_DONE;
}

static enum exit_status measure_and_report(struct session *session, GError **error)
{
	bool measured = session_measure(session, error);

	if (!session->bench.has_begun || interrupt_signal())
		return STATUS_BROKEN;
	if (!session_has_results(session) && !output_options.junit)
		return STATUS_BROKEN;
	/* What there is comes before the reason that there is no more. */
	return output_report(session->run, session->db, session->request->gate,
			     measured ? error : NULL);
}

static enum exit_status run_variants(const char *const *arguments, GError **error)
{
	struct session_options options = options_for_session();
	g_autoptr(Pack) pack = NULL;
	g_autoptr(Session) session = NULL;

	options.dry_run = flags.dry_run || flags.print_experiment;
	options.only_reads = flags.print_experiment && !flags.from;
	if (!check_flags(arguments, error))
		return STATUS_BAD_INPUT;
	if (flags.from)
		pack = pack_read(flags.from, error);
	if (flags.from && !pack)
		return STATUS_BAD_INPUT;
	if (pack)
		session = plan_packed_run(pack, &options, error);
	else if (flags.resume || flags.extend)
		session = plan_stored_run(arguments, &options, error);
	else
		session = plan_new_run(arguments, &options, error);
	if (!session || (flags.extend && !session_check_new_names(session, error)) ||
	    !output_prepare(session->run, session->request->gate, error))
		return STATUS_BAD_INPUT;
	if (flags.print_experiment)
		return print_experiment(session->plan);
	return flags.dry_run ? status_of(dry_run(session->machine, error)) :
			       measure_and_report(session, error);
}

static const GOptionEntry options[] = {
	OPTION_TEXT("baseline", &flags.baseline, "VARIANT",
		    "what to compare with (the variant's compare_to, else baseline)"),
	OPTIONS_OF_REQUEST,
	OPTION_DRY_RUN(&flags.dry_run),
	OPTION_FLAG("print-experiment", &flags.print_experiment,
		    "print the experiment that it would run, as a file to edit"),
	OPTION_FLAG("each", &flags.each, "measure the series patch by patch"),
	OPTION_TEXT("shard", &flags.shard, "I/N", "only the I-th of N shares of the rounds"),
	OPTION_LABEL,
	OPTION_TEXT("resume", &flags.resume, "RUN", "measure what a stopped run still lacks"),
	OPTION_TEXT("extend", &flags.extend, "RUN",
		    "add the variants to a run, with fresh baseline boots"),
	OPTION_TEXT("from", &flags.from, "FILE", "repeat the run in this pack"),
	OPTION_FLAG("gate", &flags.gate,
		    "add rounds until the gate is decided, and exit with its status"),
	OPTION_TEXT("max-rounds", &flags.max_rounds, "N", "where --gate gives up"),
	OPTION_THRESHOLD,
	OPTION_REQUIRE_REACHED,
	OPTION_JUNIT,
	OPTION_POST_CHECK,
	OPTIONS_OF_FORM,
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
	.most_arguments = 64,
	.run = run_variants,
};
