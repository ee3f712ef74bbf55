// SPDX-License-Identifier: GPL-2.0-or-later
/* report and gate: the same table from a stored run, without and with the votes. */
#include "runner/cmd/output.h"
#include "runner/stored/stored_runs.h"

static char *baseline_option, *variants_option;
static gboolean force;

static enum exit_status print_run(const char *const *arguments, bool gate, GError **error)
{
	g_autoptr(Db) db = db_open(database_path(), false, error);
	g_autoptr(Run) run = NULL;

	if (db)
		run = find_runs(db, arguments, force, error);
	if (!run || !run_choose_variants(run, baseline_option, variants_option, error) ||
	    !output_prepare(run, gate, error))
		return STATUS_BAD_INPUT;
	return output_report(run, db, gate, error);
}

static enum exit_status report(const char *const *arguments, GError **error)
{
	return print_run(arguments, false, error);
}

static enum exit_status gate(const char *const *arguments, GError **error)
{
	return print_run(arguments, true, error);
}

#define OPTION_BASELINE \
	OPTION_TEXT("baseline", &baseline_option, "VARIANT", "compare with this variant of the run")
#define OPTION_VARIANTS OPTION_TEXT("variants", &variants_option, "LIST", "only these variants")

#define OPTION_FORCE \
	OPTION_FLAG("force", &force, "compare runs even if their machines or fio options differ")

static const GOptionEntry report_options[] = {
	OPTIONS_OF_FORM, OPTIONS_OF_REPORT, OPTION_BASELINE, OPTION_VARIANTS,
	OPTION_FORCE,	 OPTION_THRESHOLD,  OPTION_DATABASE, { 0 },
};

static const GOptionEntry gate_options[] = {
	OPTION_THRESHOLD,
	OPTION_TEXT("metrics", &output_options.metrics, "LIST",
		    "the metrics that vote (iops,lat_mean_us)"),
	OPTION_REQUIRE_REACHED,
	OPTION_JUNIT,
	OPTION_POST_CHECK,
	OPTIONS_OF_FORM,
	OPTION_BASELINE,
	OPTION_VARIANTS,
	OPTION_FORCE,
	OPTION_DATABASE,
	{ 0 },
};

const struct command report_command = {
	.name = "report",
	.arguments = "[RUN...]",
	.summary = "print a stored run's table",
	.example = "patchbench report 3 --metrics iops,sys_ctx_per_io",
	.options = report_options,
	.most_arguments = 64,
	.run = report,
};

const struct command gate_command = {
	.name = "gate",
	.arguments = "[RUN...]",
	.summary = "judge a stored run: exit 0 pass, 1 regression, 3 inconclusive, 4 broken",
	.example = "patchbench gate --threshold 2 --junit gate.xml",
	.options = gate_options,
	.most_arguments = 64,
	.run = gate,
};
