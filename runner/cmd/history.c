// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/render/render.h"
#include "runner/cmd/output.h"
#include "runner/stored/history.h"

static struct history_filter flags;

static bool print_history(const History *history, GError **error)
{
	const char *format = output_options.format ?: "mail";
	g_autoptr(json_t) description = plots_describe_history(history);
	g_autoptr(Document) document = history_document(history);
	g_autoptr(Plots) plots = NULL;
	g_autofree char *text = NULL;

	if (!g_strv_contains(ARGV(DOCUMENT_FORMATS, "json"), format))
		return fail_input(error,
				  "unknown format '%s'; expected mail, markdown, html or json",
				  format);
	if (!output_plots(description, error))
		return false;
	if (streq(format, "html")) {
		plots = plots_draw(description, error);
		if (!plots)
			return false;
	}
	if (streq(format, "json"))
		text = render_history_json(history);
	else
		text = render_document(document, format, plots);
	print_data(text);
	return true;
}

static enum exit_status history(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = db_open(database_path(), false, error);
	g_autoptr(HistoryPoints) points = NULL;
	g_autoptr(History) all = NULL;

	flags.metric = flags.metric ?: "iops";
	if (db)
		points = history_select(db, &flags, error);
	if (!points)
		return STATUS_BAD_INPUT;
	all = history_make(points, flags.metric);
	return status_of(print_history(all, error));
}

static const GOptionEntry options[] = {
	OPTION_TEXT("metric", &flags.metric, "NAME", "what to show (iops)"),
	OPTION_TEXT("cell", &flags.cell, "KEYS", "only the cells with these"),
	OPTION_TEXT("variant", &flags.variant, "NAME", "whose figures (each run's baseline)"),
	OPTION_TEXT("machine", &flags.machine, "NAME", "only on this machine"),
	OPTION_TEXT("experiment", &flags.experiment, "NAME", "only of this experiment"),
	OPTION_TEXT("format", &output_options.format, "FORMAT",
		    "mail (the default), markdown, html or json"),
	OPTIONS_OF_PLOTS,
	OPTION_DATABASE,
	{ 0 },
};

const struct command history_command = {
	.name = "history",
	.arguments = "",
	.summary = "show a metric over the runs, and mark where its level changed",
	.example = "patchbench history --cell qd=1 --metric lat_mean_us --plots plots",
	.options = options,
	.run = history,
};
