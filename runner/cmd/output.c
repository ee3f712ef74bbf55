// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/output.h"

#include "lib/file.h"
#include "report/gate.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

struct output_options output_options;

static GStrv chosen_metrics(void)
{
	return output_options.metrics ? split_on(output_options.metrics, ", \t") : NULL;
}

static bool check_metric(const struct run *run, const char *metric, GError **error)
{
	FOR_EACH(struct measurement, measurement, run->measurements)
		if (measurement_find(measurement, metric))
			return true;
	return metric_check_name(metric, error) || fail_within(error, "--metrics: ");
}

bool output_prepare(struct run *run, bool gate, GError **error)
{
	const char *format = output_options.format ?: "mail";
	g_auto(GStrv) metrics = chosen_metrics();
	g_autofree char *advice = suggest_name(format, ARGV(REPORT_FORMATS));
	g_autofree char *junit_dir = g_path_get_dirname(output_options.junit ?: ".");

	if (!g_strv_contains(ARGV(REPORT_FORMATS), format))
		return fail_input(error, "unknown format '%s'; %s", format, advice);
	if (output_options.junit && !gate)
		return fail_input(error, "--junit needs --gate");
	if (output_options.junit && access(output_options.junit, W_OK) && access(junit_dir, W_OK))
		return fail_input(error, "--junit %s: %s", output_options.junit, g_strerror(errno));
	if (output_options.junit && is_dir(output_options.junit))
		return fail_input(error, "--junit %s: that is a folder", output_options.junit);
	if (metrics && !*metrics)
		return fail_input(error, "--metrics: the list is empty");
	for (char **metric = metrics; metric && *metric; metric++)
		if (!check_metric(run, *metric, error))
			return false;
	return rules_override(run, output_options.threshold,
			      gate ? (const char *const *)metrics : NULL, error) &&
	       (!gate || rules_check(run, error));
}

static bool write_junit(const struct comparison *comparison, GError **error)
{
	g_autofree char *xml = report_junit(comparison);
	FILE *file = fopen(output_options.junit, "we");
	bool written = file && fputs(xml, file) >= 0;

	return (file && !fclose(file) && written) ||
	       fail_broken(error, "cannot write %s: %s", output_options.junit, g_strerror(errno));
}

enum exit_status output_report(const struct run *run, bool gate, GError **error)
{
	g_auto(GStrv) metrics = chosen_metrics();
	struct report_options options = { output_options.format ?: "mail",
					  (const char *const *)metrics, gate };
	g_autoptr(Comparison) comparison = comparison_make(run, options.metrics);
	g_autofree char *text = report_render(comparison, &options);

	console_progress_end();
	fputs(text, stdout);
	fflush(stdout);
	if (!gate || (output_options.junit && !write_junit(comparison, error)))
		return STATUS_DONE;
	switch (comparison->vote) {
	case VOTE_PASS:
		return STATUS_DONE;
	case VOTE_FAIL:
		return STATUS_REGRESSION;
	case VOTE_INCONCLUSIVE:
		return STATUS_INCONCLUSIVE;
	default:
		return fail_broken(error, "the gate cannot judge: %s", comparison->broken);
	}
}
