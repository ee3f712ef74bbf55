// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/output.h"

#include "collectors/latency.h"
#include "lib/file.h"
#include "report/analysis/gate.h"
#include "report/analysis/percent_only.h"
#include "report/render/render.h"
#include "runner/cmd/cover_letter.h"
#include "runner/stored/latencies.h"
#include "runner/stored/patchwork_check.h"
#include "runner/stored/tallies.h"

#include <errno.h>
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

static bool check_choice(const char *what, const char *value, const char *const *choices,
			 GError **error)
{
	g_autofree char *advice = value ? suggest_name(value, choices) : NULL;

	return !value || g_strv_contains(choices, value) ||
	       fail_input(error, "unknown %s '%s'; %s", what, value, advice);
}

bool output_check_form(GError **error)
{
	return check_choice("format", output_options.format, ARGV(REPORT_FORMATS), error) &&
	       check_choice("layout", output_options.layout, ARGV(REPORT_LAYOUTS), error);
}

static bool has_plots(void)
{
	return output_options.plots || streq(output_options.format, "html");
}

bool output_needs_evidence(void)
{
	g_auto(GStrv) metrics = chosen_metrics();

	for (char **metric = metrics; metric && *metric; metric++)
		if (latency_is_on_demand(*metric))
			return true;
	return has_plots();
}

static bool check_junit(const char *path, bool gate, GError **error)
{
	g_autofree char *dir = g_path_get_dirname(path);

	if (!gate)
		return fail_input(error,
				  "--junit writes a gate's result; add --gate, or leave it out");
	if (access(path, W_OK) && access(dir, W_OK))
		return fail_input(error, "--junit %s: %s; name a file that you can write", path,
				  g_strerror(errno));
	if (is_dir(path))
		return fail_input(error, "--junit %s: that is a folder; name a file", path);
	return true;
}

static bool check_posting(const struct run *run, bool gate, GError **error)
{
	g_autofree char *patch = NULL;

	if (!gate)
		return fail_input(
			error, "--post-check posts a gate's result; add --gate, or leave it out");
	patch = check_find_patch(run, error);
	return patch;
}

bool output_prepare(struct run *run, bool gate, GError **error)
{
	g_auto(GStrv) metrics = chosen_metrics();

	if (!output_check_form(error))
		return false;
	if (output_options.cover_letter && !streq(output_options.format ?: "mail", "mail"))
		return fail_input(error,
				  "--cover-letter takes the mail format; leave --format out");
	if (output_options.post_check && !check_posting(run, gate, error))
		return false;
	if (output_options.junit && !check_junit(output_options.junit, gate, error))
		return false;
	if (metrics && !*metrics)
		return fail_input(
			error, "--metrics: the list is empty; name some, such as iops,lat_mean_us");
	for (char **metric = metrics; metric && *metric; metric++)
		if (!check_metric(run, *metric, error))
			return false;
	if (output_options.require_reached)
		rules_require_reached(run);
	return rules_override(run, output_options.threshold,
			      gate ? (const char *const *)metrics : NULL, error) &&
	       (!gate || rules_check(run, error));
}

static bool write_junit(const struct comparison *comparison, GError **error)
{
	g_autofree char *xml = render_junit(comparison);
	FILE *file = fopen(output_options.junit, "we");
	bool written = file && fputs(xml, file) >= 0;

	return (file && !fclose(file) && written) ||
	       fail_broken(error, "cannot write %s: %s", output_options.junit, g_strerror(errno));
}

bool output_plots(const json_t *description, GError **error)
{
	g_autoptr(Strings) files = NULL;

	if (!check_choice("plot type", output_options.plot_type, ARGV("svg", "png"), error))
		return false;
	if (!output_options.plots)
		return !output_options.plot_type ||
		       fail_input(error, "--plot-type needs --plots, which names the folder for "
					 "the plots; add that");
	files = plots_save(description, output_options.plots, output_options.plot_type ?: "svg",
			   error);
	for (guint i = 0; files && i < files->len; i++)
		progress_note(console_progress(), "saved %s", (const char *)files->pdata[i]);
	return files;
}

static void advise_on_series(const struct comparison *comparison)
{
	const struct setup *setup = comparison->run->setup;

	FOR_EACH(struct variant_facts, variant, setup->variants)
		if (!setup->steps && variant->patch_ids->len > 1)
			progress_note(console_progress(),
				      "note: the patches of %s were measured together; after a run "
				      "with --each, the letter says what each one buys",
				      variant->name);
}

/* A page without its plots is still worth having. */
static bool print_comparison(const struct comparison *comparison,
			     const struct report_options *options, json_t *latencies,
			     GError **error)
{
	const char *format = output_options.format ?: "mail";
	g_autoptr(json_t) description = NULL;
	g_autoptr(GError) no_plots = NULL;
	g_autoptr(Plots) plots = NULL;
	g_autofree char *text = NULL;

	if (latencies)
		description = plots_describe(comparison, options, latencies);
	if (streq(format, "html"))
		plots = plots_draw(description, &no_plots);
	if (no_plots)
		progress_note(console_progress(), "warning: %s", no_plots->message);
	if (!output_plots(description, error))
		return false;
	text = render_report(comparison, options, format, plots);
	console_progress_end();
	if (output_options.cover_letter) {
		advise_on_series(comparison);
		return cover_letter_fill(output_options.cover_letter, text, error);
	}
	print_data(text);
	fflush(stdout);
	return true;
}

enum exit_status output_report(struct run *run, struct db *db, bool gate, GError **error)
{
	g_auto(GStrv) metrics = chosen_metrics();
	struct report_options options = { (const char *const *)metrics, gate, output_options.layout,
					  .packed = output_options.packed };
	g_autoptr(json_t) latencies = NULL;
	g_autofree char *patch = NULL;
	g_autoptr(Comparison) comparison = NULL;
	g_autoptr(Tallies) tallies = NULL;
	g_autoptr(GError) undelivered = NULL;

	if (output_options.cover_letter && !options.layout)
		options.layout = "brief";
	if (!derive_latencies(run, db, options.metrics, error))
		return STATUS_BROKEN;
	if (has_plots()) {
		latencies = pool_latencies(run, db, error);
		if (!latencies)
			return STATUS_BROKEN;
	}
	/* Before --percent-only takes the request out. */
	if (output_options.post_check)
		patch = check_find_patch(run, NULL);
	if (output_options.percent_only)
		percent_only_redact(run);
	if (!comparison_check_size(run, error))
		return STATUS_BAD_INPUT;
	comparison = comparison_make(run, options.metrics);
	if (output_options.percent_only)
		percent_only_rescale(comparison);
	if (((gate && comparison->vote == VOTE_FAIL) || streq(output_options.format, "html")) &&
	    db && !output_options.percent_only) {
		tallies = load_tallies(run, db, error);
		if (!tallies)
			return STATUS_BROKEN;
		options.tallies = tallies;
	}
	/* These go first: whoever reads the table may close the pipe, which ends this program. */
	if (gate && output_options.junit)
		write_junit(comparison, &undelivered);
	if (gate && output_options.post_check && !undelivered)
		check_post(comparison, patch, console_progress(), &undelivered);
	if (!print_comparison(comparison, &options, latencies, error))
		return STATUS_BROKEN;
	if (undelivered) {
		g_propagate_error(error, g_steal_pointer(&undelivered));
		return STATUS_BROKEN;
	}
	if (!gate)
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
