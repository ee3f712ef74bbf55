// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/dry_run.h"
#include "runner/cmd/output.h"
#include "runner/cmd/request.h"
#include "runner/culprit/bisect.h"

static struct {
	char *metric, *max_rounds;
	gboolean dry_run;
} flags;

static enum exit_status try_bisection(const struct bisect_request *asked,
				      struct session_options *options, GError **error)
{
	g_autoptr(Session) ends = NULL;
	int comparisons;

	options->dry_run = true;
	ends = bisect_plan(asked, options, &comparisons, error);
	if (!ends || !dry_run(ends->machine, error))
		return STATUS_BROKEN;
	print_time_of_bisection(ends->machine, comparisons);
	return STATUS_DONE;
}

static enum exit_status bisect(const char *const *arguments, GError **error)
{
	struct session_options options = options_for_session();
	g_autoptr(Request) request = request_new();
	struct bisect_request asked = { request, arguments[0], arguments[1],
					flags.metric ?: "iops" };
	g_autoptr(Session) last = NULL;
	bool is_certain;

	request->experiment = g_strdup(GATE_EXPERIMENT);
	if (!parse_count("--max-rounds", flags.max_rounds, &asked.max_rounds, error) ||
	    !request_take_options(request, error) || !output_check_form(error))
		return STATUS_BAD_INPUT;
	if (flags.dry_run)
		return try_bisection(&asked, &options, error);
	last = bisect_commits(&asked, &options, &is_certain, error);
	if (!last)
		return STATUS_BROKEN;
	output_report(last->run, last->db, false, error);
	return is_certain ? STATUS_DONE : STATUS_INCONCLUSIVE;
}

static const GOptionEntry options[] = {
	OPTION_TEXT("metric", &flags.metric, "NAME", "the metric that changed (iops)"),
	OPTIONS_OF_REQUEST,
	OPTION_DRY_RUN(&flags.dry_run),
	OPTION_TEXT("max-rounds", &flags.max_rounds, "N", "where an unclear step is skipped"),
	OPTIONS_OF_FORM,
	OPTION_DATABASE,
	{ 0 },
};

const struct command bisect_command = {
	.name = "bisect",
	.arguments = "GOOD BAD",
	.summary = "find the commit behind a change in one metric and cell",
	.example = "patchbench bisect v6.1 HEAD --cell "
		   "'device.type=nvme-tcp;rw=randread;hipri=0;qd=1'",
	.options = options,
	.least_arguments = 2,
	.most_arguments = 2,
	.run = bisect,
};
